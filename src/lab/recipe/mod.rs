//! A script as a program to take home, in the shell, Rust or JavaScript.
//!
//! The script is played on the simulator, which leaves a plan: the requests that were really
//! made, and how each ended. One file for each language writes that plan out.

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

/// A whole program that makes the script's calls, prints each outcome, and says in a comment what
/// it will be. It holds no control character but the ends of its lines.
///
/// # Errors
/// If a power cut undoes commits, since no program could go on to the same outcomes.
pub fn recipe(script: &Script, title: Option<&str>, language: Language) -> Result<String> {
    let plan = plan::of(script)?;
    Ok(match language {
        Language::Shell => shell::write(&plan, title),
        Language::Rust => rust::write(&plan, title),
        Language::JavaScript => javascript::write(&plan, title),
    })
}
