//! Adjusts the kept neurons' slopes and centres: Levenberg–Marquardt with variable projection.
//!
//! The read-out is solved afresh at every trial, under the constraints' penalty.

use super::decay::Decay;
use super::dense::{Cholesky, column, dot};
use super::extent::Extent;
use super::network::{Network, Parameters};
use super::penalty::Penalty;
use super::prior::Prior;
use super::quadratic::{Quadratic, extended_sums};
use super::read_out::ReadOut;
use super::rows::Rows;
use super::signs::{Allowed, Signs};
use super::sums::NormalEquations;
use crate::basis::HiddenLayer;
use nalgebra::DMatrix;
use std::time::Instant;

/// Steps between updates of the ridge and the decay.
const ROUND: usize = 4;
/// Trials of one step, each damped more than the last.
const TRIALS: usize = 6;
/// The range that the damping starts in.
const FIRST_DAMPING: [f64; 2] = [1e-9, 1e-3];
/// A round that lowers the cost by less than this share is the last. A tenth of it ends a round.
const SETTLED: f64 = 2e-3;

/// A parameter this close to a limit is at it.
const TOUCHING: f64 = 1e-9;

/// What stays the same while a network is refined.
#[derive(Clone, Copy)]
pub(super) struct Refiner<'a> {
    pub rows: &'a Rows,
    pub constraints: &'a Penalty,
    /// While a network is hardened, the signs that its weights lean to. Its penalties then stay as
    /// they are, or the evidence would take what the constraints cost for noise.
    pub leaning: Option<&'a Signs>,
    pub extent: &'a Extent,
    /// The user's ridge, if any.
    pub ridge: Option<f64>,
    pub prior: &'a Prior,
    /// The variance of a row, if it is known.
    pub noise: Option<f64>,
    pub deadline: Instant,
}

/// A basis's sums, and its best read-out.
pub(super) struct Solved {
    pub sums: NormalEquations,
    pub read_out: ReadOut,
}

impl Solved {
    /// The loss on its own rows.
    pub fn loss(&self) -> f64 {
        super::log_error(
            &self.read_out.errors,
            (self.read_out.penalty * self.sums.rows).sqrt(),
        )
    }
}

/// The model of the cost around a network.
struct Local {
    parameters: Parameters,
    allowed: Vec<Allowed>,
    quadratic: Quadratic,
}

impl Local {
    /// The places of the parameters that no limit keeps from moving in `direction`.
    fn moving(&self, direction: &[f64]) -> Vec<usize> {
        let is_free = |&place: &usize| {
            let (value, [low, high]) = (self.parameters.values[place], self.allowed[place]);
            low < high
                && if direction[place] > 0.0 {
                    value < high - TOUCHING
                } else {
                    value > low + TOUCHING
                }
        };
        (0..direction.len()).filter(is_free).collect()
    }
}

/// The upper triangle of some rows and columns, given in rising order.
fn part(matrix: &DMatrix<f64>, places: &[usize]) -> DMatrix<f64> {
    if places.len() == matrix.nrows() {
        return matrix.clone();
    }
    let mut values = Vec::with_capacity(places.len() * places.len());
    for (index, &place) in places.iter().enumerate() {
        let source = column(matrix, place);
        values.extend(places[..=index].iter().map(|&other| source[other]));
        values.resize((index + 1) * places.len(), 0.0);
    }
    DMatrix::from_vec(places.len(), places.len(), values)
}

