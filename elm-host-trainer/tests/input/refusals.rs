//! Bad input, limits and a failing disk end in status 2 with the cause, and lose no earlier model.

use crate::folder::{Folder, RAMP_SPEC, Run};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

/// 1 GiB of memory and 5 s of processor time, which a busy machine does not use up.
const CAPS: &str = "ulimit -v 1048576; ulimit -t 5; export RAYON_NUM_THREADS=2";

fn names(prefix: &str, count: usize) -> String {
    format!(
        "{:?}",
        (0..count)
            .map(|index| format!("{prefix}{index}"))
            .collect::<Vec<_>>()
    )
}

fn with_constraints(list: &str) -> String {
    RAMP_SPEC.replace("'d(y, x) >= 0.5'", list)
}

#[test]
fn each_limit_is_refused_at_once_by_name() {
    let folder = Folder::trained();
    let before = folder.files("out");
    let nested = |depth| format!("{}y{} >= 0", "(".repeat(depth), ")".repeat(depth));
    for (spec, limit) in [
        (
            format!("inputs = {}\noutputs = ['y']", names("x", 13)),
            "12 inputs",
        ),
        (
            format!("inputs = ['x']\noutputs = {}", names("y", 50_000)),
            "12 outputs",
        ),
        (RAMP_SPEC.replace("20", "4097"), "4,096 neurons"),
        (
            RAMP_SPEC.replace("20", "1_000_000_000_000"),
            "4,096 neurons",
        ),
        (
            with_constraints(&format!("'d(y{}) >= 0'", ", x".repeat(9))),
            "order 8",
        ),
        (
            with_constraints(&"'y >= 0',".repeat(257)),
            "256 constraints",
        ),
        (
            RAMP_SPEC.to_owned() + &"#".repeat(1 << 20),
            "1 MiB for a spec",
        ),
        (with_constraints(&format!("'{}'", nested(65))), "64 levels"),
        (
            with_constraints(&format!("'{}'", nested(400_000))),
            "64 levels",
        ),
        (with_constraints(&"[".repeat(400_000)), "64 levels"),
    ] {
        folder.write("big.toml", spec);
        let run = folder
            .run(&format!("{CAPS}; celm train big.toml"))
            .refuses("limit")
            .remarks(limit);
        assert!(run.stderr.len() < 1000, "{limit}");
    }
    folder.write(
        "long.csv",
        format!(
            "x,y,note\n{}1,2,{}\n",
            "1,2,\n".repeat(400_000),
            "n".repeat(1 << 20)
        ),
    );
    std::fs::File::create(folder.path("zeros"))
        .unwrap()
        .set_len(4 << 30)
        .unwrap();
    for (command, limit) in [
        (
            "celm train spec.toml --data long.csv",
            "line 400002 is longer than the limit of 1 MiB per data line",
        ),
        ("celm train spec.toml --data zeros", "1 MiB per data line"),
        (
            "(echo x,y; yes 1 | tr -d '\\n') | celm train spec.toml --data -",
            "1 MiB per data line",
        ),
        ("celm train zeros", "1 MiB for a spec"),
        ("celm inspect zeros", "zeros"),
        ("celm import zeros --out out/model.celm", "zeros"),
        (
            "celm verify out/model.celm $(yes -- '--constraint y>=-1' | head -n 257)",
            "256 constraints",
        ),
    ] {
        folder.run(&format!("{CAPS}; {command}")).refuses(limit);
    }
    assert!(folder.files("out") == before);
}

#[test]
fn what_is_just_within_each_limit_is_accepted() {
    let deepest = format!(
        "'{}d(y0{}){} >= 0',",
        "(".repeat(63),
        ", x0".repeat(8),
        ")".repeat(63)
    );
    let spec = format!(
        "inputs = {}\noutputs = {}\nconstraints = [{}]\nmodel.neurons = 4096\n",
        names("x", 12),
        names("y", 12),
        deepest.repeat(256)
    );
    let padded = spec.clone() + &"#".repeat((1 << 20) - spec.len());
    assert_eq!(
        elm_host_trainer::spec::Spec::parse(&padded, "")
            .unwrap()
            .constraints
            .len(),
        256
    );
    let longest = format!("x,note\n1,a\n2,{}\r\n3,b\n", "n".repeat((1 << 20) - 2));
    let selection = elm_host_trainer::data::Selection::new(["x"]);
    assert_eq!(
        crate::reading::values(longest, &selection).unwrap().0,
        [1.0, 2.0, 3.0]
    );
}

