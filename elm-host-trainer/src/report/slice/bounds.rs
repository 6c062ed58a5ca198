//! What the constraints allow of one derivative along a line.

use super::line::Line;
use crate::report::rule::Rule;
use celm_proof::constraint::Derivative;

/// The tightest lower bound and upper bound at each point; NaN where there is none.
pub(super) struct Bounds {
    pub lower_bound: Vec<f64>,
    pub upper_bound: Vec<f64>,
}

impl Bounds {
    pub fn none(points: usize) -> Self {
        Self {
            lower_bound: vec![f64::NAN; points],
            upper_bound: vec![f64::NAN; points],
        }
    }

    /// Solves `rule` for `subject`, with its other terms as the line's model has them, and
    /// tightens the bounds at each point that `applies`.
    pub fn tighten(
        &mut self,
        line: &Line<'_>,
        rule: &Rule,
        subject: &Derivative,
        applies: impl Fn(usize) -> bool,
    ) {
        let (inside, outside): (Vec<_>, Vec<_>) = rule
            .absolutes
            .iter()
            .partition(|form| form.factor(subject).is_some());
        let room = || line.difference(&rule.sum.without(subject), outside.iter().copied());
        let mut limit = |point: usize, factor: f64, rest: f64| {
            // factor · subject + rest ≥ 0
            let bound = -rest / factor;
            match factor > 0.0 {
                _ if !applies(point) => {}
                true => self.lower_bound[point] = self.lower_bound[point].max(bound),
                false => self.upper_bound[point] = self.upper_bound[point].min(bound),
            }
        };
        let outer = rule.sum.factor(subject).unwrap_or(0.0);
        match inside.as_slice() {
            [] => room()
                .into_iter()
                .enumerate()
                .for_each(|(point, room)| limit(point, outer, room)),
            [form] => {
                let inner = form.factor(subject).unwrap_or(0.0);
                let rests = room().into_iter().zip(line.curve(&form.without(subject)));
                for (point, (room, rest)) in rests.enumerate() {
                    for sign in [1.0, -1.0]
                        .into_iter()
                        .filter(|sign| outer + sign * inner != 0.0)
                    {
                        limit(point, outer + sign * inner, room + sign * rest);
                    }
                }
            }
            // Inside several `abs`, it shows only in the constraint's own plot.
            _ => {}
        }
    }
}
