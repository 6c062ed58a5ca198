//! The shortest v with directionᵢ·v ≥ floorᵢ for each i, by Clarabel.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT, SolverStatus};
use nalgebra::{DMatrix, DVector};

const NEARLY_FEASIBLE: f64 = 1e-6;

pub(super) struct Shortest {
    /// None if the solver found no such v.
    pub step: Option<DVector<f64>>,
    /// One for each condition; zero where it is slack. With no v, they show the conflict.
    pub multipliers: Vec<f64>,
}

/// `directions` has one column of unit length for each condition.
pub(super) fn solve(directions: DMatrix<f64>, lower_bounds: &[f64]) -> Shortest {
    let size = lower_bounds
        .iter()
        .fold(0.0, |most: f64, &lower_bound| most.max(lower_bound));
    if size == 0.0 {
        return Shortest {
            step: Some(DVector::zeros(directions.nrows())),
            multipliers: vec![0.0; lower_bounds.len()],
        };
    }
    // The answer lies in the span of the directions, which is far smaller than the read-out.
    let factored = directions.qr();
    let spanned = factored.r();
    let variables = spanned.nrows();
    let conditions = CscMatrix::from(
        spanned
            .column_iter()
            .map(|column| column.iter().map(|entry| -entry).collect::<Vec<_>>())
            .collect::<Vec<_>>()
            .iter(),
    );
    let limits: Vec<_> = lower_bounds
        .iter()
        .map(|lower_bound| -lower_bound / size)
        .collect();
    let settings = DefaultSettings {
        verbose: false,
        equilibrate_enable: false,
        max_iter: 100,
        ..Default::default()
    };
    let (identity, no_slope) = (CscMatrix::identity(variables), vec![0.0; variables]);
    let cones = [NonnegativeConeT(lower_bounds.len())];
    let Ok(mut solver) =
        DefaultSolver::new(&identity, &no_slope, &conditions, &limits, &cones, settings)
    else {
        return Shortest {
            step: None,
            multipliers: vec![0.0; lower_bounds.len()],
        };
    };
    solver.solve();
    let solution = &solver.solution;
    // An almost solved programme will do: its result is searched and proved like any other.
    let is_usable = match solution.status {
        SolverStatus::Solved | SolverStatus::AlmostSolved => true,
        SolverStatus::InsufficientProgress | SolverStatus::MaxIterations => {
            solution.r_prim < NEARLY_FEASIBLE
        }
        _ => false,
    };
    if !is_usable {
        let multipliers = solution
            .z
            .iter()
            .map(|z| if z.is_finite() { z.max(0.0) } else { 0.0 });
        return Shortest {
            step: None,
            multipliers: multipliers.collect(),
        };
    }
    let pairs = solution.z.iter().zip(&solution.s);
    Shortest {
        step: Some(factored.q() * DVector::from_column_slice(&solution.x) * size),
        multipliers: pairs
            .map(|(&z, &slack)| if z > slack { z * size } else { 0.0 })
            .collect(),
    }
}
