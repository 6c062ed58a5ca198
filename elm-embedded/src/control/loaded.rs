//! The model that a controller runs, in the smaller of two forms that can hold it.

use super::{Quantity, Trip};
use crate::format::{LoadError, MAX_INPUTS, ModelFile, Scales};
use crate::kernel::Evaluation;
use crate::memory::{Memory, State};
use crate::model::Model;

pub(super) const BAD_OUTPUT: Trip = Trip::NotFinite(Quantity::Output);

#[derive(Clone, Debug)]
// With a tag of its own, no flipped bit of a model can turn it into the other form.
#[repr(u8)]
#[allow(clippy::large_enum_variant, reason = "there is no heap to box one on")]
pub(super) enum Loaded<const CHANNELS: usize, const NEURONS: usize> {
    Absent,
    /// Only the channels' lengths, on linear scales. Three channels run in assembly.
    Plain(Model<CHANNELS, CHANNELS, NEURONS>),
    /// With measured inputs, log scales or memory.
    General(Model<MAX_INPUTS, CHANNELS, NEURONS>, Memory<MAX_INPUTS>),
}

impl<const CHANNELS: usize, const NEURONS: usize> Loaded<CHANNELS, NEURONS> {
    /// Whether [`Self::replace`] would take a file that has the rig's shape.
    pub(super) fn admits(file: &ModelFile<'_>) -> Result<(), LoadError> {
        if !file.is_proved() {
            return Err(LoadError::Unproved);
        }
        Model::<MAX_INPUTS, CHANNELS, NEURONS>::check_room(file)
    }

    /// Loading in place keeps copies of the model off the stack. A refused file changes nothing.
    pub(super) fn replace(&mut self, file: &ModelFile<'_>) -> Result<(), LoadError> {
        Self::admits(file)?;
        let shape = file.shape();
        let memory = Memory::from_file(file)?;
        if shape.inputs == shape.outputs && file.scales() == Scales::LINEAR {
            *self = Self::Plain(Model::EMPTY);
        } else {
            // Anything but a whole constant is built on the stack first, which has no room for it.
            *self = const { Self::General(Model::EMPTY, Memory::EMPTY) };
        }
        match self {
            Self::Absent => Ok(()),
            Self::Plain(model) => model.replace(file),
            Self::General(model, plays) => {
                *plays = memory;
                model.replace(file)
            }
        }
    }
}

/// The checked pressures at `lengths` and `measured`, and their slopes along the lengths.
///
/// The slopes leave the gaps where they are. Just after a reversal the whole slope is many times
/// steeper, and as a feedback gain it would make the loop oscillate.
#[inline(never)]
pub(super) fn evaluate_general<const CHANNELS: usize, const NEURONS: usize>(
    model: &Model<MAX_INPUTS, CHANNELS, NEURONS>,
    (memory, state): (&Memory<MAX_INPUTS>, &mut State<MAX_INPUTS>),
    lengths: &[f32],
    measured: &[f32],
) -> Result<Evaluation<CHANNELS, CHANNELS>, Trip> {
    let mut x = [0.0; MAX_INPUTS];
    for (slot, value) in x.iter_mut().zip(lengths.iter().chain(measured)) {
        *slot = *value;
    }
    let x = x.get(..memory.measured_inputs()).unwrap_or_default();
    let inputs = memory.advance(state, x).or(Err(BAD_OUTPUT))?;
    let point = model.evaluate(inputs.as_slice()).or(Err(BAD_OUTPUT))?;
    let checked = model.check(&point);
    checked.map_err(|violation| Trip::Constraint(violation.constraint))?;
    let along_lengths = |row: &[f32; MAX_INPUTS]| {
        let row = row.get(..lengths.len()).unwrap_or_default();
        core::array::from_fn(|index| row.get(index).copied().unwrap_or(0.0))
    };
    Ok(Evaluation {
        inputs: along_lengths(&point.inputs),
        values: point.values,
        jacobian: point.jacobian.each_ref().map(along_lengths),
        clamped: point.clamped || inputs.clamped,
    })
}
