//! Refines a grown network until it all but obeys the constraints.
//!
//! A soft penalty lets a network grow, but may leave neurons with which the last of a violation is
//! dear to remove. And with many inputs, a network soon learns to dodge any fixed set of probes.

use super::network::Network;
use super::path::{ConstraintMode, Method, Neurons, STEPS, SearchContext};
use super::penalty::Penalty;
use super::refine::{Refiner, Solved};
use super::rows::Rows;
use super::seek::{Hardened, Query};
use std::time::Instant;

/// With fewer inputs than this, the probes cover a region well, and any network of the default size
/// is proved in moments.
const MANY_INPUTS: usize = 4;
/// The factor on each excess over a constraint, in the last steps.
const HARDENING: f64 = 10.0;
/// The penalty starts at this part of its weight, and reaches all of it over so many rounds.
const SOFTEST: f64 = 0.02;
const STIFFENING_ROUNDS: u64 = 12;
const MOST_ROUNDS: u64 = 24;
/// What a derivative is to have to spare, as a part of the fit's error. A proof needs the more cells
/// the less there is, and a tilt of that size hardly adds to the error.
const MARGIN: f64 = 0.3;

impl SearchContext<'_> {
    /// Whether violations hide between the probes.
    pub fn has_many_inputs(&self) -> bool {
        self.pool.inputs() >= MANY_INPUTS
    }

    pub fn hardened(&self, mut network: Network, rows: &Rows, method: Method) -> Network {
        let penalty = self.penalty(method.mode);
        if method.neurons != Neurons::Refined || penalty.is_empty() {
            return network;
        }
        if method.mode == ConstraintMode::Probes && self.has_many_inputs() {
            return self.with_worst_points(network, rows).0;
        }
        if let Some(constraints) = &penalty.stiffened(HARDENING) {
            let refiner = Refiner {
                constraints,
                ..self.refiner(rows, method.mode)
            };
            let solved = refiner.solve(&network, &network.basis, None);
            if solved.read_out.penalty > 0.0 {
                refiner.refine(&mut network, STEPS, None);
            }
        }
        network
    }

    /// Adds the network's worst points to the probes, round by round, while the penalty stiffens.
    /// A stiff penalty from the start would hold the neurons where they are.
    pub fn with_worst_points(&self, mut network: Network, rows: &Rows) -> (Network, Solved) {
        let plain = self.refiner(rows, ConstraintMode::Probes);
        let mut solved = plain.solve(&network, &network.basis, None);
        let (mut probes, mut latest) = (plain.constraints.clone(), None::<Penalty>);
        let leans_to = match self.leans {
            true => ConstraintMode::Signs,
            false => ConstraintMode::None,
        };
        let mut margin = 0.0;
        for round in 0..MOST_ROUNDS {
            let error = solved.sums.mean_squared_error(&solved.read_out.weights);
            if round <= STIFFENING_ROUNDS {
                margin = MARGIN * error.sqrt();
            }
            let found = (self.seeker)(&Query {
                basis: &network.basis,
                read_out: &solved.read_out.weights,
                binding: probes
                    .points_of(solved.read_out.excess.iter().map(|each| &each.probes[..])),
                margin,
                round,
            });
            let is_done = found.is_empty() && (round == 0 || round > STIFFENING_ROUNDS);
            if is_done || Instant::now() >= self.deadline {
                break;
            }
            probes.extend(found);
            let softness = SOFTEST.powf(1.0 - (round as f64 / STIFFENING_ROUNDS as f64).min(1.0));
            let constraints = latest.insert(probes.adjusted(softness, margin));
            let refiner = Refiner {
                constraints,
                leaning: Some(&self.penalty(leans_to).signs),
                ..plain
            };
            solved = refiner.refine(&mut network, 1, Some(&solved.read_out));
        }
        let loss = solved.loss();
        network.hardened = latest.map(|penalty| Hardened { penalty, loss });
        (network, solved)
    }
}
