//! What follows from constraints by their form alone. A "no" only means "not evidently".

use super::{Constraint, Inequality, Linear, Quantity};
use num_traits::{Signed, Zero};

impl Constraint {
    /// Whether every model that meets this constraint evidently meets `other`.
    #[must_use]
    pub fn implies(&self, other: &Self) -> bool {
        other.follows_from(std::slice::from_ref(self))
    }

    /// Whether every model that meets all of `premises` evidently meets this constraint.
    ///
    /// Each of its bounds must be a premise's, up to scale, with a weaker number, fewer `abs`
    /// terms or a smaller region.
    #[must_use]
    pub fn follows_from(&self, premises: &[Self]) -> bool {
        let covers = |premise: &&Self| {
            let holds = |face| self.conditions.iter().any(|own| is_at_most(own, face));
            premise.names == self.names && premise.conditions.iter().all(holds)
        };
        self.inequalities.iter().all(|goal| {
            let mut known = premises.iter().filter(covers).flat_map(|p| &p.inequalities);
            known.any(|premise| implies(premise, goal))
        })
    }
}

/// Whether the two differ by their constants alone, and `smaller ≤ larger`.
fn is_at_most(smaller: &Linear, larger: &Linear) -> bool {
    smaller.variable_terms().eq(larger.variable_terms()) && smaller.constant() <= larger.constant()
}

fn implies(premise: &Inequality, goal: &Inequality) -> bool {
    let scale = |inequality: &Inequality| match inequality.absolutes.first() {
        Some(first) if inequality.sum.is_constant() => first.scale(),
        _ => inequality.sum.scale(),
    };
    let ratio = scale(goal) / scale(premise);
    let mut unused: Vec<_> = premise
        .absolutes
        .iter()
        .map(|term| term.times(&ratio))
        .collect();
    is_at_most(&premise.sum.times(&ratio), &goal.sum)
        && goal.absolutes.iter().all(|term| {
            let twin = unused
                .iter()
                .position(|known| known == term || known.negated() == *term);
            twin.map(|place| unused.swap_remove(place)).is_some()
        })
}

/// Whether a model that meets `constraints` is square and strictly diagonally dominant everywhere.
///
/// Its Jacobian's mean along any segment of the domain is then dominant too, hence regular, so
/// the segment's ends have different outputs.
pub(crate) fn is_one_to_one(constraints: &[Constraint], inputs: usize, outputs: usize) -> bool {
    let everywhere = constraints.iter().filter(|c| c.conditions.is_empty());
    let pairs: Vec<_> = everywhere
        .flat_map(|constraint| &constraint.inequalities)
        .filter_map(|inequality| dominant_slope(inequality, inputs))
        .collect();
    let own_input = |output| {
        pairs
            .iter()
            .find(|pair| pair.0 == output)
            .map(|pair| pair.1)
    };
    let owned: std::collections::BTreeSet<_> = (0..outputs).filter_map(own_input).collect();
    inputs == outputs && owned.len() == outputs
}

/// The output and input of a slope that exceeds that output's other slopes by a positive margin.
fn dominant_slope(inequality: &Inequality, inputs: usize) -> Option<(usize, usize)> {
    let slope = |form: &Linear| match form.sole_variable()? {
        (Quantity::Derivative(slope), factor) if slope.order() == 1 => {
            Some(((slope.output, slope.along().next()?), factor.clone()))
        }
        _ => None,
    };
    let ((output, own), factor) = slope(&inequality.sum)?;
    let outweighs = |other| {
        let plain = inequality
            .absolutes
            .iter()
            .filter(|term| term.constant().is_zero());
        plain
            .filter_map(slope)
            .any(|(entry, size)| entry == (output, other) && size.abs() >= factor)
    };
    let dominant = (0..inputs).all(|input| input == own || outweighs(input));
    (dominant && factor.is_positive() && inequality.sum.constant().is_negative())
        .then_some((output, own))
}
