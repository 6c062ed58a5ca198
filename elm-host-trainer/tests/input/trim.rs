//! `celm trim`.

use crate::folder::Folder;
use elm_host_trainer::data::Source;
use elm_host_trainer::trim::{Trim, TrimOptions, trim};
use elm_host_trainer::{Model, ProvedModel, Result, Verdict, VerifyOptions, verify};

/// On 0 to 1, `y` is x + x² to within a few thousandths, and `z` is 1 + `y`.
fn design(keys: &str) -> Model {
    let spec = format!(
        "inputs = ['x']\noutputs = ['y', 'z']\nmodel = {{ neurons = 20, keep = 4, refine = false }}\n{keys}"
    );
    let spec = elm_host_trainer::spec::Spec::parse(&spec, "").unwrap();
    let xs = (0..=100).map(|step| f64::from(step) / 100.0);
    let rows = xs.map(|x| [x, x + x * x, 1.0 + x + x * x]);
    let mut options = elm_host_trainer::train::TrainOptions::default();
    options.data = Some(Source::rows(&["x", "y", "z"], rows));
    let training = elm_host_trainer::train::train(&spec, &options).unwrap();
    assert!(training.succeeded());
    training.model
}

/// Trims to a unit whose outputs at `xs` are `unit` of the design's.
fn trimmed(design: &Model, xs: &[f64], unit: impl Fn(f64, f64) -> [f64; 2]) -> Result<Trim> {
    let rows = xs.iter().map(|&x| {
        let [y, z] = unit(design.value(0, &[x]), design.value(1, &[x]));
        [x, y, z]
    });
    let rows = Source::rows(&["x", "y", "z"], rows);
    trim(design, &rows, &TrimOptions::default())
}

const SPREAD: [f64; 4] = [0.0, 0.3, 0.7, 1.0];

fn grid() -> impl Iterator<Item = [f64; 1]> + Clone {
    (0..=200).map(|step| [f64::from(step) / 200.0])
}

#[test]
fn a_gain_and_an_offset_are_recovered_on_either_scale() {
    let design = design("constraints = ['increasing(y, x)', 'z >= 0.5']\nscale.z = 'log'");
    let unit = |y: f64, z: f64| [0.8 * y + 0.3, 1.2 * z.powf(1.05)];
    let trim = trimmed(&design, &SPREAD[1..], unit).unwrap();
    assert_eq!(
        (trim.proof.verdict, trim.warnings.len()),
        (Verdict::Proved, 0)
    );
    let model = ProvedModel::check(&trim.model.unwrap()).unwrap();
    assert_eq!(model.constraints(), design.constraints());
    for x in grid() {
        let expected = unit(design.value(0, &x), design.value(1, &x));
        assert!((0..2).all(|output| (model.value(output, &x) - expected[output]).abs() < 1e-3));
    }
    let error = trimmed(&design, &SPREAD, |y, z| [y, z - 2.0]).unwrap_err();
    assert!(error.to_string().contains("line 2: `z` is -"), "{error}");
}

#[test]
fn the_trim_is_the_best_that_the_constraints_allow() {
    let design = design("constraints = ['0.8 <= d(y, x) <= 3.3', 'y <= 2.3', 'abs(z - y) <= 1.2']");
    let along = |x: [f64; 1]| (design.value(0, &x), design.slope(0, 0, &x));
    let curve: Vec<_> = grid().map(along).collect();
    for (gain, offset) in [(1.3, 0.0), (0.6, 0.1), (1.0, 0.5)] {
        let unit = |y: f64, _| [gain * y + offset, gain * y + offset + 1.0];
        let trim = trimmed(&design, &SPREAD, unit).unwrap();
        assert!(trim.outputs[0].limited && trim.warnings[0].contains("constraints limit"));
        ProvedModel::check(trim.model.as_ref().unwrap()).unwrap();

        // The reference tries every gain, with the best offset that `y <= 2.3` allows. The
        // constraint on `z` is left out, so the trim must come near a bound that it cannot beat.
        let rows = SPREAD.map(|x| design.value(0, &[x]));
        let mean = rows.iter().sum::<f64>() / 4.0;
        let is_allowed = |g: &f64| {
            curve
                .iter()
                .all(|(_, slope)| (0.8..=3.3).contains(&(g * slope)))
        };
        let errors = (500..1500)
            .map(|g| f64::from(g) / 1000.0)
            .filter(is_allowed)
            .map(|g| {
                let o = (offset + (gain - g) * mean).min(2.3 - g * curve[200].0);
                let squares = rows.map(|y| ((g - gain) * y + o - offset).powi(2));
                (squares.iter().sum::<f64>() / 4.0).sqrt()
            });
        let (best, found) = (
            errors.fold(f64::INFINITY, f64::min),
            trim.outputs[0].after.rmse,
        );
        assert!(
            (0.98 * best..1.15 * best).contains(&found),
            "{gain}: {found} and {best}"
        );
    }
}

