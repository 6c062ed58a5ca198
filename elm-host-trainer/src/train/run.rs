//! The steps of training, in order.

use super::account::account;
use super::every_row::EveryRow;
use super::scaling::{self, scaled};
use super::survey::Survey;
use super::time_order::time_order;
use super::{Phase, Sample, Settings, TrainOptions, Training, Validation, folds};
use crate::data::Table;
use crate::spec::Spec;
use celm_base::error::Result;
use celm_fit::attempt::Setup;
use celm_fit::basis::Scaling;
use celm_fit::clock::{Clock, deadline};
use celm_fit::constrain::{self, Task};
use celm_fit::tune::{NormalEquations, Plan};
use celm_fit::{method, probes};
use celm_proof::model::{Column, Provenance, f32_above, f32_below};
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
    let task = task(spec, &table, &survey, scaling.clone(), seed)?;
    let rows = scaled(&scaling, survey.sample_rows());
    let (folds, is_grouped) = folds::deal(spec, &survey, rows, &mut rng, &mut warnings)?;

    let settings = &celm_fit::settings::Settings {
        model: spec.model.clone(),
        paper: spec.paper.clone(),
    };
    let every_row = EveryRow {
        table: &table,
        survey: &survey,
        scaling: &scaling,
        sample: &folds.rows,
    };
    let sum_every_row = |basis: &_| every_row.sums(basis);
    let overrides = method::overrides(settings);
    let pool = clock.time(Phase::HiddenLayer, || {
        method::draw_pool(settings, &folds.rows, &mut rng)
    });
    let plan = Plan::new(&folds, &pool, overrides, &mut rng);
    let setup = Setup {
        settings,
        task: &task,
        overrides,
        folds: &folds,
        every_row: (!survey.is_complete()).then_some(&sum_every_row),
        guide: probes::guide(&task, &folds.rows, seed),
        pool_sums: clock.time(Phase::Gram, || {
            NormalEquations::of_each(&pool, &plan.folds.parts())
        }),
        pool,
        plan,
    };
    let mut attempt = setup.best_attempt(&mut clock)?;

    let free = setup.unconstrained(&attempt);
    let breaches = constrain::breaches(&task, &free.basis, &free.read_out)?;
    for (outcome, breach) in attempt.enforced.proof.constraints.iter_mut().zip(breaches) {
        // A constraint also changes the fit by steering the choice of neurons.
        *outcome.binding.get_or_insert(false) |= breach.is_some();
        outcome.unconstrained = breach;
    }
    if spec.group.is_none() {
        let head = scaled(&scaling, survey.head.chunks_exact(survey.width()));
        warnings.extend(time_order(&head, &free.basis, &free.read_out));
    }
    Ok(Training {
        errors: account(&task, &survey, &attempt, &free.errors, &mut warnings),
        unconstrained: task.model(&free.basis, &free.read_out)?,
        validation: Validation {
            folds: folds.count(),
            rows: attempt.held_out.rows,
            group: spec.group.clone().filter(|_| is_grouped),
            meaningful: true,
            only_at_levels: Vec::new(),
        },
        ensemble: Vec::new(),
        test: None,
        accepted: None,
        limits: Vec::new(),
        settings: Settings {
            pool: setup.pool.neurons(),
            ridge: attempt.sums.usable_ridge(attempt.choice.guided.ridge),
            refined: attempt.choice.guided.refined,
            fixed_signs: attempt.choice.guided.signed,
            seed,
        },
        proof: attempt.enforced.proof,
        model: attempt.enforced.model,
        rounds: attempt.rounds,
        warnings,
        sample: sample(&survey, spec.inputs.len()),
        data: survey.summary,
        timings: clock.timings,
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
        .map(|(name, found)| {
            let unit = spec.units.get(name).map(String::as_str).or(found);
            let header = spec.columns.get(name).map_or("", String::as_str);
            Column::new(name, unit.unwrap_or_default(), header)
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
        conflict_is_evident: Default::default(),
        time_limit: spec.proof.time_limit,
        deadline: deadline(spec.proof.time_limit),
        provenance: Provenance::new(spec.sha256.clone(), survey.summary.sha256.clone(), seed),
    })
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
