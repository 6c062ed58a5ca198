//! Fits to logs with hysteresis.

use super::{Data, warning};
use elm_host_trainer::report;
use elm_host_trainer::train::WarningKind;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const RISING: &str = "constraints = ['increasing(y, x1)']\n";
const NOISE: f64 = 0.3;

/// Sweeps of every size between 0 and 100, so that small loops lie inside large ones. The output
/// is `truth` of the input and of its plays with these radii.
fn log(rows: usize, seed: u64, radii: &[f64], truth: impl Fn(f64, &[f64]) -> f64) -> Data {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut x, mut goal, mut plays) = (50.0_f64, 50.0, vec![50.0_f64; radii.len()]);
    let row = |_| {
        if x == goal {
            goal = (x + 120.0 * rng.random_range(-1.0_f64..1.0).powi(3)).clamp(0.0, 100.0);
        }
        x = goal.clamp(x - 4.0, x + 4.0);
        for (play, radius) in plays.iter_mut().zip(radii) {
            *play = play.clamp(x - radius, x + radius);
        }
        vec![x, truth(x, &plays)]
    };
    Data((0..rows).map(row).collect()).noisy(NOISE, seed)
}

fn rubber(rows: usize, seed: u64) -> Data {
    let truth = |x: f64, plays: &[f64]| {
        50.0 * (((x + plays.iter().sum::<f64>()) / 3.0 - 50.0) / 40.0).tanh()
    };
    log(rows, seed, &[4.0, 15.0], truth)
}

#[test]
fn nested_loops_are_learnt_to_near_the_noise() {
    let (data, fresh) = (rubber(700, 0), rubber(2000, 1));
    let without = data.train(RISING);
    let advice = warning(&without, WarningKind::Memory).unwrap();
    assert!(
        advice.contains("`x1 = \"auto\"` under [memory]"),
        "{advice}"
    );

    let with = data.train(&format!("{RISING}memory.x1 = 'auto'"));
    let errors = [&with, &without].map(|training| fresh.error_of(&training.model));
    assert!(
        errors[0] < 1.5 * NOISE && errors[1] > 8.0 * NOISE,
        "{errors:?}"
    );
    assert!(
        (2..=3).contains(&with.settings.memory["x1"].len()),
        "{:?}",
        with.settings.memory
    );
    assert!(report::render(&with).contains("Hysteresis loops"));
}

#[test]
fn the_width_of_a_backlash_is_found_and_can_be_written_into_the_spec() {
    let data = log(400, 2, &[3.3], |_, plays| plays[0]);
    let found = data.train(&format!("{RISING}memory.x1 = 'auto'"));
    let widths = &found.settings.memory["x1"];
    assert!(
        widths.len() == 1 && (widths[0] - 3.3).abs() < 0.3,
        "{widths:?}"
    );
    let given = data.train(&format!("{RISING}memory.x1 = {widths:?}"));
    assert_eq!(given.model.network(), found.model.network());
}

#[test]
fn a_static_plant_gets_no_play_and_no_advice() {
    let data = log(400, 3, &[], |x, _| 50.0 * ((x - 50.0) / 30.0).tanh());
    let (plain, asked) = (
        data.train(RISING),
        data.train(&format!("{RISING}memory.x1 = 'auto'")),
    );
    assert_eq!(warning(&plain, WarningKind::Memory), None);
    assert!(
        warning(&asked, WarningKind::Memory)
            .unwrap()
            .contains("no play operator")
    );
    assert_eq!(asked.model.network(), plain.model.network());

    let one_way = Data::even(300, [0.0, 1.0], |x| (9.0 * x).exp());
    assert!(
        one_way
            .train("memory.x1 = 'auto'")
            .model
            .memory()
            .is_empty()
    );
}

#[test]
fn a_row_that_is_not_fitted_still_moves_the_state() {
    // The output is missing at every turn, and the rows that are left do not show how far it went.
    let mut data = log(500, 4, &[6.0], |_, plays| plays[0]);
    let x: Vec<f64> = data.0.iter().map(|row| row[0]).collect();
    for (row, three) in data.0[1..].iter_mut().zip(x.windows(3)) {
        if (three[1] - three[0]) * (three[2] - three[1]) < 0.0 {
            row[1] = -127.0;
        }
    }
    let training = data.train("memory.x1 = [6]\nrows.missing = [-127]");
    let turns = data.0.iter().filter(|row| row[1] == -127.0).count() as u64;
    assert!(
        turns > 20 && training.data.rows == 500 - turns,
        "{turns}: {:?}",
        training.data
    );
    let error = training.errors[0].held_out;
    assert!(error < 1.2 * NOISE, "{error}");
}

#[test]
fn memory_that_cannot_work_is_refused_with_the_cause() {
    let data = rubber(60, 5).with(0, |x| x + 1.0);
    for (rest, cause) in [
        ("memory.y = 'auto'", "is not an input"),
        ("memory.x1 = 'yes'", "or a list of widths"),
        ("memory.x1 = []", "or a list of widths"),
        ("memory.x1 = [1, 0]", "a width above 0"),
        ("memory.x1 = [1e-9]", "the device's step"),
        ("memory.x1 = [500]", "the width of its domain"),
        (
            "memory.x1 = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]",
            "the limit is 12 inputs",
        ),
        (
            "memory.x1 = [150, 1]\ndomain.x1 = [0, 200]",
            "`x1 gap 2` is the same in every row",
        ),
        ("memory.x1 = 'auto'\nscale.x1 = 'log'", "has a log scale"),
        (
            "constraints = ['convex(y, x1)']\nmemory.x1 = 'auto'",
            "only a first derivative",
        ),
    ] {
        let refusal = data.refusal(rest);
        assert!(refusal.contains(cause), "{rest}: {refusal}");
    }
}

#[test]
fn a_trim_follows_the_state_through_the_rows() {
    use elm_host_trainer::trim::{TrimOptions, trim};
    let backlash = |seed| log(300, seed, &[10.0], |_, plays| plays[0]);
    let design = backlash(2)
        .train(&format!("{RISING}memory.x1 = [10]"))
        .model;
    let unit = backlash(3).with(1, |y| 1.2 * y - 3.0);
    let trimmed = trim(&design, &unit.source(), &TrimOptions::default()).unwrap();
    assert!((trimmed.outputs[0].gain - 1.2).abs() < 0.02);
    assert!(unit.error_of(&trimmed.model.unwrap()) < 3.0 * NOISE);
}
