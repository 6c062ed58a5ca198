//! Rows in memory, in the fit's scaled units.

use super::dense::column;
use nalgebra::DMatrix;

/// One matrix row for each data row. Inputs lie within ±1, and outputs have about unit spread.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub inputs: DMatrix<f64>,
    pub outputs: DMatrix<f64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.inputs.nrows()
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select_rows(indices),
            outputs: self.outputs.select_rows(indices),
        }
    }
}

/// The box that the rows fill, which may be a small part of the domain. Steepness is measured in it.
#[derive(Clone, Debug)]
pub(super) struct Extent {
    pub middle: Vec<f64>,
    pub reach: Vec<f64>,
    /// No neuron should be steeper than this.
    pub steepest: f64,
}

impl Extent {
    /// An input that barely moves in a sample of the rows must not make neurons arbitrarily steep.
    const LEAST_REACH: f64 = 0.01;

    pub fn of(rows: &Rows) -> Self {
        let inputs = &rows.inputs;
        let ends = (0..inputs.ncols()).map(|input| {
            let values = column(inputs, input).iter().copied();
            let low = values.clone().fold(f64::INFINITY, f64::min);
            let high = values.fold(f64::NEG_INFINITY, f64::max);
            (
                0.5 * (low + high),
                (0.5 * (high - low)).max(Self::LEAST_REACH),
            )
        });
        let (middle, reach) = ends.unzip();
        let levels = (0..rows.outputs.ncols())
            .filter_map(|output| set_levels(column(&rows.outputs, output)));
        let steepest = levels.min().map_or(f64::INFINITY, |levels| {
            super::knob("LEVEL", 1.0) * (levels - 1) as f64
        });
        Self {
            middle,
            reach,
            steepest,
        }
    }
}

/// The number of values that an output takes, if it looks set to a few levels rather than measured.
///
/// An inverse model's outputs are the settings of the experiment. A staircase through them wins
/// every cross-validation, as no row lies between two levels, and is wrong wherever the plant does.
fn set_levels(values: &[f64]) -> Option<usize> {
    const MOST_LEVELS: usize = 16;
    const FEWEST_ROWS: usize = 8;
    let (levels, count) = super::number(values.iter().map(|value| value.to_bits()));
    if !(3..=MOST_LEVELS).contains(&count) {
        return None;
    }
    let mut rows = vec![0; count];
    levels.iter().for_each(|&level| rows[level] += 1);
    let (fewest, most) = (*rows.iter().min()?, *rows.iter().max()?);
    (fewest >= FEWEST_ROWS && most <= 3 * fewest).then_some(count)
}
