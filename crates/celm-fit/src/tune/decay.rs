//! The penalty on a network's hidden parameters, for one round of refinement.

use super::signs::{Allowed, FREE};

/// The penalty on a small squared slope of the wrong sign, in noise variances.
const AGAINST: f64 = 15.0;
/// Past this size it grows only as the slope does, so a neuron that is worth it may slope steeply.
const LARGE_AGAINST: f64 = 0.5;

pub(super) struct Decay {
    /// The factor on each parameter's square.
    plain: Vec<f64>,
    /// What that factor gains outside the parameter's range.
    outside: Vec<(f64, Allowed)>,
}

impl Decay {
    pub fn new(plain: Vec<f64>) -> Self {
        let outside = vec![(0.0, FREE); plain.len()];
        Self { plain, outside }
    }

    /// Leans toward fixed signs. Where a neuron slopes against a constraint, the proof has to show
    /// cell by cell that others make up for it, so few should.
    pub fn lean(&mut self, values: &[f64], allowed: Vec<Allowed>, noise: f64) {
        let outside = |(value, [low, high]): (&f64, Allowed)| {
            let excess = (value - value.clamp(low, high)) / LARGE_AGAINST;
            (AGAINST * noise / excess.hypot(1.0), [low, high])
        };
        self.outside = values.iter().zip(allowed).map(outside).collect();
    }

    /// The factor on the square of each of these parameters.
    pub fn at(&self, values: &[f64]) -> Vec<f64> {
        let factor = |(place, value): (usize, &f64)| {
            let (more, [low, high]) = self.outside[place];
            self.plain[place] + f64::from(!(low..=high).contains(value)) * more
        };
        values.iter().enumerate().map(factor).collect()
    }

    pub fn cost(&self, values: &[f64]) -> f64 {
        let costs = values.iter().zip(self.at(values));
        costs.map(|(value, decay)| decay * value * value).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slope_of_the_wrong_sign_pays_for_leaning() {
        let rising = [0.0, f64::INFINITY];
        let cost = |slope: f64| {
            let mut decay = Decay::new(vec![0.0; 2]);
            decay.lean(&[-3.0, slope], vec![FREE, rising], 1.0);
            decay.cost(&[-3.0, slope])
        };
        assert_eq!(cost(2.0), 0.0);
        assert!((cost(-0.02) / cost(-0.01) - 4.0).abs() < 0.01);
        assert!((cost(-20.0) / cost(-10.0) - 2.0).abs() < 0.01);
    }
}
