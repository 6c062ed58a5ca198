//! One way of growing a hidden layer on some folds, scored on the others at each size.

use super::dense::Cholesky;
use super::extent::Extent;
use super::layer::rounding;
use super::network::{Network, Regime};
use super::penalty::Penalty;
use super::plan::Overrides;
use super::pool::{affine, extended};
use super::prior::Prior;
use super::read_out::ReadOut;
use super::refine::{Refiner, Solved};
use super::rows::Rows;
use super::seek::Seeker;
use super::select::{Selector, overlap};
use super::sums::{NormalEquations, bending};
use crate::basis::HiddenLayer;
use std::time::Instant;

/// With known noise, a neuron must lower the squared errors by this many variances.
const NEURON_COST: f64 = 3.0;
/// Refinement steps at each size.
pub(super) const STEPS: usize = 16;

/// How the constraints enter the choice of neurons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConstraintMode {
    None,
    /// As a penalty at probe points.
    Probes,
    /// As weights of fixed sign where that can be, and else as probes.
    Signs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Neurons {
    /// As the pool has them.
    Picked { ridge: f64 },
    /// Adjusted after each addition.
    Refined,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Method {
    pub neurons: Neurons,
    pub mode: ConstraintMode,
}

/// What all growth paths share.
#[derive(Clone)]
pub(super) struct SearchContext<'a> {
    pub pool: &'a HiddenLayer,
    /// For each [`ConstraintMode`], in its order.
    pub penalties: [Penalty; 3],
    pub seeker: &'a Seeker<'a>,
    pub extent: &'a Extent,
    pub prior: &'a Prior,
    pub noise: Option<f64>,
    pub overrides: Overrides,
    pub regime: Regime,
    /// Whether hardening leans the weights toward fixed signs, to shorten the proof.
    pub leans: bool,
    /// The numbers of neurons to try, rising.
    pub sizes: Vec<usize>,
    pub deadline: Instant,
}

impl SearchContext<'_> {
    pub fn penalty(&self, mode: ConstraintMode) -> &Penalty {
        &self.penalties[mode as usize]
    }

    /// With few inputs the rows fill their box, and pin a network in any regime.
    pub fn tries_regimes(&self) -> bool {
        let overrides = self.overrides;
        self.has_many_inputs() && overrides.is_thorough && overrides.refines(self.pool)
    }

    pub fn until(&self, deadline: Instant) -> Self {
        Self {
            deadline,
            ..self.clone()
        }
    }

    pub fn refiner<'a>(&'a self, rows: &'a Rows, mode: ConstraintMode) -> Refiner<'a> {
        Refiner {
            rows,
            constraints: self.penalty(mode),
            leaning: None,
            extent: self.extent,
            ridge: self.overrides.ridge,
            prior: self.prior,
            noise: self.noise,
            deadline: self.deadline,
        }
    }
}

/// Rows to grow on, and folds to validate on. The sums are the pool's.
pub(super) struct Split {
    pub rows: Rows,
    pub sums: NormalEquations,
    pub held: Vec<(usize, Rows, NormalEquations)>,
}

/// Mean squared errors on one held-out fold, by output.
#[derive(Clone, Debug)]
pub(super) struct FoldErrors {
    pub fold: usize,
    pub rows: f64,
    pub errors: Vec<f64>,
}

/// A growth path at one size.
#[derive(Clone)]
pub(super) struct Step {
    pub network: Network,
    pub errors: Vec<FoldErrors>,
    /// The largest rounding bound on an output, as estimated.
    pub rounding: f64,
}

pub(super) struct GrowthPath<'a> {
    method: Method,
    split: &'a Split,
    last: Option<(Network, Solved)>,
    /// While neurons stay as the pool has them: their features' places in it, and the search so far.
    features: Vec<usize>,
    selector: Option<Selector<'a>>,
}

/// `basis` without the neurons that fixed signs have left with no read-out weight.
pub(super) fn without_idle(basis: &HiddenLayer, read_out: &ReadOut) -> (HiddenLayer, Vec<usize>) {
    let first = basis.first_neuron();
    let is_used = |&feature: &usize| {
        feature < first
            || read_out
                .weights
                .row(feature)
                .iter()
                .any(|&weight| weight != 0.0)
    };
    let features: Vec<usize> = (0..basis.features()).filter(is_used).collect();
    (neurons_of(basis, &features), features)
}

