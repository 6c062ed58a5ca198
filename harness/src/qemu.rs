//! One run of QEMU. Only a clean, timely exit with some output counts as success.

use super::{Tool, output, require};
use anyhow::{Context, Result, bail};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const PROGRAM: &str = "qemu-system-arm";
const POLL: Duration = Duration::from_millis(5);

/// A processor that QEMU emulates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    /// The micro:bit's Cortex-M0, which has the instructions of the M0+.
    M0Plus,
    /// The STM32F405's Cortex-M4 with its FPU.
    M4F,
}

/// The emulator, set up for one firmware, with semihosting on.
pub struct Qemu {
    command: Command,
    name: String,
}

impl Qemu {
    /// The STM32F405. Its USARTs are unconnected until `-serial` says otherwise.
    pub fn new(elf: &Path) -> Result<Self> {
        Self::with_core(Core::M4F, elf)
    }

    /// The machine that has `core`.
    pub fn with_core(core: Core, elf: &Path) -> Result<Self> {
        require(&[Tool::Qemu])?;
        let machine = match core {
            Core::M0Plus => "microbit",
            Core::M4F => "netduinoplus2",
        };
        let mut command = Command::new(PROGRAM);
        command.args(["-M", machine, "-nodefaults", "-display", "none"]);
        command.args(["-semihosting-config", "enable=on,target=native"]);
        command.arg("-kernel").arg(std::path::absolute(elf)?);
        command.stdin(Stdio::null());
        let name = elf.file_name().unwrap_or_default().display().to_string();
        Ok(Self { command, name })
    }

    /// Adds arguments for QEMU.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Puts the bytes of `file` at `address` before the firmware starts.
    pub fn load(self, file: &Path, address: u32) -> Self {
        let file = file.display().to_string().replace(',', ",,");
        let loader = format!("loader,file={file},addr={address:#x},force-raw=on");
        self.args(["-device", &loader])
    }

    /// Sets the folder in which the firmware opens files, and QEMU resolves relative paths.
    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// The bare command, for a run that lasts as long as the caller wants.
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs until the firmware exits, and returns what it wrote to stdout.
    ///
    /// It is an error if the firmware fails, outlasts `time_limit` or prints nothing.
    pub fn run(self, time_limit: Duration) -> Result<Vec<u8>> {
        Ok(self.finish(time_limit)?.0)
    }

    /// As [`Self::run`], but returns the address of each instruction that was executed.
    pub fn trace(self, time_limit: Duration) -> Result<Vec<u32>> {
        let help = output(Command::new(PROGRAM).arg("-help"))?;
        let one_at_a_time: &[&str] = if help.contains("one-insn-per-tb") {
            &["-accel", "tcg,one-insn-per-tb=on"]
        } else {
            &["-singlestep"]
        };
        let traced = self.args(one_at_a_time).args(["-d", "exec,nochain"]);
        Ok(traced.finish(time_limit)?.1)
    }

    fn finish(self, time_limit: Duration) -> Result<(Vec<u8>, Vec<u32>)> {
        let name = self.name.clone();
        let mut stdout = tempfile::tempfile()?;
        let mut command = self.into_command();
        command.stdout(stdout.try_clone()?).stderr(Stdio::piped());
        let mut emulator = Running(command.spawn().context("cannot start qemu-system-arm")?);
        let stderr = emulator.0.stderr.take().context("QEMU has no stderr")?;
        let log = std::thread::spawn(|| read_log(stderr));

        let start = Instant::now();
        let status = loop {
            match emulator.0.try_wait()? {
                None if start.elapsed() < time_limit => std::thread::sleep(POLL),
                status => break status,
            }
        };
        drop(emulator);

        let (trace, complaints) = log.join().ok().context("cannot read QEMU's log")??;
        let mut printed = Vec::new();
        stdout.rewind()?;
        stdout.read_to_end(&mut printed)?;
        let failure = match status {
            None => format!("hangs: it was stopped after {time_limit:?}"),
            Some(status) if !status.success() => format!("failed ({status})"),
            Some(_) if printed.is_empty() => "printed nothing".into(),
            Some(_) => return Ok((printed, trace)),
        };
        bail!(
            "firmware {name} {failure}{}{}",
            tail(&printed),
            tail(&complaints)
        )
    }
}

/// Splits QEMU's stderr into the instruction trace and everything else.
fn read_log(stderr: impl Read) -> Result<(Vec<u32>, Vec<u8>)> {
    let (mut trace, mut rest) = (Vec::new(), Vec::new());
    for line in BufReader::new(stderr).split(b'\n') {
        let line = line?;
        let text = String::from_utf8_lossy(&line);
        if text.starts_with("Trace ") {
            let address = text.split('/').nth(1).context("a malformed trace")?;
            trace.push(u32::from_str_radix(address, 16)?);
        } else if text.starts_with("Stopped execution") || text.starts_with("cpu_io_recompile") {
            // QEMU backed out of the last instruction, and will log it again.
            trace.pop();
        } else {
            rest.extend(line);
            rest.push(b'\n');
        }
    }
    Ok((trace, rest))
}

/// An emulator that ends with its owner.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if the process has already ended.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The end of `bytes` on a line of its own, if it is text.
fn tail(bytes: &[u8]) -> String {
    const SHOWN: usize = 2000;
    match str::from_utf8(&bytes[bytes.len().saturating_sub(SHOWN)..]) {
        Ok(text) if !text.is_empty() && !text.contains('\0') => format!("\n{}", text.trim_end()),
        _ => String::new(),
    }
}
