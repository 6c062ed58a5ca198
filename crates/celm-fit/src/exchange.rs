//! More neurons, or other ones, for constraints that the chosen layer cannot meet.

use crate::basis::HiddenLayer;
use crate::constrain::{self, Task};
use crate::method::{Fit, overrides};
use crate::tune::{Layer, NormalEquations, Size, pool, pulled_neurons};
use celm_base::error::Result;

/// Neurons that are added between two looks at how the constraints pull.
const STEP: usize = 2;

/// For each exchange in turn, the quarters of the allowed size that stay as they were.
const QUARTERS_KEPT: [usize; 2] = [3, 1];

/// How many exchanges can be tried, each after the last has failed. A whole pool allows none.
pub(crate) fn turns(fit: Fit<'_>) -> usize {
    match overrides(fit.settings).size {
        Size::All => 0,
        _ => QUARTERS_KEPT.len(),
    }
}

/// The first neurons of `layer`, then those made for the constraints' shapes, then those of the
/// pool that the constraints pull on most, until they can be met.
pub(crate) fn exchange(
    fit: Fit<'_>,
    task: &Task,
    pool: &HiddenLayer,
    turn: usize,
    layer: &Layer,
) -> Result<Layer> {
    let (rows, shapes, overrides) = (fit.rows, fit.shapes, overrides(fit.settings));
    let most = overrides.most(pool);
    let kept = (most - shapes.neurons()) * QUARTERS_KEPT[turn] / 4;
    let first = |count: usize| (0..count).collect::<Vec<_>>();
    let own = first(kept.min(layer.basis.neurons() - shapes.neurons()));
    let own = pool::extended(&pool::affine(pool.inputs()), &layer.basis, &own);
    let mut basis = pool::extended(&own, shapes, &first(shapes.neurons()));
    let pool_sums = NormalEquations::new(pool, rows);
    // An earlier layer passed for feasible too, so the last exchange takes all the room there is.
    let fills_up = overrides.size != Size::Auto || turn + 1 == QUARTERS_KEPT.len();
    while basis.neurons() < most {
        let sums = NormalEquations::new(&basis, rows);
        let sampled = constrain::fit_sampled(task, &basis, &sums.problem(&basis, layer.ridge))?;
        if sampled.feasible && !fills_up && basis.neurons() > layer.basis.neurons() {
            break;
        }
        let current = Layer {
            basis,
            ..layer.clone()
        };
        let count = STEP.min(most - current.basis.neurons());
        let pull = sampled.pull.on(task, pool);
        let picked = pulled_neurons(
            pool,
            &pool_sums,
            &current,
            rows,
            sampled.feasible.then_some(&sampled.read_out),
            pull,
            count,
        );
        basis = pool::extended(&current.basis, pool, &picked);
        if picked.is_empty() {
            break;
        }
    }
    Ok(Layer {
        basis,
        signed: false,
        ..layer.clone()
    })
}