/// The layer without the neuron whose loss the others make up for best.
fn without_weakest(network: &Network, Solved { sums, read_out }: &Solved) -> HiddenLayer {
    let (first, count) = (network.basis.first_neuron(), network.basis.features());
    let variances =
        Cholesky::new(sums.curvature(&sums.penalty(first, network.ridge))).inverse_diagonal();
    let worth = |feature: usize| {
        let weights = read_out.weights.row(feature);
        weights
            .iter()
            .zip(&network.emphasis)
            .map(|(w, emphasis)| emphasis * w * w)
            .sum::<f64>()
            / variances[feature]
    };
    let weakest = (first..count).min_by(|&a, &b| worth(a).total_cmp(&worth(b)));
    neurons_of(
        &network.basis,
        &(0..count)
            .filter(|&feature| Some(feature) != weakest)
            .collect::<Vec<_>>(),
    )
}

/// Drops neurons one by one until `size` are left, and refines those.
fn pruned(
    refiner: &Refiner<'_>,
    mut network: Network,
    mut solved: Solved,
    size: usize,
) -> (Network, Solved) {
    while network.basis.neurons() > size {
        network.basis = without_weakest(&network, &solved);
        solved = refiner.refine(&mut network, 1, None);
    }
    solved = refiner.refine(&mut network, STEPS, None);
    (network, solved)
}

fn neurons_of(basis: &HiddenLayer, features: &[usize]) -> HiddenLayer {
    let first = basis.first_neuron();
    let neurons: Vec<usize> = features[first..]
        .iter()
        .map(|feature| feature - first)
        .collect();
    HiddenLayer {
        weights: basis.weights.select_rows(&neurons),
        bias: basis.bias.select_rows(&neurons),
        linear: basis.linear,
    }
}

impl<'a> GrowthPath<'a> {
    pub fn new(method: Method, split: &'a Split) -> Self {
        Self {
            method,
            split,
            last: None,
            features: Vec::new(),
            selector: None,
        }
    }

    /// Tries to swap the least useful neurons of a refined network for better ones: it grows past
    /// its size and is pruned back. Growth alone never revisits an early choice.
    pub fn swap(
        &mut self,
        network: Network,
        rounds: usize,
        context: &SearchContext<'a>,
    ) -> Network {
        let (size, refiner) = (
            network.basis.neurons(),
            context.refiner(&self.split.rows, self.method.mode),
        );
        let solved = |network: Network| {
            let solved = refiner.solve(&network, &network.basis, None);
            (network, solved)
        };
        let mut best = solved(network);
        for round in 0..rounds {
            self.last = Some(solved(best.0.clone()));
            let (network, latest) = self.pick_and_refine(size + 2 + round % 3 * 3, context);
            let (network, latest) = pruned(&refiner, network, latest, size);
            if latest.loss() < best.1.loss() {
                best = (network, latest);
            }
        }
        best.0
    }

    /// Adds neurons until there are `size`.
    pub fn grow(&mut self, size: usize, context: &SearchContext<'a>) -> Step {
        let (network, solved) = match self.method.neurons {
            Neurons::Picked { ridge } => self.pick(size, ridge, context),
            Neurons::Refined => self.pick_and_refine(size, context),
        };
        self.step(network, solved, size, context)
    }

    /// Goes on from another path's network, with at most `size` of its neurons.
    pub fn adopt(&mut self, network: Network, size: usize, context: &SearchContext<'a>) -> Step {
        let (rows, is_wide) = (&self.split.rows, context.has_many_inputs());
        let mode = match is_wide {
            true => ConstraintMode::None,
            false => self.method.mode,
        };
        let refiner = context.refiner(rows, mode);
        let solved = refiner.solve(&network, &network.basis, None);
        let (mut network, mut solved) = pruned(&refiner, network, solved, size);
        if is_wide {
            (network, solved) = context.with_worst_points(network, rows);
        }
        self.step(network, solved, size, context)
    }

