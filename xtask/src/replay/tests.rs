//! The emulated STM32 against the host. At 3 by 3, that is the assembly against its safe twin.

use super::*;
use celm_harness::networks::{import, random};
use elm_embedded::{Activation, LoadError};
use elm_host_trainer::predict::Predictor;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};
use std::sync::LazyLock;

static ELF: LazyLock<PathBuf> = LazyLock::new(|| celm_harness::build("replay", &[]).unwrap());

/// Points for a domain of ±1: inside, on its faces, just outside, far outside, tiny, and NaN.
pub fn hard_points(inputs: usize, count: usize) -> Vec<f32> {
    let special = [0.0, 1.0, 1f32.next_up(), 1e30, f32::INFINITY, 1e-40];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let numbers = (0..count * inputs).map(|_| match special.get(random.random_range(0..40)) {
        Some(number) => number * if random.random() { 1.0 } else { -1.0 },
        None => random.random_range(-1.0..1.0),
    });
    numbers.chain(vec![f32::NAN; inputs]).collect()
}

/// One neuron whose argument, in table steps, is 256·x. Its points lie at and beside each joint.
pub fn every_joint() -> (Model, Vec<f32>) {
    let mut weights = random(1, 1, 1, 1.0);
    (weights["hidden_weights"], weights["hidden_bias"]) = (json!([[32]]), json!([0]));
    let joints = (-260..=260i16).map(|half_steps| f32::from(half_steps) / 512.0);
    let points = joints.flat_map(|x| [x.next_down(), x, x.next_up()]);
    (
        import(&weights, Activation::Table).unwrap(),
        points.collect(),
    )
}

/// Models with log scales on some inputs and outputs, and points over all of f32's range.
pub fn with_log_scales() -> Vec<(Model, Vec<f32>)> {
    let cases = [
        (1, 1, json!(["x1"]), json!([]), 1.0),
        (2, 1, json!([]), json!(["y1"]), 1.0),
        (3, 3, json!(["x1", "x3"]), json!(["y2", "y3"]), 0.3),
        (12, 12, json!(["x12"]), json!(["y12"]), 0.3),
        // This exponential runs through its whole range, and past both ends.
        (1, 1, json!(["x1"]), json!(["y1"]), 1.2),
    ];
    let case = |(inputs, outputs, log_inputs, log_outputs, slope): (_, _, Value, Value, f64)| {
        let (mut weights, mut points) =
            (random(inputs, 9, outputs, 0.2), hard_points(inputs, 2000));
        for input in 0..inputs {
            if log_inputs
                .as_array()
                .unwrap()
                .contains(&weights["inputs"][input])
            {
                weights["domain"][input] = json!([1.2e-38, 1e37]);
                let column = points.iter_mut().skip(input).step_by(inputs);
                let ordinary = column.filter(|x| x.is_normal() && x.abs() < 1.0);
                // The small powers reach the arguments near 1 too.
                ordinary.for_each(|x| *x = (88.0 * x.powi(3)).exp());
            }
        }
        weights["linear_weights"] = json!(vec![vec![slope; inputs]; outputs]);
        (weights["log_inputs"], weights["log_outputs"]) = (log_inputs, log_outputs);
        (import(&weights, Activation::Table).unwrap(), points)
    };
    cases.into_iter().map(case).collect()
}

pub fn assert_same_bits(model: &Model, points: &[f32], printed: &[u8]) {
    let bits = |p: Prediction| (to_bytes(&p.values), to_bytes(&p.jacobian), p.clamped);
    let (predictor, found) = (
        Predictor::new(model).unwrap(),
        decode(model, printed).unwrap(),
    );
    let points = points.chunks(model.inputs().len());
    assert_eq!(found.len(), points.len());
    assert!(found.iter().any(Option::is_some));
    for (x, found) in points.zip(found) {
        let expected = predictor.evaluate(x).ok();
        assert_eq!(
            found.map(bits),
            expected.map(bits),
            "{} neurons at {x:?}",
            model.neurons()
        );
    }
}

fn replay(model: &Model, points: &[f32]) {
    let printed = emulate(&ELF, &image(&model.to_bytes()).unwrap(), points).unwrap();
    assert_same_bits(model, points, &printed);
}

