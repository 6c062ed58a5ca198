//! Turns the constraints into the penalty that steers the choice of neurons.

use crate::basis::{Scaling, snap};
use crate::constrain::Task;
use crate::tune::{Extent, Penalty, Query, Rows, STIFF, SampledInequality, Term, margin_on};
use celm_proof::cell::Outline;
use celm_proof::constraint::{Inequality, Linear, Quantity, Region};
use celm_proof::goal::Goal;
use nalgebra::{DMatrix, DVector};
use num_rational::BigRational;
use num_traits::ToPrimitive;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Probes for each inequality, and for all of them together.
const PROBES: usize = 512;
const ALL_PROBES: usize = 3072;
const FEWEST_PROBES: usize = 32;
/// An inequality with `abs` stands for one limit for each choice of signs, up to this many.
const MOST_SIGNS: usize = 16;
/// A bound this many spreads away, and ten times more for each derivative, cannot shape the fit.
const OUT_OF_REACH: f64 = 100.0;
/// How much more an excess on a value counts than an error of the same size.
const VALUE_WEIGHT: f64 = 10.0;
/// An excess on a derivative counts over this many times the width of the steepest useful neuron.
const FEATURES_IN_REACH: f64 = 30.0;
/// Passes of projection onto a region's faces.
const PROJECTIONS: usize = 40;
/// The search for an inequality's worst points: its random starts, how many of the lowest it follows
/// downhill, and how far apart the results are to be, as a part of the region's width.
const SCATTERED_PER_INPUT: usize = 32;
const DESCENTS: usize = 48;
const SPACING: f64 = 0.1;

fn float(number: &BigRational) -> f64 {
    number.to_f64().unwrap_or(f64::NAN)
}

/// A linear form in the fit's units: Σ terms + slopes·u + constant.
#[derive(Clone)]
struct Form {
    terms: Vec<Term>,
    slopes: DVector<f64>,
    constant: f64,
}

impl Form {
    fn new(linear: &Linear, scaling: &Scaling) -> Self {
        let mut form = Self {
            terms: Vec::new(),
            slopes: DVector::zeros(scaling.domain.len()),
            constant: 0.0,
        };
        for (quantity, factor) in linear.terms() {
            let factor = float(factor);
            match quantity {
                Quantity::One => form.constant += factor,
                Quantity::Input(input) => {
                    form.slopes[input] += factor * scaling.half_width(input);
                    form.constant += factor * scaling.middle(input);
                }
                Quantity::Derivative(derivative) => {
                    let (output, along): (_, Vec<usize>) =
                        (derivative.output, derivative.along().collect());
                    if along.is_empty() {
                        form.constant += factor * scaling.output_offset[output];
                    }
                    let scaled = along
                        .iter()
                        .fold(factor * scaling.output_scale[output], |factor, &input| {
                            factor / scaling.half_width(input)
                        });
                    form.terms.push(Term {
                        factor: scaled,
                        output,
                        along,
                    });
                }
            }
        }
        form
    }

    fn size(&self) -> f64 {
        let factors = self.terms.iter().map(|term| term.factor.abs());
        factors.fold(0.0, f64::max)
    }

