//! The steps of training, in order.

use super::account::account;
use super::coordinates::Coordinates;
use super::errors::{measure, predictions};
use super::every_row::EveryRow;
use super::log_advice::log_advice;
use super::memory::{self, Shape};
use super::memory_advice::memory_advice;
use super::outliers::outliers;
use super::survey::Survey;
use super::time_order::time_order;
use super::uncertainty::wide_bands;
use super::{Phase, Sample, Settings, TrainOptions, Training, WarningKind, domain, folds, widths};
use crate::spec::{Loss, Spec};
use celm_base::error::Result;
use celm_fit::clock::Clock;
use celm_fit::constrain::Task;
use celm_fit::fit::{SumEveryRow, fit};
use celm_fit::tune::Rows;
use celm_proof::model::{Model, Provenance, gap_owners};
use celm_proof::verify::{LONGEST_WAIT, deadline_after};
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;
use std::time::Instant;

pub(super) fn run(spec: &Spec, options: &TrainOptions<'_>) -> Result<Training> {
    let seed = options.seed.unwrap_or(spec.model.seed);
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (mut clock, mut warnings) = (Clock::new(options.progress), Vec::new());
    let (table, mut survey) = clock.time(Phase::Reading, || -> Result<_> {
        let table = spec.open_data(options.data.as_ref())?;
        let unknown_domain = vec![[0.0; 2]; spec.inputs.len()];
        let survey = Survey::read(spec, &memory::log(spec, &table, &unknown_domain, &[]))?;
        Ok((table, survey))
    })?;
    let mut shape = Shape::new(spec, &table, domain::choose(spec, &survey, &mut warnings)?);
    let mut provenance = Provenance::new(spec.sha256.clone(), survey.summary.sha256.clone(), seed);

    let mut plays = Vec::new();
    if !spec.memory.is_empty() {
        plays = clock.time(Phase::Memory, || {
            // Its own draws, so that a spec with the chosen widths written in gives the same weights.
            let (rng, deadline) = (&mut rng.clone(), deadline_after(spec.proof.time_limit));
            let coordinates = Coordinates::new(spec, &survey, &shape.domain, deadline, rng);
            widths::choose(spec, (&table, &survey), &shape.domain, &coordinates, rng)
        })?;
        warnings.extend(memory::unused(spec, &plays));
    }
    let spec = &shape.add_plays(spec, &plays)?;
    let log = &memory::log(
        spec,
        &table,
        &shape.stored_domain(),
        &gap_owners(&shape.inputs),
    );
    if !plays.is_empty() {
        // The first survey's rows go before the second's come.
        survey.cache = None;
        survey = clock.time(Phase::Reading, || Survey::read(spec, log))?;
        shape.require_moving_gaps(spec, &survey.ranges)?;
        provenance.run = spec.run.as_ref().map(|name| spec.header(name).to_owned());
    }

    let deadline = deadline_after(spec.proof.time_limit);
    let coordinates = &Coordinates::new(spec, &survey, &shape.domain, deadline, rng);
    let task = task(spec, shape, coordinates, deadline, provenance)?;
    let sample_rows: Vec<&[f64]> = survey.sample_rows().collect();
    let (scaled, kept) = coordinates.rows(&sample_rows);
    let rows: Vec<&[f64]> = kept.iter().map(|&row| sample_rows[row]).collect();
    let (folds, mut validation) = folds::deal(spec, &survey, (scaled, &kept), rng, &mut warnings)?;

    let settings = &celm_fit::settings::Settings {
        model: spec.model.clone(),
        paper: spec.paper.clone(),
        auto_tolerance: spec.proof.auto_tolerance,
    };
    let every_row = EveryRow {
        log,
        survey: &survey,
        coordinates,
        sample: &folds.rows,
    };
    let every_row: SumEveryRow<'_> = &|basis| every_row.sums(basis);
    // The worst-case loss reweights rows many times, which only the sample allows.
    let every_row = (!survey.is_complete() && spec.model.loss != Loss::Worst).then_some(every_row);
    let fitted = fit(settings, &task, &folds, every_row, &mut clock, rng)?;

    validation.rows = fitted.folds.iter().map(|fold| fold.rows.len()).sum();
    validation.meaningful &= validation.rows > 0;
    let errors = clock.time(Phase::Validation, || -> Result<_> {
        let errors = measure(&fitted, &rows, coordinates)?;
        warnings.extend(outliers(spec, &survey, coordinates, &fitted.unconstrained)?);
        warnings.extend(account(
            &task,
            &fitted,
            &rows,
            &errors,
            validation.meaningful,
        ));
        let (head, residuals) = head_errors(&survey, coordinates, &fitted.unconstrained)?;
        if spec.group.is_none() && spec.run.is_none() && !validation.by_run {
            warnings.extend(time_order(&head, &residuals));
        }
        warnings.extend(memory_advice(spec, &head, &residuals));
        let was_costly = warnings
            .iter()
            .any(|each| each.kind == WarningKind::ProofCost);
        let advice = log_advice(spec, &rows, was_costly, deadline, rng);
        // A trial that the clock cut short shows nothing.
        warnings.extend(advice.filter(|_| Instant::now() < deadline));
        Ok(errors)
    })?;
    let mut memory = BTreeMap::<_, Vec<_>>::new();
    for &(input, width) in &plays {
        memory
            .entry(spec.inputs[input].clone())
            .or_default()
            .push(width);
    }
    let mut training = Training {
        errors: errors.into_iter().map(|(errors, _)| errors).collect(),
        unconstrained: fitted.unconstrained,
        validation,
        ensemble: fitted.ensemble,
        test: None,
        accepted: None,
        limits: Vec::new(),
        settings: Settings {
            pool: spec.model.neurons,
            ridge: fitted.layer.ridge,
            refined: fitted.layer.refined,
            fixed_signs: fitted.layer.signed,
            seed,
            memory,
        },
        proof: fitted.proof,
        model: fitted.model,
        rounds: fitted.rounds,
        warnings,
        sample: sample(spec, &survey, &rows),
        data: survey.summary.clone(),
        timings: clock.timings,
    };
    if training.validation.meaningful && training.proof.verdict.is_success() {
        training.warnings.extend(wide_bands(&training, rng));
    }
    Ok(training)
}

