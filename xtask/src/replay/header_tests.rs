//! Every kind of header, with every compiler that its users have, and on an emulated Arduino Uno.

use super::tests::{assert_same_bits, hard_points, with_log_scales};
use celm_harness::networks::{import, proved, random};
use celm_harness::{ARDUINO, Tool, avr, cargo, counts, output, require, root, run, to_bytes};
use elm_embedded::Activation;
use elm_host_trainer::integer::{Format, IntegerModel, Options};
use elm_host_trainer::{Model, c_export};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

const WARNINGS: [&str; 4] = ["-Wall", "-Wextra", "-pedantic", "-Werror"];
const AVR_FLAGS: [&str; 5] = ["-std=c99", "-Os", "-Wall", "-Wextra", "-Werror"];
/// The replay's own variables. Any table or list of weights would be larger.
const MAX_STATIC_RAM: usize = 8;

/// The first input is a whole number, and its name and one constraint would end a comment.
fn weights(inputs: usize, outputs: usize) -> Value {
    let mut weights = random(inputs, 5, outputs, 6.0 / inputs as f64);
    weights["inputs"][0] = json!("*/ adc ??/");
    weights["domain"][0] = json!([100, 1000]);
    for neuron in weights["hidden_weights"].as_array_mut().unwrap() {
        neuron[0] = json!(neuron[0].as_f64().unwrap() / 300.0);
    }
    weights["linear_weights"] = json!(vec![
        [&[0.02], &vec![0.0; inputs - 1][..]].concat();
        outputs
    ]);
    weights
}

fn model(weights: &Value) -> Model {
    let model = import(weights, Activation::Table).unwrap();
    let rising = model
        .parse_constraint("increasing(y1, `*/ adc ??/`)")
        .unwrap();
    proved(&model, &[rising]).unwrap()
}

fn integers(inputs: usize, outputs: usize, format: Format) -> IntegerModel {
    let (model, mut options) = (model(&weights(inputs, outputs)), Options::default());
    options.counts.push(model.inputs()[0].name.clone());
    options.max_bytes = (format == Format::Table).then_some(60 << inputs);
    IntegerModel::new(&model, format, &options).unwrap()
}

fn every_integer_kind() -> Vec<IntegerModel> {
    let tables = [(1, 1), (2, 2), (3, 3), (4, 1)].map(|(i, o)| integers(i, o, Format::Table));
    let networks = [(1, 1), (3, 3), (5, 2)].map(|(i, o)| integers(i, o, Format::Fixed));
    [&tables[..], &networks].concat()
}

fn folder_with(header: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.h"), header).unwrap();
    folder
}

