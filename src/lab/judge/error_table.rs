//! Parses a learner's table of how a worker handles each error, such as `throttled: requeue hint`.

use std::str::FromStr;

use strum::{VariantArray, VariantNames};

use crate::{Error, Result};

#[derive(
    Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray, VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ToolError {
    Throttled,
    Denied,
    /// The tool did the work, and its answer never came.
    TimedOut,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Response {
    /// Waits and calls again, without telling the queue.
    Loop,
    Requeue,
    /// Fails the task, and admits a copy under a new id.
    Resubmit,
    Stop,
    Ask,
}

#[derive(Clone, Copy)]
pub struct Handling {
    pub response: Response,
    /// Waits for as long as the service asks.
    pub hint: bool,
    /// Sends the operation key.
    pub key: bool,
    /// Sends a heartbeat before it continues, and stops unless the lease is extended.
    pub heartbeat: bool,
}

pub struct Table(pub Vec<(ToolError, Handling)>);

impl FromStr for Table {
    type Err = Error;

    /// A row ends at a line break or a semicolon.
    fn from_str(text: &str) -> Result<Self> {
        let lines = text.trim_start_matches('\u{feff}').split(['\n', ';']).map(str::trim);
        let rows: Vec<_> = lines.filter(|line| !line.is_empty()).map(row).collect::<Result<_>>()?;
        let row_of = |&tool_error| match rows
            .iter()
            .filter(|row| row.0 == tool_error)
            .collect::<Vec<_>>()[..]
        {
            [row] => Ok(*row),
            _ => Err(Error::invalid(format!("the table needs exactly one row for `{tool_error}`"))),
        };
        <ToolError as VariantArray>::VARIANTS.iter().map(row_of).collect::<Result<_>>().map(Self)
    }
}

fn row(line: &str) -> Result<(ToolError, Handling)> {
    let mut words = line.split([':', ',', ' ', '\t', '\u{a0}']).filter(|word| !word.is_empty());
    let (tool_error, response) = (one_of(words.next())?, one_of(words.next())?);
    let mut handling = Handling { response, hint: false, key: false, heartbeat: false };
    for word in words {
        match word.to_ascii_lowercase().as_str() {
            "hint" => handling.hint = true,
            "key" => handling.key = true,
            "heartbeat" => handling.heartbeat = true,
            _ => return Err(unknown(word, &["hint", "key", "heartbeat"])),
        }
    }
    Ok((tool_error, handling))
}

fn one_of<T: FromStr + VariantNames>(word: Option<&str>) -> Result<T> {
    let word = word.unwrap_or_default();
    word.parse().map_err(|_| unknown(word, T::VARIANTS))
}

fn unknown(word: &str, known: &[&str]) -> Error {
    Error::invalid(format!("expected one of {}, not `{word:.40}`", known.join(", ")))
}
