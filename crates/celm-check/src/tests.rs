//! Each bound, against the platform's arithmetic. The workspace's tests compare whole verdicts.
#![cfg(test)]

use crate::bound::Function;
use crate::interval::{Interval, ONE, UNKNOWN, ZERO, exact, exp, outward};
use crate::model::Model;
use crate::polynomial::{MONOMIALS, TERMS, reaches};
use crate::sigmoid::{derivative, peak, sigma};

/// A seeded xorshift generator.
struct Random(u64);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    fn row(&mut self, length: usize, size: f64) -> Vec<f64> {
        (0..length).map(|_| self.between(-size, size)).collect()
    }
}

fn hull(a: f64, b: f64) -> Interval {
    outward(a.min(b), a.max(b))
}

/// Each monomial is multiplied out from its description.
fn value_at(polynomial: &[Interval], delta: &[f64]) -> f64 {
    let mut values = vec![1.0];
    for &[rest, k, power, _] in &MONOMIALS[1..polynomial.len()] {
        values.push(values[rest] * delta[k].powi(power as i32));
    }
    let terms = polynomial.iter().zip(values);
    terms.map(|(c, x)| (c.low * x).min(c.high * x)).sum()
}

fn contains(x: Interval, value: f64) -> bool {
    x.low <= value && value <= x.high
}

/// The derivative of σ − ½, from the Taylor coefficients of σ, which obey σ′ = σ − σ².
fn reference(order: usize, z: f64) -> f64 {
    if z > 0.0 {
        return reference(order, -z) * (-1f64).powi(order as i32 + 1);
    }
    let mut series = [1.0 / (1.0 + (-z).exp()); 14];
    for n in 0..order {
        let square: f64 = (0..=n).map(|i| series[i] * series[n - i]).sum();
        series[n + 1] = (series[n] - square) / (n + 1) as f64;
    }
    series[0] -= 0.5;
    series[order] * (1..=order).product::<usize>() as f64
}

#[test]
fn the_checker_is_short_and_stands_alone() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path| std::fs::read_to_string(path).unwrap();
    assert!(!read(folder.join("Cargo.toml")).contains("dependencies"));
    let files = folder.join("src").read_dir().unwrap();
    let paths = files.map(|entry| entry.unwrap().path());
    let source: String = paths
        .filter(|path| !path.ends_with("tests.rs"))
        .map(read)
        .collect();
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with("//");
    let code: Vec<&str> = source.lines().filter(is_code).collect();
    println!("{} lines", code.len());
    assert!((500..=800).contains(&code.len()));
    for line in code {
        let is_banned = ["thread", "rustfmt", "macro_rules", "include", "#[path"]
            .map(|word| line.contains(word));
        assert!(
            line.chars().count() <= 100 && !is_banned.contains(&true),
            "{line}"
        );
    }
}

/// Each rounding error is found exactly, by Knuth's two-sum or by a fused multiplication.
#[test]
fn arithmetic_encloses_the_exact_result() {
    let mut random = Random(1);
    for _ in 0..100_000 {
        let [a, b] = [0; 2].map(|_| random.between(-1.0, 1.0) * random.between(-40.0, 40.0).exp());
        let encloses = |x: Interval, rounded: f64, error: f64| {
            contains(
                Interval {
                    low: x.low - rounded,
                    high: x.high - rounded,
                },
                error,
            )
        };
        let b_part = (a + b) - a;
        let sum_error = (a - ((a + b) - b_part)) + (b - b_part);
        assert!(encloses(exact(a) + exact(b), a + b, sum_error));
        assert!(encloses(exact(a) - exact(-b), a + b, sum_error));
        assert!(encloses(exact(a) * exact(b), a * b, a.mul_add(b, -(a * b))));
        assert!(encloses(
            exact(a) / exact(b),
            a / b,
            (-a / b).mul_add(b, a) / b
        ));

        let (x, y) = (hull(a, b), hull(b, -3.0 * a));
        for (p, q) in [(a, b), (b, b), (a, -3.0 * a), (b, -3.0 * a)] {
            assert!(contains(x + y, p + q) && contains(x - y, p - q) && contains(x * y, p * q));
            assert!(contains(x / y, p / q) || (contains(y, 0.0) && (x / y).low.is_nan()));
        }
    }
}

#[test]
fn what_is_unknown_stays_unknown() {
    let overflow = exact(1e300) * exact(1e300);
    let results = [
        overflow,
        overflow * ZERO,
        ONE / ZERO,
        ONE / UNKNOWN,
        ONE.widened(UNKNOWN),
        UNKNOWN.size(),
        ZERO.ln(),
        (ZERO - ONE).ln(),
        exp(701.0),
        exp(-701.0),
        exp(f64::NAN),
        sigma(UNKNOWN),
    ];
    for (index, result) in results.iter().enumerate() {
        assert!(result.low.is_nan() && result.high.is_nan(), "{index}");
    }
}

