//! Line charts as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use std::ops::Range;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    BLACK,
];
const FONT: (&str, u32) = ("sans-serif", 15);
const HEIGHT: u32 = 320;

pub struct Chart {
    pub title: String,
    /// The label and the range of each axis.
    pub x: (&'static str, Range<f64>),
    pub y: (&'static str, Range<f64>),
    /// Named curves.
    pub lines: Vec<(&'static str, Vec<(f64, f64)>)>,
    /// Data, in grey.
    pub dots: Vec<(f64, f64)>,
    pub legend: SeriesLabelPosition,
}

/// `charts` one above the other, `width` pixels wide.
pub fn svg<const COUNT: usize>(charts: [Chart; COUNT], width: u32) -> Result<String> {
    let mut svg = String::new();
    let size = (width, HEIGHT * COUNT as u32);
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    page.fill(&WHITE)?;
    for (chart, area) in charts.into_iter().zip(page.split_evenly((COUNT, 1))) {
        chart.draw(&area)?;
    }
    page.present()?;
    drop(page);
    // These are SVG's defaults, and half of each dot's text.
    Ok(svg
        .replace(" opacity=\"1\"", "")
        .replace(" stroke=\"none\" stroke-width=\"1\"", ""))
}

impl Chart {
    fn draw(self, page: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
        let mut chart = ChartBuilder::on(page)
            .caption(&self.title, (FONT.0, 17))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(52)
            .build_cartesian_2d(self.x.1, self.y.1)?;
        // Adding zero turns −0 into 0.
        let tick = |number: &f64| ((number * 1e6).round() / 1e6 + 0.0).to_string();
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(7)
            .y_labels(7)
            .label_style(FONT)
            .x_desc(self.x.0)
            .y_desc(self.y.0)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .draw()?;
        chart.draw_series(
            self.dots
                .iter()
                .map(|&dot| Circle::new(dot, 2, RGBColor(190, 190, 190).filled())),
        )?;
        for ((name, points), colour) in self.lines.into_iter().zip(COLOURS) {
            let style = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, style))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        chart
            .configure_series_labels()
            .position(self.legend)
            .label_font(FONT)
            .background_style(WHITE.mix(0.8))
            .draw()?;
        Ok(())
    }
}
