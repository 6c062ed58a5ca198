//! The cells that a proof closed. They are small where it had to work hard.

use crate::report::html::Html;
use celm_proof::outcome::Verdict;
use celm_proof::search::KEPT_CELLS;

use crate::report::plot::{Axis, MODEL, Mark, Plot, Point};
use crate::report::run::{Item, Run};
use celm_base::number::{counted, extent, grouped};
use plotters::style::Color;

/// The most cells in one plot.
const MAX_DRAWN: usize = 1500;

type Cell = Vec<[f64; 2]>;

pub(super) fn figure(run: &Run<'_>, item: &Item<'_>, through: &[f64]) -> Option<Html> {
    let cells = &item.outcome.closed_cells;
    if cells.is_empty() {
        return None;
    }
    let is_proved = item.outcome.verdict == Verdict::Proved;
    let mut view = match through.len() {
        1 => skyline(run, cells),
        _ => plane(run, item, &run.coordinates(through)),
    };
    let is_partial = cells.len() >= KEPT_CELLS || view.boxes.len() > MAX_DRAWN;
    view.boxes.truncate(MAX_DRAWN);
    let remark = match (is_partial, is_proved) {
        (true, true) => " Not all are drawn; the rest of the region is proved too.",
        (true, false) => " Not all are drawn, so a gap need not be open.",
        (false, true) => "",
        (false, false) => " Gaps in the region are open.",
    };
    // Where cells are missing from a finished proof, a blank would look like a hole in it.
    let fill = match is_partial && is_proved && !view.region.is_empty() {
        true => Mark::Area(view.region, MODEL.mix(0.14)),
        false => Mark::Patches(view.boxes.clone(), MODEL.mix(0.14)),
    };
    view.plot
        .marks
        .splice(..0, [fill, Mark::Frames(view.boxes)]);
    let proof = if item.rules.len() > 1 {
        "The proof of the tighter side"
    } else {
        "The proof"
    };
    Some(
        view.plot
            .figure(&format!("{proof}: {}{remark}", view.caption)),
    )
}

/// The cells as rectangles, and the plot that they go behind.
struct View {
    plot: Plot,
    boxes: Vec<[Point; 2]>,
    /// The outline of the constraint's region, if the plot is a plane of the domain.
    region: Vec<Point>,
    caption: String,
}

/// With one input, each cell is a bar that is as tall as the cell is deep in the search.
fn skyline(run: &Run<'_>, cells: &[Cell]) -> View {
    const GROUND: f64 = -0.5;
    let [start, end] = run.network_domain[0];
    let depth = |[low, high]: [f64; 2]| {
        if low < high {
            ((end - start) / (high - low)).log2()
        } else {
            0.0
        }
    };
    let bar = |cell: &Cell| [(cell[0][0], GROUND), (cell[0][1], depth(cell[0]))];
    let deepest = extent(cells.iter().map(|cell| depth(cell[0])))[1];
    let y = Axis::new("halvings of the domain".into(), [GROUND, deepest.max(4.0)]);
    View {
        plot: Plot {
            x: run.network_axis(0, [start, end]),
            y,
            marks: Vec::new(),
        },
        boxes: cells.iter().map(bar).collect(),
        region: Vec::new(),
        caption: format!(
            "{}. Taller is narrower.",
            counted(cells.len(), "closed cell")
        ),
    }
}

fn plane(run: &Run<'_>, item: &Item<'_>, through: &[f64]) -> View {
    let (cells, domain) = (&item.outcome.closed_cells, &run.network_domain);
    let [across, up] = most_divided(cells, domain);
    let (cut, is_through) = cut(cells, through, [across, up], domain);
    let (shown, closed) = (
        grouped(cut.len() as u64),
        counted(cells.len(), "closed cell"),
    );
    let mut caption = match (through.len(), is_through) {
        (2, _) => format!("{closed}."),
        (_, true) if cells.len() < KEPT_CELLS => {
            format!("this plane through the point cuts {shown} of {closed}.")
        }
        (_, true) => "closed cells in this plane through the point.".into(),
        (_, false) => "closed cells, projected, as none of those kept lies in this plane.".into(),
    };
    let region = item.rules[0].outline(through, [across, up], domain);
    let mut marks = vec![Mark::Ring((through[across], through[up]))];
    if item.rules[0].has_conditions() {
        caption += " The black line bounds the region.";
        marks.push(Mark::Guide(
            region.iter().chain(region.first()).copied().collect(),
        ));
    }
    View {
        plot: Plot {
            x: run.network_axis(across, domain[across]),
            y: run.network_axis(up, domain[up]),
            marks,
        },
        boxes: cut
            .iter()
            .map(|cell| [0, 1].map(|end| (cell[across][end], cell[up][end])))
            .collect(),
        region,
        caption,
    }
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
