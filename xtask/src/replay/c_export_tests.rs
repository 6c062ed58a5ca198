//! The C export against the kernel, compiled for the host and for the emulated STM32.

use super::tests::{assert_same_bits, every_joint, hard_points, with_log_scales};
use celm_harness::networks::{import, random};
use celm_harness::{Qemu, c, output, run, to_bytes};
use elm_embedded::Activation;
use elm_host_trainer::{Model, VerifyOptions, c_export, verify};
use serde_json::json;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

const STRICT: &str = "-Wall -Wextra -pedantic -Wconversion -Wdouble-promotion -Wfloat-equal \
                      -Wshadow -Wcast-qual -Wundef -Wtrigraphs -Werror";
const DOCUMENTED: &str = "-std=c99 -O2 -ffp-contract=off";

pub(super) fn network(inputs: usize, neurons: usize, outputs: usize, steepness: f64) -> Model {
    let mut weights = random(inputs, neurons, outputs, steepness);
    weights["linear_weights"] = random(inputs, outputs, 1, 2.0)["hidden_weights"].take();
    weights["domain"][0] = json!([-1, 0.7]);
    import(&weights, Activation::Table).unwrap()
}

fn folder(model: &Model, points: &[f32]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("model.h"),
        c_export::header(model).unwrap(),
    )
    .unwrap();
    std::fs::write(folder.path().join("rows"), to_bytes(points)).unwrap();
    folder
}

pub(super) fn strict<'a>(gcc: &'a mut Command, flags: &str) -> &'a mut Command {
    gcc.args(STRICT.split_whitespace())
        .args(flags.split_whitespace())
}

fn on_host(model: &Model, points: &[f32], flags: &str) {
    let folder = folder(model, points);
    run(strict(
        &mut c::for_host("replay.c", folder.path()).unwrap(),
        flags,
    ))
    .unwrap();
    let mut program = Command::new(folder.path().join("program"));
    let finished = program.current_dir(&folder).output().unwrap();
    assert!(
        finished.status.success(),
        "{flags}: {}",
        String::from_utf8_lossy(&finished.stderr)
    );
    assert_same_bits(model, points, &finished.stdout);
}

fn on_stm32(model: &Model, points: &[f32], flags: &str) {
    let folder = folder(model, points);
    let float_abi = flags
        .split(' ')
        .find(|flag| flag.starts_with("-mfloat-abi"));
    let gcc = c::for_stm32_with(
        "replay.c",
        folder.path(),
        float_abi.unwrap_or("-mfloat-abi=hard"),
    );
    run(strict(&mut gcc.unwrap(), flags)).unwrap();
    let qemu = Qemu::new(&folder.path().join("program")).unwrap();
    let printed = qemu.in_folder(folder.path()).run(Duration::from_secs(60));
    assert_same_bits(model, points, &printed.unwrap());
}

/// The lines that a program with this source prints on the host.
fn print_with(folder: &TempDir, source: &str) -> Vec<String> {
    let path = folder.path().join("main.c");
    std::fs::write(&path, source).unwrap();
    let mut gcc = c::for_host(path.to_str().unwrap(), folder.path()).unwrap();
    run(strict(&mut gcc, DOCUMENTED)).unwrap();
    let printed = output(&mut Command::new(folder.path().join("program"))).unwrap();
    printed.lines().map(String::from).collect()
}

#[test]
fn both_compilers_match_the_kernel_bit_for_bit_with_no_warning() {
    let shapes = [
        (1, 0, 1, 1.0),
        (3, 300, 3, 6.0),
        (2, 9, 1, 1e30),
        (12, 40, 12, 2.0),
    ];
    let cases = shapes.map(|(inputs, neurons, outputs, steepness)| {
        (
            network(inputs, neurons, outputs, steepness),
            hard_points(inputs, 500),
        )
    });
    for (model, points) in cases.into_iter().chain([every_joint()]) {
        on_host(&model, &points, DOCUMENTED);
        on_stm32(&model, &points, DOCUMENTED);
    }
}

#[test]
fn log_scales_match_the_kernel_however_they_are_compiled() {
    let cases = with_log_scales();
    for (model, points) in &cases {
        on_host(model, points, DOCUMENTED);
        on_stm32(model, points, DOCUMENTED);
    }
    let (model, points) = &cases[2];
    on_host(
        model,
        points,
        "-O1 -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all",
    );
    on_host(model, points, "-O3 -march=native -ffp-contract=fast");
    on_stm32(model, points, "-O3 -ffp-contract=fast");
    on_stm32(model, points, "-O2 -mfloat-abi=soft");
}

#[test]
fn flags_that_cannot_be_detected_change_no_bit() {
    let (model, points) = (network(3, 32, 2, 1e3), hard_points(3, 500));
    on_host(
        &model,
        &points,
        "-O1 -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all",
    );
    let model = network(3, 32, 2, 6.0);
    on_host(&model, &points, "-O3 -march=native -ffp-contract=fast");
    for flags in [
        "-O0",
        "-Os",
        "-O3 -ffp-contract=fast",
        "-O2 -mfloat-abi=soft",
    ] {
        on_stm32(&model, &points, flags);
    }
    // Without this macro the header takes the path of any other processor.
    on_stm32(&model, &points, "-O3 -ffp-contract=fast -U__ARM_FP");
}

