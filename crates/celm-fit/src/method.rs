//! Where the spec's `method`, `solver` and `loss` part ways: the pool, and how a read-out is found.

use crate::basis::HiddenLayer;
use crate::constrain::{self, Budget, Enforced, Task};
use crate::paper::{self, Round};
use crate::settings::{Keep, Loss, Method, Settings, Solver};
use crate::tune::{Layer, NormalEquations, Overrides, Penalty, Rows, Size, pool};
use celm_base::error::Result;
use celm_proof::model::Model;
use celm_proof::verify::prove;
use nalgebra::{DMatrix, DVector};
use rand::Rng;
use std::sync::LazyLock;
use std::time::Duration;

/// A squared error this many times the proved model's is no fit of the same kind.
const RUINED: f64 = 2.0;

pub(crate) fn draw_pool(settings: &Settings, rows: &Rows, rng: &mut impl Rng) -> HiddenLayer {
    let Settings { model, paper, .. } = settings;
    match model.method {
        Method::Default => pool::draw(rows, model.neurons, rng),
        Method::Paper => pool::bip(&rows.inputs, model.neurons, paper.bip_mean, rng),
    }
}

pub(crate) fn overrides(Settings { model, .. }: &Settings) -> Overrides {
    let size = match (model.method, model.keep) {
        (Method::Paper, _) | (_, Keep::All) => Size::All,
        (_, Keep::Auto) => Size::Auto,
        (_, Keep::Count(count)) => Size::Exactly(count),
    };
    let (refine, ridge) = match model.solver {
        Solver::Qp => (model.refine, model.ridge),
        _ => (Some(false), Some(0.0)),
    };
    Overrides {
        size,
        refine,
        ridge,
        has_prior: (model.solver, model.method) == (Solver::Qp, Method::Default),
        is_thorough: true,
    }
}

/// For each higher derivative that a constraint bounds, a gentle neuron that has it everywhere.
///
/// Far from its centre a neuron's curvature is exponentially small. Without these, a margin on
/// `convex` there could only be met by exponentially large weights. Each stays in σ's left tail,
/// where no derivative up to its order changes sign, and its steepness makes that derivative's
/// least value as large as it can be.
pub(crate) fn shape_neurons(
    settings: &Settings,
    penalty: &Penalty,
    pool: &HiddenLayer,
) -> HiddenLayer {
    let overrides = overrides(settings);
    let room = if overrides.size == Size::All {
        0
    } else {
        overrides.most(pool).div_ceil(2)
    };
    let shapes: Vec<_> = penalty
        .higher_derivatives()
        .into_iter()
        .take(room)
        .collect();
    let times = |neuron: usize, input| {
        shapes[neuron]
            .iter()
            .filter(|&&along| along == input)
            .count()
    };
    HiddenLayer {
        weights: DMatrix::from_fn(shapes.len(), pool.inputs(), |neuron, input| {
            0.5 * times(neuron, input) as f64
        }),
        bias: DVector::from_fn(shapes.len(), |neuron, _| {
            -(shapes[neuron].len() as f64) * (0.5 + std::f64::consts::LN_2)
        }),
        linear: true,
    }
}

/// How read-outs are fitted to some rows.
#[derive(Clone, Copy)]
pub(crate) struct Fit<'a> {
    pub settings: &'a Settings,
    pub task: &'a Task,
    pub rows: &'a Rows,
    pub penalty: &'a Penalty,
    pub shapes: &'a HiddenLayer,
}

