//! The warnings that a fit's errors call for. Each names the cause that the evidence points to.

use super::{OutputErrors, Warning, WarningKind};
use celm_base::number::{about, extent, percent};
use celm_fit::constrain::Task;
use celm_fit::fit::Fitted;
use celm_fit::tune::MOST_KEPT;
use celm_proof::outcome::Proof;

/// Constraints fight the data when they raise the error by this factor, held out and in training.
const FIGHT: f64 = 1.15;
/// The data is against a constraint only if the free fit's violation of it at the rows is at least
/// this share of the error that the constraints add, and of that fit's own. Where the plant is flat,
/// any fit slopes the wrong way by a part of its error.
const EXPLAINS: f64 = 0.3;
/// A proof's cost in error is worth a word from this factor on, and more neurons from this one.
const PAID: f64 = 1.01;
const STILL_GAINING: f64 = 1.1;
/// An error below this share of an output's spread is worth no word at all.
const NEGLIGIBLE: f64 = 1e-3;
/// A network follows a kink or a bound only roughly, so true constraints may add this share.
const APPROXIMATION: f64 = 0.02;
/// A fit is poor if it leaves this share of the spread; or this smaller share, and so many times
/// what a fit without the constraints leaves.
const POOR: f64 = 0.5;
const POOR_BESIDE_FREE: [f64; 2] = [0.1, 3.0];
/// The share of an output's range that its rounding bound should stay under.
const ROUNDING_SHARE: f64 = 1e-3;

/// What is known of one output's fit, in its own units.
struct Account<'a> {
    name: &'a str,
    unit: &'a str,
    spread: f64,
    /// The unit of a violation: the spread, unless the data is flat.
    scale: f64,
    range: f64,
    /// Whether `judged` is of held-out rows. With too few rows it repeats `training`.
    is_held_out: bool,
    /// The model's error, and that of the fit with no constraints.
    judged: [f64; 2],
    training: [f64; 2],
    /// The factor on the error that is the proof's cost.
    forgone: f64,
}

impl Account<'_> {
    fn error(&self) -> String {
        let kind = if self.is_held_out {
            "held-out"
        } else {
            "training"
        };
        format!("the {kind} error of `{}`", self.name)
    }

    fn size(&self, value: f64) -> String {
        format!("{} {}", about(value), self.unit)
            .trim_end()
            .to_owned()
    }

    /// `violated` has the constraints on this output, and by how much the free fit violates each
    /// at the rows.
    fn fight(&self, violated: &[(&str, f64)]) -> Option<Warning> {
        // With no held-out error, a fit to noise flatters the free fit.
        let excused = if self.is_held_out {
            APPROXIMATION
        } else {
            0.5 * POOR
        };
        let is_raised = |[own, free]: [f64; 2]| {
            let own = own / self.forgone;
            own > FIGHT * free && own > free + excused * self.spread
        };
        if !is_raised(self.judged) || !is_raised(self.training) || violated.is_empty() {
            return None;
        }
        let [own, free] = self.judged;
        let rise = format!(
            "{} from {} to {}",
            self.error(),
            about(free),
            self.size(own)
        );
        let added = ((own / self.forgone).powi(2) - free * free).sqrt();
        let is_cause =
            |(_, violation): &&(&str, f64)| violation * self.scale > EXPLAINS * (added + free);
        let causes: Vec<_> = violated
            .iter()
            .filter(is_cause)
            .map(|(text, _)| *text)
            .collect();
        Some(match causes[..] {
            [] => Warning::new(
                WarningKind::ProofCost,
                format!(
                    "the rows all but agree with the constraints, yet making the network obey them everywhere raised {rise}. A narrower [domain] or a larger `keep` under [model] may help"
                ),
            ),
            _ => Warning::new(
                WarningKind::ConstraintsFightData,
                format!(
                    "the constraints fight the data: they raise {rise}. Check that the plant really obeys `{}`",
                    causes.join("` and `")
                ),
            ),
        })
    }

    fn proof_cost(&self) -> Option<Warning> {
        let own = self.judged[0];
        (self.forgone > PAID && own > NEGLIGIBLE * self.spread).then(|| {
            let message = format!(
                "the network that validated best was too hard to prove, or lost too much to the exact constraints, so another took its place. That raised {} from about {} to {}. With many inputs, a larger `time_limit_s` under [proof] may win it back",
                self.error(), about(own / self.forgone), self.size(own)
            );
            Warning::new(WarningKind::ProofCost, message)
        })
    }

    fn neuron_cap(&self, last_gain: f64) -> Option<Warning> {
        (last_gain > STILL_GAINING && self.training[0] > NEGLIGIBLE * self.spread).then(|| {
            let message = format!(
                "{} was still falling when the network reached its default cap of {MOST_KEPT} neurons. For a closer fit, set `keep = {}` under [model]; the valve controller has room for only {MOST_KEPT}",
                self.error(), 2 * MOST_KEPT
            );
            Warning::new(WarningKind::NeuronCap, message)
        })
    }

    fn poor_fit(&self) -> Option<Warning> {
        let ([own, free], [share, factor]) = (self.judged, POOR_BESIDE_FREE);
        let is_poor =
            own > POOR * self.spread || (own > share * self.spread && own > factor * free);
        // A constant output has no spread to explain, and its rounding is no error.
        (is_poor && own > f64::from(f32::EPSILON) * self.range && self.range > 0.0).then(|| {
            let message = format!(
                "the fit is poor: {} is {}, beside a standard deviation of {} in the data. Look for faulty rows, a missing input or a wrong constraint",
                self.error(), self.size(own), about(self.spread)
            );
            Warning::new(WarningKind::PoorFit, message)
        })
    }

    fn rounding(&self, bound: f64) -> Option<Warning> {
        let share = bound / self.range;
        (share > ROUNDING_SHARE && self.range > 0.0).then(|| {
            let message = format!(
                "the device's rounding of `{}` may reach {} of its range in the data. A larger `ridge`, fewer neurons or a smaller offset would lower that",
                self.name, percent(share)
            );
            Warning::new(WarningKind::Rounding, message)
        })
    }
}

