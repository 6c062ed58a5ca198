//! `celm device upload` and `celm device calibrate`.

use crate::cli::{Outcome, progress, terminal};
use elm_embedded::rig::Measured;
use elm_host_trainer::Model;
use elm_host_trainer::device::{Device, Rig, RigFile};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
What is not named stays as it is. The model is proved afresh. The controller must be disabled,
and then restarts. A power cut leaves the old settings or the new ones.")]
pub struct UploadArgs {
    /// The model file
    #[arg(required_unless_present = "rig")]
    model: Option<PathBuf>,
    /// The rig file
    #[arg(long, value_name = "RIG")]
    rig: Option<PathBuf>,
    /// Drop the board's model, which leaves manual pressure only
    #[arg(long, conflicts_with = "model")]
    no_model: bool,
}

#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
It asks you to hold the sensor at each value in turn. Then it stores the rig, and saves its file.

Example:
  celm device calibrate l1 0.16 0.30 --rig rig.toml"
)]
pub struct CalibrateArgs {
    /// The name of a controlled or measured input of the rig
    name: String,
    /// One known value, in the input's unit
    first: f32,
    /// Another, far from it
    second: f32,
    /// The rig file, whose `sensor` is replaced
    #[arg(long, value_name = "RIG")]
    rig: PathBuf,
    /// The raw readings at those values, if you have noted them already
    #[arg(long, num_args = 2, value_names = ["FIRST", "SECOND"], action = clap::ArgAction::Set)]
    readings: Option<Vec<f32>>,
}

/// Reads the files that are named, and warns of what is unsafe in the rig.
pub fn load(
    rig: Option<&Path>,
    model: Option<&Path>,
) -> elm_host_trainer::Result<(Option<RigFile>, Option<Model>)> {
    let rig = rig.map(RigFile::load).transpose()?;
    rig.iter().for_each(warn_of_broken_wires);
    Ok((rig, model.map(Model::load).transpose()?))
}

fn warn_of_broken_wires(rig: &RigFile) {
    for name in rig.blind_to_broken_wire() {
        terminal::warn(format_args!(
            "a broken wire of `{name}` can read as a valid value; narrow its valid range"
        ));
    }
}

pub fn with_model(hash: Option<String>) -> String {
    hash.map_or("no model (manual pressure only)".into(), |hash| {
        format!("model {hash}")
    })
}

pub fn upload(device: &mut Device, args: &UploadArgs) -> Outcome {
    let (rig, model) = load(args.rig.as_deref(), args.model.as_deref())?;
    progress::show("proving and uploading", |_| match &rig {
        Some(rig) if args.no_model => device.upload_without_model(rig),
        _ => device.upload(rig.as_ref(), model.as_ref()),
    })?;
    let model = with_model(device.model_hash());
    terminal::print(&format!(
        "Stored. The controller has restarted with {model}."
    ))?;
    Ok(ExitCode::SUCCESS)
}

pub fn calibrate(device: &mut Device, args: &CalibrateArgs) -> Outcome {
    let (file, name) = (RigFile::load(&args.rig)?, args.name.as_str());
    if names(&file.rig(), &file.measured()) != names(&device.rig(), &device.measured()) {
        let path = args.rig.display();
        return Err(format!(
            "{path}: its sensors are not those on the controller; upload it first"
        )
        .into());
    }
    // A wrong name or value should be found before anyone holds a sensor.
    file.calibrated(name, [[0.0, args.first], [4095.0, args.second]])?;
    let [first, second] = match args.readings.as_deref() {
        Some(&[first, second]) => [first, second],
        _ => [
            ask(device, name, args.first)?,
            ask(device, name, args.second)?,
        ],
    };
    let file = file.calibrated(name, [[first, args.first], [second, args.second]])?;
    warn_of_broken_wires(&file);
    file.save(&args.rig)?;
    terminal::print(&format!(
        "{name} reads {first} at {} and {second} at {}. Saved to {}.",
        args.first,
        args.second,
        args.rig.display()
    ))?;
    device.upload(Some(&file), None)?;
    terminal::print("Stored on the board.")?;
    if device.model_hash().is_some() {
        terminal::warn(
            "the model was fitted to the earlier calibration; collect and train again if it differed",
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn names<'a>(rig: &Rig<'a>, measured: &[Measured<'a>]) -> Vec<&'a str> {
    let lengths = rig.channels.iter().map(|channel| channel.length_name);
    lengths
        .chain(measured.iter().map(|input| input.name))
        .collect()
}

fn ask(device: &mut Device, name: &str, value: f32) -> Result<f32, Box<dyn Error>> {
    terminal::note(format_args!("hold {name} at {value}, and press Enter"));
    if std::io::stdin().read_line(&mut String::new())? == 0 {
        return Err("the input ended\nhelp: --readings takes readings that you have noted".into());
    }
    Ok(device.reading(name)?)
}
