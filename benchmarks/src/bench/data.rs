//! The benchmark's files: a simulated log of any length, and the paper's robot setting.

use anyhow::Result;
use elm_host_trainer::example;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// The noise on each pressure, in mbar.
const NOISE: f64 = 10.0;

const SPEC: &str = r#"inputs = ["l1", "l2", "l3"]
outputs = ["p1", "p2", "p3"]
constraints = ["d(p1, l1) >= FLOOR", "d(p2, l2) >= FLOOR", "d(p3, l3) >= FLOOR"]
domain = { l1 = [0.16, 0.32], l2 = [0.16, 0.32], l3 = [0.16, 0.32] }
"#;

/// The pressures that hold three strains, each from 0 to 1. The slope along a bellows' own length
/// is least at mid-stroke, where it falls to 2,000 mbar/m.
fn pressures(strains: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|own| {
        let (strain, others) = (
            strains[own] - 0.5,
            strains[(own + 1) % 3] + strains[(own + 2) % 3],
        );
        400.0 + 320.0 * strain + 900.0 * strain.powi(3) + 80.0 * others * strains[own]
            - 60.0 * (2.0 * others).sin()
    })
}

/// Writes `rows` simulated rows, unless an earlier run has.
pub fn log(folder: &Path, name: &str, rows: u64, seed: u64) -> Result<PathBuf> {
    let path = folder.join(format!("{name}-{rows}.csv"));
    if path.exists() {
        return Ok(path);
    }
    eprintln!("writing {}", path.display());
    let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    writeln!(file, "l1,l2,l3,p1,p2,p3")?;
    for _ in 0..rows {
        let strains: [f64; 3] = rng.random();
        let [l1, l2, l3] = strains.map(|strain| 0.16 + 0.16 * strain);
        let [p1, p2, p3] = pressures(strains)
            .map(|pressure| pressure + NOISE * rng.sample::<f64, _>(StandardNormal));
        writeln!(file, "{l1:.6},{l2:.6},{l3:.6},{p1:.2},{p2:.2},{p3:.2}")?;
    }
    file.into_inner()?.persist(&path)?;
    Ok(path)
}

fn write(path: PathBuf, text: &str) -> Result<PathBuf> {
    std::fs::write(&path, text)?;
    Ok(path)
}

/// The defaults, with a floor on each slope that the log only just obeys.
pub fn log_spec(folder: &Path) -> Result<PathBuf> {
    write(folder.join("log.toml"), &SPEC.replace("FLOOR", "2000"))
}

/// The built-in segment under the paper's constraints, with `settings` added.
pub fn segment_spec(folder: &Path, name: &str, settings: &str) -> Result<PathBuf> {
    write(folder.join("segment.csv"), example::DATA)?;
    let text = format!(
        "data = \"segment.csv\"\ngroup = \"trial\"\n{}{settings}",
        SPEC.replace("FLOOR", "100")
    );
    write(folder.join(format!("{name}.toml")), &text)
}
