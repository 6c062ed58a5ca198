//! Checks a model file once, and then reads it in place.

use super::records::Records;
use super::{
    HEADER_LENGTH, Input, LoadError, MAGIC, MAX_CONSTRAINTS, MAX_INPUTS, MAX_NEURONS, MAX_OUTPUTS,
    Output, Provenance, Scales, Section, Shape, TRAILER_LENGTH, Trim, VERSION, checksum, grid_step,
    tag,
};
use crate::arithmetic::{ARITHMETIC_REVISION, Operation, Step};
use serde::Deserialize;

const KNOWN_TAGS: core::ops::RangeInclusive<u16> = tag::SHAPE..=tag::TRIM;

/// A model file that is intact and consistent. It need not be proved.
#[derive(Clone, Copy, Debug)]
pub struct ModelFile<'a> {
    bytes: &'a [u8],
    sections: &'a [u8],
    shape: Shape,
}

impl<'a> ModelFile<'a> {
    /// Checks `bytes`, which must be one whole file and nothing more.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let file = Self::parse_prefix(bytes)?;
        if file.bytes.len() < bytes.len() {
            return Err(LoadError::TrailingBytes);
        }
        Ok(file)
    }

    /// Checks the file at the start of `bytes`, such as a flash sector.
    pub fn parse_prefix(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let (bytes, sections) = open_envelope(bytes, MAGIC)?;
        check_section_list(sections)?;
        let shape = Records::new(find(sections, tag::SHAPE)).next();
        let shape = shape.ok_or(LoadError::BadSection(tag::SHAPE))?;
        let file = Self {
            bytes,
            sections,
            shape,
        };
        file.check_network()?;
        file.check_scales()?;
        file.check_memory()?;
        file.check_claims()?;
        Ok(file)
    }

    /// The whole file.
    #[must_use]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The size of the network.
    #[must_use]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The inputs, in order.
    pub fn inputs(&self) -> impl Iterator<Item = Input<'a>> + use<'a> {
        self.records(tag::INPUTS)
    }

    /// The outputs, in order.
    pub fn outputs(&self) -> impl Iterator<Item = Output<'a>> + use<'a> {
        self.records(tag::OUTPUTS)
    }

    /// Which inputs and outputs are on a log scale.
    #[must_use]
    pub fn scales(&self) -> Scales {
        self.records(tag::SCALES).next().unwrap_or_default()
    }

    /// For each gap, the input that it belongs to. The gaps are the last inputs.
    pub fn gap_owners(&self) -> impl Iterator<Item = u8> + Clone + use<'a> {
        find(self.sections, tag::MEMORY).iter().copied()
    }

    /// The header of the data column whose every change starts a run, if the file names one.
    #[must_use]
    pub fn run_column(&self) -> Option<&'a str> {
        self.records(tag::RUN).next()
    }

    /// What the model was trimmed from, if it was.
    #[must_use]
    pub fn trim(&self) -> Option<Trim<'a>> {
        self.records(tag::TRIM).next()
    }

    /// The weights, in the order that [`tag::WEIGHTS`] gives.
    pub fn weights(&self) -> impl Iterator<Item = f32> + use<'a> {
        self.records(tag::WEIGHTS)
    }

    /// The text of each constraint.
    pub fn constraints(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.records(tag::CONSTRAINTS)
    }

    /// The steps of the on-line check.
    pub fn steps(&self) -> impl Iterator<Item = Step> + use<'a> {
        self.records(tag::STEPS)
    }

    /// The revision of the arithmetic for which the model was proved, if it was.
    #[must_use]
    pub fn proved_revision(&self) -> Option<u16> {
        self.records(tag::PROVED_REVISION).next()
    }

    /// Whether the file records a proof for the arithmetic of this release.
    #[must_use]
    pub fn is_proved(&self) -> bool {
        self.proved_revision() == Some(ARITHMETIC_REVISION)
    }

    /// The error bounds, in the order that [`tag::ERROR_BOUNDS`] gives. An unproved model has none.
    pub fn error_bounds(&self) -> impl Iterator<Item = f32> + use<'a> {
        self.records(tag::ERROR_BOUNDS)
    }

    /// Where the model came from, if the file says.
    #[must_use]
    pub fn provenance(&self) -> Option<Provenance<'a>> {
        self.records(tag::PROVENANCE).next()
    }

    fn records<T: Deserialize<'a>>(&self, tag: u16) -> Records<'a, T> {
        Records::new(find(self.sections, tag))
    }

    fn require<T: Deserialize<'a>>(
        &self,
        tag: u16,
        count: usize,
        valid: impl FnMut(T) -> bool,
    ) -> Result<(), LoadError> {
        let found = self.records(tag).count_valid(valid);
        (found == Some(count))
            .then_some(())
            .ok_or(LoadError::BadSection(tag))
    }

    fn sizes(&self) -> (usize, usize, usize) {
        let Shape {
            inputs,
            outputs,
            neurons,
            ..
        } = self.shape;
        (inputs.into(), outputs.into(), neurons.into())
    }

    fn check_network(&self) -> Result<(), LoadError> {
        let (inputs, outputs, neurons) = self.sizes();
        self.require(tag::SHAPE, 1, |_: Shape| {
            (1..=MAX_INPUTS).contains(&inputs)
                && (1..=MAX_OUTPUTS).contains(&outputs)
                && neurons <= MAX_NEURONS
        })?;
        self.require(tag::INPUTS, inputs, |x: Input<'a>| {
            x.low < x.high && [x.low, x.high, x.centre].iter().all(|v| v.is_finite())
        })?;
        self.require(tag::OUTPUTS, outputs, |_: Output<'a>| true)?;
        let weights = outputs * (1 + inputs) + neurons * (1 + inputs + outputs);
        self.require(tag::WEIGHTS, weights, f32::is_finite)
    }

    fn check_scales(&self) -> Result<(), LoadError> {
        let (inputs, outputs, _) = self.sizes();
        let records = usize::from(self.scales() != Scales::LINEAR);
        self.require(tag::SCALES, records, |scales: Scales| {
            let has_logarithm =
                |(k, x): (usize, Input<'a>)| !scales.is_log_input(k) || x.low >= f32::MIN_POSITIVE;
            scales.inputs >> inputs == 0
                && scales.outputs >> outputs == 0
                && self.inputs().enumerate().all(has_logarithm)
        })
    }

    fn check_memory(&self) -> Result<(), LoadError> {
        let measured = self.sizes().0.saturating_sub(self.gap_owners().count());
        let mut gaps = self
            .inputs()
            .enumerate()
            .skip(measured)
            .zip(self.gap_owners());
        let is_valid = gaps.all(|((place, gap), owner)| {
            let (owner, scales) = (usize::from(owner), self.scales());
            self.inputs().take(measured).nth(owner).is_some_and(|x| {
                let (step, range) = (grid_step([x.low, x.high]), x.high - x.low);
                !(scales.is_log_input(owner) || scales.is_log_input(place))
                    && step.is_normal()
                    && range.is_finite()
                    && gap.low == -gap.high
                    && (step..=range).contains(&gap.high)
            })
        });
        is_valid
            .then_some(())
            .ok_or(LoadError::BadSection(tag::MEMORY))
    }

    fn check_claims(&self) -> Result<(), LoadError> {
        let (inputs, outputs, _) = self.sizes();
        let constraints = self.constraints().count().min(MAX_CONSTRAINTS);
        self.require(tag::CONSTRAINTS, constraints, |_: &str| true)?;

        let mut ended = true;
        self.require(tag::STEPS, self.steps().count(), |step: Step| {
            ended = step.operation == Operation::REQUIRE;
            step.operation.0 <= Operation::REQUIRE.0
                && usize::from(step.row) < if ended { constraints } else { outputs }
                && usize::from(step.column) < inputs
                && step.factor.is_finite()
        })?;
        if !ended {
            return Err(LoadError::BadSection(tag::STEPS));
        }

        let proofs = usize::from(self.proved_revision().is_some());
        self.require(tag::PROVED_REVISION, proofs, |_: u16| true)?;
        let bounds = proofs * outputs * (1 + inputs);
        self.require(tag::ERROR_BOUNDS, bounds, |bound: f32| {
            bound.is_finite() && bound >= 0.0
        })
    }
}

