//! The inverse against the exact function, and memory and inverse in C against the host.

use super::memory::backlash;
use elm_embedded::ModelFile;
use elm_embedded::inverse::{Inverse, MAX_EVALUATIONS};
use elm_host_trainer::predict::{Predictor, Solver, State};
use elm_host_trainer::{Model, VerifyOptions, c_export, verify};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use std::process::Command;

/// Nearly flat below x = 0.3 like a valve's dead band, and falling with r, which has a log scale.
fn valve(constraints: &[&str]) -> Model {
    let network = json!({
        "inputs": ["x", "r"], "outputs": ["y"], "log_inputs": ["r"], "domain": [[-1, 1], [1e-6, 1e6]],
        "hidden_weights": [[30, 0], [8, 0]], "hidden_bias": [-12, -6], "output_weights": [[4, 9]],
        "linear_weights": [[0.001, -0.25]], "output_bias": [0],
    });
    let mut options = VerifyOptions::default();
    options.constraints = constraints.iter().map(|&text| text.to_owned()).collect();
    options.renew = true;
    let imported = Model::import_json(&network.to_string()).unwrap().model;
    verify(&imported, &options).unwrap().model.unwrap()
}

const DIRECTIONS: [&str; 2] = ["increasing(y, x)", "d(y, log(r)) <= -0.2"];

#[test]
fn the_exact_function_meets_the_target_within_the_stated_error() {
    let (model, mut rng) = (valve(&DIRECTIONS), ChaCha8Rng::seed_from_u64(0));
    let bound = model.error_bound().unwrap().values[0];
    for (input, name) in ["x", "r"].into_iter().enumerate() {
        let (solver, mut reached) = (Solver::new(&model, name, None).unwrap(), 0);
        for _ in 0..2000 {
            let x = [
                rng.random_range(-1.0..1.0),
                10_f32.powf(rng.random_range(-6.0..6.0)),
            ];
            let target = rng.random_range(-5.0..18.0);
            let solution = solver.solve(&State::default(), &x, target).unwrap();
            let miss = |value: f64| {
                let mut x = x.map(f64::from);
                x[input] = value;
                model.value(0, &x) - f64::from(target)
            };
            if solution.clamped {
                let [near, far] = model.domain()[input];
                let [near, far] = if near == f64::from(solution.input) {
                    [near, far]
                } else {
                    [far, near]
                };
                assert!(
                    near == f64::from(solution.input)
                        && miss(near) * miss(far) > 0.0
                        && miss(near).abs() < miss(far).abs()
                );
            } else {
                let [a, b] =
                    [solution.input.next_down(), solution.input.next_up()].map(|x| miss(x.into()));
                assert!(a.min(b) <= bound && a.max(b) >= -bound, "{a} {b}");
                reached += 1;
            }
        }
        assert!((300..1700).contains(&reached), "{reached}");
    }
}

#[test]
fn the_number_of_evaluations_is_bounded() {
    let bytes = valve(&DIRECTIONS).to_bytes();
    let inverse = Inverse::new(&ModelFile::parse(&bytes).unwrap(), 0, 0).unwrap();
    for target in [0.0, 1e-40, -1e-20, 0.3, 1.0] {
        let mut count = 0;
        let identity = |x: &[f32]| {
            count += 1;
            Ok(([x[0]], false))
        };
        let solution = inverse
            .solve_with::<2, 1>(&[0.0; 2], target, identity)
            .unwrap();
        assert!(solution.input == target && !solution.clamped && count <= MAX_EVALUATIONS);
    }
}

#[test]
fn only_a_sign_that_is_proved_everywhere_is_a_direction() {
    for (constraint, is_direction) in [
        ("0.0005 <= d(y, x) <= 100", true),
        ("-2*d(y, x) <= 0", true),
        ("d(y, x) >= 0.001*abs(d(y, log(r)))", true),
        ("increasing(y, x) where x >= -5", true),
        ("increasing(y, x) where x >= 0", false),
        ("d(y, x) >= -0.001", false),
        ("d(y, x) <= 100", false),
        ("d(y, x) >= d(y, log(r))", false),
        ("abs(d(y, x)) <= 100", false),
        ("decreasing(y, r)", false),
    ] {
        let solver = Solver::new(&valve(&[constraint]), "x", None);
        assert_eq!(solver.is_ok(), is_direction, "{constraint}");
    }
}

