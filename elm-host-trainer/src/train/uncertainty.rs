//! Where the data does not pin the model: between an input's levels, and where refits differ.

use super::{Training, Warning, WarningKind};
use celm_base::number::{about, percent, within};
use celm_fit::tune::Rows;
use rand::Rng;

/// A gap between levels is at least this share of an input's range, and such gaps make up this share.
const GAP: f64 = 0.06;
const MOSTLY: f64 = 0.6;
const POINTS: usize = 200;
/// The band is wide where it reaches this share of the output's range to each side. That is worth
/// a warning in this share of the domain.
const WIDE: f64 = 0.2;
const OFTEN: f64 = 0.1;

/// Whether an input takes only a few levels, each with several rows.
pub(super) fn is_at_levels(rows: &Rows, input: usize) -> bool {
    let mut values = rows.inputs.column(input).as_slice().to_vec();
    values.sort_unstable_by(f64::total_cmp);
    let range = values[values.len() - 1] - values[0];
    let gaps = values.windows(2).map(|pair| (pair[1] - pair[0]) / range);
    let gaps: Vec<f64> = gaps.filter(|&gap| gap > GAP).collect();
    gaps.iter().sum::<f64>() > MOSTLY && values.len() >= 3 * (gaps.len() + 1)
}

impl Training {
    /// How far to each side of the model at `x` a fit to other such rows might lie: two standard
    /// errors, by the jackknife over the [`ensemble`](Self::ensemble). `None` with no ensemble.
    #[must_use]
    pub fn uncertainty(&self, output: usize, x: &[f64]) -> Option<f64> {
        two_standard_errors(self.ensemble.iter().map(|model| model.value(output, x)))
    }
}

/// From the values of refits that each left out another fold.
pub(crate) fn two_standard_errors(
    values: impl ExactSizeIterator<Item = f64> + Clone,
) -> Option<f64> {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (count > 1.0).then(|| 2.0 * (squares * (count - 1.0) / count).sqrt())
}

pub(super) fn wide_bands(training: &Training, rng: &mut impl Rng) -> Vec<Warning> {
    let model = &training.model;
    let domain = model.network().wide_domain();
    let point = |_| {
        let point: Vec<_> = domain
            .iter()
            .map(|&[low, high]| rng.random_range(low..=high))
            .collect();
        model.user_point(&point, None)
    };
    let points: Vec<Vec<f64>> = (0..POINTS).map(point).collect();
    let of_output = |output: usize| {
        let limit =
            Some(WIDE * training.sample.output_span(output)).filter(|&limit| limit > 0.0)?;
        let widths = points
            .iter()
            .filter_map(|x| Some((training.uncertainty(output, x)?, x)));
        let wide: Vec<_> = widths.filter(|(width, _)| *width > limit).collect();
        let share = wide.len() as f64 / POINTS as f64;
        let (width, x) = wide.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let place = model.inputs().iter().zip(x).zip(model.domain());
        let place: Vec<_> = place
            .map(|((input, &x), &ends)| format!("{} = {}", input.name, within(x, ends)))
            .collect();
        let message = format!(
            "the data does not pin `{}` in about {} of the domain: refits on parts of the rows leave ±{} near {}. Log more rows there, or narrow [domain]",
            model.outputs()[output].name,
            percent(share),
            about(width),
            place.join(", ")
        );
        (share >= OFTEN).then(|| Warning::new(WarningKind::Uncertain, message))
    };
    (0..model.outputs().len()).filter_map(of_output).collect()
}
