//! Cutting planes: solve, look for the worst points, make them samples, and solve again.

use super::Task;
use super::programme::Programme;
use super::requirement::Requirement;
use super::row::{Features, Row};
use crate::basis::HiddenLayer;
use celm_proof::hints::descent::Sample;
use celm_proof::model::Network;
use nalgebra::DMatrix;
use rayon::prelude::*;
use std::time::Instant;

const SCATTERED_PER_INPUT: usize = 32;
/// A neuron rises within a small part of the domain if its slope, in scaled units, is past this.
const STEEP: f64 = 50.0;
const DESCENTS: usize = 12;
/// Violated points that are taken as they are, beside the local minima.
const EXTRA_SAMPLES: usize = 4;
/// Most fits are done by then, and need not pay for a search for conflicts.
const ROUNDS_BEFORE_DOUBT: u64 = 3;
/// After this many rounds, what is still violated gets more slack each round.
const PATIENCE: u64 = 10;

/// A point at which one requirement is enforced.
#[derive(Clone)]
pub(crate) struct CutPoint {
    pub requirement: usize,
    pub point: Vec<f64>,
    pub signs: Vec<f64>,
    pub multiplier: f64,
}

pub(super) struct Cutting<'a> {
    pub task: &'a Task,
    basis: &'a HiddenLayer,
    pub features: Features<'a>,
    programme: Programme,
    pub requirements: Vec<Requirement>,
    pub cut_points: Vec<CutPoint>,
    /// At each of them, the sum of the sizes of its terms when it was added.
    sizes: Vec<f64>,
    /// The latest read-out that the programme gave.
    pub read_out: DMatrix<f64>,
    pub round: u64,
    is_hopeless: fn(&Task, &[Requirement]) -> bool,
}

impl<'a> Cutting<'a> {
    pub fn new(
        task: &'a Task,
        basis: &'a HiddenLayer,
        programme: Programme,
        requirements: Vec<Requirement>,
        is_hopeless: fn(&Task, &[Requirement]) -> bool,
    ) -> Self {
        let (features, read_out) = (Features::new(task, basis), programme.free.clone());
        Self {
            task,
            basis,
            features,
            programme,
            requirements,
            cut_points: Vec::new(),
            sizes: Vec::new(),
            read_out,
            round: 0,
            is_hopeless,
        }
    }

    pub fn network(&self) -> Network {
        self.task.network(self.basis, &self.read_out)
    }

    /// Keeps the samples, and changes what is minimised.
    pub fn replace_programme(&mut self, programme: Programme) {
        self.programme = programme;
        self.sizes.clear();
        let cut_points = std::mem::take(&mut self.cut_points);
        self.add_cut_points(cut_points);
    }

    pub fn add_cut_points(&mut self, cut_points: Vec<CutPoint>) {
        let row = |cut_point: &CutPoint| {
            self.features.row(
                &self.requirements[cut_point.requirement].inequality,
                &cut_point.signs,
                &cut_point.point,
            )
        };
        let rows: Vec<Row> = cut_points.par_iter().map(row).collect();
        self.programme.add(&rows);
        let size = |row: &Row| {
            row.matrix(self.features.count())
                .abs()
                .dot(&self.read_out.abs())
        };
        self.sizes.extend(rows.iter().map(size));
        self.cut_points.extend(cut_points);
    }

    /// For each requirement, low points that are below its threshold, lowest first.
    pub fn violations(&self, network: &Network) -> Vec<Vec<Sample>> {
        let violations = self
            .requirements
            .par_iter()
            .enumerate()
            .map(|(place, requirement)| {
                let (goal, outline) = (requirement.goal(network), &requirement.outline);
                // Two requirements can conflict only where both have samples, so they try each other's.
                let binding = self
                    .cut_points
                    .iter()
                    .filter(|cut_point| cut_point.multiplier > 0.0);
                let related = binding.filter(|cut_point| {
                    requirement.shares_output(&self.requirements[cut_point.requirement])
                });
                let (own, others): (Vec<_>, Vec<_>) =
                    related.partition(|cut_point| cut_point.requirement == place);
                let borrowed = others
                    .iter()
                    .filter_map(|cut_point| outline.pull_in(&cut_point.point, &outline.cell, 0.0));
                let borrowed: Vec<_> = borrowed.map(|point| goal.sample(point)).collect();

                let mut scattered =
                    outline.scatter(SCATTERED_PER_INPUT * network.inputs(), self.round);
                if scattered.is_empty() {
                    scattered.extend(outline.some_point());
                }
                let scattered: Vec<_> = scattered
                    .into_iter()
                    .map(|point| goal.sample(point))
                    .collect();
                // A dip tends to come back beside the sample that closed it.
                let starts = own
                    .iter()
                    .rev()
                    .take(2 * self.read_out.len())
                    .rev()
                    .map(|cut_point| cut_point.point.clone());
                let fresh = goal
                    .thin_out(scattered.clone(), 0.15, DESCENTS)
                    .into_iter()
                    .map(|sample| sample.point);
                let minima = starts
                    .chain(fresh)
                    .map(|start| goal.descend(start))
                    .collect();
                let mut found = goal.thin_out(minima, 1e-3, DESCENTS + own.len());
                found.extend(goal.thin_out(scattered, 0.15, EXTRA_SAMPLES));
                found.extend(goal.thin_out(borrowed, 0.05, EXTRA_SAMPLES));
                found.extend(self.steep_places().filter_map(|places| {
                    let inside = places
                        .iter()
                        .filter_map(|place| outline.pull_in(place, &outline.cell, 0.0));
                    inside
                        .map(|point| goal.sample(point))
                        .min_by(|a, b| a.value.total_cmp(&b.value))
                }));
                found.retain(|sample| sample.value < requirement.threshold());
                goal.thin_out(found, 0.0, usize::MAX)
            });
        violations.collect()
    }

