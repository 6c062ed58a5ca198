//! Between a [`Model`] and its bytes. The schema and its checks are `elm-embedded`'s.

use super::{
    Column, ErrorBound, Model, Network, Neuron, Provenance, gap_owners, invalid, names,
    parse_constraint, scales,
};
use crate::constraint::Constraint;
use celm_base::error::Result;
use elm_embedded::check::Step;
use elm_embedded::format::{self, Input, Output, Scales, Section, Shape, tag};
use elm_embedded::{ARITHMETIC_REVISION, ModelFile};
use serde::Serialize;

/// What a proved model's file asserts.
pub(crate) struct Claim<'a> {
    pub constraints: &'a [Constraint],
    pub steps: &'a [Step],
    /// Each number is an f32.
    pub error_bound: &'a ErrorBound,
}

pub(super) fn encode(
    (inputs, outputs): (&[Column], &[Column]),
    network: &Network,
    constraints: &[Constraint],
    claim: Option<&Claim<'_>>,
    provenance: Option<&Provenance>,
) -> Result<Vec<u8>> {
    if scales(inputs, outputs) != network.scales {
        return Err(invalid(
            "the columns and the network disagree on the log scales",
        ));
    }
    for (Column { name, log, .. }, &[low, _]) in inputs.iter().zip(&network.domain) {
        if *log && low < f32::MIN_POSITIVE {
            return Err(invalid(format!(
                "`{name}` has a log scale, so its domain must be positive (1.2e-38 or more), but it starts at {low:?}"
            )));
        }
    }
    let ends = network.domain.iter().flatten().copied();
    if !network.weights().chain(ends).all(f32::is_finite) {
        return Err(invalid(
            "a weight or the domain is too large for f32; rescale the columns",
        ));
    }
    let owners = gap_owners(inputs).into_iter().map(|owner| owner as u8);
    let shape = Shape {
        inputs: inputs.len().try_into().map_err(invalid)?,
        outputs: outputs.len().try_into().map_err(invalid)?,
        neurons: network.neurons.len().try_into().map_err(invalid)?,
        activation: network.activation,
    };
    let inputs = inputs.iter().zip(&network.domain).zip(&network.centre);
    let inputs = inputs.map(
        |(
            (
                Column {
                    name, unit, header, ..
                },
                &[low, high],
            ),
            &centre,
        )| Input {
            name,
            unit,
            header,
            low,
            high,
            centre,
        },
    );
    let outputs = outputs.iter().map(
        |Column {
             name, unit, header, ..
         }| Output { name, unit, header },
    );

    let mut body = Vec::new();
    append(&mut body, tag::SHAPE, [shape])?;
    append(&mut body, tag::INPUTS, inputs)?;
    append(&mut body, tag::OUTPUTS, outputs)?;
    if network.scales != Scales::LINEAR {
        append(&mut body, tag::SCALES, [network.scales])?;
    }
    if owners.len() > 0 {
        append(&mut body, tag::MEMORY, owners)?;
    }
    append(&mut body, tag::WEIGHTS, network.weights())?;
    if claim.is_some() || !constraints.is_empty() {
        let texts = constraints.iter().map(Constraint::text);
        append(&mut body, tag::CONSTRAINTS, texts)?;
    }
    if let Some(claim) = claim {
        let ErrorBound { values, jacobian } = claim.error_bound;
        let bounds = values.iter().chain(jacobian.iter().flatten());
        append(&mut body, tag::STEPS, claim.steps)?;
        append(&mut body, tag::PROVED_REVISION, [ARITHMETIC_REVISION])?;
        append(
            &mut body,
            tag::ERROR_BOUNDS,
            bounds.map(|&bound| super::f32_above(bound)),
        )?;
    }
    if let Some(provenance) = provenance {
        append_provenance(&mut body, provenance)?;
    }
    envelope(format::MAGIC, &body)
}

/// `body` after a magic, the version and the length, and before the CRC.
pub fn envelope(magic: [u8; 4], body: &[u8]) -> Result<Vec<u8>> {
    let length = format::HEADER_LENGTH + body.len() + format::TRAILER_LENGTH;
    let length = u32::try_from(length).map_err(invalid)?;
    let mut bytes = [magic, format::VERSION.to_le_bytes(), length.to_le_bytes()].concat();
    bytes.extend(body);
    bytes.extend(format::checksum(&bytes).to_le_bytes());
    Ok(bytes)
}

