//! The flash sector of a board: the rig record, then the model file.

use super::rig_file::encode;
use super::{ERASED, NEURONS, Record, RigFile, SECTOR_BYTES, columns, device_error};
use celm_base::error::Result;
use celm_proof::model::{self, Column, Model};
use celm_proof::verify::ProvedModel;
use elm_embedded::control::Controller;
use elm_embedded::link::CHANNELS;
use elm_embedded::rig::ModelError;
use elm_embedded::{LoadError, ModelFile};

impl RigFile {
    /// The whole flash sector for this rig. With no model, a board offers manual pressure only.
    ///
    /// The model is proved afresh, whatever its file claims.
    ///
    /// # Errors
    /// If the model is not proved or is too large, or its names, units or constraints do not
    /// match the rig.
    pub fn image(&self, model: Option<&Model>) -> Result<Vec<u8>> {
        let mut image = contents(self.record(), model)?;
        image.resize(SECTOR_BYTES, ERASED);
        Ok(image)
    }
}

/// The part of the sector that is not erased.
pub(super) fn contents(record: Record<'_>, model: Option<&Model>) -> Result<Vec<u8>> {
    let bytes = match model {
        Some(model) => {
            let record = matched(record, model)?;
            check_as_firmware_does(&record, model)?;
            let proved = ProvedModel::check(model).map_err(|why| {
                device_error(format!("the model is unproved: {why}; see `celm verify`"))
            })?;
            [encode(&record)?, proved.to_bytes()].concat()
        }
        None => encode(&record)?,
    };
    if bytes.len() > SECTOR_BYTES {
        let size = bytes.len();
        return Err(device_error(format!(
            "the rig and the model take {size} bytes, but their flash sector has {SECTOR_BYTES}"
        )));
    }
    Ok(bytes)
}

/// Firmware can only compare texts. So each of the rig's constraints is replaced by those of
/// the model from which it follows.
fn matched<'a>(mut record: Record<'a>, model: &'a Model) -> Result<Record<'a>> {
    let [inputs, outputs] = columns(&record);
    match_columns("inputs", model.measured_inputs(), &inputs)?;
    match_columns("outputs", model.outputs(), &outputs)?;
    let listed = &mut record.rig.constraints;
    for text in std::mem::take(listed) {
        // On the model's scales, as the same terms mean something else on others.
        let required = model.parse_constraint(text);
        let required = required.map_err(|error| error.at("a constraint of the rig"))?;
        let mut premises = model.constraints().to_vec();
        if !required.follows_from(&premises) {
            return Err(device_error(format!(
                "the rig requires `{text}`, which is not among the model's constraints\n\
                 help: add it to the spec and train again, or try \
                 `celm verify MODEL --constraint '{text}' --out MODEL`"
            )));
        }
        for index in (0..premises.len()).rev() {
            let spare = premises.remove(index);
            if !required.follows_from(&premises) {
                premises.insert(index, spare);
            }
        }
        for text in model.constraints().iter().map(|own| own.text()) {
            let is_needed = premises.iter().any(|premise| premise.text() == text);
            if is_needed && !listed.contains(&text) {
                let too_many =
                    |_| device_error("the rig's constraints rest on too many of the model's");
                listed.push(text).map_err(too_many)?;
            }
        }
    }
    Ok(record)
}

/// `wanted` has the rig's names and units.
fn match_columns(side: &str, columns: &[Column], wanted: &[(&str, &str)]) -> Result<()> {
    let (found, names) = (model::names(columns), wanted.iter().map(|&(name, _)| name));
    let names: Vec<_> = names.collect();
    if found != names {
        let (found, names) = (found.join(", "), names.join(", "));
        return Err(device_error(format!(
            "the model's {side} are {found}, but the rig needs {names}, in that order"
        )));
    }
    let mut pairs = columns.iter().zip(wanted);
    match pairs.find(|(column, (_, unit))| column.unit != *unit) {
        Some((Column { unit: found, .. }, (name, unit))) => Err(device_error(format!(
            "the model's unit of `{name}` is \"{found}\", but the rig's is \"{unit}\"\n\
             help: a model takes its units from [units] in its spec"
        ))),
        None => Ok(()),
    }
}

fn check_as_firmware_does(record: &Record<'_>, model: &Model) -> Result<()> {
    let bytes = model.to_bytes();
    let file = ModelFile::parse(&bytes).map_err(ModelError::from);
    let admitted = file.and_then(|file| Controller::<CHANNELS, NEURONS>::admits(record, &file));
    admitted.map_err(|cause| match cause {
        ModelError::Load(LoadError::TooManyNeurons) => device_error(format!(
            "the model has {} neurons, but the firmware has room for {NEURONS}\n\
             help: set `keep = {NEURONS}` under [model] in the spec",
            model.neurons()
        )),
        _ => device_error(cause.to_string()),
    })
}
