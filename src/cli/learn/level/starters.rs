//! The starters of the levels, as files that can run.

use crate::lab::content::Level;
use crate::{Error, Result};

macro_rules! python_files {
    ($($level:literal)*) => {
        &[$(($level, include_str!(concat!("../../../course/starters/", $level, ".py")))),*]
    };
}

/// These are not in the levels' own files, because the page would then have to carry them.
const PYTHON: &[(&str, &str)] = python_files!(
    "charge_once" "sent_twice" "no_keys" "resume" "error_classes" "deadline" "cancel" "budget" "agent"
);

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    Python,
    Javascript,
}

pub fn of(level: &Level, language: Language) -> Result<String> {
    match language {
        Language::Javascript => Ok(format!(
            "import {{ serve }} from \"spillgate/node\";\n\n{}\nserve(handle);\n",
            level.starter
        )),
        Language::Python => (PYTHON.iter().find(|(name, _)| *name == level.name))
            .map(|(_, source)| source.to_string())
            .ok_or_else(|| Error::invalid(format!("{} has no starter in Python", level.name))),
    }
}
