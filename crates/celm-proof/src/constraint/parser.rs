//! Parses a whole constraint: its comparisons, and the region after `where`.

use super::bare::{BareClaim, Obstacle, Side};
use super::branches::with_moving_gaps;
use super::expression::{Absolute, Expression, MAX_ABSOLUTES, Parser, SHAPES};
use super::lexer::{Fault, Kind};
use super::linear::{Derivative, Inequality, Linear, Quantity};
use super::mentions::Mentions;
use super::names::Names;
use super::number::ten;
use super::{Constraint, Wording};
use elm_embedded::format::Scales;
use num_rational::BigRational;
use num_traits::{Signed, Zero};
use std::ops::Range;
use std::sync::Arc;

const MAX_CONDITIONS: usize = 64;
/// The device holds constants as f32, the prover as f64.
const MAX_DEVICE_EXPONENT: i32 = 37;
const MAX_HOST_EXPONENT: i32 = 300;

/// Sides that are compared, from the smallest to the largest.
struct Chain {
    sides: Vec<(Expression, Range<usize>)>,
    /// Whether `=` joins the sides.
    is_equality: bool,
}

pub(super) fn parse(text: &str, names: Arc<Names>) -> Result<Constraint, Fault> {
    let mut parser = Parser::new(text, &names)?;
    let (inequalities, wording) = match parser.function() {
        Some(shape) if SHAPES.contains(&shape) => parser.shape(shape)?,
        _ => parser.comparison()?,
    };
    let claim_end = parser.consumed;
    let mentions = std::mem::take(&mut parser.mentions);
    let (mut inequalities, bare_claim) = in_logarithms(inequalities, &mentions)
        .map_err(|obstacle| mentions.refusal(&obstacle, text))?;
    let (branches_of, branches): (_, Vec<_>) =
        with_moving_gaps(&inequalities, &names).into_iter().unzip();
    inequalities.extend(branches);
    let (mut conditions, mut bare_conditions) = (Vec::new(), Vec::new());
    let mut keyword = "where";
    while parser.token.kind != Kind::End {
        parser.keyword(keyword)?;
        parser.condition(&mut conditions, &mut bare_conditions)?;
        keyword = "and";
    }
    let text = text.to_owned();
    Ok(Constraint {
        text,
        inequalities,
        branches_of,
        conditions,
        bare_claim,
        bare_conditions,
        wording,
        claim_end,
        names,
    })
}

/// The claim in the network's coordinates, and its written form if that is another.
fn in_logarithms(
    written: Vec<Inequality>,
    mentions: &Mentions,
) -> Result<(Vec<Inequality>, Option<BareClaim>), Obstacle> {
    let Some((Quantity::Derivative(on), columns)) = mentions.bare_term()? else {
        return Ok((written, None));
    };
    if written
        .iter()
        .any(|inequality| inequality.absolutes.len() > 1)
    {
        return Err(Obstacle::NotLinear);
    }
    let forms = written.iter().flat_map(Inequality::by_signs);
    let sides = forms
        .map(|form| Side::of(&form))
        .collect::<Result<_, _>>()?;
    let claim = BareClaim { on, columns, sides };
    Ok((claim.restated()?, Some(claim)))
}

