//! Products and factorisations of dense matrices, with vector instructions chosen at run time.

use multiversion::multiversion;
use nalgebra::{DMatrix, DMatrixView};

/// Partial sums in a dot product. The count is fixed, so the result is the same on any processor.
const LANES: usize = 8;
/// nalgebra hands a product to `matrixmultiply` only when every side is at least this long.
/// Its fallback does not support the strided view that stands for a transpose here.
const SHORTEST_TUNED_SIDE: usize = 6;
/// Columns in one strip of a symmetric product. Narrow strips waste less above the diagonal.
const STRIP: usize = 56;

pub fn column(matrix: &DMatrix<f64>, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

pub(crate) fn column_mut(matrix: &mut DMatrix<f64>, index: usize) -> &mut [f64] {
    let rows = matrix.nrows();
    &mut matrix.as_mut_slice()[index * rows..][..rows]
}

#[inline(always)]
fn inline_dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    sums.iter().sum::<f64>() + rest
}

#[inline(always)]
fn inline_add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += factor * term;
    }
}

/// sum += Σ factor · column, for `count` pairs. Four at a time spare most loads and stores of the sum.
#[inline(always)]
fn inline_combine<'a>(sum: &mut [f64], count: usize, pair: impl Fn(usize) -> (f64, &'a [f64])) {
    for index in (0..count / 4).map(|group| 4 * group) {
        let [(f, a), (g, b), (h, c), (k, d)] = [
            pair(index),
            pair(index + 1),
            pair(index + 2),
            pair(index + 3),
        ];
        for ((((sum, a), b), c), d) in sum.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *sum += (f * a + g * b) + (h * c + k * d);
        }
    }
    for index in count / 4 * 4..count {
        let (factor, column) = pair(index);
        inline_add_scaled(sum, factor, column);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    inline_dot(a, b)
}

/// sum += factor · term.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    inline_add_scaled(sum, factor, term);
}

/// matrix · vector.
pub fn apply(matrix: &DMatrix<f64>, vector: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; matrix.nrows()];
    add_applied(&mut product, matrix, 0, vector);
    product
}

/// sum += (the rows of `matrix` from `first_row` on) · vector.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn add_applied(
    sum: &mut [f64],
    matrix: &DMatrix<f64>,
    first_row: usize,
    vector: &[f64],
) {
    let (values, rows) = (matrix.as_slice(), matrix.nrows());
    inline_combine(sum, vector.len(), |index| {
        (vector[index], &values[index * rows + first_row..])
    });
}

/// Adds aᵀ·b to the part of `sum` that starts at `corner`. Both hold columns of `rows` numbers.
fn add_product_at(
    sum: &mut DMatrix<f64>,
    corner: (usize, usize),
    a: &[f64],
    b: &[f64],
    rows: usize,
) {
    let shape = (a.len() / rows, b.len() / rows);
    let mut part = sum.view_mut(corner, shape);
    if rows.min(shape.0).min(shape.1) >= SHORTEST_TUNED_SIDE {
        let transposed = DMatrixView::from_slice_with_strides(a, shape.0, rows, rows, 1);
        part.gemm(
            1.0,
            &transposed,
            &DMatrixView::from_slice(b, rows, shape.1),
            1.0,
        );
    } else {
        for (j, b) in b.chunks_exact(rows).enumerate() {
            for (i, a) in a.chunks_exact(rows).enumerate() {
                part[(i, j)] += dot(a, b);
            }
        }
    }
}

/// sum += aᵀ·b, where both hold columns of `rows` numbers.
pub(crate) fn add_product(sum: &mut DMatrix<f64>, a: &[f64], b: &[f64], rows: usize) {
    if rows > 0 {
        add_product_at(sum, (0, 0), a, b, rows);
    }
}

/// Adds aᵀ·a to the upper triangle of `sum`. What lies below the diagonal means nothing afterwards.
pub(crate) fn add_square(sum: &mut DMatrix<f64>, a: &[f64], rows: usize) {
    if rows == 0 {
        return;
    }
    let columns = a.len() / rows;
    let strip = columns
        .div_ceil(columns.div_ceil(STRIP).max(1))
        .next_multiple_of(LANES);
    for start in (0..columns).step_by(strip.max(1)) {
        let end = columns.min(start + strip);
        add_product_at(
            sum,
            (0, start),
            &a[..end * rows],
            &a[start * rows..end * rows],
            rows,
        );
    }
}

/// The factor U of a symmetric positive matrix A = UᵀU.
pub(crate) struct Cholesky {
    upper: DMatrix<f64>,
}

impl Cholesky {
    /// Reads the upper triangle. A direction that rounding has made flat or negative gets no
    /// weight in any solution, so this cannot fail.
    pub fn new(mut matrix: DMatrix<f64>) -> Self {
        let size = matrix.nrows();
        factor(matrix.as_mut_slice(), size);
        Self { upper: matrix }
    }

