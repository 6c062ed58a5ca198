//! What is proved of one constraint for the integers.

use celm_base::number::at_most;
use std::fmt;

/// What is proved of a constraint for the counts that an integer format gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It holds for every input count. For a direction, the output never steps back by a count.
    Exact,
    /// It fails by at most this, in the units in which it is written. For a direction, the output
    /// never steps back by more than this, in its own units, however far the input moves.
    Within(f64),
    /// A bound on a slope whose direction holds exactly. The bound itself fails by at most this,
    /// or is not proved.
    Direction(Option<f64>),
    /// Nothing is proved, for this reason.
    NotProved(&'static str),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => f.write_str("holds exactly"),
            Self::Within(amount) => write!(f, "holds within {}", at_most(*amount)),
            Self::Direction(amount) => {
                f.write_str("holds exactly in its direction, and ")?;
                match amount {
                    Some(amount) => write!(f, "within {} in its size", at_most(*amount)),
                    None => f.write_str("is not proved in its size"),
                }
            }
            Self::NotProved(reason) => write!(f, "is not proved: {reason}"),
        }
    }
}
