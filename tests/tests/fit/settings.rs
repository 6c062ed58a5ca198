//! What the spec's `[model]` table and the options promise.

use super::{Data, RISING, hill};

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    for (rows, inputs, settings) in [(300, 2, ""), (5000, 4, ""), (300, 2, "model.keep = 'all'")] {
        let data = Data::draw(rows, inputs, 0.1, 0, hill);
        let [one, two, five] = [1, 2, 5].map(|threads| {
            data.try_train(&format!("{RISING}{settings}"), Some(threads))
                .unwrap()
        });
        assert!(one.succeeded());
        assert!(
            one.model.to_bytes() == two.model.to_bytes()
                && one.model.to_bytes() == five.model.to_bytes()
        );
        assert_eq!(one.errors[0].held_out, two.errors[0].held_out);
    }
}

#[test]
fn another_seed_gives_other_neurons() {
    let data = Data::draw(100, 2, 0.05, 0, hill);
    let [first, second] = [0, 1].map(|seed| {
        data.train(&format!("model.seed = {seed}"))
            .model
            .value(0, &[0.3, 0.3])
    });
    assert_ne!(first, second);
}

#[test]
fn keep_and_neurons_set_the_size() {
    let data = Data::draw(150, 2, 0.05, 0, hill);
    for (settings, neurons) in [
        ("keep = 1", 1),
        ("keep = 7", 7),
        ("keep = 70", 70),
        ("neurons = 9, keep = 9", 9),
        ("neurons = 40, keep = 'all'", 40),
    ] {
        assert_eq!(
            data.train(&format!("{RISING}model = {{ {settings} }}"))
                .model
                .neurons(),
            neurons
        );
    }
    assert!(data.train("model.neurons = 1").model.neurons() <= 1);
}

#[test]
fn refine_and_ridge_are_obeyed() {
    let data = Data::draw(150, 2, 0.05, 0, hill);
    assert!(data.train("model.refine = true").settings.refined);
    assert!(!data.train("model.refine = false").settings.refined);
    assert!(!data.train("model.keep = 'all'").settings.refined);
    let stiff = data.train("model.ridge = 1e6");
    assert_eq!(stiff.settings.ridge, 1e6);
    assert!(stiff.errors[0].held_out > 0.9 * stiff.errors[0].linear);
}

#[test]
fn no_threads_is_an_error() {
    assert!(
        Data::draw(20, 2, 0.0, 0, hill)
            .try_train("", Some(0))
            .is_err()
    );
}
