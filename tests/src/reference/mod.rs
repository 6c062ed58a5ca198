//! An independent check of exported models: plain f64 on the JSON's formula, and a dense search.
//!
//! It shares no code with the trainer, not even the parser of constraints.

mod formula;

use formula::{Condition, Expression};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The function that `celm export --format json` describes.
pub struct Reference {
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// The range of each input.
    pub domain: Vec<[f64; 2]>,
    hidden_weights: Vec<Vec<f64>>,
    hidden_bias: Vec<f64>,
    output_weights: Vec<Vec<f64>>,
    linear_weights: Vec<Vec<f64>>,
    output_bias: Vec<f64>,
}

impl Reference {
    /// Reads exported JSON.
    pub fn from_json(text: &str) -> Self {
        let json: serde_json::Value = serde_json::from_str(text).unwrap();
        macro_rules! read {
            ($($key:ident),*) => {
                Self { $($key: serde_json::from_value(json[stringify!($key)].clone()).unwrap()),* }
            };
        }
        read!(
            inputs,
            outputs,
            domain,
            hidden_weights,
            hidden_bias,
            output_weights,
            linear_weights,
            output_bias
        )
    }

    /// An output, differentiated once along each input of `along`.
    pub fn derivative(&self, output: usize, along: &[usize], x: &[f64]) -> f64 {
        let dot = |weights: &[f64]| weights.iter().zip(x).map(|(w, x)| w * x).sum::<f64>();
        let linear = match along {
            [] => self.output_bias[output] + dot(&self.linear_weights[output]),
            [input] => self.linear_weights[output][*input],
            _ => 0.0,
        };
        let neurons = self
            .hidden_weights
            .iter()
            .zip(&self.hidden_bias)
            .zip(&self.output_weights[output]);
        neurons.fold(linear, |sum, ((weights, bias), read_out)| {
            let chain: f64 = along.iter().map(|&input| weights[input]).product();
            sum + read_out * chain * sigmoid_derivative(along.len(), bias + dot(weights))
        })
    }

    /// By how much a constraint holds at `x`, whether or not `x` is in its region.
    pub fn slack_at(&self, constraint: &str, x: &[f64]) -> f64 {
        formula::parse(constraint, &self.inputs, &self.outputs)
            .0
            .slack(self, x)
    }

    /// Whether `x` is in a constraint's region.
    pub fn applies_at(&self, constraint: &str, x: &[f64]) -> bool {
        let (_, region) = formula::parse(constraint, &self.inputs, &self.outputs);
        let in_domain = self
            .domain
            .iter()
            .zip(x)
            .all(|([low, high], x)| low <= x && x <= high);
        in_domain
            && region
                .iter()
                .all(|condition| condition.slack(self, x) >= 0.0)
    }

    /// The least slack that a search of the region finds, and where: `points` random ones, many on
    /// the boundary, and then a compass search from the worst of them.
    pub fn least_slack(&self, constraint: &str, points: usize) -> (f64, Vec<f64>) {
        const POLISHED: usize = 12;
        let (claim, region) = formula::parse(constraint, &self.inputs, &self.outputs);
        let bounds = self.bounds(&region);
        let slack = |x: &[f64]| {
            let inside = region
                .iter()
                .all(|condition| condition.slack(self, x) >= 0.0);
            if inside {
                claim.slack(self, x)
            } else {
                f64::INFINITY
            }
        };
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut draw = |&[low, high]: &[f64; 2]| {
            (low + random.random_range(-0.1..1.1) * (high - low)).clamp(low, high)
        };
        let drawn = (0..points).map(|_| bounds.iter().map(&mut draw).collect::<Vec<_>>());
        let mut found: Vec<_> = drawn.map(|x| (slack(&x), x)).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.dedup();
        assert!(
            found[0].0.is_finite(),
            "no point of the region of `{constraint}` was found"
        );
        let polished = found
            .into_iter()
            .take(POLISHED)
            .map(|start| compass_search(start, &bounds, slack));
        polished.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }

    /// Fails if a dense search finds a point that violates the constraint.
    pub fn assert_holds(&self, constraint: &str) {
        let (slack, point) = self.least_slack(constraint, 20_000);
        assert!(
            slack >= 0.0,
            "`{constraint}` fails by {} at {point:?}",
            -slack
        );
    }

    /// The domain, narrowed by each condition that compares an input with a number.
    fn bounds(&self, region: &[Condition]) -> Vec<[f64; 2]> {
        let mut bounds = self.domain.clone();
        for pair in region
            .iter()
            .flat_map(|condition| condition.ascending.windows(2))
        {
            match pair {
                [Expression::Number(low), Expression::Input(k)] => {
                    bounds[*k][0] = bounds[*k][0].max(*low)
                }
                [Expression::Input(k), Expression::Number(high)] => {
                    bounds[*k][1] = bounds[*k][1].min(*high)
                }
                _ => {}
            }
        }
        bounds
    }
}

fn compass_search(
    start: (f64, Vec<f64>),
    bounds: &[[f64; 2]],
    slack: impl Fn(&[f64]) -> f64,
) -> (f64, Vec<f64>) {
    let (mut best, mut step) = (start, 0.05);
    for _ in 0..200 {
        let before = best.0;
        for (input, &[low, high]) in bounds.iter().enumerate() {
            for sign in [-1.0, 1.0] {
                let mut x = best.1.clone();
                x[input] = (x[input] + sign * step * (high - low)).clamp(low, high);
                let there = slack(&x);
                if there < best.0 {
                    best = (there, x);
                }
            }
        }
        if best.0 == before {
            step *= 0.5;
        }
        if step < 1e-8 {
            break;
        }
    }
    best
}

/// From σ's Taylor coefficients, which obey σ′ = σ − σ².
fn sigmoid_derivative(order: usize, z: f64) -> f64 {
    if order > 0 && z > 0.0 {
        return sigmoid_derivative(order, -z) * if order.is_multiple_of(2) { -1.0 } else { 1.0 };
    }
    let mut series = [1.0 / (1.0 + (-z).exp()); 9];
    for n in 0..order {
        let square: f64 = (0..=n).map(|i| series[i] * series[n - i]).sum();
        series[n + 1] = (series[n] - square) / (n + 1) as f64;
    }
    series[order] * (1..=order).product::<usize>() as f64
}
