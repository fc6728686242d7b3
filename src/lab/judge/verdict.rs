//! What is said about an answer.

use serde::Serialize;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Right,
    /// Nothing bad happens, and work that should get through does not.
    Blocking,
    Unsafe,
}

/// A run that is worth watching.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Exhibit {
    pub ruling: Ruling,
    pub detail: String,
    pub script: String,
}
