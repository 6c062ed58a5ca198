//! Reads well-formed constraints with plain names, and evaluates them in f64.

use super::Reference;

#[derive(Clone)]
pub enum Expression {
    Number(f64),
    Input(usize),
    Derivative(usize, Vec<usize>),
    Abs(Box<Expression>),
    Binary(Box<Expression>, char, Box<Expression>),
}

/// Each side is at most the next.
pub struct Condition {
    pub ascending: Vec<Expression>,
}

impl Expression {
    fn at(&self, model: &Reference, x: &[f64]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Input(input) => x[*input],
            Self::Derivative(output, along) => model.derivative(*output, along, x),
            Self::Abs(inside) => inside.at(model, x).abs(),
            Self::Binary(a, '+', b) => a.at(model, x) + b.at(model, x),
            Self::Binary(a, '-', b) => a.at(model, x) - b.at(model, x),
            Self::Binary(a, _, b) => a.at(model, x) * b.at(model, x),
        }
    }
}

impl Condition {
    pub fn slack(&self, model: &Reference, x: &[f64]) -> f64 {
        let sides: Vec<_> = self
            .ascending
            .iter()
            .map(|side| side.at(model, x))
            .collect();
        assert!(sides.iter().all(|side| side.is_finite()));
        sides
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .fold(f64::INFINITY, f64::min)
    }
}

/// The claim, and the conditions after `where`.
pub fn parse(text: &str, inputs: &[String], outputs: &[String]) -> (Condition, Vec<Condition>) {
    let mut parts = text.split(" where ").flat_map(|part| part.split(" and "));
    let read = |rest| {
        Reader {
            rest,
            inputs,
            outputs,
        }
        .condition()
    };
    (read(parts.next().unwrap()), parts.map(read).collect())
}

struct Reader<'a> {
    rest: &'a str,
    inputs: &'a [String],
    outputs: &'a [String],
}

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn condition(&mut self) -> Condition {
        let shapes = [
            ("increasing(", 1, false),
            ("decreasing(", 1, true),
            ("convex(", 2, false),
            ("concave(", 2, true),
        ];
        let (mut ascending, mut reversed) = (Vec::new(), false);
        if let Some((_, order, falls)) = shapes.into_iter().find(|shape| self.take(shape.0)) {
            let (output, along) = self.arguments();
            ascending = vec![
                Expression::Number(0.0),
                Expression::Derivative(output, along.repeat(order)),
            ];
            reversed = falls;
        }
        while !self.rest.trim().is_empty() {
            reversed |= self.take(">=");
            let is_equality = !self.take("<=") && self.take("=");
            ascending.push(self.sum());
            if is_equality {
                ascending.push(ascending[0].clone());
            }
        }
        if reversed {
            ascending.reverse();
        }
        Condition { ascending }
    }

    fn sum(&mut self) -> Expression {
        let mut sum = self.product();
        while let Some(sign) = ['+', '-']
            .into_iter()
            .find(|sign| self.take(&sign.to_string()))
        {
            sum = Expression::Binary(sum.into(), sign, self.product().into());
        }
        sum
    }

    fn product(&mut self) -> Expression {
        let first = self.operand();
        if self.take("*") {
            Expression::Binary(first.into(), '*', self.product().into())
        } else {
            first
        }
    }

    fn operand(&mut self) -> Expression {
        if self.take("d(") {
            let (output, along) = self.arguments();
            return Expression::Derivative(output, along);
        }
        if self.take("abs(") {
            let inside = self.sum();
            assert!(self.take(")"));
            return Expression::Abs(inside.into());
        }
        let rest = self.rest.trim_start();
        let (word, after) = rest.split_at(rest.find([' ', '*', ')']).unwrap_or(rest.len()));
        self.rest = after;
        let place = |names: &[String]| names.iter().position(|name| name == word);
        let named = place(self.inputs).map(Expression::Input);
        let named =
            named.or(place(self.outputs).map(|output| Expression::Derivative(output, Vec::new())));
        named.unwrap_or_else(|| Expression::Number(word.parse().expect("a name or a number")))
    }

    fn arguments(&mut self) -> (usize, Vec<usize>) {
        let (list, after) = self.rest.split_once(')').unwrap();
        self.rest = after;
        let place = |names: &[String], word: &str| {
            names.iter().position(|name| name == word.trim()).unwrap()
        };
        let (output, along) = list.split_once(',').unwrap();
        (
            place(self.outputs, output),
            along
                .split(',')
                .map(|word| place(self.inputs, word))
                .collect(),
        )
    }
}
