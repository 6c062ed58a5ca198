//! From a spec and its data to a proved model.
//!
//! ```
//! use elm_host_trainer::data::Source;
//! use elm_host_trainer::spec::Spec;
//! use elm_host_trainer::train::{TrainOptions, train};
//!
//! let text = r#"
//!     inputs = ["duty"]
//!     outputs = ["flow"]
//!     constraints = ["increasing(flow, duty)"]
//! "#;
//! let rows = (0..100).map(f64::from).map(|duty| [duty, (duty + 5.0).sqrt()]);
//! let mut options = TrainOptions::default();
//! options.data = Some(Source::rows(&["duty", "flow"], rows));
//!
//! let training = train(&Spec::parse(text, ".")?, &options)?;
//! assert!(training.succeeded());
//! assert!(training.errors[0].held_out < training.errors[0].linear / 10.0);
//! # Ok::<(), elm_host_trainer::Error>(())
//! ```

mod acceptance;
mod account;
mod accuracy;
mod coordinates;
mod domain;
mod errors;
mod every_row;
mod folds;
mod log;
mod log_advice;
mod memory;
mod memory_advice;
mod options;
mod outliers;
mod run;
mod survey;
mod test_file;
mod time_order;
mod training;
mod uncertainty;
mod warning;
mod widths;

pub use accuracy::Accuracy;
pub use celm_fit::clock::{Phase, Timing};
pub use options::TrainOptions;
pub use training::{LimitOutcome, OutputErrors, Sample, Saved, Settings, Training, Validation};
pub(crate) use uncertainty::two_standard_errors;
pub use warning::{Warning, WarningKind};

use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};

/// More threads than this only take memory.
const MOST_THREADS: usize = 256;

/// Fits a model to the spec's data, enforces its constraints and proves them.
///
/// An unwelcome verdict is not an error: see [`Training::succeeded`]. Nothing is written until
/// [`Training::save`].
///
/// # Errors
/// If the data cannot be read or allows no fit, or a `where` excludes the whole domain. Also if
/// the `test` file cannot be read, or `[accept]` needs one and there is none.
pub fn train(spec: &Spec, options: &TrainOptions<'_>) -> Result<Training> {
    let refuse = |message: String| Error::new(ErrorKind::Spec, message);
    match options.threads {
        None => fit_and_judge(spec, options),
        Some(0) => Err(refuse(
            "the number of threads must be at least 1".to_owned(),
        )),
        Some(threads) => rayon::ThreadPoolBuilder::new()
            .num_threads(threads.min(MOST_THREADS))
            .build()
            .map_err(|cause| refuse(format!("cannot start {threads} threads: {cause}")))?
            .install(|| fit_and_judge(spec, options)),
    }
}

fn fit_and_judge(spec: &Spec, options: &TrainOptions<'_>) -> Result<Training> {
    let test = test_file::open(spec)?;
    let mut training = run::run(spec, options)?;
    if let Some(table) = &test {
        test_file::score(table, &mut training)?;
    }
    acceptance::judge(spec, &mut training)?;
    Ok(training)
}
