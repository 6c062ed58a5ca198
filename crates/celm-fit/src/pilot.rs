//! A fit with no constraints and no model file, for any number of inputs.

use crate::basis::HiddenLayer;
use crate::settings::ModelSettings;
use crate::tune::{Folds, Layer, NormalEquations, Overrides, Penalty, Rows, Tuner, features, pool};
use nalgebra::{DMatrix, RowDVector};
use rand::Rng;
use std::time::Instant;

pub struct Pilot {
    layer: Layer,
    read_out: DMatrix<f64>,
    /// Of each output. The fit expects them near 1.
    spreads: RowDVector<f64>,
}

impl Pilot {
    /// With the default settings.
    pub fn new(rows: &Rows, deadline: Instant, rng: &mut impl Rng) -> Self {
        let pool = pool::draw(rows, ModelSettings::default().neurons, rng);
        Self::from_pool(rows, &pool, Overrides::NONE, deadline, rng)
    }

    /// For a comparison that must not take long: with many inputs, the neurons are not refined.
    pub fn quick(rows: &Rows, deadline: Instant, rng: &mut impl Rng) -> Self {
        const FEW_INPUTS: usize = 2;
        let pool = pool::draw(rows, ModelSettings::default().neurons, rng);
        let refine = (pool.inputs() > FEW_INPUTS).then_some(false);
        Self::from_pool(
            rows,
            &pool,
            Overrides {
                refine,
                ..Overrides::NONE
            },
            deadline,
            rng,
        )
    }

    pub(crate) fn from_pool(
        rows: &Rows,
        pool: &HiddenLayer,
        overrides: Overrides,
        deadline: Instant,
        rng: &mut impl Rng,
    ) -> Self {
        let spreads = rows
            .outputs
            .row_variance()
            .map(|variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
        let mut scaled = rows.clone();
        scaled.outputs *= DMatrix::from_diagonal(&spreads.map(f64::recip).transpose());
        let folds = Folds::deal(scaled, &rows.points().0, rng);
        let tuner = Tuner::new(&folds, pool, overrides, deadline, rng);
        let ranking = tuner.rank(&Penalty::none(rows.outputs.ncols()), &|_| Vec::new(), 0);
        let mut pilot = Self {
            layer: tuner.realise(&ranking, ranking.best(), deadline),
            read_out: DMatrix::zeros(0, 0),
            spreads,
        };
        pilot.refit(rows);
        pilot
    }

    /// A new read-out of the same neurons.
    pub(crate) fn refit(&mut self, rows: &Rows) {
        let layer = &self.layer;
        let sums = layer.with_prior(NormalEquations::new(&layer.basis, rows));
        self.read_out = sums.solve(&sums.penalty(layer.basis.first_neuron(), layer.ridge));
    }

    pub(crate) fn spread(&self, output: usize) -> f64 {
        self.spreads[output]
    }

    /// One row of outputs for each row of `points`.
    pub fn at(&self, points: &DMatrix<f64>) -> DMatrix<f64> {
        features(&self.layer.basis, points) * &self.read_out
    }
}
