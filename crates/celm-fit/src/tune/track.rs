//! One way of growing a hidden layer on some folds, scored on the others at each size.

use super::extent::Extent;
use super::folds::{FoldSet, Folds};
use super::guide::Penalty;
use super::network::Network;
use super::pool::{affine, extended};
use super::price::Cost;
use super::read_out::ReadOut;
use super::refine::{Refiner, Solved};
use super::rows::Rows;
use super::select::{Selector, overlap};
use super::sums::NormalEquations;
use crate::basis::HiddenLayer;

/// Refinement steps at each size.
const STEPS: usize = 16;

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

/// What all tracks share.
pub(super) struct SearchContext<'a> {
    pub folds: &'a Folds,
    pub parts: Vec<Rows>,
    pub pool: &'a HiddenLayer,
    /// The pool's sums in each fold.
    pub pool_sums: &'a [NormalEquations],
    /// For each [`ConstraintMode`], in its order.
    pub guides: [Penalty; 3],
    pub extent: Extent,
    pub ridge: Option<f64>,
    /// The numbers of neurons to try, rising.
    pub sizes: &'a [usize],
}

impl SearchContext<'_> {
    pub fn guide(&self, mode: ConstraintMode) -> &Penalty {
        &self.guides[mode as usize]
    }

    pub fn refiner<'a>(&'a self, rows: &'a Rows, mode: ConstraintMode) -> Refiner<'a> {
        Refiner {
            rows,
            guide: self.guide(mode),
            extent: &self.extent,
            ridge: self.ridge,
        }
    }
}

/// Mean squared errors on one held-out fold, by output.
#[derive(Clone, Debug)]
pub(super) struct FoldErrors {
    pub fold: usize,
    pub rows: f64,
    pub guided: Vec<f64>,
    /// With the read-out that ignores the guide.
    pub free: Vec<f64>,
}

/// A track at one size.
pub(super) struct Step {
    pub network: Network,
    pub marks: Vec<FoldErrors>,
    pub price: Cost,
}

pub(super) struct GrowthPath<'a> {
    pub held: FoldSet,
    pub method: Method,
    pub rungs: Vec<Step>,
    /// The pool's sums over the folds that are not held out.
    sums: &'a NormalEquations,
    last: Option<Solved>,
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
    pub fn new(held: FoldSet, method: Method, sums: &'a NormalEquations) -> Self {
        Self {
            held,
            method,
            rungs: Vec::new(),
            sums,
            last: None,
            features: Vec::new(),
            selector: None,
        }
    }

    /// Grows until it has the rung with this index.
    pub fn grow_to(&mut self, rung: usize, context: &SearchContext<'a>) {
        while self.rungs.len() <= rung {
            let size = context.sizes[self.rungs.len()];
            let (network, solved) = match self.method.neurons {
                Neurons::Picked { ridge } => self.pick(size, ridge, context),
                Neurons::Refined => self.pick_and_refine(size, context),
            };
            let price = Cost::new(
                &network.basis,
                &solved.read_out,
                context.guide(self.method.mode),
            );
            self.rungs.push(Step {
                marks: self.mark(&network, &solved, context),
                network,
                price,
            });
            self.last = Some(solved);
        }
        if self.rungs.len() == context.sizes.len() {
            (self.last, self.selector) = (None, None);
        }
    }

    fn mark(
        &self,
        network: &Network,
        Solved { sums, read_out }: &Solved,
        context: &SearchContext<'a>,
    ) -> Vec<FoldErrors> {
        let free = match self.method.mode {
            ConstraintMode::None => read_out.weights.clone(),
            _ => sums.solve(&sums.penalty(network.basis.first_neuron(), network.ridge)),
        };
        let marks = |fold: usize| {
            let held = match self.method.neurons {
                Neurons::Picked { .. } => context.pool_sums[fold].select(&self.features),
                Neurons::Refined => NormalEquations::new(&network.basis, &context.parts[fold]),
            };
            FoldErrors {
                fold,
                rows: held.rows,
                guided: held.mean_squared_errors(&read_out.weights),
                free: held.mean_squared_errors(&free),
            }
        };
        (0..context.folds.count())
            .filter(|&fold| self.held.contains(fold))
            .map(marks)
            .collect()
    }

    fn pick(&mut self, size: usize, ridge: f64, context: &SearchContext<'a>) -> (Network, Solved) {
        let (pool, first) = (context.pool, context.pool.first_neuron());
        let mut network = Network::new(affine(pool.inputs()), self.sums.cross.ncols(), ridge);
        let objective = network.objective(context.guide(self.method.mode));
        if size == 0 || size == pool.neurons() {
            self.features = (0..first + size).collect();
        } else if let Some(Solved { sums, read_out }) = &self.last {
            let overlap = self.sums.gram.select_columns(&self.features);
            let selector = self
                .selector
                .get_or_insert_with(|| Selector::new(pool, self.sums, sums, &overlap, ridge));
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
            self.sums.select(&self.features),
        );
        let read_out =
            objective.solve(&basis, &sums, self.last.as_ref().map(|last| &last.read_out));
        network.basis = basis;
        (network, Solved { sums, read_out })
    }

    fn pick_and_refine(&self, size: usize, context: &SearchContext<'a>) -> (Network, Solved) {
        let (pool, rows) = (context.pool, context.folds.without(self.held));
        let refiner = context.refiner(&rows, self.method.mode);
        let mut network = Network::new(
            HiddenLayer {
                linear: pool.linear,
                ..affine(pool.inputs())
            },
            rows.outputs.ncols(),
            context.ridge.unwrap_or(0.0),
        );
        if let (Some(rung), Some(Solved { sums, read_out })) = (self.rungs.last(), &self.last) {
            network = rung.network.clone();
            let (basis, features) = without_idle(&network.basis, read_out);
            let read_out = ReadOut {
                weights: read_out.weights.select_rows(&features),
                ..read_out.clone()
            };
            let overlap = overlap(pool, &basis, &rows);
            let mut selector = Selector::new(
                pool,
                self.sums,
                &sums.select(&features),
                &overlap,
                network.ridge,
            );
            let picked = selector.pick(
                size - basis.neurons(),
                &network.objective(refiner.guide),
                &overlap,
                &read_out,
            );
            network.basis = extended(&basis, pool, &picked);
        }
        let solved = refiner.refine(
            &mut network,
            STEPS,
            self.last.as_ref().map(|last| &last.read_out),
        );
        (network, solved)
    }
}