fn relaxation(task: &Task, proof: &Proof) -> Option<Warning> {
    let pairs = task.constraints.iter().zip(&proof.constraints);
    let relaxed = pairs.filter(|(_, outcome)| outcome.relaxed_by > 0.0);
    let changes: Vec<_> = relaxed
        .map(|(written, outcome)| format!("`{}` became `{}`", written.text(), outcome.text))
        .collect();
    let message = match changes.first()? {
        first if task.tolerance > 0.0 => format!(
            "`tolerance = {}` relaxes every bound, and the verdict is about the relaxed ones: {first}",
            task.tolerance
        ),
        _ => format!(
            "some constraints leave no room for the device's rounding, so the verdict is about relaxed ones: {}",
            changes.join("; ")
        ),
    };
    Some(Warning::new(WarningKind::Relaxed, message))
}

/// The text of each constraint that names an output, with the free fit's violation of it.
fn violated<'a>(task: &'a Task, fitted: &Fitted, output: usize) -> Vec<(&'a str, f64)> {
    let pairs = task.constraints.iter().zip(&fitted.violations);
    let own = pairs.filter(|(constraint, _)| {
        let mut named = constraint
            .inequalities
            .iter()
            .flat_map(|each| each.derivatives());
        named.any(|derivative| derivative.output == output)
    });
    own.map(|(constraint, &violation)| (constraint.text(), violation))
        .collect()
}

/// `errors` has each output's errors, and the unconstrained fit's training error.
pub(super) fn account(
    task: &Task,
    fitted: &Fitted,
    rows: &[&[f64]],
    errors: &[(OutputErrors, f64)],
    is_held_out: bool,
) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(relaxation(task, &fitted.proof));
    let Some(bound) = fitted
        .proof
        .error_bound
        .as_ref()
        .filter(|_| fitted.proof.verdict.is_success())
    else {
        return warnings;
    };
    warnings.extend(fitted.was_cut.then(|| {
        let message = "the time limit cut the search short, so this is the best model that was found and proved in time, and another run may give another. Raise `time_limit_s` under [proof] for the full search";
        Warning::new(WarningKind::TimeLimit, message)
    }));
    for (output, (errors, free)) in errors.iter().enumerate() {
        let values = || rows.iter().map(|row| row[task.inputs.len() + output]);
        let mean = values().sum::<f64>() / rows.len() as f64;
        let [low, high] = extent(values());
        let training = [errors.training, *free];
        let spread = (values().map(|y| (y - mean).powi(2)).sum::<f64>() / rows.len() as f64).sqrt();
        let account = Account {
            name: &errors.output,
            unit: &task.outputs[output].unit,
            spread,
            scale: if high > low {
                spread
            } else {
                task.scaling.output_scale[output]
            },
            range: high - low,
            is_held_out,
            judged: if is_held_out {
                [errors.held_out, errors.unconstrained]
            } else {
                training
            },
            training,
            forgone: fitted.forgone,
        };
        warnings.extend(account.poor_fit());
        warnings.extend(account.fight(&violated(task, fitted, output)));
        warnings.extend(account.proof_cost());
        let is_first = warnings
            .iter()
            .all(|warning| warning.kind != WarningKind::NeuronCap);
        warnings.extend(account.neuron_cap(fitted.last_gain).filter(|_| is_first));
        warnings.extend(account.rounding(bound.values[output]));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn account(forgone: f64) -> Account<'static> {
        Account {
            name: "p",
            unit: "mbar",
            spread: 100.0,
            scale: 100.0,
            range: 400.0,
            is_held_out: true,
            judged: [15.0, 10.0],
            training: [15.0, 10.0],
            forgone,
        }
    }

    #[test]
    fn a_violation_that_the_free_fits_own_error_explains_is_no_fight() {
        let kind = |violation| {
            account(1.0)
                .fight(&[("d(p, x) >= 0", violation)])
                .unwrap()
                .kind
        };
        // The free fit errs by a tenth of the spread.
        assert_eq!(kind(0.05), WarningKind::ProofCost);
        assert_eq!(kind(0.1), WarningKind::ConstraintsFightData);
    }

    #[test]
    fn what_the_proof_cost_is_not_blamed_on_the_constraints() {
        let paid = account(15.0 / 10.5);
        assert!(
            paid.proof_cost()
                .unwrap()
                .message
                .contains("`p` from about 10.5 to 15 mbar")
        );
        assert!(paid.fight(&[("p >= 0", 0.1)]).is_none());

        let fought = account(1.0);
        let unfounded = fought.fight(&[("p >= 0", 0.001)]).unwrap();
        assert_eq!(unfounded.kind, WarningKind::ProofCost);
        assert!(fought.proof_cost().is_none() && fought.fight(&[]).is_none());
        assert!(
            fought
                .fight(&[("p >= 0", 0.1)])
                .unwrap()
                .message
                .contains("`p` from 10 to 15 mbar")
        );
    }
}
