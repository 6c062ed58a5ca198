//! Proves a model afresh, from its file alone. Only this module marks a model as proved.

pub use crate::search::{LONGEST_WAIT, deadline_after};

use crate::cell::Outline;
use crate::constraint::{Constraint, is_one_to_one};
use crate::enclose::examine;
use crate::goal::Goal;
use crate::model::{Claim, ErrorBound, Model};
use crate::outcome::{ConstraintOutcome, Proof, Verdict};
use crate::rounding::Rounding;
use crate::rounding::online_check;
use crate::search::Examiner;
use crate::search::decide::{Decided, Decision, decide};
use celm_base::error::{Error, ErrorKind, Result};
use elm_embedded::format::MAX_CONSTRAINTS;
use std::time::{Duration, Instant};

/// What to prove, and for how long to try.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The constraints to prove. If there are none, the stored ones are proved.
    pub constraints: Vec<String>,
    /// Make a new model file, which holds the stored constraints and the given ones, all proved.
    pub renew: bool,
    /// With `renew`: drop the stored constraints.
    pub replace: bool,
    /// Past this the verdict is undecided.
    pub time_limit: Duration,
}

impl Default for VerifyOptions {
    fn default() -> Self {
        let time_limit = Duration::from_secs(60);
        Self {
            constraints: Vec::new(),
            renew: false,
            replace: false,
            time_limit,
        }
    }
}

/// The result of [`verify`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The verdicts.
    pub proof: Proof,
    /// With `renew`, and only on success: the model with those constraints, marked as proved.
    pub model: Option<Model>,
}

/// A model whose constraints, error bounds and on-line check were all proved in this process.
///
/// A [`Model`] can only claim a proof, as its file may have been edited.
#[derive(Clone, Debug)]
pub struct ProvedModel(Model);

impl ProvedModel {
    /// Proves afresh all that the file of `model` claims.
    ///
    /// # Errors
    /// If it claims no proof, or the claim does not stand. The message says which.
    pub fn check(model: &Model) -> Result<Self> {
        let why = match model.proved_revision() {
            None => "it has no proof yet".to_owned(),
            Some(revision) if !model.is_proved() => {
                format!("its proof covers another revision of the device's arithmetic ({revision})")
            }
            Some(_) => match verify(model, &VerifyOptions::default())?.proof.verdict {
                verdict if verdict.is_success() => return Ok(Self(model.clone())),
                verdict => format!("its file claims a proof, but the verdict is now {verdict}"),
            },
        };
        Err(Error::new(ErrorKind::Model, why))
    }
}

impl std::ops::Deref for ProvedModel {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.0
    }
}

impl From<ProvedModel> for Model {
    fn from(proved: ProvedModel) -> Self {
        proved.0
    }
}

/// Proves constraints of a model, trusting nothing that its file claims.
pub fn verify(model: &Model, options: &VerifyOptions) -> Result<Verification> {
    let with_stored = if options.renew {
        !options.replace
    } else {
        options.constraints.is_empty()
    };
    let mut constraints = if with_stored {
        model.constraints().to_vec()
    } else {
        Vec::new()
    };
    let stored = constraints.len();
    require_room_for(options.constraints.len())?;
    for text in &options.constraints {
        if constraints[..stored]
            .iter()
            .all(|known| known.text() != text)
        {
            constraints.push(model.parse_constraint(text)?);
        }
    }
    let deadline = deadline_after(options.time_limit);
    let (mut proof, renewed) = prove(model, &constraints, 0.0, deadline)?;
    if options.renew {
        return Ok(Verification {
            proof,
            model: renewed.map(Model::from),
        });
    }
    if with_stored && renewed.is_some_and(|renewed| overclaims(model, &renewed)) {
        proof.verdict = Verdict::Undecided;
        proof.reason = Some("the file's error bound or on-line check is not what the proof derives; `verify --out` renews them".into());
    }
    Ok(Verification { proof, model: None })
}

