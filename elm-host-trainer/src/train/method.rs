//! Where the spec's `method` and `solver` part ways: the pool, and how a read-out is found.

use crate::basis::Basis;
use crate::enforce::{self, Enforced, Task};
use crate::error::Result;
use crate::fit::{Layer, Rows, Size, Sums, Wishes, pool};
use crate::spec::{Keep, Method, Spec};
use nalgebra::DMatrix;
use rand::Rng;

pub(super) fn draw_pool(spec: &Spec, rows: &Rows, rng: &mut impl Rng) -> Basis {
    match spec.model.method {
        Method::Default => pool::draw(rows, spec.model.neurons, rng),
        Method::Paper => pool::bip(&rows.inputs, spec.model.neurons, spec.paper.bip_mean, rng),
    }
}

pub(super) fn wishes(spec: &Spec) -> Wishes {
    let size = match (spec.model.method, spec.model.keep) {
        (Method::Paper, _) | (_, Keep::All) => Size::All,
        (_, Keep::Auto) => Size::Auto,
        (_, Keep::Count(count)) => Size::Exactly(count),
    };
    Wishes {
        size,
        refine: spec.model.refine,
        ridge: spec.model.ridge,
    }
}

/// A layer with the rows that its read-out is fitted to.
pub(super) struct Fit<'a> {
    pub spec: &'a Spec,
    pub task: &'a Task,
    pub layer: &'a Layer,
    /// Over every row.
    pub sums: &'a Sums,
    /// The same rows or, of a large file, a sample.
    pub rows: &'a Rows,
}

impl Fit<'_> {
    /// The read-out that ignores the constraints.
    pub fn free(&self) -> DMatrix<f64> {
        let _ = (self.spec, self.rows);
        self.sums.solve(
            &self
                .sums
                .penalty(self.layer.basis.first_neuron(), self.layer.ridge),
        )
    }

    /// The constrained read-out without a proof, for measuring errors.
    pub fn sampled(&self) -> Result<DMatrix<f64>> {
        if self.task.constraints.is_empty() {
            return Ok(self.free());
        }
        let Layer { basis, ridge, .. } = self.layer;
        Ok(enforce::fit_sampled(self.task, basis, &self.sums.problem(basis, *ridge))?.read_out)
    }

    /// The constrained read-out and its proof.
    pub fn proved(&self, pool: &Basis) -> Result<Enforced> {
        let Layer { basis, ridge, .. } = self.layer;
        enforce::fit_and_prove(self.task, basis, &self.sums.problem(basis, *ridge), pool)
    }
}
