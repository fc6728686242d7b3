//! Puts a learner's condition into a statement, and checks that it is read-only and deterministic.

use rusqlite::ErrorCode;
use serde::Serialize;

use super::markdown::{Sections, fenced};
use crate::lab::host::{Design, console};
use crate::queue::store::executor::Statement;
use crate::{Error, Preset, Queue, Result};

const MOST_GUARD_BYTES: usize = 2_000;

/// A real statement with its guard cut out, and the arenas in which an answer is judged.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Blank {
    pub before: &'static str,
    pub after: String,
    #[serde(skip)]
    pub(crate) statement: Statement<'static>,
    /// The reply status that a correct guard gives when it refuses.
    #[serde(skip)]
    pub(crate) refusal: String,
    /// The start script and the moves of each search arena.
    #[serde(skip)]
    pub(crate) arenas: Vec<(String, String)>,
}

impl Blank {
    /// Cuts `answer` out of the real statement, so the exercise always matches the queue's SQL.
    pub(crate) fn cut(name: &str, answer: &str, sections: &Sections<'_>) -> Result<Self> {
        let statement = Design::statement(name)?;
        let (before, after) = statement.sql.split_once(answer).ok_or_else(|| {
            Error::invalid(format!("the answer is no part of the statement `{name}`"))
        })?;
        // An arena has too few tasks to fill a real batch, so the exercise can set a smaller one.
        let after = match (sections.head("batch:"), after.rsplit_once("LIMIT ")) {
            ("", _) | (_, None) => after.into(),
            (batch, Some((rest, _))) => format!("{rest}LIMIT {batch}"),
        };
        let arena = |(start, moves)| Ok((fenced(start)?.1, fenced(moves)?.1));
        let arenas = sections.each("start").zip(sections.each("moves")).map(arena);
        let refusal = sections.head("refusal:").into();
        Ok(Self { before, after, statement, refusal, arenas: arenas.collect::<Result<_>>()? })
    }
}

/// Returns the statement with `typed` as its guard. `values` are the parameters that it may use.
pub fn fill(blank: &Blank, typed: &str, values: &[&str]) -> Result<String> {
    if typed.len() > MOST_GUARD_BYTES {
        return Err(Error::invalid(format!("a guard can be {MOST_GUARD_BYTES} bytes long")));
    }
    let guard = tidy(typed);
    if guard.is_empty() {
        return Err(Error::invalid("the guard is empty: write a condition"));
    }
    // The brackets keep an OR inside the guard. A `--` comment must not hide the closing one.
    let end = if guard.contains("--") { "\n" } else { "" };
    let sql = format!("{}({guard}{end}){}", blank.before, blank.after);

    let mut queue = Queue::in_memory();
    queue.init(&Preset::Lesson.settings())?;
    let connection = queue.executor::<rusqlite::Connection>();
    console::only_read(connection, console::is_repeatable)?;
    let statement = connection.prepare(&sql).map_err(|error| match error {
        rusqlite::Error::MultipleStatement => {
            Error::invalid("a guard is one condition, with no semicolon")
        }
        error if error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => {
            Error::invalid("a guard is one condition, which only reads")
        }
        error => with_spelling_hint(console::explain(error), values),
    })?;
    let real = parameters(&connection.prepare(blank.statement.sql)?);
    let given = |name: &String| real.contains(name) || values.contains(&name.as_str());
    let Some(unknown) = parameters(&statement).into_iter().find(|name| !given(name)) else {
        return Ok(sql);
    };
    let others: String = values.iter().map(|value| format!(" `{value}`")).collect();
    let only = if values.is_empty() { "" } else { ", only" };
    Err(Error::invalid(format!("there is no value `{unknown:.40}` here{only}{others}")))
}

/// Adds a hint to "no such column", which often means a missing colon or missing quotes.
fn with_spelling_hint(error: Error, values: &[&str]) -> Error {
    let cause = error.to_string();
    match values.iter().find(|value| cause == format!("no such column: {}", &value[1..])) {
        Some(value) => Error::invalid(format!("{cause}. The value is written `{value}`")),
        None if cause.starts_with("no such column") => {
            Error::invalid(format!("{cause}. If it is text, put it in single quotes"))
        }
        None => error,
    }
}

fn parameters(statement: &rusqlite::Statement<'_>) -> Vec<String> {
    let name = |place| statement.parameter_name(place).unwrap_or("?").into();
    (1..=statement.parameter_count()).map(name).collect()
}

/// Cleans a pasted guard: a leading `WHERE` or `AND`, a final semicolon, and curly quotes.
fn tidy(typed: &str) -> String {
    let plain = typed.replace(['‘', '’'], "'").replace('\u{a0}', " ").replace("\r\n", "\n");
    let guard = plain.trim_start_matches('\u{feff}').trim().trim_end_matches(';').trim_end();
    match guard.split_once(char::is_whitespace) {
        Some((word, rest)) if ["where", "and"].contains(&&*word.to_lowercase()) => {
            rest.trim_start().into()
        }
        _ => guard.into(),
    }
}
