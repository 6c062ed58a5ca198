use crate::network::{Network, Random, encode, envelope, seal};
use elm_embedded::check::{Operation, Step};
use elm_embedded::format::{HEADER_LENGTH, Scales, Section, TRAILER_LENGTH, VERSION, tag};
use elm_embedded::{ARITHMETIC_REVISION, Activation, LoadError, Model, ModelFile};

const REQUIRE: Step = Step {
    operation: Operation::REQUIRE,
    row: 0,
    column: 0,
    factor: 0.0,
};

/// Two inputs, five neurons, two outputs, and a check of two steps.
fn sections() -> Vec<(u16, Vec<u8>)> {
    let mut sections = Network::random((2, 5, 2), Activation::Table, 8.0).sections();
    sections.extend([
        (tag::CONSTRAINTS, encode(&"0 >= 0")),
        (tag::STEPS, encode(&REQUIRE).repeat(2)),
        (tag::PROVED_REVISION, encode(&ARITHMETIC_REVISION)),
        (tag::ERROR_BOUNDS, encode(&0.5f32).repeat(6)),
    ]);
    sections
}

fn body() -> Vec<u8> {
    let file = seal(&sections());
    file[HEADER_LENGTH..file.len() - TRAILER_LENGTH].to_vec()
}

fn with_section(tag: u16, records: Vec<u8>) -> Vec<u8> {
    let mut sections = sections();
    sections.retain(|section| section.0 != tag);
    sections.push((tag, records));
    seal(&sections)
}

fn refusal(bytes: &[u8]) -> Option<LoadError> {
    Model::<2, 2, 5, 2>::load(bytes).err()
}

#[test]
fn every_truncation_is_refused() {
    let file = seal(&sections());
    assert_eq!(refusal(&file), None);
    for length in 0..file.len() {
        assert_eq!(refusal(&file[..length]), Some(LoadError::Truncated));
        // In flash, a write that was cut short leaves erased bytes after it.
        let mut sector = file[..length].to_vec();
        sector.resize(1024, 0xFF);
        assert!(ModelFile::parse_prefix(&sector).is_err(), "{length} bytes");
    }
}

#[test]
fn every_flipped_bit_is_refused() {
    let file = seal(&sections());
    for (byte, bit) in (0..file.len()).flat_map(|byte| (0..8).map(move |bit| (byte, bit))) {
        let mut damaged = file.clone();
        damaged[byte] ^= 1 << bit;
        match (byte, refusal(&damaged)) {
            (0..4, Some(LoadError::NotAModel))
            | (4..8, Some(LoadError::UnknownVersion(_)))
            | (8..12, Some(LoadError::Truncated))
            | (8.., Some(LoadError::Damaged)) => {}
            (_, answer) => panic!("bit {bit} of byte {byte}: {answer:?}"),
        }
    }
}

#[test]
fn a_trailing_byte_erased_flash_and_a_later_version_are_named() {
    let longer = [seal(&sections()), vec![0]].concat();
    assert_eq!(refusal(&longer), Some(LoadError::TrailingBytes));
    assert!(ModelFile::parse_prefix(&longer).is_ok());
    assert_eq!(refusal(&[0xFF; 1024]), Some(LoadError::Erased));
    assert_eq!(refusal(&[0; 1024]), Some(LoadError::NotAModel));
    let later = refusal(&envelope(VERSION + 1, &body()));
    assert_eq!(later, Some(LoadError::UnknownVersion(VERSION + 1)));
}

#[test]
fn a_shape_past_each_capacity_is_named() {
    let file = seal(&sections());
    let refusals = [
        (Model::<1, 2, 5, 2>::load(&file).err(), "inputs"),
        (Model::<2, 1, 5, 2>::load(&file).err(), "outputs"),
        (Model::<2, 2, 4, 2>::load(&file).err(), "neurons"),
        (Model::<2, 2, 5, 1>::load(&file).err(), "steps"),
    ];
    for (refusal, culprit) in refusals {
        let message = refusal.unwrap().to_string();
        assert!(message.contains(&format!("more {culprit}")), "{message}");
    }
}

#[test]
fn no_proof_or_one_for_other_arithmetic_opens_but_does_not_load() {
    let stale = with_section(tag::PROVED_REVISION, encode(&(ARITHMETIC_REVISION + 1)));
    for file in [stale, seal(&sections()[..6])] {
        assert!(!ModelFile::parse(&file).unwrap().is_proved());
        assert_eq!(refusal(&file), Some(LoadError::Unproved));
    }
}

