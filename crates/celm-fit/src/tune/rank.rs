//! Which searches run: with and without the constraints, and in which regime.

use super::network::Regime;
use super::path::{SearchContext, Split};
use super::penalty::Penalty;
use super::ranking::Ranking;
use super::search::{AS_WELL, Candidate};
use super::seek::Seeker;
use super::tuner::Tuner;
use std::time::Instant;

/// By this much loss, constraints have held growth back.
const FALLEN_BEHIND: f64 = 0.1;
/// A scaled squared error past which constraints that add to it overrule the data.
const OVERRULED: f64 = 0.1;
/// From this many inputs on, a proof may not end unless the weights lean toward fixed signs.
const LEANING_INPUTS: usize = 7;

impl Tuner<'_> {
    fn validating(&self) -> &[Split] {
        match self.noise {
            Some(_) => std::slice::from_ref(&self.whole),
            None => &self.splits,
        }
    }

    /// The search, with `reserved` neurons left for the caller to add.
    pub fn rank<'r>(
        &'r self,
        penalty: &Penalty,
        seeker: &'r Seeker<'r>,
        reserved: usize,
    ) -> Ranking<'r> {
        let (splits, none) = (
            self.validating(),
            &Penalty::none(self.whole.rows.outputs.ncols()),
        );
        let context = |penalty: &Penalty, reserved, regime: Regime| {
            let signed = penalty.signed();
            SearchContext {
                regime,
                leans: self.pool.inputs() >= LEANING_INPUTS && signed.has_signs(),
                pool: self.pool,
                penalties: [none.clone(), penalty.clone(), signed],
                seeker,
                extent: &self.extent,
                prior: &self.prior,
                noise: self.noise,
                overrides: match regime.grows_free {
                    true => self.overrides.at_full_size(self.pool),
                    false => self.overrides,
                },
                sizes: self.overrides.sizes(self.pool, reserved),
                deadline: self.deadline,
            }
        };
        let first = context(none, 0, Regime::SMOOTH);
        let plain = &first.plain(splits);
        let search = |penalty: &Penalty, regime, free: Option<&Candidate>, deadline| {
            let reserved = if penalty.is_empty() { 0 } else { reserved };
            let context = context(penalty, reserved, regime);
            Ranking {
                candidates: context.until(deadline).candidates(splits, plain, free),
                context,
                reserved,
                free: None,
                was_cut: Instant::now() >= deadline,
            }
        };
        let alone = |penalty, regime| search(penalty, regime, None, self.deadline);
        let (mut ranking, free) = if first.tries_regimes() {
            // The free search chooses the regime, and must leave time for the other.
            let now = Instant::now();
            let share = if penalty.is_empty() { 1 } else { 2 };
            let deadline = now + self.deadline.saturating_duration_since(now) / share;
            let free = |regime| search(none, regime, None, deadline);
            let (smooth, stepped) = rayon::join(|| free(Regime::SMOOTH), || free(Regime::STEPPED));
            let free = Ranking {
                was_cut: smooth.was_cut || stepped.was_cut,
                ..match stepped.best().loss < smooth.best().loss - AS_WELL {
                    true => stepped,
                    false => smooth,
                }
            };
            if penalty.is_empty() {
                return free;
            }
            let regime = free.context.regime;
            (
                search(penalty, regime, Some(free.best()), self.deadline),
                free,
            )
        } else if penalty.is_empty() {
            return alone(none, Regime::SMOOTH);
        } else {
            rayon::join(
                || alone(penalty, Regime::SMOOTH),
                || alone(none, Regime::SMOOTH),
            )
        };
        if self.overrides.refines(self.pool)
            && (free.context.regime.grows_free
                || free.best().loss < ranking.best().loss - FALLEN_BEHIND)
        {
            ranking
                .candidates
                .push(ranking.context.adopted(splits, free.best()));
        }
        // Against the data, a soft penalty just gives way, and then tells no candidate from another.
        if ranking.best().loss > (free.best().loss + FALLEN_BEHIND).max(OVERRULED.ln())
            && let Some(stiff) = penalty.stiffened(f64::INFINITY)
        {
            ranking = search(&stiff, free.context.regime, None, self.deadline);
        }
        Ranking {
            was_cut: ranking.was_cut || free.was_cut,
            free: Some(Box::new(free)),
            ..ranking
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tune::{Folds, Overrides, Rows, pool};
    use nalgebra::DMatrix;
    use rand::{Rng, SeedableRng};
    use std::time::Duration;

    /// The regime that wins on 400 rows of five inputs, and the number of neurons.
    fn winner(noise: f64, truth: impl Fn(&[f64]) -> f64) -> (Regime, usize) {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let inputs = DMatrix::from_fn(5, 400, |_, _| rng.random_range(-1.0..1.0));
        let outputs = DMatrix::from_fn(400, 1, |row, _| {
            truth(inputs.column(row).as_slice()) + noise * rng.random_range(-1.0..1.0)
        });
        let rows = Rows::new(inputs.transpose(), outputs);
        let pool = pool::draw(&rows, 300, &mut rng);
        let folds = Folds::deal(rows, &Vec::from_iter(0..400), &mut rng);
        let overrides = Overrides {
            is_thorough: true,
            ..Overrides::NONE
        };
        let deadline = Instant::now() + Duration::from_secs(600);
        let tuner = Tuner::new(&folds, &pool, overrides, deadline, &mut rng);
        let ranking = tuner.rank(&Penalty::none(1), &|_| Vec::new(), 0);
        (ranking.context.regime, ranking.best().size)
    }

    #[test]
    fn a_smooth_law_gets_the_smooth_regime() {
        let (regime, _) = winner(0.01, |x| x[0] * x[1] + x[2] * x[2] + x[3].exp());
        assert_eq!(regime, Regime::SMOOTH);
    }

    #[test]
    fn many_small_oblique_jumps_get_the_stepped_regime_at_full_size() {
        let jump = |x: &[f64], n: usize| {
            let across = x[n % 5] + (n as f64).sin() * x[n / 5] - 0.7 * (3.0 * n as f64).cos();
            0.3 * f64::from(across > 0.0)
        };
        let jumps = |x: &[f64]| (0..25).map(|n| jump(x, n)).sum::<f64>() - 3.75;
        assert_eq!(winner(0.2, jumps), (Regime::STEPPED, 32));
    }
}
