//! More rows than neurons are chosen on.

use super::{Data, hill};

const ROWS: usize = 90_000;

#[test]
fn every_row_counts_in_the_final_fit() {
    // A least-squares fit with a free constant leaves errors that sum to zero over its rows,
    // which a fit to a sample would miss by about the noise over the root of its size: 1e-3.
    let data = Data::draw(ROWS, 2, 0.3, 0, hill);
    let [one, two] = [1, 2].map(|threads| data.try_train("", Some(threads)).unwrap());
    let mean = data
        .0
        .iter()
        .map(|row| one.model.value(0, &row[..2]) - row[2])
        .sum::<f64>()
        / ROWS as f64;
    assert!(mean.abs() < 2e-5, "{mean}");
    assert!(one.model.to_bytes() == two.model.to_bytes());
    assert!(
        Data::draw(20_000, 2, 0.0, 1, hill).error_of(&one.model)
            < 0.3 * (1.01_f64.powi(2) - 1.0).sqrt()
    );
}

#[test]
fn a_sorted_file_is_sampled_from_end_to_end() {
    let mut data = Data::draw(ROWS, 1, 0.05, 0, |x| (12.0 * x[0] * x[0]).sin());
    data.0.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let training = data.train("");
    assert!(training.errors[0].training < 0.0505);
    let inputs = &training.sample.inputs;
    assert!((inputs[inputs.len() / 2][0] - 0.5).abs() < 0.02);
}