    /// For each steep neuron, some points across its rise, which scattered points would miss.
    fn steep_places(&self) -> impl Iterator<Item = [Vec<f64>; 7]> {
        let scaling = &self.task.scaling;
        let neurons = self.basis.weights.row_iter().zip(&self.basis.bias);
        neurons
            .filter(|(weights, _)| weights.norm() > STEEP)
            .map(move |(weights, bias)| {
                [-6.0, -3.0, -1.3, 0.0, 1.3, 3.0, 6.0].map(|z| {
                    let scaled = weights * ((z - bias) / weights.norm_squared());
                    let inputs = scaled.iter().enumerate();
                    inputs
                        .map(|(input, &u)| scaling.unscale_input(input, u))
                        .collect()
                })
            })
    }

    /// Makes samples of each requirement's violations.
    pub fn cut(&mut self, network: &Network, violations: Vec<Vec<Sample>>) {
        self.round += 1;
        let mut cut_points = Vec::new();
        for (place, samples) in violations
            .into_iter()
            .enumerate()
            .filter(|(_, samples)| !samples.is_empty())
        {
            let requirement = &mut self.requirements[place];
            let lowest = samples
                .iter()
                .map(|sample| sample.value)
                .fold(f64::INFINITY, f64::min);
            requirement.note_violation(lowest, self.programme.error());
            if self.round > PATIENCE {
                requirement.note_persistence();
            }
            let goal = requirement.goal(network);
            let cut_point = |Sample { point, .. }| CutPoint {
                requirement: place,
                signs: goal.signs(&point),
                point,
                multiplier: 0.0,
            };
            cut_points.extend(samples.into_iter().map(cut_point));
        }
        self.add_cut_points(cut_points);
    }

    /// Solves for the samples so far, with less slack if need be. False if there is no room.
    pub fn solve(&mut self) -> bool {
        if self.round == ROUNDS_BEFORE_DOUBT && (self.is_hopeless)(self.task, &self.requirements) {
            return false;
        }
        if self.solve_for(Requirement::aim_at) {
            return true;
        }
        let mut cramped = self.pulling_requirements();
        if !self.solve_for(|requirement, _| requirement.least_aim()) {
            return false;
        }
        while Instant::now() < self.task.deadline
            && cramped
                .iter()
                .filter(|&&place| self.requirements[place].narrow())
                .count()
                > 0
        {
            if self.solve_for(Requirement::aim_at) {
                return true;
            }
            cramped = self.pulling_requirements();
        }
        false
    }

    fn solve_for(&mut self, aim: fn(&Requirement, f64) -> f64) -> bool {
        let aims: Vec<_> = self
            .cut_points
            .iter()
            .zip(&self.sizes)
            .map(|(cut_point, &size)| aim(&self.requirements[cut_point.requirement], size))
            .collect();
        let solution = self.programme.solve(&aims);
        for (cut_point, multiplier) in self.cut_points.iter_mut().zip(solution.multipliers) {
            cut_point.multiplier = multiplier;
        }
        solution
            .read_out
            .map(|read_out| self.read_out = read_out)
            .is_some()
    }

    /// More samples seem to bind than there are weights, so the solver cannot tell them apart.
    pub fn is_blurred(&self) -> bool {
        self.cut_points
            .iter()
            .filter(|cut_point| cut_point.multiplier > 0.0)
            .count()
            > 2 * self.read_out.len()
    }

    /// The requirements with a sample that binds, or that is part of a conflict.
    pub fn pulling_requirements(&self) -> std::collections::BTreeSet<usize> {
        self.cut_points
            .iter()
            .filter(|cut_point| cut_point.multiplier > 0.0)
            .map(|cut_point| cut_point.requirement)
            .collect()
    }
}
