//! The steps of `docs/commissioning.md`, with nothing but a copy of `celm` in an empty folder.
#![cfg(unix)]

mod folder;

use elm_embedded::rig::Gains;
use elm_host_trainer::device::RigFile;
use folder::{Folder, GUIDE, commands_of_the_steps, wait_until};
use serde_json::Value;
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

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

/// Runs `flash` with a folder as the NUCLEO's drive, and returns the image that it was given.
fn on_a_drive(folder: &Folder, flash: impl FnOnce(&str)) -> Vec<u8> {
    std::fs::create_dir(folder.path("drive")).unwrap();
    folder.write("drive/DETAILS.TXT", "");
    let (file, taken) = (folder.path("drive/celm.bin"), folder.path("taken.bin"));
    let st_link = std::thread::spawn(move || {
        wait_until(|| file.exists());
        std::fs::rename(file, taken).unwrap();
    });
    flash("--drive drive");
    st_link.join().unwrap();
    std::fs::read(folder.path("taken.bin")).unwrap()
}

#[test]
fn from_no_model_to_tracking_with_only_documented_commands() {
    assert!(!GUIDE.contains("cargo xtask") && GUIDE.contains("\ncelm emulate "));
    let folder = Folder::new();
    let image = on_a_drive(&folder, |drive| {
        let printed =
            folder.documented_with("celm flash --board nucleo-f446re --rig rig.toml", drive);
        assert!(printed.starts_with("Flashed"), "{printed}");
    });
    assert!(image.len() > 0x18000 && image[0xC000..].starts_with(b"CRIG"));

    let _emulator = folder.emulate("celm emulate --lockstep");
    let status = folder.documented("celm device --port $PORT status");
    assert!(status.contains("manual pressure only"));
    let calibrate = "celm device --port $PORT calibrate l1 0.16 0.30 --rig rig.toml";
    folder.documented_with(calibrate, "--readings 819 2730");
    assert!(
        folder
            .read("rig.toml")
            .contains("[[819.0, 0.16], [2730.0, 0.3]]    # two points")
    );
    folder.documented("celm device --port $PORT upload --rig rig.toml");
    folder.documented("celm device --port $PORT pressure 200 400 200 --for 3");
    assert_eq!(
        folder.documented("celm device --port $PORT reset"),
        "disabled\n"
    );
    assert!(
        folder
            .refusal("celm device --port $PORT move 0.24 0.24 0.24")
            .contains("upload MODEL")
    );
    folder.documented("celm device --port $PORT collect --out data.csv");
    assert_eq!(folder.read("data.csv").lines().count(), 1 + 625);

    folder.documented("celm train data.toml");
    folder.documented("celm device --port $PORT upload out/model.celm");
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
    folder.write(
        "rig.toml",
        &folder.read("rig.toml").replace("kp = 2 ", "kp = 0.1 "),
    );
    folder.documented("celm device --port $PORT tune --rig rig.toml");
    // The board has just restarted, so it has what it stored.
    let (status, tuned) = (
        folder.status(),
        RigFile::parse(&folder.read("rig.toml")).unwrap(),
    );
    assert!(status["seconds"].as_f64() < Some(1.0) && status["model_hash"] == inspected["hash"]);
    let stored: Gains = serde_json::from_value(status["gains"].clone()).unwrap();
    assert!(
        stored == tuned.rig().gains && stored.kp != 2.0,
        "{stored:?}"
    );
    assert_eq!(
        folder.documented("celm device --port $PORT stop"),
        "disabled\n"
    );
    for line in commands_of_the_steps() {
        assert!(
            folder.1.borrow().iter().any(|run| run == line),
            "`{line}` was not tried"
        );
    }
}

