//! One way of growing a hidden layer on some folds, scored on the others at each size.

use super::extent::Extent;
use super::folds::{FoldSet, Folds};
use super::guide::Guide;
use super::pool::{affine, extended};
use super::price::Price;
use super::read_out::ReadOut;
use super::refine::{Network, Refiner};
use super::rows::Rows;
use super::select::{Selector, overlap};
use super::sums::Sums;
use crate::basis::Basis;

/// Refinement steps at each size.
const STEPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    /// Neurons as the pool has them, with the guide or without.
    Picked { ridge: f64, guided: bool },
    /// Neurons adjusted after each addition. `caution` rows count as one.
    Refined { caution: f64 },
}

/// What all tracks share.
pub(super) struct Ground<'a> {
    pub folds: &'a Folds,
    pub parts: &'a [Rows],
    pub pool: &'a Basis,
    /// The pool's sums in each fold.
    pub pool_sums: &'a [Sums],
    pub guide: &'a Guide,
    pub no_guide: &'a Guide,
    pub extent: &'a Extent,
    pub ridge: Option<f64>,
    /// The numbers of neurons to try, rising.
    pub sizes: &'a [usize],
}

/// Mean squared errors on one held-out fold, by output.
#[derive(Clone, Debug)]
pub(super) struct Marks {
    pub fold: usize,
    pub rows: f64,
    pub guided: Vec<f64>,
    /// With the read-out that ignores the guide.
    pub free: Vec<f64>,
}

/// A track at one size.
pub(super) struct Rung {
    pub network: Network,
    pub marks: Vec<Marks>,
    pub price: Price,
}

pub(super) struct Track<'a> {
    pub held: FoldSet,
    pub method: Method,
    pub rungs: Vec<Rung>,
    /// The pool's sums over the folds that are not held out.
    sums: &'a Sums,
    /// The read-out and the sums of the last rung.
    last: Option<(ReadOut, Sums)>,
    /// While neurons stay as the pool has them: their features' places in it, and the search so far.
    features: Vec<usize>,
    selector: Option<Selector<'a>>,
}

impl<'a> Track<'a> {
    pub fn new(held: FoldSet, method: Method, sums: &'a Sums) -> Self {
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
    pub fn climb_to(&mut self, rung: usize, ground: &Ground<'a>) {
        while self.rungs.len() <= rung {
            let size = ground.sizes[self.rungs.len()];
            let (network, read_out, sums) = match self.method {
                Method::Picked { ridge, guided } => self.pick(
                    size,
                    ridge,
                    if guided {
                        ground.guide
                    } else {
                        ground.no_guide
                    },
                    ground,
                ),
                Method::Refined { caution } => self.pick_and_refine(size, caution, ground),
            };
            let free = sums.solve(&sums.penalty(network.basis.first_neuron(), network.ridge));
            let marks = (0..ground.folds.count())
                .filter(|&fold| self.held.contains(fold))
                .map(|fold| {
                    let held = match self.method {
                        Method::Picked { .. } => ground.pool_sums[fold].select(&self.features),
                        Method::Refined { .. } => Sums::new(&network.basis, &ground.parts[fold]),
                    };
                    Marks {
                        fold,
                        rows: held.rows,
                        guided: held.mean_squared_errors(&read_out.weights),
                        free: held.mean_squared_errors(&free),
                    }
                });
            let (marks, price) = (marks.collect(), Price::new(&network.basis, &read_out));
            self.rungs.push(Rung {
                network,
                marks,
                price,
            });
            self.last = Some((read_out, sums));
        }
        if self.rungs.len() == ground.sizes.len() {
            (self.last, self.selector) = (None, None);
        }
    }

    fn pick(
        &mut self,
        size: usize,
        ridge: f64,
        guide: &Guide,
        ground: &Ground<'a>,
    ) -> (Network, ReadOut, Sums) {
        let (pool, first) = (ground.pool, ground.pool.first_neuron());
        let empty = Network::new(affine(pool.inputs()), self.sums.cross.ncols(), ridge);
        let objective = empty.objective(guide);
        if size == 0 || size == pool.neurons() {
            self.features = (0..first + size).collect();
        } else if let Some((read_out, kept)) = &self.last {
            let overlap = self.sums.gram.select_columns(&self.features);
            let selector = self
                .selector
                .get_or_insert_with(|| Selector::new(pool, self.sums, kept, &overlap, ridge));
            let picked = selector.pick(
                first + size - self.features.len(),
                &objective,
                &overlap,
                read_out,
            );
            self.features
                .extend(picked.iter().map(|neuron| first + neuron));
        }
        let neurons: Vec<usize> = self.features[first..]
            .iter()
            .map(|feature| feature - first)
            .collect();
        let basis = extended(&empty.basis, pool, &neurons);
        let sums = self.sums.select(&self.features);
        let read_out = objective.solve(&basis, &sums, self.last.as_ref().map(|last| &last.0));
        (
            Network::new(basis, sums.cross.ncols(), ridge),
            read_out,
            sums,
        )
    }

    fn pick_and_refine(
        &self,
        size: usize,
        caution: f64,
        ground: &Ground<'a>,
    ) -> (Network, ReadOut, Sums) {
        let rows = ground.folds.without(self.held);
        let network = match (self.rungs.last(), &self.last) {
            (Some(Rung { network, .. }), Some((read_out, kept))) => {
                let overlap = overlap(ground.pool, &network.basis, &rows);
                let mut selector =
                    Selector::new(ground.pool, self.sums, kept, &overlap, network.ridge);
                let picked = selector.pick(
                    size - network.basis.neurons(),
                    &network.objective(ground.guide),
                    &overlap,
                    read_out,
                );
                let mut grown = network.clone();
                grown.basis = extended(&network.basis, ground.pool, &picked);
                grown
            }
            _ => Network::new(
                affine(ground.pool.inputs()),
                rows.outputs.ncols(),
                ground.ridge.unwrap_or(0.0),
            ),
        };
        let mut network = network;
        let refiner = Refiner {
            rows: &rows,
            guide: ground.guide,
            extent: ground.extent,
            ridge: ground.ridge,
            caution,
        };
        let near = self.last.as_ref().map(|last| &last.0);
        let (read_out, sums) = refiner.refine(
            &mut network,
            super::knob("STEPS", STEPS as f64) as usize,
            near,
        );
        (network, read_out, sums)
    }
}
