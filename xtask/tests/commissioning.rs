//! The steps of `docs/commissioning.md`, with the real programs, against the emulated rig.
#![cfg(unix)]

use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");
const GUIDE: &str = include_str!("../../docs/commissioning.md");
const PATIENCE: Duration = Duration::from_secs(300);

struct Folder(tempfile::TempDir);

impl Folder {
    /// With `rig.toml` in it.
    fn new() -> Self {
        // Otherwise the tasks that these tests start would install them.
        celm_harness::require(&celm_harness::Tool::EMULATION).unwrap();
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("rig.toml", &folder.run("celm init --rig"));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    /// `line` as a user types it, with `$PORT` set to the emulated rig's.
    fn command(&self, line: &str) -> Command {
        let celm = Path::new(XTASK).with_file_name("celm");
        assert!(
            celm.exists(),
            "run `cargo xtask test`, which builds celm too"
        );
        let (program, arguments) = match line.strip_prefix("cargo xtask ") {
            Some(arguments) => (Path::new(XTASK), arguments),
            None => (celm.as_path(), line.strip_prefix("celm").unwrap()),
        };
        let mut command = Command::new(program);
        command.args(
            arguments
                .replace("$PORT", "out/emulated.port")
                .split_whitespace(),
        );
        command.current_dir(self.0.path()).stdout(Stdio::piped());
        command
    }

    fn attempt(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn run(&self, line: &str) -> String {
        let output = self.attempt(line);
        assert!(
            output.status.success(),
            "{line}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn documented(&self, line: &str) -> String {
        assert!(GUIDE.contains(line), "the guide lacks `{line}`");
        self.run(line)
    }

    fn start(&self, line: &str) -> Background {
        Background(self.command(line).spawn().unwrap())
    }

    /// Returns once the port is there.
    fn emulate(&self, line: &str) -> Background {
        let (mut emulator, mut port) = (self.start(line), String::new());
        BufReader::new(emulator.0.stdout.as_mut().unwrap())
            .read_line(&mut port)
            .unwrap();
        assert_eq!(port, "out/emulated.port\n");
        emulator
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.run("celm device --port $PORT status --json")).unwrap()
    }

    /// Starts an open-ended hold, and returns once it has logged some rows.
    fn hold(&self, log: &str) -> Background {
        let holder = self.start(&format!(
            "celm device --port $PORT pressure 300 300 300 --log {log}"
        ));
        wait_until(|| self.read(log).lines().count() > 20);
        holder
    }
}

struct Background(Child);

impl Background {
    fn interrupt(&mut self) -> Option<i32> {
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

fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// The RMS distance of the measured lengths from their set-points, over the last `ticks` of a log.
fn rms_error(log: &str, ticks: usize) -> f64 {
    assert!(
        log.starts_with("t,l1,l2,l3,p1,p2,p3,l1_set,l2_set,l3_set,") && log.lines().count() > ticks
    );
    let squares = log.lines().rev().take(ticks).flat_map(|line| {
        let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        [1, 2, 3].map(|column| (row[column] - row[column + 6]).powi(2))
    });
    (squares.sum::<f64>() / (3 * ticks) as f64).sqrt()
}

#[test]
fn from_no_model_to_tracking_with_only_documented_commands() {
    let folder = Folder::new();
    let emulator = folder.emulate("cargo xtask emulate --rig rig.toml --lockstep");
    assert!(
        folder
            .documented("celm device --port $PORT status")
            .contains("manual pressure only")
    );
    folder.documented("celm device --port $PORT pressure 200 400 200 --for 3");
    assert_eq!(
        folder
            .attempt("celm device --port $PORT move 0.24 0.24 0.24")
            .status
            .code(),
        Some(2)
    );
    folder.documented("celm device --port $PORT collect --out data.csv");
    assert_eq!(folder.read("data.csv").lines().count(), 1 + 625);
    drop(emulator);

    folder.documented("celm train data.toml");
    assert!(
        folder
            .documented("celm verify out/model.celm")
            .contains("proved")
    );
    let _emulator = folder.emulate("cargo xtask emulate out/model.celm --rig rig.toml --lockstep");
    let inspected: Value =
        serde_json::from_str(&folder.run("celm inspect out/model.celm --json")).unwrap();
    assert!(inspected["hash"].is_string() && folder.status()["model_hash"] == inspected["hash"]);

    folder.documented("celm device --port $PORT move 0.24 0.25 0.26 --for 20 --log move.csv");
    // By now creep has died away. The sensors' noise alone is about 1.1 mm.
    assert!(rms_error(&folder.read("move.csv"), 200) < 2e-3);
    let path = GUIDE
        .split("```csv\n")
        .nth(1)
        .and_then(|rest| rest.split("```").next());
    folder.write("path.csv", path.unwrap());
    folder.documented(
        "celm device --port $PORT move --trajectory path.csv --for 1 --log path-log.csv",
    );
    assert!(rms_error(&folder.read("path-log.csv"), 1000) < 3e-3);

    folder.write(
        "rig.toml",
        &folder.read("rig.toml").replace("lead = 0.7", "lead = 0.1"),
    );
    folder.documented("celm device --port $PORT tune --rig rig.toml --lead 0.3,0.7,1.2");
    assert!(folder.read("rig.toml").contains("\nlead = 0.7 "));
    assert_eq!(
        folder.documented("celm device --port $PORT stop"),
        "disabled\n"
    );
}

#[test]
fn ctrl_c_disables_a_killed_host_trips_and_reset_clears_it() {
    let folder = Folder::new();
    // A generous time-out, as this board runs by the wall clock and the machine may be busy.
    folder.write(
        "rig.toml",
        &folder
            .read("rig.toml")
            .replace("host_timeout = 1", "host_timeout = 3"),
    );
    let _emulator = folder.emulate("cargo xtask emulate --rig rig.toml");
    assert_eq!(folder.hold("first.csv").interrupt(), Some(0));
    assert_eq!(folder.status()["state"], "disabled");

    folder.hold("second.csv").0.kill().unwrap();
    // Asking is itself a sign of life, so it must be rare.
    wait_until(|| {
        std::thread::sleep(Duration::from_secs(5));
        folder.status()["trip"] == "the host fell silent"
    });
    assert_eq!(
        folder.documented("celm device --port $PORT reset"),
        "disabled\n"
    );
}

#[test]
fn a_trip_ends_a_command_with_its_cause() {
    let folder = Folder::new();
    let _emulator = folder.emulate("cargo xtask emulate --lockstep --fault emergency-stop --at 2");
    let output = folder.attempt("celm device --port $PORT pressure 300,300,300 --for 9");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("emergency stop"));
    assert_eq!(
        folder
            .attempt("celm device --port $PORT reset")
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn flash_hands_probe_rs_the_firmware_and_the_sector_but_never_a_bad_model() {
    let folder = Folder::new();
    folder.write("probe-rs", "#!/bin/sh\necho \"$@\" >> calls\n");
    let executable = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(folder.0.path().join("probe-rs"), executable).unwrap();
    let path = format!(
        "{}:{}",
        folder.0.path().display(),
        std::env::var("PATH").unwrap()
    );
    let flash = |line: &str| folder.command(line).env("PATH", &path).output().unwrap();

    folder.run("celm");
    folder.write(
        "other.toml",
        &folder.read("rig.toml").replace("\"mbar\"", "\"kPa\""),
    );
    let refused = flash("cargo xtask flash out/model.celm --rig other.toml --board stm32f405");
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("kPa"));
    assert_eq!(folder.read("calls"), "");

    let line = "cargo xtask flash out/model.celm --rig rig.toml --board nucleo-f446re";
    assert!(GUIDE.contains(line) && flash(line).status.success());
    let calls = folder.read("calls");
    let [_version, firmware, sector, reset] = calls.lines().collect::<Vec<_>>()[..] else {
        panic!("{calls}");
    };
    assert!(firmware.starts_with("download") && firmware.ends_with("/nucleo-f446re"));
    assert_eq!(reset, "reset --chip STM32F446RETx");
    let (options, file) = sector.split_once(" --chip STM32F446RETx ").unwrap();
    assert!(options.ends_with("--base-address 0x0800c000"));
    let (image, model) = (
        std::fs::read(file).unwrap(),
        std::fs::read(folder.0.path().join("out/model.celm")).unwrap(),
    );
    assert!(image.len() == 16 * 1024 && image.windows(model.len()).any(|bytes| bytes == model));
}
