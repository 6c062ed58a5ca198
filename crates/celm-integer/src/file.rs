//! Writes the file that `elm_embedded::counts::File` reads.

use crate::Kernel;
use celm_base::error::Result;
use celm_proof::model::{Model, envelope};
use elm_embedded::counts::MAGIC;

/// The file of `kernel`, which was made from `model`.
pub fn file(model: &Model, kernel: &dyn Kernel) -> Result<Vec<u8>> {
    let interface = kernel.interface();
    let (inputs, outputs) = (&interface.inputs, &interface.outputs);
    let shape = [
        interface.format as u8,
        inputs.len() as u8,
        outputs.len() as u8,
        0,
    ];
    let mut body = [&shape, model.hash().as_bytes()].concat();
    let inputs = inputs
        .iter()
        .map(|x| [x.offset.to_bits(), x.scale.to_bits(), x.max_count.into()]);
    let outputs = outputs
        .iter()
        .map(|y| [y.offset, y.scale, y.error_bound].map(f64::to_bits));
    body.extend(inputs.chain(outputs).flatten().flat_map(u64::to_le_bytes));
    body.extend(kernel.payload());
    envelope(MAGIC, &body)
}
