use super::exact::{At, slack};
use super::random::{Random, by_hand, outline, parse};
use crate::cell::Outline;
use crate::constraint::Constraint;
use crate::enclose::relaxation;
use crate::enclose::{Encloser, examine};
use crate::goal::Goal;
use crate::interval::Interval;
use crate::model::Network;
use crate::search::{Limits, search};
use crate::verify::deadline_after;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Holds a lower bound and a range against 256 bits, at the lowest point of the cell that a search finds.
fn assert_sound(
    network: &Network,
    constraint: &Constraint,
    whole: &Outline,
    cell: &[Interval],
    lower_bound: f64,
) {
    let inequality = &constraint.inequalities[0];
    let within = Outline {
        cell: cell.to_vec(),
        ..whole.clone()
    };
    let goal = Goal::new(network, inequality, &within);
    let Some(lowest) = goal.low_points(within.scatter(12, 0), 2).into_iter().next() else {
        return;
    };
    let point = within
        .pull_in(&lowest.point, cell, 1e-6)
        .unwrap_or(lowest.point);
    let exact = slack(network, inequality, &point);
    assert!(
        exact.is_in(goal.range(cell)),
        "{} on {cell:?}",
        constraint.text()
    );
    let no_neurons = Network {
        neurons: Vec::new(),
        ..network.clone()
    };
    let inside = constraint
        .conditions
        .iter()
        .all(|face| At::new(&no_neurons, &point, 0).form(face).is_at_least(0.0));
    assert!(
        !inside || exact.is_at_least(lower_bound),
        "{} on {cell:?}: {lower_bound} > {}",
        constraint.text(),
        lowest.value
    );
}

#[test]
fn no_lower_bound_is_above_the_function() {
    let mut random = Random::new(9);
    for case in 0..70 {
        let inputs = [1, 2, 3, 1, 2, 4, 2, 7, 1, 12][case % 10];
        let network = random.network(inputs, 2, if case == 1 { 34 } else { 1 + case % 4 });
        let (order, absolutes) = (
            [0, 1, 1, 2, 3, 5, 8][case % 7],
            [0, 0, 1, 2, 0, 7][random.below(6)],
        );
        let faces = [0, 0, 1, 3][random.below(4)];
        let constraint = random.constraint(&network, order, absolutes, faces);
        let outline = outline(&network, &constraint);
        let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
        // At a low degree the remainder is most of the lower bound, so a fault in it shows.
        let coarse = Encloser::new(inputs, 2);
        for least in [-0.5, -2.0, -9.0] {
            let cell = random.cell(&outline.cell, least);
            let mut lower_bound = examine(&goal, &cell, f64::INFINITY).lower_bound;
            lower_bound = lower_bound.max(coarse.examine(&goal, &cell, f64::INFINITY).lower_bound);
            if absolutes == 0 {
                lower_bound =
                    lower_bound.max(relaxation::examine(&goal, &cell, f64::INFINITY).lower_bound);
            }
            assert_sound(&network, &constraint, &outline, &cell, lower_bound);
        }
    }
}

#[test]
fn every_enclosure_of_a_whole_proof_is_sound() {
    let mut random = Random::new(10);
    for case in 0..9 {
        let network = random.network(1 + case % 2, 1, 3);
        let constraint = random.constraint(&network, case % 3, case / 6, case % 4 / 2);
        let outline = outline(&network, &constraint);
        let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
        let lowest = goal.low_points(outline.scatter(200, 0), 4)[0].value;
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let watched = move |goal: &Goal<'_>, cell: &[Interval], enough: f64| {
            let examined = examine(goal, cell, enough);
            log.lock()
                .unwrap()
                .push((cell.to_vec(), examined.lower_bound));
            examined
        };
        let limits = Limits {
            cells: 40,
            shortfalls: 1,
            deadline: deadline_after(Duration::MAX),
        };
        let found = search(&goal, lowest - 1e-3 * lowest.abs(), limits, &watched);
        let seen = seen.lock().unwrap();
        assert_eq!(seen.len() as u64, found.cells);
        for (cell, lower_bound) in seen.iter() {
            assert_sound(&network, &constraint, &outline, cell, *lower_bound);
        }
    }
}

#[test]
fn lower_bounds_are_exact_but_for_rounding_where_the_function_is_linear() {
    let network = by_hand(&[1.0, 2.0], &[]);
    let many = " + abs(y0 - 2*x1)".repeat(4);
    for (text, least) in [
        ("y0 >= 0.1", -3.1),
        ("y0 >= 0 where x0 + 2*x1 >= 0.3", 0.3),
        ("y0 >= 0 where x0 + x1 >= 0.5", 0.0),
        ("y0 >= abs(x0 + 3) + abs(2*x1 - 5)", -12.0),
        ("y0 >= abs(x0) + abs(x1 + 0.5)", -4.5),
        (
            &format!("0 >= abs(0.5*x1 + 0.1) + abs(0.25*x1 - 0.1){many}"),
            -4.95,
        ),
    ] {
        let constraint = parse(&network, text);
        let outline = outline(&network, &constraint);
        let lower_bound = examine(
            &Goal::new(&network, &constraint.inequalities[0], &outline),
            &outline.cell,
            9.0,
        )
        .lower_bound;
        assert!(
            lower_bound <= least && lower_bound > least - 1e-8,
            "{text}: {lower_bound}"
        );
    }
}

#[test]
fn an_overflow_closes_nothing() {
    let network = by_hand(&[0.0], &[(1e37, &[1e36], 0.0)]);
    let constraint = parse(
        &network,
        "1e290*d(y0, x0, x0, x0, x0, x0, x0, x0, x0) >= -1e300",
    );
    let outline = outline(&network, &constraint);
    let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
    assert_eq!(
        examine(&goal, &outline.cell, 0.0).lower_bound,
        f64::NEG_INFINITY
    );
}

#[test]
fn lines_bound_a_wide_cell_of_many_inputs_closely() {
    let weights = [1.0, -0.5, 0.7, 0.2, -0.9, 0.6, 0.3];
    let network = by_hand(
        &weights.map(|weight| -0.1 * weight),
        &[(1.0, &weights, 0.5)],
    );
    let constraint = parse(&network, "y0 >= 0");
    let outline = outline(&network, &constraint);
    let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
    let lowest = goal.low_points(outline.scatter(50, 0), 2)[0].value;
    let lower_bound = examine(&goal, &outline.cell, f64::INFINITY).lower_bound;
    assert!(
        lower_bound < lowest && lower_bound > lowest - 0.05,
        "{lower_bound} {lowest}"
    );
}

#[test]
fn steep_neurons_that_all_rise_are_proved_in_one_cell() {
    let weights = [9.0, 5.0, 0.7, 12.0, 0.0, 6.0, 3.0, 0.1, 8.0, 2.0, 4.0, 1.0];
    let neurons = [(1.0, &weights[..], 0.5), (3.0, &weights[..], -20.0)];
    let network = by_hand(&[1e-6; 12], &neurons);
    let constraint = parse(&network, "increasing(y0, x0)");
    let outline = outline(&network, &constraint);
    let goal = Goal::new(&network, &constraint.inequalities[0], &outline);
    assert!(examine(&goal, &outline.cell, 0.0).lower_bound >= 0.0);
}
