//! Reads the levels, in which a learner writes the handler of a job.

use serde::Serialize;

use super::lesson::{Panel, panels};
use super::markdown::{CourseFolder, Line, Sections};
use crate::{Error, Result};

const FOLDER: CourseFolder =
    CourseFolder("level", include!(concat!(env!("OUT_DIR"), "/levels.rs")));

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Level {
    pub name: String,
    pub title: String,
    pub chapter: String,
    pub show: Vec<Panel>,
    pub story: String,
    pub promises: Vec<String>,
    /// Words that pick the rows of the API reference which the level shows beside its story.
    pub uses: Vec<String>,
    /// The faults that can strike, and the level's limits, in words.
    pub conditions: String,
    /// The script that sets up the queue, the services and the tasks.
    pub start: String,
    /// A plausible handler with one real bug.
    pub starter: String,
    pub hints: Vec<String>,
    /// A right answer in each language. The judge never looks at them.
    pub javascript: String,
    pub python: String,
    pub explanation: String,
    #[serde(skip)]
    pub work: Work,
    #[serde(skip)]
    pub hazards: Vec<Hazard>,
    #[serde(skip)]
    pub rules: Vec<Rule>,
}

/// What a task must get done, according to its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Work {
    /// One charge of `amount` for `order`.
    Charge,
    /// One message with `text`, sent `to` an address.
    Mail,
    /// One post that holds the model's text about the `topic`, or about each of the `questions`.
    Post,
    /// A result that holds the model's text about each of the `questions`.
    Answers,
}

/// A kind of fault that a level uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Hazard {
    Losses,
    /// Losses after which the request never ends, where it would otherwise fail at once.
    Hangs,
    Deaths,
    Freezes,
    Throttles,
    Errors,
    Declines,
    Outages,
    Cancels,
}

/// A promise that only some levels ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    /// An attempt that starts after publishing has begun does not call the model.
    DraftOnce,
    /// After the attempt's signal no request starts, and the handler ends before it is killed.
    ObeySignal,
    /// A task makes no more requests than the queue's `max_calls`.
    CountCalls,
    /// The model's bill stays within the budget, and the ledger never shows less than it.
    KeepBudget,
    /// A task that a fault has struck may end in quarantine.
    MayQuarantine,
}

impl Level {
    pub fn all() -> Result<Vec<Self>> {
        FOLDER.all(Self::parse)
    }

    pub fn named(name: &str) -> Result<Self> {
        FOLDER.named(name, Self::parse)
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let sections = Sections::of(text);
        let promises = sections.prose("Promises")?;
        let work = sections.head("work:");
        Ok(Self {
            name: name.into(),
            title: sections.title()?,
            chapter: sections.head("chapter:").1.into(),
            show: panels(sections.head("show:"))?,
            story: sections.prose("Story")?,
            promises: promises.lines().map(|line| line.trim_start_matches("- ").into()).collect(),
            uses: sections.head("uses:").1.split_whitespace().map(String::from).collect(),
            conditions: sections.prose("Conditions")?,
            start: sections.code("Start")?.text,
            starter: sections.code("Starter")?.text + "\n",
            hints: sections.paragraphs("Hints")?,
            javascript: sections.code("JavaScript")?.text + "\n",
            python: sections.code("Python")?.text + "\n",
            explanation: sections.prose("Explanation")?,
            work: word(work.0, work.1)?,
            hazards: words(sections.head("faults:"))?,
            rules: words(sections.head("rules:"))?,
        })
    }
}

fn word<T: std::str::FromStr>(line: usize, word: &str) -> Result<T> {
    word.parse().map_err(|_| Error::invalid(format!("unknown word `{word}`")).at_line(line))
}

fn words<T: std::str::FromStr>((line, text): Line<'_>) -> Result<Vec<T>> {
    text.split_whitespace().map(|each| word(line, each)).collect()
}
