//! Monotone structure: weights of fixed sign, with which a minimum slope needs next to no proof.
//!
//! A slope is the linear weight plus Σ read-out · weight · σ′, and σ′ is positive. If the linear
//! weight meets the minimum and no product has the wrong sign, the minimum holds everywhere. With many
//! inputs, where cells are too many to examine, that is often the most accurate network that can
//! be proved.

use crate::basis::HiddenLayer;
use nalgebra::DMatrix;

/// What the linear weight keeps in hand for the device's rounding, in scaled units.
const MARGIN: f64 = 3e-3;

/// direction · ∂output/∂input ≥ minimum on the whole domain, in scaled units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Monotone {
    pub output: usize,
    pub input: usize,
    /// 1 or −1.
    pub direction: f64,
    pub minimum: f64,
}

/// The closed range that a weight must stay in.
pub(super) type Allowed = [f64; 2];

pub(super) const FREE: Allowed = [f64::NEG_INFINITY, f64::INFINITY];

/// Narrows `allowed` to direction · weight ≥ minimum. A direction of zero asks nothing.
fn require(allowed: &mut Allowed, direction: f64, minimum: f64) {
    if direction > 0.0 {
        allowed[0] = allowed[0].max(minimum);
    } else if direction < 0.0 {
        allowed[1] = allowed[1].min(-minimum);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Signs(pub Vec<Monotone>);

impl Signs {
    /// Takes on a requirement, unless it opposes an earlier one.
    pub fn admit(&mut self, new: Monotone) -> bool {
        let opposes = |old: &Monotone| {
            (old.output, old.input) == (new.output, new.input) && old.direction != new.direction
        };
        let is_admitted = !self.0.iter().any(opposes);
        self.0.extend(is_admitted.then_some(new));
        is_admitted
    }

    pub fn concern(&self, output: usize) -> bool {
        self.0.iter().any(|monotone| monotone.output == output)
    }

    /// For each feature's read-out weight, given the hidden weights.
    pub fn on_read_out(&self, basis: &HiddenLayer, output: usize) -> Vec<Allowed> {
        let mut allowed = vec![FREE; basis.features()];
        for monotone in self.0.iter().filter(|monotone| monotone.output == output) {
            require(
                &mut allowed[1 + monotone.input],
                monotone.direction,
                monotone.minimum + MARGIN,
            );
            for (allowed, weight) in allowed[basis.first_neuron()..]
                .iter_mut()
                .zip(&basis.weights.column(monotone.input))
            {
                require(allowed, monotone.direction * weight, 0.0);
            }
        }
        allowed
    }

    /// For each neuron's bias and then its weights, given the read-out.
    pub fn on_hidden(&self, basis: &HiddenLayer, read_out: &DMatrix<f64>) -> Vec<Allowed> {
        let each = basis.inputs() + 1;
        let mut allowed = vec![FREE; each * basis.neurons()];
        for monotone in &self.0 {
            for neuron in 0..basis.neurons() {
                let weight = read_out[(basis.first_neuron() + neuron, monotone.output)];
                require(
                    &mut allowed[neuron * each + 1 + monotone.input],
                    monotone.direction * weight,
                    0.0,
                );
            }
        }
        allowed
    }
}
