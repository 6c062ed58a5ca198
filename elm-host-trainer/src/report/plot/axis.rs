//! An axis for any range of f64. Plotters' own loses its ticks on tiny ranges and panics on NaN.

use celm_base::number::exact;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

/// Ends are kept within this, so that their difference is finite.
const LARGEST: f64 = 1e300;
/// A range narrower than this part of its distance from zero is only rounding noise.
const FLAT: f64 = 1e-9;

/// A finite range of positive width, with round ticks.
#[derive(Clone, Debug)]
pub(in crate::report) struct Axis {
    pub low: f64,
    pub high: f64,
    pub title: String,
    /// Whether a place on it is the natural logarithm of what its label says.
    is_log: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that shows `range` and a little more, however degenerate it is.
    pub fn new(title: String, range: [f64; 2]) -> Self {
        const PADDING: f64 = 0.03;
        let [low, high] = if range[0] <= range[1] {
            range.map(|end| end.clamp(-LARGEST, LARGEST))
        } else {
            [0.0; 2]
        };
        let size = low.abs().max(high.abs());
        let padding = match size {
            _ if size < 1.0 / LARGEST => 1.0,
            _ if high - low < FLAT * size => 0.1 * size,
            _ => PADDING * (high - low),
        };
        Self {
            low: low - padding,
            high: high + padding,
            title,
            is_log: false,
            ticks: Vec::new(),
        }
    }

    /// The same axis, on which each place is a logarithm if `is_log`.
    pub fn with_log(self, is_log: bool) -> Self {
        Self { is_log, ..self }
    }

    /// The quantity at a place.
    pub fn reading(&self, place: f64) -> f64 {
        if self.is_log { place.exp() } else { place }
    }

    /// As [`Self::with_even_ticks`]; on a wide log axis, at 1, 2 and 5 times powers of ten, or fewer.
    pub(super) fn with_ticks(mut self, fit: impl Fn(usize, usize) -> bool) -> Self {
        const CHOICES: [(&[u8], i32); 8] = [
            (&[1, 2, 5], 1),
            (&[1, 3], 1),
            (&[1], 1),
            (&[1], 2),
            (&[1], 5),
            (&[1], 10),
            (&[1], 50),
            (&[1], 200),
        ];
        if !self.is_log {
            return self.with_even_ticks(fit);
        }
        let [low, high] = [self.low, self.high].map(|end| end.exp().clamp(1.0 / LARGEST, LARGEST));
        if high < 10.0 * low {
            let even = Self {
                low,
                ..Self::new(String::new(), [low, high])
            }
            .with_even_ticks(fit);
            let ticks = even
                .ticks
                .into_iter()
                .map(|(value, label)| (value.ln(), label));
            self.ticks = ticks.filter(|(place, _)| self.contains(*place)).collect();
            return self;
        }
        let sets = CHOICES.into_iter().map(|(digits, stride)| {
            let powers = (low.log10().floor() as i32..=high.log10().floor() as i32)
                .filter(|power| power % stride == 0);
            let values = powers.flat_map(|power| {
                digits
                    .iter()
                    .filter_map(move |digit| format!("{digit}e{power}").parse().ok())
            });
            let values = values.filter(|value| (low..=high).contains(value));
            values
                .map(|value: f64| (value.ln(), exact(value)))
                .collect()
        });
        self.with_first_that_fits(sets, fit)
    }

    /// Puts ticks at multiples of 1, 2 or 5 times a power of ten: as many as `fit` allows, which
    /// is given their number and the length of the longest label.
    fn with_even_ticks(self, fit: impl Fn(usize, usize) -> bool) -> Self {
        let finest = ((self.high - self.low) / 10.0).log10().floor() as i32;
        let steps = (finest..finest + 3).flat_map(|power| [1, 2, 5].map(|digit| (digit, power)));
        let (low, high) = (self.low, self.high);
        let sets = steps.skip(1).map(|(digit, power)| {
            let step = f64::from(digit) * 10f64.powi(power / 2) * 10f64.powi(power - power / 2);
            let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
            // Going through the decimal text gives 0.3, where 3 × 0.1 would not.
            let values =
                multiples.filter_map(|k| format!("{}e{power}", k * i64::from(digit)).parse().ok());
            values.map(|value| (value, exact(value))).collect()
        });
        self.with_first_that_fits(sets, fit)
    }

