use super::exact::{At, big};
use super::random::{Random, by_hand, model, outline, parse};
use super::rounding::Device;
use crate::constraint::{Constraint, Linear, Quantity};
use crate::model::Network;
use crate::rounding::Rounding;
use crate::rounding::online_check::{margin, steps};
use elm_embedded::{ModelFile, check};

/// Whether the device's check of `constraint` passes at `x`.
fn passes(network: &Network, constraint: &Constraint, x: &[f32]) -> bool {
    let bytes = model(network).to_bytes();
    let device = Device::from_unproved_file(&ModelFile::parse(&bytes).unwrap()).unwrap();
    let region = outline(network, constraint).exact;
    let steps = steps(7, &constraint.inequalities[0], &region, network);
    check::run(&steps, &device.evaluate(x).unwrap())
        .inspect_err(|alarm| assert_eq!(alarm.constraint, 7))
        .is_ok()
}

#[test]
fn the_check_is_right_wherever_the_slack_exceeds_the_margin() {
    let mut random = Random::new(14);
    for case in 0..24 {
        let network = random.network(1 + case % 3, 2, case % 2);
        let rounding = Rounding::derive(&network).unwrap();
        let constraint = random.constraint(&network, case / 2 % 2, case / 4 % 3, 0);
        let outline = outline(&network, &constraint);
        let goal = crate::goal::Goal::new(&network, &constraint.inequalities[0], &outline);
        for _ in 0..8 {
            let x: Vec<_> = random
                .point(&outline.cell)
                .into_iter()
                .map(|x| x as f32)
                .collect();
            let slack = goal.sample(x.iter().map(|&x| x.into()).collect()).value;
            // Moves the bound so that the exact function has `spare` to spare at x.
            let with_spare = |spare: f64| {
                let mut moved = constraint.clone();
                moved.inequalities[0].sum.add(&Linear::term(
                    Quantity::One,
                    crate::constraint::exactly(spare - slack),
                ));
                moved
            };
            let margin = margin(&with_spare(0.0).inequalities[0], &rounding, &network.domain);
            assert!(
                passes(&network, &with_spare(1.5 * margin), &x),
                "{}",
                constraint.text()
            );
            assert!(
                !passes(&network, &with_spare(-1.5 * margin), &x),
                "{}",
                constraint.text()
            );
        }
    }
}

#[test]
fn the_margin_holds_each_term_s_error_bound() {
    let network = by_hand(&[1.0, 2.0], &[(30.0, &[3.0, -1.0], 0.5)]);
    let rounding = Rounding::derive(&network).unwrap();
    let bound = rounding.error_bound();
    let margin = |text| {
        margin(
            &parse(&network, text).inequalities[0],
            &rounding,
            &network.domain,
        )
    };
    let terms = 3.0 * bound.values[0] + 5.0 * bound.jacobian[0][0] + 2.0 * bound.jacobian[0][1];
    assert!((terms..2.0 * terms).contains(&margin("3*y0 >= abs(5*d(y0, x0)) + abs(2*d(y0, x1))")));
    assert!((1.0..1.001).contains(&(margin("increasing(y0, x1)") / bound.jacobian[0][1])));
    // 1000000.03 is 0.03 from the nearest f32, and a sum of that size rounds by as much again.
    assert!((0.06..0.07).contains(&margin("y0 <= 1000000.03")));
    assert_eq!(margin("y0 + d(y0, x0, x1) >= 0"), 0.0);
}

#[test]
fn higher_derivatives_are_not_checked() {
    let network = by_hand(&[1.0], &[]);
    assert!(passes(
        &network,
        &parse(&network, "d(y0, x0, x0) >= 1"),
        &[0.0]
    ));
}

#[test]
fn a_guard_passes_no_point_outside_its_region() {
    let network = by_hand(&[0.0, 0.0], &[]);
    let is_checked = |region: &str, x: [f32; 2]| {
        !passes(
            &network,
            &parse(&network, &format!("y0 >= 1 where {region}")),
            &x,
        )
    };
    // The f32 nearest to 0.1 is above it, and the one nearest to 0.7 below.
    assert!(
        is_checked("x0 >= 0.1", [0.1, 0.0]) && !is_checked("x0 >= 0.1", [0.1f32.next_down(), 0.0])
    );
    assert!(
        !is_checked("x1 <= 0.1", [0.0, 0.1]) && is_checked("x1 <= 0.1", [0.0, 0.1f32.next_down()])
    );
    assert!(!is_checked("x0 >= 0.7", [0.7, 0.0]) && is_checked("x0 <= 0.7", [0.7, 0.0]));
    assert!(
        is_checked("x0 = 0.5 and x1 = -1", [0.5, -1.0])
            && !is_checked("x0 = 0.5 and x1 = -1", [0.5, -0.9])
    );

    let mut random = Random::new(15);
    let region = "0.3*x0 + 0.7*x1 <= 0.11";
    let face = &parse(&network, &format!("y0 >= 1 where {region}")).conditions[0];
    for _ in 0..150 {
        let x0 = random.between(-1.0, 1.0) as f32;
        let on_face = (0.11 - 0.3 * f64::from(x0)) / 0.7;
        let x = [x0, (on_face + random.between(-2e-8, 2e-8)) as f32];
        assert!(
            !is_checked(region, x) || At::new(&network, &x.map(f64::from), 0).form(face) >= big(0)
        );
        assert!(is_checked(region, [x0, (on_face - 1e-6) as f32]));
    }
}

#[test]
fn a_guard_that_could_overflow_passes_nothing() {
    let mut network = by_hand(&[0.0, 0.0], &[]);
    network.domain = vec![[-3e38, 3e38]; 2];
    assert!(passes(
        &network,
        &parse(&network, "y0 >= 1 where x0 + x1 >= 1"),
        &[0.0, 0.0]
    ));
}
