//! Parses one side of a comparison.

use super::lexer::{Fault, Kind, Token, next_token, quote_name};
use super::linear::{Derivative, Linear, Quantity};
use super::number::{is_manageable, parse_decimal};
use super::{MAX_ORDER, Names};
use celm_base::error::nearest;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

const MAX_BRACKETS: usize = 64;
const MAX_TERMS: usize = 1024;
/// Enough to set one slope of a 12-input model against all its others, twice over.
pub(super) const MAX_ABSOLUTES: usize = 24;
pub(super) const SHAPES: [&str; 4] = ["increasing", "decreasing", "convex", "concave"];

/// `factor · |inside|`, which starts at byte `at`.
#[derive(Clone)]
pub(super) struct Absolute {
    pub factor: BigRational,
    pub inside: Linear,
    pub at: usize,
}

#[derive(Clone, Default)]
pub(super) struct Expression {
    pub linear: Linear,
    pub absolutes: Vec<Absolute>,
}

impl From<Linear> for Expression {
    fn from(linear: Linear) -> Self {
        let absolutes = Vec::new();
        Self { linear, absolutes }
    }
}

impl Expression {
    pub fn as_constant(&self) -> Option<BigRational> {
        (self.absolutes.is_empty() && self.linear.is_constant()).then(|| self.linear.constant())
    }

