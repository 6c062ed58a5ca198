//! The columns that a constraint can name, and how it spells them.

use super::lexer::quote_name;
use super::linear::Derivative;
use elm_embedded::format::Scales;

#[derive(Debug, PartialEq)]
pub(super) struct Names {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub scales: Scales,
    /// The last inputs are gaps, which belong to these inputs.
    pub gap_owners: Vec<usize>,
}

impl Names {
    pub fn is_gap(&self, input: usize) -> bool {
        input + self.gap_owners.len() >= self.inputs.len()
    }

    pub fn gaps_of(&self, input: usize) -> impl Iterator<Item = usize> + '_ {
        let first = self.inputs.len() - self.gap_owners.len();
        let gaps = (first..).zip(&self.gap_owners);
        gaps.filter_map(move |(gap, &owner)| (owner == input).then_some(gap))
    }

    /// `R`, or `log(R)` if it has a log scale and is not among `bare`.
    pub fn input(&self, input: usize, bare: Scales, spell: fn(&str) -> String) -> String {
        let is_log = self.scales.is_log_input(input) && !bare.is_log_input(input);
        in_log(spell(&self.inputs[input]), is_log)
    }

    /// Likewise for an output.
    pub fn output(&self, output: usize, bare: Scales, spell: fn(&str) -> String) -> String {
        let is_log = self.scales.is_log_output(output) && !bare.is_log_output(output);
        in_log(spell(&self.outputs[output]), is_log)
    }

    /// Text that reads as this output or derivative.
    pub fn derivative(&self, of: &Derivative, bare: Scales) -> String {
        let output = self.output(of.output, bare, quote_name);
        let along: Vec<_> = of
            .along()
            .map(|k| self.input(k, bare, quote_name))
            .collect();
        match along.is_empty() {
            true => output,
            false => format!("d({output}, {})", along.join(", ")),
        }
    }
}

fn in_log(name: String, is_log: bool) -> String {
    if is_log { format!("log({name})") } else { name }
}
