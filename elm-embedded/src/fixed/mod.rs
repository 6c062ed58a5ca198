//! A network in fixed point, with the bits of the header that `celm export --format fixed` writes.
//!
//! ```no_run
//! use elm_embedded::fixed::Fixed;
//!
//! # let file: &[u8] = &[];
//! // `file` is from `celm export --format fixed --binary`. Its weights stay where they are.
//! let network = Fixed::<2, 1>::load(file)?;
//! let [pressure] = network.counts(&[20_000, 41_500]);
//! let ([_], [[by_height, by_force]]) = network.counts_and_jacobian(&[20_000, 41_500]);
//! # Ok::<(), elm_embedded::counts::FileError>(())
//! ```
//!
//! It uses no floating point and no division. `docs/fixed.md` gives the arithmetic and the file.

#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod sigmoid;

use crate::counts::{File, FileError, Format, Output};
use network::Network;

/// A network with exactly this many inputs and outputs, which runs from the bytes of its file.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<'a, const INPUTS: usize, const OUTPUTS: usize> {
    file: File<'a>,
    network: Network<'a>,
    /// Each input's largest count, and its [`network::lift`].
    inputs: [(u16, u8); INPUTS],
}

impl<'a, const INPUTS: usize, const OUTPUTS: usize> Fixed<'a, INPUTS, OUTPUTS> {
    /// Checks the file at the start of `bytes`, such as a flash sector.
    pub fn load(bytes: &'a [u8]) -> Result<Self, FileError> {
        let file = File::parse(bytes, Format::Fixed)?;
        if (file.inputs().len(), file.outputs().len()) != (INPUTS, OUTPUTS) {
            return Err(FileError::OtherShape);
        }
        let mut inputs = [(0, 0); INPUTS];
        for (slot, input) in inputs.iter_mut().zip(file.inputs()) {
            *slot = (input.max_count, network::lift(input.max_count));
        }
        Ok(Self {
            file,
            network: Network::parse(file.payload(), INPUTS, OUTPUTS)?,
            inputs,
        })
    }

    /// The file, which says what the counts stand for.
    #[must_use]
    pub fn file(&self) -> &File<'a> {
        &self.file
    }

    /// What a count of the Jacobian's entry stands for, in the user's units. Its offset is 0.
    #[must_use]
    pub fn slope(&self, output: usize, input: usize) -> Option<Output> {
        let exists = output < OUTPUTS && input < INPUTS;
        exists.then(|| self.network.slope(output * INPUTS + input))?
    }

    /// The output counts at the input counts `x`. A count past its input's largest is clamped.
    #[must_use]
    pub fn counts(&self, x: &[u16; INPUTS]) -> [i32; OUTPUTS] {
        let mut y = [0; OUTPUTS];
        self.network.run(&self.words(x), &mut y, None);
        y
    }

    /// The same, and the slope of each output along each input.
    #[must_use]
    pub fn counts_and_jacobian(
        &self,
        x: &[u16; INPUTS],
    ) -> ([i32; OUTPUTS], [[i32; INPUTS]; OUTPUTS]) {
        let (mut y, mut jacobian) = ([0; OUTPUTS], [[0; INPUTS]; OUTPUTS]);
        let slopes = Some(jacobian.as_flattened_mut());
        self.network.run(&self.words(x), &mut y, slopes);
        (y, jacobian)
    }

    #[inline(always)]
    fn words(&self, x: &[u16; INPUTS]) -> [i16; INPUTS] {
        let mut words = [0; INPUTS];
        for ((word, &count), &(max_count, lift)) in words.iter_mut().zip(x).zip(&self.inputs) {
            *word = network::word(count.min(max_count), lift);
        }
        words
    }
}
