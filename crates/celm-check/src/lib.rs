//! `celm-check` confirms the constraints of a model file, and shares no code with `celm`.
//!
//! It follows the manual's pages on the model file and on constraints. This file is also the root
//! of the program, so `rustc --edition 2024 -O src/lib.rs -o celm-check` builds it alone.
#![forbid(unsafe_code)]

mod affine;
mod bound;
mod interval;
mod model;
mod parse;
mod polynomial;
mod restate;
mod rounding;
mod search;
mod sigmoid;
mod tests;

// Every module has these.
use interval::*;
use std::{io::Read, io::Write, io::stderr, io::stdout, iter::zip, sync::LazyLock, time::*};

const USAGE: &str = "usage: celm-check MODEL [--constraint TEXT]... [--time-limit-s N]";
const WORDS: [&str; 3] = ["confirmed", "not confirmed", "violated"];

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn require(condition: bool, complaint: &str) -> Result<()> {
    condition.then_some(()).ok_or_else(|| complaint.into())
}

/// The answers, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Each constraint holds in all of its region, with room for the device's rounding.
    Confirmed,
    /// Time or precision ran out, or there is no room for rounding.
    NotConfirmed,
    /// The exact function violates a constraint.
    Violated,
}

/// Runs the `celm-check` command on the arguments of this process, and exits with its status.
pub fn main() {
    main_with(std::env::args_os().skip(1));
}

/// As [`main`], with these arguments in place of those after the program's name.
pub fn main_with(arguments: impl Iterator<Item = std::ffi::OsString>) {
    let result = run(arguments).inspect_err(|error| _ = writeln!(stderr(), "error: {error}"));
    std::process::exit(result.map_or(2, |verdict| [0, 3, 1][verdict as usize]))
}

fn run(mut arguments: impl Iterator<Item = std::ffi::OsString>) -> Result<Verdict> {
    let (mut path, mut constraints, mut seconds) = (None, Vec::new(), 60.0);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next()?.into_string().ok();
        match &*argument.to_string_lossy() {
            "--constraint" => constraints.push(value().ok_or(USAGE)?),
            "--time-limit-s" => seconds = value().and_then(|n| n.parse().ok()).ok_or(USAGE)?,
            "--help" | "-h" => std::process::exit(writeln!(stdout(), "{USAGE}").map_or(2, |()| 0)),
            other if other.starts_with('-') || path.is_some() => return Err(USAGE.into()),
            _ => path = Some(argument.clone()),
        }
    }
    let (path, mut file) = (path.ok_or(USAGE)?, Vec::new());
    let read = std::fs::File::open(&path).and_then(|f| f.take(1 << 24).read_to_end(&mut file));
    read.map_err(|error| format!("cannot read {path:?}: {error}"))?;
    let limit = Duration::try_from_secs_f64(seconds).ok();
    let end = limit.and_then(|limit| Instant::now().checked_add(limit));
    // A closed pipe must not change the exit status.
    let say = |line: String| _ = writeln!(stdout(), "{line}");
    check(&file, &constraints, end.ok_or("bad time limit")?, say)
}

/// Checks the given constraints on a model file's bytes, or else the stored ones, until `end`.
///
/// It passes each line of its account to `say`. A bad file or constraint is an error.
pub fn check(file: &[u8], given: &[String], end: Instant, say: impl Fn(String)) -> Result<Verdict> {
    let model = &model::decode(file).map_err(|error| format!("bad model file: {error}"))?;
    let name = |k: usize| match model.is_log[k] {
        true => format!("log({})", model.names[k].escape_debug()),
        false => model.names[k].escape_debug().to_string(),
    };
    let words = |terms: &[restate::Term]| {
        let names = |all: &[usize]| Vec::from_iter(all.iter().map(|&k| name(k))).join(", ");
        let term = |(factor, columns): &restate::Term| match columns.len() {
            0 => decimal(*factor),
            1 => format!("{}*{}", decimal(*factor), names(columns)),
            _ => format!("{}*d({})", decimal(*factor), names(columns)),
        };
        Vec::from_iter(terms.iter().map(term)).join(" + ") + " >= 0"
    };
    for (k, x) in model.domain.iter().enumerate() {
        say(format!("input {} from {} to {}", name(k), x.low, x.high));
    }
    let (mut verdict, stored) = (Verdict::Confirmed, &model.constraints);
    let texts = if given.is_empty() { stored } else { given };
    say(format!("constraints to check: {}", texts.len()));
    for rest in texts {
        say(format!("constraint {rest:?}"));
        let (mut parser, mut faces) = (parse::Parser { model, rest }, Vec::new());
        let parsed = parser.constraint();
        let (claims, conditions) = parsed.map_err(|e| format!("{e}, at {:?}", parser.rest))?;
        for terms in restate::inequalities(model, &conditions)? {
            let is_input = |term: &restate::Term| term.1.first() < Some(&model.domain.len());
            require(terms.iter().all(is_input), "`where` takes only inputs")?;
            say(format!("  where {}", words(&terms)));
            faces.push(bound::Function::new(model, &terms).affine);
        }
        search::shrink(model.domain.clone(), &faces).ok_or("`where` excludes the whole domain")?;
        for terms in restate::inequalities(model, &claims)? {
            let (result, why) = search::search(model, &terms, &faces, end);
            let answer = WORDS[result as usize];
            say(format!("  {}: {answer}{why}", words(&terms)));
            verdict = verdict.max(result);
        }
    }
    say(WORDS[verdict as usize].into());
    Ok(verdict)
}

/// Rounds to twelve digits.
fn decimal(x: Interval) -> String {
    let rounded = format!("{:.11e}", x.low.midpoint(x.high)).parse();
    format!("{:?}", rounded.unwrap_or(f64::NAN))
}
