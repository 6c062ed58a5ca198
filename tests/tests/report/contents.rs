//! The page says and draws what training found.

use crate::page::Element;
use crate::{trained, valve};
use elm_host_trainer::Verdict;
use elm_host_trainer::report::render;

const MODEL: &str = "#0b5cad";
const UNCONSTRAINED: &str = "#d97a00";
const BOUND: &str = "#b42318";
const SLOPE_FLOOR: &str = "'d(flow, duty) >= 0.02 where duty <= 70', 'flow <= 1e30'";

fn number(cell: &str) -> f64 {
    cell.split(' ')
        .next()
        .unwrap()
        .replace(',', "")
        .parse()
        .unwrap()
}

fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}

#[test]
fn a_proved_run_has_all_that_a_reviewer_signs() {
    let training = valve(SLOPE_FLOOR);
    let page = Element::report(&training);
    assert_eq!(page.all("strong")[0].text, "proved");

    let rows = page.section("Constraints").unwrap().rows();
    assert_eq!(
        rows.iter().map(|row| [row[2], row[3]]).collect::<Vec<_>>(),
        [["proved", "yes"], ["proved", "no"]]
    );
    for ((row, outcome), constraint) in rows
        .iter()
        .zip(&training.proof.constraints)
        .zip(training.model.constraints())
    {
        assert!(row[1].contains(&outcome.text) && row[1].contains(&constraint.in_words()));
        assert_near(number(row[4]), outcome.slack, 0.01 * outcome.slack);
        assert!(number(row[5]) >= outcome.rounding_margin);
        assert_eq!(number(row[6]), outcome.cells as f64);
    }
    assert!(rows[0][4].ends_with(" L/%"));

    let (errors, row) = (
        &training.errors[0],
        &page.section("Accuracy").unwrap().rows()[0],
    );
    for (cell, error) in row[1..]
        .iter()
        .zip([errors.held_out, errors.unconstrained, errors.linear])
    {
        assert_near(number(cell), error, 0.01 * error);
    }

    let (device, bound) = (
        page.section("On the device").unwrap(),
        training.model.error_bound().unwrap(),
    );
    for (column, bound) in [(1, bound.values[0]), (3, bound.jacobian[0][0])] {
        assert!((bound..1.11 * bound).contains(&number(device.rows()[0][column])));
    }
    assert_eq!(
        number(&device.all("b")[0].text),
        training.model.to_bytes().len() as f64
    );

    let record = &page.section("Record").unwrap().text;
    let spec = &training.model.provenance().unwrap().spec_sha256;
    for fact in [
        &training.model.hash(),
        spec,
        &training.data.sha256,
        &training.data.detected,
        "celm verify model.celm",
    ] {
        assert!(!fact.is_empty() && record.contains(fact), "{fact}");
    }
    assert!(
        page.section("The guarantee and its limits").is_some()
            && page.section("Sign-off").is_some()
    );
    assert!(page.section("Where it failed").is_none());
    // The data stops at 80 of 100.
    assert!(
        page.section("The domain and the data")
            .unwrap()
            .text
            .contains("No data in 6 of 30")
    );
}

#[test]
fn curves_bounds_and_dots_stand_where_the_axes_say() {
    let training = valve(SLOPE_FLOOR);
    let page = Element::report(&training);
    let plots = page.section("Values and slopes").unwrap().all("svg");
    for (colour, model) in [
        (MODEL, &training.model),
        (UNCONSTRAINED, &training.unconstrained),
    ] {
        let (values, slopes) = (plots[0].plotted(colour), plots[1].plotted(colour));
        assert!(values.len() > 50 && slopes.len() > 50);
        for (duty, flow) in values {
            assert_near(flow, model.value(0, &[duty]), 0.1);
        }
        for (duty, slope) in slopes {
            assert_near(slope, model.slope(0, 0, &[duty]), 0.01);
        }
    }
    let floor = plots[1].plotted(BOUND);
    floor
        .iter()
        .for_each(|&(_, slope)| assert_near(slope, 0.02, 0.003));
    assert_near(floor[0].0, 0.0, 0.3);
    assert_near(floor[floor.len() - 1].0, 70.0, 0.3);
    assert!(
        plots[0].plotted(BOUND).is_empty() && page.text.contains("near 1e30, is off the scale")
    );

    let residuals = page.section("Accuracy").unwrap().all("svg")[1].plotted(MODEL);
    assert_eq!(residuals.len(), 150);
    for ((duty, residual), (x, y)) in residuals
        .into_iter()
        .zip(training.sample.inputs.iter().zip(&training.sample.outputs))
    {
        assert_near(duty, x[0], 0.3);
        assert_near(residual, y[0] - training.model.value(0, x), 0.02);
    }
}

