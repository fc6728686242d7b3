//! Reads a chapter's summary and design questions. Each lesson or exercise names its own chapter.

use serde::Serialize;

use super::markdown::{CourseFolder, Sections, prose};
use crate::{Error, Result};

const FOLDER: CourseFolder =
    CourseFolder("chapter", include!(concat!(env!("OUT_DIR"), "/chapters.rs")));

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Chapter {
    pub name: String,
    pub title: String,
    pub summary: String,
    /// The titles of the chapters that this one builds on.
    pub needs: Vec<String>,
    pub questions: Vec<Question>,
    /// A list of what other systems call the chapter's idea.
    pub elsewhere: String,
}

/// A design question, with its answer and a common mistake.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Question {
    pub question: String,
    pub answer: String,
    pub mistake: String,
}

impl Chapter {
    /// Returns the chapters in course order.
    pub fn all() -> Result<Vec<Self>> {
        FOLDER.all(Self::parse)
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let sections = Sections::of(text);
        let [questions, answers, mistakes] = ["question", "answer", "mistake"].map(|heading| {
            sections.each(heading).map(|section| prose(&section.lines)).collect::<Vec<_>>()
        });
        if questions.len() != answers.len() || questions.len() != mistakes.len() {
            return Err(Error::invalid(
                "each `## Question` needs an `## Answer` and a `## Mistake`",
            ));
        }
        let needs = sections.head("needs:").1.split(',').map(str::trim);
        let questions = questions.into_iter().zip(answers).zip(mistakes);
        Ok(Self {
            name: name.into(),
            title: sections.title()?,
            summary: sections.prose("Summary")?,
            elsewhere: sections.prose("Elsewhere")?,
            needs: needs.filter(|title| !title.is_empty()).map(String::from).collect(),
            questions: questions
                .map(|((question, answer), mistake)| Question { question, answer, mistake })
                .collect(),
        })
    }
}
