//! Constraints from spec to shipped numbers, checked by arithmetic that the trainer does not share.

mod checker;
mod conflicts;
mod device;
mod files;
mod forms;
mod inverse;
mod memory;

use celm_tests::reference::Reference;
use elm_host_trainer::data::Source;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, Training, train};
use elm_host_trainer::{Model, Verdict, VerifyOptions, example, verify};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::sync::LazyLock;

/// The built-in example, trained once.
static EXAMPLE: LazyLock<Training> = LazyLock::new(|| {
    let mut options = TrainOptions::default();
    options.data = Some(example::data());
    train(&example::spec(), &options).unwrap()
});

/// Trains on the simulated segment. `rest` is the end of the spec.
fn train_segment(constraints: &[&str], rest: &str) -> Training {
    let columns = "inputs = ['l1', 'l2', 'l3']\noutputs = ['p1', 'p2', 'p3']\ngroup = 'trial'";
    let domain = "[domain]\nl1 = [0.16, 0.32]\nl2 = [0.16, 0.32]\nl3 = [0.16, 0.32]";
    train_on(
        example::data(),
        &format!("{columns}\nconstraints = {constraints:?}\n{domain}\n{rest}"),
    )
}

/// Trains y on a noisy grid of a and b, each from 0 to 1.
fn train_surface(truth: fn(f64, f64) -> f64, constraints: &[&str], rest: &str) -> Training {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let grid = (0..144).map(|place| (f64::from(place / 12) / 11.0, f64::from(place % 12) / 11.0));
    let rows: Vec<_> = grid
        .map(|(a, b)| [a, b, truth(a, b) + random.random_range(-0.01..0.01)])
        .collect();
    let spec =
        format!("inputs = ['a', 'b']\noutputs = ['y']\nconstraints = {constraints:?}\n{rest}");
    train_on(Source::rows(&["a", "b", "y"], rows), &spec)
}

fn train_on(data: Source, spec: &str) -> Training {
    let mut options = TrainOptions::default();
    options.data = Some(data);
    train(&Spec::parse(spec, ".").unwrap(), &options).unwrap()
}

/// Proved, proved again from the file, and no violation in a dense search.
#[track_caller]
fn assert_proved(training: &Training) {
    assert_eq!(
        training.proof.verdict,
        Verdict::Proved,
        "{:?}",
        training.proof.reason
    );
    let model = Model::from_bytes(&training.model.to_bytes()).unwrap();
    assert_eq!(
        verify(&model, &VerifyOptions::default())
            .unwrap()
            .proof
            .verdict,
        Verdict::Proved
    );
    let reference = Reference::from_json(&model.to_json());
    for constraint in model.constraints() {
        reference.assert_holds(constraint.text());
    }
}
