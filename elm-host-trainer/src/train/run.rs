//! The steps of training, in order.

use super::advice::{Account, time_order};
use super::clock::{Clock, deadline};
use super::every_row::EveryRow;
use super::held_out::{self, HeldOut};
use super::method::{self, Fit};
use super::scaling::{self, scaled};
use super::survey::Survey;
use super::{
    OutputErrors, Phase, Sample, Settings, TrainOptions, Training, Validation, Warning, probes,
    room,
};
use crate::basis::Scaling;
use crate::data::Table;
use crate::enforce::{Enforced, Task};
use crate::error::Result;
use crate::fit::{Layer, Plan, Size, Sums};
use crate::model::{Column, Provenance, f32_above, f32_below};
use crate::spec::{ProofSettings, Spec};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub(super) fn run(spec: &Spec, options: &TrainOptions<'_>) -> Result<Training> {
    let seed = options.seed.unwrap_or(spec.model.seed);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let (mut clock, mut warnings) = (Clock::new(options.progress), Vec::new());
    let (table, survey) = clock.time(Phase::Reading, || -> Result<_> {
        let table = spec.open_data(options.data.as_ref())?;
        let survey = Survey::read(spec, &table)?;
        Ok((table, survey))
    })?;
    let scaling = scaling::choose(spec, &survey, &mut warnings)?;
    let mut task = task(spec, &table, &survey, scaling.clone(), seed)?;
    let (folds, is_grouped) = held_out::deal(
        spec,
        &survey,
        scaled(&scaling, survey.sample_rows()),
        &mut rng,
        &mut warnings,
    )?;
    let rows = &folds.rows;

    let wishes = method::wishes(spec);
    let pool = clock.time(Phase::HiddenLayer, || {
        method::draw_pool(spec, rows, &mut rng)
    });
    let plan = Plan::new(&folds, &pool, wishes, &mut rng);
    let pool_sums = clock.time(Phase::Gram, || Sums::of_each(&pool, &plan.folds.parts()));
    let guide = probes::guide(&task, rows, seed);
    let tuned = clock.time(Phase::Selection, || {
        plan.tune(&folds, &pool, &pool_sums, &guide)
    });

    let whole_pool = (wishes.size == Size::All).then_some(&pool_sums[..]);
    task.deadline = deadline(task.time_limit.max(ProofSettings::default().time_limit));
    let held_out = clock.time(Phase::Validation, || {
        held_out::measure(spec, &task, &folds, &tuned.blind, whole_pool)
    })?;

    let every_row = EveryRow {
        table: &table,
        survey: &survey,
        scaling: &scaling,
        sample: rows,
    };
    let of_sample =
        |layer: &Layer| whole_pool.map_or_else(|| Sums::new(&layer.basis, rows), Sums::total);
    let (mut layer, mut attempts) = (tuned.choice.guided, room::Attempts::new(wishes.size, &pool));
    let (sums, enforced, rounds) = loop {
        let sums = clock.time(Phase::Gram, || {
            if survey.is_complete() {
                Ok(of_sample(&layer))
            } else {
                every_row.sums(&layer.basis)
            }
        })?;
        if wishes.ridge.is_none() {
            layer.limit_rounding(&sums, &guide);
        }
        task.deadline = deadline(task.time_limit);
        let fit = Fit {
            spec,
            task: &task,
            layer: &layer,
            sums: &sums,
        };
        let (enforced, rounds) = clock.time(Phase::ReadOut, || fit.proved(&pool))?;
        clock.transfer(enforced.proof_time, Phase::ReadOut, Phase::Proof);
        let roomier = if enforced.needs_more_neurons {
            attempts.next(&task, &layer, rows)?
        } else {
            None
        };
        match roomier {
            Some(roomier) => layer = roomier,
            None => break (sums, enforced, rounds),
        }
    };

    let (free_layer, free_sums) = match task.constraints[..] {
        [] => (&layer, sums.clone()),
        _ => (&tuned.choice.free, of_sample(&tuned.choice.free)),
    };
    let free = Fit {
        spec,
        task: &task,
        layer: free_layer,
        sums: &free_sums,
    }
    .free();
    if !is_grouped {
        let head = scaled(&scaling, survey.head.chunks_exact(survey.width()));
        warnings
            .extend(time_order(&head, &free_layer.basis, &free).filter(|_| spec.group.is_none()));
    }
    let free_errors = free_sums.mean_squared_errors(&free);
    let errors = account(
        &task,
        &survey,
        &held_out,
        &sums,
        &enforced,
        &free_errors,
        &mut warnings,
    );
    Ok(Training {
        unconstrained: task.model(&free_layer.basis, &free)?,
        proof: enforced.proof,
        model: enforced.model,
        errors,
        validation: Validation {
            folds: folds.count(),
            rows: held_out.rows,
            group: spec.group.clone().filter(|_| is_grouped),
        },
        settings: Settings {
            pool: pool.neurons(),
            ridge: sums.usable_ridge(layer.ridge),
            refined: layer.refined,
            seed,
        },
        warnings,
        sample: sample(&survey, spec.inputs.len()),
        data: survey.summary,
        timings: clock.timings,
        rounds,
    })
}