    /// `self ≥ 0` at `points`, unless that is too far off to matter. So many probes as `density`
    /// count as one row of data.
    fn limit(
        mut self,
        points: DMatrix<f64>,
        density: usize,
        is_everywhere: bool,
        extent: &Extent,
    ) -> Option<SampledInequality> {
        let size = self.size();
        let order = self.terms.iter().map(|term| term.along.len()).max()?;
        let reach = OUT_OF_REACH * 10_f64.powi(order as i32);
        let bounds = (&points * &self.slopes).add_scalar(self.constant) / size;
        self.terms
            .iter_mut()
            .for_each(|term| term.factor = snap(-term.factor / size));
        // A wrong derivative does harm only over a distance, which is short where rows are dense.
        let weight = |probe: usize| {
            let point = points.row(probe);
            let lengths = self
                .terms
                .iter()
                .flat_map(|term| &term.along)
                .map(|&input| {
                    FEATURES_IN_REACH
                        / extent
                            .resolved(input, point[input])
                            .powf(1.0 / point.len() as f64)
                });
            let weight = match order {
                0 => VALUE_WEIGHT,
                _ => lengths
                    .fold(f64::INFINITY, f64::min)
                    .powi(order as i32)
                    .min(STIFF),
            };
            weight / (density as f64).sqrt()
        };
        let weights = (0..points.nrows()).map(weight).collect();
        let is_usable = size.is_normal() && !bounds.iter().any(|bound| bound.is_nan());
        (is_usable && bounds.iter().any(|&bound| bound < reach)).then(|| SampledInequality {
            terms: self.terms,
            points,
            is_everywhere,
            weights,
            bounds: bounds
                .iter()
                .map(|bound| snap(bound.clamp(-reach, reach)))
                .collect(),
        })
    }
}

/// The forms that must all be at least 0 for the inequality to hold, or a draw of them.
fn forms(inequality: &Inequality, task: &Task) -> Vec<Form> {
    let count = MOST_SIGNS.min(1 << inequality.absolutes.len().min(MOST_SIGNS));
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let form = |signs: usize| {
        let mut sum = inequality.sum.clone();
        for (place, absolute) in inequality.absolutes.iter().enumerate() {
            let is_negated = if place < count.ilog2() as usize {
                signs >> place & 1 == 1
            } else {
                rng.random()
            };
            sum.add(&if is_negated {
                absolute.negated()
            } else {
                absolute.clone()
            });
        }
        let mut form = Form::new(&sum, &task.scaling);
        form.constant += task.tolerance;
        form
    };
    (0..count).map(form).collect()
}

/// Up to `count` points of a region: at rows, all over it, and on its faces and corners, where
/// a fit strays most.
fn probes(
    region: &Region,
    scaling: &Scaling,
    rows: &Rows,
    count: usize,
    seed: u64,
) -> DMatrix<f64> {
    let ends = region.bounds.iter().enumerate();
    let ends: Vec<[f64; 2]> = ends
        .map(|(input, ends)| {
            ends.each_ref()
                .map(|end| scaling.scale_input(input, float(end)))
        })
        .collect();
    let faces: Vec<Form> = region
        .faces
        .iter()
        .map(|face| Form::new(face, scaling))
        .collect();
    let moving = ends.iter().filter(|[low, high]| low < high).count();
    // Every constraint starts from the same draws, so that adding one leaves the others alone.
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut points = Vec::new();
    for probe in 0..if moving == 0 { 1 } else { count } {
        let row = rng.random_range(0..rows.len());
        let on_face = [0.0, 0.0, 0.4, 0.8][probe % 4] * (moving as f64 / 4.0).min(1.0);
        let mut point = DVector::from_fn(ends.len(), |input, _| {
            let ([low, high], share) = (ends[input], rng.random::<f64>());
            let share = match probe % 4 {
                _ if moving == 1 => {
                    0.5 - 0.5 * (std::f64::consts::PI * probe as f64 / (count - 1) as f64).cos()
                }
                0 => return rows.inputs[(row, input)].clamp(low, high),
                _ if rng.random::<f64>() < on_face => share.round(),
                _ => share,
            };
            low + share * (high - low)
        });
        let shortfall = |face: &Form, point: &DVector<f64>| {
            -(face.slopes.dot(point) + face.constant) / face.slopes.norm()
        };
        for _ in 0..PROJECTIONS {
            if faces.iter().all(|face| shortfall(face, &point) < 1e-6) {
                points.extend(point.iter().copied().map(snap));
                break;
            }
            for face in &faces {
                point += face.slopes.normalize() * shortfall(face, &point).max(0.0);
            }
            point
                .iter_mut()
                .zip(&ends)
                .for_each(|(value, [low, high])| *value = value.clamp(*low, *high));
        }
    }
    DMatrix::from_row_slice(points.len() / ends.len(), ends.len(), &points)
}