impl Fit<'_> {
    pub fn is_default(&self) -> bool {
        let model = &self.settings.model;
        (model.solver, model.method) == (Solver::Qp, Method::Default)
    }

    /// The same with no constraints in view.
    pub fn free(&self) -> Self {
        static NONE: LazyLock<Penalty> = LazyLock::new(|| Penalty::none(0));
        Self {
            penalty: &NONE,
            ..*self
        }
    }

    /// `layer` with the shape neurons after its own.
    pub fn shaped(&self, layer: &Layer) -> Layer {
        let all: Vec<_> = (0..self.shapes.neurons()).collect();
        Layer {
            basis: pool::extended(&layer.basis, self.shapes, &all),
            ..layer.clone()
        }
    }

    /// The normal equations that the layer's read-out solves. It may raise the layer's ridge.
    pub fn sums(&self, layer: &mut Layer) -> NormalEquations {
        let sums = NormalEquations::new(&layer.basis, self.rows);
        self.completed(layer, sums)
    }

    /// The same, from the sums of the rows alone.
    pub fn completed(&self, layer: &mut Layer, sums: NormalEquations) -> NormalEquations {
        let mut sums = layer.with_prior(sums);
        if overrides(self.settings).ridge.is_none() {
            layer.limit_rounding(&sums, self.penalty);
        }
        if self.settings.model.loss == Loss::Worst {
            sums = layer.levelled(self.rows, self.penalty, self.task.deadline);
        }
        layer.ridge = sums.usable_ridge(layer.ridge);
        sums
    }

    /// The read-out that ignores the constraints.
    pub fn free_read_out(
        &self,
        Layer { basis, ridge, .. }: &Layer,
        sums: &NormalEquations,
    ) -> DMatrix<f64> {
        match self.settings.model.solver {
            Solver::Qp => sums.solve(&sums.penalty(basis.first_neuron(), *ridge)),
            solver => paper::read_out(solver, &sums.problem(basis, 0.0), self.task.provenance.seed),
        }
    }

    /// The constrained model without a proof, for measuring errors.
    ///
    /// Exact constraints may ruin a layer, which the short list would then have passed over. That
    /// shows in a training error far past `proved_error`, and the penalty stands in for them.
    pub fn sampled(&self, mut layer: Layer, proved_error: f64) -> Result<Model> {
        let (task, sums) = (self.task, self.sums(&mut layer));
        let Layer { basis, ridge, .. } = &layer;
        let penalised = || layer.penalised_read_out(&sums, self.penalty).weights;
        // Searching hundreds of neurons for violations would take longer than the proof itself.
        // The stiff penalty gives nearly the same error.
        let is_whole_pool = overrides(self.settings).size == Size::All;
        let read_out = if self.penalty.is_empty() {
            self.free_read_out(&layer, &sums)
        } else if is_whole_pool && self.penalty.is_quick(basis.features()) {
            penalised()
        } else {
            let problem = layer.pulled(&sums, self.penalty).problem(basis, *ridge);
            let sampled = constrain::fit_sampled(task, basis, &problem)?;
            let is_sound = sums.mean_squared_error(&sampled.read_out) <= RUINED * proved_error;
            if (sampled.feasible && is_sound) || is_whole_pool {
                sampled.read_out
            } else {
                penalised()
            }
        };
        task.model(basis, &read_out)
    }

    /// The constrained read-out and its proof; with the paper's method, its rounds too.
    /// With the `pool`, a failure is traced to its cause.
    pub fn proved(
        &self,
        layer: &Layer,
        sums: &NormalEquations,
        budget: Budget,
        pool: Option<&HiddenLayer>,
    ) -> Result<(Enforced, Vec<Round>)> {
        let (task, basis) = (self.task, &layer.basis);
        let problem = layer.pulled(sums, self.penalty).problem(basis, layer.ridge);
        let enforced = match (self.settings.model.solver, self.settings.model.method) {
            (Solver::Qp, Method::Paper) => {
                return paper::enforce(task, basis, &problem, &self.settings.paper);
            }
            (Solver::Qp, Method::Default) => {
                constrain::fit_and_prove(task, basis, &problem, budget, pool)?
            }
            // A spec refuses constraints with the other solvers, so this derives the error bound alone.
            _ => {
                let read_out = self.free_read_out(layer, sums);
                let candidate = task.model(basis, &read_out)?;
                let (proof, model) = prove(&candidate, &[], 0.0, task.deadline)?;
                Enforced {
                    proof,
                    model: model.map_or(candidate, Model::from),
                    read_out,
                    failure: None,
                    proof_time: Duration::ZERO,
                }
            }
        };
        Ok((enforced, Vec::new()))
    }
}
