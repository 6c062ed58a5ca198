//! `pressure` and `move`: go somewhere, and stay there.

use super::log::Log;
use super::session::{BRIEF_WAIT, Ending, Flow, Session};
use super::trajectory::check_range;
use super::{Device, Trajectory, device_error};
use celm_base::error::Result;
use elm_embedded::control::{Flags, TICK_HZ};
use elm_embedded::link::{CHANNELS, Command, Sample, Status};
use elm_embedded::rig::{Channel, Range};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// For how long to hold, and what to record. Start from `HoldOptions::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HoldOptions {
    /// How long to hold after arriving, by the controller's clock. By default, until interrupted.
    pub seconds: Option<f64>,
    /// A CSV file for a row per tick.
    pub log: Option<PathBuf>,
}

/// What happened while the valves were driven.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Held {
    /// Why it ended.
    pub ending: Ending,
    /// The last status before the valves were made safe.
    pub status: Status,
    /// The limits that acted at any time.
    pub flags: Flags,
    /// How often the link fell behind a trajectory, so that the set-point paused.
    pub pauses: usize,
}

#[derive(Clone, Copy)]
enum Goal<'a> {
    Pressures([f32; CHANNELS]),
    Lengths([f32; CHANNELS]),
    Along(&'a Trajectory),
}

impl Device {
    /// Holds one pressure per channel, with no feedback.
    ///
    /// # Errors
    /// If a pressure is outside the rig's range, the controller refuses, or the link fails.
    pub fn hold_pressures(&mut self, pressures: &[f32], options: &HoldOptions) -> Result<Held> {
        self.require_rig()?;
        let unit = self.rig().pressure_unit;
        let pressures = self.per_channel(pressures, unit, |c| (c.pressure_name, c.pressures))?;
        self.hold(Goal::Pressures(pressures), options)
    }

    /// Moves smoothly to one length per channel, and holds it.
    ///
    /// # Errors
    /// If a length is outside the rig's range, the controller refuses, or the link fails.
    pub fn move_to(&mut self, lengths: &[f32], options: &HoldOptions) -> Result<Held> {
        self.require_model()?;
        let unit = self.rig().length_unit;
        let lengths = self.per_channel(lengths, unit, |c| (c.length_name, c.valid_lengths))?;
        self.hold(Goal::Lengths(lengths), options)
    }

    /// Moves smoothly to the start of `trajectory`, follows it, and holds its end.
    ///
    /// The log starts with the trajectory.
    ///
    /// # Errors
    /// If the controller refuses, or the link fails.
    pub fn follow(&mut self, trajectory: &Trajectory, options: &HoldOptions) -> Result<Held> {
        self.require_model()?;
        self.hold(Goal::Along(trajectory), options)
    }

    fn per_channel(
        &self,
        values: &[f32],
        unit: &str,
        describe: for<'a> fn(&Channel<'a>) -> (&'a str, Range),
    ) -> Result<[f32; CHANNELS]> {
        let (names, ranges): (Vec<_>, Vec<_>) = self.rig().channels.iter().map(describe).unzip();
        if values.len() != names.len() {
            let (names, given) = (names.join(", "), values.len());
            return Err(device_error(format!(
                "give one value for each of {names}, not {given}"
            )));
        }
        for ((name, range), &value) in names.iter().zip(ranges).zip(values) {
            check_range(name, value, range, unit)?;
        }
        Ok(std::array::from_fn(|index| {
            values.get(index).copied().unwrap_or(0.0)
        }))
    }

    fn hold(&mut self, goal: Goal<'_>, options: &HoldOptions) -> Result<Held> {
        if options
            .seconds
            .is_some_and(|seconds| !(0.0..=1e7).contains(&seconds))
        {
            return Err(device_error(
                "the time to hold must be from 0 to 1e7 seconds",
            ));
        }
        let tracking = !matches!(goal, Goal::Pressures(_));
        let open = |path: &PathBuf| Log::open(path, &self.record(), tracking);
        let mut log = options.log.as_ref().map(open).transpose()?;
        let (mut flags, mut pauses) = (Flags::default(), 0);
        let (ending, status) = self.session(|session| {
            if let Goal::Along(trajectory) = goal {
                session.approach(trajectory)?;
            }
            session.sample_every = if log.is_some() { 1 } else { BRIEF_WAIT as u8 };
            let mut start = None;
            let keep = &mut |sample: &Sample| {
                flags |= sample.flags;
                let start = *start.get_or_insert(sample.tick.wrapping_sub(1));
                log.as_mut().map_or(Ok(()), |log| log.write(sample, start))
            };
            let arrived = match goal {
                Goal::Pressures(pressures) => session.send(Command::SetPressures(pressures), 0),
                Goal::Lengths(lengths) => session.move_to(lengths, keep),
                Goal::Along(trajectory) => session.follow(trajectory, keep),
            };
            pauses = session.starved;
            arrived?;
            match options.seconds {
                Some(seconds) => session.pass((seconds * f64::from(TICK_HZ)).round() as u32, keep),
                None => hold_for_ever(session, keep),
            }
        })?;
        Ok(Held {
            ending,
            status,
            flags,
            pauses,
        })
    }
}

fn hold_for_ever(session: &mut Session<'_>, keep: &mut impl FnMut(&Sample) -> Result<()>) -> Flow {
    let brief = Duration::from_secs(BRIEF_WAIT.into()) / TICK_HZ;
    loop {
        let start = Instant::now();
        session.pass(BRIEF_WAIT.into(), keep)?;
        // An emulated board would otherwise run, and fill the log, as fast as it can.
        if session.device.info().simulated {
            std::thread::sleep(brief.saturating_sub(start.elapsed()));
        }
    }
}
