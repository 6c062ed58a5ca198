//! Trains on seeded problems with a known truth, beside straight lines through the rows.

use crate::summary::median;
use anyhow::{Result, ensure};
use celm_tests::laws::{Outcome, solve};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// The number of problems
    #[arg(long, default_value_t = 304, value_parser = clap::value_parser!(u64).range(1..))]
    problems: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    first: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let (start, mut outcomes) = (Instant::now(), Vec::new());
    for seed in (args.first..).take(args.problems as usize) {
        let outcome = solve(seed)?;
        let Outcome {
            description,
            error,
            lines,
            training,
        } = &outcome;
        if !outcome.is_proved()
            || outcome.blew_up()
            || outcome.doubts_the_law()
            || outcome.matches_lines() == Some(false)
        {
            let lines = lines.map_or(String::new(), |lines| format!(", lines {lines:.2e}"));
            println!(
                "{description}: {}, error {error:.2e}{lines}",
                training.proof.verdict
            );
        }
        outcomes.push(outcome);
    }
    let count = |is: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| is(outcome)).count();
    let (proved, blown) = (count(Outcome::is_proved), count(Outcome::blew_up));
    let (single, matched) = (
        count(|each| each.lines.is_some()),
        count(|each| each.matches_lines() == Some(true)),
    );
    let ratios = outcomes
        .iter()
        .filter_map(|each| Some(each.error / each.lines?.max(1e-6)));
    println!(
        "\n{} problems in {:.0} s: {proved} proved, {blown} blown up",
        outcomes.len(),
        start.elapsed().as_secs_f64()
    );
    println!(
        "{} warned that true constraints fight the data",
        count(Outcome::doubts_the_law)
    );
    if single > 0 {
        println!(
            "{matched} of {single} with one input match straight lines; the median ratio of errors is {:.2}",
            median(ratios)
        );
    }
    ensure!(
        proved == outcomes.len() && blown == 0 && 100 * matched >= 95 * single,
        "a target is missed"
    );
    Ok(())
}
