//! Training data by the protocol of Neumann et al.: a grid of pressures, visited in several
//! trials of different order, with the lengths taken at rest.

use super::rig_file::takes_logarithm;
use super::session::{Ending, Flow, Session};
use super::{Device, Record, Rig, column_names, columns, device_error};
use celm_base::error::{Error, Result};
use celm_base::file::write_atomically;
use elm_embedded::control::{Refusal, State, TICK_HZ};
use elm_embedded::link::{CHANNELS, Command, Sample};
use elm_embedded::rig::Channel;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::{Path, PathBuf};

/// Lengths are averaged over half a second, so that noise does not pass for motion.
const WINDOW_TICKS: u8 = (TICK_HZ / 2) as u8;
/// The default `rest_speed`, as a share of a channel's valid range per second.
const REST_SHARE: f32 = 0.005;

/// The grid, and what counts as rest. Start from `CollectOptions::default()`.
#[derive(Clone)]
#[non_exhaustive]
pub struct CollectOptions<'a> {
    /// Pressures per channel, evenly spaced over its range. The default is 5.
    pub levels: u32,
    /// Visits to each point. The default is 5.
    pub trials: u32,
    /// Chooses the order of each trial.
    pub seed: u64,
    /// At rest, no length changes by more than this in a second. By default, 0.5% of its valid range.
    pub rest_speed: Option<f32>,
    /// After this many seconds a row is taken even without rest. The default is 30.
    pub longest_wait: u32,
    /// Go on with a file that an interrupted run with the same grid and seed left.
    pub resume: bool,
    /// Called after each row, with the rows so far and the rows in all.
    pub progress: Option<&'a dyn Fn(usize, usize)>,
}

impl Default for CollectOptions<'_> {
    fn default() -> Self {
        Self {
            levels: 5,
            trials: 5,
            seed: 0,
            rest_speed: None,
            longest_wait: 30,
            resume: false,
            progress: None,
        }
    }
}

/// What [`Device::collect`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collected {
    /// Why it ended.
    pub ending: Ending,
    /// The rows in the file.
    pub rows: usize,
    /// How many of this run's rows were taken without rest.
    pub restless: usize,
    /// The spec, beside the data.
    pub spec: PathBuf,
}

/// A trial's number, and the pressures.
type Visit = (u32, [f32; CHANNELS]);

impl Device {
    /// Writes rows to `csv` as they come, and beside it a spec that `train` accepts.
    ///
    /// # Errors
    /// If either file exists and this is no resumption, the controller refuses, or the link fails.
    pub fn collect(
        &mut self,
        csv: impl AsRef<Path>,
        options: &CollectOptions<'_>,
    ) -> Result<Collected> {
        self.require_rig()?;
        if let State::Tripped(cause) = self.status()?.state {
            return Err(self.explain(Refusal::Tripped(cause)));
        }
        let (csv, record) = (csv.as_ref(), self.record());
        let (rig, measured) = (&record.rig, record.measured.len());
        let visits = plan(rig, options)?;
        let by_default =
            |c: &Channel<'_>| REST_SHARE * (c.valid_lengths.high - c.valid_lengths.low);
        let rest: Vec<f32> = rig
            .channels
            .iter()
            .map(|c| options.rest_speed.unwrap_or(by_default(c)))
            .collect();
        let spec = csv.with_extension("toml");
        let (mut file, mut rows) = if options.resume {
            reopen(csv, &record, &visits)?
        } else {
            (create(csv, &spec, &record)?, 0)
        };
        if !spec.exists() {
            write_atomically(
                &spec,
                spec_text(csv, &record, self.info().simulated).as_bytes(),
            )?;
        }

        drop(record);
        let mut restless = 0;
        let (ending, _) = self.session(|session| {
            session.sample_every = WINDOW_TICKS;
            for (trial, pressures) in &visits[rows..] {
                let (mean, at_rest) = settle(session, *pressures, &rest, options.longest_wait)?;
                let (lengths, pressures) = (&mean.lengths[..rest.len()], &pressures[..rest.len()]);
                let row = join(&[lengths, &mean.measured[..measured], pressures].concat());
                let written = file.write_all(format!("{trial},{row}\n").as_bytes());
                written.map_err(|cause| Error::io("write", csv, &cause))?;
                rows += 1;
                restless += usize::from(!at_rest);
                options
                    .progress
                    .inspect(|progress| progress(rows, visits.len()));
            }
            Ok(())
        })?;
        Ok(Collected {
            ending,
            rows,
            restless,
            spec,
        })
    }
}

fn plan(rig: &Rig<'_>, options: &CollectOptions<'_>) -> Result<Vec<Visit>> {
    let CollectOptions { levels, trials, .. } = *options;
    if !(2..=50).contains(&levels) || !(1..=100).contains(&trials) {
        return Err(device_error(
            "collect needs 2 to 50 levels, and 1 to 100 trials",
        ));
    }
    if options
        .rest_speed
        .is_some_and(|speed| speed.is_nan() || speed <= 0.0)
    {
        return Err(device_error(
            "the speed that counts as rest must be positive",
        ));
    }
    let point = |mut digits: u32| {
        let mut pressures = [0.0; CHANNELS];
        for (pressure, channel) in pressures.iter_mut().zip(&rig.channels) {
            let (low, high) = (
                f64::from(channel.pressures.low),
                f64::from(channel.pressures.high),
            );
            *pressure =
                (low + (high - low) * f64::from(digits % levels) / f64::from(levels - 1)) as f32;
            digits /= levels;
        }
        pressures
    };
    let mut grid: Vec<_> = (0..levels.pow(rig.channels.len() as u32))
        .map(point)
        .collect();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(options.seed);
    let mut visits = Vec::new();
    for trial in 1..=trials {
        grid.shuffle(&mut random);
        visits.extend(grid.iter().map(|&pressures| (trial, pressures)));
    }
    Ok(visits)
}

