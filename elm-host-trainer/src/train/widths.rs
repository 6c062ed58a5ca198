//! Follows every candidate play through the data, and has cross-validation choose among them.

use super::coordinates::Coordinates;
use super::memory::of_inputs;
use super::survey::Survey;
use crate::data::{Block, Table};
use crate::spec::{Plays, Spec};
use celm_base::error::Result;
use celm_base::number::rounded;
use celm_fit::plays::{self, Candidates, follow};
use celm_fit::tune::{Folds, number};
use elm_embedded::format::{MAX_INPUTS, grid_step};
use nalgebra::DMatrix;
use rand::Rng;

/// About as many rows take part in the trials.
const TRIAL_ROWS: f64 = 2000.0;
/// With too few runs to hold any out, the rows are cut into so many stretches of time.
const STRETCHES: usize = 10;

/// All the plays that are tried on one input.
struct Follower {
    input: usize,
    domain: [f64; 2],
    radii: Vec<f64>,
    is_given: bool,
    plays: Vec<f64>,
    /// The plays at each sampled row.
    sampled: Vec<f64>,
    /// The last position, and whether the input has fallen and has risen.
    last: f64,
    has_moved: [bool; 2],
}

impl Follower {
    fn new(input: usize, plays: &Plays, domain: [f64; 2], [low, high]: [f64; 2]) -> Self {
        let radii: Vec<f64> = match plays {
            Plays::Widths(widths) => (1..=widths.len())
                .map(|count| widths[..count].iter().sum())
                .collect(),
            Plays::Auto => {
                // Neighbours differ by a twelfth, and that width must still span a few steps.
                let least = 32.0 * f64::from(grid_step(domain.map(|end| end as f32)));
                plays::radii(high - low)
                    .filter(|&radius| radius >= least)
                    .collect()
            }
        };
        Self {
            input,
            domain,
            is_given: *plays != Plays::Auto,
            plays: vec![f64::NAN; radii.len()],
            radii,
            sampled: Vec::new(),
            last: f64::NAN,
            has_moved: [false; 2],
        }
    }

    fn advance(&mut self, row: &[f64], starts_run: bool) {
        if starts_run {
            self.plays.fill(f64::NAN);
            self.last = f64::NAN;
        }
        let x = row[self.input].clamp(self.domain[0], self.domain[1]);
        if !x.is_nan() {
            self.has_moved[0] |= x < self.last;
            self.has_moved[1] |= x > self.last;
            self.last = x;
            for (play, &radius) in self.plays.iter_mut().zip(&self.radii) {
                *play = follow(*play, radius, x);
            }
        }
    }
}

/// The rows of the trials, each with its group or else its run.
#[derive(Default)]
struct Sample {
    rows: Vec<Vec<f64>>,
    groups: Vec<u64>,
}

/// The input and the width of each play operator, in the order of the chains.
pub(super) fn choose(
    spec: &Spec,
    (table, survey): (&Table, &Survey),
    domain: &[[f64; 2]],
    coordinates: &Coordinates,
    rng: &mut impl Rng,
) -> Result<Vec<(usize, f64)>> {
    let mut chosen = Vec::new();
    if spec.memory.values().any(|plays| *plays == Plays::Auto) {
        let follower =
            |(input, plays)| Follower::new(input, plays, domain[input], survey.ranges[input]);
        let mut followers: Vec<_> = of_inputs(spec).map(follower).collect();
        let sample = sample(table, survey, &mut followers, rng)?;
        // Travel in one direction makes each gap a function of the input, which would pass for memory.
        followers.retain(|each| each.is_given || each.has_moved == [true; 2]);
        chosen = by_trial(
            &sample,
            &followers,
            coordinates,
            MAX_INPUTS - domain.len(),
            rng,
        );
    }
    let widths = |(input, plays): (usize, &Plays)| match plays {
        Plays::Widths(widths) => widths
            .iter()
            .map(|&width| (input, width))
            .collect::<Vec<_>>(),
        Plays::Auto => chosen
            .iter()
            .copied()
            .filter(|(owner, _)| *owner == input)
            .collect(),
    };
    Ok(of_inputs(spec).flat_map(widths).collect())
}

fn sample(
    table: &Table,
    survey: &Survey,
    followers: &mut [Follower],
    rng: &mut impl Rng,
) -> Result<Sample> {
    let (mut sample, mut run) = (Sample::default(), None);
    let share = (TRIAL_ROWS / survey.rows as f64).min(1.0);
    table.read(|block: &Block| {
        for (index, row) in block.rows().enumerate() {
            let own = block.runs().get(index).copied();
            let starts_run = std::mem::replace(&mut run, own) != own;
            followers
                .iter_mut()
                .for_each(|each| each.advance(row, starts_run));
            if !block.is_left_out(index) && survey.uses(row) && rng.random_bool(share) {
                let group = block.groups().get(index).copied();
                sample
                    .groups
                    .push(group.or(own.map(u64::from)).unwrap_or_default());
                sample.rows.push(row.to_vec());
                followers
                    .iter_mut()
                    .for_each(|each| each.sampled.extend(&each.plays));
            }
        }
        Ok(())
    })?;
    Ok(sample)
}

fn by_trial(
    sample: &Sample,
    followers: &[Follower],
    coordinates: &Coordinates,
    room: usize,
    rng: &mut impl Rng,
) -> Vec<(usize, f64)> {
    let (rows, kept) = coordinates.rows(&sample.rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if kept.len() < 2 * STRETCHES {
        return Vec::new();
    }
    let (mut units, count) = number(kept.iter().map(|&row| sample.groups[row]));
    if count < Folds::FEWEST {
        units = (0..kept.len())
            .map(|row| row * STRETCHES / kept.len())
            .collect();
    }
    let candidates = |Follower {
                          input,
                          radii,
                          sampled,
                          is_given,
                          ..
                      }: &Follower| {
        let scaling = &coordinates.scaling;
        let position =
            |row: usize, play| scaling.scale_input(*input, sampled[kept[row] * radii.len() + play]);
        Candidates {
            input: *input,
            radii: radii
                .iter()
                .map(|radius| radius / scaling.half_width(*input))
                .collect(),
            positions: DMatrix::from_fn(kept.len(), radii.len(), position),
            is_given: *is_given,
        }
    };
    let candidates: Vec<_> = followers.iter().map(candidates).collect();
    let chosen = plays::choose(&Folds::deal(rows, &units, rng), &candidates, room, rng);
    let mut widths = Vec::new();
    for chain in chosen.chunk_by(|a, b| a.0 == b.0) {
        let (Follower { input, radii, .. }, mut before) = (&followers[chain[0].0], 0.0);
        for &(_, place) in chain {
            // Few digits, so that they can be copied into a spec.
            widths.push((*input, rounded(radii[place] - before, 3)));
            before = radii[place];
        }
    }
    widths
}
