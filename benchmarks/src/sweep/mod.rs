//! Establishes each activation's error bound by trying every finite f32.

mod elementary;

use anyhow::{Result, ensure};
use elm_embedded::activation::{Activation, STEPS_PER_UNIT};
use rayon::prelude::*;

/// From here outward, in table steps, the table must give exactly ±½.
const TABLE_SATURATES: f32 = 127.0;
/// Far more than the error of the f64 reference, which is a few times 1e-16.
const REFERENCE_ERROR: f64 = 1e-13;
/// A prime, so that a partial sweep meets every pattern of low bits.
const PARTIAL_STRIDE: usize = 509;
const BLOCK: u32 = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Try one f32 in 509, and those beside each of the table's joints
    #[arg(long)]
    pub partial: bool,
}

pub fn run(args: &Args) -> Result<()> {
    for activation in [Activation::Table, Activation::Micromath] {
        let sigmoid = |t| activation.centred_sigmoid(t);
        let findings = sweep(sigmoid, args.partial);
        let bound = activation.error_bound();
        println!(
            "{activation:?}: {} arguments, worst error {:.5e} at t = {}, bound {bound:e}",
            findings.tried, findings.worst_error, findings.worst_at
        );
        findings.check(bound, activation == Activation::Table)?;
    }
    elementary::run(args.partial)
}

#[derive(Clone, Copy, Default)]
struct Findings {
    tried: u64,
    worst_error: f64,
    worst_at: f32,
    /// An argument whose result is NaN or beyond ±½.
    out_of_range: Option<f32>,
    /// An argument past [`TABLE_SATURATES`] whose result is not ±½.
    unsaturated: Option<f32>,
}

impl Findings {
    fn add(&mut self, t: f32, s: f32, exact: f64) {
        self.tried += 1;
        let error = (f64::from(s) - exact).abs();
        if error > self.worst_error {
            (self.worst_error, self.worst_at) = (error, t);
        }
        if !(-0.5..=0.5).contains(&s) {
            self.out_of_range = Some(t);
        }
        if t.abs() >= TABLE_SATURATES && s != 0.5f32.copysign(t) {
            self.unsaturated = Some(t);
        }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            tried: self.tried + other.tried,
            out_of_range: self.out_of_range.or(other.out_of_range),
            unsaturated: self.unsaturated.or(other.unsaturated),
            ..if other.worst_error > self.worst_error {
                other
            } else {
                self
            }
        }
    }

    fn check(&self, bound: f64, must_saturate: bool) -> Result<()> {
        if let Some(t) = self.out_of_range {
            anyhow::bail!("the result at t = {t} is not within ±½");
        }
        if let Some(t) = self.unsaturated.filter(|_| must_saturate) {
            anyhow::bail!("the result at t = {t} is not exactly ±½");
        }
        ensure!(
            self.worst_error + REFERENCE_ERROR <= bound,
            "the error at t = {} exceeds the bound",
            self.worst_at
        );
        Ok(())
    }
}

fn sweep(sigmoid: impl Fn(f32) -> f32 + Sync, partial: bool) -> Findings {
    let try_both_signs = |mut findings: Findings, bits: u32| {
        let t = f32::from_bits(bits);
        let exact = reference(t);
        findings.add(t, sigmoid(t), exact);
        findings.add(-t, sigmoid(-t), -exact);
        findings
    };
    let stride = if partial { PARTIAL_STRIDE } else { 1 };
    let blocks = (0..f32::INFINITY.to_bits() / BLOCK).into_par_iter();
    let findings = blocks
        .map(|block| {
            let bits = (block * BLOCK..(block + 1) * BLOCK).step_by(stride);
            bits.fold(Findings::default(), try_both_signs)
        })
        .reduce(Findings::default, Findings::merge);
    if !partial {
        return findings;
    }
    let joints = (1..=129u8).map(|step| f32::from(step).to_bits());
    let beside_joints = joints.flat_map(|joint| joint - 2048..joint + 2048);
    let extremes = beside_joints.chain([f32::MAX.to_bits()]);
    extremes.fold(findings, try_both_signs)
}

/// σ(z) − ½ = ½·tanh(z/2), which shares neither formula nor library with the activations.
fn reference(t: f32) -> f64 {
    0.5 * (f64::from(t) / f64::from(2.0 * STEPS_PER_UNIT)).tanh()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(sigmoid: impl Fn(f32) -> f32 + Sync) -> String {
        let checked = sweep(sigmoid, true).check(Activation::Table.error_bound(), true);
        checked.unwrap_err().to_string()
    }

    #[test]
    fn all_bounds_hold_on_a_partial_sweep() {
        run(&Args { partial: true }).unwrap();
    }

    #[test]
    fn one_wrong_result_is_found() {
        let wrong_at = |place: f32, s: f32| {
            move |t| match t == place {
                true => s,
                false => Activation::Table.centred_sigmoid(t),
            }
        };
        assert!(complaint(wrong_at(-8.0, -0.231_058)).contains("-8 exceeds"));
        assert!(complaint(wrong_at(3.0, f32::NAN)).contains("not within"));
        assert!(complaint(wrong_at(128.0, 0.499_999_9)).contains("not exactly"));
    }
}
