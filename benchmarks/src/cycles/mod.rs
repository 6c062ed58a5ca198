//! The device benchmark: modelled Cortex-M4 cycles, flash and RAM, beside the baselines.

mod baselines;
mod contest;
mod gate;
mod measure;
mod tick;
mod timing;

use anyhow::Result;
use celm_harness::{Tool, install, networks};
use contest::Row;
use gate::Counts;
use serde_json::{Map, json};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Record these counts, as the ones that later runs may exceed by 3% at most
    #[arg(long)]
    record: bool,
}

pub fn run(args: &Args) -> Result<()> {
    install(&Tool::ALL)?;
    let example = networks::example()?;
    let tick = tick::measure(&example)?;
    let rows = contest::run(&example)?;
    let counts_of = |gated_only: bool| -> Counts {
        let rows = rows.iter().filter(|row| row.is_ours || !gated_only);
        rows.flat_map(Row::counts)
            .chain([("tick".to_owned(), tick)])
            .collect()
    };
    if args.json {
        print_json(&rows, counts_of(false));
    } else {
        print_table(&rows, tick);
    }
    if args.record {
        gate::record(&counts_of(true))?;
    }
    gate::check(&counts_of(true))
}

fn print_json(rows: &[Row], counts: Counts) {
    let mut object: Map<_, _> = counts
        .into_iter()
        .map(|(key, count)| (key, json!(count)))
        .collect();
    let rows = rows.iter().map(
        |Row {
             label, measured, ..
         }| {
            json!({
                "name": label,
                "values": measured.values.worst,
                "jacobian": measured.jacobian.map(|cycles| cycles.worst),
                "flash_bytes": measured.memory.flash,
                "ram_bytes": measured.memory.ram,
                "difference": measured.difference,
            })
        },
    );
    object.insert("contenders".into(), rows.collect());
    object.insert(
        "unit".into(),
        json!("modelled Cortex-M4 cycles, worst case"),
    );
    println!("{:#}", json!(object));
}

fn print_table(rows: &[Row], tick: u64) {
    let line = |[name, values, jacobian, flash, ram, difference]: [&str; 6]| {
        println!("{name:<40}{values:>8}{jacobian:>15}{flash:>9}{ram:>8}{difference:>12}");
    };
    println!(
        "Modelled Cortex-M4 cycles, worst case, from a QEMU trace. Not measured on silicon.\n"
    );
    line([
        "3 inputs, 3 outputs",
        "values",
        "with Jacobian",
        "flash B",
        "RAM B",
        "difference",
    ]);
    for Row {
        label, measured, ..
    } in rows
    {
        line([
            label,
            &measured.values.worst.to_string(),
            &measured
                .jacobian
                .map_or("-".into(), |cycles| cycles.worst.to_string()),
            &measured.memory.flash.to_string(),
            &measured.memory.ram.to_string(),
            &format!("{:.1e}", measured.difference),
        ]);
    }
    println!("\nThe difference is from `celm predict`, as a fraction of each result's range.");
    println!("A control tick with 3 channels and 32 neurons, monitor included: {tick} cycles.");
}
