//! The checker's own rounding bound, against the errors that the device's kernel really makes.

use super::check;
use super::networks::Network;
use celm_check::Verdict;
use elm_host_trainer::predict::Predictor;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Each bound lies between the exact result and the device's, so only the device violates it.
#[test]
fn a_constraint_that_only_the_device_violates_is_not_confirmed() {
    for seed in 0..100 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let network = Network::draw(random);
        let (file, domain) = (network.model.to_bytes(), network.model.domain());
        let kernel = Predictor::new(&network.model).unwrap();
        for (left, along) in [("y0", &[][..]), ("d(y0, x0)", &[0])] {
            // The point, the exact result there and the device's error, in the logarithms.
            let sample = |_| {
                let draw = |&[low, high]: &[f64; 2]| random.random_range(low..high) as f32;
                let x: Vec<f32> = domain.iter().map(draw).collect();
                let result = kernel.evaluate(&x).unwrap();
                let mut at: Vec<f64> = x.iter().map(|&x| x.into()).collect();
                let [mut y, mut slope] = [result.values[0], result.jacobian[0]].map(f64::from);
                if network.log_input {
                    (slope, at[0]) = (slope * at[0], at[0].ln());
                }
                if network.log_output {
                    (slope, y) = (slope / y, y.ln());
                }
                let exact = network.reference.derivative(0, along, &at);
                (x, exact, [y, slope][along.len()] - exact)
            };
            let worst = (0..300)
                .map(sample)
                .max_by(|a, b| a.2.abs().total_cmp(&b.2.abs()));
            let (x, exact, error) = worst.unwrap();
            let pin = |(k, &x): (usize, &f32)| format!("x{k} = {}", f64::from(x));
            let point = Vec::from_iter(x.iter().enumerate().map(pin)).join(" and ");
            let verdict = |share: f64| {
                let (left, bound) = (network.with_logs(left), exact + share * error);
                let relation = if error > 0.0 { "<=" } else { ">=" };
                check(
                    &file,
                    &[&format!("{left} {relation} {bound} where {point}")],
                )
                .unwrap()
            };
            assert_eq!(verdict(0.99), Verdict::NotConfirmed, "seed {seed}: {left}");
            assert_eq!(verdict(200.0), Verdict::Confirmed, "seed {seed}: {left}");
        }
    }
}
