//! The decoder of the model file.

use crate::*;

/// The network's coordinates are the columns, with the logarithm taken of those on a log scale.
#[derive(Default)]
pub struct Model {
    /// For each column: the inputs, and then the outputs.
    pub names: Vec<String>,
    pub is_log: Vec<bool>,
    /// For each input, in the network's coordinates.
    pub domain: Vec<Interval>,
    pub centres: Vec<f64>,
    /// For each input that is a gap of the memory: its index, and that of the input it belongs to.
    pub gaps: Vec<(usize, usize)>,
    /// For each output, its bias and then its linear weights.
    pub linear: Vec<Vec<f64>>,
    /// For each neuron: its bias and then its weights, all times 8; and its read-outs.
    pub neurons: Vec<(Vec<f64>, Vec<f64>)>,
    pub activation_error: f64,
    pub constraints: Vec<String>,
}

pub fn decode(file: &[u8]) -> Result<Model> {
    // Of the steps and the error bounds, the checker confirms nothing but their size.
    let [_, shape, ins, outs, weights, texts, later @ ..] = &mut sections(file)?;
    let [steps, proof, bounds, _provenance, scales, memory, ..] = later;
    let [inputs, outputs] = [take(shape, 1)?[0], take(shape, 1)?[0]].map(usize::from);
    let (neurons, mut model) = (varint(shape)?, Model::default());
    let fits = (1..=12).contains(&inputs) && (1..=12).contains(&outputs) && neurons <= 4096;
    require(fits, "the shape is out of range")?;
    let activation_error = [1.28e-7, 9.0e-8].get(varint(shape)?);
    model.activation_error = *activation_error.ok_or("the activation is unknown")?;
    require(matches!(proof, [] | [1]), "the arithmetic is unknown")?;
    let fits = bounds.len() == proof.len() * 4 * outputs * (1 + inputs) && steps.len() % 7 == 0;
    require(fits, "the steps or the error bounds have the wrong size")?;

    let has_scales = !scales.is_empty();
    for (records, count) in [(&mut *ins, inputs), (&mut *outs, outputs)] {
        let logs = if has_scales { varint(scales)? } else { 0 };
        require(logs >> count == 0, "a log scale has no column")?;
        for is_log in (0..count).map(|k| logs >> k & 1 == 1) {
            let (name, _unit, _header) = (text(records)?, text(records)?, text(records)?);
            require(!model.names.contains(&name), "two columns share a name")?;
            model.names.push(name);
            model.is_log.push(is_log);
            if model.domain.len() < inputs {
                let (low, high) = (float(records)?, float(records)?);
                let (x, has_log) = (Interval { low, high }, low >= f32::MIN_POSITIVE.into());
                require(low < high && (has_log || !is_log), "a domain is invalid")?;
                model.domain.push(if is_log { x.ln() } else { x });
                model.centres.push(float(records)?);
            }
        }
    }
    let first_gap = inputs.saturating_sub(memory.len());
    for (gap, x) in (first_gap..).zip(memory.iter().map(|&x| usize::from(x))) {
        let is_linear = x < first_gap && !model.is_log[x] && !model.is_log[gap];
        let fits = is_linear && model.domain[gap].low == -model.domain[gap].high;
        require(fits, "a gap is invalid").map(|()| model.gaps.push((gap, x)))?;
    }
    let mut row = |count| -> Result<Vec<f64>> { (0..count).map(|_| float(weights)).collect() };
    for bias in row(outputs)? {
        model.linear.push([vec![bias], row(inputs)?].concat());
    }
    let neuron = |_| Ok((row(1 + inputs)?, row(outputs)?));
    model.neurons = (0..neurons).map(neuron).collect::<Result<_>>()?;
    while !texts.is_empty() {
        model.constraints.push(text(texts)?);
    }
    let left_over = [*shape, ins, outs, weights, scales].concat();
    require(left_over.is_empty(), "a section is too long").map(|()| model)
}

/// Checks the envelope, and gives the records of each known section at the index of its tag.
fn sections(file: &[u8]) -> Result<[&[u8]; 14]> {
    let is_model = file.len() >= 16 && file.starts_with(b"CELM");
    require(is_model, "it does not start with CELM")?;
    let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|k| file[at + k]));
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    let absorb = |crc: u32, &byte: &u8| (0..8).fold(crc ^ u32::from(byte), shift);
    let end = file.len() - 4;
    let crc = !file[..end].iter().fold(!0, absorb);
    require(word(4) == 1, "the format version is unknown")?;
    require(word(8) as usize == file.len(), "the length is wrong")?;
    require(word(end) == crc, "the CRC is wrong")?;

    let (rest, mut found) = (&mut &file[12..end], [None; 14]);
    while !rest.is_empty() {
        let (tag, required, length) = (varint(rest)?, take(rest, 1)?[0], varint(rest)?);
        let records = take(rest, length)?;
        let is_valid = match (tag, required) {
            (1..=9 | 12..=13, 0) | (1..=13, 1) => found[tag].replace(records).is_none(),
            _ => required == 0 && !(1..=13).contains(&tag),
        };
        require(is_valid, "a section is unknown, repeated or mismarked")?;
    }
    Ok(found.map(Option::unwrap_or_default))
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    Ok(bytes.split_off(..count).ok_or("a section is too short")?)
}

fn varint(bytes: &mut &[u8]) -> Result<usize> {
    let last = bytes.iter().take(4).position(|&byte| byte < 0x80);
    let digits = take(bytes, 1 + last.ok_or("an integer has no end")?)?.iter();
    Ok(digits.rfold(0, |value, &byte| value << 7 | usize::from(byte & 0x7F)))
}

fn text(bytes: &mut &[u8]) -> Result<String> {
    let length = varint(bytes)?;
    Ok(String::from_utf8(take(bytes, length)?.to_vec())?)
}

fn float(bytes: &mut &[u8]) -> Result<f64> {
    let value = f32::from_le_bytes(take(bytes, 4)?.try_into()?);
    require(value.is_finite(), "a number is not finite").map(|()| value.into())
}
