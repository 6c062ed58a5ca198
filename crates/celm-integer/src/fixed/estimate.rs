//! What the format would take for a model, from its shape alone.

use super::weights::{Line, Neuron, Weights};
use super::{Fixed, refuse_unsupported, source};
use crate::{Chip, Cost, Format, Interface, counts};
use celm_base::error::Result;
use celm_proof::model::Model;

/// The cost on each of `chips`, with no rounding and no proof.
pub fn estimate<const N: usize>(model: &Model, chips: [Chip; N]) -> Result<[Cost; N]> {
    refuse_unsupported(model)?;
    let (weights, outputs) = (vec![0; model.inputs().len()], model.outputs().len());
    let neuron = Neuron {
        bias: 0,
        shift: 0,
        weights: weights.clone(),
        read_out: vec![0; outputs],
    };
    let weights = Weights {
        lines: vec![Line { bias: 0.0, weights }; outputs],
        neurons: vec![neuron; model.neurons()],
    };
    let blank = Fixed {
        interface: Interface {
            format: Format::Fixed,
            inputs: counts::inputs(model, &[])?,
            outputs: Vec::new(),
            constraints: Vec::new(),
            data_bytes: source::data_bytes(&weights),
        },
        jacobian: Vec::new(),
        arithmetic_errors: Vec::new(),
        is_proved: false,
        weights,
        slopes: Vec::new(),
        payload: Vec::new(),
    };
    Ok(chips.map(|chip| blank.cost(chip)))
}
