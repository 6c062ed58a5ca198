//! The plots of `docs/control.md`.

use super::runs::{Run, Tick};
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use std::ops::Range;
use std::path::Path;

const WANTED: RGBColor = RGBColor(120, 120, 120);
const BASELINE: RGBColor = RGBColor(213, 94, 0);
const OURS: RGBColor = RGBColor(0, 114, 178);
const SMOOTH: RGBColor = RGBColor(0, 158, 115);
const WIDTH: u32 = 860;
const PANEL_HEIGHT: u32 = 220;

type Curve<'a> = (&'a str, RGBColor, &'a Run, fn(&Tick) -> f64);

pub fn draw(folder: &Path, ours: &Run, baseline: &Run, steps: &[(&str, Run); 3]) -> Result<()> {
    let wanted = |tick: &Tick| 1e3 * f64::from(tick.wanted[0]);
    let length = |tick: &Tick| 1e3 * f64::from(tick.lengths[0]);
    let command = |tick: &Tick| f64::from(tick.commands[0]);
    let both = |signal: fn(&Tick) -> f64| -> Vec<Curve<'_>> {
        vec![
            ("PI baseline", BASELINE, baseline, signal),
            ("ours", OURS, ours, signal),
        ]
    };
    let all = |signal: fn(&Tick) -> f64| -> Vec<Curve<'_>> {
        let coloured = steps.iter().zip([BASELINE, OURS, SMOOTH]);
        coloured
            .map(|((label, run), colour)| (*label, colour, run, signal))
            .collect()
    };
    std::fs::create_dir_all(folder)?;
    figure(
        &folder.join("control-tracking.svg"),
        10.0..30.0,
        SeriesLabelPosition::LowerLeft,
        &[
            (
                "l1, mm",
                [vec![("set-point", WANTED, ours, wanted as _)], both(length)].concat(),
            ),
            ("error of l1, mm", both(|tick| 1e3 * tick.error(0))),
            ("command p1, mbar", both(command)),
        ],
    )?;
    figure(
        &folder.join("control-steps.svg"),
        10.0..16.0,
        SeriesLabelPosition::LowerRight,
        &[
            (
                "l1, mm",
                [
                    vec![("target", WANTED, &steps[0].1, wanted as _)],
                    all(length),
                ]
                .concat(),
            ),
            ("command p1, mbar", all(command)),
        ],
    )
}

fn figure(
    path: &Path,
    time: Range<f64>,
    corner: SeriesLabelPosition,
    panels: &[(&str, Vec<Curve<'_>>)],
) -> Result<()> {
    let sheet =
        SVGBackend::new(path, (WIDTH, PANEL_HEIGHT * panels.len() as u32)).into_drawing_area();
    sheet.fill(&WHITE)?;
    for (index, (area, (label, curves))) in sheet
        .split_evenly((panels.len(), 1))
        .iter()
        .zip(panels)
        .enumerate()
    {
        panel(
            area,
            &time,
            label,
            curves,
            (index == 0).then(|| corner.clone()),
        )?;
    }
    Ok(sheet.present()?)
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    time: &Range<f64>,
    label: &str,
    curves: &[Curve<'_>],
    legend: Option<SeriesLabelPosition>,
) -> Result<()> {
    let points = |&(_, _, run, signal): &Curve<'_>| -> Vec<(f64, f64)> {
        let shown = run
            .0
            .iter()
            .filter(|tick| time.contains(&tick.seconds))
            .step_by(2);
        shown.map(|tick| (tick.seconds, signal(tick))).collect()
    };
    let values = || curves.iter().flat_map(points).map(|(_, value)| value);
    let (low, high) = (
        values().fold(f64::MAX, f64::min),
        values().fold(f64::MIN, f64::max),
    );
    let margin = 0.05 * (high - low);
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .x_label_area_size(34)
        .y_label_area_size(56)
        .build_cartesian_2d(time.clone(), low - margin..high + margin)?;
    let whole = |value: &f64| format!("{value:.0}");
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(230, 230, 230))
        .label_style(("sans-serif", 15))
        .x_label_formatter(&whole)
        .y_label_formatter(&whole)
        .y_labels(6)
        .x_labels(11)
        .x_desc("simulated time, s")
        .y_desc(label)
        .draw()?;
    for curve @ &(name, colour, ..) in curves {
        let style = colour.stroke_width(if colour == WANTED { 3 } else { 1 });
        let series = chart.draw_series(LineSeries::new(points(curve), style))?;
        series
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
    }
    if let Some(corner) = legend {
        let mut legend = chart.configure_series_labels();
        legend.position(corner).label_font(("sans-serif", 15));
        legend.background_style(WHITE.mix(0.85)).draw()?;
    }
    Ok(())
}
