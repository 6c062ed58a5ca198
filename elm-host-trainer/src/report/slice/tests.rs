use super::bounds::Bounds;
use super::line::Line;
use crate::report::rule::{Form, Rule};
use celm_proof::constraint::{Derivative, MAX_ORDER};
use celm_proof::model::Model;

const THROUGH: [f64; 2] = [0.25, 1.5];
const PLACES: [f64; 4] = [0.0, 0.3, 0.6, 1.0];

fn model() -> Model {
    let json = r#"{"inputs": ["a", "b"], "outputs": ["y", "z"], "domain": [[0, 1], [0, 5]],
        "hidden_weights": [[1.5, -2.0], [-3.0, 0.5]], "hidden_bias": [2.3, 0.4],
        "output_weights": [[4.0, 1.0], [-2.0, 3.0]], "linear_weights": [[0.5, 0.1], [-1.0, 0.25]],
        "output_bias": [1.0, -2.0]}"#;
    Model::import_json(json).unwrap().model
}

fn rules(model: &Model, text: &str) -> Vec<Rule> {
    Rule::all_of(&model.parse_constraint(text).unwrap()).collect()
}

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs().max(1.0),
        "{found} is not {expected}"
    );
}

#[test]
fn each_order_is_the_slope_of_the_one_below() {
    const STEP: f64 = 1e-5;
    let model = model();
    let curve = |along: &[usize], input: usize, shift: f64| {
        let places = [THROUGH[input] + shift];
        Line::new(&model, &THROUGH, input, &places).curve(&Form::of(Derivative::new(1, along)))[0]
    };
    assert_close(curve(&[], 0, 0.0), model.value(1, &THROUGH), 1e-12);
    let along = [0, 1, 0, 0, 1, 0, 1, 0];
    for order in 0..MAX_ORDER {
        let (lower, input) = (&along[..order], along[order]);
        let difference = (curve(lower, input, STEP) - curve(lower, input, -STEP)) / (2.0 * STEP);
        assert_close(curve(&along[..=order], input, 0.0), difference, 1e-6);
    }
}

#[test]
fn a_rule_is_solved_for_each_of_its_terms() {
    let model = model();
    let rule = &rules(&model, "2*d(y, a) >= abs(4*d(y, b) - z) + 3*a - 50")[0];
    let line = Line::new(&model, &THROUGH, 0, &PLACES);
    let bounds = |along: usize| {
        let mut bounds = Bounds::none(PLACES.len());
        bounds.tighten(&line, rule, &Derivative::new(0, &[along]), |point| {
            point > 0
        });
        bounds
    };
    let (own, cross, room) = (bounds(0), bounds(1), line.room(rule));
    assert!(own.lower_bound[0].is_nan() && own.upper_bound.iter().all(|y| y.is_nan()));
    for (point, &a) in PLACES.iter().enumerate().skip(1) {
        let x = [a, THROUGH[1]];
        let (along_a, along_b, z) = (
            model.slope(0, 0, &x),
            model.slope(0, 1, &x),
            model.value(1, &x),
        );
        let smaller = (4.0 * along_b - z).abs() + 3.0 * a - 50.0;
        assert_close(room[point], 2.0 * along_a - smaller, 1e-12);
        assert_close(own.lower_bound[point], smaller / 2.0, 1e-12);
        let spare = 2.0 * along_a - 3.0 * a + 50.0;
        assert_close(cross.lower_bound[point], (z - spare) / 4.0, 1e-12);
        assert_close(cross.upper_bound[point], (z + spare) / 4.0, 1e-12);
    }
}

#[test]
fn a_rule_applies_only_where_the_line_crosses_its_region() {
    let model = model();
    let stretch = |region: &str| {
        rules(&model, &format!("y >= 0 {region}"))[0].stretch(&THROUGH, 0, model.domain())
    };
    assert_eq!(stretch(""), Some([0.0, 1.0]));
    assert_eq!(
        stretch("where a >= 0.125 and a + b <= 2"),
        Some([0.125, 0.5])
    );
    assert_eq!(stretch("where a = 0.5 and b = 1.5"), Some([0.5, 0.5]));
    assert_eq!(stretch("where b >= 2"), None);
    assert_eq!(stretch("where a + b >= 3"), None);
}

#[test]
fn a_region_is_outlined_by_its_corners() {
    let model = model();
    let rule = &rules(&model, "y >= 0 where a + b <= 2 and b >= 1.5")[0];
    let corners = rule.outline(&THROUGH, [0, 1], model.domain());
    let rounded = |x: f64| (x * 1e4).round() / 1e4;
    let corners: Vec<_> = corners
        .into_iter()
        .map(|(a, b)| (rounded(a), rounded(b)))
        .collect();
    assert_eq!(corners, [(0.5, 1.5), (0.0, 2.0), (0.0, 1.5)]);
}
