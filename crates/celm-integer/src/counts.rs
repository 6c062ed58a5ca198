//! Chooses the map between an input and its counts.

use crate::Input;
use celm_base::error::{Error, ErrorKind, Result, nearest};
use celm_base::number::exact_f32;
use celm_base::text::excerpt;
use celm_proof::interval::Interval;
use celm_proof::model::{Model, names};

/// The counts of each input. Those named in `whole` already are whole numbers, and get a scale of 1.
///
/// Every count stands for a point of the domain, so what is proved of the model holds there.
pub fn inputs(model: &Model, whole: &[String]) -> Result<Vec<Input>> {
    let names = names(model.inputs());
    if let Some(unknown) = whole.iter().find(|name| !names.contains(&name.as_str())) {
        let hint = match nearest(unknown, names.iter().copied()) {
            Some(name) => format!("did you mean `{}`?", excerpt(name)),
            None => format!("its inputs are {}", excerpt(&names.join(", "))),
        };
        let unknown = excerpt(unknown);
        let message = format!("--counts: the model has no input `{unknown}`; {hint}");
        return Err(Error::new(ErrorKind::Spec, message));
    }
    let input = |(name, &domain): (&&str, &[f64; 2])| match whole.iter().any(|own| own == name) {
        true => whole_numbers(name, domain),
        false => Ok(spread(domain)),
    };
    names.iter().zip(model.domain()).map(input).collect()
}

/// Encloses the real number `offset + scale * count`, for each of `counts`.
pub fn enclose(offset: f64, scale: f64, counts: Interval) -> Interval {
    Interval::point(offset) + Interval::point(scale) * counts
}

fn spread([low, high]: [f64; 2]) -> Input {
    let width = (Interval::point(high) - Interval::point(low)).low;
    Input {
        offset: low,
        // The quotient is rounded to a neighbour, so one step down is at most the exact one.
        scale: (width / f64::from(u16::MAX)).next_down(),
        max_count: u16::MAX,
    }
}

fn whole_numbers(name: &str, [low, high]: [f64; 2]) -> Result<Input> {
    let span = high.floor() - low.ceil();
    if !(1.0..=f64::from(u16::MAX)).contains(&span) {
        let (name, low, high) = (excerpt(name), exact_f32(low), exact_f32(high));
        let message = format!(
            "--counts: `{name}` runs from {low} to {high}, but must take from 2 to 65,536 whole numbers"
        );
        return Err(Error::new(ErrorKind::Spec, message));
    }
    Ok(Input {
        // Adding zero turns −0 into 0.
        offset: low.ceil() + 0.0,
        scale: 1.0,
        max_count: span as u16,
    })
}
