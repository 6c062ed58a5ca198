//! Clauses 2 and 3, observed on the device's kernel.

use crate::{EXAMPLE, train_segment};
use celm_tests::reference::Reference;
use elm_host_trainer::Model;
use elm_host_trainer::predict::Predictor;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// An f32 point of the domain. Some lie on faces and corners.
fn point(model: &Model, random: &mut ChaCha8Rng) -> Vec<f32> {
    let along = |&[low, high]: &[f64; 2]| {
        (low + random.random_range(-0.1..1.1) * (high - low)).clamp(low, high) as f32
    };
    model.domain().iter().map(along).collect()
}

fn assert_within_bound(model: &Model, points: usize) {
    let (kernel, reference) = (
        Predictor::new(model).unwrap(),
        Reference::from_json(&model.to_json()),
    );
    let (bound, mut random) = (model.error_bound().unwrap(), ChaCha8Rng::seed_from_u64(0));
    let mut closest = 0f64;
    for _ in 0..points {
        let x = point(model, &mut random);
        let (result, wide) = (
            kernel.evaluate(&x).unwrap(),
            x.iter().map(|&x| f64::from(x)).collect::<Vec<_>>(),
        );
        for (output, slopes) in result.jacobian.chunks(x.len()).enumerate() {
            let error = |computed: f32, along: &[usize]| {
                (f64::from(computed) - reference.derivative(output, along, &wide)).abs()
            };
            closest = closest.max(error(result.values[output], &[]) / bound.values[output]);
            for (input, &slope) in slopes.iter().enumerate() {
                assert!(
                    error(slope, &[input]) <= bound.jacobian[output][input],
                    "at {x:?}"
                );
            }
        }
    }
    println!(
        "{}: the worst error is {closest:.2} of the bound",
        model.outputs()[0].name
    );
    assert!((0.005..=1.0).contains(&closest), "{closest}");
}

#[test]
fn the_simulated_segment_stays_within_the_bound() {
    assert_within_bound(&EXAMPLE.model, 20_000);
    let cancelling = "[model]\nkeep = 'all'\nridge = 1e-5\nactivation = 'micromath'";
    assert_within_bound(
        &train_segment(&["d(p1, l1) >= 100"], cancelling).model,
        1000,
    );
}

#[test]
#[ignore = "needs CELM_DATA"]
fn real_models_stay_within_the_bound() {
    let tasks = celm_tests::tasks();
    for task in ["membrane", "battery", "thermocouple", "bha-simulated"] {
        let spec = Spec::load(tasks.join(task).join("spec.toml")).unwrap();
        assert_within_bound(
            &train(&spec, &TrainOptions::default()).unwrap().model,
            50_000,
        );
    }
}

#[test]
fn a_million_ordered_pairs_never_fall_by_more_than_twice_the_bound() {
    let model = &EXAMPLE.model;
    let device = elm_embedded::Model::<3, 3, 32>::load(&model.to_bytes()).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for pair in 0..1_000_000 {
        let (axis, lower) = (pair % 3, point(model, &mut random));
        // Only between neighbours can rounding outweigh the slope.
        let mut higher = lower.clone();
        higher[axis] = f32::from_bits(lower[axis].to_bits() + (1 << random.random_range(0..20)));
        let [below, above] =
            [lower, higher].map(|x| f64::from(device.values(&x).unwrap().values[axis]));
        assert!(below - above <= 2.0 * model.error_bound().unwrap().values[axis]);
    }
}
