//! The second pass: the sums of the chosen neurons over every row.

use super::coordinates::Coordinates;
use super::log::Log;
use super::survey::Survey;
use crate::data::Block;
use celm_base::error::Result;
use celm_fit::basis::HiddenLayer;
use celm_fit::tune::{NormalEquations, Rows};
use rayon::prelude::*;

/// The memory that blocks' sums may take while they wait to be added in order.
const WAITING_BYTES: usize = 16 << 20;

pub(super) struct EveryRow<'a> {
    pub log: &'a Log<'a>,
    pub survey: &'a Survey,
    pub coordinates: &'a Coordinates,
    pub sample: &'a Rows,
}

impl EveryRow<'_> {
    pub fn sums(&self, basis: &HiddenLayer) -> Result<NormalEquations> {
        let survey = self.survey;
        let of_block = |values: &Vec<f64>| {
            let used: Vec<_> = values
                .chunks_exact(survey.width())
                .filter(|row| survey.uses(row))
                .collect();
            NormalEquations::new(basis, &self.coordinates.rows(&used).0)
        };
        let mut total = NormalEquations::new(basis, &self.sample.select(&[]));
        let at_once = (WAITING_BYTES / size_of_val(total.gram.as_slice())).max(1);
        let mut add = |blocks: &[Vec<f64>]| {
            for blocks in blocks.chunks(at_once) {
                let parts: Vec<NormalEquations> = blocks.par_iter().map(of_block).collect();
                parts.iter().for_each(|part| total.add(part));
            }
        };
        if let Some(blocks) = &survey.cache {
            add(blocks);
        } else {
            self.log.read_batches(|blocks| {
                add(&Vec::from_iter(blocks.into_iter().map(Block::into_values)));
                Ok(())
            })?;
        }
        Ok(total)
    }
}
