use crate::network::{Network, Random};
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

/// The steps one at a time, as [`Operation`] documents them.
fn interpret(steps: &[Step], point: &Evaluation<2, 2>) -> Option<u8> {
    let (mut sum, mut floor, mut outside) = (0.0f32, 0.0f32, false);
    for step in steps {
        let (row, column) = (usize::from(step.row), usize::from(step.column));
        match step.operation {
            Operation::CONSTANT => sum += step.factor,
            Operation::INPUT => sum += step.factor * point.inputs[column],
            Operation::VALUE => sum += step.factor * point.values[row],
            Operation::SLOPE => sum += step.factor * point.jacobian[row][column],
            Operation::ONLY_IF => (sum, outside) = (0.0, outside || sum < 0.0),
            Operation::SUBTRACT_ABS => (sum, floor) = (0.0, floor + sum.abs()),
            _ if outside || sum >= floor => (sum, floor, outside) = (0.0, 0.0, false),
            _ => return Some(step.row),
        }
    }
    None
}

#[test]
fn any_order_of_steps_gives_what_is_documented() {
    let operations = [
        Operation::CONSTANT,
        Operation::INPUT,
        Operation::VALUE,
        Operation::SLOPE,
        Operation::ONLY_IF,
        Operation::SUBTRACT_ABS,
        Operation::REQUIRE,
    ];
    let (point, mut random, mut violations) = (point(), Random(4), 0);
    let mut below = |end: u8| random.between(0.0, end.into()) as u8 % end;
    for _ in 0..50_000 {
        let steps = (0..below(14)).map(|_| {
            let operation = operations[usize::from(below(7))];
            step(operation, below(2), below(2), f32::from(below(7)) - 3.0)
        });
        let steps: Vec<Step> = steps.collect();
        let expected = interpret(&steps, &point);
        assert_eq!(violated(&steps, &point), expected, "{steps:?}");
        violations += usize::from(expected.is_some());
    }
    assert!((5_000..45_000).contains(&violations), "{violations}");
}