#[test]
fn flags_that_void_the_proof_stop_the_compiler() {
    let folder = folder(&network(1, 1, 1, 1.0), &[]);
    let x87 = cfg!(target_arch = "x86_64").then_some("-mfpmath=387");
    let wrong = [
        "-ffast-math",
        "-Ofast",
        "-ffinite-math-only",
        "-funsafe-math-optimizations",
    ];
    for flag in wrong.into_iter().chain(x87) {
        let mut gcc = c::for_host("replay.c", folder.path()).unwrap();
        let finished = gcc.args([flag, "-fsyntax-only"]).output().unwrap();
        let complaint = String::from_utf8_lossy(&finished.stderr);
        assert!(
            !finished.status.success() && complaint.contains("#error \"celm: "),
            "{flag}"
        );
    }
}

#[test]
fn the_self_test_notices_other_arithmetic() {
    let folder = folder(&network(3, 32, 3, 6.0), &[0.0; 3]);
    let header = folder.path().join("model.h");
    let text = std::fs::read_to_string(&header).unwrap();
    // Without its barrier, the compiler fuses each product with an addition.
    std::fs::write(&header, text.replace(r#"__asm__("" : "+t"(product));"#, "")).unwrap();
    let mut gcc = c::for_stm32("replay.c", folder.path()).unwrap();
    run(gcc.args(["-O2", "-ffp-contract=fast"])).unwrap();
    let qemu = Qemu::new(&folder.path().join("program")).unwrap();
    let outcome = qemu.in_folder(folder.path()).run(Duration::from_secs(60));
    assert!(outcome.unwrap_err().to_string().contains("failed"));
}

#[test]
fn hostile_names_stay_text_and_two_models_share_a_program() {
    let names = [
        "*/ x",
        "</script>",
        "=1+1",
        "a\"b\\",
        "??/",
        "/* °C",
        "celm_@status@",
        "%s",
    ];
    let mut weights = random(names.len(), 2, 1, 1.0);
    weights["inputs"] = json!(names);
    let hostile = import(&weights, Activation::Table).unwrap();
    let folder = folder(&network(1, 1, 1, 1.0), &[]);
    let other = c_export::header_with_prefix(&hostile, "other").unwrap();
    std::fs::write(folder.path().join("other.h"), other).unwrap();
    let printed = print_with(
        &folder,
        r#"#include "model.h"
           #include "other.h"
           #include "other.h"
           #include <stdio.h>
           int main(void) {
               const char *names[OTHER_INPUTS] = OTHER_INPUT_NAMES;
               for (int k = 0; k < OTHER_INPUTS; k++) { puts(names[k]); }
               return !(celm_self_test() && other_self_test()) || OTHER_PROVED;
           }"#,
    );
    assert_eq!(printed, names);
}

#[test]
fn a_proved_model_gives_its_constraints_and_error_bounds() {
    let mut weights = random(2, 3, 1, 1.0);
    weights["outputs"] = json!(["*/ y"]);
    let mut options = VerifyOptions::default();
    options.renew = true;
    options.constraints = vec!["`*/ y` <= 100".into(), "`*/ y` >= -100".into()];
    let verified = verify(&import(&weights, Activation::Table).unwrap(), &options);
    let model = verified.unwrap().model.unwrap();
    let printed = print_with(
        &folder(&model, &[]),
        r#"#include "model.h"
           #include <stdio.h>
           int main(void) {
               const char *texts[CELM_CONSTRAINTS] = CELM_CONSTRAINT_TEXTS;
               const float values[CELM_OUTPUTS] = CELM_VALUE_ERROR_BOUNDS;
               const float slopes[CELM_OUTPUTS][CELM_INPUTS] = CELM_JACOBIAN_ERROR_BOUNDS;
               printf("%s\n%s\n%s\n", texts[0], texts[1], CELM_SHA256);
               printf("%.17g\n%.17g\n", (double)values[0], (double)slopes[0][1]);
               return !CELM_PROVED;
           }"#,
    );
    assert_eq!(
        printed[..3],
        [options.constraints, vec![model.hash()]].concat()
    );
    let bound = model.error_bound().unwrap();
    let found = [3, 4].map(|line| printed[line].parse::<f64>().unwrap());
    assert_eq!(found, [bound.values[0], bound.jacobian[0][1]]);
}

#[test]
fn micromath_and_a_bad_prefix_are_refused_with_the_reason() {
    let model = |activation| import(&random(1, 1, 1, 1.0), activation).unwrap();
    let refusal = c_export::header(&model(Activation::Micromath)).unwrap_err();
    assert!(refusal.to_string().contains("only the table activation"));
    for prefix in ["", "9a", "a b", "*/", "Ab", &"a".repeat(33)] {
        let refusal = c_export::header_with_prefix(&model(Activation::Table), prefix).unwrap_err();
        assert!(refusal.to_string().contains("prefix"));
    }
}
