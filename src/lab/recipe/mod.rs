//! Turns a script into a program that a learner can run, in the shell, Rust or JavaScript.
//!
//! The script is first played on the simulator. That gives a plan: the requests that were made, and
//! how each ended. One file for each language then writes the plan as source code.

mod javascript;
mod plan;
mod rust;
mod shell;
mod source;
mod text;

use super::script::Script;
use crate::Result;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Shell,
    Rust,
    JavaScript,
}

/// Writes a program that makes the script's calls and prints each outcome, with the expected
/// outcome in a comment. The program has no control characters except line ends.
///
/// Fails if a power cut undoes commits, since no program could reach the same outcomes.
pub fn recipe(script: &Script, title: Option<&str>, language: Language) -> Result<String> {
    let plan = plan::of(script)?;
    Ok(match language {
        Language::Shell => shell::write(&plan, title),
        Language::Rust => rust::write(&plan, title),
        Language::JavaScript => javascript::write(&plan, title),
    })
}
