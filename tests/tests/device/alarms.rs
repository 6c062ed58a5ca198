//! The on-line check raises no false alarm, and does raise a true one.

use crate::bench::{Bench, MIDDLE, rig_file};
use crate::models;
use elm_embedded::ModelFile;
use elm_embedded::control::{State, Trip};
use elm_host_trainer::{Model, VerifyOptions, verify};
use rand::{Rng, SeedableRng};

type Loaded = elm_embedded::Model<3, 3, 32>;

/// The example, with a bound on `expression` that is proved with almost nothing to spare.
fn barely_proved(expression: &str, mut holds: f64, mut fails: f64) -> Model {
    let mut tightest = None;
    for _ in 0..16 {
        let (mut options, middle) = (VerifyOptions::default(), (holds + fails) / 2.0);
        options.constraints = vec![expression.replace('#', &middle.to_string())];
        options.renew = true;
        match verify(&models::EXAMPLE, &options).unwrap().model {
            Some(model) => (holds, tightest) = (middle, Some(model)),
            None => fails = middle,
        }
    }
    tightest.unwrap()
}

#[test]
fn a_million_random_points_on_each_proved_model_raise_no_false_alarm() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for model in [
        models::EXAMPLE.clone(),
        barely_proved("d(p2, l2) >= #", 2000.0, 8000.0),
        barely_proved("p1 + p3 <= # where l1 + l2 <= 0.5", 4000.0, 0.0),
    ] {
        let loaded = Loaded::load(&model.to_bytes()).unwrap();
        for _ in 0..1_000_000 {
            // Reaching past the domain puts many points on its faces, edges and corners.
            let x = [(); 3].map(|()| random.random_range(0.14..0.34));
            assert_eq!(
                loaded.check(&loaded.evaluate(&x).unwrap()),
                Ok(()),
                "at {x:?}"
            );
        }
    }
}

#[test]
fn a_model_that_slopes_the_wrong_way_trips_before_it_drives_a_valve() {
    let mut bench = Bench::new(&rig_file(3, &[]), None);
    bench
        .controller
        .load(&ModelFile::parse(&models::wrong_slope()).unwrap())
        .unwrap();
    bench.controller.move_to(MIDDLE).unwrap();
    bench.run(1);
    assert_eq!(
        bench.controller.state(),
        State::Tripped(Trip::Constraint(2))
    );
    assert!(bench.is_safe());
}

#[test]
fn far_and_near_outside_the_domain_is_clamped_flagged_and_finite() {
    let mut steep = models::plane(3);
    // These pre-activations reach ±1e4 at the ends of the domain.
    steep["hidden_weights"] = serde_json::json!([[125_000, 0, 0], [0, -125_000, 0]]);
    steep["hidden_bias"] = serde_json::json!([-30_000, 30_000]);
    steep["output_weights"] = serde_json::json!([[5, 0], [0, -5], [0, 0]]);
    for model in [models::EXAMPLE.clone(), models::proved(&steep, 2000)] {
        let loaded = Loaded::load(&model.to_bytes()).unwrap();
        let [low, high] = model.domain()[0].map(|end| end as f32);
        for corner in 0..8 {
            let pick = |low, high| [0, 1, 2].map(|i| if corner >> i & 1 == 0 { low } else { high });
            let inside = loaded.evaluate(&pick(low, high)).unwrap();
            assert!(!inside.clamped && loaded.check(&inside).is_ok());
            assert!(
                inside
                    .values
                    .iter()
                    .chain(inside.jacobian.as_flattened())
                    .all(|v| v.is_finite())
            );
            for x in [pick(low.next_down(), high.next_up()), pick(-1e30, 1e30)] {
                let outside = loaded.evaluate(&x).unwrap();
                assert!(outside.clamped);
                assert_eq!(
                    (outside.values, outside.jacobian),
                    (inside.values, inside.jacobian)
                );
            }
        }
    }
}
