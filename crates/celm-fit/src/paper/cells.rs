//! The paper's map of cells (its Fig. 2), for drawing. No verdict rests on it.

use super::taylor;
use celm_base::error::Result;
use celm_proof::cell::Outline;
use celm_proof::constraint::Constraint;
use celm_proof::goal::Goal;
use celm_proof::interval::Interval;
use celm_proof::model::Model;

/// Keeps a map under a million cells.
const MAX_DEPTH: usize = 20;

/// A box of inputs, and what the paper's Eq. 12 says of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cell {
    /// The range of each input.
    pub bounds: Vec<[f64; 2]>,
    /// Whether the constraint holds on all of the cell, or fails on all of it; `None` if neither is shown.
    pub holds: Option<bool>,
}

/// Tiles the region of `constraint` by the paper's second-order test, halving each open cell along
/// its longest side up to `depth` times, and at most 20. The device's rounding is left out.
///
/// # Errors
/// If the constraint cannot be read, or its `where` excludes the model's domain.
pub fn map_cells(model: &Model, constraint: &str, depth: usize) -> Result<Vec<Cell>> {
    let constraint: Constraint = model.parse_constraint(constraint)?;
    let outline = Outline::new(constraint.region(&model.network().wide_domain())?);
    let goal = |inequality| Goal::new(model.network(), inequality, &outline);
    let goals: Vec<_> = constraint.inequalities.iter().map(goal).collect();
    let (mut cells, mut waiting) = (Vec::new(), vec![(outline.cell.clone(), 0)]);
    // Halving each input in turn is halving the longest side, as a part of the region's.
    let has_width =
        |&input: &usize| outline.exact.bounds[input][0] < outline.exact.bounds[input][1];
    let axes: Vec<usize> = (0..outline.cell.len()).filter(has_width).collect();
    while let Some((cell, level)) = waiting.pop() {
        if outline.excludes(&cell) {
            continue;
        }
        let holds = if goals
            .iter()
            .all(|goal| taylor::examine(goal, &cell, 0.0).lower_bound >= 0.0)
        {
            Some(true)
        } else {
            goals
                .iter()
                .any(|goal| taylor::upper_bound(goal, &cell) < 0.0)
                .then_some(false)
        };
        if holds.is_some() || level >= depth.min(MAX_DEPTH) || axes.is_empty() {
            let (low, high): (Vec<_>, Vec<_>) = cell.iter().map(|x| (x.low, x.high)).unzip();
            let [low, high] = [low, high].map(|end| model.user_point(&end, Some(&constraint)));
            let bounds = low.into_iter().zip(high).map(Into::into).collect();
            cells.push(Cell { bounds, holds });
            continue;
        }
        let axis = axes[level % axes.len()];
        let (side, cut) = (cell[axis], cell[axis].middle());
        for half in [Interval::new(cut, side.high), Interval::new(side.low, cut)] {
            let mut cell = cell.clone();
            cell[axis] = half;
            waiting.push((cell, level + 1));
        }
    }
    Ok(cells)
}
