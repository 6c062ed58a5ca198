//! More neurons, or other ones, for constraints that the chosen layer cannot meet.

use crate::basis::Basis;
use crate::enforce::{self, Task};
use crate::error::Result;
use crate::fit::{Layer, MOST_KEPT, Rows, Size, Sums, pool, pulled_neurons};

/// Neurons that are added between two looks at how the constraints pull.
const STEP: usize = 2;

/// Layers with more room, each tried after the last has failed.
pub(super) struct Roomier<'a> {
    pool: &'a Basis,
    most: usize,
    is_size_fixed: bool,
    /// For each attempt still to come, how many of the layer's neurons stay.
    kept: std::vec::IntoIter<usize>,
}

impl<'a> Roomier<'a> {
    pub fn new(size: Size, pool: &'a Basis) -> Self {
        let most = match size {
            Size::Auto => MOST_KEPT.min(pool.neurons()),
            Size::Exactly(count) => count,
            Size::All => 0,
        };
        let kept = if most == 0 {
            Vec::new()
        } else {
            vec![most * 3 / 4, most / 4]
        };
        Self {
            pool,
            most,
            is_size_fixed: size != Size::Auto,
            kept: kept.into_iter(),
        }
    }

    /// The first neurons of `layer`, then those made for the constraints' shapes, then those of the
    /// pool that the constraints pull on most, until they can be met.
    pub fn next(&mut self, task: &Task, layer: &Layer, rows: &Rows) -> Result<Option<Layer>> {
        let Some(kept) = self.kept.next() else {
            return Ok(None);
        };
        let first = |count: usize| (0..count).collect::<Vec<_>>();
        let mut basis = pool::extended(
            &pool::affine(task.inputs.len()),
            &layer.basis,
            &first(kept.min(layer.basis.neurons())),
        );
        let shapes = enforce::shape_neurons(task);
        basis = pool::extended(
            &basis,
            &shapes,
            &first(shapes.neurons().min(self.most - basis.neurons())),
        );
        let pool_sums = Sums::new(self.pool, rows);
        // An earlier layer passed for feasible too, so the last attempt takes all the room there is.
        let fills_up = self.is_size_fixed || self.kept.len() == 0;
        while basis.neurons() < self.most {
            let sums = Sums::new(&basis, rows);
            let sampled = enforce::fit_sampled(task, &basis, &sums.problem(&basis, layer.ridge))?;
            if sampled.feasible && !fills_up && basis.neurons() > layer.basis.neurons() {
                break;
            }
            let current = Layer { basis, ..*layer };
            let count = STEP.min(self.most - current.basis.neurons());
            let pull = sampled.pull.on(task, self.pool);
            let picked = pulled_neurons(
                self.pool,
                &pool_sums,
                &current,
                rows,
                sampled.feasible.then_some(&sampled.read_out),
                pull,
                count,
            );
            basis = pool::extended(&current.basis, self.pool, &picked);
            if picked.is_empty() {
                break;
            }
        }
        Ok(Some(Layer {
            basis,
            signed: false,
            ..*layer
        }))
    }
}
