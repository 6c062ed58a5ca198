//! The device benchmark: modelled Cortex-M4 and M0+ cycles, flash and RAM, beside the baselines.

mod baselines;
mod contest;
mod costs;
mod gate;
mod integer;
mod measure;
mod tick;
mod timing;

use anyhow::Result;
use celm_harness::{Core, Tool, install, networks};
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
    /// Leave out f32 on the Cortex-M0+, which is slow to trace and has no target
    #[arg(long)]
    quick: bool,
}

pub fn run(args: &Args) -> Result<()> {
    install(&Tool::ALL)?;
    let example = networks::example()?;
    let tick = tick::measure(&example)?;
    let mut rows = contest::in_rust(&example)?;
    rows.extend(contest::in_c(Core::M4F, 300)?);
    rows.extend(contest::in_c(Core::M4F, 32)?);
    rows.extend(integer::run()?);
    costs::check(&example)?;
    if !args.quick {
        for row in contest::in_c(Core::M0Plus, 32)? {
            // Its time is that of the compiler's software floats.
            let is_gated = false;
            rows.push(Row { is_gated, ..row });
        }
    }
    let counts_of = |gated_only: bool| -> Counts {
        let rows = rows.iter().filter(|row| row.is_gated || !gated_only);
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
            "core": name(row.core),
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
    object["m0_unit"] = json!("modelled Cortex-M0+ cycles, worst case, if a key starts with m0_");
    println!("{object:#}");
}

fn name(core: Core) -> &'static str {
    match core {
        Core::M0Plus => "Cortex-M0+",
        Core::M4F => "Cortex-M4F",
    }
}

fn print_table(rows: &[Row], tick: u64) {
    let shown = |count: Option<u64>| count.map_or("-".into(), |count| count.to_string());
    println!("Modelled cycles, worst case, from a QEMU trace. Not measured on silicon.");
    for core in [Core::M4F, Core::M0Plus] {
        println!(
            "\n{:<40}  values  target  with Jacobian  target  flash B   RAM B  difference",
            name(core)
        );
        for row in rows.iter().filter(|row| row.core == core) {
            let (label, measured) = (&row.label, &row.measured);
            let (values, difference) = (measured.values.worst, measured.difference);
            let jacobian = shown(measured.jacobian.map(|cycles| cycles.worst));
            let [first, second] = row.keys.each_ref().map(|key| shown(gate::target(key)));
            let Memory { flash, ram } = measured.memory;
            println!(
                "{label:<40}{values:>8}{first:>8}{jacobian:>15}{second:>8}{flash:>9}{ram:>8}{difference:>12.1e}"
            );
        }
    }
    println!("\nNetworks have 3 inputs and 3 outputs.");
    println!("The difference is from `celm predict` in that format, as a fraction of each range.");
    println!("CMSIS-NN is not measured, as no package was found that holds its source.");
    println!("A control tick with 3 channels and 32 neurons, monitor included: {tick} cycles.");
}
