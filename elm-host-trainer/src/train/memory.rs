//! From `[memory]` to a spec whose inputs include the gaps of its play operators.

use super::log::{Gaps, Log};
use super::{Warning, WarningKind};
use crate::data::Table;
use crate::predict::History;
use crate::spec::{Plays, Spec};
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::number::exact;
use celm_proof::model::{Column, f32_above, f32_below, parse_constraint, push_gap};
use elm_embedded::format::grid_step;
use elm_embedded::memory::Memory;

/// The inputs with memory, each with its place, in the order of the inputs.
pub(super) fn of_inputs(spec: &Spec) -> impl Iterator<Item = (usize, &Plays)> {
    let inputs = spec.inputs.iter().enumerate();
    inputs.filter_map(|(input, name)| Some((input, spec.memory.get(name)?)))
}

/// The network's columns and domain, which grow by a gap for each play.
pub(super) struct Shape {
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
    /// In the user's units.
    pub domain: Vec<[f64; 2]>,
}

impl Shape {
    pub fn new(spec: &Spec, table: &Table, domain: Vec<[f64; 2]>) -> Self {
        let names = spec.inputs.iter().chain(&spec.outputs);
        let columns = names.zip(table.units()).map(|(name, found)| {
            let unit = spec.units.get(name).map(String::as_str).or(found);
            let header = spec.columns.get(name).map_or("", String::as_str);
            Column::new(name, unit.unwrap_or_default(), header)
                .with_log(spec.log_scaled.contains(name))
        });
        let mut inputs: Vec<Column> = columns.collect();
        let outputs = inputs.split_off(spec.inputs.len());
        Self {
            inputs,
            outputs,
            domain,
        }
    }

    /// As the model file will have it.
    pub fn stored_domain(&self) -> Vec<[f32; 2]> {
        let outward = |&[low, high]: &[f64; 2]| [f32_below(low), f32_above(high)];
        self.domain.iter().map(outward).collect()
    }

    /// Adds a play for each input and width, and gives the spec that has their gaps as inputs.
    pub fn add_plays(&mut self, spec: &Spec, plays: &[(usize, f64)]) -> Result<Spec> {
        let mut grown = spec.clone();
        for &(input, width) in plays {
            let [low, high] = self.stored_domain()[input];
            let allowed = [grid_step([low, high]), high - low];
            if !(allowed[0]..=allowed[1]).contains(&(width as f32)) {
                let ([least, most], name) =
                    (allowed.map(|end| exact(end.into())), &spec.inputs[input]);
                let message = format!(
                    "a width under [memory] is {}, but one of `{name}` must be from {least}, the device's step, to {most}, the width of its domain",
                    exact(width)
                );
                return Err(Error::new(ErrorKind::Spec, message).at(&spec.name));
            }
            let width = f64::from(width as f32);
            push_gap(&mut self.inputs, input);
            self.domain.push([-width, width]);
            grown
                .inputs
                .extend(self.inputs.last().map(|gap| gap.name.clone()));
            grown.domain.push(None);
        }
        for constraint in &mut grown.constraints {
            let parsed = parse_constraint(constraint.text(), &self.inputs, &self.outputs);
            *constraint = parsed.map_err(|error| error.at(&spec.name))?;
        }
        Ok(grown)
    }

    /// Refuses a play whose gap is the same in every row, as nothing can be learnt of it.
    pub fn require_moving_gaps(&self, spec: &Spec, ranges: &[[f64; 2]]) -> Result<()> {
        let mut gaps = self.inputs.iter().zip(ranges);
        let Some((gap, _)) = gaps.find(|(gap, [low, high])| gap.gap_of().is_some() && low == high)
        else {
            return Ok(());
        };
        let message = format!(
            "`{}` is the same in every row, so its effect cannot be learnt\n\
             help: give fewer or narrower widths under [memory], or \"auto\"",
            gap.name
        );
        Err(Error::new(ErrorKind::Spec, message).at(&spec.name))
    }
}

/// The table's rows, with a gap for each of the last inputs of `domain`, which belong to `owners`.
pub(super) fn log<'a>(
    spec: &Spec,
    table: &'a Table,
    domain: &[[f32; 2]],
    owners: &[usize],
) -> Log<'a> {
    let gaps = || {
        let memory = Memory::new(
            domain.iter().copied(),
            owners.iter().map(|&owner| owner as u8),
        );
        Gaps {
            history: History::new(memory.expect("the spec's inputs and gaps are within the limit")),
            measured: domain.len() - owners.len(),
        }
    };
    Log {
        table,
        memory: (!spec.memory.is_empty()).then(gaps),
    }
}

/// Says which inputs under `[memory]` got no play.
pub(super) fn unused(spec: &Spec, plays: &[(usize, f64)]) -> Vec<Warning> {
    let without =
        of_inputs(spec).filter(|(input, _)| plays.iter().all(|(owner, _)| owner != input));
    let warning = |(input, _): (usize, _)| {
        let name = &spec.inputs[input];
        let message = format!(
            "no play operator on `{name}` lowered the held-out error by a tenth, so the model has no memory of it. Its rows must be in time order, and go both up and down"
        );
        Warning::new(WarningKind::Memory, message)
    };
    without.map(warning).collect()
}