fn task(spec: &Spec, table: &Table, survey: &Survey, scaling: Scaling, seed: u64) -> Result<Task> {
    let stored: Vec<[f64; 2]> = scaling
        .domain
        .iter()
        .map(|&[low, high]| [f32_below(low).into(), f32_above(high).into()])
        .collect();
    for constraint in &spec.constraints {
        constraint
            .check_region(&stored)
            .map_err(|error| error.at(&spec.name))?;
    }
    let columns = spec
        .inputs
        .iter()
        .chain(&spec.outputs)
        .zip(table.units())
        .map(|(name, found)| Column {
            name: name.clone(),
            unit: spec
                .units
                .get(name)
                .map(String::as_str)
                .or(found)
                .unwrap_or_default()
                .to_owned(),
            header: spec.columns.get(name).cloned().unwrap_or_default(),
        });
    let mut inputs: Vec<Column> = columns.collect();
    let outputs = inputs.split_off(spec.inputs.len());
    Ok(Task {
        inputs,
        outputs,
        scaling,
        constraints: spec.constraints.clone(),
        activation: spec.model.activation,
        tolerance: spec.proof.tolerance,
        time_limit: spec.proof.time_limit,
        deadline: deadline(spec.proof.time_limit),
        provenance: Provenance::new(spec.sha256.clone(), survey.summary.sha256.clone(), seed),
    })
}

/// Each output's errors in its own units, and the warnings that they call for.
fn account(
    task: &Task,
    survey: &Survey,
    held_out: &HeldOut,
    sums: &Sums,
    enforced: &Enforced,
    free: &[f64],
    warnings: &mut Vec<Warning>,
) -> Vec<OutputErrors> {
    let training = sums.mean_squared_errors(&enforced.read_out);
    let before = enforced
        .before_purchase
        .as_ref()
        .map(|read_out| sums.mean_squared_errors(read_out));
    let of_output = |(output, column): (usize, &Column)| {
        let spread = task.scaling.output_scale[output];
        let rms = |squared: f64| spread * squared.sqrt();
        // The folds' fits were never proved, so they have not paid what the proof cost.
        let paid = before
            .as_ref()
            .map_or(0.0, |before| (training[output] - before[output]).max(0.0));
        let errors = OutputErrors {
            output: column.name.clone(),
            held_out: rms(held_out.constrained[output] + paid),
            unconstrained: rms(held_out.unconstrained[output]),
            linear: rms(held_out.linear[output]),
            training: rms(training[output]),
        };
        let [low, high] = survey.ranges[task.inputs.len() + output];
        let account = Account {
            errors: &errors,
            unit: &column.unit,
            spread,
            range: high - low,
            free: rms(free[output]),
            before_purchase: before.as_ref().map(|before| rms(before[output])),
        };
        let binding = task
            .constraints
            .iter()
            .zip(&enforced.proof.constraints)
            .filter(|(constraint, outcome)| {
                let mut named = constraint
                    .inequalities
                    .iter()
                    .flat_map(|inequality| inequality.derivatives());
                outcome.binding == Some(true) && named.any(|derivative| derivative.output == output)
            });
        if enforced.proof.verdict.is_success() {
            warnings.extend(
                account.fight(
                    &binding
                        .map(|(constraint, _)| constraint.text())
                        .collect::<Vec<_>>(),
                ),
            );
            warnings.extend(account.purchase());
            warnings.extend(account.rounding(&enforced.proof, output));
        }
        errors
    };
    task.outputs.iter().enumerate().map(of_output).collect()
}

fn sample(survey: &Survey, inputs: usize) -> Sample {
    let rows: Vec<&[f64]> = survey.sample_rows().collect();
    let count = rows.len().min(Sample::MAX_ROWS);
    let drawn = (0..count).map(|index| rows[index * rows.len() / count].split_at(inputs));
    let (inputs, outputs) = drawn
        .map(|(inputs, outputs)| (inputs.to_vec(), outputs.to_vec()))
        .unzip();
    Sample { inputs, outputs }
}
