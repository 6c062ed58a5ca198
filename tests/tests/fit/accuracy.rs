//! How good the fit is, and whether it says so truthfully.

use super::{Data, RISING, assert_confirmed, hill};
use celm_tests::reference::Reference;
use celm_tests::tasks;
use elm_host_trainer::Verdict;
use elm_host_trainer::data::{Format, Source};
use elm_host_trainer::score::score;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};

/// How far the median test error of five seeds may rise above the recorded one.
const ALLOWED_LOSS: f64 = 1.03;

/// `cargo xtask score` prints the scores to record.
fn keeps_its_score(task: &str, recorded: f64) {
    let folder = tasks();
    let spec = Spec::load(folder.join(task).join("spec.toml")).unwrap();
    let test = Source::file(folder.join(task).join("test.csv"));
    let error = |seed| {
        let mut options = TrainOptions::default();
        options.seed = Some(seed);
        let training = train(&spec, &options).unwrap();
        assert_eq!(training.proof.verdict, Verdict::Proved, "seed {seed}");
        assert!(training.model.neurons() <= 32);
        let bounds = &training.model.error_bound().unwrap().values;
        for (bound, [low, high]) in bounds
            .iter()
            .zip(&training.data.ranges[spec.inputs.len()..])
        {
            assert!(*bound < 1e-3 * (high - low), "seed {seed}");
        }
        assert_confirmed(&training.model);
        // The reference knows no log scale and no memory. The prover's own tests cover those.
        let reference = Reference::from_json(&training.model.to_json());
        spec.constraints
            .iter()
            .filter(|_| spec.log_scaled.is_empty() && spec.memory.is_empty())
            .for_each(|constraint| reference.assert_holds(constraint.text()));
        score(&training.model, &test, &Format::default())
            .unwrap()
            .rmse
    };
    let mut errors = [0, 1, 2, 3, 4].map(error);
    errors.sort_by(f64::total_cmp);
    assert!(errors[2] <= ALLOWED_LOSS * recorded, "{errors:?}");
}