impl Refiner<'_> {
    pub fn solve(&self, network: &Network, basis: &HiddenLayer, near: Option<&ReadOut>) -> Solved {
        let sums = NormalEquations::with_prior(basis, self.rows, self.prior);
        Solved {
            read_out: network
                .objective(self.constraints)
                .solve(basis, &sums, near),
            sums,
        }
    }

    fn local(&self, network: &Network, extended: &NormalEquations, read_out: &ReadOut) -> Local {
        let allowed = self
            .constraints
            .signs
            .on_hidden(&network.basis, &read_out.weights);
        Local {
            parameters: Parameters::of(&network.basis, self.extent),
            allowed,
            quadratic: Quadratic::new(
                &network.basis,
                &network.objective(self.constraints),
                extended,
                read_out,
                self.extent,
            ),
        }
    }

    /// Takes up to `steps` steps.
    pub fn refine(&self, network: &mut Network, steps: usize, near: Option<&ReadOut>) -> Solved {
        let mut solved = self.solve(network, &network.basis, near);
        network.damping = network.damping.clamp(FIRST_DAMPING[0], FIRST_DAMPING[1]);
        for round in 0..steps.div_ceil(ROUND) {
            celm_base::cancel::checkpoint();
            if Instant::now() >= self.deadline {
                break;
            }
            let gain = self.round(network, &mut solved);
            if network.basis.neurons() == 0 || (round > 0 && gain < SETTLED) {
                break;
            }
        }
        solved
    }

    fn weigh_evidence(&self, network: &mut Network, extended: &NormalEquations, solved: &Solved) {
        let local = self.local(network, extended, &solved.read_out);
        let moving = local.moving(&local.quadratic.descent);
        network.weigh_evidence(
            &solved.sums,
            &solved.read_out,
            &local.parameters,
            self.noise,
            &moving,
            part(&local.quadratic.curvature, &moving),
        );
        network.ridge = self.ridge.unwrap_or(network.ridge);
    }

    /// Renews the penalties and takes a few steps under them. Returns the share of the cost that went.
    fn round(&self, network: &mut Network, solved: &mut Solved) -> f64 {
        let mut extended = extended_sums(&network.basis, self.rows, self.prior, self.extent);
        if self.leaning.is_none() {
            self.weigh_evidence(network, &extended, solved);
        }
        solved.read_out = network.objective(self.constraints).solve(
            &network.basis,
            &solved.sums,
            Some(&solved.read_out),
        );
        if network.basis.neurons() == 0 {
            return 0.0;
        }

        let parameters = Parameters::of(&network.basis, self.extent);
        let mut decay = Decay::new(network.decay(&parameters));
        if let Some(signs) = self.leaning {
            let weights = &solved.read_out.weights;
            let noise = solved.sums.mean_squared_error(weights);
            decay.lean(
                &parameters.values,
                signs.on_hidden(&network.basis, weights),
                noise,
            );
        }
        let cost = |basis: &HiddenLayer, solved: &Solved| {
            solved.read_out.cost + decay.cost(&Parameters::of(basis, self.extent).values)
        };
        let first = cost(&network.basis, solved);
        for step in 0..ROUND {
            if step > 0 {
                extended = extended_sums(&network.basis, self.rows, self.prior, self.extent);
            }
            let (local, current) = (
                self.local(network, &extended, &solved.read_out),
                cost(&network.basis, solved),
            );
            let decay = decay.at(&local.parameters.values);
            let better = (0..TRIALS).find_map(|_| {
                let (basis, promised) = self.step(network, &local, &decay);
                let trial = self.solve(network, &basis, Some(&solved.read_out));
                let gained = current - cost(&basis, &trial);
                network.damping *= match gained / promised {
                    0.7.. => 0.2,
                    0.3.. => 0.7,
                    0.0.. => 2.0,
                    _ => 6.0,
                };
                (gained > 0.0).then_some((basis, trial))
            });
            let Some(better) = better else { break };
            (network.basis, *solved) = better;
            if cost(&network.basis, solved) > current * (1.0 - 0.1 * SETTLED) {
                break;
            }
        }
        1.0 - cost(&network.basis, solved) / first
    }

    /// The basis after one damped step, and the fall in cost that the model promises.
    fn step(&self, network: &Network, local: &Local, decay: &[f64]) -> (HiddenLayer, f64) {
        let Parameters { ref values, each } = local.parameters;
        let rows = self.rows.count;
        let descent: Vec<f64> = (0..values.len())
            .map(|p| local.quadratic.descent[p] - decay[p] * values[p])
            .collect();
        let damping = |place: usize| network.damping * rows * local.parameters.gentleness(place);
        let moving = local.moving(&descent);
        let mut curvature = part(&local.quadratic.curvature, &moving);
        for (index, &place) in moving.iter().enumerate() {
            curvature[(index, index)] += decay[place] + damping(place);
            // A neuron that presses against the limit on its steepness can only turn.
            let own = place / each * each + 1..(place / each + 1) * each;
            let slopes = &values[own.clone()];
            if own.contains(&place)
                && self.extent.is_steepest(slopes)
                && dot(slopes, &descent[own.clone()]) > 0.0
            {
                for other in (0..=index)
                    .rev()
                    .take_while(|&other| own.contains(&moving[other]))
                {
                    curvature[(other, index)] +=
                        rows * values[place] * values[moving[other]] / dot(slopes, slopes);
                }
            }
        }
        let mut step: Vec<f64> = moving.iter().map(|&place| descent[place]).collect();
        Cholesky::new(curvature).solve(&mut step);

        let (mut moved, mut promised) = (
            Parameters {
                values: values.clone(),
                each,
            },
            0.0,
        );
        for (&place, step) in moving.iter().zip(step) {
            let [low, high] = local.allowed[place];
            moved.values[place] = (values[place] + step).max(low).min(high);
            promised += step * (descent[place] + damping(place) * step);
        }
        moved
            .values
            .chunks_exact_mut(each)
            .for_each(|neuron| self.extent.limit(neuron));
        let mut basis = network.basis.clone();
        moved.write_to(&mut basis, self.extent);
        (basis, promised)
    }
}
