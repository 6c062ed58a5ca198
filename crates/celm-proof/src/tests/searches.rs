use super::random::{by_hand, outline, parse};
use crate::cell::middle;
use crate::enclose::Examined;
use crate::goal::Goal;
use crate::interval::Interval;
use crate::search::{Limits, MAX_WAITING, Search, search};
use crate::verify::deadline_after;
use std::time::Duration;

fn unlimited() -> Limits {
    Limits {
        cells: u64::MAX,
        shortfalls: usize::MAX,
        deadline: deadline_after(Duration::MAX),
    }
}

fn area(cell: &[Interval]) -> f64 {
    cell.iter().map(|range| range.high - range.low).product()
}

/// Searches for the target 0 on y0 = x0, with the given lower bounds in place of enclosures.
fn search_with(
    inputs: usize,
    text: &str,
    limits: Limits,
    lower_bound: fn(&[Interval]) -> f64,
) -> Search {
    let network = by_hand(&[1.0, 0.0][..inputs], &[]);
    let constraint = parse(&network, text);
    let outline = outline(&network, &constraint);
    let examine = move |_: &Goal<'_>, cell: &[Interval], _| Examined {
        effort: 1,
        lower_bound: lower_bound(cell),
        noise: 0.0,
        probe: middle(cell),
        gain: vec![0.0; cell.len()],
    };
    search(
        &Goal::new(&network, &constraint.inequalities[0], &outline),
        0.0,
        limits,
        &examine,
    )
}

#[test]
fn closed_cells_tile_the_region() {
    let small = |cell: &[Interval]| 1.0 / 64.0 - area(cell);
    let found = search_with(2, "y0 >= -2", unlimited(), small);
    assert_eq!(
        (found.open, found.cells, found.lower_bound),
        (None, 511, 0.0)
    );
    assert_eq!(found.closed.iter().map(|cell| area(cell)).sum::<f64>(), 4.0);

    let half = search_with(2, "y0 >= -2 where x0 + x1 <= 0", unlimited(), small);
    let covered: f64 = half.closed.iter().map(|cell| area(cell)).sum();
    assert!(
        half.open.is_none() && (2.0..2.5).contains(&covered),
        "{covered}"
    );
}

#[test]
fn depth_first_search_loses_no_cell() {
    let found = search_with(1, "y0 >= -2", unlimited(), |cell| {
        1.0 / MAX_WAITING as f64 - area(cell)
    });
    assert_eq!(
        (found.open, found.cells),
        (None, 4 * MAX_WAITING as u64 - 1)
    );
}

#[test]
fn whatever_stops_a_search_leaves_it_open() {
    let never = |cell: &[Interval]| cell[0].low - 1.0;
    let late = Limits {
        deadline: deadline_after(Duration::ZERO),
        ..unlimited()
    };
    for limits in [
        Limits {
            cells: 100,
            ..unlimited()
        },
        late,
    ] {
        let found = search_with(1, "y0 >= -2", limits, never);
        assert!(found.open.is_some() && found.shortfalls.is_empty() && found.cells < 140);
        assert_eq!(found.lower_bound, -2.0);
    }
    let short = search_with(
        1,
        "y0 >= -0.3",
        Limits {
            shortfalls: 1,
            ..unlimited()
        },
        never,
    );
    assert!(short.open.is_some() && short.shortfalls[0].point[0] < -0.3);
    assert_eq!(short.lower_bound, -2.0);
}

#[test]
fn a_point_that_never_closes_ends_the_search_open() {
    let lower_bounds: [fn(&[Interval]) -> f64; 2] = [
        |cell| {
            if (cell[0].low..=cell[0].high).contains(&0.3) {
                -1e-300
            } else {
                0.0
            }
        },
        |cell| {
            if (cell[0].low..=cell[0].high).contains(&0.3) {
                f64::NAN
            } else {
                0.0
            }
        },
    ];
    for lower_bound in lower_bounds {
        let found = search_with(1, "y0 >= -2", unlimited(), lower_bound);
        assert!(
            (found.open.unwrap()[0] - 0.3).abs() < 1e-12
                && found.lower_bound < 0.0
                && found.cells < 100
        );
    }
}

#[test]
fn the_lower_bound_of_an_open_search_is_that_of_its_worst_cell() {
    // The probes of both halves fall short, so each is left open in turn.
    let first_lowest: fn(&[Interval]) -> f64 = |cell| cell[0].low - 9.0 / area(cell);
    let last_lowest: fn(&[Interval]) -> f64 = |cell| -cell[0].high - 9.0 / area(cell);
    for lower_bound in [first_lowest, last_lowest] {
        let found = search_with(
            1,
            "0.1 >= abs(y0)",
            Limits {
                shortfalls: 2,
                ..unlimited()
            },
            lower_bound,
        );
        assert_eq!((found.cells, found.lower_bound), (3, -10.0));
    }
}

#[test]
fn a_hard_inequality_starves_no_other() {
    use crate::search::decide::{Decision, decide};
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    let network = by_hand(&[1.0, 0.0], &[]);
    let [hard, easy] = ["y0 >= -2", "y0 >= -2 where x0 >= 0"].map(|text| parse(&network, text));
    let outlines = [&hard, &easy].map(|constraint| outline(&network, constraint));
    let goals = [(&hard, &outlines[0]), (&easy, &outlines[1])].map(|(constraint, outline)| {
        (
            Goal::new(&network, &constraint.inequalities[0], outline),
            0.0,
        )
    });
    // No cell of the first closes until the second has had several turns.
    let seen = AtomicU64::new(0);
    let examine = move |goal: &Goal<'_>, cell: &[Interval], _| {
        let is_easy = goal.outline.cell[0].low > -0.5;
        let has_hope = seen.fetch_add(is_easy.into(), Relaxed) > 3000 || is_easy;
        Examined {
            effort: 1,
            lower_bound: f64::from(has_hope) / 1024.0 - area(cell),
            noise: 0.0,
            probe: middle(cell),
            gain: vec![0.0; cell.len()],
        }
    };
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let deadline = deadline_after(Duration::from_secs(60));
    for decided in one_thread.install(|| decide(&goals, deadline, &examine)) {
        assert_eq!(decided.decision, Decision::Holds);
    }
}