#[test]
#[ignore = "needs CELM_DATA"]
fn membrane() {
    keeps_its_score("membrane", 101.1);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn bellows() {
    keeps_its_score("bellows", 0.0461);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn bha_simulated() {
    keeps_its_score("bha-simulated", 47.9);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn battery() {
    keeps_its_score("battery", 0.0018);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn thermocouple() {
    keeps_its_score("thermocouple", 0.0091);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn auto_mpg() {
    keeps_its_score("auto-mpg", 3.26);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn thermistor() {
    keeps_its_score("thermistor", 0.0116);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn flux_map() {
    keeps_its_score("flux-map", 0.00058);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn magnet() {
    keeps_its_score("magnet", 0.53);
}

#[test]
#[ignore = "needs CELM_DATA"]
fn cylinder() {
    keeps_its_score("cylinder", 3.398);
}

/// The reported error over the error on fresh rows, each averaged over seeds.
fn honesty(rows: usize, inputs: usize, noise: f64, rest: &str, truth: fn(&[f64]) -> f64) -> f64 {
    let fresh = Data::draw(4000, inputs, noise, 1000, truth);
    let domain: String = fresh
        .inputs()
        .iter()
        .map(|name| format!("domain.{name} = [0, 1]\n"))
        .collect();
    let errors = (0..8).map(|seed| {
        let training = Data::draw(rows, inputs, noise, seed, truth)
            .train(&format!("{rest}{domain}model.seed = {seed}"));
        (training.errors[0].held_out, fresh.error_of(&training.model))
    });
    let (reported, real) = errors.fold((0.0, 0.0), |sum, errors| {
        (sum.0 + errors.0, sum.1 + errors.1)
    });
    reported / real
}

#[test]
fn the_reported_error_is_within_15_percent_of_the_error_on_fresh_rows() {
    let ratios = [
        ("few noisy rows", honesty(60, 2, 0.2, RISING, hill)),
        ("little noise", honesty(400, 2, 0.01, RISING, hill)),
        ("idle inputs", honesty(150, 6, 0.2, "", hill)),
        ("noise alone", honesty(50, 3, 1.0, "", |_| 0.0)),
        ("one judging fold", honesty(6000, 3, 0.1, RISING, hill)),
    ];
    println!("{ratios:.3?}");
    assert!(
        ratios.iter().all(|(_, ratio)| (ratio - 1.0).abs() < 0.15),
        "{ratios:?}"
    );
}

#[test]
fn refinement_reaches_what_random_neurons_cannot() {
    let truth = |x: &[f64]| (3.0 * x[0] * x[1]).sin() + (x[2] - x[3]).powi(2) + (x[4] * x[5]).exp();
    let (data, fresh) = (
        Data::draw(800, 6, 0.0, 0, truth),
        Data::draw(2000, 6, 0.0, 1, truth),
    );
    let (refined, picked) = (data.train(""), data.train("model.refine = false"));
    assert!(refined.settings.refined && !picked.settings.refined);
    assert!(fresh.error_of(&refined.model) < 0.25 * fresh.error_of(&picked.model));
}

#[test]
fn a_plane_needs_few_neurons() {
    let training = Data::draw(1000, 2, 0.1, 0, |x| x[0] + 2.0 * x[1]).train(RISING);
    assert!(training.model.neurons() <= 2);
    assert!((training.model.slope(0, 1, &[0.5, 0.5]) - 2.0).abs() < 0.1);
}

#[test]
fn eight_monotone_inputs_are_proved_near_the_noise() {
    let truth = |x: &[f64]| hill(x) + (10.0 * x[2] - 7.0).tanh() * 0.5 + x[3].sqrt() - x[4] * x[5];
    let constraints = "constraints = ['increasing(y, x1)', 'increasing(y, x2)', 'increasing(y, x3)', \
        'increasing(y, x4)', 'decreasing(y, x5)', 'decreasing(y, x6)', 'increasing(y, x7)', 'decreasing(y, x8)']";
    let training = Data::draw(1000, 8, 0.15, 0, truth).train(constraints);
    assert!(Data::draw(3000, 8, 0.15, 1, truth).error_of(&training.model) < 0.18);
    let reference = Reference::from_json(&training.model.to_json());
    training
        .model
        .constraints()
        .iter()
        .for_each(|constraint| reference.assert_holds(constraint.text()));
}

#[test]
fn an_inverse_model_is_smooth_between_the_levels_that_were_set() {
    // The output is the setting, and the input is its noisy effect.
    let noise = Data::draw(500, 1, 0.02, 0, |_| 0.0);
    let rows = noise
        .0
        .iter()
        .zip((0..5).cycle())
        .map(|(row, level)| vec![f64::from(level) / 4.0 + row[1], f64::from(level)]);
    let training = Data(rows.collect()).train("");
    assert!(Data::draw(500, 1, 0.0, 1, |x| 4.0 * x[0]).error_of(&training.model) < 0.08);
}

#[test]
fn a_score_gives_the_three_errors() {
    let line = Data::draw(50, 1, 0.0, 0, |x| 2.0 * x[0]).train("domain.x1 = [0, 1]");
    let labelled = Data(vec![vec![0.25, 0.5], vec![0.5, 4.0], vec![7.0, -2.0]]);
    let score = score(&line.model, &labelled.source(), &Format::default()).unwrap();
    let errors = &score.outputs[0];
    assert_eq!((score.rows, score.clamped, errors.worst_line), (3, 1, 4));
    for (found, expected) in [
        (errors.rmse, (25.0_f64 / 3.0).sqrt()),
        (errors.mean_absolute, 7.0 / 3.0),
        (errors.worst, 4.0),
    ] {
        assert!((found - expected).abs() < 1e-4);
    }
}

#[test]
fn a_steep_end_is_followed_with_every_seed() {
    let truth = |x: f64| (x + 0.002).ln() / 8.0 - (1.003 - x).ln() / 30.0 + 0.1 * x;
    let rows = |offset: f64| {
        Data(
            (0..400)
                .map(|row| (f64::from(row) + offset) / 400.0)
                .map(|x| vec![x, truth(x)])
                .collect(),
        )
    };
    for seed in 0..4 {
        let training = rows(0.0).train(&format!(
            "constraints = ['d(y, x1) >= 0.005']\ndomain.x1 = [0, 1]\nmodel.seed = {seed}"
        ));
        assert!(rows(0.5).error_of(&training.model) < 1e-3, "seed {seed}");
        assert!(training.model.error_bound().unwrap().values[0] < 1e-3);
    }
}
