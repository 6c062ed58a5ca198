//! The parts of the page. Each is a function of the run, and is empty where it has nothing to say.

pub(super) mod acceptance;
pub(super) mod accuracy;
mod cells;
pub(super) mod constraints;
pub(super) mod coverage;
pub(super) mod device;
pub(super) mod evidence;
pub(super) mod loops;
pub(super) mod record;
pub(super) mod shape;
pub(super) mod summary;

use super::html::{Html, html};
use super::run::Run;
use crate::train::Sample;
use celm_base::number::{counted, grouped};
use celm_proof::outcome::Verdict;

/// `lead` stays on the same printed page as the title and what follows.
fn section(title: &str, lead: Html, body: Html) -> Html {
    html!(
        "<section>\n<header><h2>{}</h2>\n{}</header>\n{}</section>\n",
        title,
        lead,
        body
    )
}

/// A table whose columns from `first_number` on hold numbers.
fn table(titles: &[&str], first_number: usize, rows: impl Iterator<Item = Vec<Html>>) -> Html {
    let class = |column: usize| {
        if column < first_number {
            html!("")
        } else {
            html!(" class=\"number\"")
        }
    };
    let head: Html = titles
        .iter()
        .enumerate()
        .map(|(column, title)| html!("<th{}>{}</th>", class(column), title))
        .collect();
    let row = |cells: Vec<Html>| {
        let cells: Html = cells
            .iter()
            .enumerate()
            .map(|(column, cell)| html!("<td{}>{}</td>", class(column), cell))
            .collect();
        html!("<tr>{}</tr>\n", cells)
    };
    html!(
        "<div class=\"scroll\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
        head,
        rows.map(row).collect::<Html>()
    )
}

fn text(text: impl AsRef<str>) -> Html {
    html!("{}", text.as_ref())
}

fn tag(tone: &str, word: &str) -> Html {
    html!("<span class=\"tag {}\">{}</span>", tone, word)
}

/// Figures in rows of three. A printed page breaks only between rows.
fn gallery(figures: impl IntoIterator<Item = Html>) -> Html {
    let figures: Vec<_> = figures.into_iter().collect();
    let row = |row: &[Html]| {
        html!(
            "<div class=\"figures\">\n{}</div>\n",
            row.iter().cloned().collect::<Html>()
        )
    };
    figures.chunks(3).map(row).collect()
}

/// Each entry is a class of the style sheet, and its meaning.
fn legend(entries: &[(&str, &str)]) -> Html {
    let entries = entries
        .iter()
        .map(|(class, meaning)| html!("<span><i class=\"{}\"></i>{}</span> ", class, meaning));
    html!("<p class=\"legend\">{}</p>\n", entries.collect::<Html>())
}

fn slice_legend(run: &Run<'_>, more: &[(&str, &str)]) -> Html {
    let model = (
        "model",
        if run.training.proof.verdict.is_success() {
            "this model"
        } else {
            "last candidate"
        },
    );
    let entries = [
        (!run.is_infeasible()).then_some(model),
        (!run.items.is_empty()).then_some(("unconstrained", "unconstrained fit")),
        (!run.items.is_empty()).then_some(("forbidden", "forbidden")),
        run.has_band().then_some((
            "band",
            "two standard errors, from refits on parts of the rows",
        )),
        Some(("empty", "beyond the data")),
    ];
    legend(
        &entries
            .into_iter()
            .flatten()
            .chain(more.iter().copied())
            .collect::<Vec<_>>(),
    )
}

/// The class of the style sheet that colours a verdict. A poor fit is never green.
fn tone(run: &Run<'_>, verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved if run.training.accuracy().is_inadequate() => "plain",
        Verdict::Proved => "good",
        Verdict::Unconstrained => "plain",
        Verdict::Refuted | Verdict::Infeasible => "bad",
        _ => "doubtful",
    }
}

/// At most `most` of `all`, evenly spaced.
fn thinned<T>(all: &[T], most: usize) -> impl ExactSizeIterator<Item = &T> + Clone {
    let count = all.len().min(most);
    (0..count).map(move |index| &all[index * all.len() / count])
}

/// For example "all 625 rows".
fn rows_shown(run: &Run<'_>, shown: usize) -> String {
    let (all, sampled) = (run.training.data.rows, run.training.sample.inputs.len());
    if all <= shown as u64 {
        format!("all {}", counted(all, "row"))
    } else if shown == sampled && sampled < Sample::MAX_ROWS {
        format!("the {} inside the domain", counted(shown, "row"))
    } else {
        format!(
            "an even sample of {} of the {} rows",
            grouped(shown as u64),
            grouped(all)
        )
    }
}
