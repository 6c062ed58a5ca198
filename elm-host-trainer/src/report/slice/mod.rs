//! Slices: both fits along one input with the others held, and the bounds that apply there.
//!
//! All is in the network's coordinates. On a log scale, the axes' labels undo the logarithm.

mod bounds;
mod line;
#[cfg(test)]
mod tests;

use super::label;
use super::plot::{Axis, INK, MODEL, Mark, Plot, Point, UNCONSTRAINED};
use super::rule::{Form, Rule};
use super::run::Run;
use crate::train::two_standard_errors;
use bounds::Bounds;
use celm_base::number::{about, extent};
use celm_proof::constraint::Derivative;
use line::Line;
use plotters::style::Color;

/// Points times neurons on one line. Larger models are drawn with fewer points.
const WORK: usize = 24_000;
const POINTS: [usize; 2] = [64, 200];
/// The most edges of regions that get points of their own.
const MAX_EDGES: usize = 32;
/// A bound at a single point is drawn this part of the slice wide.
const NARROWEST: f64 = 0.02;
/// A bound or the unconstrained fit may stretch the scale by this many times the model's own span.
const STRETCH: f64 = 4.0;

pub(super) struct Slice<'a> {
    run: &'a Run<'a>,
    through: Vec<f64>,
    input: usize,
    window: [f64; 2],
    places: Vec<f64>,
    /// Each rule that applies somewhere on the line, and where.
    rules: Vec<(&'a Rule, [f64; 2])>,
    model: Line<'a>,
    unconstrained: Option<Line<'a>>,
}

/// A slice's plot, and a sentence on any bound that it could not show.
pub(super) struct Drawing {
    pub plot: Plot,
    pub remark: String,
    /// The model, and the unconstrained fit, at the point that the slice goes through.
    pub crossings: [Point; 2],
}

impl<'a> Slice<'a> {
    /// The slice along `input` through a point, over `window`, with the bounds of `rules`.
    /// The point is in the user's units.
    pub fn new(
        run: &'a Run<'a>,
        through: &[f64],
        input: usize,
        window: [f64; 2],
        rules: impl Iterator<Item = &'a Rule>,
    ) -> Self {
        let ([start, end], through) = (window, run.coordinates(through));
        let visible = |rule: &'a Rule| {
            let [low, high] = rule.stretch(&through, input, &run.network_domain)?;
            let extra = 0.5 * (NARROWEST * (end - start) - (high - low)).max(0.0);
            Some((rule, [(low - extra).max(start), (high + extra).min(end)]))
                .filter(|(_, [low, high])| low <= high)
        };
        let rules: Vec<_> = rules.filter_map(visible).collect();

        let steps = (WORK / run.model.neurons().max(1)).clamp(POINTS[0], POINTS[1]);
        let even = (0..steps).map(|step| start + (end - start) * step as f64 / steps as f64);
        let edges = rules
            .iter()
            .flat_map(|(_, stretch)| *stretch)
            .filter(|x| !window.contains(x));
        // A point on either side makes a step in a bound upright.
        let edges = edges
            .take(MAX_EDGES)
            .flat_map(|x| [x.next_down(), x, x.next_up()]);
        // The tightest point may lie in a dip that is narrower than a step.
        let close = [-0.3, -0.03, 0.0, 0.03, 0.3]
            .map(|part| through[input] + part * (end - start) / steps as f64);
        let mut places: Vec<_> = even
            .chain([end])
            .chain(edges)
            .chain(close)
            .filter(|x| (start..=end).contains(x))
            .collect();
        places.sort_by(f64::total_cmp);
        places.dedup();

