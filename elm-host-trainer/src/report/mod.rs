//! The report of a training run: one HTML page that works offline and prints well.
//!
//! ```
//! use elm_host_trainer::train::{TrainOptions, train};
//! use elm_host_trainer::{example, report};
//!
//! let training = train(&example::spec(), &TrainOptions::default())?;
//! let page = report::render(&training);
//! assert!(page.contains(&training.model.hash()));
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod html;
mod label;
mod plot;
mod rule;
mod run;
mod save;
mod section;
mod slice;

pub use save::check_folder;

use crate::train::Training;
use html::{Html, html};
use rayon::prelude::*;
use run::Run;
use section::{
    acceptance, accuracy, constraints, coverage, device, evidence, loops, record, shape, summary,
};

/// The page that [`Training::save`] writes, for a run that succeeded or failed.
///
/// It has no script and loads nothing. It holds no time or date, so the same result gives the
/// same bytes. Plots of data show the rows of [`Training::sample`].
#[must_use]
pub fn render(training: &Training) -> String {
    let run = Run::new(training);
    let sections = [
        summary::verdict,
        summary::failure,
        summary::warnings,
        acceptance::limits,
        acceptance::test_file,
        constraints::table,
        evidence::figures,
        accuracy::errors,
        loops::loops,
        shape::slices,
        coverage::inputs,
        device::rounding,
        device::costs,
        record::limits,
        record::signed,
    ];
    let parts = sections
        .par_iter()
        .with_max_len(1)
        .map(|section| section(&run));
    let body: Html = parts.collect::<Vec<_>>().into_iter().collect();
    let outcome = match training.accuracy() {
        accuracy if accuracy.is_inadequate() && !run.is_infeasible() => {
            format!("{}, {accuracy}", training.proof.verdict)
        }
        _ => training.proof.verdict.to_string(),
    };
    // The footer ties each printed page to the model. It is CSS, so it holds none of the user's text.
    let footer = match training.succeeded() {
        true => format!("model {}", training.model.hash()),
        false => "no model was written".to_owned(),
    };
    html!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}: {}</title>\n\
         <style>\n{}@page {{ @bottom-left {{ content: \"celm: {}, {}\"; }} }}\n</style>\n\
         </head>\n<body>\n{}</body>\n</html>\n",
        outcome,
        label::title(&training.model),
        Html::markup(include_str!("style.css")),
        outcome,
        footer,
        body,
    )
    .into_string()
}
