//! Every key of a spec is read, and every mistake is pointed at.

use elm_embedded::Activation;
use elm_host_trainer::spec::{Keep, Method, ModelSettings, PaperSettings, Sampling, Solver, Spec};
use std::path::Path;
use std::time::Duration;

const START: &str = "inputs = ['x', 'width']\noutputs = ['y']\n";

fn parse(rest: &str) -> Spec {
    Spec::parse(&format!("{START}{rest}"), "folder").unwrap()
}

fn refusal(text: &str) -> String {
    Spec::parse(text, "").unwrap_err().to_string()
}

#[test]
fn every_key_is_read() {
    let spec = parse(
        "data = 'log.csv'\ngroup = 'run'\nconstraints = ['y >= 0']\n\
         [columns]\nx = 'Length [m]'\n[units]\ny = 'Pa'\n[domain]\nwidth = [-1, 2.5e0]\n\
         [model]\nneurons = 1_000\nkeep = 'all'\nrefine = false\nridge = 1e-5\nseed = 7\nactivation = 'micromath'\nmethod = 'paper'\n\
         [paper]\nbip_mean = 0.3\nsamples_per_round = 4\nrejection_trials = 1e3\nsampling = 'random'\n\
         [proof]\ntolerance = 0.5\ntime_limit_s = 1.5\n",
    );
    assert_eq!(
        spec.data.as_ref().unwrap().path(),
        Some(Path::new("folder/log.csv"))
    );
    assert_eq!(
        (spec.group.as_deref(), spec.constraints[0].text()),
        (Some("run"), "y >= 0")
    );
    assert_eq!(
        (spec.header("x"), spec.header("y"), spec.units["y"].as_str()),
        ("Length [m]", "y", "Pa")
    );
    assert_eq!(spec.domain, [None, Some([-1.0, 2.5])]);
    let (model, paper) = (spec.model, spec.paper);
    assert_eq!(
        (
            model.neurons,
            model.keep,
            model.refine,
            model.ridge,
            model.seed
        ),
        (1000, Keep::All, Some(false), Some(1e-5), 7)
    );
    assert_eq!(
        (model.activation, model.method),
        (Activation::Micromath, Method::Paper)
    );
    assert_eq!(
        (
            paper.bip_mean,
            paper.samples_per_round,
            paper.rejection_trials,
            paper.sampling
        ),
        (0.3, 4, 1000, Sampling::Random)
    );
    assert_eq!(
        (spec.proof.tolerance, spec.proof.time_limit),
        (0.5, Duration::from_millis(1500))
    );
    assert_eq!(parse("model.solver = 'swarm'").model.solver, Solver::Swarm);
}

#[test]
fn the_defaults_may_be_written_out() {
    let spec = parse(
        "[model]\nneurons = 300\nkeep = 'auto'\nrefine = 'auto'\nridge = 'auto'\nseed = 0\nactivation = 'table'\nmethod = 'default'\nsolver = 'qp'\n\
         [paper]\nbip_mean = 0.2\nsamples_per_round = 3\nrejection_trials = 10000\nsampling = 'rejection'\n\
         [proof]\ntolerance = 0\ntime_limit_s = 60\n",
    );
    assert_eq!(
        (spec.model, spec.paper, spec.proof),
        (
            ModelSettings::default(),
            PaperSettings::default(),
            parse("").proof
        )
    );
}

#[test]
fn an_error_underlines_its_place() {
    assert_eq!(
        refusal(&format!("{START}[model]\n  nuerons = 5\n")),
        "spec:4:3: unknown key `nuerons` in [model]\n  |\n4 |   nuerons = 5\n  |   ^^^^^^^\nhelp: did you mean `neurons`?"
    );
}

#[test]
fn a_quoted_line_has_no_control_characters() {
    for line in [
        "a = '\x1b[2J'",
        "a = 1 # \u{9b}2J",
        "é\u{9b}\x07 = [",
        "a = [\n'\u{85}",
    ] {
        let message = refusal(&format!("{START}{line}"));
        let is_safe = |letter: char| letter == '\n' || !letter.is_control();
        assert!(message.chars().all(is_safe), "{message:?}");
    }
}