impl Parser<'_> {
    fn keyword(&mut self, keyword: &str) -> Result<(), Fault> {
        match self.spelling() {
            word if word == keyword => self.advance(),
            "and" => self.fault("write each constraint on its own; `and` belongs after `where`"),
            "within" => self.fault(
                "`within` follows an equality, before any `where`: `y = 0 within 0.01 where x = 0`",
            ),
            "or" => self.fault("`or` is not convex; write one constraint for each region"),
            "," => {
                self.fault("unexpected `,`; the decimal mark is `.`, and `and` joins conditions")
            }
            _ => self.fault(format!(
                "expected an operator such as `*`, `{keyword}`, or the end"
            )),
        }
    }

    fn shape(&mut self, shape: &str) -> Result<(Vec<Inequality>, Wording), Fault> {
        self.advance()?;
        self.expect('(')?;
        let mut bare = Scales::LINEAR;
        let output = self.output(&mut bare)?;
        self.expect(',')?;
        let at = self.token.span.start;
        let input = self.input(&mut bare)?;
        self.expect(')')?;
        let along = vec![input; if shape.ends_with("creasing") { 1 } else { 2 }];
        self.require_smooth(&along, at)?;
        let derivative = Derivative::new(output, &along);
        self.mentions
            .terms
            .push((Quantity::Derivative(derivative), bare));
        let term = Linear::of(Quantity::Derivative(derivative));
        let rises = matches!(shape, "increasing" | "convex");
        let sum = if rises { term } else { term.negated() };
        let comparison = if rises { ">=" } else { "<=" };
        let spelt_out = format!(
            "{} {comparison} 0",
            self.names.derivative(&derivative, bare)
        );
        Ok((vec![sum.into()], Wording::Shape(spelt_out)))
    }

    fn comparison(&mut self) -> Result<(Vec<Inequality>, Wording), Fault> {
        let start = self.token.span.start;
        let chain = self.chain()?;
        let (inequalities, wording) = if chain.is_equality {
            self.equality(&chain)?
        } else {
            let spans = chain.sides.iter().map(|(_, span)| span.clone());
            (chain.inequalities()?, Wording::Sides(spans.collect()))
        };
        if inequalities
            .iter()
            .any(|inequality| inequality.derivatives().next().is_none())
        {
            let message = "this says nothing about an output; a range of inputs belongs \
                           in [domain] or after `where`";
            return Err(Fault(start, message.into()));
        }
        Ok((inequalities, wording))
    }

    /// The band that `chain`, and any `within` after it, stand for: its lower side, then its upper.
    fn equality(&mut self, chain: &Chain) -> Result<(Vec<Inequality>, Wording), Fault> {
        let [(left, span), (right, _)] = chain.sides.as_slice() else {
            let message = "an equality has two sides; write one constraint for each pair";
            return Err(Fault(chain.sides[2].1.start, message.into()));
        };
        let end = self.consumed;
        let mut within = BigRational::zero();
        if self.spelling() == "within" {
            self.advance()?;
            let at = self.token.span.start;
            let message = "`within` takes a number that is not negative, as in `y = 1 within 0.01`";
            let number = self.sum()?.as_constant();
            within = number
                .filter(|number| !number.is_negative())
                .ok_or_else(|| Fault(at, message.into()))?;
        }
        let mut inequalities = Vec::new();
        for (smaller, larger) in [(right, left), (left, right)] {
            let mut larger = larger.clone();
            larger.linear.add_term(Quantity::One, within.clone());
            if !is_below_any_size(smaller, &larger) {
                inequalities.push(at_most(smaller, &larger, span.start)?);
            }
        }
        Ok((inequalities, Wording::Equality { end, within }))
    }

    /// Adds the half-spaces, each `… ≥ 0`, of one condition.
    fn condition(
        &mut self,
        conditions: &mut Vec<Linear>,
        bare_conditions: &mut Vec<Linear>,
    ) -> Result<(), Fault> {
        let start = self.token.span.start;
        let fault = |message: &str| Err(Fault(start, message.to_owned()));
        let inequalities = self.chain()?.inequalities()?;
        if inequalities
            .iter()
            .flat_map(Inequality::derivatives)
            .next()
            .is_some()
        {
            return fault("a condition after `where` may name inputs only");
        }
        let mentions = std::mem::take(&mut self.mentions);
        let refusal = |obstacle| mentions.refusal(&obstacle, self.text);
        let bare_term = mentions.bare_term().map_err(refusal)?;
        for inequality in inequalities {
            if inequality.forms().all(Linear::is_constant) {
                return fault("this condition names no input");
            }
            if conditions.len() + (1 << inequality.absolutes.len()) > MAX_CONDITIONS {
                return fault(&format!(
                    "past the limit of {MAX_CONDITIONS} faces of a region"
                ));
            }
            for face in inequality.by_signs() {
                let face = face.times(&face.scale().recip());
                let Some((input, _)) = bare_term else {
                    conditions.push(face);
                    continue;
                };
                let restated = Side::of(&face).and_then(|side| side.as_condition(input));
                conditions.extend(restated.map_err(refusal)?);
                bare_conditions.push(face);
            }
        }
        Ok(())
    }

    fn chain(&mut self) -> Result<Chain, Fault> {
        let mut sides = vec![self.side()?];
        let relation = self.token.clone();
        while matches!(self.token.kind, Kind::AtMost | Kind::AtLeast | Kind::Equals) {
            if self.token.kind != relation.kind {
                return self.fault("the comparisons of a band must point the same way");
            }
            if sides.len() == 3 {
                return self.fault("at most two comparisons can be chained");
            }
            self.advance()?;
            sides.push(self.side()?);
        }
        if sides.len() == 1 {
            return self.fault("expected `<=`, `>=`, or an operator such as `*`");
        }
        if relation.kind == Kind::AtLeast {
            sides.reverse();
        }
        let is_equality = relation.kind == Kind::Equals;
        Ok(Chain { sides, is_equality })
    }

    fn side(&mut self) -> Result<(Expression, Range<usize>), Fault> {
        let start = self.token.span.start;
        Ok((self.sum()?, start..self.consumed))
    }
}

