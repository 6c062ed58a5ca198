//! Plots of a model with log scales.

use crate::page::Element;
use crate::trained;
use elm_host_trainer::{Model, VerifyOptions, verify};
use serde_json::json;

#[test]
fn log_axes_are_labelled_in_the_user_s_units() {
    for (inputs, region) in [(&["R"][..], "R <= 50"), (&["R", "t"], "log(R) + t <= 4")] {
        let spec =
            format!("inputs = {inputs:?}\noutputs = ['y']\nmodel = {{ neurons = 5, keep = 2 }}");
        let mut training = trained(&spec, 40, |random| {
            let row = [1000f64.powf(random()), random()];
            [&row[..inputs.len()], &[row[0].powi(2)]].concat()
        });
        let (domain, slopes) = ([[1, 1000], [0, 1]], [2, 0]);
        let weights = json!({
            "inputs": inputs, "outputs": ["y"], "log_inputs": ["R"], "log_outputs": ["y"],
            "domain": domain[..inputs.len()], "units": {"R": "Ω", "y": "W"},
            "hidden_weights": [], "hidden_bias": [], "output_weights": [[]],
            "linear_weights": [slopes[..inputs.len()]], "output_bias": [0],
        });
        let mut options = VerifyOptions::default();
        options.renew = true;
        options.constraints = vec![
            "increasing(y, R)".into(),
            "y >= 0".into(),
            format!("0 <= y <= 3000 where {region}"),
        ];
        let verified = verify(
            &Model::import_json(&weights.to_string()).unwrap().model,
            &options,
        )
        .unwrap();
        (training.model, training.proof) = (verified.model.unwrap(), verified.proof);
        training.unconstrained = training.model.clone();

        let page = Element::report(&training);
        let section = page.section("Values and slopes").unwrap();
        let labels: Vec<_> = section
            .all("text")
            .into_iter()
            .map(|label| label.text.as_str())
            .collect();
        for label in ["R (Ω)", "y (W)", "d(log(y), log(R))", "10", "1000", "10000"] {
            assert!(labels.contains(&label), "{label} is not among {labels:?}");
        }
        assert!(page.section("Where each constraint is tightest").is_some());
    }
}
