//! A training run, with what several sections need worked out once.

use super::label;
use super::plot::Axis;
use super::rule::Rule;
use crate::train::Training;
use celm_base::number::extent;
use celm_proof::constraint::{Constraint, Region};
use celm_proof::model::Model;
use celm_proof::outcome::{ConstraintOutcome, Verdict};
use num_traits::ToPrimitive;

pub(super) struct Run<'a> {
    pub training: &'a Training,
    /// The model; or, if the constraints are infeasible and there is none, the unconstrained fit.
    pub model: &'a Model,
    pub items: Vec<Item<'a>>,
    /// The sampled row that is nearest to the mean of the inputs, clamped to the domain.
    pub typical: Vec<f64>,
    /// The domain in the network's coordinates, in which rules, slices and cells are drawn.
    pub network_domain: Vec<[f64; 2]>,
}

/// A constraint and its outcome.
pub(super) struct Item<'a> {
    /// Counted from 1.
    pub number: usize,
    pub outcome: &'a ConstraintOutcome,
    pub words: String,
    pub rules: Vec<Rule>,
    /// The unit of its margin, or empty.
    pub unit: String,
    pub in_conflict: bool,
    /// The witness, or else the tightest point, if the proof found either.
    pub tightest: Option<&'a [f64]>,
    constraint: Option<Constraint>,
}

impl<'a> Run<'a> {
    pub fn new(training: &'a Training) -> Self {
        let model = match training.proof.verdict {
            Verdict::Infeasible => &training.unconstrained,
            _ => &training.model,
        };
        let outcomes = training.proof.constraints.iter().zip(1..);
        let items = outcomes
            .map(|(outcome, number)| Item::new(training, outcome, number))
            .collect();
        let typical = typical_row(model.domain(), &training.sample.inputs);
        Self {
            training,
            model,
            items,
            typical,
            network_domain: model.network().wide_domain(),
        }
    }

    pub fn is_infeasible(&self) -> bool {
        self.training.proof.verdict == Verdict::Infeasible
    }

    /// Whether there are enough refits, on enough rows, to show where the data pins the model.
    pub fn has_band(&self) -> bool {
        !self.is_infeasible()
            && self.training.validation.meaningful
            && self.training.ensemble.len() > 1
    }

    /// Whether there are two fits to draw: one with the constraints and one without.
    pub fn has_both_fits(&self) -> bool {
        !self.items.is_empty() && !self.is_infeasible()
    }

    /// The least and greatest value of an input in all the data.
    pub fn input_range(&self, input: usize) -> [f64; 2] {
        let sampled = || extent(self.training.sample.inputs.iter().map(|row| row[input]));
        self.training
            .data
            .ranges
            .get(input)
            .filter(|_| input < self.model.measured_inputs().len())
            .copied()
            .unwrap_or_else(sampled)
    }

    pub fn output_span(&self, output: usize) -> f64 {
        self.training.sample.output_span(output)
    }

    /// An axis for an input's domain.
    pub fn axis(&self, input: usize) -> Axis {
        Axis::new(
            label::axis_title(&self.model.inputs()[input]),
            self.model.domain()[input],
        )
    }

    /// An axis for `window` of an input, in the network's coordinates.
    pub fn network_axis(&self, input: usize, window: [f64; 2]) -> Axis {
        let column = &self.model.inputs()[input];
        Axis::new(label::axis_title(column), window).with_log(column.is_log())
    }

    /// A point in the network's coordinates, from one in the user's units.
    pub fn coordinates(&self, point: &[f64]) -> Vec<f64> {
        self.model.network().coordinates(point)
    }