#[test]
fn each_mistake_is_refused_with_its_line_and_its_cure() {
    for (rest, line, cure) in [
        ("constraint = ['y >= 0']", 3, "did you mean `constraints`?"),
        (
            "[domain]\nconstraints = ['y >= 0']",
            4,
            "belongs at the top",
        ),
        ("[model]\nconstraints = ['y >= 0']", 4, "belongs at the top"),
        ("seed = 1", 3, "belongs under [model]"),
        ("[modle]", 3, "did you mean `model`?"),
        (
            "constraints = [\n'y >= 0',\n'd(y, widht) >= 0']",
            5,
            "`width`",
        ),
        ("constraints = 'y >= 0'", 3, "a list"),
        ("domain.widht = [0, 1]", 3, "did you mean `width`?"),
        ("units.Y = 'm'", 3, "did you mean `y`?"),
        ("columns.z = 'Z'", 3, "not an input, an output or the group"),
        ("domain.y = [0, 1]", 3, "bound it with a constraint"),
        ("domain.x = [1, 1]", 3, "smaller number to a larger"),
        ("domain.x = [0, inf]", 3, "an f32 can hold"),
        ("domain.x = [0, 5, 1, 5]", 3, "two numbers"),
        ("model.neurons = '50'", 3, "remove the quotes"),
        ("model.neurons = 0", 3, "from 1"),
        ("model.ridge = -1", 3, "from 0"),
        ("model.ridge = nan", 3, "from 0"),
        ("model.seed = -1", 3, "0 or more"),
        ("model.activation = 'tabel'", 3, "did you mean \"table\"?"),
        ("proof.time_limit_s = -1", 3, "0 or more"),
        ("csv.encoding = 'klingon'", 3, "unknown encoding"),
        ("data = \"C:\\Users\\log.csv\"", 3, "single quotes"),
        ("data = \"logs\\test.csv\"", 3, "single quotes"),
        ("data = “log.csv”", 3, "curly quotes"),
        ("data =\u{a0}'log.csv'", 3, "no-break space"),
        ("inputs = ['z']", 3, "duplicate"),
        // Settings that contradict each other.
        ("model = { neurons = 10, keep = 11 }", 3, "only 10 neurons"),
        (
            "model = { keep = 'all', refine = true }",
            3,
            "cannot be refined",
        ),
        (
            "model = { method = 'paper', keep = 8 }",
            3,
            "keeps every neuron",
        ),
        (
            "model = { method = 'paper', refine = true }",
            3,
            "never refines",
        ),
        ("model = { solver = 'pinv', ridge = 1 }", 3, "has a ridge"),
        (
            "constraints = ['y >= 0']\nmodel.solver = 'pinv'",
            4,
            "cannot enforce constraints",
        ),
        (
            "constraints = ['y >= 0']\nmodel.method = 'paper'",
            4,
            "positive `tolerance`",
        ),
        ("paper.bip_mean = 0.3", 3, "no effect"),
    ] {
        let message = refusal(&format!("{START}{rest}"));
        assert!(
            message.starts_with(&format!("spec:{line}:")) && message.contains(cure),
            "{message}"
        );
    }
    for (text, cause) in [
        ("outputs = ['y']", "`inputs` is missing"),
        ("inputs = []\noutputs = ['y']", "at least one"),
        ("inputs = ['x', 'x']\noutputs = ['y']", "listed twice"),
        (
            "inputs = ['x']\noutputs = ['x']",
            "both an input and an output",
        ),
    ] {
        assert!(refusal(text).contains(cause), "{text}");
    }
}

#[test]
fn a_spec_reads_the_same_however_an_editor_saved_it() {
    let text = format!("{START}units.y = '°C'\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("spec.toml");
    for bytes in [
        format!("\u{feff}{text}").replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        text.chars().map(|letter| letter as u8).collect(),
    ] {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Spec::load(&path).unwrap().units["y"], "°C");
    }
}
