//! `celm device collect` and `celm device tune`.

use super::{CUT_SHORT, catch_interrupts, status, was_cut_short};
use crate::cli::terminal::{self, typed};
use crate::cli::{Outcome, progress};
use elm_host_trainer::data::{Format, Source};
use elm_host_trainer::device::{
    CollectOptions, Device, Ending, Gain, Rig, RigFile, Trajectory, Trial, TuneOptions,
};
use std::path::PathBuf;
use std::process::ExitCode;

/// What a shell reports for Ctrl-C.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct CollectArgs {
    /// The data file to write. The spec goes beside it, as a .toml
    #[arg(long, value_name = "FILE", default_value = "data.csv")]
    out: PathBuf,
    /// Pressures per channel, evenly spaced over the rig's range
    #[arg(long, value_name = "N", default_value_t = CollectOptions::default().levels)]
    levels: u32,
    /// Passes over the grid, each in its own order
    #[arg(long, value_name = "N", default_value_t = CollectOptions::default().trials)]
    trials: u32,
    /// Chooses the orders
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The change of length per second that counts as rest [default: 0.5% of the valid range]
    #[arg(long, value_name = "SPEED")]
    rest: Option<f32>,
    /// Take a row after this long even without rest
    #[arg(long, value_name = "SECONDS", default_value_t = CollectOptions::default().longest_wait)]
    longest_wait: u32,
    /// Go on with the file of an interrupted run
    #[arg(long)]
    resume: bool,
}

#[derive(clap::Args)]
#[command(after_help = "\
With no gain named, each is searched from its value in the rig file. The machine moves.

Examples:
  celm device --port PORT tune --rig rig.toml
  celm device --port PORT tune --rig rig.toml --kp 1,1.5,2 --lead 0.7")]
pub struct TuneArgs {
    /// The rig file, whose gains are the start and are then replaced
    #[arg(long, value_name = "RIG")]
    rig: PathBuf,
    /// Values of `kp` to try
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    kp: Vec<f32>,
    /// Values of `ki` to try
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ki: Vec<f32>,
    /// Values of `lead` to try
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    lead: Vec<f32>,
    /// Values of `acceleration_lead` to try
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    acceleration_lead: Vec<f32>,
    /// Values of `friction` to try
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    friction: Vec<f32>,
    /// The motion to judge by, as for `move` [default: 20 s of sines in the middle of the domain]
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// Leave the rig file and the controller's gains as they were
    #[arg(long)]
    dry_run: bool,
}

pub fn collect(device: &mut Device, args: &CollectArgs) -> Outcome {
    catch_interrupts(device)?;
    let collected = progress::show("collecting", |rename| {
        let show = |rows, all| rename(format!("collected {rows} of {all} rows"));
        let mut options = CollectOptions::default();
        (options.levels, options.trials, options.seed) = (args.levels, args.trials, args.seed);
        (options.rest_speed, options.longest_wait) = (args.rest, args.longest_wait);
        options.resume = args.resume;
        options.progress = Some(&show);
        device.collect(&args.out, &options)
    })?;
    if collected.restless > 0 {
        let (rows, seconds) = (collected.restless, args.longest_wait);
        terminal::warn(format_args!(
            "{rows} rows were taken without rest, after {seconds} s; noisy sensors need a larger --rest"
        ));
    }
    let saved = format!("{} has {} rows.", args.out.display(), collected.rows);
    if collected.ending == Ending::Finished {
        terminal::print(&format!(
            "{saved} Next:\n  celm train {}",
            typed(&collected.spec)
        ))?;
    } else {
        terminal::print(&format!(
            "{saved} To go on, repeat the command with --resume."
        ))?;
    }
    Ok(exit_status(collected.ending))
}

pub fn tune(device: &mut Device, args: &TuneArgs) -> Outcome {
    let file = RigFile::load(&args.rig)?;
    let (rig, before) = (file.rig(), device.rig().gains);
    if device.info().rig.is_ok() && !is_same_machine(&rig, &device.rig()) {
        let path = args.rig.display();
        return Err(format!(
            "{path}: its channels are not those on the controller; upload it first"
        )
        .into());
    }
    let read = |path| Trajectory::read(&Source::file(path), &Format::default(), &rig);
    let in_words = |trial: &Trial| {
        let (error, unit) = (trial.rms_error, rig.length_unit);
        format!(
            "RMS error {error:.2e} {unit} with {}",
            status::gains(&trial.gains)
        )
    };
    let show = |trial: &Trial| terminal::note(in_words(trial));
    let mut options = TuneOptions::default();
    options.progress = Some(&show);
    options.trajectory = args.trajectory.as_ref().map(read).transpose()?;
    options.candidates = vec![
        (Gain::Lead, args.lead.clone()),
        (Gain::Friction, args.friction.clone()),
        (Gain::AccelerationLead, args.acceleration_lead.clone()),
        (Gain::Kp, args.kp.clone()),
        (Gain::Ki, args.ki.clone()),
    ];
    options.candidates.retain(|(_, values)| !values.is_empty());

    catch_interrupts(device)?;
    let tuned = device.tune(rig.gains, &options)?;
    let (Some(first), Some(best)) = (tuned.trials.first(), tuned.best) else {
        terminal::print("The gains are as they were.")?;
        return Ok(exit_status(tuned.ending));
    };
    terminal::print(&format!(
        "before  {}\nafter   {}",
        in_words(first),
        in_words(&best)
    ))?;
    if args.dry_run {
        device.set_gains(before)?;
    } else {
        file.save_with_gains(&best.gains, &args.rig)?;
        terminal::print(&format!("Saved to {}.", args.rig.display()))?;
        if device.health()?.takes_uploads {
            device.store_gains(best.gains)?;
            terminal::print("Stored on the board.")?;
        } else {
            terminal::warn(
                "this firmware has the gains until it restarts; flash the rig to keep them",
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn is_same_machine(one: &Rig<'_>, other: &Rig<'_>) -> bool {
    let units = |rig: &Rig<'_>| [rig.length_unit, rig.pressure_unit].map(String::from);
    one.channels == other.channels && units(one) == units(other)
}

fn exit_status(ending: Ending) -> ExitCode {
    match ending {
        _ if was_cut_short(ending) => CUT_SHORT.into(),
        Ending::Interrupted => INTERRUPTED.into(),
        _ => ExitCode::SUCCESS,
    }
}
