//! Small charts, drawn by plotters as inline SVG.

mod axis;
mod svg;

pub(super) use axis::Axis;

use super::html::{Html, html};
use super::label::clipped;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use svg::Svg;

// Lengths are in quarters of a CSS pixel, as plotters rounds to whole units.
const SIZE: (u32, u32) = (1200, 880);
const FONT: u32 = 46;
/// A generous width for one character.
const CHARACTER: u32 = 29;
const MARGIN: u32 = 16;
const TICK: u32 = 12;

// The style sheet repeats these for the legends.
pub(super) const MODEL: RGBColor = RGBColor(0x0b, 0x5c, 0xad);
pub(super) const UNCONSTRAINED: RGBColor = RGBColor(0xd9, 0x7a, 0x00);
pub(super) const BOUND: RGBColor = RGBColor(0xb4, 0x23, 0x18);
pub(super) const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
const RULE: RGBColor = RGBColor(0x8a, 0x94, 0x9e);
const GRID: RGBColor = RGBColor(0xe8, 0xeb, 0xee);

pub(super) type Point = (f64, f64);

/// Something drawn in a plot. A curve has a gap wherever a point is not finite.
pub(super) enum Mark {
    Curve(Vec<Point>, RGBColor),
    /// A thin curve, for one that crosses itself often.
    Trace(Vec<Point>, RGBColor),
    Dashes(Vec<Point>, RGBColor),
    /// A thin line, with all that lies below it or above it shaded.
    LowerBound(Vec<Point>),
    UpperBound(Vec<Point>),
    /// A thin line to measure against.
    Guide(Vec<Point>),
    Dots(Vec<Point>, RGBColor),
    /// A filled polygon.
    Area(Vec<Point>, RGBAColor),
    /// Rectangles by opposite corners, filled.
    Patches(Vec<[Point; 2]>, RGBAColor),
    /// Likewise, outlined.
    Frames(Vec<[Point; 2]>),
    /// Singles out a point.
    Ring(Point),
}

pub(super) struct Plot {
    pub x: Axis,
    pub y: Axis,
    /// From the back to the front.
    pub marks: Vec<Mark>,
}

type Chart<'a, 'b> = ChartContext<'a, Svg<'b>, Cartesian2d<Axis, Axis>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::fmt::Error>>;

impl Plot {
    pub fn figure(&self, caption: &str) -> Html {
        html!(
            "<figure>{}<figcaption>{}</figcaption></figure>\n",
            self.svg(),
            caption
        )
    }

    pub fn svg(&self) -> Html {
        let mut shapes = String::new();
        if self.draw(&mut shapes).is_err() {
            return html!("<p>This plot could not be drawn.</p>");
        }
        html!(
            "<svg viewBox=\"0 0 {} {}\" font-size=\"{}\" role=\"img\" aria-label=\"{} against {}\">\n{}</svg>",
            SIZE.0 as usize,
            SIZE.1 as usize,
            FONT as usize,
            self.y.title,
            self.x.title,
            Html::markup(shapes),
        )
    }

    fn draw(&self, shapes: &mut String) -> Drawn {
        let y = self.y.clone().with_ticks(|count, _| count <= 6);
        let left = FONT + 4 * TICK + CHARACTER * y.longest_label().max(4) as u32;
        let width = (SIZE.0 - left) / CHARACTER;
        let x = self
            .x
            .clone()
            .with_ticks(|count, length| count <= 7 && count * (length + 2) <= width as usize);
        let overhang = (CHARACTER * x.longest_label() as u32 / 2).saturating_sub(MARGIN);

        let area = Svg::new(shapes, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(MARGIN)
            .margin_left(0)
            .margin_bottom(0)
            .margin_right(MARGIN + overhang / 2)
            .x_label_area_size(2 * FONT + 4 * TICK)
            .y_label_area_size(left)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(3))
            .axis_style(RULE.stroke_width(3))
            .set_all_tick_mark_size(TICK)
            .x_desc(clipped(&self.x.title, 36))
            .y_desc(clipped(&self.y.title, 30))
            .draw()?;
        self.marks
            .iter()
            .try_for_each(|mark| self.draw_mark(&mut chart, mark))?;
        area.present()
    }