/// Reads lines of three hexadecimal floats: x, the other input and a target.
const DRIVER: &str = r#"
#include "model.h"
#include <stdio.h>
#include <string.h>
static void show(float number) { unsigned bits; memcpy(&bits, &number, 4); printf("%x ", bits); }
int main(void) {
    unsigned bits[3];
    float x[3], y[1], slopes[1][2];
#if CELM_MEASURED_INPUTS < CELM_INPUTS
    celm_state state;
    celm_reset(&state);
#define STATE &state,
#define EVALUATE celm_advance
#else
#define STATE
#define EVALUATE celm_evaluate
#endif
    while (scanf("%x %x %x", &bits[0], &bits[1], &bits[2]) == 3) {
        memcpy(x, bits, sizeof x);
        celm_status status = EVALUATE(STATE x, y, slopes);
        if (status >= 0) { printf("%d ", status); show(y[0]); show(slopes[0][0]); show(slopes[0][1]); }
        status = celm_solve(STATE x, 0, 0, x[2]);
        if (status >= 0) { printf("%d ", status); show(x[0]); }
        printf("\n");
    }
    return celm_solve(STATE x, 0, 1, 0.0f) != CELM_NO_DIRECTION;
}
"#;

#[test]
#[cfg(unix)]
fn c_gives_the_bits_of_the_host() {
    for (model, targets) in [(backlash(), -5.0..90.0), (valve(&DIRECTIONS), -5.0..18.0)] {
        let (predictor, solver) = (
            Predictor::new(&model).unwrap(),
            Solver::new(&model, "x", None).unwrap(),
        );
        let (mut rng, mut state) = (ChaCha8Rng::seed_from_u64(2), State::default());
        let (mut given, mut expected, mut x) = (String::new(), String::new(), 0.0_f32);
        let [low, high] = model.domain()[0].map(|end| end as f32);
        for _ in 0..3000 {
            x = (x + (high - low) * rng.random_range(-0.8_f32..0.8).powi(5))
                .clamp(low - 0.1, high + 0.1);
            let row = [
                x,
                rng.random_range(0.01..1.05),
                rng.random_range(targets.clone()),
            ];
            let row = row.map(|number| {
                if rng.random_bool(0.02) {
                    f32::NAN
                } else {
                    number
                }
            });
            let bits = |numbers: &[f32]| -> String {
                numbers
                    .iter()
                    .map(|x| format!("{:x} ", x.to_bits()))
                    .collect()
            };
            given += &(bits(&row) + "\n");
            if let Ok(point) = predictor.advance(&mut state, &row[..2]) {
                expected += &format!(
                    "{} {}{}",
                    u8::from(point.clamped),
                    bits(&point.values),
                    bits(&point.jacobian)
                );
            }
            if let Ok(solution) = solver.solve(&state, &row[..2], row[2]) {
                expected += &format!("{} {}", u8::from(solution.clamped), bits(&[solution.input]));
            }
            expected += "\n";
        }
        let folder = tempfile::tempdir().unwrap();
        let header = c_export::header(&model).unwrap();
        for (name, text) in [("model.h", &*header), ("main.c", DRIVER), ("given", &given)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        for compiler in ["gcc -std=c99", "g++ -std=c++11 -x c++"] {
            let script = format!(
                "{compiler} -O2 -Wall -Wextra -Werror -ffp-contract=off main.c -o main && ./main <given"
            );
            let output = Command::new("sh")
                .args(["-c", &script])
                .current_dir(&folder)
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            let found = String::from_utf8(output.stdout).unwrap();
            assert_eq!(found.lines().count(), 3000);
            found
                .lines()
                .zip(expected.lines())
                .for_each(|(found, expected)| assert_eq!(found, expected));
        }
    }
}