    /// `sets` grow coarser. If none fits, the last with two ticks is taken.
    fn with_first_that_fits(
        mut self,
        sets: impl Iterator<Item = Vec<(f64, String)>>,
        fit: impl Fn(usize, usize) -> bool,
    ) -> Self {
        for ticks in sets {
            if ticks.len() < 2 && !self.ticks.is_empty() {
                break;
            }
            self.ticks = ticks;
            if fit(self.ticks.len(), self.longest_label()) {
                break;
            }
        }
        self
    }

    pub(super) fn longest_label(&self) -> usize {
        self.ticks
            .iter()
            .map(|(_, label)| label.len())
            .max()
            .unwrap_or(0)
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        start + (share * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_minor = hint.weight().allow_light_points();
        self.ticks
            .iter()
            .filter(|_| !is_minor)
            .map(|(value, _)| *value)
            .collect()
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, place: &f64) -> String {
        let tick = self.ticks.iter().find(|(tick, _)| tick == place);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticked(range: [f64; 2]) -> Axis {
        Axis::new(String::new(), range).with_ticks(|count, _| count <= 6)
    }

    fn labels(range: [f64; 2]) -> Vec<String> {
        ticked(range)
            .ticks
            .into_iter()
            .map(|(_, label)| label)
            .collect()
    }

    #[test]
    fn ticks_are_round_in_any_unit() {
        assert_eq!(labels([0.0, 0.5]), ["0", "0.1", "0.2", "0.3", "0.4", "0.5"]);
        assert_eq!(
            labels([101_321.0, 101_327.0]),
            ["101322", "101324", "101326"]
        );
        assert_eq!(
            labels([1e-20, 1.4e-20]),
            ["1e-20", "1.1e-20", "1.2e-20", "1.3e-20", "1.4e-20"]
        );
    }

    #[test]
    fn a_log_axis_is_labelled_in_the_user_s_units() {
        for (range, expected) in [
            ([1.0, 20.0], &["1", "2", "5", "10", "20"][..]),
            ([0.08, 2000.0], &["0.1", "1", "10", "100", "1000"]),
            ([100.0, 130.0], &["100", "110", "120", "130"]),
        ] {
            let axis = Axis::new(String::new(), range.map(f64::ln)).with_log(true);
            let axis = axis.with_ticks(|count, _| count <= 6);
            let labels = axis.ticks.iter().map(|(place, _)| axis.format_ext(place));
            assert_eq!(labels.collect::<Vec<_>>(), expected);
            assert!(
                axis.ticks
                    .iter()
                    .all(|(place, label)| *place == label.parse::<f64>().unwrap().ln())
            );
        }
    }

    #[test]
    fn any_two_numbers_make_an_axis() {
        let sizes = [
            0.0,
            5e-324,
            1e-300,
            2e-300,
            1.0,
            1.0 + 1e-15,
            1.0 + 2e-9,
            1e30,
            f64::MAX,
            f64::INFINITY,
            f64::NAN,
        ];
        let ends: Vec<_> = sizes.iter().flat_map(|&size| [size, -size]).collect();
        for range in ends
            .iter()
            .flat_map(|&low| ends.iter().map(move |&high| [low, high]))
        {
            let axis = ticked(range);
            assert!(
                axis.low < axis.high && (axis.high - axis.low).is_finite(),
                "{range:?}"
            );
            assert!((2..=6).contains(&axis.ticks.len()), "{range:?}: {axis:?}");
            assert!(
                axis.ticks.windows(2).all(|pair| pair[0].1 != pair[1].1),
                "{axis:?}"
            );
        }
    }
}
