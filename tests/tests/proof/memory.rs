//! Play operators: their state, what is proved along paths, and the device's results on them.

use elm_embedded::ModelFile;
use elm_embedded::memory::{Memory, State};
use elm_host_trainer::{Model, Verdict, VerifyOptions, verify};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde_json::json;

/// Inputs x and p, and gaps of x with these widths. `linear` has a weight for each of them.
fn with_plays(
    domain: [f64; 2],
    widths: &[f64],
    linear: &[f64],
    neurons: &[(Vec<f64>, f64, f64)],
) -> Model {
    let gaps: Vec<_> = (1..=widths.len()).map(|gap| format!("g{gap}")).collect();
    let ranges = widths.iter().map(|&width| [-width, width]);
    let network = json!({
        "inputs": ([vec!["x".to_owned(), "p".to_owned()], gaps.clone()].concat()),
        "outputs": ["y"],
        "memory": {"x": gaps},
        "domain": ([domain, [0.0, 1.0]].into_iter().chain(ranges).collect::<Vec<_>>()),
        "hidden_weights": neurons.iter().map(|neuron| &neuron.0).collect::<Vec<_>>(),
        "hidden_bias": neurons.iter().map(|neuron| neuron.1).collect::<Vec<_>>(),
        "output_weights": [neurons.iter().map(|neuron| neuron.2).collect::<Vec<_>>()],
        "linear_weights": [linear],
        "output_bias": [0],
    });
    Model::import_json(&network.to_string()).unwrap().model
}

fn prove(model: &Model, constraint: &str) -> (Verdict, Option<Model>) {
    let mut options = VerifyOptions::default();
    (options.constraints, options.renew) = (vec![constraint.to_owned()], true);
    let found = verify(model, &options).unwrap();
    (found.proof.verdict, found.model)
}

/// Backlash with next to no slope while a gap moves, so that rounding alone decides each step there.
pub(super) fn backlash() -> Model {
    let of_plays = |gain: f64, plays: [f64; 2]| vec![gain, 0.5, -gain * plays[0], -gain * plays[1]];
    let neurons = [
        (of_plays(0.8, [1.0, 0.0]), -2.0, 30.0),
        (of_plays(0.5, [1.0, 1.0]), -3.0, 50.0),
    ];
    let model = with_plays([-0.7, 10.3], &[0.31, 1.7], &[1e-4, 1.0, 0.0, 0.0], &neurons);
    prove(&model, "increasing(y, x)").1.unwrap()
}

/// A move of any size, from a few steps of f32 to past the domain.
fn any_move(range: f32, rng: &mut impl Rng) -> f32 {
    range * 2_f32.powf(rng.random_range(-26.0..0.5))
}

#[test]
fn the_state_is_that_of_exact_play_operators() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for domain in [
        [-0.7, 10.3],
        [1000.1, 1000.9],
        [-3e-9, -1e-9],
        [-4e20, 4.1e20],
    ] {
        let range = domain[1] - domain[0];
        let model = with_plays(
            domain,
            &[0.013 * range, 0.2 * range, 0.1 * range],
            &[0.0; 5],
            &[],
        );
        let bytes = model.to_bytes();
        let memory = Memory::<5>::from_file(&ModelFile::parse(&bytes).unwrap()).unwrap();
        let [low, high] = model.domain()[0];
        let step = (low.abs().max(high.abs()).log2().floor() - 22.0).exp2();
        let count = |number: f64| (number / step) as i64;
        let widths: Vec<_> = model.memory()["x"]
            .iter()
            .map(|&width| count(width))
            .collect();

        // The textbook form, in whole steps: each play is dragged by the one before.
        let (mut plays, mut state, mut x) = (Vec::new(), State::NEW, domain[0] as f32);
        for _ in 0..20_000 {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            x = (x + sign * any_move(range as f32, &mut rng))
                .clamp((low - range) as f32, (high + range) as f32);
            let mut before =
                count(x.into()).clamp((low / step).ceil() as i64, (high / step).floor() as i64);
            let mut expected = vec![before as f64 * step, 0.5];
            plays.resize(widths.len(), before);
            for (play, width) in plays.iter_mut().zip(&widths) {
                *play = (*play).clamp(before - width, before + width);
                expected.push((before - *play) as f64 * step);
                before = *play;
            }
            let inputs = memory.advance(&mut state, &[x, 0.5]).unwrap();
            let found: Vec<f64> = inputs.as_slice().iter().map(|&x| x.into()).collect();
            assert_eq!(found, expected);
            assert_eq!(inputs.clamped, !(low..=high).contains(&x.into()));
        }
    }
}

#[test]
fn a_million_paths_never_fall_by_more_than_twice_the_error_bound() {
    let model = backlash();
    let (bytes, bound) = (model.to_bytes(), model.error_bound().unwrap().values[0]);
    let file = ModelFile::parse(&bytes).unwrap();
    let device = elm_embedded::Model::<4, 1, 2>::from_file(&file).unwrap();
    let memory = Memory::<4>::from_file(&file).unwrap();
    let worst_of_a_run = |seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut state, mut x, p) = (State::NEW, rng.random_range(-1.0..11.0), rng.random());
        let mut worst = 0.0_f64;
        // Each path starts in the state that the one before left, so loops nest.
        for _ in 0..1000 {
            let sign = if rng.random() { 1.0_f32 } else { -1.0 };
            let mut furthest = f64::NEG_INFINITY;
            for _ in 0..6 {
                let inputs = memory.advance(&mut state, &[x, p]).unwrap();
                let point = device.evaluate(inputs.as_slice()).unwrap();
                device.check(&point).unwrap();
                let y = f64::from(sign * point.values[0]);
                (worst, furthest) = (worst.max(furthest - y), furthest.max(y));
                x = (x + sign * any_move(6.0, &mut rng)).clamp(-2.0, 12.0);
            }
        }
        worst
    };
    let worst = (0..1000)
        .into_par_iter()
        .map(worst_of_a_run)
        .reduce(|| 0.0, f64::max);
    assert!(
        0.0 < worst && worst <= 2.0 * bound,
        "{worst} against {bound}"
    );
}

