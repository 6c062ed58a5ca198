//! A model as one dependency-free C99 header, with the kernel's arithmetic bit for bit.

mod extras;

use crate::predict::Predictor;
use crate::{Error, ErrorKind, Model, ProvedModel, Result};
use celm_base::c::{Prefix, float, floats, lines, list, matrix, string};
use elm_embedded::format::Scales;
use elm_embedded::{ARITHMETIC_REVISION, Activation, ModelFile, activation};

const TEMPLATE: &str = include_str!("template.h");
const LOGARITHMS: &str = include_str!("logarithms.h");
const SELF_TEST_POINTS: usize = 4;

/// The header, whose names start with `celm_` and `CELM_`.
///
/// Only the table activation can be exported. The model is proved afresh, whatever its file claims;
/// one that is unproved can be exported too, and the header says so.
pub fn header(model: &Model) -> Result<String> {
    header_with_prefix(model, "celm")
}

/// As [`header`], with another start to its names, so that one program can hold several models.
pub fn header_with_prefix(model: &Model, prefix: &str) -> Result<String> {
    let prefix = Prefix::new(prefix)?;
    let bytes = model.to_bytes();
    let file = crate::predict::parse(&bytes)?;
    if file.shape().activation != Activation::Table {
        return Err(Error::new(
            ErrorKind::Model,
            "the C export covers only the table activation: this model's error bound is for \
             micromath's exponential, which is Rust code. Train it with `activation = \"table\"`",
        ));
    }
    let proved = ProvedModel::check(model).ok();
    let status = if proved.is_some() {
        "Its constraints and error bounds are proved for this arithmetic."
    } else {
        "THIS MODEL IS NOT PROVED. Run `celm verify --out`, and export the result."
    };
    let logarithms = if file.scales() == Scales::LINEAR {
        ""
    } else {
        LOGARITHMS
    };
    let template = TEMPLATE
        .replace("@logarithms@", logarithms)
        .replace("@extras@", &extras::functions(&file, proved.is_some())?);
    // The user's text goes in last, so that nothing in it is renamed.
    let facts = prefix.define(&facts(model, &file, proved.as_ref()));
    Ok(prefix
        .rename(&template.replace("@constants@", &constants(model, &file)?))
        .replace("@status@", status)
        .replace("@facts@", &facts))
}

/// Macros, which cost no flash unless they are used.
fn facts(
    model: &Model,
    file: &ModelFile<'_>,
    proved: Option<&ProvedModel>,
) -> Vec<(&'static str, String)> {
    let shape = file.shape();
    let mut facts = vec![
        ("CELM_SHA256", string(&model.hash())),
        ("CELM_PROVED", u8::from(proved.is_some()).to_string()),
        ("CELM_ARITHMETIC_REVISION", ARITHMETIC_REVISION.to_string()),
        ("CELM_INPUTS", shape.inputs.to_string()),
        (
            "CELM_MEASURED_INPUTS",
            model.measured_inputs().len().to_string(),
        ),
        ("CELM_OUTPUTS", shape.outputs.to_string()),
        ("CELM_NEURONS", shape.neurons.to_string()),
        (
            "CELM_INPUT_NAMES",
            list(file.inputs().map(|x| string(x.name))),
        ),
        (
            "CELM_INPUT_UNITS",
            list(file.inputs().map(|x| string(x.unit))),
        ),
        (
            "CELM_OUTPUT_NAMES",
            list(file.outputs().map(|y| string(y.name))),
        ),
        (
            "CELM_OUTPUT_UNITS",
            list(file.outputs().map(|y| string(y.unit))),
        ),
        ("CELM_LOG_INPUTS", format!("{:#x}", file.scales().inputs)),
        ("CELM_LOG_OUTPUTS", format!("{:#x}", file.scales().outputs)),
        ("CELM_CONSTRAINTS", file.constraints().count().to_string()),
    ];
    if file.constraints().next().is_some() {
        let texts = lines(file.constraints().map(string));
        facts.push(("CELM_CONSTRAINT_TEXTS", texts));
    }
    if proved.is_some() {
        let bounds: Vec<f32> = file.error_bounds().collect();
        let (values, slopes) = bounds.split_at(shape.outputs.into());
        facts.push(("CELM_VALUE_ERROR_BOUNDS", floats(values)));
        facts.push((
            "CELM_JACOBIAN_ERROR_BOUNDS",
            matrix(slopes, shape.inputs.into()),
        ));
    }
    facts
}

fn constants(model: &Model, file: &ModelFile<'_>) -> Result<String> {
    let (inputs, outputs) = (file.inputs().count(), file.outputs().count());
    let weights: Vec<f32> = file.weights().collect();
    let (bias, rest) = weights.split_at(outputs);
    let (linear, neurons) = rest.split_at(outputs * inputs);
    // C has no empty arrays. The loop never reaches this neuron.
    let spare = vec![0.0; 1 + inputs + outputs];
    let neurons = if neurons.is_empty() { &spare } else { neurons };
    let neurons = neurons.chunks(spare.len()).map(|neuron| {
        let (weights, read_out) = neuron[1..].split_at(inputs);
        list([float(neuron[0]), floats(weights), floats(read_out)])
    });
    let by_input = |number: fn(elm_embedded::format::Input<'_>) -> f32| {
        list(file.inputs().map(number).map(float))
    };
    let cubics = activation::table().iter().map(|cubic| floats(cubic));
    let (low, high) = (by_input(|x| x.low), by_input(|x| x.high));
    // Users index these two as they would any array, so they cannot be in an AVR's program memory.
    let domain = format!(
        "static const float celm_low[CELM_INPUTS] CELM_UNUSED_ = {low};\n\
         static const float celm_high[CELM_INPUTS] CELM_UNUSED_ = {high};\n"
    );
    let definitions = [
        ("float celm_low_[CELM_INPUTS]", low),
        ("float celm_high_[CELM_INPUTS]", high),
        ("float celm_centre_[CELM_INPUTS]", by_input(|x| x.centre)),
        ("float celm_bias_[CELM_OUTPUTS]", floats(bias)),
        (
            "float celm_linear_[CELM_OUTPUTS][CELM_INPUTS]",
            lines(linear.chunks(inputs).map(floats)),
        ),
        ("celm_neuron_ celm_neurons_[]", lines(neurons)),
        ("float celm_cubics_[256][4]", lines(cubics)),
        ("celm_point_ celm_points_[]", lines(known_points(model)?)),
    ];
    let definitions =
        definitions.map(|(name, value)| format!("static const {name} CELM_FLASH_ = {value};"));
    Ok(domain + &definitions.join("\n"))
}

/// Points spread over the domain, with the kernel's results there.
fn known_points(model: &Model) -> Result<Vec<String>> {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    let predictor = Predictor::new(model)?;
    let (domain, mut fraction) = (model.network().wide_domain(), 0.0);
    let mut point = || {
        let place = domain.iter().map(|[low, high]| {
            fraction = (fraction + GOLDEN_RATIO).fract();
            low * (1.0 - fraction) + high * fraction
        });
        let x = model.user_point(&place.collect::<Vec<_>>(), None);
        let x: Vec<f32> = x.into_iter().map(|x| x as f32).collect();
        let known = predictor.evaluate(&x)?;
        Ok(list([
            floats(&x),
            floats(&known.values),
            matrix(&known.jacobian, x.len()),
        ]))
    };
    (0..SELF_TEST_POINTS).map(|_| point()).collect()
}
