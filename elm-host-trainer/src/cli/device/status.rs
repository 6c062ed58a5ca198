//! `celm device status`.

use crate::cli::Outcome;
use crate::cli::figures::table;
use crate::cli::terminal::{self, BAD, BOLD};
use elm_embedded::LoadError;
use elm_embedded::control::{State, TICK_HZ};
use elm_embedded::link::Status;
use elm_embedded::rig::{Gains, ModelError, Range};
use elm_host_trainer::device::{Device, Rig};
use serde_json::json;
use std::process::ExitCode;

pub fn show(device: &mut Device, as_json: bool) -> Outcome {
    let status = device.status()?;
    if as_json {
        terminal::print_json(&to_json(device, &status))?;
    } else {
        terminal::print(&in_words(device, &status))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn seconds_up(status: &Status) -> f64 {
    f64::from(status.tick) / f64::from(TICK_HZ)
}

fn in_words(device: &Device, status: &Status) -> String {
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
    text + &format!(
        "model  {model}\ngains  {}\n\n{}",
        gains(&rig.gains),
        channels(&rig, status)
    )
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

/// A line for each channel.
pub fn channels(rig: &Rig<'_>, status: &Status) -> String {
    // Four digits across the range, whatever the unit.
    let to_scale = |value: f32, range: Range, unit: &str| {
        let decimals = (3.0 - (range.high - range.low).log10().floor()).clamp(0.0, 12.0) as usize;
        format!("{value:.decimals$} {unit}")
    };
    let rows = rig.channels.iter().enumerate().map(|(index, channel)| {
        let length = |value| to_scale(value, channel.valid_lengths, rig.length_unit);
        let is_valid = channel.valid_lengths.contains(status.lengths[index]);
        vec![
            channel.length_name.to_owned(),
            status.raw[index].to_string(),
            length(status.lengths[index]) + if is_valid { "" } else { " (out of range)" },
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
    table(&["channel", "raw", "length", "set-point", "pressure"], rows)
}

fn to_json(device: &Device, status: &Status) -> serde_json::Value {
    let (info, rig) = (device.info(), device.rig());
    let (state, trip) = match status.state {
        State::Tripped(cause) => ("tripped".to_owned(), Some(cause.to_string())),
        State::Manual => ("manual".to_owned(), None),
        state => (state.to_string(), None),
    };
    let count = rig.channels.len();
    json!({
        "state": state,
        "trip": trip,
        "flags": status.flags,
        "seconds": seconds_up(status),
        "simulated": info.simulated,
        "watchdog_reset": info.watchdog_reset,
        "rig_error": info.rig.err().map(|cause| cause.to_string()),
        "model_hash": device.model_hash(),
        "model_error": info.model.err().map(|cause| cause.to_string()),
        "gains": rig.gains,
        "channels": rig.channels.iter().map(|channel| channel.length_name).collect::<Vec<_>>(),
        "raw": status.raw[..count],
        "lengths": status.lengths[..count],
        "set_points": (status.state == State::Tracking).then(|| &status.set_points[..count]),
        "pressures": status.pressures[..count],
    })
}