    fn step(
        &mut self,
        network: Network,
        solved: Solved,
        size: usize,
        context: &SearchContext<'a>,
    ) -> Step {
        let Solved { sums, read_out } = &solved;
        let errors = |fold, sums: &NormalEquations, more: f64| {
            let errors = sums.mean_squared_errors(&read_out.weights).into_iter();
            FoldErrors {
                fold,
                rows: sums.rows,
                errors: errors
                    .map(|error| error + more + read_out.left_to_pay())
                    .collect(),
            }
        };
        // No held-out row sees the gaps, so the prior speaks for them.
        let sags = read_out
            .weights
            .tr_mul(&bending(&network.basis, context.prior))
            * &read_out.weights;
        let sags = sags.trace() / sags.nrows() as f64;
        let held_out = |(fold, rows, sums): &(usize, Rows, NormalEquations)| match self
            .method
            .neurons
        {
            Neurons::Picked { .. } => errors(*fold, &sums.select(&self.features), sags),
            Neurons::Refined => errors(*fold, &NormalEquations::new(&network.basis, rows), sags),
        };
        let step = Step {
            errors: match context.noise {
                // A table is judged by its own errors and the prior's cost.
                Some(noise) => {
                    let noise = noise.max(sums.mean_squared_error(&read_out.weights));
                    vec![errors(
                        0,
                        sums,
                        NEURON_COST * size as f64 * noise / sums.rows,
                    )]
                }
                None => self.split.held.iter().map(held_out).collect(),
            },
            rounding: rounding(&network.basis, &read_out.weights, &context.extent.middle),
            network: network.clone(),
        };
        self.last = Some((network, solved));
        step
    }

    fn pick(&mut self, size: usize, ridge: f64, context: &SearchContext<'a>) -> (Network, Solved) {
        let (pool, first) = (context.pool, context.pool.first_neuron());
        let mut network = Network::new(affine(pool.inputs()), self.split.sums.cross.ncols(), ridge);
        let objective = network.objective(context.penalty(self.method.mode));
        if size == 0 || size == pool.neurons() {
            self.features = (0..first + size).collect();
        } else if let Some((_, Solved { sums, read_out })) = &self.last {
            let overlap = self.split.sums.gram.select_columns(&self.features);
            let selector = self.selector.get_or_insert_with(|| {
                Selector::new(pool, &self.split.sums, sums, &overlap, ridge)
            });
            let picked = selector.pick(
                first + size - self.features.len(),
                &objective,
                &overlap,
                read_out,
            );
            self.features
                .extend(picked.iter().map(|neuron| first + neuron));
        }
        let (basis, sums) = (
            neurons_of(pool, &self.features),
            self.split.sums.select(&self.features),
        );
        let read_out = objective.solve(
            &basis,
            &sums,
            self.last.as_ref().map(|(_, last)| &last.read_out),
        );
        network.basis = basis;
        (network, Solved { sums, read_out })
    }

    fn pick_and_refine(&self, size: usize, context: &SearchContext<'a>) -> (Network, Solved) {
        let (pool, rows) = (context.pool, &self.split.rows);
        let refiner = context.refiner(rows, self.method.mode);
        let mut network = Network::new(
            HiddenLayer {
                linear: pool.linear,
                ..affine(pool.inputs())
            },
            rows.outputs.ncols(),
            context.overrides.ridge.unwrap_or(0.0),
        );
        network.regime = context.regime;
        if let Some((last, Solved { sums, read_out })) = &self.last {
            network = last.clone();
            let (basis, features) = without_idle(&network.basis, read_out);
            let read_out = ReadOut {
                weights: read_out.weights.select_rows(&features),
                ..read_out.clone()
            };
            let overlap = overlap(pool, &basis, rows, context.prior);
            let mut selector = Selector::new(
                pool,
                &self.split.sums,
                &sums.select(&features),
                &overlap,
                network.ridge,
            );
            let picked = selector.pick(
                size - basis.neurons(),
                &network.objective(refiner.constraints),
                &overlap,
                &read_out,
            );
            network.basis = extended(&basis, pool, &picked);
        }
        let solved = refiner.refine(
            &mut network,
            STEPS,
            self.last.as_ref().map(|(_, last)| &last.read_out),
        );
        (network, solved)
    }
}