    /// U⁻ᵀ·columns.
    pub fn whiten(&self, columns: &DMatrix<f64>) -> DMatrix<f64> {
        let mut rows = columns.transpose();
        substitute_rows(
            self.upper.as_slice(),
            self.upper.nrows(),
            rows.as_mut_slice(),
        );
        rows.transpose()
    }

    /// Replaces `vector` with A⁻¹·vector.
    pub fn solve(&self, vector: &mut [f64]) {
        substitute_twice(self.upper.as_slice(), vector);
    }

    /// The diagonal of A⁻¹.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let size = self.upper.nrows();
        let inverse = self.whiten(&DMatrix::identity(size, size));
        inverse.column_iter().map(|c| c.norm_squared()).collect()
    }
}

/// Works on U's rows, held in the lower triangle, so that the inner loops run along columns.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn factor(matrix: &mut [f64], size: usize) {
    /// A pivot below this share of its diagonal entry is rounding noise.
    const FLAT: f64 = 1e-15;
    for j in 0..size {
        for i in j + 1..size {
            matrix[j * size + i] = matrix[i * size + j];
        }
        let (done, rest) = matrix.split_at_mut(j * size);
        let (above, current) = rest[..size].split_at_mut(j);
        let entry = current[0];
        for (earlier, above) in done.chunks_exact(size).zip(above.iter_mut()) {
            *above = earlier[j];
        }
        inline_combine(current, j, |earlier| {
            (-above[earlier], &done[earlier * size + j..])
        });
        let pivot = if current[0] > FLAT * entry.abs() {
            current[0].sqrt()
        } else {
            f64::INFINITY
        };
        let inverse = pivot.recip();
        current.iter_mut().for_each(|value| *value *= inverse);
        current[0] = pivot;
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn substitute_rows(upper: &[f64], size: usize, rows: &mut [f64]) {
    if rows.is_empty() {
        return;
    }
    let length = rows.len() / size;
    for (j, factors) in upper.chunks_exact(size).enumerate() {
        let (done, rest) = rows.split_at_mut(j * length);
        let current = &mut rest[..length];
        inline_combine(current, j, |earlier| {
            (-factors[earlier], &done[earlier * length..])
        });
        let inverse = factors[j].recip();
        current.iter_mut().for_each(|value| *value *= inverse);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn substitute_twice(upper: &[f64], vector: &mut [f64]) {
    let columns = || upper.chunks_exact(vector.len().max(1)).enumerate();
    let (forward, backward) = (columns(), columns().rev());
    for (j, column) in forward {
        vector[j] = (vector[j] - inline_dot(&column[..j], vector)) / column[j];
    }
    for (j, column) in backward {
        vector[j] /= column[j];
        let value = vector[j];
        inline_add_scaled(&mut vector[..j], -value, column);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wavy(rows: usize, columns: usize) -> DMatrix<f64> {
        DMatrix::from_fn(rows, columns, |i, j| {
            ((i * i + 7 * j * j + 3 * i * j) as f64).sin()
        })
    }

    #[test]
    fn products_match_plain_loops_in_every_shape() {
        for (rows, left, right) in [(1, 1, 1), (3, 9, 9), (40, 2, 9), (40, 9, 5), (33, 130, 7)] {
            let (a, b) = (wavy(rows, left), wavy(rows, right));
            let mut product = DMatrix::zeros(left, right);
            add_product(&mut product, a.as_slice(), b.as_slice(), rows);
            assert!((product - a.tr_mul(&b)).amax() < 1e-12);
            let mut square = DMatrix::zeros(left, left);
            add_square(&mut square, a.as_slice(), rows);
            assert!((square - a.tr_mul(&a)).upper_triangle().amax() < 1e-12);
        }
    }

    #[test]
    fn the_factor_inverts_its_matrix() {
        let matrix = wavy(50, 21).tr_mul(&wavy(50, 21));
        let inverse = matrix.clone().try_inverse().unwrap();
        let factor = Cholesky::new(matrix.upper_triangle());
        let mut solution = wavy(21, 1);
        factor.solve(solution.as_mut_slice());
        assert!((solution - &inverse * wavy(21, 1)).amax() < 1e-10);
        for (index, entry) in factor.inverse_diagonal().iter().enumerate() {
            assert!((entry - inverse[(index, index)]).abs() < 1e-10);
        }
    }

    #[test]
    fn a_repeated_feature_gets_no_weight() {
        let mut solution = [8.0, 8.0];
        Cholesky::new(DMatrix::from_element(2, 2, 4.0)).solve(&mut solution);
        assert_eq!(solution, [2.0, 0.0]);
    }
}