#[test]
fn a_slice_goes_through_the_tightest_point() {
    let spec = "inputs = ['a', 'b', 'c']\noutputs = ['y']\nmodel = { neurons = 40, keep = 8 }\n\
                constraints = ['d(y, a) >= abs(d(y, b)) + 0.5']";
    let training = trained(spec, 200, |random| {
        let (a, b, c) = (random(), random(), random());
        vec![a, b, c, a + a * a * c + b * b]
    });
    let (page, outcome) = (Element::report(&training), &training.proof.constraints[0]);
    let plots = page
        .section("Where each constraint is tightest")
        .unwrap()
        .all("svg");
    assert_eq!(plots.len(), 3);
    let curve = plots[0].plotted(MODEL);
    let highest = curve.iter().map(|point| point.1).fold(0.5, f64::max);
    assert!(curve.len() > 50);
    for (a, margin) in curve {
        let x = [a, outcome.near[1], outcome.near[2]];
        let expected = training.model.slope(0, 0, &x) - training.model.slope(0, 1, &x).abs() - 0.5;
        assert_near(margin, expected, 0.03 * highest);
    }
}

#[test]
fn an_infeasible_run_names_the_conflict_and_cannot_be_signed() {
    let training = valve("'flow <= 100', 'flow >= 5', 'increasing(flow, duty)', 'flow <= 4'");
    assert_eq!(training.proof.verdict, Verdict::Infeasible);
    let page = Element::report(&training);
    let listed = page.section("Where it failed").unwrap().all("li");
    let listed: Vec<_> = listed
        .iter()
        .map(|entry| (entry.attribute("value"), &*entry.children[0].text))
        .collect();
    assert_eq!(listed, [("2", "flow >= 5"), ("4", "flow <= 4")]);
    let verdicts: Vec<_> = page
        .section("Constraints")
        .unwrap()
        .rows()
        .iter()
        .map(|row| row[2])
        .collect();
    assert_eq!(
        verdicts,
        ["not proved", "in conflict", "not proved", "in conflict"]
    );
    let bounds = page.section("The conflict").unwrap().all("svg")[0].plotted(BOUND);
    for bound in [4.0, 5.0] {
        assert!(bounds.iter().any(|(_, flow)| (flow - bound).abs() < 0.1));
    }
    assert!(page.section("Sign-off").is_none() && !page.text.contains(&training.model.hash()));
}

#[test]
fn an_undecided_run_says_where_and_why() {
    let training = valve("'3 <= flow <= 3 where duty >= 50'");
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    let page = Element::report(&training);
    let (failure, outcome) = (
        &page.section("Where it failed").unwrap().text,
        &training.proof.constraints[0],
    );
    assert!(failure.contains(&outcome.text));
    assert_eq!(
        failure
            .matches(&outcome.reason.as_ref().unwrap().replace('`', ""))
            .count(),
        1
    );
    assert_near(
        number(failure.split("duty = ").nth(1).unwrap()),
        outcome.near[0],
        0.1,
    );
    assert!(page.section("Sign-off").is_none() && !page.text.contains("celm verify"));
}

#[test]
fn every_warning_is_shown_and_counted() {
    let mut training = valve("'decreasing(flow, duty)'");
    assert!(!training.warnings.is_empty());
    training
        .data
        .warnings
        .push("log.csv: skipped 1 unreadable row:\n  line 7: empty".into());
    let page = Element::report(&training);
    let shown = page.section("Warnings").unwrap().all("li");
    assert_eq!(shown.len(), training.warnings.len() + 1);
    assert!(
        shown[0]
            .text
            .contains(&training.warnings[0].message.replace('`', "")[1..])
    );
    assert_eq!(shown[shown.len() - 1].text, training.data.warnings[0]);
    assert_eq!(
        page.all("a")[0].text,
        format!("See {} warnings.", shown.len())
    );
}

#[test]
fn the_same_run_gives_the_same_bytes() {
    assert!(render(&valve(SLOPE_FLOOR)) == render(&valve(SLOPE_FLOOR)));
}
