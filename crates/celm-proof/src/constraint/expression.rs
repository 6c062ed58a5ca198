//! Parses one side of a comparison.

use super::MAX_ORDER;
use super::lexer::{Fault, Kind, Token, next_token, quote_name};
use super::linear::{Derivative, Linear, Quantity};
use super::mentions::Mentions;
use super::names::Names;
use super::number::{is_manageable, parse_decimal};
use celm_base::error::nearest;
use elm_embedded::format::Scales;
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
    /// What has been named since the parser last took this.
    pub mentions: Mentions,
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
            mentions: Mentions::default(),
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
            (Some("log"), _) | (None, Kind::Word | Kind::Quoted(_)) => {
                let mut bare = Scales::LINEAR;
                let quantity = self.column(&mut bare)?;
                self.mentions.terms.push((quantity, bare));
                Ok(Linear::of(quantity).into())
            }
            (Some(shape), _) if SHAPES.contains(&shape) => {
                self.fault(format!("`{shape}` is a whole constraint, not a term"))
            }
            (Some(unknown), _) => {
                let functions = ["d", "abs", "log"].into_iter().chain(SHAPES);
                let hint = match unknown {
                    "ln" | "log10" | "log2" => "`log` is the natural logarithm".into(),
                    _ => suggestion(unknown, functions.map(str::to_owned).collect()),
                };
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
        let mut bare = Scales::LINEAR;
        let output = self.output(&mut bare)?;
        self.expect(',')?;
        let start = self.token.span.start;
        let mut along = vec![self.input(&mut bare)?];
        while self.accept(',')? {
            if along.len() == MAX_ORDER {
                return self.fault(format!("past the limit of derivative order {MAX_ORDER}"));
            }
            let (at, mut own) = (self.token.span.start, Scales::LINEAR);
            let input = self.input(&mut own)?;
            if along.contains(&input) && own.is_log_input(input) != bare.is_log_input(input) {
                let message = "within one derivative, write an input with `log` always or never";
                return Err(Fault(at, message.into()));
            }
            bare.inputs |= own.inputs;
            along.push(input);
        }
        self.expect(')')?;
        self.require_smooth(&along, start)?;
        let quantity = Quantity::Derivative(Derivative::new(output, &along));
        self.mentions.terms.push((quantity, bare));
        Ok(Linear::of(quantity).into())
    }

    /// A path has a corner wherever another gap starts to move, so only a first derivative exists.
    pub fn require_smooth(&self, along: &[usize], at: usize) -> Result<(), Fault> {
        for (place, &input) in along.iter().enumerate() {
            let name = &self.names.inputs[input];
            if along[..place].contains(&input) && self.names.gaps_of(input).next().is_some() {
                let message = format!(
                    "`{name}` has memory, so its loops have corners, and only a first derivative in it can be constrained"
                );
                return Err(Fault(at, message));
            }
        }
        Ok(())
    }

    pub fn output(&mut self, bare: &mut Scales) -> Result<usize, Fault> {
        let at = self.token.span.start;
        match self.column(bare)? {
            Quantity::Derivative(value) => Ok(value.output),
            _ => Err(self.misplaced(at, "an input, but an output comes first")),
        }
    }

    pub fn input(&mut self, bare: &mut Scales) -> Result<usize, Fault> {
        let at = self.token.span.start;
        match self.column(bare)? {
            Quantity::Input(input) => Ok(input),
            _ => Err(self.misplaced(at, "an output, but an input belongs here")),
        }
    }

    fn misplaced(&self, at: usize, what: &str) -> Fault {
        Fault(at, format!("`{}` is {what}", &self.text[at..self.consumed]))
    }

    /// A name, or `log` of one. A column that has a log scale and no `log` is added to `bare`.
    fn column(&mut self, bare: &mut Scales) -> Result<Quantity, Fault> {
        let has_log = self.function() == Some("log");
        if has_log {
            self.advance()?;
            self.expect('(')?;
        }
        let (span, spelling) = (self.token.span.clone(), self.spelling());
        let quantity = self.name()?;
        let Scales { inputs, outputs } = self.names.scales;
        let (inputs, outputs) = match quantity {
            Quantity::Input(input) => (inputs & 1 << input, 0),
            Quantity::Derivative(value) => (0, outputs & 1 << value.output),
            Quantity::One => (0, 0),
        };
        match (has_log, inputs | outputs != 0) {
            (true, true) => self.expect(')')?,
            (true, false) => {
                let message = format!("`{spelling}` has no log scale; give it one under [scale]");
                return Err(Fault(span.start, message));
            }
            (false, true) => {
                (bare.inputs, bare.outputs) = (bare.inputs | inputs, bare.outputs | outputs);
                self.mentions.bare.push((span, outputs != 0));
            }
            (false, false) => {}
        }
        Ok(quantity)
    }

    fn name(&mut self) -> Result<Quantity, Fault> {
        let name = match &self.token.kind {
            Kind::Word => self.spelling(),
            Kind::Quoted(name) => name,
            _ => return self.fault("expected the name of an input or an output"),
        };
        let Names {
            inputs, outputs, ..
        } = self.names;
        let quantity = if let Some(input) = inputs.iter().position(|known| known == name) {
            if self.names.is_gap(input) {
                return self.fault(format!(
                    "`{}` is part of the model's memory, and a constraint holds for all its values",
                    shorten(name)
                ));
            }
            Quantity::Input(input)
        } else if let Some(output) = outputs.iter().position(|known| known == name) {
            Quantity::Derivative(Derivative::new(output, &[]))
        } else {
            let measured = &inputs[..inputs.len() - self.names.gap_owners.len()];
            let known = outputs.iter().chain(measured).map(|name| quote_name(name));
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
