//! Chooses Lagrange multipliers for the faces that cross a cell. Any choice is sound.

const SWEEPS: usize = 3;

/// A λ ≥ 0 for each face, such that the lower bound of slopes·ξ − Σ λ·face on the cube is high.
///
/// A face is its constant, then its slopes. The lower bound is piecewise linear in each λ, so the best
/// one is zero or cancels a slope.
pub fn choose(slopes: &[f64], faces: &[(Vec<f64>, f64)]) -> Vec<f64> {
    let mut multipliers = vec![0.0; faces.len()];
    let mut rest = slopes.to_vec();
    for _ in 0..SWEEPS {
        for ((face, _), multiplier) in faces.iter().zip(&mut multipliers) {
            let (constant, across) = (face[0], &face[1..]);
            rest.iter_mut()
                .zip(across)
                .for_each(|(slope, a)| *slope += *multiplier * a);
            let lower_bound = |lambda: f64| {
                let tilt: f64 = rest
                    .iter()
                    .zip(across)
                    .map(|(slope, a)| (slope - lambda * a).abs())
                    .sum();
                -lambda * constant - tilt
            };
            let kinks = rest.iter().zip(across).map(|(slope, a)| slope / a);
            *multiplier = kinks
                .filter(|lambda| lambda.is_finite() && *lambda > 0.0)
                .fold(0.0, |best, lambda| {
                    if lower_bound(lambda) > lower_bound(best) {
                        lambda
                    } else {
                        best
                    }
                });
            rest.iter_mut()
                .zip(across)
                .for_each(|(slope, a)| *slope -= *multiplier * a);
        }
    }
    multipliers
}
