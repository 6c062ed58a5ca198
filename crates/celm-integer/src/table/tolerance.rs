//! How far a table may be from its model.

use celm_base::error::{Error, ErrorKind, Result};
use celm_base::text::excerpt;

/// The largest distance of a table from its model. It is read from text such as `0.05` or `0.1%`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MaxError {
    /// In the units of each output.
    Units(f64),
    /// As a share of each output's range on the domain: 0.001 is 0.1%.
    Share(f64),
}

impl Default for MaxError {
    fn default() -> Self {
        Self::Share(1e-3)
    }
}

impl MaxError {
    /// The distance for each output, given the widths of their ranges.
    pub(super) fn tolerances(self, widths: &[f64]) -> Result<Vec<f64>> {
        let tolerance = |width: &f64| match self {
            Self::Units(error) => error,
            Self::Share(share) => share * width,
        };
        let (Self::Units(number) | Self::Share(number)) = self;
        match number > 0.0 && number.is_finite() {
            true => Ok(widths.iter().map(tolerance).collect()),
            false => Err(unreadable(&number.to_string())),
        }
    }
}

impl std::str::FromStr for MaxError {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |digits: &str| digits.trim().parse::<f64>().map_err(|_| unreadable(text));
        let error = match text.trim().strip_suffix('%') {
            Some(percent) => Self::Share(number(percent)? / 100.0),
            None => Self::Units(number(text)?),
        };
        error
            .tolerances(&[])
            .map(|_| error)
            .map_err(|_| unreadable(text))
    }
}

fn unreadable(text: &str) -> Error {
    let text = excerpt(text);
    let message = format!(
        "the largest error must be a positive number or share, as in `0.05` or `0.1%`, not `{text}`"
    );
    Error::new(ErrorKind::Spec, message)
}