fn append_provenance(body: &mut Vec<u8>, provenance: &Provenance) -> Result<()> {
    let record = format::Provenance {
        spec_sha256: &provenance.spec_sha256,
        data_sha256: &provenance.data_sha256,
        seed: provenance.seed,
        tool_version: &provenance.tool_version,
    };
    append(body, tag::PROVENANCE, [record])?;
    if let Some(run) = &provenance.run {
        append(body, tag::RUN, [run])?;
    }
    if let Some(parent_sha256) = &provenance.parent {
        let serial = provenance.serial.as_deref().unwrap_or_default();
        append(
            body,
            tag::TRIM,
            [format::Trim {
                parent_sha256,
                serial,
            }],
        )?;
    }
    Ok(())
}

fn append<T: Serialize>(
    body: &mut Vec<u8>,
    tag: u16,
    items: impl IntoIterator<Item = T>,
) -> Result<()> {
    let mut records = Vec::new();
    for item in items {
        records = postcard::to_extend(&item, records).map_err(invalid)?;
    }
    let section = Section {
        tag,
        required: !matches!(tag, tag::PROVENANCE | tag::RUN | tag::TRIM),
        records: &records,
    };
    *body = postcard::to_extend(&section, std::mem::take(body)).map_err(invalid)?;
    Ok(())
}

pub(super) fn decode(bytes: &[u8]) -> Result<Model> {
    let file = ModelFile::parse(bytes).map_err(invalid)?;
    let scales = file.scales();
    let mut inputs: Vec<_> = file
        .inputs()
        .enumerate()
        .map(|(k, x)| Column::new(x.name, x.unit, x.header).with_log(scales.is_log_input(k)))
        .collect();
    let measured = inputs.len() - file.gap_owners().count();
    for (gap, owner) in inputs[measured..].iter_mut().zip(file.gap_owners()) {
        gap.gap_of = Some(owner.into());
    }
    let outputs: Vec<_> = file
        .outputs()
        .enumerate()
        .map(|(i, y)| Column::new(y.name, y.unit, y.header).with_log(scales.is_log_output(i)))
        .collect();
    let all_names = [names(&inputs), names(&outputs)].concat();
    for (place, name) in all_names.iter().enumerate() {
        if all_names[..place].contains(name) {
            return Err(invalid(format!("two columns are named `{name}`")));
        }
    }
    let constraints = file.constraints().enumerate().map(|(place, text)| {
        let constraint = parse_constraint(text, &inputs, &outputs);
        constraint.map_err(|error| invalid(error).at(format!("stored constraint {}", place + 1)))
    });
    let constraints = constraints.collect::<Result<_>>()?;
    let proof = file.proved_revision().map(|revision| {
        let bounds: Vec<f64> = file.error_bounds().map(f64::from).collect();
        let (values, jacobian) = bounds.split_at(outputs.len());
        let jacobian = jacobian.chunks(inputs.len()).map(<[f64]>::to_vec).collect();
        (
            revision,
            ErrorBound {
                values: values.to_vec(),
                jacobian,
            },
        )
    });
    let network = decode_network(&file);
    Ok(Model {
        bytes: bytes.to_vec(),
        inputs,
        outputs,
        domain: network.user_domain(),
        network,
        constraints,
        steps: file.steps().collect(),
        proof,
        provenance: file.provenance().map(|record| Provenance {
            spec_sha256: record.spec_sha256.into(),
            data_sha256: record.data_sha256.into(),
            seed: record.seed,
            tool_version: record.tool_version.into(),
            run: file.run_column().map(String::from),
            parent: file.trim().map(|trim| trim.parent_sha256.into()),
            serial: (file.trim().map(|trim| trim.serial.into()))
                .filter(|serial: &String| !serial.is_empty()),
        }),
    })
}

/// The file's checks ensure that the weights are as many as its shape says.
fn decode_network(file: &ModelFile<'_>) -> Network {
    let shape = file.shape();
    let (inputs, outputs) = (usize::from(shape.inputs), usize::from(shape.outputs));
    let weights: Vec<f32> = file.weights().collect();
    let (output_bias, rest) = weights.split_at(outputs);
    let (linear, neurons) = rest.split_at(outputs * inputs);
    let neurons = neurons.chunks(1 + inputs + outputs).map(|numbers| Neuron {
        bias: numbers[0],
        weights: numbers[1..=inputs].to_vec(),
        read_out: numbers[1 + inputs..].to_vec(),
    });
    Network {
        domain: file.inputs().map(|x| [x.low, x.high]).collect(),
        scales: file.scales(),
        centre: file.inputs().map(|x| x.centre).collect(),
        activation: shape.activation,
        output_bias: output_bias.to_vec(),
        linear: linear.chunks(inputs).map(<[f32]>::to_vec).collect(),
        neurons: neurons.collect(),
    }
}
