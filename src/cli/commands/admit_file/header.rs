//! Finds the header of a CSV file, and with it the delimiter. It refuses to guess between two.

use std::collections::HashSet;

use clap::ValueEnum;

use super::table::{Record, records};
use super::text::{filled_lines, trimmed};
use super::{FileFlags, bad_line};
use crate::cli::commands::spreadsheet::Delimiter;
use crate::cli::terminal::table::excerpt;
use crate::{Error, Result};

/// The header must be among this many rows at the top.
const TOP_ROWS: usize = 20;

/// The delimiter of a table with one column, whose cells may hold any other. No text contains it.
const NO_DELIMITER: u8 = 0;

pub struct Header {
    pub line: usize,
    pub delimiter: u8,
    /// The columns up to the last that has a name.
    pub names: Vec<String>,
    /// Whether the row below it has as many cells.
    fits_next_row: bool,
}

pub fn column_name(cell: &str) -> String {
    trimmed(cell).to_lowercase()
}

impl Header {
    pub fn find(text: &str, flags: &FileFlags) -> Result<Self> {
        let wanted: Vec<_> = flags
            .id_column
            .iter()
            .chain(&flags.payload_column)
            .map(|name| column_name(name))
            .collect();
        let (sep_line, declared) = declared_delimiter(text).unzip();
        let delimiters = match flags.delimiter.map(|given| given as u8).or(declared) {
            Some(known) => vec![known],
            None => Delimiter::value_variants().iter().map(|&each| each as u8).collect(),
        };
        let top = |delimiter| {
            records(text, delimiter).filter(move |row| Some(row.line) != sep_line).take(TOP_ROWS)
        };
        let mut found: Vec<_> = delimiters
            .iter()
            .filter_map(|&delimiter| Self::among(top(delimiter), delimiter, &wanted))
            .collect();
        // A line with no delimiter in it is found under each of them.
        found.dedup_by_key(|header| (header.line, header.delimiter));
        if found.iter().all(|header| header.line == found[0].line)
            && found.iter().any(|header| header.fits_next_row)
        {
            found.retain(|header| header.fits_next_row);
        }
        match &found[..] {
            [_] => Ok(found.remove(0)),
            [] => Err(not_found(top(NO_DELIMITER).next(), &wanted)),
            [one, other, ..] => Err(Error::invalid(format!(
                "the header may be line {} ({}) or line {} ({}): remove what is above the header, \
                 or add --delimiter",
                one.line,
                one.listed(),
                other.line,
                other.listed(),
            ))),
        }
    }

    /// Finds the first row with all the `wanted` names. If none is wanted, it is the first row that
    /// is not a title, which a spreadsheet saves as one filled cell and some empty ones.
    fn among<'a>(
        mut rows: impl Iterator<Item = Record<'a>>,
        delimiter: u8,
        wanted: &[String],
    ) -> Option<Self> {
        let row = if wanted.is_empty() {
            let is_title = |row: &Record<'_>| row.cells.len() > 1 && row.filled().count() == 1;
            rows.find(|row| !is_title(row)).filter(|row| row.cells.len() > 1)
        } else {
            rows.find(|row| {
                wanted.iter().all(|name| row.cells.iter().any(|cell| column_name(cell) == *name))
            })
        };
        let row = row.filter(Record::has_whole_quotes)?;
        let (last, _) = row.filled().last()?;
        Some(Self {
            line: row.line,
            delimiter: if row.cells.len() == 1 { NO_DELIMITER } else { delimiter },
            names: row.cells.iter().take(last + 1).map(column_name).collect(),
            fits_next_row: rows.next().is_some_and(|next| next.cells.len() == row.cells.len()),
        })
    }

    /// Returns the place of a column that the header was found by.
    pub fn column(&self, name: &str) -> Result<usize> {
        let name = column_name(name);
        let mut places = (0..self.names.len()).filter(|&at| self.names[at] == name);
        match (places.next(), places.next()) {
            (Some(place), None) => Ok(place),
            _ => Err(self.not_once(&name)),
        }
    }

    pub fn check_names_differ(&self) -> Result<()> {
        let mut seen = HashSet::new();
        let repeated = self.names.iter().find(|name| !name.is_empty() && !seen.insert(*name));
        repeated.map_or(Ok(()), |name| Err(self.not_once(name)))
    }

    /// A file with no header would lose its first row. A number in that row gives it away.
    pub fn check_is_not_data(&self) -> Result<()> {
        let Some(number) = self.names.iter().find(|name| name.parse::<i64>().is_ok()) else {
            return Ok(());
        };
        let cause = format!(
            "`{number}` is a number, so this row may be data. Add a header above it. If it is the \
             header, name one of its columns with --id-column or --payload-column"
        );
        Err(bad_line(self.line, cause))
    }

    fn not_once(&self, name: &str) -> Error {
        bad_line(self.line, format!("the header must have exactly one column named `{name}`"))
    }

    pub fn listed(&self) -> String {
        excerpt(&self.names.join(", "))
    }
}

/// Reads a first line such as `sep=;`, by which Excel is told the delimiter.
fn declared_delimiter(text: &str) -> Option<(usize, u8)> {
    let (line, _) = filled_lines(text).next()?;
    match text.lines().nth(line - 1)?.trim_matches('"').as_bytes().split_at_checked(4)? {
        (start, &[delimiter]) if start.eq_ignore_ascii_case(b"sep=") => Some((line, delimiter)),
        _ => None,
    }
}

fn not_found(first: Option<Record<'_>>, wanted: &[String]) -> Error {
    let Some(first) = first else { return Error::invalid("it is empty, and CSV needs a header") };
    let shown = excerpt(&first.cells[0]);
    let cause = if wanted.is_empty() {
        format!(
            "`{shown}` is not a header with several columns. If it is a title, remove it. If it \
             names the only column, pass that name to --payload-column. If the file has no header, \
             add --format lines"
        )
    } else {
        format!(
            "`{shown}` is not a header with `{}`, and no other of the first {TOP_ROWS} rows is",
            wanted.join("` and `")
        )
    };
    bad_line(first.line, cause)
}
