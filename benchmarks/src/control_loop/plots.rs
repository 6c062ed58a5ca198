//! The plots of the control benchmark.

use super::runs::{Run, Tick};
use crate::plot::{Chart, svg};
use crate::summary::extremes;
use anyhow::Result;
use plotters::chart::SeriesLabelPosition;
use std::ops::Range;
use std::path::Path;

const WIDTH: u32 = 860;

type Signal = fn(&Tick) -> f64;
type Named<'a> = (&'static str, &'a Run);

pub fn draw(
    folder: &Path,
    ours: &Run,
    baseline: &Run,
    steps: &[(&'static str, Run); 3],
) -> Result<()> {
    let length: Signal = |tick| 1e3 * f64::from(tick.lengths[0]);
    let error: Signal = |tick| 1e3 * tick.errors()[0];
    let command: Signal = |tick| f64::from(tick.commands[0]);
    let both = [("ours", ours), ("PI baseline", baseline)];
    let tracking = [
        chart(10.0..30.0, "l1, mm", &both, length, true),
        chart(10.0..30.0, "error of l1, mm", &both, error, false),
        chart(10.0..30.0, "command p1, mbar", &both, command, false),
    ];
    // Ours comes first, so that it keeps its colour.
    let all = [1, 0, 2].map(|index| (steps[index].0, &steps[index].1));
    let steps = [
        chart(10.0..16.0, "l1, mm", &all, length, true),
        chart(10.0..16.0, "command p1, mbar", &all, command, false),
    ];
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("control-tracking.svg"), svg(tracking, WIDTH)?)?;
    std::fs::write(folder.join("control-steps.svg"), svg(steps, WIDTH)?)?;
    Ok(())
}

fn chart(
    time: Range<f64>,
    label: &'static str,
    runs: &[Named<'_>],
    signal: Signal,
    with_set_point: bool,
) -> Chart {
    let line = |(name, run): Named<'_>, signal: Signal| {
        let shown = run.0.iter().filter(|tick| time.contains(&tick.seconds));
        let points = shown.step_by(2).map(|tick| (tick.seconds, signal(tick)));
        (name, points.collect::<Vec<_>>())
    };
    let mut lines: Vec<_> = runs.iter().map(|&run| line(run, signal)).collect();
    if with_set_point {
        let wanted: Signal = |tick| 1e3 * f64::from(tick.wanted[0]);
        lines.push(line(("set-point", runs[0].1), wanted));
    }
    let [low, high] = extremes(lines.iter().flat_map(|line| &line.1).map(|point| point.1));
    let margin = 0.05 * (high - low);
    Chart {
        title: String::new(),
        x: ("simulated time, s", time),
        y: (label, low - margin..high + margin),
        lines,
        dots: Vec::new(),
        legend: SeriesLabelPosition::LowerRight,
    }
}
