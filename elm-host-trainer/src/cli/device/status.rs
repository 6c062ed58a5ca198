//! `celm device status`.

use crate::cli::Outcome;
use crate::cli::figures::table;
use crate::cli::terminal::{self, BAD, BOLD};
use elm_embedded::LoadError;
use elm_embedded::control::{Measurements, State, TICK_HZ};
use elm_embedded::link::{Health, Status};
use elm_embedded::rig::{Gains, ModelError, Range};
use elm_host_trainer::device::{Device, Rig};
use serde_json::json;
use std::process::ExitCode;

pub fn show(device: &mut Device, as_json: bool) -> Outcome {
    let status = device.status()?;
    let (health, measured) = (device.health()?, device.measurements()?);
    if as_json {
        terminal::print_json(&to_json(device, &status, &health, &measured))?;
    } else {
        terminal::print(&in_words(device, &status, &health, &measured))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn seconds_up(status: &Status) -> f64 {
    f64::from(status.tick) / f64::from(TICK_HZ)
}

fn in_words(device: &Device, status: &Status, health: &Health, measured: &Measurements) -> String {
    let (info, rig) = (device.info(), device.rig());
    let style = if matches!(status.state, State::Tripped(_)) {
        BAD
    } else {
        BOLD
    };
    let mut text = format!("state  {style}{}{style:#}", status.state);
    for (acts, label) in [
        (status.flags.saturated, ", saturated"),
        (status.flags.rate_limited, ", rate-limited"),
        (status.flags.clamped, ", outside the model's domain"),
    ] {
        text += if acts { label } else { "" };
    }
    text += &format!(
        "\nboard  {}up for {:.2} s{}\n",
        if info.simulated {
            "emulated, with a simulated segment; "
        } else {
            ""
        },
        seconds_up(status),
        if info.watchdog_reset {
            ", since a watchdog reset"
        } else {
            ""
        },
    );
    if let Some(crash) = &health.crash {
        text += &format!("crash  {BAD}{crash}{BAD:#}, before this boot\n");
    }
    if health.takes_uploads && !info.simulated {
        let source = if health.external_clock {
            "external"
        } else {
            "internal"
        };
        text += &format!("clock  {source}\n");
    }
    if let Err(cause) = info.rig {
        return text + &format!("rig    {cause}, so the valves stay off");
    }
    let model = match (info.model, device.model_hash()) {
        (Ok(model), Some(hash)) => format!("{hash} ({} neurons)", model.neurons),
        (Err(cause), _) if cause != ModelError::Load(LoadError::Erased) => {
            format!("refused: {cause}")
        }
        _ => "none: manual pressure only".to_owned(),
    };
    text += &format!("model  {model}\ngains  {}\n", gains(&rig.gains));
    for (index, input) in device.measured().iter().enumerate() {
        let (name, raw) = (input.name, measured.raw[index]);
        let value = reading(measured.values[index], input.valid, input.unit);
        text += &format!("input  {name} = {value}, raw {raw}\n");
    }
    text + "\n" + &channels(&rig, status)
}

pub fn gains(gains: &Gains) -> String {
    let Gains {
        kp,
        ki,
        lead,
        acceleration_lead,
        friction,
        ..
    } = gains;
    format!(
        "kp {kp}, ki {ki}, lead {lead}, acceleration_lead {acceleration_lead}, friction {friction}"
    )
}

/// Four digits across the range, whatever the unit.
fn to_scale(value: f32, range: Range, unit: &str) -> String {
    let decimals = (3.0 - (range.high - range.low).log10().floor()).clamp(0.0, 12.0) as usize;
    format!("{value:.decimals$} {unit}")
}

fn reading(value: f32, valid: Range, unit: &str) -> String {
    to_scale(value, valid, unit)
        + if valid.contains(value) {
            ""
        } else {
            " (out of range)"
        }
}

/// A line for each channel.
pub fn channels(rig: &Rig<'_>, status: &Status) -> String {
    let rows = rig.channels.iter().enumerate().map(|(index, channel)| {
        let length = |value| to_scale(value, channel.valid_lengths, rig.length_unit);
        vec![
            channel.length_name.to_owned(),
            status.raw[index].to_string(),
            reading(
                status.lengths[index],
                channel.valid_lengths,
                rig.length_unit,
            ),
            match status.state {
                State::Tracking => length(status.set_points[index]),
                _ => "-".to_owned(),
            },
            to_scale(
                status.pressures[index],
                channel.pressures,
                rig.pressure_unit,
            ),
        ]
    });
    table(&["channel", "raw", "value", "set-point", "command"], rows)
}

fn to_json(
    device: &Device,
    status: &Status,
    health: &Health,
    measured: &Measurements,
) -> serde_json::Value {
    let (info, rig) = (device.info(), device.rig());
    let (state, trip) = match status.state {
        State::Tripped(cause) => ("tripped".to_owned(), Some(cause.to_string())),
        State::Manual => ("manual".to_owned(), None),
        state => (state.to_string(), None),
    };
    let count = rig.channels.len();
    let inputs = device
        .measured()
        .into_iter()
        .zip(measured.raw)
        .zip(measured.values);
    let inputs =
        inputs.map(|((input, raw), value)| json!({"name": input.name, "raw": raw, "value": value}));
    json!({
        "state": state,
        "trip": trip,
        "flags": status.flags,
        "seconds": seconds_up(status),
        "simulated": info.simulated,
        "watchdog_reset": info.watchdog_reset,
        "crash": health.crash.as_ref().map(ToString::to_string),
        "external_clock": health.external_clock,
        "takes_uploads": health.takes_uploads,
        "rig_error": info.rig.err().map(|cause| cause.to_string()),
        "model_hash": device.model_hash(),
        "model_error": info.model.err().map(|cause| cause.to_string()),
        "gains": rig.gains,
        "channels": rig.channels.iter().map(|channel| channel.length_name).collect::<Vec<_>>(),
        "raw": status.raw[..count],
        "lengths": status.lengths[..count],
        "set_points": (status.state == State::Tracking).then(|| &status.set_points[..count]),
        "pressures": status.pressures[..count],
        "measured": inputs.collect::<Vec<_>>(),
    })
}
