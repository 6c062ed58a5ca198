//! `celm predict --jacobian`, with the arithmetic done by firmware on the emulated STM32.

#[cfg(test)]
mod c_export_tests;
#[cfg(test)]
mod header_tests;
#[cfg(test)]
mod integer_tests;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail, ensure};
use celm_harness::{IMAGE_START, Qemu, Tool, install, to_bytes, to_numbers};
use elm_embedded::ModelFile;
use elm_embedded::format::{MAX_INPUTS, MAX_OUTPUTS};
use elm_host_trainer::Model;
use elm_host_trainer::data::{DecimalMark, Separator, Source, UnnamedColumn};
use elm_host_trainer::predict::{self, Prediction};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

const IMAGE_ROOM: usize = 960 * 1024;
/// Up to this many inputs and outputs, the firmware takes the capacity of the controller.
const SMALL_CAPACITY: usize = 3;
const START_UP: Duration = Duration::from_secs(60);
/// Far more than the emulator takes for one row and one byte of the image.
const TIME_PER_BYTE: Duration = Duration::from_micros(5);

#[derive(clap::Args)]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// A CSV file with the model's inputs
    data: PathBuf,
    /// Add a column that marks the clamped rows
    #[arg(long)]
    flags: bool,
    /// What stands between cells. This and the rest are as for `celm predict`
    #[arg(long)]
    separator: Option<Separator>,
    /// The decimal mark
    #[arg(long)]
    decimal: Option<DecimalMark>,
    /// The text's encoding
    #[arg(long)]
    encoding: Option<String>,
    /// The line that names the columns
    #[arg(long)]
    header_line: Option<u64>,
    /// Where the column without a name is
    #[arg(long)]
    unnamed_column: Option<UnnamedColumn>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut options = predict::Options::default();
    (options.jacobian, options.flags) = (true, args.flags);
    let format = &mut options.format;
    (format.separator, format.decimal) = (args.separator, args.decimal);
    (format.header_line, format.unnamed_column) = (args.header_line, args.unnamed_column);
    format.encoding.clone_from(&args.encoding);

    let (model, data) = (Model::load(&args.model)?, Source::file(&args.data));
    install(&Tool::EMULATION)?;
    for warning in write_csv(&model, data, &options, std::io::stdout().lock())?.warnings() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}

fn write_csv(
    model: &Model,
    data: Source,
    options: &predict::Options,
    out: impl Write,
) -> Result<predict::Summary> {
    let (elf, image) = (
        celm_harness::build("replay", &[])?,
        image(&model.to_bytes())?,
    );
    predict::write_csv_with(model, data, options, out, |points| {
        decode(model, &emulate(&elf, &image, points)?)
    })
}

/// The model file, and then its neurons as the firmware's kernel lays them out.
fn image(bytes: &[u8]) -> Result<Vec<u8>> {
    let file = ModelFile::parse(bytes)?;
    let (inputs, outputs) = (file.inputs().count(), file.outputs().count());
    let (input_room, output_room) = match inputs.max(outputs) {
        ..=SMALL_CAPACITY => (SMALL_CAPACITY, SMALL_CAPACITY),
        _ => (MAX_INPUTS, MAX_OUTPUTS),
    };
    let mut image = bytes.to_vec();
    image.resize(bytes.len().next_multiple_of(4), 0);
    let neurons: Vec<f32> = file.weights().skip(outputs * (1 + inputs)).collect();
    for neuron in neurons.chunks(1 + inputs + outputs) {
        let (hidden, read_out) = neuron.split_at(1 + inputs);
        let padding = |used: usize, room: usize| vec![0.0; room - used];
        let (after_hidden, after_read_out) =
            (padding(inputs, input_room), padding(outputs, output_room));
        image.extend(to_bytes(
            &[hidden, &after_hidden, read_out, &after_read_out].concat(),
        ));
    }
    ensure!(
        image.len() <= IMAGE_ROOM,
        "the model does not fit the STM32F405's flash"
    );
    Ok(image)
}

fn emulate(elf: &Path, image: &[u8], points: &[f32]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("image"), image)?;
    std::fs::write(folder.path().join("rows"), to_bytes(points))?;
    let qemu = Qemu::new(elf)?.in_folder(folder.path());
    let work = TIME_PER_BYTE.mul_f64(image.len() as f64 * points.len() as f64);
    qemu.load(Path::new("image"), IMAGE_START)
        .run(START_UP + work)
}

/// Reads the records that `boards/testing/replay` documents.
fn decode(model: &Model, printed: &[u8]) -> Result<Vec<Option<Prediction>>> {
    let (inputs, outputs) = (model.inputs().len(), model.outputs().len());
    let length = 4 * (1 + outputs * (1 + inputs));
    ensure!(
        printed.len().is_multiple_of(length),
        "the firmware's last record is cut short"
    );
    let records = printed.chunks(length).map(|record| {
        let mut prediction = Prediction::default();
        prediction.clamped = match record[..4] {
            [status @ (0 | 1), 0, 0, 0] => status == 1,
            [2, 0, 0, 0] => return Ok(None),
            _ => bail!("the firmware gave an unknown status"),
        };
        prediction.values = to_numbers(&record[4..]);
        prediction.jacobian = prediction.values.split_off(outputs);
        Ok(Some(prediction))
    });
    records.collect()
}
