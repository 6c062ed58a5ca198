//! A gain and an offset for each output of a finished network, under its constraints.
//!
//! At any point an inequality is linear in the gains and offsets, so this is the read-out's
//! programme again, with two unknowns for each output. It always has an answer: the parent itself.

use super::least_distance;
use celm_base::error::Result;
use celm_proof::cell::Outline;
use celm_proof::constraint::Inequality;
use celm_proof::goal::Goal;
use celm_proof::model::{Model, Network, Provenance};
use celm_proof::outcome::Proof;
use celm_proof::rounding::{Rounding, online_check};
use celm_proof::verify::prove;
use nalgebra::{DMatrix, DVector};
use std::time::Instant;

/// For each try at a proof: the share of the parent's room at a point that the trim must leave.
/// The first tries learn from the prover's worst points, and the last ones make the proof quicker.
const ROOM_LEFT: [f64; 6] = [0.01, 0.01, 0.01, 0.01, 0.1, 0.5];
/// Rounding the scaled weights moves a goal by less than this part of its rounding margin.
const MARGIN_ALLOWANCE: f64 = 0.1;
const MOST_ROUNDS: u64 = 50;
const SCATTERED: usize = 256;
const DESCENTS: usize = 8;

/// `gain · y + offset`, in the network's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    pub gain: f64,
    pub offset: f64,
}

/// One output's squared error, near the correction that makes it least.
pub struct LeastSquares {
    pub free: Correction,
    /// The mean prediction, at which the errors of level and gain are independent.
    pub pivot: f64,
    /// The change in the level at the pivot, and in the gain, that each add 1 to the error.
    /// A step of zero keeps the gain as it is.
    pub steps: [f64; 2],
}

pub struct Trimmed {
    pub corrections: Vec<Correction>,
    pub proof: Proof,
    /// Unless the verdict is a success, it is the last candidate and is not proved.
    pub model: Model,
}

/// An inequality of the parent.
struct Condition<'a> {
    constraint: usize,
    inequality: &'a Inequality,
    outline: Outline,
    parent_margin: f64,
    /// What the latest candidate's rounding needs.
    margin: f64,
    cuts: Vec<Cut>,
}

/// An inequality at one point is `at_free + direction·v`, where v counts `LeastSquares::steps`.
struct Cut {
    point: Vec<f64>,
    at_free: f64,
    direction: DVector<f64>,
    /// By how much the parent meets it, past its own margin.
    room: f64,
}

/// The corrections of least error that the parent's constraints allow, and the proof of the result.
pub fn trim(
    parent: &Model,
    fits: &[LeastSquares],
    provenance: &Provenance,
    deadline: Instant,
) -> Result<Trimmed> {
    let (network, constraints) = (parent.network(), parent.constraints());
    let mut conditions = Vec::new();
    for (place, constraint) in constraints.iter().enumerate() {
        for inequality in &constraint.inequalities {
            conditions.push(Condition {
                constraint: place,
                inequality,
                outline: Outline::new(constraint.region(&network.wide_domain())?),
                parent_margin: margin(inequality, Rounding::derive(network).as_ref(), network),
                margin: 0.0,
                cuts: Vec::new(),
            });
        }
    }
    let mut hints = vec![Vec::new(); constraints.len()];
    let mut attempt = |share: f64| -> Result<Trimmed> {
        let corrections = cut_and_solve(network, fits, &mut conditions, &hints, share, deadline);
        let trimmed = corrected(network, &corrections);
        let candidate = Model::new(parent.inputs(), parent.outputs(), &trimmed, provenance)?;
        // A proof that runs out of time leaves some for a trim with more room.
        let now = Instant::now();
        let limit = now + deadline.saturating_duration_since(now) / 2;
        let (proof, proved) = prove(&candidate, constraints, 0.0, limit)?;
        for (hints, outcome) in hints.iter_mut().zip(&proof.constraints) {
            hints.push(network.coordinates(&outcome.near));
        }
        Ok(Trimmed {
            corrections,
            proof,
            model: proved.map_or(candidate, Model::from),
        })
    };
    let mut last = attempt(ROOM_LEFT[0])?;
    for &share in &ROOM_LEFT[1..] {
        if !last.proof.verdict.is_success() {
            last = attempt(share)?;
        }
    }
    Ok(last)
}

