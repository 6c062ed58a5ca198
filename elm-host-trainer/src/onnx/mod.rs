//! A model as an ONNX file, for tools that cannot take a C header.
//!
//! The graph denotes the model's exact function, clamping included. The proved rounding bound does
//! not cover it, as another runtime has its own arithmetic.

mod schema;
#[cfg(test)]
mod tests;

use crate::{Column, Error, ErrorKind, Model, Result};
use celm_proof::model::{STEPS, names};
use prost::Message;
use schema::{
    BOOL, Dimension, Entry, FLOAT, Graph, ModelProto, Node, OperatorSet, Shape, Tensor, TensorType,
    ValueInfo, ValueType,
};
use serde_json::json;

/// What whoever uses the file must know. The file says it too.
pub const CAVEAT: &str = "celm's rounding bound does not cover another runtime's arithmetic: \
    proved constraints hold for the graph's exact function, and its f32 results may miss them slightly";

/// ONNX 1.8, as the importers of engineering tools lag behind.
const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;

/// The file's bytes. Its graph takes `x`, f32 rows of inputs, and gives `y`, rows of outputs.
///
/// # Errors
/// If the model has memory.
pub fn to_bytes(model: &Model) -> Result<Vec<u8>> {
    if !model.memory().is_empty() {
        return Err(Error::new(
            ErrorKind::Model,
            "the ONNX export has no state, so it cannot hold a model with memory\n\
             help: use `--format c`, or train without [memory]",
        ));
    }
    let file = ModelProto {
        ir_version: IR_VERSION,
        producer_name: "celm".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        doc_string: CAVEAT.into(),
        graph: graph(model),
        opset_import: vec![OperatorSet {
            version: OPERATOR_SET,
        }],
        metadata_props: metadata(model),
    };
    Ok(file.encode_to_vec())
}

fn metadata(model: &Model) -> Vec<Entry> {
    let units = |columns: &[Column]| json!(Vec::from_iter(columns.iter().map(|each| &each.unit)));
    let constraints = model.constraints().iter().map(|each| each.text());
    let entries = [
        ("inputs", json!(names(model.inputs()))),
        ("outputs", json!(names(model.outputs()))),
        ("input_units", units(model.inputs())),
        ("output_units", units(model.outputs())),
        ("domain", json!(model.domain())),
        ("constraints", json!(Vec::from_iter(constraints))),
        ("sha256", json!(model.hash())),
    ];
    Vec::from(entries.map(|(key, value)| Entry {
        key: key.into(),
        value: value.to_string(),
    }))
}

fn graph(model: &Model) -> Graph {
    let network = model.network();
    let (inputs, outputs, neurons) = (network.inputs(), network.outputs(), &network.neurons);
    let mut graph = Graph {
        name: "celm".into(),
        input: vec![rows_of("x", inputs)],
        output: vec![rows_of("y", outputs)],
        ..Graph::default()
    };
    // `Clip` takes only one range for all columns.
    let mut x = "x".to_owned();
    for (side, (operator, name)) in [("Max", "low"), ("Min", "high")].into_iter().enumerate() {
        let ends = network.domain.iter().map(|range| range[side]);
        let ends = graph.constant(name, &[inputs], ends);
        x = graph.apply(operator, &[&x, &ends]);
    }
    let x = graph.on_log_columns("Log", x, model.inputs());
    let centre = graph.constant("centre", &[inputs], network.centre.iter().copied());
    let u = graph.apply("Sub", &[&x, &centre]);

    let linear = graph.matrix("linear", [inputs, outputs], |k, i| network.linear[i][k]);
    let bias = graph.constant("bias", &[outputs], network.output_bias.iter().copied());
    let mut y = graph.apply("Gemm", &[&u, &linear, &bias]);
    if !neurons.is_empty() {
        // σ(z) − ½ = ½·tanh(z/2). Each factor is a power of two, so no weight is rounded.
        let (count, inward) = (neurons.len(), (0.5 / STEPS) as f32);
        let weights = graph.matrix("hidden_weights", [inputs, count], |k, j| {
            inward * neurons[j].weights[k]
        });
        let biases = neurons.iter().map(|neuron| inward * neuron.bias);
        let biases = graph.constant("hidden_bias", &[count], biases);
        let read_out = graph.matrix("read_out", [count, outputs], |j, i| {
            0.5 * neurons[j].read_out[i]
        });
        let sums = graph.apply("Gemm", &[&u, &weights, &biases]);
        let activities = graph.apply("Tanh", &[&sums]);
        let bends = graph.apply("MatMul", &[&activities, &read_out]);
        y = graph.apply("Add", &[&bends, &y]);
    }
    graph.on_log_columns("Exp", y, model.outputs());
    let last = graph.node.last_mut().expect("there are nodes");
    last.output = vec!["y".into()];
    graph
}

fn rows_of(name: &str, columns: usize) -> ValueInfo {
    let dim = [(None, Some("rows".into())), (Some(columns as i64), None)];
    let dim = Vec::from(dim.map(|(dim_value, dim_param)| Dimension {
        dim_value,
        dim_param,
    }));
    let tensor_type = TensorType {
        elem_type: FLOAT,
        shape: Shape { dim },
    };
    ValueInfo {
        name: name.into(),
        value_type: ValueType { tensor_type },
    }
}

/// Each method adds to the graph, and returns the name of the result.
impl Graph {
    fn constant(
        &mut self,
        name: &str,
        shape: &[usize],
        numbers: impl Iterator<Item = f32>,
    ) -> String {
        self.initializer.push(Tensor {
            name: name.into(),
            dims: shape.iter().map(|&length| length as i64).collect(),
            data_type: FLOAT,
            float_data: numbers.collect(),
            ..Tensor::default()
        });
        name.into()
    }

    fn matrix(
        &mut self,
        name: &str,
        [rows, columns]: [usize; 2],
        entry: impl Fn(usize, usize) -> f32,
    ) -> String {
        let numbers = (0..rows * columns).map(|place| entry(place / columns, place % columns));
        self.constant(name, &[rows, columns], numbers)
    }

    fn apply(&mut self, operator: &str, arguments: &[&String]) -> String {
        let name = format!("{}_{}", operator.to_lowercase(), self.node.len());
        self.node.push(Node {
            input: arguments.iter().map(|&each| each.clone()).collect(),
            output: vec![name.clone()],
            name: format!("{name}_node"),
            op_type: operator.into(),
        });
        name
    }

    fn on_log_columns(&mut self, operator: &str, rows: String, columns: &[Column]) -> String {
        if !columns.iter().any(Column::is_log) {
            return rows;
        }
        if columns.iter().all(Column::is_log) {
            return self.apply(operator, &[&rows]);
        }
        let mask = format!("takes_{}", operator.to_lowercase());
        self.initializer.push(Tensor {
            name: mask.clone(),
            dims: vec![columns.len() as i64],
            data_type: BOOL,
            int32_data: columns.iter().map(|each| each.is_log().into()).collect(),
            ..Tensor::default()
        });
        // The other columns get a harmless argument, as a PLC may trap on an invalid operation.
        let one = self.constant(&format!("{mask}_else"), &[1], [1.0].into_iter());
        let arguments = self.apply("Where", &[&mask, &rows, &one]);
        let results = self.apply(operator, &[&arguments]);
        self.apply("Where", &[&mask, &results, &rows])
    }
}