        let line = |model| Line::new(model, &through, input, &places);
        let model = line(run.model);
        let unconstrained = run
            .has_both_fits()
            .then(|| line(&run.training.unconstrained));
        Self {
            run,
            through,
            input,
            window,
            places,
            rules,
            model,
            unconstrained,
        }
    }

    /// An output or a derivative, with each bound on it. The scale takes in the dots of `data`,
    /// which are in the user's units.
    pub fn quantity(&self, subject: Derivative, data: Vec<Point>) -> Drawing {
        let model = self.run.model;
        let output = &model.outputs()[subject.output];
        let title = match subject.order() {
            0 => label::axis_title(output),
            _ => label::titled(
                &label::derivative(model, &subject),
                &label::unit(model, &subject),
            ),
        };
        let is_log = subject.order() == 0 && output.is_log();
        let dot = |(x, y): Point| (self.place(x), if is_log { y.ln() } else { y });
        let data = data
            .into_iter()
            .map(dot)
            .filter(|(_, y)| y.is_finite())
            .collect();
        let curve = |line: &Line<'_>| line.curve(&Form::of(subject));
        let mut drawing = self.draw(
            |range| Axis::new(title, range).with_log(is_log),
            curve,
            self.bounds(&subject),
            subject.order() > 0,
            data,
        );
        if subject.order() == 0 && self.run.has_band() {
            let band = self.band(&curve(&self.model), curve, &drawing.plot.y);
            drawing.plot.marks.insert(1, band);
        }
        drawing
    }

    /// Around the model's values, the area that the data does not rule out.
    fn band(&self, middle: &[f64], curve: impl Fn(&Line<'_>) -> Vec<f64>, y: &Axis) -> Mark {
        let line = |model| Line::new(model, &self.through, self.input, &self.places);
        let refits: Vec<_> = self
            .run
            .training
            .ensemble
            .iter()
            .map(|model| curve(&line(model)))
            .collect();
        let edge = |side: f64| {
            let refits = &refits;
            (0..middle.len())
                .step_by(2)
                .chain([middle.len() - 1])
                .map(move |point| {
                    let width = two_standard_errors(refits.iter().map(|values| values[point]));
                    let height = middle[point] + side * width.unwrap_or(0.0);
                    (self.places[point], height.max(y.low).min(y.high))
                })
        };
        Mark::Area(edge(1.0).chain(edge(-1.0).rev()).collect(), MODEL.mix(0.18))
    }

    /// By how much the rules hold: the least of their larger sides less their smaller sides.
    pub fn room(&self, unit: &str) -> Drawing {
        let curve = |line: &Line<'_>| {
            let mut least = vec![f64::NAN; self.places.len()];
            for (rule, _) in &self.rules {
                least
                    .iter_mut()
                    .zip(line.room(rule))
                    .for_each(|(least, room)| *least = least.min(room));
            }
            least
        };
        let mut bounds = Bounds::none(self.places.len());
        for (lower_bound, x) in bounds.lower_bound.iter_mut().zip(&self.places) {
            if self
                .rules
                .iter()
                .any(|(_, [low, high])| (low..=high).contains(&x))
            {
                *lower_bound = 0.0;
            }
        }
        self.draw(
            |range| Axis::new(label::titled("margin", unit), range),
            curve,
            bounds,
            true,
            Vec::new(),
        )
    }

    /// Where on the line its input is `x`, in the user's units.
    fn place(&self, x: f64) -> f64 {
        let is_log = self.run.model.inputs()[self.input].is_log();
        if is_log { x.max(0.0).ln() } else { x }
    }

    fn bounds(&self, subject: &Derivative) -> Bounds {
        let mut bounds = Bounds::none(self.places.len());
        for (rule, [low, high]) in self.rules.iter().filter(|(rule, _)| rule.names(subject)) {
            bounds.tighten(&self.model, rule, subject, |point| {
                (low..=high).contains(&&self.places[point])
            });
        }
        bounds
    }

    fn draw(
        &self,
        y_axis: impl FnOnce([f64; 2]) -> Axis,
        curve: impl Fn(&Line<'_>) -> Vec<f64>,
        bounds: Bounds,
        zero_matters: bool,
        data: Vec<Point>,
    ) -> Drawing {
        let (ours, theirs) = (curve(&self.model), self.unconstrained.as_ref().map(&curve));
        let here = self
            .places
            .iter()
            .position(|&x| x == self.through[self.input]);
        let crossing = |curve: &[f64]| {
            here.map_or((f64::NAN, f64::NAN), |here| {
                (self.places[here], curve[here])
            })
        };
        let crossings = [crossing(&ours), crossing(theirs.as_ref().unwrap_or(&ours))];

        let core = extent(ours.iter().copied().chain(data.iter().map(|(_, y)| *y)));
        let core = extent(core.into_iter().chain([crossings[1].1]));
        let mut range = scale(
            core,
            theirs.as_deref().unwrap_or_default(),
            &bounds,
            zero_matters,
        );
        // Room for the shading behind a bound that the curve touches.
        let height = range[1] - range[0];
        range[0] -= if bounds.lower_bound.iter().any(|y| y.is_finite()) {
            0.07 * height
        } else {
            0.0
        };
        range[1] += if bounds.upper_bound.iter().any(|y| y.is_finite()) {
            0.07 * height
        } else {
            0.0
        };
        let (x, y) = (
            self.run.network_axis(self.input, self.window),
            y_axis(range),
        );
        let remark = off_the_scale(&bounds, &y);

        let points = |curve: Vec<f64>| self.places.iter().copied().zip(curve).collect::<Vec<_>>();
        let mut marks = vec![
            self.beyond_the_data(&y),
            Mark::LowerBound(points(bounds.lower_bound)),
            Mark::UpperBound(points(bounds.upper_bound)),
        ];
        marks.push(Mark::Dots(data, INK));
        marks.push(if self.run.is_infeasible() {
            Mark::Dashes(points(ours), UNCONSTRAINED)
        } else {
            Mark::Curve(points(ours), MODEL)
        });
        marks.extend(theirs.map(|theirs| Mark::Dashes(points(theirs), UNCONSTRAINED)));
        Drawing {
            plot: Plot { x, y, marks },
            remark,
            crossings,
        }
    }

    fn beyond_the_data(&self, y: &Axis) -> Mark {
        let [start, end] = self.window;
        let [first, last] = self.run.input_range(self.input).map(|x| self.place(x));
        let gaps = [[start, first.min(end)], [last.max(start), end]]
            .into_iter()
            .filter(|[low, high]| low < high);
        Mark::Patches(
            gaps.map(|[low, high]| [(low, y.low), (high, y.high)])
                .collect(),
            INK.mix(0.09),
        )
    }
}

