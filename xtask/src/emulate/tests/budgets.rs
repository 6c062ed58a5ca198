//! Flash, RAM, and the time to find a flipped bit. `--nocapture` shows the figures.

use super::*;
use crate::flash::{self, SETTINGS_ADDRESS};
use celm_harness::TIME_LIMIT;
use celm_harness::{Qemu, build, networks};
use clap::ValueEnum;
use elm_embedded::control::{SetPoint, State};
use serde_json::json;

/// With memory, a log scale and all 32 neurons, a model takes the controller's longer way.
fn image_of_a_general_model() -> Vec<u8> {
    let mut weights = networks::random(4, 32, 3, 1.0);
    let changes = json!({
        "inputs": ["l1", "l2", "l3", "gap"],
        "outputs": ["p1", "p2", "p3"],
        "units": {"l1": "m", "l2": "m", "l3": "m", "p1": "mbar", "p2": "mbar", "p3": "mbar"},
        "domain": [[0.16, 0.32], [0.16, 0.32], [0.16, 0.32], [-0.005, 0.005]],
        "memory": {"l1": ["gap"]},
        "log_inputs": ["l2"],
        "linear_weights": [[4000, 0, 0, 4000], [0, 1100, 0, 0], [0, 0, 4000, 0]],
        "output_bias": [-600, 1950, -600],
    });
    for (key, value) in changes.as_object().unwrap() {
        weights[key] = value.clone();
    }
    let model = networks::import(&weights, Default::default()).unwrap();
    let rising = [1, 2, 3].map(|n| format!("increasing(p{n}, l{n})"));
    let rising = rising.map(|text| model.parse_constraint(&text).unwrap());
    let rig = RIG_TEMPLATE.replace("\"d(p", "\"increasing(p");
    let rig = RigFile::parse(&rig.replace(" >= 2000", "")).unwrap();
    rig.image(Some(&networks::proved(&model, &rising).unwrap()))
        .unwrap()
}

/// The emulated board runs the same code, and the plant too, so it needs no less stack.
fn deepest_stack(image: &[u8]) -> u32 {
    let mut script = tracking();
    script
        .send(Command::Info, 0)
        .send(Command::ReadRecord(0), 0)
        .send(Command::Hold, 0);
    script.send(Command::PushWaypoint([SetPoint::at_rest(0.25); 3], 0.1), 20);
    let trace = Board::scripted(image, &script, None)
        .unwrap()
        .run()
        .unwrap();
    let last = trace.last().unwrap();
    assert!(last.state == State::Tracking && is_driven(last));
    last.stack_bytes
}

#[test]
fn each_board_fits_96_kib_of_flash_and_16_kib_of_ram_with_its_stack() {
    let stack = deepest_stack(&image()).max(deepest_stack(&image_of_a_general_model()));
    for board in flash::Board::value_variants() {
        let elf = build(board.package(), &[]).unwrap();
        let symbols = symbols(&elf);
        let address = |name: &str| symbols.iter().find(|(_, symbol)| symbol == name).unwrap().0;
        let flash =
            address("__sidata") + (address("__edata") - address("__sdata")) - address("_stext");
        let variables = address("__sheap") - address("__sdata");
        println!(
            "{}: {flash} B of flash, {variables} B of variables, {stack} B of stack",
            board.package()
        );
        assert!((20_000..=96 * 1024).contains(&flash));
        assert!(address("__sheap") - 0x2000_0000 <= 16 * 1024);
        // An interrupt may come at the deepest point, and saves the FPU's registers too.
        const FOR_INTERRUPTS: u32 = 512;
        assert!(
            stack > 2000
                && stack + FOR_INTERRUPTS <= address("_stack_start") - address("_stack_end")
        );
        assert_eq!(address("_settings"), SETTINGS_ADDRESS);
        // Erasing a slot must take nothing of the firmware with it.
        let slots = address("_second_settings")..SETTINGS_ADDRESS + 16 * 1024;
        assert!(slots == (0x0800_8000..address("_stext")));
    }
}

#[test]
fn every_flipped_bit_of_the_model_in_ram_trips_within_two_seconds() {
    let sector = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(sector.path(), image()).unwrap();
    let qemu = Qemu::new(&build("flipped-bits", &[]).unwrap()).unwrap();
    let printed = qemu
        .load(sector.path(), SETTINGS_ADDRESS)
        .run(TIME_LIMIT)
        .unwrap();
    let printed = String::from_utf8(printed).unwrap();
    let numbers: Vec<usize> = printed
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    let [bits, missed, slowest] = numbers[..] else {
        panic!("{printed}")
    };
    println!(
        "{bits} bits flipped, {missed} of them padding; the slowest tripped in {slowest} ticks"
    );
    // Nothing reads the padding: three bytes after the activation.
    assert_eq!(missed, 8 * 3);
    assert!(bits > 16_000 && (1..=200).contains(&slowest));
}