/// Adds the points at which the solution falls short, and solves again, until none is found.
fn cut_and_solve(
    parent: &Network,
    fits: &[LeastSquares],
    conditions: &mut [Condition<'_>],
    hints: &[Vec<Vec<f64>>],
    share: f64,
    deadline: Instant,
) -> Vec<Correction> {
    let mut corrections: Vec<_> = fits.iter().map(|fit| fit.free).collect();
    for round in 0..MOST_ROUNDS {
        let Some(solution) = solve(fits, conditions, share) else {
            break;
        };
        corrections = solution;
        let network = corrected(parent, &corrections);
        let (rounding, mut is_met) = (Rounding::derive(&network), true);
        for condition in conditions.iter_mut() {
            condition.margin = margin(condition.inequality, rounding.as_ref(), &network);
            let outline = &condition.outline;
            let mut starts = outline.scatter(SCATTERED, round);
            starts.extend(outline.some_point());
            starts.extend(condition.cuts.iter().map(|cut| cut.point.clone()));
            let hinted = hints[condition.constraint].iter();
            starts.extend(hinted.filter_map(|hint| outline.pull_in(hint, &outline.cell, 0.0)));
            let goal = Goal::new(&network, condition.inequality, outline);
            let parent_goal = Goal::new(parent, condition.inequality, outline);
            let mut cuts = Vec::new();
            for low in goal.low_points(starts, DESCENTS) {
                let room = parent_goal.sample(low.point.clone()).value - condition.parent_margin;
                if low.value < 0.5 * (condition.margin + condition.aim(room, share)) {
                    let signs = goal.signs(&low.point);
                    cuts.push(condition.cut(parent, fits, low.point, &signs, room));
                }
            }
            // An offset cannot move a slope.
            cuts.retain(|cut| cut.direction.norm() > 0.0);
            is_met &= cuts.is_empty();
            condition.cuts.extend(cuts);
        }
        if is_met || Instant::now() > deadline {
            break;
        }
    }
    corrections
}

impl Condition<'_> {
    /// What a point is held to. The parent meets that with room to spare.
    fn aim(&self, room: f64, share: f64) -> f64 {
        let room = room.max(0.0);
        self.margin + share * room + (MARGIN_ALLOWANCE * self.margin).min(0.25 * room)
    }

    /// `signs` has 1 for the sum and ±1 for each `abs`.
    fn cut(
        &self,
        parent: &Network,
        fits: &[LeastSquares],
        point: Vec<f64>,
        signs: &[f64],
        room: f64,
    ) -> Cut {
        let mut sum = self.inequality.sum.clone();
        for (term, &sign) in self.inequality.absolutes.iter().zip(&signs[1..]) {
            sum.add(&if sign < 0.0 {
                term.negated()
            } else {
                term.clone()
            });
        }
        let linear = Inequality::from(sum);
        // Gains and offsets of 0 and 1 round nothing.
        let with_only = |output: usize, gain: f64, offset: f64| {
            let mut corrections = vec![
                Correction {
                    gain: 0.0,
                    offset: 0.0
                };
                fits.len()
            ];
            corrections[output] = Correction { gain, offset };
            let goal = Goal::new(&corrected(parent, &corrections), &linear, &self.outline);
            goal.sample(point.clone()).value
        };
        let rest = with_only(0, 0.0, 0.0);
        let (mut at_free, mut direction) = (rest, Vec::new());
        for (output, fit) in fits.iter().enumerate() {
            let per_gain = with_only(output, 1.0, 0.0) - rest;
            let per_offset = with_only(output, 0.0, 1.0) - rest;
            at_free += per_gain * fit.free.gain + per_offset * fit.free.offset;
            direction.push(per_offset * fit.steps[0]);
            direction.push((per_gain - per_offset * fit.pivot) * fit.steps[1]);
        }
        Cut {
            point,
            at_free,
            direction: direction.into(),
            room,
        }
    }
}

/// The best corrections that meet every cut. `None` if the solver fails.
fn solve(
    fits: &[LeastSquares],
    conditions: &[Condition<'_>],
    share: f64,
) -> Option<Vec<Correction>> {
    let (mut directions, mut lower_bounds) = (Vec::new(), Vec::new());
    for condition in conditions {
        for cut in &condition.cuts {
            let length = cut.direction.norm();
            directions.extend(cut.direction.iter().map(|entry| entry / length));
            lower_bounds.push((condition.aim(cut.room, share) - cut.at_free) / length);
        }
    }
    let directions = DMatrix::from_vec(2 * fits.len(), lower_bounds.len(), directions);
    let step = least_distance::solve(directions, &lower_bounds).step?;
    let corrections = fits
        .iter()
        .zip(step.as_slice().chunks(2))
        .map(|(fit, step)| {
            let [level, gain] = [step[0] * fit.steps[0], step[1] * fit.steps[1]];
            Correction {
                gain: fit.free.gain + gain,
                offset: fit.free.offset + level - gain * fit.pivot,
            }
        });
    Some(corrections.collect())
}

/// With no bound on the rounding there will be no proof either.
fn margin(inequality: &Inequality, rounding: Option<&Rounding>, network: &Network) -> f64 {
    rounding.map_or(0.0, |rounding| {
        online_check::margin(inequality, rounding, &network.domain)
    })
}

fn corrected(parent: &Network, corrections: &[Correction]) -> Network {
    let mut network = parent.clone();
    for (output, &Correction { gain, offset }) in corrections.iter().enumerate() {
        let bias = &mut network.output_bias[output];
        *bias = (gain * f64::from(*bias) + offset) as f32;
        let read_out = network
            .neurons
            .iter_mut()
            .map(|neuron| &mut neuron.read_out[output]);
        for weight in network.linear[output].iter_mut().chain(read_out) {
            *weight = (gain * f64::from(*weight)) as f32;
        }
    }
    network
}