/// Whether a device that trusts `model`'s file would rely on more than has just been proved.
fn overclaims(model: &Model, renewed: &Model) -> bool {
    let numbers = |bound: &ErrorBound| [bound.values.clone(), bound.jacobian.concat()].concat();
    model
        .error_bound()
        .zip(renewed.error_bound())
        .is_some_and(|(stored, derived)| {
            let too_small = numbers(stored)
                .into_iter()
                .zip(numbers(derived))
                .any(|(stored, derived)| stored < derived);
            too_small || model.steps() != renewed.steps()
        })
}

fn require_room_for(constraints: usize) -> Result<()> {
    let message =
        format!("{constraints} constraints are past the limit of {MAX_CONSTRAINTS} constraints");
    (constraints <= MAX_CONSTRAINTS)
        .then_some(())
        .ok_or_else(|| Error::new(ErrorKind::Constraint, message))
}

fn require_width(constraint: &Constraint) -> Result<()> {
    if !constraint.is_exact_equality() {
        return Ok(());
    }
    let message = format!(
        "`{}` cannot be proved exactly, as the device rounds; give it a narrow band with \
         `within`, as in `y = 1 within 0.01`",
        constraint.text()
    );
    Err(Error::new(ErrorKind::Constraint, message))
}

/// Runs the three clauses on `candidate`'s network, with `safety` to spare on each constraint.
///
/// The file is written first and read back, so the proof is of the very bytes that it returns.
pub fn prove(
    candidate: &Model,
    constraints: &[Constraint],
    safety: f64,
    deadline: Instant,
) -> Result<(Proof, Option<ProvedModel>)> {
    let (proof, written) = run(candidate, constraints, safety, deadline, &examine)?;
    let proved = written.filter(|_| proof.verdict.is_success());
    Ok((proof, proved.map(ProvedModel)))
}

/// As [`prove`], with a cell test from elsewhere. Nothing vouches for that, so no model comes of it.
pub fn try_with(
    candidate: &Model,
    constraints: &[Constraint],
    safety: f64,
    deadline: Instant,
    examine: &Examiner,
) -> Result<Proof> {
    Ok(run(candidate, constraints, safety, deadline, examine)?.0)
}

fn run(
    candidate: &Model,
    constraints: &[Constraint],
    safety: f64,
    deadline: Instant,
    examine: &Examiner,
) -> Result<(Proof, Option<Model>)> {
    require_room_for(constraints.len())?;
    constraints.iter().try_for_each(require_width)?;
    let whole = candidate.network().wide_domain();
    let regions = constraints.iter().map(|constraint| {
        constraint.check_region(candidate.domain())?;
        constraint.region(&whole)
    });
    let outlines: Vec<_> = regions
        .map(|region| region.map(Outline::new))
        .collect::<Result<_>>()?;
    let domain = &candidate.network().domain;
    let rounding = Rounding::derive(candidate.network());
    let error_bound = rounding.as_ref().map(Rounding::error_bound);
    let mut steps = Vec::new();
    for ((constraint, outline), index) in constraints.iter().zip(&outlines).zip(0..=u8::MAX) {
        for inequality in &constraint.inequalities {
            steps.extend(online_check::steps(
                index,
                inequality,
                &outline.exact,
                candidate.network(),
            ));
        }
    }
    let claim = error_bound.as_ref().map(|error_bound| Claim {
        constraints,
        steps: &steps,
        error_bound,
    });
    let written = claim.map(|claim| candidate.claiming(&claim)).transpose()?;
    let written = written.filter(|model| {
        model.network() == candidate.network() && model.constraints() == constraints
    });
    let network = written.as_ref().unwrap_or(candidate).network();

    let margin = |inequality| {
        let needed = |rounding| online_check::margin(inequality, rounding, domain);
        rounding.as_ref().map_or(0.0, needed)
    };
    let inequalities = constraints
        .iter()
        .zip(&outlines)
        .flat_map(|(constraint, outline)| {
            constraint
                .inequalities
                .iter()
                .map(move |inequality| (inequality, outline))
        });
    let (goals, margins): (Vec<_>, Vec<_>) = inequalities
        .map(|(inequality, outline)| {
            let margin = margin(inequality);
            (
                (Goal::new(network, inequality, outline), margin + safety),
                margin,
            )
        })
        .unzip();
    let decided = decide(&goals, deadline, examine).into_iter().zip(margins);
    let mut decided = goals.iter().zip(decided);
    let outcomes = constraints.iter().map(|constraint| {
        let own = decided
            .by_ref()
            .take(constraint.inequalities.len())
            .enumerate();
        let decisions = own.map(|(index, ((goal, _), decided))| {
            candidate.in_user_units((constraint, index), goal, decided)
        });
        outcome(constraint, decisions.collect())
    });
    let mut outcomes: Vec<_> = outcomes.collect();
    if written.is_none() {
        for outcome in outcomes
            .iter_mut()
            .filter(|outcome| outcome.verdict == Verdict::Proved)
        {
            (outcome.verdict, outcome.reason) = (Verdict::Undecided, Some(OVERFLOW.into()));
        }
    }

    let any = |verdict| outcomes.iter().any(|outcome| outcome.verdict == verdict);
    let verdict = match () {
        () if any(Verdict::Refuted) => Verdict::Refuted,
        () if any(Verdict::Undecided) || written.is_none() => Verdict::Undecided,
        () if outcomes.is_empty() => Verdict::Unconstrained,
        () => Verdict::Proved,
    };
    let reason = outcomes
        .iter()
        .find_map(|outcome| outcome.reason.clone())
        .unwrap_or(OVERFLOW.into());
    let proof = Proof {
        verdict,
        neurons: network.neurons.len(),
        constraints: outcomes,
        error_bound,
        conflict: Vec::new(),
        reason: (verdict == Verdict::Undecided).then_some(reason),
        one_to_one: verdict == Verdict::Proved
            && is_one_to_one(constraints, network.inputs(), network.outputs()),
    };
    Ok((proof, written))
}

