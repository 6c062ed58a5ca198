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
use measure::Memory;
use serde_json::json;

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
    let contender = |row: &Row| {
        let measured = &row.measured;
        json!({
            "name": row.label,
            "values": measured.values.worst,
            "jacobian": measured.jacobian.map(|cycles| cycles.worst),
            "flash_bytes": measured.memory.flash,
            "ram_bytes": measured.memory.ram,
            "difference": measured.difference,
        })
    };
    let mut object = json!(counts);
    object["contenders"] = rows.iter().map(contender).collect();
    object["unit"] = json!("modelled Cortex-M4 cycles, worst case");
    println!("{object:#}");
}

fn print_table(rows: &[Row], tick: u64) {
    println!(
        "Modelled Cortex-M4 cycles, worst case, from a QEMU trace. Not measured on silicon.\n"
    );
    println!(
        "3 inputs, 3 outputs                       values  with Jacobian  flash B   RAM B  difference"
    );
    for row in rows {
        let (label, measured) = (&row.label, &row.measured);
        let (values, difference) = (measured.values.worst, measured.difference);
        let jacobian = measured.jacobian.map(|cycles| cycles.worst.to_string());
        let (jacobian, Memory { flash, ram }) = (jacobian.unwrap_or("-".into()), measured.memory);
        println!("{label:<40}{values:>8}{jacobian:>15}{flash:>9}{ram:>8}{difference:>12.1e}");
    }
    println!("\nThe difference is from `celm predict`, as a fraction of each result's range.");
    println!("A control tick with 3 channels and 32 neurons, monitor included: {tick} cycles.");
}
