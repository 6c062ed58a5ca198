//! The tables of settings, and the settings that exclude each other.

use super::keys::Section;
use super::{
    Keep, Loss, MAX_NEURONS, Method, ModelSettings, PaperSettings, ProofSettings, Sampling, Solver,
    Spec,
};
use crate::data::Format;
use celm_base::error::{Error, Result};
use celm_base::toml::Item;
use elm_embedded::Activation;
use std::time::Duration;

/// Over thirty years, and still safe to add to the clock.
const LONGEST_TIME_LIMIT_S: f64 = 1e9;

pub(super) fn model(section: &Section<'_>) -> Result<ModelSettings> {
    let mut model = ModelSettings::default();
    let count = |item: &Item<'_>, words: &str| {
        let what = format!("{words}a whole number from 1 to the limit of 4,096 neurons (4096)");
        Ok(item.whole_number(&what, 1..=MAX_NEURONS as u64)? as usize)
    };
    section.set("neurons", &mut model.neurons, |item| count(item, ""))?;
    section.set("keep", &mut model.keep, |item| match item.value.as_str() {
        Some("auto") => Ok(Keep::Auto),
        Some("all") => Ok(Keep::All),
        _ => count(item, "\"auto\", \"all\" or ").map(Keep::Count),
    })?;
    section.set("refine", &mut model.refine, |item| {
        match item.value.as_bool() {
            None if !item.is("auto") => Err(item.expected("\"auto\", true or false")),
            refine => Ok(refine),
        }
    })?;
    section.set("ridge", &mut model.ridge, |item| {
        let ridge = || {
            item.number("\"auto\" or a number from 0 to 1e30", |ridge| {
                (0.0..=1e30).contains(&ridge)
            })
        };
        (!item.is("auto")).then(ridge).transpose()
    })?;
    section.set("seed", &mut model.seed, |item| {
        item.whole_number("a whole number, 0 or more", 0..=u64::MAX)
    })?;
    section.set("activation", &mut model.activation, |item| {
        item.choice(&[
            ("table", Activation::Table),
            ("micromath", Activation::Micromath),
        ])
    })?;
    section.set("method", &mut model.method, |item| {
        item.choice(&[("default", Method::Default), ("paper", Method::Paper)])
    })?;
    section.set("solver", &mut model.solver, |item| {
        item.choice(&[
            ("qp", Solver::Qp),
            ("pinv", Solver::Pinv),
            ("annealing", Solver::Annealing),
            ("swarm", Solver::Swarm),
        ])
    })?;
    section.set("loss", &mut model.loss, |item| {
        item.choice(&[
            ("squared", Loss::Squared),
            ("robust", Loss::Robust),
            ("relative", Loss::Relative),
            ("worst", Loss::Worst),
        ])
    })?;
    Ok(model)
}

pub(super) fn paper(section: &Section<'_>) -> Result<PaperSettings> {
    let mut paper = PaperSettings::default();
    let count = |item: &Item<'_>, most: u64| {
        Ok(item.whole_number(&format!("a whole number from 1 to {most}"), 1..=most)? as usize)
    };
    section.set("bip_mean", &mut paper.bip_mean, |item| {
        item.number("a number between 0 and 1", |mean| 0.0 < mean && mean < 1.0)
    })?;
    section.set("samples_per_round", &mut paper.samples_per_round, |item| {
        count(item, 10_000)
    })?;
    section.set("rejection_trials", &mut paper.rejection_trials, |item| {
        count(item, 100_000_000)
    })?;
    section.set("sampling", &mut paper.sampling, |item| {
        item.choice(&[
            ("rejection", Sampling::Rejection),
            ("random", Sampling::Random),
        ])
    })?;
    Ok(paper)
}

pub(super) fn proof(section: &Section<'_>) -> Result<ProofSettings> {
    let mut proof = ProofSettings::default();
    match section.get("tolerance") {
        Some(item) if item.is("auto") => proof.auto_tolerance = true,
        Some(item) => {
            proof.tolerance = item
                .number("a number that an f32 can hold, or \"auto\"", |tolerance| {
                    tolerance.abs() <= f64::from(f32::MAX)
                })?;
        }
        None => {}
    }
    section.set("time_limit_s", &mut proof.time_limit, |item| {
        let seconds = item.number("a number of seconds, 0 or more", |seconds| seconds >= 0.0)?;
        Ok(Duration::from_secs_f64(
            seconds.abs().min(LONGEST_TIME_LIMIT_S),
        ))
    })?;
    Ok(proof)
}

