//! One run of QEMU's STM32F405. Only a clean, timely exit with some output counts as success.

use super::{Tool, ensure};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsStr;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(5);

/// The emulator, set up for one firmware, with semihosting on.
pub struct Qemu {
    command: Command,
    name: String,
}

impl Qemu {
    /// Installs QEMU if it is missing. The USARTs are unconnected until `-serial` says otherwise.
    pub fn new(elf: &Path) -> Result<Self> {
        ensure(&[Tool::Qemu])?;
        let mut command = Command::new("qemu-system-arm");
        command.args(["-M", "netduinoplus2", "-nodefaults", "-display", "none"]);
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
        let name = self.name.clone();
        // Unlike pipes, files never fill up and stall the emulator.
        let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = self.into_command();
        command.stdout(stdout.try_clone()?);
        command.stderr(stderr.try_clone()?);
        let mut emulator = StopOnDrop(command.spawn().context("cannot start qemu-system-arm")?);

        let start = Instant::now();
        let status = loop {
            match emulator.0.try_wait()? {
                None if start.elapsed() < time_limit => std::thread::sleep(POLL),
                status => break status,
            }
        };
        drop(emulator);

        let (printed, complaints) = (contents(&mut stdout)?, contents(&mut stderr)?);
        let last_words = || format!("{}{}", tail(&printed), tail(&complaints));
        let Some(status) = status else {
            bail!(
                "firmware {name} hangs: it was stopped after {time_limit:?}{}",
                last_words()
            );
        };
        ensure!(
            status.success(),
            "firmware {name} failed ({status}){}",
            last_words()
        );
        ensure!(
            !printed.is_empty(),
            "firmware {name} printed nothing{}",
            last_words()
        );
        Ok(printed)
    }
}

struct StopOnDrop(Child);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        // Either fails only if the process has already ended.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn contents(file: &mut std::fs::File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The end of `bytes` on a line of its own, if it is text.
fn tail(bytes: &[u8]) -> String {
    const SHOWN: usize = 2000;
    match str::from_utf8(&bytes[bytes.len().saturating_sub(SHOWN)..]) {
        Ok(text) if !text.is_empty() && !text.contains('\0') => format!("\n{}", text.trim_end()),
        _ => String::new(),
    }
}
