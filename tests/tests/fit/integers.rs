//! The integer formats of the real tasks: their bounds, the tables' size, and that none steps back.

use celm_integer::fixed::Fixed;
use celm_tests::tasks;
use elm_host_trainer::Model;
use elm_host_trainer::integer::{Format, IntegerModel, Options, Status};
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};
use rand::{Rng, SeedableRng};

const PAIRS: usize = 10_000_000;

fn trained(task: &str) -> Model {
    let spec = Spec::load(tasks().join(task).join("spec.toml")).unwrap();
    train(&spec, &TrainOptions::default()).unwrap().model
}

fn check_fixed(model: &Model) {
    let fixed = Fixed::new(model, &celm_integer::counts::inputs(model, &[]).unwrap()).unwrap();
    assert!(fixed.is_proved());
    let outputs = &celm_integer::Kernel::interface(&fixed).outputs;
    for (place, [low, high]) in model.output_range().into_iter().enumerate() {
        let arithmetic = fixed.arithmetic_errors()[place] / (high - low);
        let whole = outputs[place].error_bound / (high - low);
        println!(
            "{}: {arithmetic:.1e} and {whole:.1e} of the range",
            model.outputs()[place].name
        );
        assert!(arithmetic < 5e-4 && whole < 2e-3);
    }
}

/// `directions` are the output, the input and the sign of each that the spec asks for.
fn check_table(model: &Model, max_bytes: usize, directions: &[(usize, usize, i64)]) {
    let table = IntegerModel::new(model, Format::Table, &Options::default()).unwrap();
    println!("{} bytes, {:?}", table.data_bytes(), table.constraints());
    assert!(table.data_bytes() <= max_bytes);
    assert!(matches!(
        table.constraints()[0],
        Status::Exact | Status::Direction(Some(_))
    ));
    for (output, [low, high]) in table.outputs().iter().zip(model.output_range()) {
        assert!(output.error_bound <= 1e-3 * (high - low));
    }

    let inputs = table.inputs().len();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let (mut x, mut place) = (vec![0; inputs], vec![0.0; inputs]);
    for pair in 0..if inputs == 1 { 1 << 16 } else { PAIRS } {
        let (output, along, sign) = directions[pair % directions.len()];
        // Half of the pairs are neighbours, and the others are up to the whole range apart.
        let step = if inputs == 1 || random.random() {
            1
        } else {
            random.random::<u16>() >> random.random_range(0..16)
        };
        for (k, input) in table.inputs().iter().enumerate() {
            x[k] = if inputs == 1 {
                pair as u16
            } else {
                random.random()
            };
            place[k] = input.quantity(x[k]);
        }
        let (count, scale) = (table.counts(&x).unwrap()[output], table.outputs()[output]);
        let error = scale.quantity(count) - model.value(output, &place);
        assert!(error.abs() <= scale.error_bound, "{error} at {x:?}");
        x[along] = x[along].saturating_add(step);
        let rise = i64::from(table.counts(&x).unwrap()[output]) - i64::from(count);
        assert!(sign * rise >= 0, "a step back before {x:?}");
    }
}

#[test]
#[ignore = "needs CELM_DATA"]
fn battery() {
    let model = &trained("battery");
    check_fixed(model);
    check_table(model, 600, &[(0, 0, 1)]);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn thermocouple() {
    let model = &trained("thermocouple");
    check_fixed(model);
    check_table(model, 120, &[(0, 0, 1)]);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn thermistor() {
    check_table(&trained("thermistor"), 300, &[(0, 0, -1)]);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn membrane() {
    let model = &trained("membrane");
    check_fixed(model);
    check_table(model, 1400, &[(0, 0, 1), (0, 1, 1)]);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn bha_simulated() {
    let model = &trained("bha-simulated");
    check_fixed(model);
    check_table(model, 32_767, &[(0, 0, 1), (1, 1, 1), (2, 2, 1)]);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn bellows_and_auto_mpg() {
    check_fixed(&trained("bellows"));
    check_fixed(&trained("auto-mpg"));
}