pub(super) fn csv(section: &Section<'_>) -> Result<Format> {
    fn word<T: std::str::FromStr<Err = Error>>(item: &Item<'_>) -> Result<Option<T>> {
        item.text()?
            .parse()
            .map(Some)
            .map_err(|error| item.error(error))
    }
    let mut format = Format::default();
    section.set("separator", &mut format.separator, word)?;
    section.set("decimal", &mut format.decimal, word)?;
    section.set("unnamed_column", &mut format.unnamed_column, word)?;
    section.set("header_line", &mut format.header_line, |item| {
        item.whole_number("a line number, counted from 1", 1..=u64::MAX)
            .map(Some)
    })?;
    section.set("max_skipped", &mut format.max_skipped, |item| {
        item.number("a share of the rows, from 0 to 1", |share| {
            (0.0..=1.0).contains(&share)
        })
        .map(Some)
    })?;
    if let Some(item) = section.get("encoding") {
        format.encoding = Some(item.text()?.to_owned());
        format.check().map_err(|error| item.error(error))?;
    }
    Ok(format)
}

/// A setting that would have no effect is refused, so that nobody relies on it.
pub(super) fn refuse_contradictions(
    spec: &Spec,
    model: &Section<'_>,
    paper_section: &Section<'_>,
) -> Result<()> {
    let refuse = |key: &str, contradicts: bool, message: &str| match model.get(key) {
        Some(item) if contradicts => Err(item.error(message)),
        _ => Ok(()),
    };
    let settings = &spec.model;
    let (is_paper, constrained) = (
        settings.method == Method::Paper,
        !spec.constraints.is_empty(),
    );
    let (refines, other_solver) = (settings.refine == Some(true), settings.solver != Solver::Qp);
    if let Keep::Count(keep) = settings.keep {
        let pool = settings.neurons;
        let message = format!(
            "`keep` is {keep}, but the pool has only {pool} neurons\nhelp: raise `neurons`, or lower `keep`"
        );
        refuse("keep", keep > pool, &message)?;
        refuse(
            "keep",
            is_paper && keep < pool,
            "`method = \"paper\"` keeps every neuron\nhelp: remove `keep`, and set `neurons`",
        )?;
    }
    refuse(
        "refine",
        refines && is_paper,
        "`method = \"paper\"` never refines its neurons\nhelp: remove `refine` or `method`",
    )?;
    refuse(
        "refine",
        refines && settings.keep == Keep::All,
        "`keep = \"all\"` leaves the neurons as drawn, so they cannot be refined\nhelp: remove `refine`, or give `keep` a number",
    )?;
    refuse(
        "refine",
        refines && other_solver,
        "only `solver = \"qp\"` refines neurons\nhelp: remove `refine` or `solver`",
    )?;
    refuse(
        "solver",
        other_solver && constrained,
        "this solver cannot enforce constraints\nhelp: use `solver = \"qp\"`, or remove the constraints",
    )?;
    refuse(
        "ridge",
        other_solver && settings.ridge.is_some_and(|ridge| ridge > 0.0),
        "only `solver = \"qp\"` has a ridge\nhelp: remove `ridge` or `solver`",
    )?;
    refuse(
        "loss",
        settings.loss != Loss::Squared && is_paper,
        "`method = \"paper\"` has only the squared loss\nhelp: remove `loss` or `method`",
    )?;
    refuse(
        "loss",
        settings.loss != Loss::Squared && other_solver,
        "only `solver = \"qp\"` has a choice of loss\nhelp: remove `loss` or `solver`",
    )?;
    refuse(
        "method",
        is_paper && constrained && spec.proof.tolerance <= 0.0,
        "`method = \"paper\"` needs a positive `tolerance`, as its fit touches the bounds\nhelp: under [proof], set `tolerance` to how far each bound may be relaxed",
    )?;
    match paper_section.entries().first() {
        Some(item) if !is_paper && spec.paper != PaperSettings::default() => Err(item.key_error(
            "[paper] has no effect on the default method\nhelp: set `method = \"paper\"` under [model], or remove [paper]",
        )),
        _ => Ok(()),
    }
}
