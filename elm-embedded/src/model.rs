//! A model of fixed capacity, for firmware.

use crate::check::{self, Term, Violation};
use crate::format::{LoadError, ModelFile, Scales};
use crate::kernel::{Evaluation, EvaluationError, Kernel, Neuron, Values};

/// A loaded model with room for any shape up to these capacities.
///
/// `STEPS` is the room for the on-line check, a step for each term, `abs`, edge and inequality.
#[derive(Clone, Debug)]
pub struct Model<
    const INPUTS: usize,
    const OUTPUTS: usize,
    const NEURONS: usize,
    const STEPS: usize = 128,
> {
    // Plain arrays and counts stay memory-safe whichever bit of them flips.
    pub(crate) kernel: Kernel<INPUTS, OUTPUTS>,
    pub(crate) neurons: [Neuron<INPUTS, OUTPUTS>; NEURONS],
    pub(crate) neuron_count: usize,
    pub(crate) terms: [Term; STEPS],
    pub(crate) term_count: usize,
}

impl<const INPUTS: usize, const OUTPUTS: usize, const NEURONS: usize, const STEPS: usize>
    Model<INPUTS, OUTPUTS, NEURONS, STEPS>
{
    /// Room for [`Self::replace`] to fill. Until then it has no inputs, and so refuses every point.
    pub const EMPTY: Self = Self {
        kernel: Kernel::EMPTY,
        neurons: [Neuron::ZERO; NEURONS],
        neuron_count: 0,
        terms: [Term::ZERO; STEPS],
        term_count: 0,
    };

    /// Loads the bytes of a model file, if it is intact, fits, and is proved for this arithmetic.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::from_file(&ModelFile::parse(bytes)?)
    }

    /// As [`Self::load`], from a file that is already parsed.
    pub fn from_file(file: &ModelFile<'_>) -> Result<Self, LoadError> {
        let mut model = Self::EMPTY;
        model.replace(file)?;
        Ok(model)
    }

    /// Loads a model whether or not it is proved. Never drive a machine with the result.
    pub fn from_unproved_file(file: &ModelFile<'_>) -> Result<Self, LoadError> {
        let mut model = Self::EMPTY;
        model.overwrite(file)?;
        Ok(model)
    }

    /// As [`Self::from_file`], but in place, so that no copy of the model lies on the stack.
    ///
    /// A refused file changes nothing.
    pub fn replace(&mut self, file: &ModelFile<'_>) -> Result<(), LoadError> {
        if !file.is_proved() {
            return Err(LoadError::Unproved);
        }
        self.overwrite(file)
    }

    /// Whether there is room for the neurons and the on-line check of `file`.
    pub(crate) fn check_room(file: &ModelFile<'_>) -> Result<(), LoadError> {
        if usize::from(file.shape().neurons) > NEURONS {
            return Err(LoadError::TooManyNeurons);
        }
        if file.steps().count() > STEPS {
            return Err(LoadError::TooManySteps);
        }
        Ok(())
    }

    fn overwrite(&mut self, file: &ModelFile<'_>) -> Result<(), LoadError> {
        Self::check_room(file)?;
        let neuron_count = usize::from(file.shape().neurons);
        let mut slots = self.neurons.iter_mut();
        // This fails, if at all, before the first neuron.
        self.kernel = Kernel::load(file, |neuron| {
            if let Some(slot) = slots.next() {
                *slot = neuron;
            }
        })?;
        (self.neuron_count, self.term_count) = (neuron_count, 0);
        let terms = Term::compile::<INPUTS, OUTPUTS>(file.steps());
        for (slot, term) in self.terms.iter_mut().zip(terms) {
            *slot = term;
            self.term_count += 1;
        }
        Ok(())
    }

    /// How many inputs the model takes.
    #[must_use]
    pub fn inputs(&self) -> usize {
        self.kernel.inputs
    }

    /// How many outputs it gives.
    #[must_use]
    pub fn outputs(&self) -> usize {
        self.kernel.outputs
    }

    /// The outputs at `x`, which is clamped to the domain.
    pub fn values(&self, x: &[f32]) -> Result<Values<OUTPUTS>, EvaluationError> {
        self.kernel.values(self.used_neurons(), x)
    }

    /// The outputs and the analytic Jacobian at `x`, which is clamped to the domain.
    pub fn evaluate(&self, x: &[f32]) -> Result<Evaluation<INPUTS, OUTPUTS>, EvaluationError> {
        self.kernel.evaluate(self.used_neurons(), x)
    }

    /// Checks the stored constraints on values and first derivatives at an evaluated point.
    ///
    /// A proved model never fails this, unless memory or the processor has.
    pub fn check(&self, point: &Evaluation<INPUTS, OUTPUTS>) -> Result<(), Violation> {
        if self.kernel.scales != Scales::LINEAR {
            return self.check_steps(&self.kernel.in_logarithms(point));
        }
        self.check_steps(point)
    }

    /// As [`Self::evaluate`], for a model that is known to have no log scale.
    pub(crate) fn evaluate_linear(
        &self,
        x: &[f32],
    ) -> Result<Evaluation<INPUTS, OUTPUTS>, EvaluationError> {
        self.kernel
            .evaluate_on(Scales::LINEAR, self.used_neurons(), x)
    }

    /// The check itself, on a point that is in the network's coordinates.
    pub(crate) fn check_steps(&self, point: &Evaluation<INPUTS, OUTPUTS>) -> Result<(), Violation> {
        let terms = self.terms.get(..self.term_count).unwrap_or(&self.terms);
        check::run_terms(terms.iter(), point)
    }

    fn used_neurons(&self) -> &[Neuron<INPUTS, OUTPUTS>] {
        self.neurons
            .get(..self.neuron_count)
            .unwrap_or(&self.neurons)
    }
}
