//! The grammar of constraints. The result is in the user's terms, as it was written.

use crate::{model::*, *};

#[derive(Clone, Copy, PartialEq)]
pub struct Column {
    pub index: usize,
    /// The column has a log scale, but was written without `log`.
    pub lacks_log: bool,
}

#[derive(Clone, PartialEq)]
pub enum Atom {
    /// A column, and then the inputs along which it is differentiated. With none, the number 1.
    Plain(Vec<Column>),
    Abs(Sum),
}

/// Atoms with their factors. Like terms are not merged, and a written zero is the empty sum.
pub type Sum = Vec<(Interval, Atom)>;

const UNIT: Atom = Atom::Plain(Vec::new());

pub fn scaled(terms: &Sum, by: Interval) -> Sum {
    terms.iter().map(|(f, x)| (*f * by, x.clone())).collect()
}

fn minus(left: &Sum, right: &Sum) -> Sum {
    [left.clone(), scaled(right, ZERO - ONE)].concat()
}

/// The value of a sum that holds only numbers.
fn number(terms: &Sum) -> Option<Interval> {
    let only_numbers = terms.iter().all(|term| term.1 == UNIT);
    only_numbers.then(|| sum(terms.iter().map(|term| term.0)))
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

pub struct Parser<'a> {
    pub model: &'a Model,
    pub rest: &'a str,
}

impl Parser<'_> {
    /// The claims and the conditions. Each claim is to be at least 0 wherever all conditions are.
    pub fn constraint(&mut self) -> Result<(Vec<Sum>, Vec<Sum>)> {
        require(self.rest.len() <= 2000, "it is longer than 2,000 bytes")?;
        let (claims, mut conditions) = (self.claims()?, Vec::new());
        while self.eat(["where", "and"][conditions.len().min(1)]) {
            conditions.extend(self.comparison(false)?);
        }
        require(self.rest.is_empty(), "expected the end").map(|()| (claims, conditions))
    }

    /// Reads these tokens, which are separated by spaces, if all of them come next.
    fn eat(&mut self, tokens: &str) -> bool {
        let rest = tokens.split(' ').try_fold(self.rest, |rest, token| {
            let rest = rest.trim_start().strip_prefix(token)?;
            (!(token.ends_with(in_word) && rest.starts_with(in_word))).then_some(rest)
        });
        self.rest = rest.unwrap_or(self.rest).trim_start();
        rest.is_some()
    }

    fn close<T>(&mut self, contents: T) -> Result<T> {
        require(self.eat(")"), "expected `)`").map(|()| contents)
    }

    fn claims(&mut self) -> Result<Vec<Sum>> {
        let shapes = ["increasing (", "decreasing (", "convex (", "concave ("];
        let Some(shape) = shapes.iter().position(|name| self.eat(name)) else {
            return self.comparison(true);
        };
        let (sign, order) = [(ONE, 1), (ZERO - ONE, 1), (ONE, 2), (ZERO - ONE, 2)][shape];
        let mut columns = self.derivative(1)?;
        columns.resize(1 + order, columns[1]);
        Ok(vec![vec![(sign, Atom::Plain(columns))]])
    }

    fn comparison(&mut self, is_claim: bool) -> Result<Vec<Sum>> {
        let mut sides = vec![self.sum()?];
        for (symbol, larger) in [("<=", 1), (">=", 0), ("≤", 1), ("≥", 0)] {
            while sides.len() < 3 && self.eat(symbol) {
                sides.push(self.sum()?);
            }
            if sides.len() > 1 {
                let slack = |pair: &[Sum]| minus(&pair[larger], &pair[1 - larger]);
                return Ok(sides.windows(2).map(slack).collect());
            }
        }
        require(self.eat("==") || self.eat("="), "expected <=, >= or =")?;
        let gap = minus(&sides[0], &self.sum()?);
        require(self.eat("within") == is_claim, "misplaced or no `within`")?;
        let width = if is_claim { self.sum()? } else { Sum::new() };
        Ok(vec![minus(&width, &gap), [width, gap].concat()])
    }

    /// The sign between two products is left for `factor` to read.
    fn sum(&mut self) -> Result<Sum> {
        let mut terms = self.product()?;
        while self.rest.starts_with(['+', '-']) {
            terms.extend(self.product()?);
        }
        Ok(terms)
    }

    fn product(&mut self) -> Result<Sum> {
        let mut left = self.factor()?;
        while let Some(operator) = ["*", "/"].into_iter().find(|each| self.eat(each)) {
            let right = self.factor()?;
            left = match (number(&left), operator, number(&right)) {
                (_, "*", Some(by)) => scaled(&left, by),
                (Some(by), "*", _) => scaled(&right, by),
                (_, "/", Some(by)) if (ONE / by).low.is_finite() => scaled(&left, ONE / by),
                _ => return Err("expected a number to multiply or divide by".into()),
            };
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Sum> {
        let atom = if self.eat("+") {
            return self.factor();
        } else if self.eat("-") {
            return Ok(scaled(&self.factor()?, ZERO - ONE));
        } else if self.eat("(") {
            return self.sum().and_then(|terms| self.close(terms));
        } else if self.rest.starts_with(|c| matches!(c, '0'..='9' | '.')) {
            return self.decimal();
        } else if self.eat("abs (") {
            Atom::Abs(self.sum().and_then(|terms| self.close(terms))?)
        } else if self.eat("d (") {
            Atom::Plain(self.derivative(8)?)
        } else {
            Atom::Plain(vec![self.column()?])
        };
        Ok(vec![(ONE, atom)])
    }

    /// Reads the longest text that is a number. Rust rounds it to the nearest f64.
    fn decimal(&mut self) -> Result<Sum> {
        let prefix = |end| Some((self.rest.get(..end)?.parse().ok()?, end));
        let longest = (1..=self.rest.len()).rev().find_map(prefix);
        let (value, end) = longest.ok_or("expected a number")?;
        let is_zero = self.rest[..end].trim_matches(['0', '.']).is_empty();
        self.rest = &self.rest[end..];
        let term = (outward(value, value), UNIT);
        Ok(if is_zero { Sum::new() } else { vec![term] })
    }

    fn derivative(&mut self, highest_order: usize) -> Result<Vec<Column>> {
        let mut columns = vec![self.column()?];
        while columns.len() <= highest_order && self.eat(",") {
            columns.push(self.column()?);
        }
        let is_input = |column: &Column| column.index < self.model.domain.len();
        let fits = !is_input(&columns[0]) && columns[1..].iter().all(is_input);
        require(fits && columns.len() > 1, "expected an output and inputs")?;
        self.close(columns)
    }

    fn column(&mut self) -> Result<Column> {
        let (has_log, model) = (self.eat("log ("), self.model);
        let is_next = |name: &String| {
            let quoted = format!("`{}`", name.replace('`', "``"));
            let rest = self.rest.strip_prefix(&quoted);
            let rest = rest.filter(|rest| !rest.starts_with('`'));
            self.rest = rest.unwrap_or(self.rest);
            rest.is_some() || (name.chars().all(in_word) && self.eat(name))
        };
        let index = model.names.iter().position(is_next);
        let index = index.filter(|index| model.gaps.iter().all(|gap| gap.0 != *index));
        let index = index.ok_or("expected a number or a column's name")?;
        require(model.is_log[index] || !has_log, "`log` needs a log scale")?;
        let lacks_log = model.is_log[index] && !has_log;
        require(!has_log || self.eat(")"), "expected `)`").map(|()| Column { index, lacks_log })
    }
}