/// Checks magic, version, length and CRC. Returns the file, and its list of sections.
pub(crate) fn open_envelope(bytes: &[u8], magic: [u8; 4]) -> Result<(&[u8], &[u8]), LoadError> {
    let word = |at: usize| {
        let found = bytes.get(at..).and_then(<[u8]>::first_chunk);
        found
            .map(|word| u32::from_le_bytes(*word))
            .ok_or(LoadError::Truncated)
    };
    match word(0)? {
        u32::MAX => return Err(LoadError::Erased),
        found if found.to_le_bytes() != magic => return Err(LoadError::NotAModel),
        _ => {}
    }
    let version = word(4)?;
    if version != VERSION {
        return Err(LoadError::UnknownVersion(version));
    }
    let file = bytes.get(..word(8)? as usize).ok_or(LoadError::Truncated)?;
    let (covered, crc) = file
        .split_last_chunk::<TRAILER_LENGTH>()
        .ok_or(LoadError::Damaged)?;
    if checksum(covered) != u32::from_le_bytes(*crc) {
        return Err(LoadError::Damaged);
    }
    Ok((
        file,
        covered.get(HEADER_LENGTH..).ok_or(LoadError::Damaged)?,
    ))
}

fn check_section_list(sections: &[u8]) -> Result<(), LoadError> {
    let mut seen = 0u32;
    for Section { tag, required, .. } in Records::new(sections) {
        if KNOWN_TAGS.contains(&tag) {
            // An earlier reader would skip these, and run another function.
            let must_be_required = matches!(tag, tag::SCALES | tag::MEMORY);
            if seen & (1 << tag) != 0 || (must_be_required && !required) {
                return Err(LoadError::BadSection(tag));
            }
            seen |= 1 << tag;
        } else if required {
            return Err(LoadError::UnknownSection(tag));
        }
    }
    let count = Records::new(sections).count_valid(|_: Section<'_>| true);
    count.map(drop).ok_or(LoadError::BadSection(0))
}

/// The records of a section; none if it is absent.
fn find(sections: &[u8], tag: u16) -> &[u8] {
    let found = Records::<Section<'_>>::new(sections).find(|section| section.tag == tag);
    found.map_or(&[], |section| section.records)
}
