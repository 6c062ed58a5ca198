//! The cells that a proof closed. They are small where it had to work hard.

use crate::outcome::Verdict;
use crate::report::html::Html;
use crate::report::label;
use crate::report::number::{counted, extent, grouped};
use crate::report::plot::{Axis, MODEL, Mark, Plot, Point};
use crate::report::run::{Item, Run};
use plotters::style::Color;

/// The prover stops keeping closed cells at about this many.
const KEPT: usize = 4000;
/// The most cells in one plot.
const MAX_DRAWN: usize = 1500;

type Cell = Vec<[f64; 2]>;

pub(super) fn figure(run: &Run<'_>, item: &Item<'_>, through: &[f64]) -> Option<Html> {
    let (model, outcome) = (run.model, item.outcome);
    let cells = &outcome.closed_cells;
    if cells.is_empty() {
        return None;
    }
    let axis = |input: usize| {
        Axis::new(
            label::axis_title(&model.inputs()[input]),
            model.domain()[input],
        )
    };
    let (mut plot, mut caption, mut boxes);
    if through.len() == 1 {
        let [start, end] = model.domain()[0];
        let depth = |[low, high]: [f64; 2]| ((end - start) / (high - low)).log2().clamp(0.0, 60.0);
        boxes = cells
            .iter()
            .map(|cell| [(cell[0][0], -0.5), (cell[0][1], depth(cell[0]))])
            .collect::<Vec<_>>();
        let deepest = extent(boxes.iter().map(|[_, (_, depth)]| *depth))[1];
        let y = Axis::new("halvings of the domain".into(), [-0.5, deepest.max(4.0)]);
        plot = Plot {
            x: axis(0),
            y,
            marks: Vec::new(),
        };
        caption = format!(
            "The proof: {}. Taller is narrower.",
            counted(cells.len(), "closed cell")
        );
    } else {
        let [across, up] = most_divided(cells, model.domain());
        let (cut, is_through) = cut(cells, through, [across, up], model.domain());
        boxes = cut
            .iter()
            .map(|cell| [0, 1].map(|end| (cell[across][end], cell[up][end])))
            .collect();
        plot = Plot {
            x: axis(across),
            y: axis(up),
            marks: Vec::new(),
        };
        let closed = counted(cells.len(), "closed cell");
        caption = match (through.len(), is_through) {
            (2, _) => format!("The proof: {closed}."),
            (_, true) => format!(
                "The proof: a cut through the same point meets {} of {closed}.",
                grouped(cut.len() as u64)
            ),
            (_, false) => format!(
                "The proof: {closed}, projected. None of them lies in the plane of the point."
            ),
        };
        plot.marks.push(Mark::Ring((through[across], through[up])));
    }
    if cells.len() >= KEPT || boxes.len() > MAX_DRAWN {
        caption += " Only the first were kept for drawing, so gaps need not be open.";
    } else if outcome.verdict != Verdict::Proved {
        caption += " Gaps in the region are open.";
    }
    boxes.truncate(MAX_DRAWN);
    plot.marks.splice(..0, tiles(boxes));
    Some(plot.figure(&caption))
}

fn tiles(boxes: Vec<[Point; 2]>) -> [Mark; 2] {
    [
        Mark::Patches(boxes.clone(), MODEL.mix(0.14)),
        Mark::Frames(boxes),
    ]
}

/// The two inputs along which the cells have been halved most, in the model's order.
fn most_divided(cells: &[Cell], domain: &[[f64; 2]]) -> [usize; 2] {
    let mean_width = |input: usize| {
        let total: f64 = cells
            .iter()
            .map(|cell| cell[input][1] - cell[input][0])
            .sum();
        let [low, high] = extent(cells.iter().flat_map(|cell| cell[input]));
        // A region that is flat along an input has nothing to show along it.
        let is_flat = high - low <= 1e-9 * (domain[input][1] - domain[input][0]);
        if is_flat {
            f64::INFINITY
        } else {
            total / (high - low)
        }
    };
    let mut inputs: Vec<_> = (0..domain.len())
        .map(|input| (input, mean_width(input)))
        .collect();
    inputs.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (a, b) = (inputs[0].0, inputs[1].0);
    [a.min(b), a.max(b)]
}

/// The cells that meet the plane of two inputs through a point, and `true`; or else all of them.
fn cut<'a>(
    cells: &'a [Cell],
    through: &[f64],
    plane: [usize; 2],
    domain: &[[f64; 2]],
) -> (Vec<&'a Cell>, bool) {
    let held: Vec<_> = (0..domain.len())
        .filter(|input| !plane.contains(input))
        .collect();
    let top = |&input: &usize| extent(cells.iter().map(|cell| cell[input][1]))[1];
    let tops: Vec<_> = held.iter().map(top).collect();
    // A plane between two layers of cells takes the upper one, so that none overlap.
    let meets = |cell: &&Cell| {
        held.iter().zip(&tops).all(|(&input, &top)| {
            let ([low, high], x) = (cell[input], through[input]);
            low <= x && (x < high || (x == high && high == top))
        })
    };
    match cells.iter().filter(meets).collect::<Vec<_>>() {
        met if met.is_empty() => (cells.iter().collect(), false),
        met => (met, true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_tiles_its_plane_once() {
        let halves = [[0.0, 0.5], [0.5, 1.0]];
        let quarters = [[0.0, 0.25], [0.25, 0.5], [0.5, 0.75], [0.75, 1.0]];
        let mut cells = Vec::new();
        for a in quarters {
            for b in halves {
                cells.extend(quarters.map(|c| vec![a, b, c]));
            }
        }
        let domain = [[0.0, 1.0]; 3];
        assert_eq!(most_divided(&cells, &domain), [0, 2]);
        for held in [0.0, 0.3, 0.5, 1.0] {
            let (met, is_through) = cut(&cells, &[0.1, held, 0.1], [0, 2], &domain);
            assert!(is_through && met.len() == 16, "{held}: {}", met.len());
            assert!(
                met.iter()
                    .all(|cell| (cell[1][0]..=cell[1][1]).contains(&held))
            );
        }
    }
}
