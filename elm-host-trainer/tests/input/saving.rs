//! A report stands only beside the model that it describes.

use crate::folder::Folder;
use elm_host_trainer::spec::Spec;
use elm_host_trainer::train::{TrainOptions, train};

#[test]
fn a_model_that_cannot_be_saved_leaves_the_earlier_report() {
    let folder = Folder::with_ramp();
    let spec = Spec::load(folder.path("spec.toml")).unwrap();
    let training = train(&spec, &TrainOptions::default()).unwrap();
    folder
        .run("mkdir -p out/model.celm; echo old > out/report.html")
        .exits(0);
    assert!(training.save(folder.path("out")).is_err());
    assert_eq!(folder.run("cat out/report.html").stdout, "old\n");
}

#[test]
fn a_folder_that_cannot_be_written_is_refused_before_the_data_is_read() {
    let folder = Folder::with_ramp();
    folder
        .run("rm ramp.csv; mkdir -p a/model.celm b/report.html; ln -s nowhere/else c")
        .exits(0);
    for out in ["a", "b", "c", "spec.toml/below"] {
        folder
            .run(&format!("celm train spec.toml --out {out}"))
            .refuses(&format!("cannot write {out}/"));
    }
    folder
        .run("celm train spec.toml --out new/er")
        .refuses("ramp.csv");
    assert!(!folder.path("new").exists());
}

#[test]
fn replacing_a_model_by_hand_warns_of_its_report() {
    let folder = Folder::trained();
    let renew = "celm verify out/model.celm --out out/model.celm";
    assert_eq!(folder.run(renew).exits(0).stderr, "");
    folder
        .run(&format!("{renew} --constraint 'y <= 3'"))
        .exits(0)
        .remarks("out/report.html describes the model that was there before");
}