const OVERFLOW: &str = "the device's f32 arithmetic could overflow in this domain; rescale the columns or narrow the domain";
pub const OUT_OF_TIME: &str = "out of time; raise the time limit (`time_limit_s` under [proof]), keep fewer neurons, or narrow the region";

/// The worst of a constraint's inequalities, each with its rounding margin, speaks for it.
fn outcome(constraint: &Constraint, mut decisions: Vec<(Decided, f64)>) -> ConstraintOutcome {
    let cells = decisions.iter().map(|(decided, _)| decided.cells).sum();
    let rank = |decided: &Decided| match decided.decision {
        Decision::Fails { .. } => 0,
        Decision::Holds => 2,
        _ => 1,
    };
    decisions.sort_by(|(a, _), (b, _)| {
        rank(a)
            .cmp(&rank(b))
            .then(a.tightest.value.total_cmp(&b.tightest.value))
    });
    let (
        Decided {
            decision,
            tightest,
            closed,
            ..
        },
        margin,
    ) = decisions.swap_remove(0);
    let slack = tightest.value;
    let undecided = |reason: String| (Verdict::Undecided, None, Some(reason));
    let (verdict, failure, reason) = match decision {
        Decision::Holds => (Verdict::Proved, None, None),
        Decision::Fails { witness, violation } => {
            (Verdict::Refuted, Some((witness, violation)), None)
        }
        Decision::WithinMargin => undecided(format!(
            "it holds for the exact function, but by {slack:.2e}, and the device's rounding needs {margin:.2e}; loosen the bound by that much, or train with this constraint"
        )),
        Decision::Touches => undecided(format!(
            "the function comes within {:.2e} of the bound, too near for rounding to tell; loosen the bound a little, or train with this constraint",
            slack.abs()
        )),
        Decision::OutOfTime => undecided(OUT_OF_TIME.into()),
    };
    let (witness, violation) = failure.unzip();
    ConstraintOutcome {
        text: constraint.text().to_owned(),
        verdict,
        cells,
        relaxed_by: 0.0,
        binding: None,
        witness,
        violation,
        reason,
        near: tightest.point,
        slack,
        rounding_margin: margin,
        unconstrained: None,
        closed_cells: closed
            .iter()
            .map(|cell| cell.iter().map(|x| [x.low, x.high]).collect())
            .collect(),
    }
}
