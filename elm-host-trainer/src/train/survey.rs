//! The first pass over the data: its ranges, an even sample, and the rows themselves while they fit.

use super::log::Log;
use crate::data::{Block, Place, Summary};
use crate::spec::Spec;
use celm_base::error::{Error, ErrorKind, Result};
use celm_base::number::exact;
use celm_proof::model::{f32_above, f32_below};

/// The most rows that neurons are chosen on. With ten times the parameters of the largest default
/// network in each fold, more would change its error by a fraction of a percent.
const SAMPLE_ROWS: usize = 32_768;
/// Rows are kept for the second pass up to this size. A larger file is read again.
const CACHE_BYTES: usize = 80 << 20;
/// Successive rows that are kept to tell whether the file is a log in time.
const HEAD_ROWS: usize = 4096;

/// The ranges that the spec gives, rounded outward as the model's will be.
pub(super) struct GivenDomain(Vec<(usize, [f64; 2])>);

impl GivenDomain {
    fn new(spec: &Spec) -> Self {
        let given = spec.domain.iter().enumerate().filter_map(|(input, range)| {
            range.map(|[low, high]| (input, [f32_below(low).into(), f32_above(high).into()]))
        });
        Self(given.collect())
    }

    /// The first input of a row that lies outside.
    pub fn outsider(&self, row: &[f64]) -> Option<usize> {
        let outside = self
            .0
            .iter()
            .find(|(input, [low, high])| row[*input] < *low || row[*input] > *high);
        outside.map(|(input, _)| *input)
    }
}

/// The rows that lie outside the given domain, and the first of them.
pub(super) struct Outside {
    pub rows: u64,
    pub place: Place,
    pub input: usize,
    pub value: f64,
}

/// Each row holds the inputs and then the outputs and any weight, in the user's units.
pub(super) struct Survey {
    pub summary: Summary,
    pub given: GivenDomain,
    pub outside: Option<Outside>,
    /// The number of rows inside the domain. All that follows is of those.
    pub rows: u64,
    pub ranges: Vec<[f64; 2]>,
    /// Row after row, in the file's order.
    pub sample: Vec<f64>,
    /// The place of each row of the sample.
    pub places: Vec<Place>,
    /// The place and the row of each output's least and greatest value.
    pub extremes: Vec<(Place, Vec<f64>)>,
    /// The place of the weight in a row, if there is one.
    weight: Option<usize>,
    /// The group of each row of the sample, or else its run, if there is either.
    pub groups: Vec<u64>,
    /// The first rows.
    pub head: Vec<f64>,
    /// The values of every block, outsiders included, unless they take too much memory.
    pub cache: Option<Vec<Vec<f64>>>,
}

impl Survey {
    pub fn read(spec: &Spec, log: &Log<'_>) -> Result<Self> {
        let measured = spec.inputs.len() + spec.outputs.len();
        let width = measured + usize::from(spec.weight.is_some());
        let mut survey = Self {
            summary: Summary::default(),
            given: GivenDomain::new(spec),
            outside: None,
            rows: 0,
            ranges: vec![[f64::INFINITY, f64::NEG_INFINITY]; width],
            sample: Vec::new(),
            places: Vec::new(),
            extremes: vec![Default::default(); 2 * spec.outputs.len()],
            weight: spec.weight.as_ref().map(|_| measured),
            groups: Vec::new(),
            head: Vec::new(),
            cache: Some(Vec::new()),
        };
        let (mut bytes, mut fault) = (0, None);
        survey.summary = log.read_batches(|blocks| {
            for block in &blocks {
                fault = fault.take().or_else(|| survey.wrong_sign(spec, block));
                survey.visit(block);
                bytes += size_of_val(block.values());
            }
            match &mut survey.cache {
                Some(cache) if bytes <= CACHE_BYTES => {
                    cache.extend(blocks.into_iter().map(Block::into_values))
                }
                cache => *cache = None,
            }
            Ok(())
        })?;
        if let Some(message) = fault {
            return Err(Error::new(ErrorKind::Data, message).at(&survey.summary.source));
        }
        let mut order: Vec<usize> = (0..survey.places.len()).collect();
        order.sort_unstable_by_key(|&slot| &survey.places[slot]);
        survey.places.sort_unstable();
        survey.sample = order
            .iter()
            .flat_map(|slot| &survey.sample[slot * width..][..width])
            .copied()
            .collect();
        survey.groups = order
            .iter()
            .filter_map(|&slot| survey.groups.get(slot))
            .copied()
            .collect();
        Ok(survey)
    }

