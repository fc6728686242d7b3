//! `spillgate admit DB --file FILE`: reads a whole file, and admits all its new rows or none.

mod header;
mod json_lines;
mod outcome;
mod rows;
mod table;
mod text;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use encoding_rs::{Encoding, UTF_8};

use super::database::Database;
use super::spreadsheet::Delimiter;
use crate::queue::batch::BatchAdmission;
use crate::queue::input;
use crate::read::{MAX_PAGE, Page, TaskFilter};
use crate::{Error, Policy, Queue, Result, State};
use outcome::{Admitted, Outcome, Refused, Unlisted};
use rows::Rows;

/// The limits on one file. They bound the memory, and the time for which other writers wait.
const MAX_BYTES: u64 = 128 << 20;
const MAX_ROWS: usize = 250_000;

#[derive(Args)]
#[command(next_help_heading = "A file of tasks")]
pub struct FileFlags {
    /// Admit a task for each row of this file, or of standard input with `-`
    #[arg(long)]
    pub file: Option<PathBuf>,
    /// How to read the file [default: by its extension, or else lines]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The column or JSON field with each task's id [default: an id made from the payload]
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column or JSON field with each task's payload [default: the whole row, as JSON]
    #[arg(long, value_name = "NAME")]
    payload_column: Option<String>,
    /// What separates the cells of CSV [default: what the header uses]
    #[arg(long, ignore_case = true)]
    delimiter: Option<Delimiter>,
    /// The encoding of a file with no byte order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("expected an encoding such as utf-8, utf-16le, windows-1252 or shift_jis")
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Each line is a payload
    Lines,
    /// Each line is a JSON object (.jsonl, .ndjson, .json)
    Jsonl,
    /// A table with a header (.csv, .tsv)
    Csv,
}

impl Format {
    fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv" | "tsv") => Self::Csv,
            Some("jsonl" | "ndjson" | "json") => Self::Jsonl,
            _ => Self::Lines,
        }
    }
}

pub struct AdmitFile<'a> {
    pub path: &'a Path,
    pub flags: &'a FileFlags,
    pub tenant: &'a str,
    pub policy: Policy,
    pub tick: Option<u64>,
}

impl AdmitFile<'_> {
    pub fn run(self, database: &mut Database) -> Result<Outcome> {
        input::name("tenant", self.tenant)?;
        let mut rows = Rows::new(self.tenant);
        let read_as = self.read(&mut rows).map_err(|error| {
            let is_input = self.path == Path::new("-");
            let name = if is_input { Path::new("standard input") } else { self.path };
            Error::invalid(format!("nothing was admitted from {}: {error}", name.display()))
        })?;
        let unlisted = database.with_queue(false, |queue| self.unlisted(queue, &rows))?;
        let admission = database.run_command(false, |queue| {
            if let Some(tick) = self.tick {
                queue.at(tick);
            }
            let work = rows.distinct.iter().map(|row| (&*row.id, &*row.payload));
            queue.admit_batch(self.tenant, self.policy, work)
        })?;
        let db = database.path();
        Ok(match admission {
            BatchAdmission::Admitted { accepted, replayed } => {
                Outcome::Admitted(Admitted::new(&rows, read_as, accepted, replayed, unlisted, db))
            }
            BatchAdmission::Refused { conflicts, oversize, shortages } => {
                Outcome::Refused(Refused::new(&rows, &conflicts, &oversize, shortages, db))
            }
        })
    }

    /// Fills `rows`, and says how it read the file.
    fn read(&self, rows: &mut Rows<'_>) -> Result<String> {
        let flags = self.flags;
        let format = flags.format.unwrap_or_else(|| Format::of(self.path));
        if format == Format::Lines && (flags.id_column.is_some() || flags.payload_column.is_some())
        {
            return Err(Error::invalid(
                "lines have no columns: add --format csv or --format jsonl",
            ));
        }
        if format != Format::Csv && flags.delimiter.is_some() {
            return Err(Error::invalid("only CSV has a delimiter: add --format csv"));
        }
        let text = text::read(self.path, flags.encoding.unwrap_or(UTF_8))?;
        match format {
            Format::Lines => {
                text::filled_lines(&text)
                    .try_for_each(|(line, text)| rows.add(line, None, text))?;
                Ok("plain lines".into())
            }
            Format::Jsonl => json_lines::read(&text, flags, rows).map(|()| "JSON Lines".into()),
            Format::Csv => table::read(&text, flags, rows),
        }
    }

    /// Finds the tenant's queued tasks that are not in the file, as after a row was changed.
    fn unlisted(&self, queue: &mut Queue, rows: &Rows<'_>) -> Result<Unlisted> {
        let filter =
            TaskFilter { state: Some(State::Queued), tenant: Some(self.tenant), reason: None };
        let (mut unlisted, mut after) = (Unlisted::default(), None);
        loop {
            let page = queue.list(filter, Page { after, limit: Some(MAX_PAGE) })?;
            for task in page.tasks.into_iter().filter(|task| !rows.has(&task.id)) {
                unlisted.add(task.id);
            }
            after = page.next;
            if after.is_none() {
                return Ok(unlisted);
            }
        }
    }
}

fn bad_line(line: usize, cause: impl Into<String>) -> Error {
    Error::invalid(cause).at_line(line)
}
