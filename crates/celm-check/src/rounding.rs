//! How far the device's f32 arithmetic can move an inequality's left side, on one cell.

use crate::{model::*, restate::*, sigmoid::*, *};

/// A quantity that the device computes: the range of its exact value, and a bound on its error.
type Computed = (Interval, Interval);

/// Rounding adds at most half a step of f32. Where the result could overflow, nothing is known.
fn rounded(value: Interval, error: Interval) -> Computed {
    let largest = (value.size() + error).high as f32;
    let step = f64::from(largest.next_up() - largest);
    (value, error + exact(step / 2.0))
}

fn add((a, a_error): Computed, (b, b_error): Computed) -> Computed {
    rounded(a + b, a_error + b_error)
}

fn times((a, a_error): Computed, (b, b_error): Computed) -> Computed {
    rounded(a * b, (a.size() + a_error) * b_error + b.size() * a_error)
}

/// The margin by which the exact function must hold on the cell for the device's results to hold.
/// It is zero if there is a higher derivative, because the device computes none.
pub fn margin(model: &Model, terms: &[Term], cell: &[Interval]) -> f64 {
    let on_outputs = terms.iter().filter(|t| t.1.first() >= Some(&cell.len()));
    let errors = on_outputs.map(|(factor, columns)| factor.size() * error(model, columns, cell));
    let is_higher = terms.iter().any(|term| term.1.len() > 2);
    if is_higher { 0.0 } else { sum(errors).high }
}

/// The error of a value or slope from the device, once it is converted exactly to the network's
/// coordinates. The operations are the device's, in its order.
fn error(model: &Model, columns: &[usize], cell: &[Interval]) -> Interval {
    let (output, k) = (columns[0] - cell.len(), *columns.get(1).unwrap_or(&0));
    let stored = |x: f64| (exact(x), ZERO);
    // This is a little more than the relative error of the device's `ln` and `exp`.
    let log_error = |column: usize| exact(if model.is_log[column] { 1.001e-7 } else { 0.0 });
    let x = |k: usize| (cell[k], cell[k].size() * log_error(k));
    let u = Vec::from_iter((0..cell.len()).map(|k| add(x(k), stored(-model.centres[k]))));
    let add_product = |total, (&w, &u): (&f64, &Computed)| add(total, times(stored(w), u));

    let (mut y, mut slope, linear) = (stored(0.0), stored(0.0), &model.linear[output]);
    for (row, read_outs) in &model.neurons {
        let (t, t_error) = zip(&row[1..], &u).fold(stored(row[0]), add_product);
        let (z, z_error) = (t * exact(0.125), t_error * exact(0.125));
        let s_error = z_error * peak(1, z.widened(z_error)) + exact(model.activation_error);
        let (s, read_out) = (derivative(0, sigma(z)), stored(read_outs[output]));
        let bell = add(stored(0.25), times((ZERO - s, s_error), (s, s_error)));
        y = add(y, times(read_out, (s, s_error)));
        slope = add(slope, times(read_out, times(bell, stored(row[1 + k]))));
    }
    let y = zip(&linear[1..], &u).fold(y, add_product);
    let (y, y_error) = add(y, stored(linear[0]));
    let (slope, slope_error) = add(times(slope, stored(0.125)), stored(linear[1 + k]));

    // On a log scale, the slope is multiplied by a quotient. With memory, it is added to another.
    // If the quotient is between e⁻⁶⁰ and e⁶⁰ and the slope is below 10¹², nothing overflows, the
    // three roundings add less than 1.8·10⁻⁷ of the slope, and underflow adds less than 10⁻¹⁸.
    let log = |column: usize, x: Interval| if model.is_log[column] { x } else { ZERO };
    let quotient = log(columns[0], y.widened(y_error)) - log(k, cell[k]);
    let largest = slope.size() + slope_error;
    let is_moderate = quotient.size().high < 59.0 && largest.high < 1e12;
    match columns {
        [_] => y_error + log_error(columns[0]),
        _ if model.gaps.is_empty() && !model.is_log[columns[0]] && !model.is_log[k] => slope_error,
        _ if is_moderate => slope_error + largest * exact(1.8e-7) + exact(1e-18),
        _ => UNKNOWN,
    }
}
