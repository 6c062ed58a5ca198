//! The guide to raw logs works as it is written.

use crate::folder::Folder;
use std::path::Path;

#[test]
fn the_guide_takes_a_raw_log_to_a_proved_model() {
    let (docs, folder) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs"),
        Folder::new(),
    );
    for file in std::fs::read_dir(docs.join("logs"))
        .unwrap()
        .map(Result::unwrap)
    {
        std::fs::copy(file.path(), folder.path(file.file_name().to_str().unwrap())).unwrap();
    }
    let guide = std::fs::read_to_string(docs.join("logs.md")).unwrap();
    let (mut spec, mut runs) = (String::new(), Vec::new());
    for block in guide.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", text) => {
                spec += text;
                folder.write("valve.toml", &spec);
            }
            ("sh", script) => runs.push(folder.run(script).exits(0)),
            _ => {}
        }
    }
    let [_, plain, with_memory, _] = runs.try_into().ok().unwrap();
    let rules = [
        "`keep` removed 90 rows",
        "`missing` removed",
        "`fill` filled",
        "`settled` removed",
    ];
    plain
        .prints(&rules)
        .prints(&["proved", "3 folds by file"])
        .remarks("[memory]");
    with_memory.prints(&["proved", "accepted"]);
    let read = |name| std::fs::read_to_string(folder.path(name)).unwrap();
    assert!(read("out/report.html").contains("Row rules"));
    assert_eq!(read("predicted.csv").lines().count(), 1 + 1374);
}