impl Chain {
    fn inequalities(&self) -> Result<Vec<Inequality>, Fault> {
        let mut inequalities = Vec::new();
        for pair in self.sides.windows(2) {
            let ((smaller, span), (larger, _)) = (&pair[0], &pair[1]);
            inequalities.push(at_most(smaller, larger, span.start)?);
            if self.is_equality {
                inequalities.push(at_most(larger, smaller, span.start)?);
            }
        }
        Ok(inequalities)
    }
}

/// Whether `smaller <= larger` only says that sizes are not negative, as half of `abs(y) = 0` does.
fn is_below_any_size(smaller: &Expression, larger: &Expression) -> bool {
    let is_size = |term: &Absolute| term.factor.is_positive();
    (smaller.as_constant()).is_some_and(|number| number <= larger.linear.constant())
        && larger.linear.is_constant()
        && !larger.absolutes.is_empty()
        && larger.absolutes.iter().all(is_size)
}

fn at_most(smaller: &Expression, larger: &Expression, at: usize) -> Result<Inequality, Fault> {
    let mut sum = smaller.linear.negated();
    sum.add(&larger.linear);
    let subtracted = smaller
        .absolutes
        .iter()
        .map(|term| (term, term.factor.clone()));
    let added = larger.absolutes.iter().map(|term| (term, -&term.factor));
    let mut absolutes = Vec::new();
    for (term, factor) in subtracted
        .chain(added)
        .filter(|(_, factor)| !factor.is_zero())
    {
        if factor.is_negative() {
            let message = "`abs` may stand on the smaller side only, as in `abs(y) <= 1`";
            return Err(Fault(term.at, message.into()));
        }
        absolutes.push(term.inside.times(&factor));
    }
    if absolutes.len() > MAX_ABSOLUTES {
        return Err(Fault(
            at,
            format!("past the limit of {MAX_ABSOLUTES} `abs` terms"),
        ));
    }
    let inequality = Inequality { sum, absolutes };
    let on_device = inequality.is_checked_on_device();
    let exponent = if on_device {
        MAX_DEVICE_EXPONENT
    } else {
        MAX_HOST_EXPONENT
    };
    let limit = ten().pow(exponent);
    if inequality
        .forms()
        .flat_map(Linear::terms)
        .any(|(_, c)| c.abs() > limit)
    {
        return Err(Fault(
            at,
            format!("a number here is past the limit of 1e{exponent}"),
        ));
    }
    Ok(inequality)
}