    pub fn width(&self) -> usize {
        self.ranges.len()
    }

    pub fn sample_rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.sample.chunks_exact(self.width())
    }

    /// Whether the sample is all the rows.
    pub fn is_complete(&self) -> bool {
        self.rows <= SAMPLE_ROWS as u64
    }

    /// Whether a row lies inside the domain, and has any weight.
    pub fn uses(&self, row: &[f64]) -> bool {
        self.weight.is_none_or(|place| row[place] != 0.0) && self.given.outsider(row).is_none()
    }

    /// The first weight below zero, or value on a log scale that is not above it.
    fn wrong_sign(&self, spec: &Spec, block: &Block) -> Option<String> {
        let names = spec
            .inputs
            .iter()
            .chain(&spec.outputs)
            .chain(&spec.weight)
            .enumerate();
        let mut signed = names.filter(|(column, name)| {
            self.weight == Some(*column) || spec.log_scaled.contains(*name)
        });
        signed.find_map(|(column, name)| {
            let mut rows = block.rows().enumerate();
            let (index, row) = rows.find(|(_, row)| row[column] <= 0.0 && self.uses(row))?;
            let rule = match self.weight == Some(column) {
                true => "a weight must be 0 or more",
                false => "a log scale needs positive values\nhelp: remove the row, or the column's entry under [scale]",
            };
            Some(format!("{}: `{name}` is {}, but {rule}", block.place(index), exact(row[column])))
        })
    }

    /// Reservoir sampling.
    fn visit(&mut self, block: &Block) {
        let first_output = self.weight.unwrap_or(self.width()) - self.extremes.len() / 2;
        let width = self.width();
        for (index, row) in block.rows().enumerate() {
            if self.weight.is_some_and(|place| row[place] == 0.0) {
                continue;
            }
            let run = || block.runs().get(index).map(|&run| u64::from(run));
            let group = || block.groups().get(index).copied().or_else(run);
            if let Some(input) = self.given.outsider(row) {
                let first = || Outside {
                    rows: 0,
                    place: block.place(index),
                    input,
                    value: row[input],
                };
                self.outside.get_or_insert_with(first).rows += 1;
                continue;
            }
            for (column, (range, &value)) in self.ranges.iter_mut().zip(row).enumerate() {
                for (side, is_past) in [value < range[0], value > range[1]].into_iter().enumerate()
                {
                    if is_past {
                        range[side] = value;
                        let place = column
                            .checked_sub(first_output)
                            .map(|output| 2 * output + side);
                        if let Some(extreme) = place.and_then(|place| self.extremes.get_mut(place))
                        {
                            extreme.0 = block.place(index);
                            row.clone_into(&mut extreme.1);
                        }
                    }
                }
            }
            if self.places.len() < SAMPLE_ROWS {
                if self.places.len() < HEAD_ROWS {
                    self.head.extend_from_slice(row);
                }
                self.places.push(block.place(index));
                self.sample.extend_from_slice(row);
                self.groups.extend(group());
            } else if let slot @ ..SAMPLE_ROWS = scattered_up_to(self.rows) {
                self.places[slot] = block.place(index);
                self.sample[slot * width..][..width].copy_from_slice(row);
                if let Some(group) = group() {
                    self.groups[slot] = group;
                }
            }
            self.rows += 1;
        }
    }
}

/// A number from 0 to `row` that looks random: the SplitMix64 finaliser, scaled.
fn scattered_up_to(row: u64) -> usize {
    let mut bits = row.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((u128::from(bits ^ bits >> 31) * u128::from(row + 1)) >> 64) as usize
}