#[test]
fn the_assembly_matches_its_twin_for_every_remainder_of_its_loops() {
    for neurons in (0..=19).chain([32, 300]) {
        let steepness = [0.5, 4.0, 20.0][neurons % 3];
        let model = import(&random(3, neurons, 3, steepness), Activation::Table).unwrap();
        replay(&model, &hard_points(3, 300));
    }
}

#[test]
fn the_assembly_matches_its_twin_at_every_joint_and_far_past_the_table() {
    let (model, points) = every_joint();
    replay(&model, &points);
    for steepness in [1e4, 1e12, 1e30] {
        let model = import(&random(3, 23, 3, steepness), Activation::Table).unwrap();
        replay(&model, &hard_points(3, 300));
    }
}

#[test]
fn every_shape_up_to_the_limits_matches_with_both_activations() {
    for activation in [Activation::Table, Activation::Micromath] {
        for (inputs, neurons, outputs) in [(1, 5, 1), (2, 300, 3), (7, 32, 1), (12, 4096, 12)] {
            let model = import(&random(inputs, neurons, outputs, 6.0), activation).unwrap();
            replay(&model, &hard_points(inputs, 10 + 10_000 / neurons));
        }
    }
}

#[test]
fn log_scales_match() {
    for (model, points) in with_log_scales() {
        replay(&model, &points);
    }
}

fn assert_same_text(model: &Model, data: Source) -> predict::Summary {
    let mut options = predict::Options::default();
    (options.jacobian, options.flags) = (true, true);
    let (mut host, mut device) = (Vec::new(), Vec::new());
    let expected = predict::write_csv(model, data.clone(), &options, &mut host).unwrap();
    let summary = write_csv(model, data, &options, &mut device).unwrap();
    assert_eq!(str::from_utf8(&device), str::from_utf8(&host));
    assert_eq!(summary.warnings(), expected.warnings());
    summary
}

#[test]
fn the_text_is_that_of_predict_with_unreadable_and_clamped_rows() {
    let model = import(&random(2, 9, 2, 3.0), Activation::Table).unwrap();
    let rows = "0.1,0.2\n,0.3\n7,-1e300\nNaN,0\n0.5,0.25\n".repeat(1000);
    let data = Source::bytes("data.csv", format!("x2,x1\n{rows}").into_bytes());
    let summary = assert_same_text(&model, data);
    assert_eq!(
        (summary.rows, summary.empty, summary.clamped),
        (5000, 2000, 1000)
    );
}

#[test]
#[ignore = "needs CELM_DATA"]
fn models_of_real_data_give_the_text_of_predict() {
    let folder = celm_tests::tasks();
    for task in ["membrane", "bellows", "bha-simulated"] {
        let task = folder.join(task);
        let spec = Spec::load(task.join("spec.toml")).unwrap();
        let model = train(&spec, &TrainOptions::default()).unwrap().model;
        assert!(model.is_proved());
        assert!(assert_same_text(&model, task.join("test.csv").into()).rows > 100);

        // From one width below the domain to one above it.
        let names: Vec<&str> = model.inputs().iter().map(|x| x.name.as_str()).collect();
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        let mut around =
            |&[low, high]: &[f64; 2]| low + (high - low) * random.random_range(-1.0..2.0);
        let rows = (0..500).map(|_| model.domain().iter().map(&mut around).collect::<Vec<_>>());
        assert!(assert_same_text(&model, Source::rows(&names, rows)).clamped > 100);
    }
}

#[test]
fn device_and_host_refuse_a_bad_file_for_the_same_reason() {
    let file = import(&random(2, 9, 2, 3.0), Activation::Table)
        .unwrap()
        .to_bytes();
    let changed = |place: usize, mask: u8| {
        let mut file = file.clone();
        file[place] ^= mask;
        file
    };
    let cases = [
        (changed(100, 0x10), LoadError::Damaged),
        (changed(4, 0x03), LoadError::UnknownVersion(2)),
        (changed(11, 0x40), LoadError::Truncated),
        (changed(0, 0x01), LoadError::NotAModel),
        (vec![0xFF; 1024], LoadError::Erased),
    ];
    for (bytes, cause) in cases {
        let on_device = emulate(&ELF, &bytes, &[0.0; 2]).unwrap_err().to_string();
        let on_host = Model::from_bytes(&bytes).unwrap_err().to_string();
        for complaint in [on_device, on_host] {
            assert!(complaint.contains(&cause.to_string()), "{complaint}");
        }
    }
}