#[test]
fn every_header_compiles_as_c_and_as_cpp_with_no_warning() {
    require(&[Tool::HostGcc, Tool::Clang, Tool::Avr]).unwrap();
    let mut with_memory = weights(2, 1);
    with_memory["inputs"][1] = json!("*/ adc ??/ gap 1");
    with_memory["memory"] = json!({ "*/ adc ??/": ["*/ adc ??/ gap 1"] });
    with_memory["hidden_weights"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|neuron| neuron[1] = json!(0));
    let no_neurons = import(&random(1, 0, 1, 1.0), Activation::Table).unwrap();
    let floats = [
        model(&weights(3, 3)),
        model(&with_memory),
        with_log_scales().remove(2).0,
        no_neurons,
    ];
    assert!(!floats[1].memory().is_empty());

    // Once only included, when nothing in them is used, and once with calls.
    let (mut headers, mut calls) = (String::new(), String::new());
    for (n, model) in floats.iter().enumerate() {
        headers += &c_export::header_with_prefix(model, &format!("f{n}")).unwrap();
        calls += &format!(
            "int f{n}(const float *x, float *y) {{ return f{n}_values(x, y) + f{n}_self_test(); }}\n"
        );
    }
    for (n, integers) in every_integer_kind().iter().enumerate() {
        headers += &integers.header(&format!("i{n}")).unwrap();
        calls += &format!(
            "float i{n}(const uint16_t *x, int32_t *y) {{\n\
             const float scales[] = I{n}_OUTPUT_SCALES; const uint16_t most[] = I{n}_INPUT_MAX_COUNTS;\n\
             i{n}_counts(x, y); return scales[0] * most[0]; }}\n"
        );
    }
    let folder = folder_with(&headers);
    let compilers = [
        "gcc -xc -std=c99",
        "g++ -xc++ -std=c++11",
        "g++ -xc++ -std=c++20",
        "clang -xc -std=c99",
        "clang -xc++ -std=c++11",
        "clang -xc++ -std=c++20",
        "clang -xc -std=c99 -ffreestanding --target=thumbv6m-none-eabi",
        "clang -xc -std=c99 -ffreestanding --target=thumbv7em-none-eabihf",
        "avr-gcc -xc -std=c99 -mmcu=atmega2560",
        "avr-gcc -xc++ -std=c++11 -mmcu=atmega2560",
    ];
    let mut failed = Vec::new();
    for (name, rest) in [("unused.c", ""), ("used.c", &calls)] {
        std::fs::write(
            folder.path().join(name),
            format!("#include \"model.h\"\n{rest}"),
        )
        .unwrap();
        for line in compilers {
            let (compiler, flags) = line.split_once(' ').unwrap();
            let mut command = Command::new(compiler);
            command
                .args(flags.split(' '))
                .args(WARNINGS)
                .args(["-Os", "-c", name]);
            failed.extend(run(command.current_dir(&folder)).err());
        }
    }
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn an_avr_gives_the_hosts_counts_from_program_memory() {
    for integers in every_integer_kind() {
        let (folder, inputs) = (
            folder_with(&integers.header("celm").unwrap()),
            integers.inputs().len(),
        );
        let mut points = counts::points(inputs, 150);
        points
            .iter_mut()
            .step_by(inputs)
            .skip(8)
            .for_each(|adc| *adc %= 1024);
        let rows = counts::to_bytes(&points);
        let finished = avr::replay("replay_counts.c", folder.path(), &AVR_FLAGS, &rows).unwrap();
        assert!(
            finished.static_ram <= MAX_STATIC_RAM,
            "{}",
            finished.static_ram
        );

        let record = |x: &[u16]| {
            let y = integers.counts(x).unwrap();
            let jacobian = integers
                .jacobian_counts(x)
                .map(|slopes| [y.clone(), slopes].concat());
            y.into_iter()
                .chain(jacobian.unwrap_or_default())
                .flat_map(i32::to_le_bytes)
        };
        assert!(
            points.chunks(inputs).flat_map(record).eq(finished.printed),
            "{inputs} inputs"
        );
    }
}

#[test]
fn an_avr_gives_the_hosts_floats_from_program_memory() {
    let plain = import(&random(3, 8, 2, 6.0), Activation::Table).unwrap();
    for (model, points) in [(plain, hard_points(3, 60)), with_log_scales().remove(2)] {
        let inputs = model.inputs().len();
        let rows = points
            .chunks(inputs)
            .step_by(1 + points.len() / inputs / 100);
        let points: Vec<f32> = rows.flatten().copied().collect();
        let folder = folder_with(&c_export::header(&model).unwrap());
        let finished =
            avr::replay("replay.c", folder.path(), &AVR_FLAGS, &to_bytes(&points)).unwrap();
        assert!(
            finished.static_ram <= MAX_STATIC_RAM,
            "{}",
            finished.static_ram
        );
        assert_same_bits(&model, &points, &finished.printed);
    }
}

#[test]
fn the_arduino_sketch_links_for_an_uno() {
    require(&[Tool::Avr]).unwrap();
    let folder = folder_with(&integers(1, 1, Format::Table).header("celm").unwrap());
    let core = Path::new(ARDUINO).join("cores/arduino");
    let gcc = || {
        let mut gcc = Command::new("avr-gcc");
        gcc.args([
            &format!("-mmcu={}", avr::CHIP),
            "-DF_CPU=16000000L",
            "-Os",
            "-I.",
        ]);
        gcc.arg("-I")
            .arg(&core)
            .arg(format!("-I{ARDUINO}/variants/standard"));
        gcc.args(["-ffunction-sections", "-fdata-sections"])
            .current_dir(&folder);
        gcc
    };
    let sketch = root().join("examples/arduino/calibrate/calibrate.ino");
    let as_arduino = ["-c", "-xc++", "-std=gnu++11", "-include", "Arduino.h"];
    run(gcc()
        .args(as_arduino)
        .args(["-Wall", "-Wextra", "-Werror"])
        .arg(sketch))
    .unwrap();
    let cpp = ["main", "abi", "Print", "HardwareSerial", "HardwareSerial0"];
    run(gcc()
        .args(as_arduino)
        .args(cpp.map(|name| core.join(name).with_extension("cpp"))))
    .unwrap();
    let c = ["wiring", "wiring_analog", "wiring_digital", "hooks"];
    let mut link = gcc();
    link.args(c.map(|name| core.join(name).with_extension("c")));
    link.args(cpp.map(|name| format!("{name}.o")));
    run(link.args([
        "calibrate.o",
        "-Wl,--gc-sections",
        "-lm",
        "-o",
        "sketch.elf",
    ]))
    .unwrap();
    // The serial port's buffers take most of it.
    assert!(avr::static_ram(&folder.path().join("sketch.elf")).unwrap() < 256);
}

#[test]
fn the_cmake_example_exports_builds_and_runs() {
    require(&[Tool::Cmake, Tool::HostGcc]).unwrap();
    // A test of the whole workspace has built it already, beside this test's folder.
    let celm = std::env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .join("celm");
    if !celm.exists() {
        run(cargo("").args(["build", "--quiet", "--bin", "celm"])).unwrap();
    }
    let (build, model) = (
        tempfile::tempdir().unwrap(),
        root().join("elm-embedded/doc/valve.celm"),
    );
    let mut cmake = Command::new("cmake");
    cmake
        .arg("-S")
        .arg(root().join("examples/cmake"))
        .arg("-B")
        .arg(build.path());
    cmake.args([
        format!("-DCELM={}", celm.display()),
        format!("-DMODEL={}", model.display()),
    ]);
    output(cmake.arg("-DCMAKE_C_FLAGS=-Wall -Wextra -Werror")).unwrap();
    output(Command::new("cmake").arg("--build").arg(build.path())).unwrap();
    let printed = output(Command::new(build.path().join("evaluate")).arg("0.5")).unwrap();
    let flow: f64 = printed
        .trim()
        .strip_prefix("flow = ")
        .unwrap()
        .parse()
        .unwrap();
    assert!((flow - 11.0).abs() < 0.03, "{flow}");
}
