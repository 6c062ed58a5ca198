use super::*;
use crate::tests::random::model;
use crate::verify::ProvedModel;

#[test]
fn json_and_the_model_file_keep_the_scales() {
    let mut random = Random::new(38);
    for case in 0..16 {
        let model = model(&random_network(&mut random, case));
        let imported = Model::import_json(&model.to_json()).unwrap();
        assert_eq!(imported.model.network(), model.network());
        assert!(imported.ignored_keys.is_empty());
        assert_eq!(imported.model.inputs()[1].is_log(), case & 2 != 0);
    }
    let proved = prove(
        &import(&weights("xy", [2.0, 0.0])),
        &["y <= 26 where x <= 5"],
    );
    let read = Model::from_bytes(&proved.model.unwrap().to_bytes()).unwrap();
    assert!(ProvedModel::check(&read).is_ok());
    assert!((read.value(0, &[3.0, 0.0]) - 9.0).abs() < 1e-5 && read.domain()[0] == [0.5, 2000.0]);
}

#[test]
fn a_bad_scale_is_refused_by_name() {
    for (key, value, cause) in [
        ("log_inputs", json!(["y"]), "`log_inputs` names `y`"),
        (
            "log_inputs",
            json!(["t"]),
            "`t` has a log scale, so its domain must be positive",
        ),
        (
            "domain",
            json!([[1e-40, 1], [0, 1]]),
            "`x` has a log scale, so its domain",
        ),
        ("log_output", json!(["y"]), "did you mean `log_outputs`"),
    ] {
        let mut weights = weights("x", [1.0, 0.0]);
        weights.as_object_mut().unwrap().remove("log_outputs");
        weights["num_outputs"] = json!(1);
        assert!(Model::import_json(&weights.to_string()).is_ok());
        weights[key] = value;
        let message = Model::import_json(&weights.to_string())
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}
