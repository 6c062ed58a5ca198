//! The control benchmark: the firmware in QEMU tracks the simulated segment, beside a PI baseline.

mod plots;
mod runs;

use anyhow::{Result, ensure};
use celm_harness::{Tool, install, models};
use elm_embedded::rig::Gains;
use elm_host_trainer::Model;
use elm_host_trainer::device::{RIG_TEMPLATE, RigFile};
use runs::Run;
use serde_json::json;
use std::path::PathBuf;

/// The most that our error may be, as a share of the baseline's.
const TARGET: f64 = 0.5;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The model to use [default: the built-in example, trained now]
    #[arg(long)]
    model: Option<PathBuf>,
    /// The rig file, for other gains [default: what `celm init --rig` prints]
    #[arg(long)]
    rig: Option<PathBuf>,
    /// Draw the plots of docs/control.md into this folder
    #[arg(long, value_name = "FOLDER")]
    plots: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    install(&Tool::EMULATION)?;
    let rig = args
        .rig
        .as_ref()
        .map_or_else(|| RigFile::parse(RIG_TEMPLATE), RigFile::load)?;
    let model = match &args.model {
        Some(path) => Model::load(path)?,
        None => models::example()?,
    };
    let (image, gains) = (rig.image(Some(&model))?, rig.rig().gains);
    let mut rows = vec![("PI baseline", runs::baseline())];
    for (label, gains) in stages(gains) {
        rows.push((label, runs::in_firmware(&image, gains)?));
    }
    let linear = runs::in_firmware(&rig.image(Some(&models::linear()?))?, gains)?;
    rows.push(("The same, with a linear model", linear));
    let [(_, baseline), .., (_, ours), (_, linear)] = rows.as_slice() else {
        unreachable!("there are seven rows");
    };
    let steps = [
        ("PI baseline, raw step", runs::baseline_step()),
        ("Ours, raw step", runs::step_in_firmware(&image, false)?),
        ("Ours, smooth move", runs::step_in_firmware(&image, true)?),
    ];

    if let Some(folder) = &args.plots {
        plots::draw(folder, ours, baseline, &steps)?;
    }
    if args.json {
        let stage = |(name, run): &(&str, Run)| json!({"name": name, "rms_error_m": run.rms_error(), "valve_travel_mbar_per_s": run.valve_travel()});
        let step = |(name, run): &(&str, Run)| {
            let step = run.step();
            json!({"name": name, "settling_s": step.settling, "overshoot_m": step.overshoot, "coupling_m": step.coupling})
        };
        let object = json!({
            "rms_error_m": ours.rms_error(),
            "pi_only_rms_error_m": baseline.rms_error(),
            "linear_model_rms_error_m": linear.rms_error(),
            "controllers": rows.iter().map(stage).collect::<Vec<_>>(),
            "steps": steps.iter().map(step).collect::<Vec<_>>(),
            "model_hash": model.hash(),
        });
        println!("{object:#}");
    } else {
        print_tables(&rows, &steps, model.neurons());
    }
    require_target(ours, baseline)
}

/// The controller, built up a part at a time.
fn stages(all: Gains) -> [(&'static str, Gains); 5] {
    let up_to = |stage: usize| {
        let from = |first: usize, gain: f32| if stage >= first { gain } else { 0.0 };
        Gains {
            lead: from(1, all.lead),
            sensor_lag: from(2, all.sensor_lag),
            friction: from(3, all.friction),
            acceleration_lead: from(4, all.acceleration_lead),
            ..all
        }
    };
    [
        ("Feed-forward, PI through the Jacobian", up_to(0)),
        ("+ lead on the set-point's rate", up_to(1)),
        ("+ reference lagged like the sensor", up_to(2)),
        ("+ friction compensation", up_to(3)),
        ("+ lead on its acceleration", up_to(4)),
    ]
}

fn require_target(ours: &Run, baseline: &Run) -> Result<()> {
    let share = ours.rms_error() / baseline.rms_error();
    ensure!(
        share <= TARGET,
        "the error is {share:.2} of the baseline's, over the target of {TARGET}"
    );
    Ok(())
}

fn print_tables(rows: &[(&str, Run)], steps: &[(&str, Run)], neurons: usize) {
    println!("A simulated segment, under firmware in QEMU with a model of {neurons} neurons.");
    println!("The baseline runs on the host, with the same plant and noise.\n");
    println!("Tracking, from 10 to 70 s                 RMS error, mm  valve travel, mbar/s");
    for (label, run) in rows {
        let (error, travel) = (1e3 * run.rms_error(), run.valve_travel());
        println!("{label:<40}{error:>15.2}{travel:>22.0}");
    }
    println!("\nA 20 mm step of l1            within 2 mm, s  overshoot, mm   others' error, mm");
    for (label, run) in steps {
        let step = run.step();
        let (overshoot, coupling) = (1e3 * step.overshoot, 1e3 * step.coupling);
        println!(
            "{label:<26}{:>18.2}{overshoot:>15.1}{coupling:>20.1}",
            step.settling
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_firmware_halves_the_error_of_the_baseline() {
        let rig = RigFile::parse(RIG_TEMPLATE).unwrap();
        let image = rig.image(Some(&models::example().unwrap())).unwrap();
        let baseline = runs::baseline();
        // A broken plant or baseline would make the target easy.
        assert!(
            (6.8e-3..7.6e-3).contains(&baseline.rms_error()),
            "{}",
            baseline.rms_error()
        );
        require_target(
            &runs::in_firmware(&image, rig.rig().gains).unwrap(),
            &baseline,
        )
        .unwrap();
        let bare = runs::in_firmware(&image, stages(rig.rig().gains)[0].1).unwrap();
        assert!(require_target(&bare, &baseline).is_err());
    }
}
