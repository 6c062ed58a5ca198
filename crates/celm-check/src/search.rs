//! Branch and bound: halves the region until the inequality is confirmed on every cell.

use crate::{Verdict::*, affine::*, bound::*, model::*, polynomial::*, restate::*, rounding::*, *};

/// Cuts from a cell only points at which some face is negative. `None` if no point is left.
pub fn shrink(mut cell: Vec<Interval>, faces: &[Affine]) -> Option<Vec<Interval>> {
    for face in faces {
        let best = face.range(&cell).high;
        // The face is at most `best`, and falls as x leaves its better end.
        for (&slope, x) in zip(&face.slopes, &mut cell) {
            *x = keep_end(*x, slope.low < 0.0, (exact(best) / slope).size());
        }
    }
    let is_outside = faces.iter().any(|face| face.range(&cell).high < 0.0);
    (!is_outside).then_some(cell)
}

/// The part of x within `reach` of one end. An unknown `reach` keeps all of it.
fn keep_end(x: Interval, is_low_end: bool, reach: Interval) -> Interval {
    let kept = exact(if is_low_end { x.low } else { x.high }).widened(reach);
    let (low, high) = (x.low.max(kept.low), x.high.min(kept.high));
    Interval { low, high }
}

/// Examines `Σ terms ≥ 0` where every face is at least zero. With the verdict comes its reason.
pub fn search(model: &Model, terms: &[Term], faces: &[Affine], end: Instant) -> (Verdict, String) {
    let (function, domain, mut has_room) = (Function::new(model, terms), &model.domain, true);
    let needed = |cell: &[Interval]| margin(model, terms, cell);
    // These cells cover every point of the region that is not yet confirmed.
    let mut open = Vec::from_iter(shrink(domain.clone(), faces));
    while let Some(cell) = open.pop() {
        if Instant::now() >= end {
            return (NotConfirmed, ", out of time".into());
        }
        let (mut plane, mut polynomial, losses) = function.under(&cell);
        // In the region, adding a face times a factor of at most zero only lowers the plane. It
        // can still raise the plane's least value on the cell. The best factor cancels one slope.
        // A trace of that slope is left, as its sign shows the way to the worst corner.
        for face in faces.iter().map(|face| face.on(&cell)) {
            let factors = zip(&plane.slopes, &face.slopes).map(|(a, b)| (-a.low / b.low).min(0.0));
            let options = factors.chain([0.0]).map(|f| (f * face.constant.low, f));
            let factor = exact(plane.best(&face.slopes, options) * (1.0 - 1e-9));
            plane.add(factor * face.constant, factor, &face.slopes);
        }
        let least = (plane.constant - plane.radius()).low;
        // Once there is no room for rounding, only a violation is still worth finding.
        let target = if has_room { needed(&cell) } else { 0.0 };
        let mut is_reached = least >= target;
        if !polynomial.is_empty() {
            // The plane supplies the constant and the first powers.
            polynomial[0] = plane.constant;
            zip(TERMS, &plane.slopes).for_each(|(index, &slope)| polynomial[index] = slope);
            is_reached = reaches(&polynomial, cell.len(), target);
        }
        // The plain enclosure is the better bound where all neurons pull the same way.
        if is_reached || function.range(&cell).low >= target {
            continue;
        }

        // Nothing below can confirm anything. It tries the worst corner, and chooses a cut.
        let corner = (0..cell.len()).try_fold(cell.clone(), |mut corner, k| {
            let sliver = domain[k].size() * exact(1e-13);
            corner[k] = keep_end(corner[k], plane.slopes[k].low > 0.0, sliver);
            shrink(corner, faces)
        });
        if let Some((value, corner)) = corner.map(|corner| (function.range(&corner), corner)) {
            if value.high < 0.0 {
                let point = Vec::from_iter(corner.into_iter().map(decimal));
                return (Violated, format!(" at ({})", point.join(", ")));
            }
            has_room = has_room && value.low >= needed(&corner);
        }
        // The second part of the gain takes over where the neurons are not the obstacle.
        let width = |x: Interval| x.high - x.low;
        let gain = |k: usize| losses[k] + 1e-3 * least.abs() * width(cell[k]) / width(domain[k]);
        let k = (0..cell.len()).fold(0, |best, k| if gain(k) > gain(best) { k } else { best });
        if width(cell[k]) < 1e-14 * domain[k].size().high {
            return (NotConfirmed, ", out of precision".into());
        }
        let middle = cell[k].low.midpoint(cell[k].high);
        let (mut lower, mut upper) = (cell.clone(), cell);
        (lower[k].high, upper[k].low) = (middle, middle);
        open.extend([lower, upper].into_iter().flat_map(|x| shrink(x, faces)));
    }
    match has_room {
        true => (Confirmed, String::new()),
        false => (NotConfirmed, ", no room for rounding".into()),
    }
}
