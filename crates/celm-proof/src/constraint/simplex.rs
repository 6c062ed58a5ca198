//! Finds a point of a polytope exactly, by the dual simplex method with Bland's rule.

use super::{Linear, Quantity};
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

/// A point of the box `bounds` at which no face is negative, if there is one.
pub(super) fn feasible_point(
    faces: &[Linear],
    bounds: &[[BigRational; 2]],
) -> Option<Vec<BigRational>> {
    let inputs = bounds.len();
    let of_input = |input, sign: BigRational, constant: BigRational| {
        let mut row = vec![BigRational::zero(); inputs + 1];
        (row[input], row[inputs]) = (sign, constant);
        row
    };
    // Every row is a slack that must not be negative, as factors of the free slacks and then a
    // constant. The free slacks are zero. They start as the first rows: x − low.
    let mut rows: Vec<_> = (0..inputs)
        .map(|input| of_input(input, BigRational::one(), BigRational::zero()))
        .collect();
    for (input, [low, high]) in bounds.iter().enumerate() {
        rows.push(of_input(input, -BigRational::one(), high - low));
    }
    for face in faces {
        let mut row: Vec<_> = (0..inputs)
            .map(|k| face.coefficient(Quantity::Input(k)))
            .collect();
        let at_corner = row
            .iter()
            .zip(bounds)
            .map(|(factor, [low, _])| factor * low);
        row.push(at_corner.sum::<BigRational>() + face.constant());
        rows.push(row);
    }
    let mut free: Vec<usize> = (0..inputs).collect();

    while let Some(broken) = rows.iter().position(|row| row[inputs].is_negative()) {
        // If no free slack can raise this row, nothing can.
        let pivot = rows[broken].clone();
        let column = (0..inputs)
            .filter(|&k| pivot[k].is_positive())
            .min_by_key(|&k| free[k])?;
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            let ratio = &row[column] / &pivot[column];
            for (entry, factor) in row.iter_mut().zip(&pivot) {
                *entry -= &ratio * factor;
            }
            row[column] = ratio;
        }
        free[column] = broken;
    }
    Some(
        bounds
            .iter()
            .zip(&rows)
            .map(|([low, _], row)| low + &row[inputs])
            .collect(),
    )
}
