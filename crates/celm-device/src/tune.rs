//! Tries gains on the machine, one at a time, by the error along a test trajectory.

use super::session::{Ending, Flow, Session};
use super::trajectory::Row;
use super::{Device, Rig, Trajectory, device_error};
use celm_base::error::Result;
use celm_base::number::rounded;
use elm_embedded::link::{CHANNELS, Command, ModelInfo, Sample};
use elm_embedded::rig::Gains;
use std::f64::consts::{PI, TAU};

/// The search multiplies or divides a gain by this.
const STEP: f32 = 1.4;
/// The most steps that one gain takes in a round.
const MAX_STEPS: usize = 4;
/// A smaller gain in error may be noise.
const WORTHWHILE: f64 = 0.97;
/// Errors are averaged over so many ticks, which leaves out much of the sensors' noise.
const SAMPLE_TICKS: u8 = 10;

/// A gain that can be tuned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named after its field of `Gains`")]
pub enum Gain {
    Lead,
    Friction,
    AccelerationLead,
    Kp,
    Ki,
}

impl Gain {
    /// Feed-forward comes first, as it cannot make the loop unstable.
    const ALL: [Self; 5] = [
        Self::Lead,
        Self::Friction,
        Self::AccelerationLead,
        Self::Kp,
        Self::Ki,
    ];

    fn of(self, gains: &mut Gains) -> &mut f32 {
        match self {
            Self::Lead => &mut gains.lead,
            Self::Friction => &mut gains.friction,
            Self::AccelerationLead => &mut gains.acceleration_lead,
            Self::Kp => &mut gains.kp,
            Self::Ki => &mut gains.ki,
        }
    }

    fn with(self, mut gains: Gains, value: f32) -> Gains {
        *self.of(&mut gains) = value;
        gains
    }

    /// The first value to try in place of zero, and the most that the search may try.
    ///
    /// The error falls until shortly before the loop oscillates, so feedback needs a cap.
    fn search_range(self, pressure_span: f32) -> (f32, f32) {
        match self {
            Self::Lead => (0.2, 5.0),
            Self::Friction => (0.015 * pressure_span, 0.2 * pressure_span),
            Self::AccelerationLead => (0.05, 2.0),
            Self::Kp => (0.5, 2.0),
            Self::Ki => (0.3, 2.0),
        }
    }
}

/// What to try. Start from `TuneOptions::default()`.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct TuneOptions<'a> {
    /// Values to try for some gains, each of which ends as the best of its list. With none,
    /// every gain is searched from where it stands.
    pub candidates: Vec<(Gain, Vec<f32>)>,
    /// The motion to judge by. The default is 20 s of two sines about the middle of the domain.
    pub trajectory: Option<Trajectory>,
    /// Called after each trial.
    pub progress: Option<&'a dyn Fn(&Trial)>,
}

/// One run along the test trajectory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// The gains.
    pub gains: Gains,
    /// The root mean square of the error that the feedback saw.
    pub rms_error: f64,
}

/// What [`Device::tune`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// Why it ended.
    pub ending: Ending,
    /// Every whole trial. The first is that of the starting gains.
    pub trials: Vec<Trial>,
    /// The choice, if the tuning finished.
    pub best: Option<Trial>,
}

impl Device {
    /// Looks for better gains than `start`. The controller has them until its next boot.
    /// [`Self::store_gains`] keeps them on the board, and
    /// [`RigFile::save_with_gains`](super::RigFile::save_with_gains) in the rig file.
    ///
    /// If the tuning does not finish, the controller gets its earlier gains back.
    ///
    /// # Errors
    /// If a gain is out of range, the controller refuses, or the link fails.
    pub fn tune(&mut self, start: Gains, options: &TuneOptions<'_>) -> Result<Tuned> {
        let (model, rig) = (self.require_model()?, self.rig());
        for (gain, values) in &options.candidates {
            let checked = values
                .iter()
                .try_for_each(|&value| gain.with(start, value).check());
            checked.map_err(|setting| device_error(setting.to_string()))?;
        }
        let trajectory = options
            .trajectory
            .clone()
            .unwrap_or_else(|| sines(&model, &rig));
        let spans = rig
            .channels
            .iter()
            .map(|c| c.pressures.high - c.pressures.low);
        let span = spans.fold(f32::INFINITY, f32::min);
        let (before, mut trials, mut best) = (rig.gains, Vec::new(), None);
        drop(rig);
        let outcome = self.session(|session| {
            let run = &mut |gains| {
                let trial = run_trial(session, &trajectory, gains)?;
                options.progress.inspect(|progress| progress(&trial));
                trials.push(trial);
                Ok(trial)
            };
            let first = run(start)?;
            best = Some(match options.candidates.as_slice() {
                [] => search(first, span, run)?,
                candidates => choose(first, candidates, run)?,
            });
            Ok(())
        });
        let restored = self.set_gains(best.map_or(before, |best| best.gains));
        let (ending, _) = outcome?;
        restored.map(|()| Tuned {
            ending,
            trials,
            best,
        })
    }
}