/// The range to show: all of `core`, and as much of the rest as does not flatten it.
fn scale(core: [f64; 2], others: &[f64], bounds: &Bounds, zero_matters: bool) -> [f64; 2] {
    let size = core[0].abs().max(core[1].abs());
    let span = match core[1] - core[0] {
        span if zero_matters || span < 1e-6 * size => span.max(size),
        span => span,
    };
    let (lowest, highest) = (core[0] - STRETCH * span, core[1] + STRETCH * span);
    let others = others
        .iter()
        .filter(|y| y.is_finite())
        .map(|y| y.max(lowest).min(highest));
    let shown = extent(others.chain(core));
    // A bound that the model crosses always shows, and so does any bound on a model that is zero.
    let is_near = |y: &f64| span == 0.0 || (lowest..=highest).contains(y);
    let lower_bounds = bounds
        .lower_bound
        .iter()
        .copied()
        .filter(|y| is_near(y) || *y > core[0]);
    let upper_bounds = bounds
        .upper_bound
        .iter()
        .copied()
        .filter(|y| is_near(y) || *y < core[1]);
    extent(lower_bounds.chain(upper_bounds).chain(shown))
}

fn off_the_scale(bounds: &Bounds, y: &Axis) -> String {
    let (lower_bound, upper_bound) = (
        extent(bounds.lower_bound.iter().copied())[1],
        extent(bounds.upper_bound.iter().copied())[0],
    );
    let hidden = [("lower bound", lower_bound), ("upper bound", upper_bound)]
        .into_iter()
        .filter(|(_, bound)| bound.is_finite() && !y.contains(*bound));
    hidden
        .map(|(kind, bound)| {
            format!(
                " The {kind} of {}, near {}, is off the scale.",
                y.title,
                about(y.reading(bound))
            )
        })
        .collect()
}