/// The first rows, in order, and a fit's residuals there.
fn head_errors(
    survey: &Survey,
    coordinates: &Coordinates,
    model: &Model,
) -> Result<(Rows, DMatrix<f64>)> {
    let head: Vec<&[f64]> = survey.head.chunks_exact(survey.width()).collect();
    let (predicted, outputs) = (predictions(model, &head)?, model.outputs().len());
    let errors = DMatrix::from_fn(head.len(), outputs, |row, output| {
        coordinates.residual(output, head[row], predicted[row * outputs + output])
    });
    Ok((coordinates.scaled(&head), errors))
}

fn task(
    spec: &Spec,
    shape: Shape,
    coordinates: &Coordinates,
    deadline: Instant,
    provenance: Provenance,
) -> Result<Task> {
    let stored: Vec<_> = shape
        .stored_domain()
        .iter()
        .map(|range| range.map(f64::from))
        .collect();
    for constraint in &spec.constraints {
        constraint
            .check_region(&stored)
            .map_err(|error| error.at(&spec.name))?;
    }
    let Shape {
        inputs,
        outputs,
        domain,
    } = shape;
    Ok(Task {
        centre: vec![0.0; inputs.len()],
        inputs,
        outputs,
        domain,
        scaling: coordinates.scaling.clone(),
        relaxed_by: vec![spec.proof.tolerance.max(0.0); spec.constraints.len()],
        constraints: spec.constraints.clone(),
        activation: spec.model.activation,
        tolerance: spec.proof.tolerance,
        conflict_is_evident: Default::default(),
        time_limit: spec.proof.time_limit.min(LONGEST_WAIT),
        deadline,
        provenance,
    })
}

fn sample(spec: &Spec, survey: &Survey, rows: &[&[f64]]) -> Sample {
    let count = rows.len().min(Sample::MAX_ROWS);
    let drawn =
        (0..count).map(|index| rows[index * rows.len() / count].split_at(spec.inputs.len()));
    let (inputs, outputs) = drawn
        .map(|(inputs, rest)| (inputs.to_vec(), rest[..spec.outputs.len()].to_vec()))
        .unzip();
    let successive = survey
        .head
        .chunks_exact(survey.width())
        .map(<[f64]>::to_vec);
    let successive = successive.take(if spec.memory.is_empty() {
        0
    } else {
        Sample::MAX_ROWS
    });
    Sample {
        inputs,
        outputs,
        successive: successive.collect(),
    }
}