    fn draw_mark(&self, chart: &mut Chart<'_, '_>, mark: &Mark) -> Drawn {
        let is_inside = |(x, y): &&Point| self.x.contains(*x) && self.y.contains(*y);
        let rectangles = |corners: &'_ [[Point; 2]], style: ShapeStyle| {
            corners
                .iter()
                .map(|&corners| Rectangle::new(corners, style))
                .collect::<Vec<_>>()
        };
        match mark {
            Mark::Curve(points, colour) => {
                chart.draw_series(self.paths(points, colour.stroke_width(8)))
            }
            Mark::Trace(points, colour) => {
                chart.draw_series(self.paths(points, colour.stroke_width(3)))
            }
            Mark::Dashes(points, colour) => {
                let runs = visible_runs(points, &self.y).into_iter();
                chart.draw_series(
                    runs.map(|run| DashedPathElement::new(run, 18, 18, colour.stroke_width(7))),
                )
            }
            Mark::LowerBound(points) | Mark::UpperBound(points) => {
                let edge = if matches!(mark, Mark::LowerBound(_)) {
                    self.y.low
                } else {
                    self.y.high
                };
                let shade = |run: &[Point]| {
                    let ends = [run[run.len() - 1].0, run[0].0].map(|x| (x, edge));
                    Polygon::new([run, &ends].concat(), BOUND.mix(0.12))
                };
                chart.draw_series(finite_runs(points).map(shade))?;
                chart.draw_series(self.paths(points, BOUND.stroke_width(4)))
            }
            Mark::Guide(ends) => chart.draw_series(self.paths(ends, INK.stroke_width(3))),
            Mark::Dots(points, colour) => {
                let (radius, opacity) = if points.len() > 400 {
                    (7, 0.4)
                } else {
                    (8, 0.55)
                };
                let dot = |&point| Circle::new(point, radius, colour.mix(opacity).filled());
                chart.draw_series(points.iter().filter(is_inside).map(dot))
            }
            Mark::Area(corners, colour) => {
                chart.draw_series([Polygon::new(corners.clone(), colour)])
            }
            Mark::Patches(corners, colour) => {
                chart.draw_series(rectangles(corners, colour.filled()))
            }
            Mark::Frames(corners) => chart.draw_series(rectangles(corners, MODEL.stroke_width(2))),
            Mark::Ring(point) => {
                let ring = |&point| Circle::new(point, 18, INK.stroke_width(6));
                chart.draw_series([point].into_iter().filter(is_inside).map(ring))
            }
        }
        .map(drop)
    }

    fn paths(
        &self,
        points: &[Point],
        style: ShapeStyle,
    ) -> impl Iterator<Item = PathElement<Point>> + use<> {
        visible_runs(points, &self.y)
            .into_iter()
            .map(move |run| PathElement::new(run, style))
    }
}

fn finite_runs(points: &[Point]) -> impl Iterator<Item = &[Point]> {
    points
        .split(|(x, y)| !x.is_finite() || !y.is_finite())
        .filter(|run| run.len() > 1)
}

/// The parts of a curve that lie within `axis`. Plotters would draw the rest along the edge.
fn visible_runs(points: &[Point], axis: &Axis) -> Vec<Vec<Point>> {
    let mut runs: Vec<Vec<Point>> = Vec::new();
    for pair in finite_runs(points).flat_map(|run| run.windows(2)) {
        let (a, b) = (pair[0], pair[1]);
        if a.1.max(b.1) < axis.low || a.1.min(b.1) > axis.high {
            continue;
        }
        let cut = |(x, y): Point| match y.clamp(axis.low, axis.high) {
            edge if edge == y => (x, y),
            edge => (a.0 + (b.0 - a.0) * ((edge - a.1) / (b.1 - a.1)), edge),
        };
        match runs.last_mut() {
            Some(run) if run.last() == Some(&a) => run.push(cut(b)),
            _ => runs.push(vec![cut(a), cut(b)]),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_cut_where_it_leaves_the_plot_or_has_no_value() {
        let mut axis = Axis::new(String::new(), [0.0, 1.0]);
        (axis.low, axis.high) = (0.0, 1.0);
        let heights = [0.0, 2.0, 3.0, -1.0, f64::NAN, 0.5, 0.25, 0.5];
        let points: Vec<_> = (0..).map(f64::from).zip(heights).collect();
        assert_eq!(
            visible_runs(&points, &axis),
            [
                vec![(0.0, 0.0), (0.5, 1.0)],
                vec![(2.5, 1.0), (2.75, 0.0)],
                vec![(5.0, 0.5), (6.0, 0.25), (7.0, 0.5)],
            ]
        );
    }
}
