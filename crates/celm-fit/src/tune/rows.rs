//! Rows in memory, in the fit's scaled units.

use nalgebra::DMatrix;

/// One matrix row for each data row. Inputs lie within ±1, and outputs have about unit spread.
#[derive(Clone, Debug)]
pub struct Rows {
    pub inputs: DMatrix<f64>,
    pub outputs: DMatrix<f64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.inputs.nrows()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select_rows(indices),
            outputs: self.outputs.select_rows(indices),
        }
    }
}