    fn times(mut self, factor: &BigRational) -> Self {
        self.linear = self.linear.times(factor);
        for absolute in &mut self.absolutes {
            absolute.factor *= factor;
        }
        self
    }
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub names: &'a Names,
    pub token: Token,
    /// Where the token before ended.
    pub consumed: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, names: &'a Names) -> Result<Self, Fault> {
        let token = next_token(text, 0)?;
        let (consumed, depth) = (0, 0);
        Ok(Self {
            text,
            names,
            token,
            consumed,
            depth,
        })
    }

    pub fn spelling(&self) -> &'a str {
        &self.text[self.token.span.clone()]
    }

    pub fn fault<T>(&self, message: impl Into<String>) -> Result<T, Fault> {
        Err(Fault(self.token.span.start, message.into()))
    }

    pub fn advance(&mut self) -> Result<(), Fault> {
        self.consumed = self.token.span.end;
        self.token = next_token(self.text, self.consumed)?;
        Ok(())
    }

    pub fn accept(&mut self, symbol: char) -> Result<bool, Fault> {
        let found = self.token.kind == Kind::Symbol(symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, symbol: char) -> Result<(), Fault> {
        if self.accept(symbol)? {
            Ok(())
        } else {
            self.fault(format!("expected `{symbol}`"))
        }
    }

    /// The word at hand, if a bracket follows it.
    pub fn function(&self) -> Option<&'a str> {
        let bracket = self.text[self.token.span.end..]
            .trim_start()
            .starts_with('(');
        (self.token.kind == Kind::Word && bracket).then(|| self.spelling())
    }

    pub fn sum(&mut self) -> Result<Expression, Fault> {
        let mut total = Expression::default();
        loop {
            let at = self.token.span.start;
            let term = self.product()?;
            total.linear.add(&term.linear);
            for (quantity, _) in term.linear.terms() {
                require_manageable(&total.linear.coefficient(quantity), at)?;
            }
            for absolute in term.absolutes {
                require_manageable(&absolute.factor, at)?;
                total.absolutes.push(absolute);
            }
            if total.linear.terms().len() > MAX_TERMS {
                return Err(Fault(
                    at,
                    format!("past the limit of {MAX_TERMS} different terms"),
                ));
            }
            if total.absolutes.len() > MAX_ABSOLUTES {
                return Err(Fault(
                    at,
                    format!("past the limit of {MAX_ABSOLUTES} `abs` terms"),
                ));
            }
            if !matches!(self.token.kind, Kind::Symbol('+' | '-')) {
                return Ok(total);
            }
        }
    }

    fn product(&mut self) -> Result<Expression, Fault> {
        let mut factor = BigRational::one();
        let mut variable = None;
        let mut dividing = false;
        loop {
            while let Kind::Symbol(sign @ ('+' | '-')) = self.token.kind {
                if sign == '-' {
                    factor = -factor;
                }
                self.advance()?;
            }
            let at = self.token.span.start;
            let operand = self.operand()?;
            match operand.as_constant() {
                Some(number) if !dividing => factor *= number,
                Some(number) if !number.is_zero() => factor /= number,
                Some(_) => return Err(Fault(at, "division by zero".into())),
                None if variable.is_none() && !dividing => variable = Some(operand),
                None => {
                    let message = "this is not linear: multiply or divide by numbers only";
                    return Err(Fault(at, message.into()));
                }
            }
            require_manageable(&factor, at)?;
            dividing = self.accept('/')?;
            if !dividing && !self.accept('*')? {
                let variable = variable.unwrap_or_else(|| Linear::of(Quantity::One).into());
                return Ok(variable.times(&factor));
            }
        }
    }

    fn operand(&mut self) -> Result<Expression, Fault> {
        match (self.function(), &self.token.kind) {
            (Some("d"), _) => self.derivative(),
            (Some("abs"), _) => self.absolute(),
            (Some(shape), _) if SHAPES.contains(&shape) => {
                self.fault(format!("`{shape}` is a whole constraint, not a term"))
            }
            (Some(unknown), _) => {
                let functions = ["d", "abs"].into_iter().chain(SHAPES);
                let hint = suggestion(unknown, functions.map(str::to_owned).collect());
                self.fault(format!("unknown function `{}`; {hint}", shorten(unknown)))
            }
            (None, Kind::Symbol('(')) => self.bracketed(),
            (None, Kind::Number) => {
                let Some(number) = parse_decimal(self.spelling()) else {
                    return self.fault("this number is malformed, or too large or too small");
                };
                self.advance()?;
                Ok(Linear::term(Quantity::One, number).into())
            }
            (None, Kind::Word | Kind::Quoted(_)) => Ok(Linear::of(self.name()?).into()),
            _ => self.fault("expected a number, a name or `d(output, input)`"),
        }
    }

    fn bracketed(&mut self) -> Result<Expression, Fault> {
        if self.depth == MAX_BRACKETS {
            return self.fault(format!(
                "past the limit of {MAX_BRACKETS} levels of brackets"
            ));
        }
        self.depth += 1;
        self.expect('(')?;
        let inside = self.sum()?;
        self.expect(')')?;
        self.depth -= 1;
        Ok(inside)
    }

    fn absolute(&mut self) -> Result<Expression, Fault> {
        let at = self.token.span.start;
        self.advance()?;
        let inside = self.bracketed()?;
        if let Some(nested) = inside.absolutes.first() {
            return Err(Fault(nested.at, "`abs` cannot stand inside `abs`".into()));
        }
        if let Some(number) = inside.as_constant() {
            return Ok(Linear::term(Quantity::One, number.abs()).into());
        }
        let (factor, inside) = (BigRational::one(), inside.linear);
        let absolutes = vec![Absolute { factor, inside, at }];
        Ok(Expression {
            linear: Linear::default(),
            absolutes,
        })
    }

    fn derivative(&mut self) -> Result<Expression, Fault> {
        self.advance()?;
        self.expect('(')?;
        let output = self.output()?;
        self.expect(',')?;
        let mut along = vec![self.input()?];
        while self.accept(',')? {
            if along.len() == MAX_ORDER {
                return self.fault(format!("past the limit of derivative order {MAX_ORDER}"));
            }
            along.push(self.input()?);
        }
        self.expect(')')?;
        Ok(Linear::of(Quantity::Derivative(Derivative::new(output, &along))).into())
    }

    pub fn output(&mut self) -> Result<usize, Fault> {
        let (at, spelling) = (self.token.span.start, self.spelling());
        match self.name()? {
            Quantity::Derivative(value) => Ok(value.output),
            _ => Err(Fault(
                at,
                format!("`{spelling}` is an input, but an output comes first"),
            )),
        }
    }

    pub fn input(&mut self) -> Result<usize, Fault> {
        let (at, spelling) = (self.token.span.start, self.spelling());
        match self.name()? {
            Quantity::Input(input) => Ok(input),
            _ => Err(Fault(
                at,
                format!("`{spelling}` is an output, but an input belongs here"),
            )),
        }
    }

    fn name(&mut self) -> Result<Quantity, Fault> {
        let name = match &self.token.kind {
            Kind::Word => self.spelling(),
            Kind::Quoted(name) => name,
            _ => return self.fault("expected the name of an input or an output"),
        };
        let Names { inputs, outputs } = self.names;
        let quantity = if let Some(input) = inputs.iter().position(|known| known == name) {
            Quantity::Input(input)
        } else if let Some(output) = outputs.iter().position(|known| known == name) {
            Quantity::Derivative(Derivative::new(output, &[]))
        } else {
            let known = outputs.iter().chain(inputs).map(|name| quote_name(name));
            let hint = suggestion(name, known.collect());
            return self.fault(format!("unknown name `{}`; {hint}", shorten(name)));
        };
        self.advance()?;
        Ok(quantity)
    }
}

fn require_manageable(number: &BigRational, at: usize) -> Result<(), Fault> {
    let message = "the numbers here are too large or too small";
    is_manageable(number)
        .then_some(())
        .ok_or_else(|| Fault(at, message.into()))
}

fn suggestion(word: &str, known: Vec<String>) -> String {
    match nearest(word, known.iter().map(String::as_str)) {
        Some(near) if near.starts_with('`') => format!("did you mean {near}, in backticks?"),
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("choose from {}", known.join(", ")),
    }
}

fn shorten(word: &str) -> String {
    word.chars().take(64).collect()
}
