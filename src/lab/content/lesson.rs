//! Reads a lesson: one Markdown file with a question, a script, a prediction and an explanation.

use serde::Serialize;

use super::markdown::{Code, CourseFolder, Line, Sections, prose};
use crate::lab::script::Script;
use crate::{Error, Result};

pub(super) const FOLDER: CourseFolder =
    CourseFolder("lesson", include!(concat!(env!("OUT_DIR"), "/lessons.rs")));

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Lesson {
    pub name: String,
    pub title: String,
    pub chapter: String,
    /// The panels of the stage that the lesson shows.
    pub show: Vec<Panel>,
    pub question: String,
    pub script: String,
    #[serde(skip)]
    script_line: usize,
    pub prediction: String,
    pub choices: Vec<Choice>,
    pub explanation: String,
    pub not_promised: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Choice {
    pub text: String,
    pub right: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString, strum::VariantNames)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Panel {
    /// The admission checks, one by one.
    Checks,
    Bytes,
    Tenants,
    /// The edge into quarantine, before any task has taken it.
    Quarantine,
    Outside,
    /// Attempts, backoff and deadlines.
    Retries,
    /// Accounts, calls and breakers.
    Calls,
    /// The SQL of each step, which is otherwise closed.
    Sql,
}

impl Lesson {
    /// The built-in lessons, in course order.
    pub fn all() -> Result<Vec<Self>> {
        FOLDER.all(Self::parse)
    }

    pub fn named(name: &str) -> Result<Self> {
        FOLDER.named(name, Self::parse)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let sections = Sections::of(text);
        let Code { first_line: script_line, text: script } = sections.code("Script")?;
        let section = sections.find("Prediction")?;
        let (choices, prediction): (Vec<_>, Vec<_>) =
            section.lines.iter().partition(|(_, line)| choice(line).is_some());
        let choices: Vec<_> = choices.iter().filter_map(|(_, line)| choice(line)).collect();
        if choices.len() < 2 || choices.iter().filter(|choice| choice.right).count() != 1 {
            return Err(Error::invalid(
                "the prediction needs two or more `- [ ]` choices, exactly one of them `- [x]`",
            )
            .at_line(section.line));
        }
        Ok(Self {
            name: name.into(),
            title: sections.title()?,
            chapter: sections.head("chapter:").1.into(),
            show: panels(sections.head("show:"))?,
            question: sections.prose("Question")?,
            script,
            script_line,
            prediction: prose(&prediction),
            choices,
            explanation: sections.prose("Explanation")?,
            not_promised: sections.prose("Not promised")?,
        })
    }

    /// Parses the lesson's script. An error gives the line number in the lesson's file.
    pub fn script(&self) -> Result<Script> {
        Script::parse_from(&self.script, self.script_line)
    }
}

/// Removes the glossary marks, such as `[lease]`, `[leases|lease]` and `**[lease]**`.
pub fn without_term_marks(prose: &str) -> String {
    let unmarked = |piece: &str| match piece.split_once(']') {
        Some((term, rest)) => format!("{}{rest}", term.split('|').next().unwrap_or_default()),
        None => piece.into(),
    };
    prose.replace("**[", "[").replace("]**", "]").split('[').map(unmarked).collect()
}

fn choice(line: &str) -> Option<Choice> {
    let (mark, text) = line
        .trim_start()
        .strip_prefix(['-', '*', '+'])?
        .trim_start()
        .strip_prefix('[')?
        .split_once(']')?;
    Some(Choice { text: text.trim().into(), right: mark.eq_ignore_ascii_case("x") })
}

pub(crate) fn panels((line, words): Line<'_>) -> Result<Vec<Panel>> {
    let words = words.split(|letter: char| letter == ',' || letter.is_whitespace());
    words
        .filter(|word| !word.is_empty())
        .map(|word| panel(word).map_err(|error| error.at_line(line)))
        .collect()
}

fn panel(word: &str) -> Result<Panel> {
    word.parse().map_err(|_| {
        let known = <Panel as strum::VariantNames>::VARIANTS.join(", ");
        Error::invalid(format!("unknown panel `{word:.40}` after `show:`, expected one of {known}"))
    })
}
