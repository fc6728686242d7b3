//! The judge's ruling on an answer, and the runs that support it.

use serde::Serialize;

/// A ruling on an answer. The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Right,
    /// The answer is safe, but it blocks work that should get through.
    Blocking,
    Unsafe,
}

/// A run that shows the learner the reason for a ruling.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Exhibit {
    pub ruling: Ruling,
    pub detail: String,
    pub script: String,
}
