//! Compilers for the programs in `boards/testing/c`.

use super::{Core, Tool, require, root};
use anyhow::Result;
use std::path::Path;
use std::process::Command;

const CORTEX_M4F: [&str; 3] = ["-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16"];
const MICROBIT: [&str; 3] = ["-mcpu=cortex-m0plus", "-mthumb", "-Wl,--defsym=microbit=1"];

/// arm-none-eabi-gcc, set to build `source` into `folder/program`, for QEMU.
pub fn for_stm32(source: &str, folder: &Path) -> Result<Command> {
    for_stm32_with(source, folder, "-mfloat-abi=hard")
}

/// The same with another float ABI, which a later flag cannot override: it picks the libraries.
pub fn for_stm32_with(source: &str, folder: &Path, float_abi: &str) -> Result<Command> {
    for_arm(source, folder, &[&CORTEX_M4F[..], &[float_abi]].concat())
}

/// The same for QEMU's machine with `core`.
pub fn for_core(core: Core, source: &str, folder: &Path) -> Result<Command> {
    match core {
        Core::M0Plus => for_arm(source, folder, &MICROBIT),
        Core::M4F => for_stm32(source, folder),
    }
}

fn for_arm(source: &str, folder: &Path, chip: &[&str]) -> Result<Command> {
    require(&[Tool::ArmGcc])?;
    let mut gcc = compiler("arm-none-eabi-gcc", [source, "stm32.c"], folder);
    gcc.args(chip)
        .arg("-T")
        .arg(root().join("boards/testing/c/stm32.ld"));
    gcc.args(["-nostartfiles", "--specs=nano.specs", "-lm"]);
    gcc.args([
        "-ffunction-sections",
        "-fdata-sections",
        "-Wl,--gc-sections",
    ]);
    Ok(gcc)
}

/// The same with the host's gcc, for the host.
pub fn for_host(source: &str, folder: &Path) -> Result<Command> {
    require(&[Tool::HostGcc])?;
    Ok(compiler("gcc", [source, "native.c"], folder))
}

fn compiler(name: &str, sources: [&str; 2], folder: &Path) -> Command {
    let mut gcc = Command::new(name);
    gcc.args(sources.map(|source| root().join("boards/testing/c").join(source)));
    gcc.arg("-I")
        .arg(folder)
        .arg("-o")
        .arg(folder.join("program"));
    gcc
}
