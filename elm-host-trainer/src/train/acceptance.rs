//! Holds a run's errors against the limits of `[accept]`.

use super::{LimitOutcome, Training};
use crate::Verdict;
use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};

pub(super) fn judge(spec: &Spec, training: &mut Training) -> Result<()> {
    if spec.accept.is_empty() {
        return Ok(());
    }
    if training.proof.verdict == Verdict::Infeasible {
        training.accepted = Some(false);
        return Ok(());
    }
    let refuse = |message: String| Error::new(ErrorKind::Spec, message).at(&spec.name);
    if training.test.is_none() && !training.validation.meaningful {
        return Err(refuse(
            "there are too few rows for a held-out error, so [accept] needs a `test` file\n\
             help: add `test = \"FILE.csv\"` with other rows at the top of the spec, or remove [accept]"
                .into(),
        ));
    }
    for (name, limits) in &spec.accept {
        // A program may have changed the spec since it was checked.
        let output = spec.outputs.iter().position(|output| output == name);
        let output =
            output.ok_or_else(|| refuse(format!("`{name}` in [accept] is not an output")))?;
        let [rms, worst] = training.judged_errors(output);
        for (measure, limit, error) in [("rms", limits.rms, rms), ("worst", limits.worst, worst)] {
            training.limits.extend(limit.map(|limit| LimitOutcome {
                output: name.clone(),
                measure,
                limit,
                error,
                met: error <= limit,
            }));
        }
    }
    let limits = &training.limits;
    training.accepted = (!limits.is_empty()).then(|| limits.iter().all(|limit| limit.met));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Source;
    use crate::train::{TrainOptions, train};

    /// Judges a run whose held-out errors are 1, and 3 at worst.
    fn judged(limits: &str, edit: impl Fn(&mut Training)) -> Result<Option<bool>> {
        let parse = |rest: &str| {
            Spec::parse(
                &format!("inputs = ['x']\noutputs = ['y']\nmodel.neurons = 5\n{rest}"),
                ".",
            )
        };
        let options = TrainOptions {
            data: Some(Source::rows(
                &["x", "y"],
                (0..30).map(|x| [f64::from(x); 2]),
            )),
            ..TrainOptions::default()
        };
        let mut training = train(&parse("")?, &options)?;
        (
            training.errors[0].held_out,
            training.errors[0].held_out_worst,
        ) = (1.0, 3.0);
        edit(&mut training);
        judge(
            &parse(&format!("accept.y = {{ {limits} }}"))?,
            &mut training,
        )?;
        Ok(training.accepted)
    }

    #[test]
    fn each_limit_is_held_against_its_own_held_out_error() {
        for (limits, accepted) in [
            ("rms = 1, worst = 3", true),
            ("rms = 0.9, worst = 3", false),
            ("worst = 2.9", false),
        ] {
            assert_eq!(judged(limits, |_| ()).unwrap(), Some(accepted), "{limits}");
        }
        let unknown = judged("rms = 9", |training| training.errors[0].held_out = f64::NAN);
        assert_eq!(unknown.unwrap(), Some(false));
    }

    #[test]
    fn too_few_rows_need_a_test_file() {
        let error =
            judged("rms = 9", |training| training.validation.meaningful = false).unwrap_err();
        assert!(error.to_string().contains("needs a `test` file"));
    }
}