#[test]
fn a_refused_replacement_leaves_the_model_as_it_was() {
    let mut model = Model::<2, 2, 5, 2>::EMPTY;
    assert!(model.evaluate(&[0.0; 2]).is_err());
    let file = seal(&sections());
    model.replace(&ModelFile::parse(&file).unwrap()).unwrap();
    let before = model.evaluate(&[0.0; 2]).unwrap();

    let proved = |sizes: (u8, u16, u8)| {
        let mut other = Network::random(sizes, Activation::Table, 3.0).sections();
        let bounds = encode(&0.5f32).repeat((sizes.2 * (1 + sizes.0)).into());
        other.extend([sections()[6].clone(), (tag::ERROR_BOUNDS, bounds)]);
        seal(&other)
    };
    let unproved = Network::random((2, 4, 2), Activation::Table, 3.0).file();
    let long_check = with_section(tag::STEPS, encode(&REQUIRE).repeat(3));
    for file in [
        unproved,
        long_check,
        proved((3, 4, 2)),
        proved((2, 4, 3)),
        proved((2, 6, 2)),
    ] {
        assert!(model.replace(&ModelFile::parse(&file).unwrap()).is_err());
        assert_eq!(model.evaluate(&[0.0; 2]), Ok(before));
    }

    let smaller = proved((1, 2, 1));
    model.replace(&ModelFile::parse(&smaller).unwrap()).unwrap();
    let fresh = Model::<2, 2, 5, 2>::load(&smaller).unwrap();
    assert_eq!(model.evaluate(&[0.3]), fresh.evaluate(&[0.3]));
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    for (required, answer) in [(false, None), (true, Some(LoadError::UnknownSection(700)))] {
        let later = encode(&Section {
            tag: 700,
            required,
            records: b"later",
        });
        assert_eq!(
            refusal(&envelope(VERSION, &[later, body()].concat())),
            answer
        );
    }
}

#[test]
fn log_scales_must_be_required_and_name_columns_that_have_a_logarithm() {
    let with_scales = |inputs, outputs, required| {
        let scales = encode(&Section {
            tag: tag::SCALES,
            required,
            records: &encode(&Scales { inputs, outputs }),
        });
        refusal(&envelope(VERSION, &[scales, body()].concat()))
    };
    assert_eq!(with_scales(0, 0b10, true), None);
    // The last has an input whose domain is not positive.
    for (inputs, outputs, required) in [
        (0, 0b10, false),
        (0, 0, true),
        (0, 0b100, true),
        (0b100, 0, true),
        (0b11, 0, true),
    ] {
        assert_eq!(
            with_scales(inputs, outputs, required),
            Some(LoadError::BadSection(tag::SCALES))
        );
    }
}

#[test]
fn an_inconsistent_section_is_named_despite_a_true_crc() {
    let weights = sections()[3].1.clone();
    let last_weight = |weight: f32| [&weights[4..], &encode(&weight)].concat();
    let term = |row, column| Step {
        operation: Operation::SLOPE,
        row,
        column,
        factor: 1.0,
    };
    let cases = [
        (tag::SHAPE, vec![]),
        (tag::SHAPE, vec![13, 2, 5, 0]),
        (tag::SHAPE, vec![2, 2, 5, 9]),
        (tag::INPUTS, vec![]),
        (tag::OUTPUTS, vec![]),
        (tag::WEIGHTS, weights[4..].to_vec()),
        (tag::WEIGHTS, [&weights[..], &[0]].concat()),
        (tag::WEIGHTS, last_weight(f32::NAN)),
        (tag::WEIGHTS, last_weight(f32::INFINITY)),
        (tag::CONSTRAINTS, vec![1, 0xFF]),
        (tag::STEPS, encode(&term(0, 0))),
        (tag::STEPS, encode(&(term(2, 0), REQUIRE))),
        (tag::STEPS, encode(&(term(0, 2), REQUIRE))),
        (tag::STEPS, encode(&Step { row: 1, ..REQUIRE })),
        (tag::ERROR_BOUNDS, encode(&-0.5f32).repeat(6)),
        (tag::ERROR_BOUNDS, vec![]),
    ];
    for (tag, records) in cases {
        let answer = refusal(&with_section(tag, records.clone()));
        assert_eq!(answer, Some(LoadError::BadSection(tag)), "{records:?}");
    }
    let repeated = seal(&[sections(), vec![(tag::WEIGHTS, weights)]].concat());
    assert_eq!(
        refusal(&repeated),
        Some(LoadError::BadSection(tag::WEIGHTS))
    );
}

#[test]
fn random_bytes_behind_a_true_crc_never_panic() {
    let (intact, mut random) = (body(), Random(3));
    let (mut loaded, mut refused) = (0, 0);
    for _ in 0..20_000 {
        let mut body = intact.clone();
        for _ in 0..2 {
            let place = random.between(0.0, intact.len() as f32 - 1.0) as usize;
            body[place] = random.between(0.0, 256.0) as u8;
        }
        match Model::<3, 3, 8>::load(&envelope(VERSION, &body)) {
            Ok(model) => {
                let _ = model.evaluate(&[0.0; 2]).map(|point| model.check(&point));
                loaded += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(loaded > 1000 && refused > 1000, "{loaded}, {refused}");
}
