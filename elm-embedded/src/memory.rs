//! Hysteresis: a chain of play (backlash) operators on an input, whose gaps are further inputs.
//!
//! When the input moves, the first gap takes up the move until it reaches its width, then the
//! second, and so on. The network is a static map of the measured inputs and those gaps.
//!
//! ```no_run
//! use elm_embedded::memory::{Memory, State};
//! use elm_embedded::{Model, ModelFile};
//! # let bytes: &[u8] = &[];
//!
//! // The capacity counts the gaps.
//! let file = ModelFile::parse(bytes)?;
//! let model = Model::<4, 1, 32>::from_file(&file)?;
//! let memory = Memory::<4>::from_file(&file)?;
//!
//! let mut state = State::NEW;
//! for position in [0.0, 5.0, 3.0] {
//!     let inputs = memory.advance(&mut state, &[position])?;
//!     let point = model.evaluate(inputs.as_slice())?;
//!     model.check(&point)?;
//!     let (force, slope) = (point.values[0], memory.slopes(&point)[0][0]);
//! }
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! # The state is never rounded
//!
//! The input and the widths are first put on a grid, whose step q is a power of two with
//! 2²⁴·q above twice the input's largest size. Every position, move and gap is then a multiple of
//! q, and none exceeds the domain's width, so each is an f32 and each operation below is exact.
//! Putting the input on the grid keeps its order. So a proof about exact play operators holds for
//! these, however long the path.

use crate::format::{Input, LoadError, ModelFile};
use crate::kernel::{Evaluation, EvaluationError};

/// The constants of a model's play operators. For a model without any, it only copies the inputs.
#[derive(Clone, Copy, Debug)]
pub struct Memory<const INPUTS: usize> {
    measured: usize,
    inputs: usize,
    slots: [Slot; INPUTS],
}

/// One of the network's inputs.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// For a gap, the measured input that it belongs to. Otherwise the input itself.
    pub owner: u8,
    /// The grid's step, or zero for an input with no memory.
    pub step: f32,
    /// The domain.
    pub domain: [f32; 2],
    /// The first and last grid points in it.
    pub ends: [f32; 2],
}

/// What the play operators remember. Keep one for each plant, and start each run from [`Self::NEW`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct State<const INPUTS: usize>([f32; INPUTS]);

impl<const INPUTS: usize> State<INPUTS> {
    /// Nothing is known: the first reading finds every gap at zero.
    pub const NEW: Self = Self([f32::NAN; INPUTS]);
}

impl<const INPUTS: usize> Default for State<INPUTS> {
    fn default() -> Self {
        Self::NEW
    }
}

/// The network's inputs: the measured ones, and then the gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Inputs<const INPUTS: usize> {
    numbers: [f32; INPUTS],
    count: usize,
    /// Whether an input with memory lay outside the domain. The model flags only the others.
    pub clamped: bool,
}

impl<const INPUTS: usize> Inputs<INPUTS> {
    /// What [`Model::values`](crate::Model::values) and `evaluate` take.
    #[must_use]
    pub fn as_slice(&self) -> &[f32] {
        self.numbers.get(..self.count).unwrap_or(&self.numbers)
    }
}

impl<const INPUTS: usize> Memory<INPUTS> {
    pub(crate) const EMPTY: Self = Self {
        measured: 0,
        inputs: 0,
        slots: [Slot {
            owner: 0,
            step: 0.0,
            domain: [0.0; 2],
            ends: [0.0; 2],
        }; INPUTS],
    };

    /// Reads the play operators of a model file.
    pub fn from_file(file: &ModelFile<'_>) -> Result<Self, LoadError> {
        let domain = file.inputs().map(|Input { low, high, .. }| [low, high]);
        Self::new(domain, file.gap_owners())
    }

    /// From the domain of every input, and the owner of each of the last ones.
    #[doc(hidden)]
    pub fn new(
        domain: impl Iterator<Item = [f32; 2]>,
        owners: impl Iterator<Item = u8> + Clone,
    ) -> Result<Self, LoadError> {
        let mut slots = Self::EMPTY.slots;
        let mut inputs = 0;
        for (domain, index) in domain.zip(0..=u8::MAX) {
            let slot = slots.get_mut(inputs).ok_or(LoadError::TooManyInputs)?;
            *slot = Slot::new(index, domain, 0.0);
            inputs += 1;
        }
        let measured = inputs.saturating_sub(owners.clone().count());
        let (heads, gaps) =
            (slots.split_at_mut_checked(measured)).ok_or(LoadError::TooManyInputs)?;
        for (gap, owner) in gaps.iter_mut().zip(owners) {
            if let Some(head) = heads.get_mut(usize::from(owner)) {
                let step = crate::format::grid_step(head.domain);
                *head = Slot::new(owner, head.domain, step);
                *gap = Slot::new(owner, gap.domain, step);
            }
        }
        Ok(Self {
            measured,
            inputs,
            slots,
        })
    }

