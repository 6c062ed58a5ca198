//! Each output's errors in its own units, and the warnings that they call for.

use super::survey::Survey;
use super::{OutputErrors, Warning, WarningKind};
use celm_base::number::about;
use celm_fit::attempt::Attempt;
use celm_fit::constrain::Task;
use celm_proof::outcome::Proof;

/// Constraints fight the data when they raise the error by this factor, held out and in training.
const FIGHT: f64 = 1.15;
/// A proof's cost in error is worth a word from this factor on.
const PAID: f64 = 1.01;
/// For each percent of those factors, a rise must also be this share of the output's spread.
const NEGLIGIBLE: f64 = 2e-4;
/// The share of an output's range that its rounding bound should stay under.
const ROUNDING_SHARE: f64 = 1e-3;

/// What is known of one output's fit, in its own units.
struct Account<'a> {
    errors: OutputErrors,
    unit: &'a str,
    spread: f64,
    range: f64,
    /// The held-out error and the training error, had nothing been spent on the proof.
    unspent: [f64; 2],
    /// The training error without the constraints.
    free: f64,
}

impl Account<'_> {
    fn rise(&self, from: f64, to: f64) -> String {
        let unit = if self.unit.is_empty() {
            String::new()
        } else {
            format!(" {}", self.unit)
        };
        format!(
            "the held-out error of `{}` from {} to {}{unit}",
            self.errors.output,
            about(from),
            about(to)
        )
    }

    fn is_marked(&self, from: f64, to: f64, factor: f64) -> bool {
        to > factor * from && to - from > 100.0 * (factor - 1.0) * NEGLIGIBLE * self.spread
    }

    /// `binding` has the texts of the binding constraints that name this output.
    fn fight(&self, binding: &[&str]) -> Option<Warning> {
        let [held_out, training] = self.unspent;
        let fights = self.is_marked(self.errors.unconstrained, held_out, FIGHT)
            && self.is_marked(self.free, training, FIGHT);
        (fights && !binding.is_empty()).then(|| Warning::new(
            WarningKind::ConstraintsFightData,
            format!(
                "the constraints fight the data: they raise {}. Check that the plant really obeys `{}`",
                self.rise(self.errors.unconstrained, self.errors.held_out),
                binding.join("` and `")
            ),
        ))
    }

    fn proof_cost(&self, means: &str) -> Option<Warning> {
        self.is_marked(self.unspent[0], self.errors.held_out, PAID).then(|| Warning::new(
            WarningKind::ProofCost,
            format!(
                "to keep the proof short, the fit used {means}. That raised {}, as estimated. A larger `time_limit_s` under [proof] may win it back",
                self.rise(self.unspent[0], self.errors.held_out)
            ),
        ))
    }

    fn rounding(&self, proof: &Proof, output: usize) -> Option<Warning> {
        let share = proof.error_bound.as_ref()?.values[output] / self.range;
        (share > ROUNDING_SHARE && self.range > 0.0).then(|| Warning::new(
            WarningKind::Rounding,
            format!(
                "the device's rounding of `{}` may reach {}% of its range in the data. A larger `ridge`, fewer neurons or a smaller offset would lower that",
                self.errors.output,
                about(100.0 * share)
            ),
        ))
    }
}

fn relaxation(task: &Task, proof: &Proof) -> Option<Warning> {
    let (written, relaxed) = (
        task.constraints.first()?.text(),
        &proof.constraints.first()?.text,
    );
    (task.tolerance > 0.0).then(|| Warning::new(
        WarningKind::Relaxed,
        format!(
            "`tolerance = {}` relaxes every bound, and the verdict is about the relaxed ones: `{written}` became `{relaxed}`",
            task.tolerance
        ),
    ))
}

/// The texts of the binding constraints that name an output.
fn binding<'a>(task: &'a Task, proof: &Proof, output: usize) -> Vec<&'a str> {
    let binding =
        task.constraints
            .iter()
            .zip(&proof.constraints)
            .filter(|(constraint, outcome)| {
                let mut named = constraint
                    .inequalities
                    .iter()
                    .flat_map(|inequality| inequality.derivatives());
                outcome.binding == Some(true) && named.any(|derivative| derivative.output == output)
            });
    binding.map(|(constraint, _)| constraint.text()).collect()
}

/// `free` has the unconstrained fit's mean squared training errors, in scaled units.
pub(super) fn account(
    task: &Task,
    survey: &Survey,
    attempt: &Attempt,
    free: &[f64],
    warnings: &mut Vec<Warning>,
) -> Vec<OutputErrors> {
    let Attempt {
        choice,
        held_out,
        sums,
        enforced,
        ..
    } = attempt;
    let training = sums.mean_squared_errors(&enforced.read_out);
    let before = sums.mean_squared_errors(
        enforced
            .before_purchase
            .as_ref()
            .unwrap_or(&enforced.read_out),
    );
    let means = match (choice.guided.signed, &enforced.before_purchase) {
        (true, _) => "weights of fixed sign",
        (false, Some(_)) => "a wider margin or a stiffer network",
        (false, None) => "fewer or gentler neurons",
    };
    warnings.extend(relaxation(task, &enforced.proof));
    let of_output = |output: usize| {
        let (column, spread) = (&task.outputs[output], task.scaling.output_scale[output]);
        let [low, high] = survey.ranges[task.inputs.len() + output];
        let rms = |squared: f64| spread * squared.sqrt();
        // The folds' fits were never proved, so they have not paid for any margin.
        let paid = (training[output] - before[output]).max(0.0);
        let account = Account {
            errors: OutputErrors {
                output: column.name.clone(),
                held_out: rms(held_out.constrained[output] + paid),
                held_out_worst: f64::NAN,
                unconstrained: rms(held_out.unconstrained[output]),
                linear: rms(held_out.linear[output]),
                training: rms(training[output]),
            },
            unit: &column.unit,
            spread,
            range: high - low,
            unspent: [held_out.constrained[output], before[output]]
                .map(|squared| rms(squared) / choice.forgone),
            free: rms(free[output]),
        };
        if enforced.proof.verdict.is_success() {
            warnings.extend(account.fight(&binding(task, &enforced.proof, output)));
            warnings.extend(account.proof_cost(means));
            warnings.extend(account.rounding(&enforced.proof, output));
        }
        account.errors
    };
    (0..task.outputs.len()).map(of_output).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn account(held_out: f64, unspent: f64) -> Account<'static> {
        Account {
            errors: OutputErrors {
                output: "p".to_owned(),
                held_out,
                held_out_worst: held_out,
                unconstrained: 10.0,
                linear: 40.0,
                training: held_out,
            },
            unit: "mbar",
            spread: 100.0,
            range: 400.0,
            unspent: [unspent; 2],
            free: 10.0,
        }
    }

    #[test]
    fn what_the_proof_cost_is_not_blamed_on_the_constraints() {
        let paid = account(15.0, 10.5);
        assert!(
            paid.proof_cost("a margin")
                .unwrap()
                .message
                .contains("`p` from 10.5 to 15 mbar")
        );
        assert!(paid.fight(&["p >= 0"]).is_none());

        let fought = account(15.0, 15.0);
        assert!(fought.proof_cost("a margin").is_none());
        assert!(
            fought
                .fight(&["p >= 0"])
                .unwrap()
                .message
                .contains("`p` from 10 to 15 mbar")
        );
    }
}