fn run_trial(session: &mut Session<'_>, trajectory: &Trajectory, gains: Gains) -> Flow<Trial> {
    session.sample_every = 0;
    session.send(Command::SetGains(gains), 0)?;
    session.approach(trajectory)?;
    session.sample_every = SAMPLE_TICKS;
    let channels = session.device.rig().channels.len();
    let (mut squares, mut count) = (0.0, 0);
    session.follow(trajectory, &mut |sample: &Sample| {
        squares += sample
            .errors
            .map(|error| f64::from(error).powi(2))
            .iter()
            .sum::<f64>();
        count += channels;
        Ok(())
    })?;
    let rms_error = (squares / count as f64).sqrt();
    Ok(Trial { gains, rms_error })
}

fn choose(
    mut best: Trial,
    candidates: &[(Gain, Vec<f32>)],
    run: &mut impl FnMut(Gains) -> Flow<Trial>,
) -> Flow<Trial> {
    for (gain, values) in candidates {
        let trials = values
            .iter()
            .map(|&value| run(gain.with(best.gains, value)));
        let trials = trials.collect::<Flow<Vec<_>>>()?.into_iter();
        best = trials
            .min_by(|a, b| a.rms_error.total_cmp(&b.rms_error))
            .unwrap_or(best);
    }
    Ok(best)
}

/// Steps each gain up, or else down, for as long as that pays. A second round follows a change.
fn search(mut best: Trial, span: f32, run: &mut impl FnMut(Gains) -> Flow<Trial>) -> Flow<Trial> {
    for _round in 0..2 {
        let at_start = best.gains;
        for gain in Gain::ALL {
            let (first, most) = gain.search_range(span);
            let before = best.gains;
            for factor in [STEP, 1.0 / STEP] {
                for _ in 0..MAX_STEPS {
                    let value = *gain.of(&mut best.gains);
                    let scaled = if value == 0.0 && factor > 1.0 {
                        first
                    } else {
                        value * factor
                    };
                    let next = (rounded(scaled.into(), 3) as f32).min(most.max(value));
                    if next == value {
                        break;
                    }
                    let trial = run(gain.with(best.gains, next))?;
                    let pays = trial.rms_error < WORTHWHILE * best.rms_error;
                    if !pays {
                        break;
                    }
                    best = trial;
                }
                if best.gains != before {
                    break;
                }
            }
        }
        if best.gains == at_start {
            break;
        }
    }
    Ok(best)
}

/// Two sines per channel, out of phase, that fade in and out and keep to the rig's speed.
fn sines(model: &ModelInfo, rig: &Rig<'_>) -> Trajectory {
    const SECONDS: f64 = 20.0;
    const ROWS: u32 = 100;
    /// Each sine's amplitude as a share of the domain, its frequency, and its phase per channel.
    const SINES: [(f64, f64, f64); 2] = [(0.16, 0.13, 1.0 / 3.0), (0.07, 0.29, 0.4)];
    let top_speed: f64 = SINES.iter().map(|(share, hz, _)| share * TAU * hz).sum();
    let row = |index: u32| {
        let seconds = SECONDS * f64::from(index) / f64::from(ROWS);
        let fade = (PI * seconds / SECONDS).sin().powi(2);
        let mut channels = [[0.0, f64::NAN, f64::NAN]; CHANNELS];
        for (place, (channel, domain)) in rig.channels.iter().zip(model.domain).enumerate() {
            let low = f64::from(domain.low.max(channel.valid_lengths.low));
            let high = f64::from(domain.high.min(channel.valid_lengths.high));
            let width = (high - low).min(f64::from(rig.limits.speed) / top_speed);
            let sine = |&(share, hz, phase): &(f64, f64, f64)| {
                share * (TAU * (hz * seconds + phase * place as f64)).sin()
            };
            channels[place][0] =
                (low + high) / 2.0 + fade * width * SINES.iter().map(sine).sum::<f64>();
        }
        Row { seconds, channels }
    };
    Trajectory::through(&(0..=ROWS).map(row).collect::<Vec<_>>())
}
