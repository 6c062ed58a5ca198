//! The choice of the grid, and the refusals.

use super::*;
use crate::Chip;
use crate::table::estimate;

#[test]
fn the_two_searches_agree() {
    for (inputs, share) in [(1, 1e-3), (2, 5e-3)] {
        let model = proved(&network(inputs, 1, Scales::LINEAR, false, 6), &[]);
        let smallest = within(&model, share).interface;
        let bound = |bytes: usize| {
            let table = table(&model, &[], None, Some(bytes)).unwrap().interface;
            assert!(table.data_bytes <= bytes);
            table.outputs[0].error_bound / smallest.outputs[0].error_bound
        };
        assert!(bound(smallest.data_bytes * 2 / 3) > 1.1);
        assert!(bound(smallest.data_bytes * 3 / 2) < 0.9);
    }
}

#[test]
fn a_plane_or_a_constant_takes_one_cell() {
    for (slope, bias) in [
        (0.3, 1.0),
        (0.0, -1e6),
        (0.0, 0.0),
        (1e-30, 0.0),
        (1e30, 0.0),
    ] {
        let mut network = Network::zero(&[[-1.0, 2.0]; 3], 1, Activation::Table);
        (network.linear[0], network.output_bias[0]) = (vec![slope; 3], bias);
        let model = proved(&network, &[]);
        let table = table(&model, &[], None, None).unwrap();
        assert_eq!(table.interface.data_bytes, 16, "{slope} {bias}");
        tightness(&model, &table);
    }
}

#[test]
fn the_estimate_is_near_the_table() {
    for inputs in [1, 2] {
        let model = proved(&network(inputs, 2, Scales::LINEAR, false, 7), &[]);
        let [estimated] = estimate(&model, [Chip::CortexM0Plus]).unwrap();
        let real = table(&model, &[], None, None)
            .unwrap()
            .cost(Chip::CortexM0Plus);
        let ratio = estimated.flash_bytes as f64 / real.flash_bytes as f64;
        assert!((0.7..1.4).contains(&ratio), "{estimated:?} {real:?}");
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    let model = proved(&network(2, 1, Scales::LINEAR, false, 8), &[]);
    let refusal = |whole, error, bytes| table(&model, whole, error, bytes).unwrap_err().to_string();
    assert!(refusal(&[], Some(MaxError::Share(1e-6)), None).contains("16 bits"));
    assert!(refusal(&[], Some(MaxError::Units(f64::NAN)), None).contains("positive"));
    assert!(refusal(&[], None, Some(7)).contains("one cell takes 8 bytes"));
    assert!(refusal(&[], Some(MaxError::default()), Some(40)).contains("up to 40 bytes"));
    assert!(refusal(&["x00"], None, None).contains("did you mean `x0`"));

    let refusal = |network: Network, whole| {
        table(&proved(&network, &[]), whole, None, None)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(network(9, 1, Scales::LINEAR, false, 0), &[]).contains("at most 8 inputs"));
    for domain in [[0.2, 1.5], [0.0, 65_536.0]] {
        let network = Network::zero(&[domain], 1, Activation::Table);
        assert!(refusal(network, &["x0"]).contains("whole numbers"));
    }
}

#[test]
fn an_error_is_read_as_a_number_or_a_share() {
    assert_eq!("0.05".parse().ok(), Some(MaxError::Units(0.05)));
    assert_eq!("0.1 %".parse().ok(), Some(MaxError::default()));
    for text in ["", "%", "0", "-1%", "nan", "inf", "1%%", "0,1"] {
        assert!(text.parse::<MaxError>().is_err(), "{text}");
    }
}
