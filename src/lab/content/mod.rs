//! Reads the Markdown in `src/course`: chapters, lessons, exercises and incidents.

mod catalogue;
mod challenge;
mod chapter;
mod exercise;
mod guard;
mod incident;
mod lesson;
mod markdown;

use super::host::Design;
use crate::Result;
pub use catalogue::Catalogue;
pub use challenge::Challenge;
pub use chapter::{Chapter, Question};
pub use exercise::{Exercise, Form};
pub use guard::Blank;
pub use incident::Incident;
pub use lesson::Choice;
pub use lesson::{Lesson, Panel, without_term_marks};

/// Finds a design by name: `real`, a flawed design, `incident:NAME`, or `EXERCISE:GUARD`.
pub fn design_named(name: &str) -> Result<Design> {
    match name.split_once(':') {
        None => Design::named(name),
        Some(("incident", name)) => Ok(Incident::named(name)?.design),
        Some((exercise, guard)) => Exercise::named(exercise)?.design_with(guard),
    }
}
