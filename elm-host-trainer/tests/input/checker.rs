//! The command line of `celm-check`.

use crate::folder::Folder;

#[test]
fn the_checker_says_what_it_understood_and_exits_with_its_verdict() {
    let folder = Folder::trained();
    let run = |arguments: &str| folder.run(&format!("celm-check out/model.celm {arguments}"));
    let understood = "1.0*d(y, x) + -0.5 >= 0: confirmed\nconfirmed\n";
    run("")
        .exits(0)
        .prints(&["input x from 0 to 1", understood]);
    let mixed = run("--constraint 'y <= 1' --constraint 'y <= 3'");
    mixed
        .exits(1)
        .prints(&["violated at (1.0)", "0: confirmed\nviolated\n"]);
    let late = run("--time-limit-s 0");
    late.exits(3).prints(&["out of time\nnot confirmed\n"]);
    folder.run("celm-check --help").exits(0).prints(&["usage"]);

    run("--constraint 'z <= 1'").exits(2).remarks("z <= 1");
    run(&format!("--constraint '{}'", "(".repeat(2000))).exits(2);
    for arguments in [
        "--constraint",
        "--time-limit-s soon",
        "--json",
        "another.celm",
    ] {
        run(arguments).refuses("usage");
    }
    run("--time-limit-s -1").refuses("time limit");
    folder.run("celm-check absent.celm").refuses("absent.celm");
    folder.run("celm-check spec.toml").refuses("bad model file");
}
