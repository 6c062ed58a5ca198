//! More neurons, or other ones, for constraints that the chosen layer cannot meet.

use crate::basis::HiddenLayer;
use crate::constrain::{self, Task};
use crate::tune::{Layer, MOST_KEPT, NormalEquations, Rows, Size, pool, pulled_neurons};
use celm_base::error::Result;

/// Neurons that are added between two looks at how the constraints pull.
const STEP: usize = 2;

/// For each exchange in turn, the quarters of the allowed size that stay as they were.
const QUARTERS_KEPT: [usize; 2] = [3, 1];

pub(crate) struct NeuronExchange<'a> {
    pool: &'a HiddenLayer,
    size: Size,
    /// The most neurons that a layer may have.
    most: usize,
}

impl<'a> NeuronExchange<'a> {
    pub fn new(size: Size, pool: &'a HiddenLayer) -> Self {
        let most = match size {
            Size::Auto => MOST_KEPT.min(pool.neurons()),
            Size::Exactly(count) => count,
            Size::All => pool.neurons(),
        };
        Self { pool, size, most }
    }

    /// How many can be tried, each after the last has failed. A whole pool has nothing to exchange.
    pub fn exchanges(&self) -> usize {
        if self.size == Size::All {
            0
        } else {
            QUARTERS_KEPT.len()
        }
    }

    /// The first neurons of `layer`, then those made for the constraints' shapes, then those of the
    /// pool that the constraints pull on most, until they can be met.
    pub fn exchange(&self, turn: usize, task: &Task, layer: &Layer, rows: &Rows) -> Result<Layer> {
        let kept = self.most * QUARTERS_KEPT[turn] / 4;
        let first = |count: usize| (0..count).collect::<Vec<_>>();
        let mut basis = pool::extended(
            &pool::affine(task.inputs.len()),
            &layer.basis,
            &first(kept.min(layer.basis.neurons())),
        );
        let shapes = constrain::shape_neurons(task);
        basis = pool::extended(
            &basis,
            &shapes,
            &first(shapes.neurons().min(self.most - basis.neurons())),
        );
        let pool_sums = NormalEquations::new(self.pool, rows);
        // An earlier layer passed for feasible too, so the last exchange takes all the room there is.
        let fills_up = self.size != Size::Auto || turn + 1 == self.exchanges();
        while basis.neurons() < self.most {
            let sums = NormalEquations::new(&basis, rows);
            let sampled = constrain::fit_sampled(task, &basis, &sums.problem(&basis, layer.ridge))?;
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
        Ok(Layer {
            basis,
            signed: false,
            ..*layer
        })
    }
}
