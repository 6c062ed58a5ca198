//! Writes each target's seeds into `corpus/`, where libFuzzer starts from.

// The instrumented code calls into libFuzzer even here.
use libfuzzer_sys as _;

fn main() -> std::io::Result<()> {
    for target in celm_fuzz::TARGETS {
        let folder = std::path::Path::new("corpus").join(target.name);
        std::fs::create_dir_all(&folder)?;
        for (index, seed) in (target.seeds)().iter().enumerate() {
            std::fs::write(folder.join(format!("seed-{index}")), seed)?;
        }
    }
    Ok(())
}
