//! What a search found.

use super::path::SearchContext;
use super::plan::Size;
use super::search::{Candidate, smallest_good};

/// The candidates for one set of constraints.
#[derive(Clone)]
pub(crate) struct Ranking<'a> {
    pub(super) context: SearchContext<'a>,
    pub(super) reserved: usize,
    pub candidates: Vec<Candidate>,
    /// The search with no constraints in view, if there are any.
    pub(super) free: Option<Box<Self>>,
    /// Whether a part of the search ran out of its share of the time.
    pub was_cut: bool,
}

impl Ranking<'_> {
    /// The candidates of the size that was asked for.
    pub fn eligible(&self) -> impl Iterator<Item = &Candidate> {
        let largest = self.candidates.iter().map(|each| each.size).max();
        let is_auto = self.context.overrides.size == Size::Auto;
        self.candidates
            .iter()
            .filter(move |each| is_auto || Some(each.size) == largest)
    }

    pub fn best(&self) -> &Candidate {
        smallest_good(self.eligible(), None).expect("some method is always tried")
    }

    /// Whether hardening leans its candidates toward fixed signs.
    pub fn leans(&self) -> bool {
        self.context.leans
    }

    /// The same candidates, to be hardened with no leaning.
    pub fn without_leaning(&self) -> Self {
        let mut unleaned = self.clone();
        unleaned.context.leans = false;
        unleaned
    }

    /// How much the loss still fell as the size reached its limit; zero if the best is smaller.
    pub fn last_gain(&self) -> f64 {
        // An adopted network has no smaller ones under the constraints.
        if let Some(free) = &self.free
            && self.context.regime.grows_free
        {
            return free.last_gain();
        }
        let best = self.best();
        let smaller = self.candidates.iter().filter(|each| each.size < best.size);
        let is_largest = self.context.sizes.last() == Some(&best.size);
        smallest_good(smaller, None)
            .filter(|_| is_largest)
            .map_or(0.0, |next| next.loss - best.loss)
    }
}