#[test]
fn calibrating_asks_twice_and_notices_a_sensor_that_has_not_moved() {
    let folder = Folder::new();
    let (_emulator, before) = (folder.emulate("celm emulate"), folder.read("rig.toml"));
    let mut command =
        folder.command("celm device --port $PORT calibrate l2 0.16 0.3 --rig rig.toml");
    let mut asking = command
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    asking.stdin.take().unwrap().write_all(b"\n\n").unwrap();
    let said = String::from_utf8(asking.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        said.contains("hold l2 at 0.3,") && said.contains("differ by less"),
        "{said}"
    );
    assert_eq!(folder.read("rig.toml"), before);
}

#[test]
fn an_emulator_takes_no_port_that_is_in_use_and_removes_its_own() {
    let folder = Folder::new();
    let mut emulator = folder.emulate("celm emulate");
    assert!(folder.refusal("celm emulate").contains("in use"));
    assert!(
        folder
            .refusal("celm emulate --port rig.toml")
            .contains("rig.toml")
    );
    assert!(folder.read("rig.toml").contains("[gains]"));
    assert_eq!(emulator.interrupt(), Some(0));
    assert!(folder.path("out/emulated.port").read_link().is_err());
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
    let _emulator = folder.emulate("celm emulate --rig rig.toml");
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
fn a_trip_ends_a_command_with_its_cause_in_either_emulator() {
    for program in ["celm", "cargo xtask"] {
        let folder = Folder::new();
        let _emulator = folder.emulate(&format!(
            "{program} emulate --lockstep --fault emergency-stop --at 2"
        ));
        let output = folder.attempt("celm device --port $PORT pressure 300,300,300 --for 9");
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("emergency stop"));
        let reset = folder.attempt("celm device --port $PORT reset");
        assert_eq!(reset.status.code(), Some(1));
    }
}

#[test]
fn flash_hands_probe_rs_the_firmware_and_the_sector_but_never_a_bad_model() {
    let folder = Folder::new();
    assert!(
        folder
            .refusal("celm flash --board stm32f405")
            .contains("cargo install probe-rs-tools")
    );
    folder.install_probe_rs();
    folder.run("celm");
    folder.write(
        "other.toml",
        &folder.read("rig.toml").replace("\"mbar\"", "\"kPa\""),
    );
    for program in ["celm", "cargo xtask"] {
        let refused = folder.attempt(&format!(
            "{program} flash out/model.celm --rig other.toml --board stm32f405"
        ));
        assert!(
            !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("kPa")
        );
    }
    assert!(
        folder
            .refusal("celm flash out/model.celm --board stm32f405")
            .contains("--rig")
    );
    assert_eq!(folder.read("calls"), "");

    let bytes = |name| std::fs::read(folder.path(name)).unwrap();
    // The address of each download, and all their bytes.
    let flash = |line: &str| {
        folder.write("calls", "");
        folder.write("downloads", "");
        folder.run(line);
        let calls = folder.read("calls");
        assert!(calls.ends_with("\nreset --chip STM32F405RGTx\n"), "{calls}");
        let addresses = calls
            .split("--base-address ")
            .skip(1)
            .map(|rest| &rest[..10]);
        (addresses.collect::<Vec<_>>().join(" "), bytes("downloads"))
    };
    let all = "flash out/model.celm --rig rig.toml --board stm32f405";
    folder.run(&format!("celm {all} --out image.bin"));
    let (image, model) = (bytes("image.bin"), bytes("out/model.celm"));
    let (second_slot, first_slot) = image[0x8000..0x10000].split_at(0x4000);
    assert!(first_slot.windows(model.len()).any(|bytes| bytes == model));
    assert!(second_slot.iter().all(|&byte| byte == 0xFF));
    assert!(flash(&format!("celm {all}")) == ("0x08000000".into(), image.clone()));

    let around_the_slots = [&image[..0x8000], &image[0x10000..]].concat();
    assert!(
        flash("celm flash --board stm32f405") == ("0x08000000 0x08010000".into(), around_the_slots)
    );

    let (addresses, elf_and_sector) = flash(&format!("cargo xtask {all}"));
    assert_eq!(addresses, "0x0800c000");
    assert!(elf_and_sector.starts_with(b"\x7fELF") && elf_and_sector.ends_with(first_slot));
}
