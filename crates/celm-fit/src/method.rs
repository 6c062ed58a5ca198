//! Where the spec's `method` and `solver` part ways: the pool, and how a read-out is found.

use crate::basis::HiddenLayer;
use crate::constrain::{self, Enforced, Task};
use crate::paper::{self, Round};
use crate::settings::{Keep, Method, Settings, Solver};
use crate::tune::{Layer, NormalEquations, Overrides, Rows, Size, pool};
use celm_base::error::Result;
use celm_proof::verify::prove;
use nalgebra::DMatrix;
use rand::Rng;
use std::time::Duration;

pub fn draw_pool(settings: &Settings, rows: &Rows, rng: &mut impl Rng) -> HiddenLayer {
    match settings.model.method {
        Method::Default => pool::draw(rows, settings.model.neurons, rng),
        Method::Paper => pool::bip(
            &rows.inputs,
            settings.model.neurons,
            settings.paper.bip_mean,
            rng,
        ),
    }
}

pub fn overrides(settings: &Settings) -> Overrides {
    let size = match (settings.model.method, settings.model.keep) {
        (Method::Paper, _) | (_, Keep::All) => Size::All,
        (_, Keep::Auto) => Size::Auto,
        (_, Keep::Count(count)) => Size::Exactly(count),
    };
    let (refine, ridge) = match settings.model.solver {
        Solver::Qp => (settings.model.refine, settings.model.ridge),
        _ => (Some(false), Some(0.0)),
    };
    Overrides {
        size,
        refine,
        ridge,
    }
}

/// A layer with the sums that its read-out is fitted to.
pub struct Fit<'a> {
    pub settings: &'a Settings,
    pub task: &'a Task,
    pub layer: &'a Layer,
    /// Over every row.
    pub sums: &'a NormalEquations,
}

impl Fit<'_> {
    /// The read-out that ignores the constraints.
    pub fn free(&self) -> DMatrix<f64> {
        let Layer { basis, ridge, .. } = self.layer;
        match self.settings.model.solver {
            Solver::Qp => self
                .sums
                .solve(&self.sums.penalty(basis.first_neuron(), *ridge)),
            solver => paper::read_out(
                solver,
                &self.sums.problem(basis, 0.0),
                self.task.provenance.seed,
            ),
        }
    }

    /// The constrained read-out without a proof, for measuring errors.
    pub fn sampled(&self) -> Result<DMatrix<f64>> {
        if self.task.constraints.is_empty() {
            return Ok(self.free());
        }
        let Layer { basis, ridge, .. } = self.layer;
        Ok(constrain::fit_sampled(self.task, basis, &self.sums.problem(basis, *ridge))?.read_out)
    }

    /// The constrained read-out and its proof; with the paper's method, its rounds too.
    pub fn proved(&self, pool: &HiddenLayer) -> Result<(Enforced, Vec<Round>)> {
        let Layer { basis, ridge, .. } = self.layer;
        let (task, problem) = (self.task, self.sums.problem(basis, *ridge));
        let enforced = match (self.settings.model.solver, self.settings.model.method) {
            (Solver::Qp, Method::Paper) => {
                return paper::enforce(task, basis, &problem, &self.settings.paper);
            }
            (Solver::Qp, Method::Default) => constrain::fit_and_prove(task, basis, &problem, pool)?,
            _ => self.proved_as_it_is(self.free())?,
        };
        Ok((enforced, Vec::new()))
    }

    /// A spec refuses constraints with the other solvers, so this derives the error bound alone.
    fn proved_as_it_is(&self, read_out: DMatrix<f64>) -> Result<Enforced> {
        let task = self.task;
        let candidate = task.model(&self.layer.basis, &read_out)?;
        let (proof, model) = prove(
            &candidate,
            &task.relaxed_constraints()?,
            task.safety(),
            task.deadline,
        )?;
        Ok(Enforced {
            proof,
            model: model.map_or(candidate, Into::into),
            read_out,
            before_purchase: None,
            needs_more_neurons: false,
            proof_time: Duration::ZERO,
        })
    }
}
