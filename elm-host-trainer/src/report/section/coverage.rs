//! The domain, and where it has no data.

use super::{gallery, legend, rows_shown, section, table, text, thinned};
use crate::report::html::{Html, html};
use crate::report::label::titled;
use crate::report::plot::{Axis, INK, MODEL, Mark, Plot};
use crate::report::run::Run;
use celm_base::number::{exact_f32, percent, within};
use plotters::style::Color;

const MAX_PLOTS: usize = 6;
const MAX_DOTS: usize = 6000;
/// A box would hold about this many rows if they were even, so that few are empty by chance.
const ROWS_PER_BOX: usize = 5;

pub(in crate::report) fn inputs(run: &Run<'_>) -> Html {
    let (model, rows) = (run.model, &run.training.sample.inputs);
    let ranges = model.inputs().iter().zip(model.domain()).enumerate().map(
        |(index, (input, &[low, high]))| {
            let [first, last] = run.input_range(index);
            let header = if input.header.is_empty() {
                html!("")
            } else {
                html!(" <small>column <code>{}</code></small>", input.header)
            };
            vec![
                html!("{}{}", titled(&input.name, &input.unit), header),
                text(format!("{} to {}", exact_f32(low), exact_f32(high))),
                text(format!(
                    "{} to {}",
                    within(first, [low, high]),
                    within(last, [low, high])
                )),
                text(percent(
                    (last.min(high) - first.max(low)).max(0.0) / (high - low),
                )),
            ]
        },
    );
    let mut body = table(
        &["Input", "Domain, in f32", "Data", "Share of the domain"],
        1,
        ranges,
    );
    let mut note = format!("The boxes count {}.", rows_shown(run, rows.len()));
    if model.inputs().len() > 2 {
        note += " A box with rows may still be empty along the other inputs.";
    }
    let figures = match model.inputs().len() {
        1 => vec![histogram(run)],
        inputs => {
            let pairs = (0..inputs).flat_map(|a| (a + 1..inputs).map(move |b| [a, b]));
            let mut pairs: Vec<_> = pairs.map(|pair| Grid::new(run, pair)).collect();
            if pairs.len() > MAX_PLOTS {
                note += &format!(
                    " {MAX_PLOTS} of the {} pairs of inputs are drawn: the emptiest that show every input.",
                    pairs.len()
                );
                pairs = most_telling(pairs);
            }
            pairs
                .iter()
                .map(|grid| grid.figure(run, MAX_DOTS / pairs.len()))
                .collect()
        }
    };
    let rows = if model.inputs().len() == 1 {
        ("cell", "rows")
    } else {
        ("dot", "row")
    };
    body += html!(
        "<header>{}<p class=\"note\">{}</p></header>\n{}",
        legend(&[rows, ("gap", "no data")]),
        note,
        gallery(figures)
    );
    let lead = html!(
        "<p>Where there is no data, the constraints still apply, but nothing shows that the values are right.</p>\n"
    );
    section("The domain and the data", lead, body)
}

/// Which of `count` equal parts of a range holds `x`, if any does.
fn part_of(x: f64, [low, high]: [f64; 2], count: usize) -> Option<usize> {
    let place = (x - low) / (high - low) * count as f64;
    (low..=high)
        .contains(&x)
        .then(|| (place as usize).min(count - 1))
}

fn edge(part: usize, [low, high]: [f64; 2], count: usize) -> f64 {
    low + (high - low) * part as f64 / count as f64
}

fn gaps(boxes: Vec<[(f64, f64); 2]>) -> Mark {
    Mark::Patches(boxes, INK.mix(0.2))
}

fn tally(empty: usize, all: usize) -> String {
    match empty {
        0 => format!("Each of {all} equal boxes has data."),
        _ => format!("No data in {empty} of {all} equal boxes."),
    }
}

/// By emptiness alone, one input with few distinct values would fill every plot.
fn most_telling(mut grids: Vec<Grid>) -> Vec<Grid> {
    let mut chosen: Vec<Grid> = Vec::new();
    for _ in 0..MAX_PLOTS {
        let repeats = |grid: &Grid| {
            chosen
                .iter()
                .flat_map(|other| other.inputs)
                .filter(|input| grid.inputs.contains(input))
                .count()
        };
        let best = (0..grids.len()).min_by_key(|&index| {
            (
                repeats(&grids[index]),
                std::cmp::Reverse(grids[index].empty.len()),
            )
        });
        chosen.extend(best.map(|index| grids.remove(index)));
    }
    chosen
}

fn histogram(run: &Run<'_>) -> Html {
    let (rows, range) = (&run.training.sample.inputs, run.model.domain()[0]);
    let parts = (rows.len() / ROWS_PER_BOX).clamp(4, 40);
    let mut counts = vec![0.0; parts];
    for part in rows.iter().filter_map(|row| part_of(row[0], range, parts)) {
        counts[part] += 1.0;
    }
    let tallest = counts.iter().copied().fold(4.0, f64::max);
    let bar = |part: usize, height: f64| {
        [
            (edge(part, range, parts), 0.0),
            (edge(part + 1, range, parts), height),
        ]
    };
    let (empty, filled): (Vec<_>, Vec<_>) = (0..parts).partition(|&part| counts[part] == 0.0);
    let bars: Vec<_> = filled.iter().map(|&part| bar(part, counts[part])).collect();
    let marks = vec![
        gaps(empty.iter().map(|&part| bar(part, tallest)).collect()),
        Mark::Patches(bars.clone(), MODEL.mix(0.14)),
        Mark::Frames(bars),
    ];
    let plot = Plot {
        x: run.axis(0),
        y: Axis::new("rows".into(), [0.0, tallest]),
        marks,
    };
    plot.figure(&tally(empty.len(), parts))
}

/// The plane of two inputs, in equal boxes.
struct Grid {
    inputs: [usize; 2],
    side: usize,
    /// The column and the row of each box with no data.
    empty: Vec<[usize; 2]>,
}

impl Grid {
    fn new(run: &Run<'_>, inputs: [usize; 2]) -> Self {
        let rows = &run.training.sample.inputs;
        let side = (rows.len() / ROWS_PER_BOX).isqrt().clamp(2, 12);
        let mut is_filled = vec![false; side * side];
        for row in rows {
            if let [Some(a), Some(b)] =
                inputs.map(|input| part_of(row[input], run.model.domain()[input], side))
            {
                is_filled[a * side + b] = true;
            }
        }
        let empty = (0..side * side)
            .filter(|&index| !is_filled[index])
            .map(|index| [index / side, index % side]);
        Self {
            inputs,
            side,
            empty: empty.collect(),
        }
    }

    fn figure(&self, run: &Run<'_>, dots: usize) -> Html {
        let ([a, b], domain) = (self.inputs, run.model.domain());
        let corner = |column, row| {
            (
                edge(column, domain[a], self.side),
                edge(row, domain[b], self.side),
            )
        };
        let boxes = self
            .empty
            .iter()
            .map(|&[column, row]| [corner(column, row), corner(column + 1, row + 1)]);
        let rows = thinned(&run.training.sample.inputs, dots).map(|row| (row[a], row[b]));
        let plot = Plot {
            x: run.axis(a),
            y: run.axis(b),
            marks: vec![gaps(boxes.collect()), Mark::Dots(rows.collect(), INK)],
        };
        plot.figure(&tally(self.empty.len(), self.side * self.side))
    }
}