/// Sets the pressures, and returns the last second's mean lengths and measured inputs, and whether
/// the lengths rest.
fn settle(
    session: &mut Session<'_>,
    pressures: [f32; CHANNELS],
    rest_speeds: &[f32],
    longest_wait: u32,
) -> Flow<(Sample, bool)> {
    let (mut command, mut windows) = (Command::SetPressures(pressures), Vec::new());
    loop {
        session.send(command, WINDOW_TICKS.into())?;
        command = Command::Status;
        // A window that began before the pressures had arrived has another mean pressure.
        let samples = session.take_samples().into_iter();
        windows.extend(samples.filter(|sample| sample.pressures == pressures));
        if let [.., second_ago, middle, now] = windows[..] {
            let speeds = now
                .lengths
                .iter()
                .zip(second_ago.lengths)
                .map(|(now, then)| (now - then).abs());
            let at_rest = speeds
                .zip(rest_speeds)
                .all(|(speed, &limit)| speed <= limit);
            if at_rest || windows.len() as u64 >= 2 * u64::from(longest_wait) {
                let mut mean = now;
                mean.lengths = midpoints(middle.lengths, now.lengths);
                mean.measured = midpoints(middle.measured, now.measured);
                return Ok((mean, at_rest));
            }
        }
    }
}

fn midpoints<const COUNT: usize>(one: [f32; COUNT], other: [f32; COUNT]) -> [f32; COUNT] {
    std::array::from_fn(|i| (one[i] + other[i]) / 2.0)
}

fn join(values: &[f32]) -> String {
    values
        .iter()
        .map(f32::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

fn header(record: &Record<'_>) -> String {
    format!("trial,{}\n", column_names(record).concat().join(","))
}

fn create(csv: &Path, spec: &Path, record: &Record<'_>) -> Result<File> {
    if csv == spec {
        return Err(device_error("the data needs a name such as data.csv").at(csv.display()));
    }
    if let Some(path) = [csv, spec].into_iter().find(|path| path.exists()) {
        let message = "this file exists\nhelp: choose another name, or go on with --resume";
        return Err(device_error(message).at(path.display()));
    }
    write_atomically(csv, header(record).as_bytes())?;
    File::options()
        .append(true)
        .open(csv)
        .map_err(|cause| Error::io("write", csv, &cause))
}

/// Opens `csv` after its last whole row, and counts its rows.
fn reopen(csv: &Path, record: &Record<'_>, visits: &[Visit]) -> Result<(File, usize)> {
    let text = std::fs::read_to_string(csv).map_err(|cause| Error::io("read", csv, &cause))?;
    let whole = &text[..text.rfind('\n').map_or(0, |end| end + 1)];
    let is_planned = |(index, row): (usize, &str)| {
        visits.get(index).is_some_and(|(trial, pressures)| {
            let pressures = join(&pressures[..record.rig.channels.len()]);
            row.starts_with(&format!("{trial},")) && row.ends_with(&format!(",{pressures}"))
        })
    };
    let rows = whole.strip_prefix(&header(record));
    let Some(rows) = rows.filter(|rows| rows.lines().enumerate().all(is_planned)) else {
        let message = "this was not collected with the same rig, levels and seed";
        return Err(device_error(message).at(csv.display()));
    };
    let file = File::options().append(true).open(csv);
    let file = file.and_then(|file| file.set_len(whole.len() as u64).map(|()| file));
    Ok((
        file.map_err(|cause| Error::io("write", csv, &cause))?,
        rows.lines().count(),
    ))
}

fn spec_text(csv: &Path, record: &Record<'_>, simulated: bool) -> String {
    let quoted = |text: &str| toml_edit::Value::from(text).to_string();
    let list = |names: &[&str]| {
        names
            .iter()
            .map(|name| quoted(name))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let ([inputs, outputs], rig) = (column_names(record), &record.rig);
    let mut text = format!(
        "# The inverse model of {}: from what it controls to the commands that hold it.\n\
         data = {}\ninputs = [{}]\noutputs = [{}]\ngroup = \"trial\"\n\n\
         # The rig requires these. Stronger ones will do too.\nconstraints = [\n",
        if simulated {
            "a SIMULATED rig"
        } else {
            "a rig"
        },
        quoted(&csv.file_name().unwrap_or_default().to_string_lossy()),
        list(&inputs),
        list(&outputs),
    );
    for constraint in &rig.constraints {
        let _ = writeln!(text, "    {},", quoted(constraint));
    }
    text.push_str("]\n\n[units]\n");
    for (name, unit) in columns(record).concat() {
        let _ = writeln!(text, "{} = {}", toml_edit::Key::new(name), quoted(unit));
    }
    let mut logged = [inputs, outputs].concat();
    logged.retain(|name| {
        rig.constraints
            .iter()
            .any(|text| takes_logarithm(text, name))
    });
    for (index, name) in logged.into_iter().enumerate() {
        let heading = if index == 0 { "\n[scale]\n" } else { "" };
        let _ = writeln!(text, "{heading}{} = \"log\"", toml_edit::Key::new(name));
    }
    text
}
