//! Follows the state of a model with memory through the rows of a table.

use crate::data::Block;
use elm_embedded::format::MAX_INPUTS;
use elm_embedded::memory::{Inputs, Memory, State};

/// The state, which starts afresh with each run.
#[derive(Clone, Debug)]
pub(crate) struct History {
    memory: Memory<MAX_INPUTS>,
    state: State<MAX_INPUTS>,
    run: Option<u32>,
}

/// The network's inputs at each row of a block.
#[derive(Default)]
pub(crate) struct Points {
    /// Row after row.
    pub numbers: Vec<f32>,
    /// Whether an input with memory was clamped, which the network cannot tell.
    pub clamped: Vec<bool>,
}

impl History {
    pub fn new(memory: Memory<MAX_INPUTS>) -> Self {
        Self {
            memory,
            state: State::NEW,
            run: None,
        }
    }

    /// The state before a row of `block`.
    pub fn before(&mut self, block: &Block, index: usize) -> &mut State<MAX_INPUTS> {
        let run = block.runs().get(index).copied();
        if std::mem::replace(&mut self.run, run) != run {
            self.state = State::NEW;
        }
        &mut self.state
    }

    /// Moves to the measured inputs `x`.
    pub fn advance(&mut self, x: &[f32]) -> Inputs<MAX_INPUTS> {
        let inputs = self.memory.advance(&mut self.state, x);
        inputs.expect("there is a number for each measured input")
    }

    /// Moves through `block`, whose rows start with the measured inputs.
    pub fn points(&mut self, block: &Block) -> Points {
        let (mut points, mut x) = (Points::default(), Vec::new());
        for (index, row) in block.rows().enumerate() {
            x.clear();
            x.extend(
                row[..self.memory.measured_inputs()]
                    .iter()
                    .map(|&x| x as f32),
            );
            self.before(block, index);
            let inputs = self.advance(&x);
            points.numbers.extend_from_slice(inputs.as_slice());
            points.clamped.push(inputs.clamped);
        }
        points
    }
}
