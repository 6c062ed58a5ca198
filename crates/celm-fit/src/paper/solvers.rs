//! The read-outs of Salazar et al.: each minimises the mean squared error, with no ridge.
//!
//! The paper gives no settings. These suit outputs of unit spread, and count work and not time.

use crate::basis::RidgeProblem;
use crate::settings::Solver;
use argmin::core::{CostFunction, Executor};
use argmin::solver::particleswarm::{Particle, ParticleSwarm};
use argmin::solver::simulatedannealing::{Anneal, SATempFunc, SimulatedAnnealing};
use nalgebra::{DMatrix, DVector, DVectorView};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use std::cell::RefCell;

const ANNEALING_STEPS_PER_WEIGHT: usize = 3000;
const MOST_ANNEALING_STEPS: usize = 500_000;
/// The last temperature, as a part of the first.
const COOLING: f64 = 1e-6;
const PARTICLES: usize = 40;
const SWARM_STEPS: [usize; 2] = [20, 1000];
/// The multiplications that a swarm may spend, which limits its steps where there are many neurons.
const SWARM_BUDGET: usize = 1 << 30;
/// No particle's weight leaves ± this.
const SWARM_BOUND: f64 = 1e3;

type Search<T> = Result<T, argmin::core::Error>;

/// The read-out by `solver`, with a row per feature and a column per output. The penalty is ignored.
pub fn read_out(solver: Solver, problem: &RidgeProblem, seed: u64) -> DMatrix<f64> {
    let search = match solver {
        // With no ridge and no constraints, the programme's optimum is the least-squares one.
        Solver::Pinv | Solver::Qp => return pseudoinverse(problem),
        Solver::Annealing => anneal,
        Solver::Swarm => swarm,
    };
    let gram = &problem.gram / problem.rows;
    let columns = (0..problem.cross.ncols()).into_par_iter().map(|output| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(1 + output as u64);
        let cross = problem.cross.column(output) / problem.rows;
        search(MeanSquare { gram: &gram, cross }, rng)
    });
    let columns = columns.collect::<Search<Vec<_>>>();
    DMatrix::from_columns(&columns.expect("the settings are valid, and no cost can fail"))
}

/// H⁺·Y = (HᵀH)⁺·HᵀY. Directions that HᵀH does not resolve in f64 count as null.
fn pseudoinverse(problem: &RidgeProblem) -> DMatrix<f64> {
    let eigen = problem.gram.clone().symmetric_eigen();
    let null = f64::EPSILON * problem.gram.nrows() as f64 * eigen.eigenvalues.max();
    let mut parts = eigen.eigenvectors.tr_mul(&problem.cross);
    for (mut part, &value) in parts.row_iter_mut().zip(&eigen.eigenvalues) {
        part *= if value > null { value.recip() } else { 0.0 };
    }
    eigen.eigenvectors * parts
}

/// One output's mean squared error, less a constant: wᵀ·gram·w − 2·wᵀ·cross.
struct MeanSquare<'a> {
    gram: &'a DMatrix<f64>,
    cross: DVector<f64>,
}

impl CostFunction for MeanSquare<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, weights: &Vec<f64>) -> Search<f64> {
        let weights = DVectorView::from_slice(weights, weights.len());
        Ok(weights.dot(&(self.gram * weights)) - 2.0 * weights.dot(&self.cross))
    }
}

/// The paper's Algorithm 2. One particle starts at zero, so the result is never worse than that.
fn swarm(error: MeanSquare<'_>, mut rng: ChaCha8Rng) -> Search<DVector<f64>> {
    let count = error.cross.len();
    let mut draw = |reach: f64| -> Vec<f64> {
        (0..count)
            .map(|_| reach * rng.random_range(-1.0..1.0))
            .collect()
    };
    let particles = (0..PARTICLES).map(|index| {
        let position = draw(if index == 0 { 0.0 } else { 1.0 });
        let cost = error.cost(&position)?;
        Ok(Particle::new(position, cost, draw(1.0)))
    });
    let particles = particles.collect::<Search<_>>()?;
    let bounds = (vec![-SWARM_BOUND; count], vec![SWARM_BOUND; count]);
    let solver = ParticleSwarm::new(bounds, PARTICLES).with_rng_generator(rng);
    let steps = (SWARM_BUDGET / (PARTICLES * count * count)).clamp(SWARM_STEPS[0], SWARM_STEPS[1]);
    let executor = Executor::new(error, solver)
        .configure(|state| state.population(particles).max_iters(steps as u64));
    let best = executor.run()?.state.best_individual;
    Ok(best.map_or_else(
        || DVector::zeros(count),
        |particle| particle.position.into(),
    ))
}

/// A read-out with what makes a neighbour's cost quick to find.
#[derive(Clone)]
struct Place {
    weights: DVector<f64>,
    /// gram·weights − cross.
    half_gradient: DVector<f64>,
    cost: f64,
}

/// A neighbour differs in one weight, by a step that changes the cost by about the temperature.
struct Walk<'a> {
    gram: &'a DMatrix<f64>,
    rng: RefCell<ChaCha8Rng>,
}

impl CostFunction for Walk<'_> {
    type Param = Place;
    type Output = f64;

    fn cost(&self, place: &Place) -> Search<f64> {
        Ok(place.cost)
    }
}

impl Anneal for Walk<'_> {
    type Param = Place;
    type Output = Place;
    type Float = f64;

    fn anneal(&self, from: &Place, temperature: f64) -> Search<Place> {
        /// A feature that barely moves must not get huge steps.
        const LEAST_BEND: f64 = 1e-3;
        let mut rng = self.rng.borrow_mut();
        let index = rng.random_range(0..from.weights.len());
        let bend = self.gram[(index, index)];
        let step =
            rng.sample::<f64, _>(StandardNormal) * (temperature / bend.max(LEAST_BEND)).sqrt();
        let mut to = from.clone();
        to.weights[index] += step;
        to.cost += step * (2.0 * from.half_gradient[index] + step * bend);
        to.half_gradient.axpy(step, &self.gram.column(index), 1.0);
        Ok(to)
    }
}

/// The paper's Algorithm 1, from a read-out of zero, with geometric cooling.
fn anneal(error: MeanSquare<'_>, mut rng: ChaCha8Rng) -> Search<DVector<f64>> {
    let count = error.cross.len();
    let steps = (ANNEALING_STEPS_PER_WEIGHT * count).min(MOST_ANNEALING_STEPS);
    let walk = Walk {
        gram: error.gram,
        rng: ChaCha8Rng::from_rng(&mut rng).into(),
    };
    // Each weight adds half the temperature to the cost, so this heat is half the output's variance.
    let solver = SimulatedAnnealing::new_with_rng(1.0 / count as f64, rng)?
        .with_temp_func(SATempFunc::Exponential(COOLING.powf(1.0 / steps as f64)));
    let start = Place {
        weights: DVector::zeros(count),
        half_gradient: -error.cross,
        cost: 0.0,
    };
    let executor =
        Executor::new(walk, solver).configure(|state| state.param(start).max_iters(steps as u64));
    let best = executor.run()?.state.best_param;
    Ok(best.map_or_else(|| DVector::zeros(count), |place| place.weights))
}
