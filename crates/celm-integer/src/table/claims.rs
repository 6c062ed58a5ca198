//! Finds what holds of each constraint for the stored words. It trusts nothing that chose them.
//!
//! At any input counts, the result is exactly that of a function which is linear on each simplex.
//! A constraint on slopes is checked for that function.

use super::grid::{Nodes, lattice};
use super::limits::Limit;
use crate::Status;
use celm_proof::cell::{Affine, Outline};
use celm_proof::constraint::{Constraint, Derivative, Inequality, Linear, Quantity};
use celm_proof::interval::Interval;
use celm_proof::model::Scales;
use celm_proof::verify::ProvedModel;
use rayon::prelude::*;

/// A cell has d! simplices.
const MAX_INPUTS_FOR_SLOPES: usize = 4;

/// By how much an inequality fails at most, or why that is not known.
type Shortfall = Result<f64, &'static str>;

pub(super) struct Claims<'a> {
    pub model: &'a ProvedModel,
    pub nodes: &'a Nodes,
    /// The proved distance of each output from the model.
    pub distances: &'a [f64],
}

impl Claims<'_> {
    pub fn status(&self, constraint: &Constraint) -> Status {
        let mut shortfalls = constraint
            .inequalities
            .iter()
            .map(|each| self.shortfall(constraint, each));
        let worst = shortfalls.try_fold(0.0f64, |worst, each| each.map(|each| worst.max(each)));
        let limits = Limit::everywhere(std::slice::from_ref(constraint), self.scales());
        let keeps_direction = limits.iter().any(|&limit| {
            let direction = Limit {
                least: 0.0,
                ..limit
            };
            limit.along.is_some() && limit.least >= 0.0 && self.of_limit(direction) == 0.0
        });
        match worst {
            Ok(0.0) => Status::Exact,
            _ if keeps_direction => Status::Direction(worst.ok()),
            Ok(amount) => Status::Within(amount),
            Err(reason) => Status::NotProved(reason),
        }
    }

    fn scales(&self) -> Scales {
        self.model.network().scales
    }

    fn shortfall(&self, constraint: &Constraint, inequality: &Inequality) -> Shortfall {
        let limits = Limit::all_of(inequality, self.scales());
        let limits = limits.filter(|limits| limits.iter().all(|limit| limit.is_whole));
        if let Some(limits) = &limits {
            let worst = limits
                .iter()
                .map(|&limit| self.of_limit(limit))
                .fold(0.0, f64::max);
            if worst == 0.0 || constraint.conditions.is_empty() {
                return Ok(worst);
            }
        }
        if inequality.derivatives().any(|each| each.order() > 1) {
            let reason = "a table is straight between its nodes";
            return self.keeps_bend(inequality).then_some(0.0).ok_or(reason);
        }
        let on_simplices = self.on_simplices(constraint, inequality);
        // The model keeps the constraint, and the table is near it.
        let near = |output: usize, factor: f64| {
            Interval::point(factor) * Interval::point(self.distances[output])
        };
        let by_distance: Interval = match limits.as_deref() {
            _ if on_simplices == Ok(0.0) => return on_simplices,
            Some(
                &[
                    Limit {
                        output,
                        along: Some(_),
                        least: 0.0,
                        ..
                    },
                ],
            ) if constraint.inequalities.len() == 1 => return Ok(near(output, 2.0).high),
            _ if inequality
                .derivatives()
                .all(|each| each.order() == 0 && !self.is_log(each)) =>
            {
                let terms = inequality.forms().flat_map(Linear::derivatives);
                terms
                    .map(|(on, factor)| near(on.output, Interval::enclosing(factor).magnitude()))
                    .sum()
            }
            _ => return on_simplices,
        };
        Ok(by_distance.high.min(on_simplices.unwrap_or(f64::INFINITY)))
    }

    fn is_log(&self, on: Derivative) -> bool {
        self.scales().is_log_output(on.output) || on.along().any(|k| self.scales().is_log_input(k))
    }

    /// Exact, as [`Scale::at`](super::grid::Scale::at) is.
    fn value(&self, word: usize) -> f64 {
        let Nodes {
            grid,
            scales,
            words,
        } = self.nodes;
        scales[word % grid.outputs].at(words[word].into())
    }

    /// The slope from a word to the next along an axis, on which they span `cell`. Its sign is exact.
    fn slope(&self, axis: usize, cell: usize, word: usize) -> Interval {
        let grid = &self.nodes.grid;
        let rise = self.value(word + grid.strides[axis]) - self.value(word);
        Interval::point(rise) * grid.axes[axis].per_width(cell)
    }

    /// The shortfall on the whole grid.
    fn of_limit(&self, limit: Limit) -> f64 {
        let grid = &self.nodes.grid;
        let signed = |quantity: Interval| {
            if limit.sign > 0.0 {
                quantity.low
            } else {
                -quantity.high
            }
        };
        let lowest = match limit.along {
            None => (limit.output..grid.words)
                .step_by(grid.outputs)
                .map(|word| limit.sign * self.value(word))
                .fold(f64::INFINITY, f64::min),
            Some(axis) => (grid.edges(axis, limit.output))
                .map(|[cell, word, _]| signed(self.slope(axis, cell, word)))
                .fold(f64::INFINITY, f64::min),
        };
        match lowest >= limit.least {
            true => 0.0,
            false => {
                (Interval::point(limit.factor)
                    * (Interval::point(limit.least) - Interval::point(lowest)))
                .high
            }
        }
    }

    /// Whether the inequality is `convex` or `concave` in the only input, and the slopes follow it.
    fn keeps_bend(&self, inequality: &Inequality) -> bool {
        let second = inequality.sum.derivatives().find(|(on, _)| on.order() == 2);
        let (Some((on, factor)), [axis]) = (second, &self.nodes.grid.axes[..]) else {
            return false;
        };
        // With u = ln x, the curvature in x has the sign of y_uu − y_u.
        let mut bend = Linear::term(Quantity::Derivative(on), factor.clone());
        if self.scales().is_log_input(0) {
            bend.add_term(
                Quantity::Derivative(Derivative::new(on.output, &[0])),
                -factor,
            );
        }
        let sign = if Interval::enclosing(factor).high > 0.0 {
            1
        } else {
            -1
        };
        let words = &self.nodes.words;
        // These are the slopes, up to a positive factor.
        let slopes = self.nodes.grid.edges(0, on.output).map(|[cell, from, to]| {
            sign * (i64::from(words[to]) - i64::from(words[from])) * axis.slope(cell) as i64
        });
        *inequality == bend.into() && !self.scales().is_log_output(on.output) && slopes.is_sorted()
    }

    /// On a simplex each form is linear, so the inequality is concave, and lowest at a corner.
    /// All simplices of the cells that may meet the region are checked.
    fn on_simplices(&self, constraint: &Constraint, inequality: &Inequality) -> Shortfall {
        let (grid, scales) = (&self.nodes.grid, self.scales());
        let inputs = grid.axes.len();
        let mut forms = inequality.forms().chain(&constraint.conditions);
        let names_log = |form: &Linear| {
            form.terms().any(|(quantity, _)| match quantity {
                Quantity::Derivative(on) => self.is_log(on),
                Quantity::Input(input) => scales.is_log_input(input),
                Quantity::One => false,
            })
        };
        if forms.any(names_log) {
            return Err("a table is not linear in logarithms");
        }
        let has_slopes = inequality.derivatives().any(|each| each.order() == 1);
        if has_slopes && inputs > MAX_INPUTS_FOR_SLOPES {
            return Err("the table has too many simplices to check");
        }
        // No condition names a log scale, so the user's units will do.
        let region = constraint
            .region(self.model.domain())
            .map_err(|_| "its region is empty")?;
        let outline = Outline::new(region);
        let prepare = |form: &Linear| {
            let factors = form
                .derivatives()
                .map(|(on, factor)| (on.output, on.along().next(), Interval::enclosing(factor)));
            (Affine::new(form, inputs), factors.collect::<Vec<_>>())
        };
        let forms: Vec<_> = inequality.forms().map(prepare).collect();
        let is_order = |axes: &Vec<usize>| (0..inputs).all(|axis| axes.contains(&axis));
        let paths: Vec<Vec<usize>> = match has_slopes {
            true => lattice(inputs, inputs).filter(is_order).collect(),
            // Without slopes, any paths will do that reach every corner.
            false => (0..1 << inputs)
                .map(|set| (0..inputs).filter(|k| set >> k & 1 == 1).collect())
                .collect(),
        };

        let lowest_in = |cell: Vec<usize>| {
            let sides = grid.axes.iter().zip(&cell);
            let ends: Vec<_> = sides
                .map(|(axis, &at)| [0.0, 1.0].map(|end| axis.place(at, end)))
                .collect();
            let whole: Vec<_> = ends
                .iter()
                .map(|[low, high]| Interval::new(low.low, high.high))
                .collect();
            let is_apart = whole
                .iter()
                .zip(&outline.cell)
                .any(|(a, b)| a.high < b.low || b.high < a.low);
            let mut lowest = f64::INFINITY;
            for path in paths
                .iter()
                .filter(|_| !is_apart && !outline.excludes(&whole))
            {
                let mut corners = vec![(
                    grid.corner(&cell),
                    ends.iter().map(|ends| ends[0]).collect::<Vec<_>>(),
                )];
                let mut edges = vec![0; inputs];
                for &axis in path {
                    let (word, mut x) = corners[corners.len() - 1].clone();
                    (edges[axis], x[axis]) = (word, ends[axis][1]);
                    corners.push((word + grid.strides[axis], x));
                }
                for (word, x) in corners {
                    let term =
                        |&(output, along, factor): &(usize, Option<usize>, Interval)| match along {
                            None => factor * Interval::point(self.value(word + output)),
                            Some(axis) => {
                                factor * self.slope(axis, cell[axis], edges[axis] + output)
                            }
                        };
                    let mut values = forms
                        .iter()
                        .map(|(own, terms)| own.range(&x) + terms.iter().map(term).sum());
                    let sum: Interval = values.next().unwrap_or(Interval::ENTIRE);
                    lowest = lowest.min((sum - values.map(Interval::abs).sum()).low);
                }
            }
            lowest
        };
        let cells = (0..grid.cells())
            .into_par_iter()
            .map(|number| lowest_in(grid.cell(number)));
        Ok((0.0 - cells.reduce(|| f64::INFINITY, f64::min)).max(0.0))
    }
}
