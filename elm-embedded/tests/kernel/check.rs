use crate::network::Network;
use elm_embedded::check::{self, Operation, Step};
use elm_embedded::{Activation, Evaluation};

fn point() -> Evaluation<2, 2> {
    let model = Network::random((2, 0, 2), Activation::Table, 0.0).load();
    let mut point = model.evaluate(&[1.0, 2.0]).unwrap();
    point.values = [10.0, 20.0];
    point.jacobian = [[7.0, -3.0], [4.0, 5.0]];
    point
}

fn step(operation: Operation, row: u8, column: u8, factor: f32) -> Step {
    Step {
        operation,
        row,
        column,
        factor,
    }
}

fn constant(factor: f32) -> Step {
    step(Operation::CONSTANT, 0, 0, factor)
}

fn require(constraint: u8) -> Step {
    step(Operation::REQUIRE, constraint, 0, 0.0)
}

fn violated(steps: &[Step], point: &Evaluation<2, 2>) -> Option<u8> {
    let violation = check::run(steps, point).err();
    violation.map(|violation| violation.constraint)
}

#[test]
fn each_term_reads_its_own_number_and_equality_passes() {
    let terms = [
        (step(Operation::INPUT, 0, 1, 3.0), 6.0f32),
        (step(Operation::VALUE, 1, 0, -1.0), -20.0),
        (step(Operation::SLOPE, 0, 1, 2.0), -6.0),
        (step(Operation::SLOPE, 1, 0, 2.0), 8.0),
    ];
    for (term, value) in terms {
        let at_least = |floor: f32| violated(&[term, constant(-floor), require(4)], &point());
        assert_eq!(
            (at_least(value), at_least(value.next_up())),
            (None, Some(4))
        );
    }
}

#[test]
fn abs_counts_against_the_sum_whatever_its_sign() {
    let abs = step(Operation::SUBTRACT_ABS, 0, 0, 0.0);
    let slope = |row, column| step(Operation::SLOPE, row, column, 1.0);
    for (margin, answer) in [(0.0, None), (0.5, Some(0))] {
        let floor = [slope(0, 1), abs, slope(1, 0), abs];
        let steps = [&floor[..], &[slope(0, 0), constant(-margin), require(0)]].concat();
        assert_eq!(violated(&steps, &point()), answer);
    }
}

#[test]
fn a_region_includes_its_edge_and_excuses_only_its_own_inequality() {
    for (edge, answer) in [(1.0, 0), (1.0f32.next_up(), 1)] {
        let input = step(Operation::INPUT, 0, 0, 1.0);
        let region = [input, constant(-edge), step(Operation::ONLY_IF, 0, 0, 0.0)];
        let false_twice = [constant(-1.0), require(0), constant(-1.0), require(1)];
        let steps = [&region[..], &false_twice].concat();
        assert_eq!(violated(&steps, &point()), Some(answer));
    }
}

#[test]
fn nan_and_an_index_past_the_shape_fail() {
    let value = |row| [step(Operation::VALUE, row, 0, 1.0), require(0)];
    let mut point = point();
    point.values[0] = f32::NAN;
    assert_eq!(
        [0, 1, 2].map(|row| violated(&value(row), &point)),
        [Some(0), None, Some(0)]
    );
}