    /// Failed constraints, then binding ones, then the rest; within each kind, in the spec's order.
    pub fn by_interest(&self) -> Vec<&Item<'a>> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_by_key(|item| {
            let outcome = item.outcome;
            (
                !item.in_conflict,
                outcome.verdict == Verdict::Proved,
                outcome.binding != Some(true),
            )
        });
        items
    }

    /// Where a slice tells most about `item`: at its tightest, or else somewhere in its region.
    pub fn focus(&self, item: &Item<'_>) -> Vec<f64> {
        let tightest = item.tightest.filter(|_| !self.is_infeasible());
        let found = tightest
            .map(<[f64]>::to_vec)
            .or_else(|| self.common_point(&[item]));
        found.unwrap_or_else(|| self.typical.clone())
    }

    /// A point near the data that lies in the region of each of `items`, if they overlap.
    pub fn common_point(&self, items: &[&Item<'_>]) -> Option<Vec<f64>> {
        let domain = &self.network_domain;
        let constraints = items.iter().flat_map(|item| &item.constraint);
        let conditions: Vec<_> = constraints
            .flat_map(|constraint| constraint.conditions.clone())
            .collect();
        let region = Region::new(&conditions, domain)?;
        let within = |share: f64| {
            let reach: Vec<_> = domain
                .iter()
                .map(|[low, high]| share * (high - low))
                .collect();
            region.point_near(&self.coordinates(&self.typical), &reach)
        };
        let point = [0.0, 0.25, 1.0].into_iter().find_map(within)?;
        let point: Vec<_> = point
            .iter()
            .map(ToPrimitive::to_f64)
            .collect::<Option<_>>()?;
        Some(self.model.user_point(&point, None))
    }
}

impl<'a> Item<'a> {
    fn new(training: &'a Training, outcome: &'a ConstraintOutcome, number: usize) -> Self {
        let model = &training.model;
        // A failed model stores no constraints.
        let stored = model
            .constraints()
            .get(number - 1)
            .filter(|stored| stored.text() == outcome.text);
        let constraint = stored
            .cloned()
            .or_else(|| model.parse_constraint(&outcome.text).ok());
        let rules: Vec<_> = constraint.iter().flat_map(Rule::all_of).collect();
        let point = outcome.witness.as_deref().unwrap_or(&outcome.near);
        let is_point = point.len() == model.inputs().len() && point.iter().all(|x| x.is_finite());
        Self {
            number,
            outcome,
            words: constraint
                .as_ref()
                .map(Constraint::in_words)
                .unwrap_or_default(),
            unit: shared_unit(model, &rules),
            rules,
            in_conflict: training.proof.conflict.contains(&outcome.text),
            tightest: is_point.then_some(point),
            constraint,
        }
    }

    /// A size in the constraint's own terms, with its unit if it has one.
    pub fn measure(&self, number: String) -> String {
        label::measure(number, &self.unit)
    }
}

/// The unit of all the derivatives named, unless they differ or a factor rescales one.
fn shared_unit(model: &Model, rules: &[Rule]) -> String {
    let mut units = rules
        .iter()
        .flat_map(Rule::terms)
        .map(|(derivative, factor)| {
            if factor.abs() == 1.0 {
                label::unit(model, &derivative)
            } else {
                String::new()
            }
        });
    let first = units.next().unwrap_or_default();
    if units.all(|unit| unit == first) {
        first
    } else {
        String::new()
    }
}

fn typical_row(domain: &[[f64; 2]], rows: &[Vec<f64>]) -> Vec<f64> {
    let mean = |input: usize| rows.iter().map(|row| row[input] / rows.len() as f64).sum();
    let mean: Vec<f64> = (0..domain.len()).map(mean).collect();
    let distance = |row: &[f64]| -> f64 {
        let gaps = row.iter().zip(&mean).zip(domain);
        gaps.map(|((x, mean), [low, high])| ((x - mean) / (high - low)).powi(2))
            .sum()
    };
    let nearest = rows
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let point = nearest.unwrap_or(&mean).iter().zip(domain);
    point
        .map(|(x, [low, high])| x.max(*low).min(*high))
        .collect()
}