#[test]
fn the_exponential_and_the_logarithm_enclose_the_platform_s() {
    let mut random = Random(2);
    for size in [1e-9, 1.0, 30.0, 300.0].repeat(20_000) {
        let x = random.between(-size, size);
        // The allowance is claimed to be four times the error, and the platform has its own.
        let (result, expected) = (exp(x), x.exp());
        let error = (result.low.midpoint(result.high) - expected).abs();
        assert!(error <= (result.high - result.low) / 8.0, "{x}");
        let log = exact(expected).ln();
        assert!(
            contains(log, expected.ln()) && log.high - log.low < 2e-12,
            "{x}"
        );
    }
}

#[test]
fn derivatives_and_their_peaks_enclose_the_reference() {
    let mut random = Random(3);
    for size in [1.0, 6.0, 40.0, 2000.0].repeat(2000) {
        let [z, other] = [0; 2].map(|_| random.between(-size, size));
        for order in 0..14 {
            let expected = reference(order, z);
            let enclosure = derivative(order, sigma(exact(z)));
            assert!(contains(enclosure, expected), "order {order} at {z}");
            for range in [exact(z), hull(z, other)] {
                assert!(expected.abs() <= peak(order, range).high, "{order}: {z}");
            }
        }
    }
}

#[test]
fn the_polynomial_is_under_the_function_all_over_the_cell() {
    let mut random = Random(4);
    for round in 0..3000 {
        // With one neuron, no other term's slack can hide a fault.
        let (inputs, neurons, order) = (
            [1, 2, 3, 1, 5, 7, 8][round % 7],
            1 + round % 2 * 3,
            round / 14 % 5,
        );
        let model = Model {
            domain: vec![ZERO; inputs],
            centres: random.row(inputs, 1.0),
            linear: vec![random.row(1 + inputs, 1.0)],
            neurons: (0..neurons)
                .map(|_| (random.row(1 + inputs, 24.0), random.row(1, 5.0)))
                .collect(),
            ..Model::default()
        };
        let along = Vec::from_iter((0..order).map(|n| n % inputs));
        let function = Function::new(&model, &[(ONE, [&[inputs], &along[..]].concat())]);
        let (middle, radius) = (random.row(inputs, 1.0), random.between(-5.0, 2.0).exp());
        let side = |&x: &f64| exact(x).widened(exact(radius));
        let (plane, mut higher, _) = function.under(&Vec::from_iter(middle.iter().map(side)));
        // The plane has the constant and the first powers.
        higher.resize(higher.len().max(1), ZERO);
        for (term, monomial) in higher.iter_mut().zip(&*MONOMIALS) {
            *term = *term * exact(f64::from(monomial[3] > 1));
        }
        for _ in 0..100 {
            let delta = Vec::from_iter(random.row(inputs, 1.2).iter().map(|d| d.clamp(-1.0, 1.0)));
            let u = |k: usize| middle[k] + radius * delta[k] - model.centres[k];
            let affine = |row: &[f64]| row[0] + (0..inputs).map(|k| row[1 + k] * u(k)).sum::<f64>();
            let linear = [affine(&model.linear[0]), model.linear[0][1], 0.0][order.min(2)];
            let neuron = |(row, read_out): &(Vec<f64>, Vec<f64>)| {
                let chain: f64 = along.iter().map(|k| row[1 + k] / 8.0).product();
                read_out[0] * chain * reference(order, affine(row) / 8.0)
            };
            let value = linear + model.neurons.iter().map(neuron).sum::<f64>();
            let height = plane.range(&Vec::from_iter(delta.iter().map(|&d| exact(d))));
            assert!(
                height.low + value_at(&higher, &delta) <= value + 1e-13,
                "round {round}"
            );
        }
    }
}

#[test]
fn a_polynomial_reaches_no_target_above_its_minimum_and_many_just_below() {
    let (mut random, mut reached) = (Random(5), 0);
    assert_eq!(MONOMIALS.len(), TERMS[7]);
    for round in 0..400 {
        let inputs = 1 + round % 4;
        // With few terms, no other's slack can hide a fault.
        let coefficient = |&[.., degree]: &[usize; 4]| {
            let is_kept = random.between(0.0, 1.0) < [1.0, 0.3][round / 4 % 2];
            exact(f64::from(is_kept) * random.between(-1.0, 1.0) * 0.6f64.powi(degree as i32))
        };
        let polynomial = Vec::from_iter(MONOMIALS[..TERMS[inputs]].iter().map(coefficient));
        let point = |index: usize| {
            let along = |k| (index / 7usize.pow(k as u32) % 7) as f64 / 3.0 - 1.0;
            value_at(&polynomial, &Vec::from_iter((0..inputs).map(along)))
        };
        let least = (0..7usize.pow(inputs as u32))
            .map(point)
            .fold(f64::MAX, f64::min);
        assert!(!reaches(&polynomial, inputs, least + 1e-12), "{round}");
        reached += usize::from(reaches(&polynomial, inputs, least - 0.02));
    }
    assert!(reached > 200, "{reached}");
    assert!(!reaches(&[ONE, ZERO, UNKNOWN, ZERO, ZERO], 1, 0.0));
}
