//! The benchmark's set-points, its baseline, and its measures. Metres, mbar and seconds.

use crate::summary::{mean, root_mean_square};
use anyhow::{Result, ensure};
use celm_harness::{Board, Script};
use elm_embedded::control::{SetPoint, State, TICK_HZ, TICK_SECONDS};
use elm_embedded::link::Command;
use elm_embedded::rig::Gains;
use simulation::{FULL_PRESSURE, Segment, pressure_at_duty, settled_lengths};
use std::f64::consts::TAU;

const HZ: usize = TICK_HZ as usize;
const END_TICK: usize = 70 * HZ;
/// Both the score and the step start here, when the start from vented is over.
const START_TICK: usize = 10 * HZ;
const WAYPOINT_TICKS: usize = 20;

const BASELINE_KP: f32 = 10_000.0;
const BASELINE_KI: f32 = 17_000.0;

const STEP_FROM: [f32; 3] = [0.24; 3];
const STEP_TO: [f32; 3] = [0.26, 0.24, 0.24];
const STEP_END_TICK: usize = 18 * HZ;
const SETTLED: f64 = 2e-3;

/// One tick of a run.
pub struct Tick {
    pub seconds: f64,
    pub wanted: [f32; 3],
    /// The true lengths, which no controller sees.
    pub lengths: [f32; 3],
    pub commands: [f32; 3],
}

/// The ticks that count.
pub struct Run(pub Vec<Tick>);

pub struct Step {
    /// Seconds until the first length stays within [`SETTLED`] of its target.
    pub settling: f64,
    pub overshoot: f64,
    /// The largest error of the other two lengths.
    pub coupling: f64,
}

impl Tick {
    pub fn errors(&self) -> [f64; 3] {
        [0, 1, 2].map(|i| f64::from(self.lengths[i] - self.wanted[i]))
    }
}

impl Run {
    pub fn rms_error(&self) -> f64 {
        root_mean_square(self.0.iter().flat_map(Tick::errors))
    }

    /// The mean size of a command's change per second.
    pub fn valve_travel(&self) -> f64 {
        let change =
            |pair: &[Tick], i: usize| f64::from(pair[1].commands[i] - pair[0].commands[i]).abs();
        let changes = |pair| [0, 1, 2].map(|i| change(pair, i));
        mean(self.0.windows(2).flat_map(changes)) * HZ as f64
    }

    pub fn step(&self) -> Step {
        let errors = || self.0.iter().map(Tick::errors);
        let last_astray = errors().rposition(|[first, ..]| first.abs() > SETTLED);
        let others = errors().flat_map(|[_, second, third]| [second.abs(), third.abs()]);
        Step {
            settling: last_astray.map_or(0.0, |index| seconds(index + 1)),
            overshoot: errors().map(|[first, ..]| first).fold(0.0, f64::max),
            coupling: others.fold(0.0, f64::max),
        }
    }
}

fn seconds(tick: usize) -> f64 {
    tick as f64 / HZ as f64
}

/// The segment's statics under two sines of pressure, so every set-point can be reached.
fn sines(t: f64) -> [f32; 3] {
    let load = |i: f64| {
        0.5 + 0.2 * (TAU * (0.1 * t + i / 3.0)).sin() + 0.1 * (TAU * (0.23 * t + i / 7.0)).sin()
    };
    settled_lengths([0.0, 1.0, 2.0].map(|i| load(i) as f32))
}

fn step(t: f64) -> [f32; 3] {
    if t < seconds(START_TICK) {
        STEP_FROM
    } else {
        STEP_TO
    }
}

fn waypoint(t: f64) -> [SetPoint; 3] {
    // Wide enough that the rounding of f32 lengths does not show in the second difference.
    const SPREAD: f32 = 0.05;
    let [before, now, after] = [-SPREAD, 0.0, SPREAD].map(|offset| sines(t + f64::from(offset)));
    [0, 1, 2].map(|i| SetPoint {
        length: now[i],
        rate: (after[i] - before[i]) / (2.0 * SPREAD),
        acceleration: ((after[i] - now[i]) - (now[i] - before[i])) / (SPREAD * SPREAD),
    })
}

pub fn baseline() -> Run {
    run_baseline(sines, END_TICK)
}

pub fn baseline_step() -> Run {
    run_baseline(step, STEP_END_TICK)
}

/// PI per channel, whose integral stops while its command is clipped. Timing is the firmware's.
fn run_baseline(wanted: fn(f64) -> [f32; 3], end: usize) -> Run {
    let (mut segment, mut commands, mut integrals) = (Segment::new(0), [0.0; 3], [0.0; 3]);
    let ticks = (0..end).map(|tick| {
        segment.step(commands);
        let wanted = wanted(seconds(tick));
        for i in 0..3 {
            let error = wanted[i] - segment.measured()[i];
            let asked = BASELINE_KP * error + integrals[i];
            commands[i] = asked.clamp(0.0, FULL_PRESSURE);
            if (asked - commands[i]) * error <= 0.0 {
                integrals[i] += BASELINE_KI * error * TICK_SECONDS;
            }
        }
        Tick {
            seconds: seconds(tick),
            wanted,
            lengths: segment.lengths(),
            commands,
        }
    });
    Run(ticks.skip(START_TICK).collect())
}

pub fn in_firmware(image: &[u8], gains: Gains) -> Result<Run> {
    /// Waypoints sent before time starts, so that the queue never runs dry.
    const AHEAD: usize = 2;
    let mut script = Script::default();
    script
        .send(Command::SetGains(gains), 0)
        .send(Command::Hold, 0);
    for index in 1..=END_TICK / WAYPOINT_TICKS + AHEAD {
        let next = waypoint(seconds(index * WAYPOINT_TICKS));
        let wait = if index > AHEAD { WAYPOINT_TICKS } else { 0 };
        script.send(
            Command::PushWaypoint(next, seconds(WAYPOINT_TICKS) as f32),
            wait as u16,
        );
    }
    run_script(image, &script, sines, END_TICK)
}

/// A `smooth` step is a plain move. Otherwise the set-point jumps.
pub fn step_in_firmware(image: &[u8], smooth: bool) -> Result<Run> {
    let jump = Command::PushWaypoint(STEP_TO.map(SetPoint::at_rest), TICK_SECONDS);
    let mut script = Script::default();
    script
        .send(Command::MoveTo(STEP_FROM), 0)
        .pass(START_TICK as u16 - 1);
    let glide = Command::MoveTo(STEP_TO);
    script.send(if smooth { glide } else { jump }, 0);
    script.pass((STEP_END_TICK - START_TICK) as u16);
    run_script(image, &script, step, STEP_END_TICK)
}

fn run_script(
    image: &[u8],
    script: &Script,
    wanted: fn(f64) -> [f32; 3],
    end: usize,
) -> Result<Run> {
    let trace = Board::scripted(image, script, None)?.run()?;
    ensure!(
        trace.len() >= end,
        "the firmware ran for only {} ticks",
        trace.len()
    );
    let tick = |index: usize| {
        let row = &trace[index];
        ensure!(
            row.state == State::Tracking,
            "the controller is {}",
            row.state
        );
        Ok(Tick {
            seconds: seconds(index),
            wanted: wanted(seconds(index)),
            lengths: row.lengths,
            commands: row.duties.map(pressure_at_duty),
        })
    };
    Ok(Run((START_TICK..end).map(tick).collect::<Result<_>>()?))
}
