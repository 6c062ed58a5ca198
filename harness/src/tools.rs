//! Installs what is missing, or names the command that does.

use super::{TARGET, run};
use anyhow::{Result, bail};
use std::path::Path;
use std::process::{Command, Stdio};

/// Rust's targets with no FPU for which `elm-embedded` must build.
pub const SMALL_TARGETS: [&str; 2] = ["thumbv6m-none-eabi", "riscv32imc-unknown-none-elf"];
/// Where Debian puts Arduino's code for AVR boards.
pub const ARDUINO: &str = "/usr/share/arduino/hardware/arduino/avr";

/// Something that a task needs besides Rust itself.
#[derive(Clone, Copy, Debug)]
pub enum Tool {
    /// Rust's `core` for the Cortex-M4F.
    ThumbTarget,
    /// The same for each of [`SMALL_TARGETS`].
    SmallTargets,
    /// `qemu-system-arm`.
    Qemu,
    /// `arm-none-eabi-objdump`, `-size` and their kin.
    ArmBinutils,
    /// `arm-none-eabi-gcc`, with newlib.
    ArmGcc,
    /// The host's `gcc` and `g++`.
    HostGcc,
    /// `clang`.
    Clang,
    /// `avr-gcc` with its library, Arduino's code, and `simavr`.
    Avr,
    /// `cmake` and `make`.
    Cmake,
    /// `python3 -m pip`.
    Pip,
}

impl Tool {
    /// All that the tests need.
    pub const ALL: [Self; 10] = [
        Self::ThumbTarget,
        Self::SmallTargets,
        Self::Qemu,
        Self::ArmBinutils,
        Self::ArmGcc,
        Self::HostGcc,
        Self::Clang,
        Self::Avr,
        Self::Cmake,
        Self::Pip,
    ];

    /// What it takes to build a firmware in Rust and run it.
    pub const EMULATION: [Self; 2] = [Self::ThumbTarget, Self::Qemu];

    fn is_present(self) -> bool {
        let names_a_file = |answer: String| {
            let path = Path::new(answer.trim());
            path.is_absolute() && path.exists()
        };
        match self {
            Self::ThumbTarget | Self::SmallTargets => self.rust_targets().iter().all(|target| {
                ask(&["rustc", "--print", "target-libdir", "--target", target])
                    .is_some_and(names_a_file)
            }),
            Self::Qemu => ask(&["qemu-system-arm", "--version"]).is_some(),
            Self::ArmBinutils => ask(&["arm-none-eabi-objdump", "--version"]).is_some(),
            Self::ArmGcc => {
                ask(&["arm-none-eabi-gcc", "-print-file-name=libm.a"]).is_some_and(names_a_file)
            }
            Self::HostGcc => have(["gcc", "g++"]),
            Self::Clang => have(["clang"]),
            Self::Avr => {
                // It ends with a failure whatever it is asked.
                let simavr = Command::new("simavr").arg("--list-cores").output();
                have(["avr-gcc"]) && simavr.is_ok() && Path::new(ARDUINO).exists()
            }
            Self::Cmake => have(["cmake", "make"]),
            Self::Pip => ask(&["python3", "-m", "pip", "--version"]).is_some(),
        }
    }

    fn rust_targets(self) -> &'static [&'static str] {
        match self {
            Self::ThumbTarget => &[TARGET],
            Self::SmallTargets => &SMALL_TARGETS,
            _ => &[],
        }
    }

    fn debian_packages(self) -> &'static [&'static str] {
        match self {
            Self::ThumbTarget | Self::SmallTargets => &[],
            Self::Qemu => &["qemu-system-arm"],
            Self::ArmBinutils => &["binutils-arm-none-eabi"],
            Self::ArmGcc => &["gcc-arm-none-eabi", "libnewlib-arm-none-eabi"],
            Self::HostGcc => &["gcc", "g++", "libc6-dev"],
            Self::Clang => &["clang"],
            Self::Avr => &["gcc-avr", "avr-libc", "arduino-core-avr", "simavr"],
            Self::Cmake => &["cmake", "make"],
            Self::Pip => &["python3-pip"],
        }
    }
}

/// Fails if one of `tools` is missing, and names the command that installs it.
pub fn require(tools: &[Tool]) -> Result<()> {
    match tools.iter().find(|tool| !tool.is_present()) {
        None => Ok(()),
        Some(tool @ (Tool::ThumbTarget | Tool::SmallTargets)) => {
            let targets = tool.rust_targets().join(" ");
            bail!("Rust's {targets} target is missing. Run:\n  rustup target add {targets}")
        }
        Some(tool) => bail!(
            "{0} is missing. On Debian or Ubuntu, run:\n  sudo apt-get install {0}\n\
             Elsewhere, install the same programs and put them on PATH.",
            tool.debian_packages().join(" ")
        ),
    }
}

/// Installs those of `tools` that are missing, and says so. Only a task calls this, never a test.
pub fn install(tools: &[Tool]) -> Result<()> {
    // Failures are left to `require`, whose message says what to do.
    let mut packages: Vec<&str> = Vec::new();
    for tool in tools.iter().filter(|tool| !tool.is_present()) {
        packages.extend(tool.debian_packages());
        for target in tool.rust_targets() {
            eprintln!("Installing Rust's {target} target with rustup");
            let _ = run(Command::new("rustup").args(["target", "add", target]));
        }
    }
    if !packages.is_empty() {
        eprintln!("Installing with apt-get: {}", packages.join(" "));
        let _ = run(apt_get().arg("update"));
        let install = ["install", "--yes", "--no-install-recommends"];
        let _ = run(apt_get().args(install).args(&packages));
    }
    require(tools)
}

/// Installs one Python wheel into `folder`, without its dependencies.
pub fn install_wheel(requirement: &str, folder: &Path) -> Result<()> {
    require(&[Tool::Pip])?;
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--disable-pip-version-check"]);
    pip.args(["--quiet", "--no-deps", "--only-binary=:all:", "--upgrade"]);
    pip.args([requirement, "--target"]);
    run(pip.arg(folder).env("PIP_ROOT_USER_ACTION", "ignore"))
}

/// Never asks for a password, which would hang an unattended run.
fn apt_get() -> Command {
    let is_root = ask(&["id", "-u"]).is_some_and(|id| id.trim() == "0");
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    if !is_root {
        command.args(["--non-interactive", "env"]);
    }
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    command.args(["-o", "DPkg::Lock::Timeout=120"]);
    command
}

fn have<const N: usize>(programs: [&str; N]) -> bool {
    programs
        .iter()
        .all(|program| ask(&[program, "--version"]).is_some())
}

/// What a command prints, if it exists and succeeds.
fn ask(words: &[&str]) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    let answer = command.args(arguments).stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8_lossy(&answer.stdout).into_owned();
    answer.status.success().then_some(text)
}
