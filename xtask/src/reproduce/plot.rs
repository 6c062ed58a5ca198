//! Line charts, side by side in one SVG.

use anyhow::Result;
use plotters::prelude::*;
use std::ops::Range;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    BLACK,
];
const FONT: (&str, u32) = ("sans-serif", 15);
const HEIGHT: u32 = 320;

pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// Named curves.
    pub lines: Vec<(&'static str, Vec<(f64, f64)>)>,
    /// Data, in grey.
    pub dots: Vec<(f64, f64)>,
    pub legend: Option<SeriesLabelPosition>,
}

pub struct Axis {
    pub label: &'static str,
    pub range: Range<f64>,
    /// The text at a tick.
    pub tick: fn(&f64) -> String,
}

impl Axis {
    pub fn linear(label: &'static str, range: Range<f64>) -> Self {
        // Adding zero turns −0 into 0.
        Self {
            label,
            range,
            tick: |x| format!("{}", (x * 1e6).round() / 1e6 + 0.0),
        }
    }
}

pub fn draw(panels: &[Panel], width: u32) -> Result<String> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (width, HEIGHT)).into_drawing_area();
    page.fill(&WHITE)?;
    for (area, panel) in page.split_evenly((1, panels.len())).iter().zip(panels) {
        let mut chart = ChartBuilder::on(area)
            .caption(&panel.title, (FONT.0, 17))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(52)
            .build_cartesian_2d(panel.x.range.clone(), panel.y.range.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(7)
            .y_labels(7)
            .label_style(FONT)
            .x_desc(panel.x.label)
            .y_desc(panel.y.label)
            .x_label_formatter(&panel.x.tick)
            .y_label_formatter(&panel.y.tick)
            .draw()?;
        chart.draw_series(
            panel
                .dots
                .iter()
                .map(|&dot| Circle::new(dot, 1, RGBColor(150, 150, 150).filled())),
        )?;
        for ((name, points), colour) in panel.lines.iter().zip(COLOURS) {
            let style = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(points.iter().copied(), style))?
                .label(*name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        if let Some(position) = panel.legend.clone() {
            chart
                .configure_series_labels()
                .position(position)
                .label_font(FONT)
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
    }
    page.present()?;
    drop(page);
    Ok(svg)
}
