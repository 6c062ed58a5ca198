//! These interpret the graph in f64. The Python tests give the same files to onnxruntime.

use super::*;
use std::collections::BTreeMap;

fn model(changes: serde_json::Value) -> Model {
    let mut weights = json!({
        "inputs": ["a", "b"], "outputs": ["p", "q", "r"], "domain": [[0.5, 2], [1, 50]],
        "hidden_weights": [[1.5, -0.02], [-0.7, 0.1]], "hidden_bias": [0.3, -1],
        "output_weights": [[4, 0.5], [-1, 2], [0.1, 0.2]], "output_bias": [1, 0, -1],
        "linear_weights": [[0.2, 0], [0.3, 0.01], [0, -0.02]],
    });
    for (key, value) in changes.as_object().unwrap() {
        weights[key] = value.clone();
    }
    Model::import_json(&weights.to_string()).unwrap().model
}

fn decoded(model: &Model) -> ModelProto {
    ModelProto::decode(to_bytes(model).unwrap().as_slice()).unwrap()
}

fn run(graph: &Graph, x: &[f64]) -> Vec<f64> {
    let mut values = BTreeMap::from([("x", x.to_vec())]);
    for tensor in &graph.initializer {
        let floats = tensor.float_data.iter().map(|&number| number.into());
        let numbers = floats.chain(tensor.int32_data.iter().map(|&flag| f64::from(flag)));
        values.insert(&tensor.name, numbers.collect());
    }
    for node in &graph.node {
        let arguments: Vec<_> = node.input.iter().map(|name| &values[&**name]).collect();
        let at = |argument: usize, i: usize| arguments[argument][i % arguments[argument].len()];
        let width = match &*node.op_type {
            "Gemm" | "MatMul" => arguments[1].len() / arguments[0].len(),
            _ => arguments[0].len(),
        };
        let product = |i: usize| -> f64 {
            let terms = (0..arguments[0].len()).map(|k| at(0, k) * at(1, k * width + i));
            terms.sum()
        };
        let result = (0..width).map(|i| match &*node.op_type {
            "Max" => at(0, i).max(at(1, i)),
            "Min" => at(0, i).min(at(1, i)),
            "Add" => at(0, i) + at(1, i),
            "Sub" => at(0, i) - at(1, i),
            "Log" => at(0, i).ln(),
            "Exp" => at(0, i).exp(),
            "Tanh" => at(0, i).tanh(),
            "Where" => at(if at(0, i) == 1.0 { 1 } else { 2 }, i),
            "MatMul" => product(i),
            "Gemm" => product(i) + at(2, i),
            other => panic!("unknown operator {other}"),
        });
        let result: Vec<_> = result.collect();
        assert!(result.iter().all(|number| number.is_finite()), "{node:?}");
        values.insert(&node.output[0], result);
    }
    values.remove("y").unwrap()
}

#[test]
fn the_graph_is_the_exact_function_of_the_clamped_inputs() {
    for changes in [
        json!({}),
        json!({"log_inputs": ["a", "b"], "log_outputs": ["p", "q", "r"]}),
        json!({"log_inputs": ["b"], "log_outputs": ["q"], "domain": [[-2, 2], [1, 50]]}),
        json!({"hidden_weights": [], "hidden_bias": [], "output_weights": [[], [], []]}),
    ] {
        let model = model(changes);
        let graph = decoded(&model).graph;
        for x in [[0.7, 3.0], [1.9, 44.0], [-5.0, 1e3], [9.0, -1.0]] {
            let inside =
                [0, 1].map(|k| f64::clamp(x[k], model.domain()[k][0], model.domain()[k][1]));
            let y = run(&graph, &x);
            assert_eq!(y.len(), 3);
            for (output, y) in y.into_iter().enumerate() {
                let exact = model.value(output, &inside);
                assert!(
                    (y - exact).abs() < 1e-12 * (1.0 + exact.abs()),
                    "{y} {exact}"
                );
            }
        }
    }
}

#[test]
fn the_file_names_its_columns_and_says_what_is_not_proved() {
    let file = decoded(&model(
        json!({"units": {"b": "Ω"}, "constraints": ["p <= 9"]}),
    ));
    assert!(file.doc_string.contains("does not cover"));
    for (key, value) in [
        ("inputs", r#"["a","b"]"#),
        ("input_units", r#"["","Ω"]"#),
        ("constraints", r#"["p <= 9"]"#),
    ] {
        let entry = file.metadata_props.iter().find(|entry| entry.key == key);
        assert_eq!(entry.unwrap().value, value);
    }
}

#[test]
fn memory_is_refused() {
    let model = model(json!({"memory": {"a": ["b"]}, "domain": [[0, 2], [-1, 1]]}));
    assert!(to_bytes(&model).unwrap_err().to_string().contains("memory"));
}
