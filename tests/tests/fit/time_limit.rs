//! What a run gives when its time is short.

use super::{Data, RISING, assert_confirmed, hill, warning};
use elm_host_trainer::Verdict;
use elm_host_trainer::train::{Phase, TrainOptions, Training, WarningKind, train};
use std::sync::Once;
use std::time::Duration;

/// Trains on a machine that stalls for 6.1 of its 10 s, just as the search begins.
fn stalled(data: &Data) -> Training {
    let spec = data.spec(&format!("{RISING}proof.time_limit_s = 10"));
    let once = Once::new();
    let progress = |phase| {
        if phase == Phase::Selection {
            once.call_once(|| std::thread::sleep(Duration::from_millis(6100)));
        }
    };
    let mut options = TrainOptions::default();
    options.data = Some(data.source());
    options.progress = Some(&progress);
    train(&spec.unwrap(), &options).unwrap()
}

#[test]
fn a_search_that_the_clock_cuts_still_ends_with_a_proved_model() {
    let data = Data::draw(300, 2, 0.02, 0, hill);
    let (cut, whole) = (stalled(&data), data.train(RISING));
    assert_eq!(cut.proof.verdict, Verdict::Proved);
    assert_confirmed(&cut.model);
    let advice = warning(&cut, WarningKind::TimeLimit).unwrap();
    assert!(advice.contains("time_limit_s"), "{advice}");

    assert_eq!(warning(&whole, WarningKind::TimeLimit), None);
    let fresh = Data::draw(1000, 2, 0.0, 1, hill);
    assert!(fresh.error_of(&whole.model) < fresh.error_of(&cut.model));
}

/// The limit also sets the proof's budget, and this proof is a long one.
#[test]
fn more_time_gives_no_worse_a_model() {
    let product = |x: &[f64]| x.iter().map(|x| (x + 0.03) / (x + 0.3)).product::<f64>();
    let data = Data::draw(500, 4, 0.005, 1, product);
    let fresh = Data::draw(2000, 4, 0.0, 2, product);
    let errors = [4.0, 1e18].map(|seconds| {
        let spec = format!("{}proof.time_limit_s = {seconds:e}", data.all_rising());
        let training = data.try_train(&spec, None).unwrap();
        match training.succeeded() {
            true => fresh.error_of(&training.model),
            false => f64::INFINITY,
        }
    });
    assert!(errors[1] <= errors[0] && errors[1] < 0.01, "{errors:?}");
}

#[test]
fn the_time_limit_also_ends_the_search() {
    // Unhurried, this size would grow for minutes.
    let data = Data::draw(3000, 12, 0.01, 0, hill);
    let spec = format!("{RISING}model = {{ keep = 250, refine = true }}\nproof.time_limit_s = 0");
    let training = data.try_train(&spec, None).unwrap();
    assert_eq!(training.proof.verdict, Verdict::Undecided);
    assert_eq!(training.model.neurons(), 0);
}