#[test]
fn a_constraint_that_ties_two_outputs_holds_after_the_trim() {
    let design = design("constraints = ['abs(z - y) <= 1.2']");
    let trim = trimmed(&design, &SPREAD, |y, z| [y - 0.3, z + 0.3]).unwrap();
    let model = trim.model.unwrap();
    let gaps = grid().map(|x| model.value(1, &x) - model.value(0, &x));
    assert!(gaps.clone().all(|gap| (1.18..1.2).contains(&gap)));
    let mut question = VerifyOptions::default();
    question
        .constraints
        .push("y <= -0.05 where x <= 0.01".into());
    assert_eq!(
        verify(&model, &question).unwrap().proof.verdict,
        Verdict::Proved
    );
}

#[test]
fn rows_that_cannot_tell_a_gain_give_an_offset_or_a_refusal() {
    let design = design("constraints = ['increasing(y, x)']");
    for xs in [[0.5; 3], [0.5, 0.505, 0.51]] {
        let trim = trimmed(&design, &xs, |y, z| [3.0 - y, z]).unwrap();
        assert!(trim.outputs[0].gain == 1.0 && trim.outputs[0].after.rmse < 0.02);
        assert!(trim.warnings[0].contains("only its offset"));
    }
    for (xs, gain, cause) in [
        (&SPREAD[..2], 1.0, "at least 3 rows, and this has 2"),
        (&SPREAD, -1.0, "`y` does not rise where the model's does"),
        (&SPREAD, 0.0, "`y` does not rise where the model's does"),
    ] {
        let error = trimmed(&design, xs, |y, z| [gain * y + 0.7, z]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let trim = trimmed(&design, &SPREAD, |y, z| [1000.0 * y, z]).unwrap();
    assert!(trim.warnings[0].contains("units") && trim.model.is_some());
}

#[test]
fn the_file_records_its_parent_and_its_serial_number() {
    let folder = Folder::trained();
    folder.write("unit.csv", "x,y\n0,0.1\n0.5,0.925\n1,2.3\n");
    let trim = "celm trim out/model.celm unit.csv";
    let run = folder.run(&format!("{trim} --serial 'V 42' --out unit.celm"));
    run.exits(0)
        .prints(&["proved", "RMS before", "Wrote unit.celm"]);
    let parent = Model::load(folder.path("out/model.celm")).unwrap().hash();
    let inspected = folder.run("celm inspect unit.celm --json").json();
    assert_eq!(inspected["proved"], true);
    assert_eq!(inspected["provenance"]["parent"], parent.as_str());
    assert_eq!(inspected["provenance"]["serial"], "V 42");
    folder
        .run("celm inspect unit.celm")
        .prints(&[&parent, "V 42"]);

    let json = folder
        .run("celm trim out/model.celm - --out piped.celm --json <unit.csv")
        .json();
    assert!((json["outputs"][0]["gain"].as_f64().unwrap() - 1.1).abs() < 0.01);
    folder
        .run(&format!("{trim} --out ./out/model.celm"))
        .refuses("a file of its own");
    folder
        .run(&format!("{trim} --out x --serial ''"))
        .refuses("1 to 64 characters");
}
