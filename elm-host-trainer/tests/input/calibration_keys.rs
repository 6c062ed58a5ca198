//! The spec's keys for limits, weights, scales and losses.

use elm_host_trainer::Result;
use elm_host_trainer::spec::{Loss, Spec};
use std::path::Path;

fn parse(rest: &str) -> Result<Spec> {
    Spec::parse(
        &format!("inputs = ['x']\noutputs = ['y', 'z']\n{rest}"),
        "folder",
    )
}

#[test]
fn each_key_is_read() {
    let spec = parse(
        "test = 'check.csv'\nweight = 'w'\ncolumns.w = 'Trust'\n\
         scale = { x = 'log', y = 'linear', z = 'log' }\ndomain.x = [1, 2]\n\
         model.loss = 'worst'\nproof.tolerance = 'auto'\n\
         [accept]\ny = { rms = 0.05, worst = 2 }\nz.worst = 1",
    )
    .unwrap();
    assert_eq!(
        (spec.weight.as_deref(), spec.header("w")),
        (Some("w"), "Trust")
    );
    assert_eq!(
        spec.test.unwrap().path(),
        Some(Path::new("folder/check.csv"))
    );
    assert!(spec.log_scaled.iter().eq(["x", "z"]));
    assert_eq!(spec.model.loss, Loss::Worst);
    assert!(spec.proof.auto_tolerance && spec.proof.tolerance == 0.0);
    let limits = ["y", "z"].map(|name| (spec.accept[name].rms, spec.accept[name].worst));
    assert_eq!(limits, [(Some(0.05), Some(2.0)), (None, Some(1.0))]);
}

#[test]
fn each_mistake_is_named_with_its_line() {
    for (line, cause) in [
        ("test = ''", "the name of a file"),
        ("weight = 'y'", "a column of their own"),
        ("scale.q = 'log'", "not an input or an output"),
        ("scale.x = 'lag'", "did you mean \"log\""),
        ("scale.x = 'log'\ndomain.x = [0, 1]", "positive values"),
        ("model.loss = 'huber'", "\"robust\""),
        (
            "model = { loss = 'robust', method = 'paper' }",
            "only the squared loss",
        ),
        (
            "model = { loss = 'worst', solver = 'pinv' }",
            "a choice of loss",
        ),
        ("proof.tolerance = 'some'", "or \"auto\""),
        ("[accept]", "sets no limit"),
        ("accept.x.rms = 1", "not an output"),
        ("accept.y = 0.1", "one limit or both"),
        ("accept.y = {}", "one limit or both"),
        ("accept.y.max = 1", "the limits are rms and worst"),
        ("accept.y.rms = -1", "0 or more"),
        ("accept.y.worst = nan", "0 or more"),
    ] {
        let message = parse(line).unwrap_err().to_string();
        assert!(
            message.starts_with("spec:3:") && message.contains(cause),
            "{message}"
        );
    }
}