/// An inequality that can shape the fit.
struct Wanted<'a> {
    inequality: &'a Inequality,
    outline: Outline,
    forms: Vec<Form>,
    is_everywhere: bool,
    points: DMatrix<f64>,
}

pub(crate) struct Probes<'a> {
    task: &'a Task,
    extent: &'a Extent,
    wanted: Vec<Wanted<'a>>,
}

impl<'a> Probes<'a> {
    pub fn new(task: &'a Task, rows: &Rows, extent: &'a Extent) -> Self {
        let draw = |region: &Region, count| {
            probes(region, &task.scaling, rows, count, task.provenance.seed)
        };
        let mut wanted = Vec::new();
        for constraint in &task.constraints {
            let Ok(region) = constraint.region(&task.scaling.domain) else {
                // It touches only the sliver that rounding the domain outward adds.
                continue;
            };
            let scouts = draw(&region, FEWEST_PROBES);
            for inequality in &constraint.inequalities {
                let mut forms = forms(inequality, task);
                forms.retain(|form| {
                    form.clone()
                        .limit(scouts.clone(), 1, false, extent)
                        .is_some()
                });
                wanted.extend((!forms.is_empty()).then(|| Wanted {
                    inequality,
                    outline: Outline::new(region.clone()),
                    forms,
                    is_everywhere: constraint.conditions.is_empty()
                        && inequality.absolutes.is_empty(),
                    points: DMatrix::zeros(0, 0),
                }));
            }
        }
        let each = PROBES.min(ALL_PROBES / wanted.len().max(1));
        for Wanted {
            outline,
            forms,
            points,
            ..
        } in &mut wanted
        {
            let count = (each / forms.len().min(2)).min(2 * each / forms.len());
            *points = draw(&outline.exact, count.max(FEWEST_PROBES));
        }
        Self {
            task,
            extent,
            wanted,
        }
    }

    pub fn penalty(&self) -> Penalty {
        let limits = self
            .wanted
            .iter()
            .flat_map(|wanted| self.limits(wanted, wanted.points.clone()));
        Penalty::new(self.task.outputs.len(), limits.collect())
    }

    fn limits(&self, wanted: &Wanted<'_>, points: DMatrix<f64>) -> Vec<SampledInequality> {
        let density = wanted.points.nrows();
        let limit = |form: &Form| {
            form.clone()
                .limit(points.clone(), density, wanted.is_everywhere, self.extent)
        };
        wanted.forms.iter().filter_map(limit).collect()
    }

    /// Each inequality at those of its local minima that have under half of the margin to spare.
    pub fn worst(&self, query: &Query<'_>) -> Vec<SampledInequality> {
        let (scaling, inputs) = (&self.task.scaling, query.basis.inputs());
        let network = self.task.network(query.basis, query.read_out);
        let unscaled = |point: &Vec<f64>| -> Vec<f64> {
            let each = point.iter().enumerate();
            each.map(|(input, &u)| scaling.unscale_input(input, u))
                .collect()
        };
        let binding: Vec<_> = query.binding.iter().map(unscaled).collect();
        let worst = |wanted: &Wanted<'_>| {
            let (outline, form) = (&wanted.outline, &wanted.forms[0]);
            let mut starts = outline.scatter(SCATTERED_PER_INPUT * inputs, query.round);
            starts.extend(
                binding
                    .iter()
                    .filter_map(|point| outline.pull_in(point, &outline.cell, 0.0)),
            );
            let goal = Goal::new(&network, wanted.inequality, outline);
            let mut minima = goal.thin_out(goal.low_points(starts, DESCENTS), SPACING, DESCENTS);
            let enough = 0.5 * margin_on(&form.terms, query.margin) * form.size();
            minima.retain(|sample| sample.value + self.task.tolerance < enough);
            let points = DMatrix::from_fn(minima.len(), inputs, |probe, input| {
                snap(scaling.scale_input(input, minima[probe].point[input]))
            });
            self.limits(wanted, points)
        };
        self.wanted.par_iter().flat_map_iter(worst).collect()
    }
}