    /// How many inputs [`Self::advance`] takes.
    #[must_use]
    pub fn measured_inputs(&self) -> usize {
        self.measured
    }

    #[doc(hidden)]
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().take(self.inputs)
    }

    /// Moves `state` to the measured inputs `x`, and gives the network's inputs there.
    ///
    /// An input with memory is clamped to the domain. A NaN leaves its input's state
    /// as it was, and stays in the result, which the model then refuses.
    pub fn advance(
        &self,
        state: &mut State<INPUTS>,
        x: &[f32],
    ) -> Result<Inputs<INPUTS>, EvaluationError> {
        let split = state.0.split_at_mut_checked(self.measured);
        let (positions, gaps) =
            (split.filter(|_| x.len() == self.measured)).ok_or(EvaluationError::WrongInputCount)?;
        let (mut numbers, mut clamped) = ([0.0; INPUTS], false);
        let heads = self.slots.iter().zip(positions).zip(x);
        for (number, ((head, position), &x)) in numbers.iter_mut().zip(heads) {
            *number = x;
            if head.step == 0.0 || x.is_nan() {
                continue;
            }
            let next = to_grid(limit(x, head.ends), head.step);
            let mut rest = next - *position;
            for (slot, gap) in self.gap_slots().zip(gaps.iter_mut()) {
                if slot.owner == head.owner {
                    let moved = match position.is_nan() {
                        true => 0.0,
                        false => limit(*gap + rest, slot.ends),
                    };
                    rest -= moved - *gap;
                    *gap = moved;
                }
            }
            (*position, *number) = (next, next);
            clamped |= limit(x, head.domain) != x;
        }
        for (number, gap) in numbers.iter_mut().skip(self.measured).zip(gaps) {
            *number = *gap;
        }
        Ok(Inputs {
            numbers,
            count: self.inputs,
            clamped,
        })
    }

    /// The slopes along the measured inputs, for going on in the last direction.
    ///
    /// The entries of the gaps are zero.
    #[must_use]
    pub fn slopes<const OUTPUTS: usize>(
        &self,
        point: &Evaluation<INPUTS, OUTPUTS>,
    ) -> [[f32; INPUTS]; OUTPUTS] {
        let mut jacobian = [[0.0; INPUTS]; OUTPUTS];
        for (input, owner) in (0..self.measured).zip(0..=u8::MAX) {
            let moving = self.moving_gap(owner, &point.inputs);
            for (row, partial) in jacobian.iter_mut().zip(&point.jacobian) {
                if let (Some(slope), Some(&own)) = (row.get_mut(input), partial.get(input)) {
                    let of_gap = moving.and_then(|gap| partial.get(gap));
                    *slope = of_gap.map_or(own, |of_gap| own + of_gap);
                }
            }
        }
        jacobian
    }

    /// The first gap with room to go on. If the first is full, its sign is the last direction.
    fn moving_gap(&self, owner: u8, inputs: &[f32; INPUTS]) -> Option<usize> {
        let gaps = self.slots().zip(inputs).enumerate().skip(self.measured);
        let mut gaps = gaps.filter(|(_, (slot, _))| slot.owner == owner).peekable();
        let is_rising = *gaps.peek()?.1.1 > 0.0;
        let is_full =
            |Slot {
                 ends: [low, high], ..
             }: &Slot,
             gap: f32| { gap == if is_rising { *high } else { *low } };
        let moving = gaps.find(|(_, (slot, gap))| !is_full(slot, **gap));
        moving.map(|(place, _)| place)
    }

    fn gap_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots().skip(self.measured)
    }
}

impl Slot {
    fn new(owner: u8, domain: [f32; 2], step: f32) -> Self {
        let [low, high] = domain;
        let [first, last] = domain.map(|end| to_grid(end, step));
        let first = if first < low { first + step } else { first };
        let last = if last > high { last - step } else { last };
        Self {
            owner,
            step,
            domain,
            ends: [first, last],
        }
    }
}

/// Rounds toward zero.
fn to_grid(x: f32, step: f32) -> f32 {
    (x / step) as i32 as f32 * step
}

fn limit(x: f32, [low, high]: [f32; 2]) -> f32 {
    let raised = if x < low { low } else { x };
    if raised > high { high } else { raised }
}
