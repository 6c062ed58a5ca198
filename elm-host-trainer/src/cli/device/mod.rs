//! `celm device`, which talks to a running controller, and the commands that provide one.

mod commission;
pub mod emulate;
pub mod flash;
mod settings;
mod status;

use super::data_flags::DataFlags;
use super::{Outcome, terminal};
use elm_host_trainer::data::Source;
use elm_host_trainer::device::{Device, Ending, Held, HoldOptions, Trajectory, find_port};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

/// The exit status when the controller trips, or something else takes it over.
const CUT_SHORT: u8 = 1;

#[derive(clap::Args)]
#[command(after_help = "\
With no hardware, `celm emulate` runs a simulated rig.

Examples:
  celm device status
  celm device --port /dev/ttyACM0 pressure 200 400 200
  celm device --port /dev/ttyACM0 collect --out data.csv
  celm device --port /dev/ttyACM0 upload out/model.celm
  celm device --port /dev/ttyACM0 move 0.24 0.25 0.26 --log move.csv

Exit status:
  0  done    1  the controller tripped, or was stopped from elsewhere    2  bad input, or no link")]
pub struct Args {
    /// The serial port, such as /dev/ttyACM0 or COM3 [default: the only USB or emulated one]
    #[arg(long, global = true)]
    port: Option<PathBuf>,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the state, the raw readings and the model's hash
    Status {
        /// Print the result as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Hold pressures, or whatever the rig commands, with no feedback, until Ctrl-C
    #[command(visible_alias = "command")]
    Pressure {
        /// One pressure per channel, in the rig's unit
        #[arg(required = true, value_delimiter = ',', allow_negative_numbers = true)]
        pressures: Vec<f32>,
        #[command(flatten)]
        hold: HoldFlags,
    },
    /// Move smoothly to set-points, or along a trajectory, and hold until Ctrl-C
    Move(MoveArgs),
    /// Disable the valves
    Stop,
    /// Clear a trip
    Reset,
    /// Visit a grid of pressures, and write the data and a spec for `celm train`
    Collect(commission::CollectArgs),
    /// Try gains on the machine, and keep the best on the board and in the rig file
    Tune(commission::TuneArgs),
    /// Store a model, a rig or both on the board
    Upload(settings::UploadArgs),
    /// Calibrate a sensor from its readings at two known values
    Calibrate(settings::CalibrateArgs),
}

#[derive(clap::Args)]
struct HoldFlags {
    /// Hold for this long after arriving, then disable the valves
    #[arg(long = "for", value_name = "SECONDS")]
    seconds: Option<f64>,
    /// Write a CSV row for each tick
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
}

#[derive(clap::Args)]
struct MoveArgs {
    /// One length per channel, in the rig's unit
    #[arg(value_delimiter = ',', allow_negative_numbers = true)]
    #[arg(required_unless_present = "trajectory", conflicts_with = "trajectory")]
    lengths: Vec<f32>,
    /// A CSV with seconds in `t` and a column per length; `l1` may have `l1_rate` and `l1_acceleration`
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    #[command(flatten)]
    hold: HoldFlags,
    #[command(flatten)]
    data: DataFlags,
}

pub fn run(args: &Args) -> Outcome {
    let port = &match &args.port {
        Some(port) => port.clone(),
        None => {
            find_port().inspect(|port| terminal::note(format_args!("using {}", port.display())))?
        }
    };
    let open = || Device::open(port);
    match &args.action {
        Action::Status { json } => status::show(&mut open()?, *json),
        Action::Stop => {
            terminal::print(&Device::stop_at(port)?.state.to_string())?;
            Ok(ExitCode::SUCCESS)
        }
        Action::Reset => {
            let state = open()?.reset()?.state;
            terminal::print(&state.to_string())?;
            let persists = matches!(state, elm_embedded::control::State::Tripped(_));
            Ok(if persists {
                CUT_SHORT.into()
            } else {
                ExitCode::SUCCESS
            })
        }
        Action::Pressure { pressures, hold } => {
            let mut device = open()?;
            let options = hold.prepare(&device)?;
            let held = device.hold_pressures(pressures, &options)?;
            report(&device, &held)
        }
        Action::Move(args) => {
            let mut device = open()?;
            let read =
                |path| Trajectory::read(&Source::file(path), &args.data.format(), &device.rig());
            let trajectory = args.trajectory.as_ref().map(read).transpose()?;
            let options = args.hold.prepare(&device)?;
            let held = match &trajectory {
                Some(trajectory) => device.follow(trajectory, &options)?,
                None => device.move_to(&args.lengths, &options)?,
            };
            report(&device, &held)
        }
        Action::Collect(args) => commission::collect(&mut open()?, args),
        Action::Tune(args) => commission::tune(&mut open()?, args),
        Action::Upload(args) => settings::upload(&mut open()?, args),
        Action::Calibrate(args) => settings::calibrate(&mut open()?, args),
    }
}

impl HoldFlags {
    fn prepare(&self, device: &Device) -> Result<HoldOptions, ctrlc::Error> {
        catch_interrupts(device)?;
        if self.seconds.is_none() {
            terminal::note("press Ctrl-C to disable the valves");
        }
        let mut options = HoldOptions::default();
        (options.seconds, options.log) = (self.seconds, self.log.clone());
        Ok(options)
    }
}

/// From now on, Ctrl-C disables the valves before celm ends.
fn catch_interrupts(device: &Device) -> Result<(), ctrlc::Error> {
    let interrupted = device.interrupter();
    ctrlc::set_handler(move || interrupted.store(true, Ordering::Relaxed))
}

fn report(device: &Device, held: &Held) -> Outcome {
    for (acted, warning) in [
        (
            held.flags.saturated,
            "a pressure was held at an end of its range",
        ),
        (
            held.flags.clamped,
            "the set-point, with its lead, left the model's domain",
        ),
        (
            held.pauses > 0,
            "the link fell behind the trajectory, so the set-point paused",
        ),
    ] {
        if acted {
            terminal::warn(warning);
        }
    }
    if !was_cut_short(held.ending) {
        let table = status::channels(&device.rig(), &held.status);
        terminal::print(&format!("{table}The valves are now disabled."))?;
        return Ok(ExitCode::SUCCESS);
    }
    Ok(CUT_SHORT.into())
}

/// Says why, if the controller did not stay under this command's control.
fn was_cut_short(ending: Ending) -> bool {
    match ending {
        Ending::Finished | Ending::Interrupted => return false,
        Ending::Tripped(cause) => terminal::error(format_args!(
            "the controller tripped: {cause}\nhelp: remove the cause, then run `celm device reset`"
        )),
        _ => terminal::error("another command stopped the controller, or the board restarted"),
    }
    true
}
