//! Cutting planes: solve, look for the worst points, make them samples, and solve again.

use super::demand::Demand;
use super::programme::Programme;
use super::row::{Features, Row};
use super::{Task, conflict};
use crate::basis::Basis;
use celm_proof::hints::descent::Sample;
use celm_proof::model::Network;
use nalgebra::DMatrix;
use rayon::prelude::*;
use std::time::Instant;

const SCATTERED_PER_INPUT: usize = 32;
const DESCENTS: usize = 12;
/// Violated points that are taken as they are, beside the local minima.
const EXTRA_SAMPLES: usize = 4;
/// Most fits are done by then, and need not pay for a search for conflicts.
const ROUNDS_BEFORE_DOUBT: u64 = 3;
/// After this many rounds, what is still violated gets more slack each round.
const PATIENCE: u64 = 10;

/// A point at which one demand is enforced.
#[derive(Clone)]
pub(crate) struct Site {
    pub demand: usize,
    pub point: Vec<f64>,
    pub signs: Vec<f64>,
    pub multiplier: f64,
}

pub(super) struct Cutting<'a> {
    pub task: &'a Task,
    basis: &'a Basis,
    pub features: Features<'a>,
    programme: Programme,
    pub demands: Vec<Demand>,
    pub sites: Vec<Site>,
    /// The latest read-out that the programme gave.
    pub read_out: DMatrix<f64>,
    pub round: u64,
}

impl<'a> Cutting<'a> {
    pub fn new(
        task: &'a Task,
        basis: &'a Basis,
        programme: Programme,
        demands: Vec<Demand>,
    ) -> Self {
        let (features, read_out) = (Features::new(task, basis), programme.free.clone());
        Self {
            task,
            basis,
            features,
            programme,
            demands,
            sites: Vec::new(),
            read_out,
            round: 0,
        }
    }

    pub fn network(&self) -> Network {
        self.task.network(self.basis, &self.read_out)
    }

    /// Keeps the samples, and changes what is minimised.
    pub fn replace_programme(&mut self, programme: Programme) {
        self.programme = programme;
        let sites = std::mem::take(&mut self.sites);
        self.add_sites(sites);
    }

    pub fn add_sites(&mut self, sites: Vec<Site>) {
        let row = |site: &Site| {
            self.features.row(
                &self.demands[site.demand].inequality,
                &site.signs,
                &site.point,
            )
        };
        let rows: Vec<Row> = sites.par_iter().map(row).collect();
        self.programme.add(&rows);
        self.sites.extend(sites);
    }

    /// For each demand, low points that are below its threshold, lowest first.
    pub fn violations(&self, network: &Network) -> Vec<Vec<Sample>> {
        let violations = self.demands.par_iter().enumerate().map(|(place, demand)| {
            let (goal, outline) = (demand.goal(network), &demand.outline);
            // Two demands can conflict only where both have samples, so they try each other's.
            let binding = self.sites.iter().filter(|site| site.multiplier > 0.0);
            let related = binding.filter(|site| demand.shares_output(&self.demands[site.demand]));
            let (own, others): (Vec<_>, Vec<_>) = related.partition(|site| site.demand == place);
            let borrowed = others
                .iter()
                .filter_map(|site| outline.pull_in(&site.point, &outline.cell, 0.0));
            let borrowed: Vec<_> = borrowed.map(|point| goal.sample(point)).collect();

            let mut scattered = outline.scatter(SCATTERED_PER_INPUT * network.inputs(), self.round);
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
                .map(|site| site.point.clone());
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
            found.retain(|sample| sample.value < demand.threshold());
            goal.thin_out(found, 0.0, usize::MAX)
        });
        violations.collect()
    }

    /// Makes samples of each demand's violations.
    pub fn cut(&mut self, network: &Network, violations: Vec<Vec<Sample>>) {
        self.round += 1;
        let mut sites = Vec::new();
        for (place, samples) in violations
            .into_iter()
            .enumerate()
            .filter(|(_, samples)| !samples.is_empty())
        {
            let demand = &mut self.demands[place];
            let lowest = samples
                .iter()
                .map(|sample| sample.value)
                .fold(f64::INFINITY, f64::min);
            demand.note_violation(lowest);
            if self.round > PATIENCE {
                demand.note_persistence(lowest);
            }
            let goal = demand.goal(network);
            let site = |Sample { point, .. }| Site {
                demand: place,
                signs: goal.signs(&point),
                point,
                multiplier: 0.0,
            };
            sites.extend(samples.into_iter().map(site));
        }
        self.add_sites(sites);
    }

    /// Solves for the samples so far, with less slack if need be. False if there is no room.
    pub fn solve(&mut self) -> bool {
        if self.round == ROUNDS_BEFORE_DOUBT && conflict::is_evident(self.task, &self.demands) {
            return false;
        }
        if self.solve_for(Demand::aim) {
            return true;
        }
        let mut cramped = self.pulling_demands();
        if !self.solve_for(Demand::least_aim) {
            return false;
        }
        while Instant::now() < self.task.deadline
            && cramped
                .iter()
                .filter(|&&place| self.demands[place].narrow())
                .count()
                > 0
        {
            if self.solve_for(Demand::aim) {
                return true;
            }
            cramped = self.pulling_demands();
        }
        false
    }

    fn solve_for(&mut self, aim: fn(&Demand) -> f64) -> bool {
        let aims: Vec<_> = self
            .sites
            .iter()
            .map(|site| aim(&self.demands[site.demand]))
            .collect();
        let solution = self.programme.solve(&aims);
        for (site, multiplier) in self.sites.iter_mut().zip(solution.multipliers) {
            site.multiplier = multiplier;
        }
        solution
            .read_out
            .map(|read_out| self.read_out = read_out)
            .is_some()
    }

    /// More samples seem to bind than there are weights, so the solver cannot tell them apart.
    pub fn is_blurred(&self) -> bool {
        self.sites
            .iter()
            .filter(|site| site.multiplier > 0.0)
            .count()
            > 2 * self.read_out.len()
    }

    /// The demands with a sample that binds, or that is part of a conflict.
    pub fn pulling_demands(&self) -> std::collections::BTreeSet<usize> {
        self.sites
            .iter()
            .filter(|site| site.multiplier > 0.0)
            .map(|site| site.demand)
            .collect()
    }
}
