//! Help, colour, progress, closed pipes and Ctrl-C.

use crate::folder::{Folder, Run};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

#[test]
fn every_command_has_help_with_an_example_and_completions() {
    let folder = Folder::new();
    let commands = [
        "init",
        "train",
        "verify",
        "predict",
        "score",
        "inspect",
        "export",
        "import",
        "device",
        "emulate",
        "flash",
        "completions",
    ];
    for command in commands {
        folder
            .run(&format!("celm {command} --help"))
            .exits(0)
            .prints(&["Example"]);
    }
    folder
        .run("celm --help")
        .exits(0)
        .prints(&commands)
        .prints(&["Exit status"]);
    for shell in ["bash", "zsh", "fish"] {
        folder
            .run(&format!("celm completions {shell}"))
            .exits(0)
            .prints(&["jacobian"]);
    }
    folder.run("celm trian").refuses("train");
}

/// The late data makes the work long enough for a progress line.
const SLOW: &str = "(sleep 1; cat ramp.csv) | celm train spec.toml --data -";

#[test]
fn a_pipe_gets_neither_colour_nor_progress() {
    let folder = Folder::with_ramp();
    let piped = folder.run(&format!("export TERM=xterm; {SLOW}")).exits(0);
    assert!(!(piped.stdout + &piped.stderr).contains(['\x1b', '\r']));
}

/// The terminal is that of util-linux's `script`, which other systems lack.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_colour_and_progress() {
    let folder = Folder::with_ramp();
    folder
        .run(&format!("TERM=xterm script -qec '{SLOW}' typescript"))
        .exits(0)
        .prints(&["\x1b[", "reading the data..."]);
    let plain = folder
        .run("TERM=xterm NO_COLOR=1 script -qec 'celm train spec.toml' typescript")
        .exits(0);
    assert!(!plain.prints(&["proved"]).stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let folder = Folder::trained();
    for (command, status) in [
        ("predict out/model.celm ramp.csv --jacobian", 0),
        ("export out/model.celm --format c", 0),
        ("inspect out/model.celm", 0),
        ("completions bash", 0),
        ("--help", 0),
        ("train spec.toml --json", 0),
        ("verify out/model.celm --constraint 'y <= 1'", 1),
        ("train absent.toml", 2),
    ] {
        let closed = || std::io::pipe().unwrap().1;
        let mut shell = folder.shell(&format!("celm {command}"));
        Run::from(shell.stdout(closed()).stderr(closed()).output().unwrap()).exits(status);
    }
}

/// Signals as soon as the folder changes, which is while the files are being written.
#[test]
fn ctrl_c_leaves_the_earlier_files_or_the_new_ones() {
    let folder = Folder::trained();
    folder
        .run("celm train spec.toml --seed 1 --out new; cp -r out old")
        .exits(0);
    let (old, new) = (folder.files("old"), folder.files("new"));
    for waits_for_writing in [false, true, true, true] {
        folder.run("cp old/* out").exits(0);
        let mut killer = folder
            .shell("read pid; kill -INT $pid")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let changed = || folder.path("out").metadata().unwrap().modified().unwrap();
        let start = changed();
        let mut shell = folder.shell("exec celm train spec.toml --seed 1");
        let celm = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let mut celm = celm.unwrap();
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        while waits_for_writing && changed() == start && std::time::Instant::now() < deadline {
            std::thread::yield_now();
        }
        // It has not been waited for, so the id is still its own.
        std::io::Write::write_all(
            &mut killer.stdin.take().unwrap(),
            format!("{}\n", celm.id()).as_bytes(),
        )
        .unwrap();
        killer.wait().unwrap();
        let status = celm.wait().unwrap();
        assert!(
            matches!(status.code(), Some(0 | 130)) || status.signal() == Some(2),
            "{status}"
        );
        let left = folder.files("out");
        assert!(left.keys().eq(old.keys()), "{:?}", left.keys());
        let model = &left["model.celm"];
        assert!(*model == new["model.celm"] || (!waits_for_writing && left == old));
        assert!(left["report.html"].trim_ascii_end().ends_with(b"</html>"));
    }
}