#[test]
fn bad_input_names_the_place_and_leaves_the_earlier_model() {
    let folder = Folder::trained();
    let before = folder.files("out");
    folder.write("bad.csv", format!("x,y\n{}", "1,2\n3,\n".repeat(20)));
    for (spec, cause) in [
        (
            RAMP_SPEC.replace("constraints", "constrains"),
            "bad.toml:4:1: unknown key `constrains`",
        ),
        (with_constraints("'d(y, z) >= 0'"), "bad.toml:4:16: "),
        (
            with_constraints("'y >= 0 where x >= 2'"),
            "excludes the whole domain",
        ),
        (
            RAMP_SPEC.to_owned() + "[columns]\ny = 'yy'",
            "ramp.csv: line 1: there is no column `yy`",
        ),
        (RAMP_SPEC.replace("ramp", "bad"), "line 3: `y` is empty"),
        (
            RAMP_SPEC.replace("ramp", "absent"),
            "cannot read absent.csv",
        ),
        (RAMP_SPEC.replace("data = 'ramp.csv'", ""), "--data"),
    ] {
        folder.write("bad.toml", spec);
        folder.run("celm train bad.toml").refuses(cause);
    }
    folder.run("celm train ramp.csv").refuses("celm init");
    folder
        .run("celm train spec.toml --threads 0")
        .refuses("--threads");
    folder.write("cut.celm", &before["model.celm"][..40]);
    for command in [
        "inspect cut.celm",
        "verify cut.celm --out out/model.celm",
        "predict cut.celm ramp.csv",
        "score cut.celm ramp.csv",
        "export cut.celm --format c",
    ] {
        folder.run(&format!("celm {command}")).refuses("cut.celm: ");
    }
    assert!(folder.files("out") == before);
}

/// A cap on the size of files makes writes fail midway, as a full disk does, and binds root too.
#[test]
fn a_full_disk_loses_no_earlier_model() {
    let folder = Folder::trained();
    let before = folder.files("out");
    for (blocks, command) in [
        (0, "train spec.toml --seed 1"),
        (4, "train spec.toml --seed 1"),
        (
            0,
            "verify out/model.celm --constraint 'y <= 3' --out out/model.celm",
        ),
    ] {
        folder
            .run(&format!("trap '' XFSZ; ulimit -f {blocks}; celm {command}"))
            .refuses("cannot write out/");
        assert!(folder.files("out") == before, "{command}");
    }
    for command in [
        "predict out/model.celm ramp.csv",
        "export out/model.celm --format json",
    ] {
        folder
            .run(&format!(
                "trap '' XFSZ; ulimit -f 0; celm {command} > result"
            ))
            .refuses("cannot write");
    }
}

#[test]
fn an_unwritable_folder_loses_no_earlier_model() {
    const NOBODY: u32 = 65534;
    let folder = Folder::trained();
    let before = folder.files("out");
    // The copy is for a user who may not reach the build folder.
    folder
        .run("cp \"$(command -v celm)\" .; chmod -R a+rX .; chmod a-w out")
        .exits(0);
    let mut shell = folder.shell("./celm train spec.toml --seed 1");
    if folder.path("out").metadata().unwrap().uid() == 0 {
        // Permissions do not bind root.
        shell.uid(NOBODY).gid(NOBODY);
    }
    let run = Run::from(shell.output().unwrap());
    std::fs::set_permissions(folder.path("out"), PermissionsExt::from_mode(0o755)).unwrap();
    run.refuses("cannot write out/").remarks("ermission denied");
    assert!(folder.files("out") == before);
}
