//! Restates parsed sums as inequalities that are linear in the network's coordinates.

use crate::{model::*, parse::*, *};

/// A factor, times a column differentiated along each column that follows it. With no column, it
/// is a constant. A column with a log scale stands for its logarithm.
pub type Term = (Interval, Vec<usize>);

/// A term as it was written.
type Written = (Interval, Vec<Column>);

/// The sums are at least zero exactly where each of these lists of terms adds up to at least zero.
pub fn inequalities(model: &Model, sums: &[Sum]) -> Result<Vec<Vec<Term>>> {
    let cases: Result<Vec<_>> = sums.iter().map(cases_of_sign).collect();
    let restate = |case| branches(model, in_logarithms(case)?);
    let all: Result<Vec<_>> = cases?.into_iter().flatten().map(restate).collect();
    Ok(all?.concat())
}

/// As −|a| is the smaller of a and −a, a sum with it must hold with both.
fn cases_of_sign(terms: &Sum) -> Result<Vec<Vec<Written>>> {
    let mut cases = vec![Vec::new()];
    for (factor, atom) in terms {
        let choices = match atom {
            Atom::Plain(columns) => vec![vec![(*factor, columns.clone())]],
            Atom::Abs(inner) => {
                require(factor.high < 0.0, "`abs` must be on the smaller side")?;
                let case = |factor| cases_of_sign(&scaled(inner, factor));
                [case(*factor)?, case(ZERO - *factor)?].concat()
            }
        };
        require(cases.len() * choices.len() <= 4096, "too many `abs`")?;
        let extend = |more: Vec<_>| cases.iter().map(move |case| [&case[..], &more].concat());
        cases = choices.into_iter().flat_map(extend).collect();
    }
    Ok(cases)
}

/// Terms whose sum has the same sign.
fn in_logarithms(terms: Vec<Written>) -> Result<Vec<Term>> {
    let index = |(factor, x): &Written| (*factor, x.iter().map(|x| x.index).collect());
    if !terms.iter().flat_map(|term| &term.1).any(|x| x.lacks_log) {
        return Ok(terms.iter().map(index).collect());
    }
    let (numbers, others): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.1.is_empty());
    let refusal = "the checker does not take this form on a log scale";
    require(others.len() == 1, refusal)?;
    let (term, constant) = (index(others[0]), sum(numbers.iter().map(|term| term.0)));
    let (factor, log) = (term.0, (ZERO - constant / term.0).ln());
    match others[0].1[..] {
        // y is positive, and y − c has the sign of ln y − ln c.
        [_] if factor.low > 0.0 && constant.low >= 0.0 => Ok(vec![(ONE, vec![])]),
        [_] if log.low.is_finite() => Ok(vec![term, (ZERO - factor * log, vec![])]),
        _ if !numbers.is_empty() => Err(refusal.into()),
        // With u = ln x, a slope has the same sign on either scale, and x²·∂²/∂x² = ∂²/∂u² − ∂/∂u.
        [_, _] => Ok(vec![term]),
        [y, ..] if y.lacks_log => Err(refusal.into()),
        [y, a, b] if a == b => Ok(vec![term, (ZERO - factor, vec![y.index, a.index])]),
        [_, a, b] if a.index != b.index => Ok(vec![term]),
        _ => Err(refusal.into()),
    }
}

/// With memory in x, the slope along a path is ∂/∂x, or ∂/∂x + ∂/∂g for one gap g of x.
fn branches(model: &Model, terms: Vec<Term>) -> Result<Vec<Vec<Term>>> {
    let mut all = vec![terms];
    for x in 0..model.domain.len() {
        let order = |term: &Term| term.1.iter().skip(1).filter(|&&k| k == x).count();
        for terms in all.clone() {
            let slopes = Vec::from_iter(terms.iter().filter(|term| order(term) > 0));
            let is_first = slopes.iter().all(|term| order(term) == 1);
            for &(gap, _) in model.gaps.iter().filter(|g| g.1 == x && !slopes.is_empty()) {
                require(is_first, "memory allows no second derivative")?;
                let swap = |k: &usize| if *k == x { gap } else { *k };
                let more = slopes.iter().map(|t| (t.0, t.1.iter().map(swap).collect()));
                all.push(terms.iter().cloned().chain(more).collect());
            }
        }
    }
    Ok(all)
}
