//! An empty folder in which commands run as a user types them.

use serde_json::Value;
use std::cell::RefCell;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub const XTASK: &str = env!("CARGO_BIN_EXE_xtask");
pub const GUIDE: &str = include_str!("../../../docs/commissioning.md");
const PATIENCE: Duration = Duration::from_secs(300);

/// The folder, and the guide's commands that have run in it.
pub struct Folder(pub tempfile::TempDir, pub RefCell<Vec<String>>);

impl Folder {
    /// With `rig.toml` in it, and `celm` as the only program in its `bin`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap(), RefCell::default());
        std::fs::create_dir(folder.path("bin")).unwrap();
        // A file that this process wrote could still be open in another test's child.
        let mut copy = Command::new("cp");
        copy.arg(Path::new(XTASK).with_file_name("celm"))
            .arg(folder.path("bin"));
        assert!(
            copy.status().unwrap().success(),
            "run `cargo xtask test`, which builds celm too"
        );
        folder.write("rig.toml", &folder.documented("celm init --rig"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A stand-in that records its arguments in `calls`, and appends each file to `downloads`.
    pub fn install_probe_rs(&self) {
        let script = "#!/bin/sh\necho \"$@\" >> calls\nfor last; do :; done\n\
                      [ $1 != download ] || /bin/cat \"$last\" >> downloads\n";
        self.write("bin/probe-rs", script);
        let executable = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(self.path("bin/probe-rs"), executable).unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// `line` as a user types it, with `$PORT` set to the emulated rig's.
    pub fn command(&self, line: &str) -> Command {
        let (mut command, arguments) = match line.strip_prefix("cargo xtask ") {
            Some(arguments) => {
                // Otherwise the task would install them.
                celm_harness::require(&celm_harness::Tool::EMULATION).unwrap();
                let mut xtask = Command::new(XTASK);
                let path = std::env::var("PATH").unwrap();
                xtask.env("PATH", format!("{}:{path}", self.path("bin").display()));
                (xtask, arguments)
            }
            None => {
                let mut celm = Command::new(self.path("bin/celm"));
                celm.env_clear().env("PATH", self.path("bin"));
                (celm, line.strip_prefix("celm").unwrap())
            }
        };
        command.args(
            arguments
                .replace("$PORT", "out/emulated.port")
                .split_whitespace(),
        );
        command.current_dir(self.0.path()).stdout(Stdio::piped());
        command
    }

    pub fn attempt(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    pub fn run(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert!(
            output.status.success(),
            "{line}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn documented(&self, line: &str) -> String {
        self.documented_with(line, "")
    }

    /// `extra` has the flags that stand in for hardware.
    pub fn documented_with(&self, line: &str, extra: &str) -> String {
        assert!(
            commands_of_the_steps().any(|known| known == line),
            "the guide lacks `{line}`"
        );
        self.1.borrow_mut().push(line.to_owned());
        self.run(&format!("{line} {extra}"))
    }

    pub fn refusal(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert_eq!(output.status.code(), Some(2), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn start(&self, line: &str) -> Background {
        Background(self.command(line).spawn().unwrap())
    }

    /// Returns once the port is there.
    pub fn emulate(&self, line: &str) -> Background {
        let (mut emulator, mut port) = (self.start(line), String::new());
        BufReader::new(emulator.0.stdout.as_mut().unwrap())
            .read_line(&mut port)
            .unwrap();
        assert_eq!(port, "out/emulated.port\n");
        emulator
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.run("celm device --port $PORT status --json")).unwrap()
    }

    /// Starts an open-ended hold, and returns once it has logged some rows.
    pub fn hold(&self, log: &str) -> Background {
        let holder = self.start(&format!(
            "celm device --port $PORT pressure 300 300 300 --log {log}"
        ));
        wait_until(|| self.read(log).lines().count() > 20);
        holder
    }
}

pub fn commands_of_the_steps() -> impl Iterator<Item = &'static str> {
    let steps = GUIDE[GUIDE.find("\n## 1.").unwrap()..].lines();
    let commands = steps.filter(|line| line.starts_with("celm "));
    commands.map(|line| line.split(['>', '#']).next().unwrap().trim_end())
}

pub struct Background(pub Child);

impl Background {
    pub fn interrupt(&mut self) -> Option<i32> {
        if self.0.try_wait().unwrap().is_none() {
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", self.0.id())])
                .status()
                .unwrap();
        }
        self.0.wait().unwrap().code()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.interrupt();
    }
}

pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(50));
    }
}
