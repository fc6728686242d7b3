//! Reads the rows of a CSV file.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use super::header::{Header, column_name};
use super::rows::Rows;
use super::text::trimmed;
use super::{FileFlags, bad_line};
use crate::Result;
use crate::cli::terminal::table::excerpt;

/// The parser keeps the place of every cell, which takes many times the memory of the text.
const MAX_DELIMITERS_IN_LINE: usize = 1_000_000;

/// Fills `rows`, and says which header it found.
pub fn read(text: &str, flags: &FileFlags, rows: &mut Rows<'_>) -> Result<String> {
    // The parser would skip a second byte order mark, which `has_whole_quotes` does not expect.
    let text = text.trim_start_matches('\u{feff}');
    let is_wide = |line: &str| line.matches([',', ';', '\t']).nth(MAX_DELIMITERS_IN_LINE).is_some();
    if let Some(at) = text.lines().position(is_wide) {
        let cause = format!("it has over {MAX_DELIMITERS_IN_LINE} commas, semicolons and tabs");
        return Err(bad_line(at + 1, cause));
    }
    let header = Header::find(text, flags)?;
    let column =
        |name: &Option<String>| name.as_deref().map(|name| header.column(name)).transpose();
    let (id, payload) = (column(&flags.id_column)?, column(&flags.payload_column)?);
    if payload.is_none() {
        header.check_names_differ()?;
        id.map_or_else(|| header.check_is_not_data(), |_| Ok(()))?;
    }
    for record in records(text, header.delimiter).skip_while(|record| record.line <= header.line) {
        check(&record, &header, payload.is_none())?;
        let id = id.map(|column| record.cell(column));
        match payload {
            Some(column) => rows.add(record.line, id, record.cell(column))?,
            None => rows.add(record.line, id, &as_json(&record, &header))?,
        }
    }
    let whole = ", each whole row as JSON because there is no --payload-column";
    let payloads = if payload.is_none() { whole } else { "" };
    Ok(format!("CSV with the header on line {} ({}){payloads}", header.line, header.listed()))
}

/// Refuses a row of which a part would be lost or misread.
fn check(record: &Record<'_>, header: &Header, needs_every_cell: bool) -> Result<()> {
    let refuse = |cause: &str| Err(bad_line(record.line, cause));
    if !record.has_whole_quotes() {
        return refuse(
            "a cell begins with a quotation mark, but does not end with one. Put the whole cell \
             in quotation marks, and double those inside it",
        );
    }
    if header.names.iter().enumerate().all(|(at, name)| column_name(record.cell(at)) == *name) {
        return refuse("it repeats the header: remove it");
    }
    let is_lost =
        |at: usize| header.names.get(at).is_none_or(|name| name.is_empty() && needs_every_cell);
    match record.filled().find(|&(at, _)| is_lost(at)) {
        Some((at, cell)) => refuse(&format!(
            "`{}` is in column {}, which has no name in the header on line {}. Name the column, or \
             put quotation marks around a cell that contains the delimiter. If line {2} is a \
             title, remove it",
            excerpt(cell),
            at + 1,
            header.line,
        )),
        None => Ok(()),
    }
}

/// The names are sorted, so that moving a column does not change the payload.
fn as_json(record: &Record<'_>, header: &Header) -> String {
    let named = header.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
    let object: BTreeMap<_, _> = named.map(|(at, name)| (name, record.cell(at))).collect();
    serde_json::to_string(&object).expect("names and cells are plain text")
}

pub struct Record<'a> {
    /// The line on which it begins.
    pub line: usize,
    pub cells: StringRecord,
    /// The file's text from its first character on.
    source: &'a str,
}

impl Record<'_> {
    /// A row may end early, and its other cells are then empty.
    fn cell(&self, column: usize) -> &str {
        trimmed(self.cells.get(column).unwrap_or_default())
    }

    /// Returns each cell that is not blank, with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(trimmed).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    /// The parser accepts any text, so a quotation mark that is never closed would silently join
    /// the rows after it into one cell.
    pub fn has_whole_quotes(&self) -> bool {
        let mut rest = self.source;
        self.cells.iter().all(|cell| {
            let after = if rest.starts_with('"') {
                rest.strip_prefix(&format!("\"{}\"", cell.replace('"', "\"\"")))
            } else {
                rest.strip_prefix(cell)
            };
            rest = after.and_then(|after| after.get(1..)).unwrap_or_default();
            after.is_some()
        })
    }
}

/// Returns the rows that are not blank.
pub fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record<'_>> {
    let mut format = ReaderBuilder::new();
    let reader =
        format.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let records = reader.into_records().map(move |cells| {
        let cells = cells.expect("UTF-8 in memory, with rows of any length, is always CSV");
        let position = cells.position().expect("the reader gives each row its position");
        // The position is that of the empty lines before the row.
        let from_position = &text[position.byte() as usize..];
        let source = from_position.trim_start_matches('\n');
        let line = position.line() as usize + from_position.len() - source.len();
        Record { line, cells, source }
    });
    records.filter(|record| record.filled().next().is_some())
}
