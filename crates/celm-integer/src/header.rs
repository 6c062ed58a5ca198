//! The frame of a C header, which both formats fill.

use crate::Kernel;
use celm_base::c::{Prefix, doubles, lines, list, string};
use celm_base::error::Result;
use celm_proof::model::{Column, Model};

const TEMPLATE: &str = include_str!("header.h");

/// A format's part of a header. It holds no text of the user's, and its names start with `celm_`.
#[derive(Clone, Debug)]
pub struct Source {
    /// Ends the first line, "A celm model as …".
    pub title: String,
    /// Further public macros.
    pub macros: Vec<(&'static str, String)>,
    /// The constant data, and the definition of `CELM_FUNCTION void celm_counts(…)`.
    pub code: String,
}

/// The header of `kernel`, which was made from `model`.
pub fn header(model: &Model, kernel: &dyn Kernel, prefix: &str) -> Result<String> {
    let prefix = Prefix::new(prefix)?;
    let (interface, source) = (kernel.interface(), kernel.source());
    let (inputs, outputs) = (&interface.inputs, &interface.outputs);
    let names = |columns: &[Column]| list(columns.iter().map(|column| string(&column.name)));
    let units = |columns: &[Column]| list(columns.iter().map(|column| string(&column.unit)));
    let texts = model
        .constraints()
        .iter()
        .map(|constraint| string(constraint.text()));
    let mut macros = vec![
        ("CELM_SHA256", string(&model.hash())),
        ("CELM_INPUTS", inputs.len().to_string()),
        ("CELM_OUTPUTS", outputs.len().to_string()),
        ("CELM_INPUT_NAMES", names(model.inputs())),
        ("CELM_INPUT_UNITS", units(model.inputs())),
        (
            "CELM_INPUT_OFFSETS",
            doubles(inputs.iter().map(|x| x.offset)),
        ),
        ("CELM_INPUT_SCALES", doubles(inputs.iter().map(|x| x.scale))),
        (
            "CELM_INPUT_MAX_COUNTS",
            list(inputs.iter().map(|x| x.max_count.to_string())),
        ),
        ("CELM_OUTPUT_NAMES", names(model.outputs())),
        ("CELM_OUTPUT_UNITS", units(model.outputs())),
        (
            "CELM_OUTPUT_OFFSETS",
            doubles(outputs.iter().map(|y| y.offset)),
        ),
        (
            "CELM_OUTPUT_SCALES",
            doubles(outputs.iter().map(|y| y.scale)),
        ),
        (
            "CELM_VALUE_ERROR_BOUNDS",
            doubles(outputs.iter().map(|y| y.error_bound)),
        ),
        ("CELM_DATA_BYTES", interface.data_bytes.to_string()),
        ("CELM_CONSTRAINTS", texts.len().to_string()),
    ];
    if !model.constraints().is_empty() {
        macros.push(("CELM_CONSTRAINT_TEXTS", lines(texts.clone())));
    }
    macros.extend(source.macros);
    let mut claims: Vec<_> = (texts.zip(&interface.constraints))
        .map(|(text, status)| format!(" *   {text} {status}."))
        .collect();
    if claims.is_empty() {
        claims.push(" *   The model has none.".into());
    }
    // The user's text goes in last, so that nothing in it is renamed.
    let own = TEMPLATE
        .replace("@title@", &source.title)
        .replace("@code@", source.code.trim());
    Ok(prefix
        .rename(&own)
        .replace("@claims@", &claims.join("\n"))
        .replace("@macros@", &prefix.define(&macros)))
}
