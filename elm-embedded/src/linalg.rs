//! Results as nalgebra's types. A vector goes in as `x.as_slice()`.

use crate::kernel::{Evaluation, Values};
use nalgebra::{SMatrix, SVector};

impl<const OUTPUTS: usize> Values<OUTPUTS> {
    /// The outputs as a column vector.
    #[must_use]
    pub fn vector(&self) -> SVector<f32, OUTPUTS> {
        self.values.into()
    }
}

impl<const INPUTS: usize, const OUTPUTS: usize> Evaluation<INPUTS, OUTPUTS> {
    /// The outputs as a column vector.
    #[must_use]
    pub fn vector(&self) -> SVector<f32, OUTPUTS> {
        self.values.into()
    }

    /// The Jacobian, with a row for each output and a column for each input.
    #[must_use]
    pub fn jacobian_matrix(&self) -> SMatrix<f32, OUTPUTS, INPUTS> {
        // nalgebra reads the inner arrays as columns.
        SMatrix::<f32, INPUTS, OUTPUTS>::from(self.jacobian).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_outputs_and_columns_are_inputs() {
        let point = Evaluation {
            inputs: [0.0; 3],
            values: [7.0, 8.0],
            jacobian: [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
            clamped: false,
        };
        let step = SVector::from([1.0, 10.0, 100.0]);
        let moved = point.vector() + point.jacobian_matrix() * step;
        let expected = Values {
            values: [328.0, 662.0],
            clamped: false,
        };
        assert_eq!(moved, expected.vector());
    }
}