#[test]
fn a_slope_must_hold_on_every_branch() {
    let verdict = |linear: [f64; 4], constraint| {
        prove(
            &with_plays([0.0, 10.0], &[1.0, 2.0], &linear, &[]),
            constraint,
        )
        .0
    };
    for (linear, constraint, expected) in [
        ([1.0, 0.0, -0.9, -0.9], "increasing(y, x)", Verdict::Proved),
        ([1.0, 0.0, -1.1, 0.0], "increasing(y, x)", Verdict::Refuted),
        ([1.0, 0.0, 0.0, -1.1], "increasing(y, x)", Verdict::Refuted),
        ([-0.1, 0.0, 1.0, 1.0], "increasing(y, x)", Verdict::Refuted),
        (
            [1.0, 0.0, 0.0, 2.0],
            "0 <= d(y, x) <= 2.9",
            Verdict::Refuted,
        ),
        ([1.0, 0.0, 0.0, 2.0], "0 <= d(y, x) <= 3.1", Verdict::Proved),
        (
            [1.0, 2.0, 0.0, -3.5],
            "abs(d(y, x)) <= d(y, p)",
            Verdict::Refuted,
        ),
        (
            [1.0, 2.0, 0.0, -2.5],
            "abs(d(y, x)) <= d(y, p)",
            Verdict::Proved,
        ),
        ([1.0, 1.0, -5.0, -5.0], "increasing(y, p)", Verdict::Proved),
        ([1.0, 0.0, 1.0, 1.0], "y <= 12.9", Verdict::Refuted),
    ] {
        assert_eq!(
            verdict(linear, constraint),
            expected,
            "{constraint} of {linear:?}"
        );
    }
}

#[test]
fn inputs_with_memory_take_their_branches_independently() {
    let network = json!({
        "inputs": ["a", "b", "g", "h"], "outputs": ["y"], "memory": {"a": ["g"], "b": ["h"]},
        "domain": [[0, 9], [0, 9], [-1, 1], [-1, 1]], "hidden_weights": [], "hidden_bias": [],
        "output_weights": [[]], "linear_weights": [[1, 1, -0.75, -0.75]], "output_bias": [0],
    });
    let model = Model::import_json(&network.to_string()).unwrap().model;
    assert_eq!(
        prove(&model, "d(y, a) + d(y, b) >= 0.6").0,
        Verdict::Refuted
    );
    assert_eq!(prove(&model, "d(y, a) + d(y, b) >= 0.4").0, Verdict::Proved);
}

#[test]
fn corners_and_gaps_cannot_be_constrained() {
    for (constraint, cause) in [
        ("convex(y, x)", "only a first derivative"),
        ("d(y, x, p, x) >= 0", "only a first derivative"),
        ("d(y, g1) >= 0", "part of the model's memory"),
        ("y >= 0 where g2 >= 0", "part of the model's memory"),
    ] {
        let error = backlash()
            .parse_constraint(constraint)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(backlash().parse_constraint("d(y, x, p, p) >= 0").is_ok());
}

#[test]
fn the_jacobian_is_the_slope_for_going_on() {
    use elm_host_trainer::predict::{Predictor, State};
    let model = with_plays([0.0, 10.0], &[1.0, 2.0], &[1.0, 7.0, 2.0, 4.0], &[]);
    let (predictor, mut state) = (Predictor::new(&model).unwrap(), State::default());
    let path = [
        (2.0, 3.0),
        (2.5, 3.0),
        (3.0, 5.0),
        (3.0, 5.0),
        (6.0, 1.0),
        (5.0, 3.0),
        (3.0, 5.0),
        (0.0, 1.0),
    ];
    for (x, slope) in path {
        assert_eq!(
            predictor.advance(&mut state, &[x, 0.0]).unwrap().jacobian,
            [slope, 7.0],
            "at {x}"
        );
    }
    let before = state.clone();
    assert!(predictor.advance(&mut state, &[f32::NAN, 0.0]).is_err());
    assert_eq!(format!("{state:?}"), format!("{before:?}"));
}

#[test]
fn memory_survives_json_and_is_a_section_that_no_reader_may_skip() {
    let model = backlash();
    let again = Model::import_json(&model.to_json()).unwrap().model;
    assert_eq!(
        (again.memory(), again.network(), again.constraints()),
        (model.memory(), model.network(), model.constraints())
    );

    // Tag 11, required, and two gaps of input 0.
    let bytes = model.to_bytes();
    let at = bytes
        .windows(5)
        .position(|section| section == [11, 1, 2, 0, 0])
        .unwrap();
    for (offset, byte) in [(1, 0), (3, 2), (4, 9)] {
        let mut damaged = bytes[..bytes.len() - 4].to_vec();
        damaged[at + offset] = byte;
        damaged.extend(elm_embedded::format::checksum(&damaged).to_le_bytes());
        let error = ModelFile::parse(&damaged).unwrap_err();
        assert_eq!(error, elm_embedded::LoadError::BadSection(11));
    }
}
