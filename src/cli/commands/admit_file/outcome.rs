//! Says what became of a file, to a person or as JSON.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::rows::Rows;
use crate::cli::terminal::units::{count, size};
use crate::cli::terminal::{output, shell};
use crate::command::Verdict;
use crate::{Limit, MAX_PAYLOAD_LIMIT, Part, Shortage, State};

const SAMPLE_SIZE: usize = 5;

/// The number of things of one kind, and the first few of them.
#[derive(Clone, Serialize)]
pub struct Sample<T> {
    pub count: usize,
    first: Vec<T>,
}

impl<T> Default for Sample<T> {
    fn default() -> Self {
        Self { count: 0, first: Vec::new() }
    }
}

impl<T> FromIterator<T> for Sample<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut sample = Self::default();
        items.into_iter().for_each(|item| sample.add(item));
        sample
    }
}

impl<T> Sample<T> {
    pub fn add(&mut self, item: T) {
        self.count += 1;
        if self.first.len() < SAMPLE_SIZE {
            self.first.push(item);
        }
    }

    /// Returns `heading` with a line for each item below it, or nothing if there is no item.
    fn lines(&self, heading: &str, describe: impl Fn(&T) -> String) -> Vec<String> {
        let mut lines = Vec::from_iter((self.count > 0).then(|| heading.into()));
        lines.extend(self.first.iter().map(|item| format!("  {}", describe(item))));
        let others = self.count - self.first.len();
        lines.extend((others > 0).then(|| format!("  and {others} more")));
        lines
    }
}

#[derive(Clone, Serialize)]
pub struct Duplicate {
    pub line: usize,
    pub repeats: usize,
}

/// The ids of the tenant's queued tasks that are not in the file.
pub type Unlisted = Sample<String>;

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Outcome {
    Admitted(Admitted),
    Refused(Refused),
}

impl Outcome {
    pub fn print(&self, json: bool) -> Verdict {
        let (lines, verdict) = match self {
            Self::Admitted(admitted) => (admitted.lines(), Verdict::Success),
            Self::Refused(refused) => (refused.lines(), Verdict::Refusal),
        };
        if json { output::print_value(self, verdict) } else { output::print_lines(lines, verdict) }
    }
}

#[derive(Serialize)]
pub struct Admitted {
    rows: usize,
    accepted: u64,
    replayed: BTreeMap<State, u64>,
    duplicates: Sample<Duplicate>,
    not_in_file: Unlisted,
    #[serde(skip)]
    read_as: String,
    #[serde(skip)]
    db: String,
}

impl Admitted {
    pub(super) fn new(
        rows: &Rows<'_>,
        read_as: String,
        accepted: u64,
        replayed: BTreeMap<State, u64>,
        not_in_file: Unlisted,
        db: &Path,
    ) -> Self {
        let (duplicates, db) = (rows.duplicates.clone(), shell::path(db));
        Self { rows: rows.count(), accepted, replayed, duplicates, not_in_file, read_as, db }
    }

    fn lines(&self) -> Vec<String> {
        let (new, rows) = (count(self.accepted, "new task"), count(self.rows, "row"));
        let mut lines = vec![format!("admitted: {new}, from {rows} of {}", self.read_as)];
        if !self.replayed.is_empty() {
            let states = self.replayed.iter().map(|(state, tasks)| format!("{tasks} {state}"));
            lines.push(format!("Accepted before: {}.", Vec::from_iter(states).join(", ")));
        }
        lines.extend(self.duplicates.lines(
            "Rows that are the same are one task. To run each, give them different ids with --id-column.",
            |Duplicate { line, repeats }| format!("line {line} repeats line {repeats}"),
        ));
        let heading = format!(
            "The tenant also has {} that this file lacks. To stop one from running, cancel it:",
            count(self.not_in_file.count, "queued task")
        );
        let cancel = |id: &String| format!("spillgate cancel {}{}", self.db, shell::flag("id", id));
        lines.extend(self.not_in_file.lines(&heading, cancel));
        lines
    }
}

#[derive(Serialize)]
struct Conflict {
    line: usize,
    id: String,
    differs: Part,
}

#[derive(Serialize)]
struct Oversize {
    line: usize,
    bytes: usize,
}

#[derive(Serialize)]
pub struct Refused {
    rows: usize,
    conflicts: Sample<Conflict>,
    oversize: Sample<Oversize>,
    shortages: Vec<Shortage>,
    /// The command that raises every limit far enough, if there is one.
    remedy: Option<String>,
}

impl Refused {
    pub(super) fn new(
        rows: &Rows<'_>,
        conflicts: &[(usize, Part)],
        oversize: &[usize],
        shortages: Vec<Shortage>,
        db: &Path,
    ) -> Self {
        let conflicts = conflicts.iter().map(|&(index, differs)| {
            let row = &rows.distinct[index];
            Conflict { line: row.line, id: row.id.to_string(), differs }
        });
        let oversize = oversize.iter().map(|&index| &rows.distinct[index]);
        let oversize = oversize.map(|row| Oversize { line: row.line, bytes: row.payload.len() });
        Self {
            rows: rows.count(),
            conflicts: conflicts.collect(),
            oversize: oversize.collect(),
            remedy: remedy(&shortages, db),
            shortages,
        }
    }

    fn lines(&self) -> Vec<String> {
        let mut lines =
            vec![format!("refused: nothing was admitted from {}", count(self.rows, "row"))];
        lines.extend(self.conflicts.lines(
            "An accepted task cannot change. Restore what differs, or give the row a new id.",
            |Conflict { line, id, differs }| {
                format!("line {line}: the id `{id}` was accepted with another {differs}")
            },
        ));
        for &Shortage { limit, max, used, asked } in &self.shortages {
            let holder = match limit {
                Limit::MaxPayload => {
                    lines.extend(self.oversize.lines(
                        &format!("A payload may have {} ({limit}).", size(max)),
                        |Oversize { line, bytes }| format!("line {line} has {bytes} bytes"),
                    ));
                    continue;
                }
                Limit::GlobalSlots | Limit::GlobalBytes => "queue",
                _ => "tenant",
            };
            lines.push(format!(
                "The {holder} holds {used} of {max} ({limit}), and the new rows need {asked}."
            ));
        }
        if let Some(command) = &self.remedy {
            lines.extend([
                "To make room, run this and admit the file again:".into(),
                format!("  {command}"),
            ]);
        } else if !self.shortages.is_empty() {
            lines.push(format!("No queue takes a payload of over {}.", size(MAX_PAYLOAD_LIMIT)));
        }
        lines
    }
}

fn remedy(shortages: &[Shortage], db: &Path) -> Option<String> {
    let is_beyond_any_queue =
        |short: &Shortage| short.limit == Limit::MaxPayload && short.asked > MAX_PAYLOAD_LIMIT;
    if shortages.is_empty() || shortages.iter().any(is_beyond_any_queue) {
        return None;
    }
    let flags = shortages.iter().map(|Shortage { limit, used, asked, .. }| {
        shell::flag(&limit.to_string().replace('_', "-"), &(used + asked).to_string())
    });
    Some(format!("spillgate configure {}{}", shell::path(db), String::from_iter(flags)))
}
