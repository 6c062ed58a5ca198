//! The flash sector of a board: the rig record, then the model file.

use super::rig_file::record;
use super::{Rig, RigFile, SECTOR_BYTES, column_names, device_error};
use celm_base::error::Result;
use celm_proof::model::{Column, Model};
use celm_proof::verify::ProvedModel;
use elm_embedded::control::Controller;
use elm_embedded::link::CHANNELS;
use elm_embedded::rig::ModelError;
use elm_embedded::{LoadError, ModelFile};

/// What the boards' firmware has room for.
const NEURONS: usize = 32;
const ERASED: u8 = 0xFF;

impl RigFile {
    /// The whole flash sector for this rig. With no model, a board offers manual pressure only.
    ///
    /// The model is proved afresh, whatever its file claims.
    ///
    /// # Errors
    /// If the model is not proved or is too large, or its names, units or constraints do not
    /// match the rig.
    pub fn image(&self, model: Option<&Model>) -> Result<Vec<u8>> {
        let mut image = match model {
            Some(model) => {
                let rig = self.matched_to(model)?;
                load_as_firmware_does(&rig, model)?;
                let proved = ProvedModel::check(model).map_err(|why| {
                    device_error(format!("the model is unproved: {why}; see `celm verify`"))
                })?;
                [record(&rig)?, proved.to_bytes()].concat()
            }
            None => record(&self.rig())?,
        };
        if image.len() > SECTOR_BYTES {
            let size = image.len();
            return Err(device_error(format!(
                "the rig and the model take {size} bytes, but their flash sector has {SECTOR_BYTES}"
            )));
        }
        image.resize(SECTOR_BYTES, ERASED);
        Ok(image)
    }

    /// Firmware can only compare texts. So each of the rig's constraints is replaced by those of
    /// the model from which it follows.
    fn matched_to<'a>(&'a self, model: &'a Model) -> Result<Rig<'a>> {
        let mut columns = model.inputs().iter().chain(model.outputs());
        if let Some(Column { name, .. }) = columns.find(|column| column.is_log()) {
            let refusal = ModelError::LogScale;
            return Err(device_error(format!("{refusal}, and `{name}` has one")));
        }
        let mut rig = self.rig();
        let (lengths, pressures) = column_names(&rig);
        match_columns("inputs", model.inputs(), &lengths, rig.length_unit)?;
        match_columns("outputs", model.outputs(), &pressures, rig.pressure_unit)?;
        rig.constraints.clear();
        for required in &self.constraints {
            let (text, mut premises) = (required.text(), model.constraints().to_vec());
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
                if is_needed && !rig.constraints.contains(&text) {
                    let too_many =
                        |_| device_error("the rig's constraints rest on too many of the model's");
                    rig.constraints.push(text).map_err(too_many)?;
                }
            }
        }
        Ok(rig)
    }
}

fn match_columns(side: &str, columns: &[Column], names: &[&str], unit: &str) -> Result<()> {
    let found: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    if found != names {
        let (found, names) = (found.join(", "), names.join(", "));
        return Err(device_error(format!(
            "the model's {side} are {found}, but the rig needs {names}, in that order"
        )));
    }
    match columns.iter().find(|column| column.unit != unit) {
        Some(Column {
            name, unit: found, ..
        }) => Err(device_error(format!(
            "the model's unit of `{name}` is \"{found}\", but the rig's is \"{unit}\"\n\
             help: a model takes its units from [units] in its spec"
        ))),
        None => Ok(()),
    }
}

fn load_as_firmware_does(rig: &Rig<'_>, model: &Model) -> Result<()> {
    let controller = Controller::<CHANNELS, NEURONS>::new(rig.clone());
    let mut controller = controller.map_err(|setting| device_error(setting.to_string()))?;
    let bytes = model.to_bytes();
    let file = ModelFile::parse(&bytes).map_err(ModelError::from);
    file.and_then(|file| controller.load(&file))
        .map_err(|cause| match cause {
            ModelError::Load(LoadError::TooManyNeurons) => device_error(format!(
                "the model has {} neurons, but the firmware has room for {NEURONS}\n\
             help: set `keep = {NEURONS}` under [model] in the spec",
                model.neurons()
            )),
            _ => device_error(cause.to_string()),
        })
}
