//! Chooses play operators by cross-validation.
//!
//! A chain of plays with widths w₁, w₂, … is the same as single plays of radii w₁, w₁ + w₂, …, so
//! each radius can be followed through the data alone, and any set of them tried afterwards.
//!
//! The trial model is Preisach's: a smooth function of the inputs, plus one more for each play.
//! It is linear in its weights, so a trial takes milliseconds, and a further play never takes
//! away from what it can express.

use crate::basis::HiddenLayer;
use crate::tune::{Folds, NormalEquations, Rows, features, pool};
use nalgebra::DMatrix;
use rand::Rng;
use rayon::prelude::*;

/// The radii to try, from half the input's range down to 1/512 of it.
const OCTAVES: usize = 8;
const STEPS_PER_OCTAVE: usize = 8;
/// A new play is sought at every so many radii, and then moved by smaller steps.
const STRIDE: usize = 4;
/// A play must lower the RMS error by a tenth. It costs the network an input, and the best of many
/// radii gains a little by chance.
const LEAST_GAIN: f64 = 0.2;
/// An error of this share of the output's spread leaves nothing that is worth a state.
const NEGLIGIBLE: f64 = 1e-3;
/// The inputs get more neurons than a play, so that none is kept for its neurons' sake.
const STATIC_NEURONS: usize = 64;
const PLAY_NEURONS: usize = 24;
/// For each row.
const RIDGES: [f64; 3] = [1e-8, 1e-6, 1e-4];

/// The radii to try on an input with this range, rising.
pub fn radii(range: f64) -> impl Iterator<Item = f64> {
    let octaves = |step| 1.0 + step as f64 / STEPS_PER_OCTAVE as f64;
    (0..=OCTAVES * STEPS_PER_OCTAVE)
        .rev()
        .map(move |step| range / octaves(step).exp2())
}

/// Where a play of this radius goes when its input moves to `x`. NaN stands for the start of a run.
pub fn follow(play: f64, radius: f64, x: f64) -> f64 {
    match play.is_nan() {
        true => x,
        false => play.max(x - radius).min(x + radius),
    }
}

/// The plays that one input may get, in the fit's units.
pub struct Candidates {
    pub input: usize,
    /// Rising.
    pub radii: Vec<f64>,
    /// A column for each radius, with the play's position at each row.
    pub positions: DMatrix<f64>,
    /// The user has asked for all of them.
    pub is_given: bool,
}

/// A play: the place of its candidates, and of its radius among them.
pub type Play = (usize, usize);

/// The plays to keep, in order: the given ones, and others while they help and there is `room`.
pub fn choose(
    folds: &Folds,
    candidates: &[Candidates],
    room: usize,
    rng: &mut impl Rng,
) -> Vec<Play> {
    let trial = Trial {
        folds,
        candidates,
        fixed: features(
            &pool::draw(&folds.rows, STATIC_NEURONS, rng),
            &folds.rows.inputs,
        ),
        layer: pool::draw(&folds.rows, PLAY_NEURONS, rng),
    };
    let plays = |is_given: bool, stride: usize| {
        let lists = candidates.iter().enumerate();
        let lists = lists.filter(move |(_, list)| list.is_given == is_given);
        lists.flat_map(move |(place, list)| {
            (0..list.radii.len())
                .step_by(stride)
                .map(move |radius| (place, radius))
        })
    };
    let mut kept = trial.scored(plays(true, 1).collect());
    while kept.plays.len() < room {
        let added = plays(false, STRIDE).map(|play| [&kept.plays[..], &[play]].concat());
        match trial.best_of(added).map(|best| trial.polished(best)) {
            Some(best) if best.loss < kept.loss - LEAST_GAIN => kept = best,
            _ => break,
        }
    }
    kept.plays
}

struct Scored {
    plays: Vec<Play>,
    loss: f64,
}

struct Trial<'a> {
    folds: &'a Folds,
    candidates: &'a [Candidates],
    /// The features of the inputs alone.
    fixed: DMatrix<f64>,
    /// Gives the features of each play.
    layer: HiddenLayer,
}

impl Trial<'_> {
    /// Sets in which a play comes twice are passed over.
    fn best_of(&self, sets: impl Iterator<Item = Vec<Play>>) -> Option<Scored> {
        let is_distinct =
            |set: &Vec<Play>| (1..set.len()).all(|end| !set[..end].contains(&set[end]));
        let sets: Vec<_> = sets.filter(is_distinct).collect();
        let scored: Vec<_> = sets.into_par_iter().map(|set| self.scored(set)).collect();
        scored.into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss))
    }

    /// Moves one play at a time, by ever smaller steps, while that lowers the loss.
    fn polished(&self, mut best: Scored) -> Scored {
        const WORTH_A_STEP: f64 = 0.01;
        let mut step = STRIDE as isize;
        while step > 0 {
            let moves = (0..best.plays.len()).flat_map(|moved| [(moved, -step), (moved, step)]);
            let sets = moves.filter_map(|(moved, by)| {
                let mut plays = best.plays.clone();
                let (list, radius) = (&self.candidates[plays[moved].0], &mut plays[moved].1);
                *radius = radius.checked_add_signed(by)?;
                (!list.is_given && *radius < list.radii.len()).then_some(plays)
            });
            match self.best_of(sets) {
                Some(better) if better.loss < best.loss - WORTH_A_STEP => best = better,
                _ => step /= 2,
            }
        }
        best
    }

    /// The mean logarithm of the held-out squared errors, so that one fold that has to extrapolate
    /// cannot decide alone.
    fn scored(&self, mut plays: Vec<Play>) -> Scored {
        plays.sort_unstable();
        let mut rows: Rows = self.folds.rows.clone();
        rows.inputs = self.design(&plays);
        let parts: Vec<_> = (0..self.folds.count())
            .map(|fold| rows.select(&self.folds.members(fold)))
            .collect();
        let sums = NormalEquations::of_each(&pool::affine(rows.inputs.ncols()), &parts);
        let loss = |ridge: f64| {
            let of_fold = |(fold, held): (usize, &NormalEquations)| {
                let fitted = NormalEquations::total(sums[..fold].iter().chain(&sums[fold + 1..]));
                let read_out = fitted.solve(&fitted.penalty(1, ridge * fitted.rows));
                let errors = held.mean_squared_errors(&read_out);
                let logs = errors.iter().map(|error| (error + NEGLIGIBLE.powi(2)).ln());
                logs.sum::<f64>() / errors.len() as f64 * held.rows / rows.inputs.nrows() as f64
            };
            sums.iter().enumerate().map(of_fold).sum::<f64>()
        };
        let loss = RIDGES.map(loss).into_iter().fold(f64::INFINITY, f64::min);
        Scored { plays, loss }
    }

    /// A play's features are divided differences across its gap, which keeps them well scaled.
    fn design(&self, plays: &[Play]) -> DMatrix<f64> {
        let inputs = &self.folds.rows.inputs;
        let mut columns = self.fixed.as_slice()[inputs.nrows()..].to_vec();
        for chain in plays.chunk_by(|a, b| a.0 == b.0) {
            let (list, mut points) = (&self.candidates[chain[0].0], inputs.clone());
            let mut before = (0.0, features(&self.layer, &points));
            for &(_, place) in chain {
                points.set_column(list.input, &list.positions.column(place));
                let next = (list.radii[place], features(&self.layer, &points));
                columns.extend(((&before.1 - &next.1) / (next.0 - before.0)).iter());
                before = next;
            }
        }
        DMatrix::from_vec(inputs.nrows(), columns.len() / inputs.nrows(), columns)
    }
}
