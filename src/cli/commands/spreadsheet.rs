//! Writes tasks as CSV in which a spreadsheet takes text for text.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use clap::ValueEnum;
use csv::{QuoteStyle, Terminator, WriterBuilder};

use crate::cli::terminal::escape::printable;
use crate::cli::terminal::output;
use crate::ledger::Account;
use crate::read::TaskWithPayload;

const HEADER: [&str; 9] =
    ["id", "payload", "result", "state", "reason", "error", "tenant", "generation", "attempts"];

/// The most UTF-16 units that Excel holds in one cell.
const EXCEL_CELL_LENGTH: usize = 32_767;

#[derive(Clone, Copy, ValueEnum)]
#[repr(u8)]
pub enum Delimiter {
    #[value(alias = ",")]
    Comma = b',',
    #[value(alias = ";")]
    Semicolon = b';',
    Tab = b'\t',
}

pub struct Sheet {
    /// The accounts, each of which has a column of costs.
    accounts: Vec<String>,
    delimiter: Delimiter,
    is_on_terminal: bool,
    has_header: bool,
    has_warned: bool,
}

impl Sheet {
    pub fn new(accounts: Vec<Account>, delimiter: Delimiter) -> Self {
        Self {
            accounts: accounts.into_iter().map(|account| account.account).collect(),
            delimiter,
            is_on_terminal: io::stdout().is_terminal(),
            has_header: false,
            has_warned: false,
        }
    }

    pub fn write(&mut self, out: &mut impl Write, tasks: &[TaskWithPayload]) -> io::Result<()> {
        let mut page = Vec::new();
        if !self.has_header {
            // Without a byte order mark, Excel reads the file in the system's code page.
            page.extend("\u{feff}".bytes());
        }
        let mut csv = WriterBuilder::new()
            .delimiter(self.delimiter as u8)
            .terminator(Terminator::CRLF)
            .quote_style(QuoteStyle::NonNumeric)
            .from_writer(page);
        if !std::mem::replace(&mut self.has_header, true) {
            let costs = self.accounts.iter().map(|account| self.text(&format!("cost_{account}")));
            csv.write_record(HEADER.map(String::from).into_iter().chain(costs))?;
        }
        for task in tasks {
            let row = self.row(task)?;
            self.warn_of_long_cells(&task.record.id, &row);
            csv.write_record(row)?;
        }
        out.write_all(&csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }

    fn row(
        &self,
        TaskWithPayload { record: task, payload }: &TaskWithPayload,
    ) -> io::Result<Vec<String>> {
        if let Some(new) = task.cost.keys().find(|name| self.accounts.binary_search(name).is_err())
        {
            let cause =
                format!("the account `{new}` is newer than the header: list the tasks again");
            return Err(io::Error::other(cause));
        }
        let mut row = vec![
            self.text(&task.id),
            self.text(payload),
            self.text(task.result.as_deref().unwrap_or_default()),
            task.state.to_string(),
            task.reason.map(|reason| reason.to_string()).unwrap_or_default(),
            self.text(task.error.as_deref().filter(|_| !task.effect).unwrap_or_default()),
            self.text(&task.tenant),
            task.generation.to_string(),
            task.attempts.to_string(),
        ];
        row.extend(self.accounts.iter().map(|name| task.cost.get(name).unwrap_or(&0).to_string()));
        Ok(row)
    }

    fn text(&self, text: &str) -> String {
        let text = if self.is_on_terminal { printable(text).into() } else { Cow::from(text) };
        if needs_apostrophe(&text) { format!("'{text}") } else { text.into() }
    }

    fn warn_of_long_cells(&mut self, id: &str, row: &[String]) {
        let is_long = |cell: &String| cell.encode_utf16().nth(EXCEL_CELL_LENGTH).is_some();
        if !self.has_warned && row.iter().any(is_long) {
            self.has_warned = true;
            output::warn(&format!(
                "the task `{id}` is the first with a cell of over {EXCEL_CELL_LENGTH} characters, \
                 which Excel cannot hold: use --jsonl for such text"
            ));
        }
    }
}

/// Whether a spreadsheet may take `text` for a formula or a value. Text that begins with an
/// apostrophe gets another, so that a reader can always remove the first.
fn needs_apostrophe(text: &str) -> bool {
    let visible = text.trim_matches(|it: char| it.is_whitespace() || it.is_control());
    text.starts_with(['\'', '\t', '\r'])
        || visible.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || is_constant(visible)
        || is_number_or_date(visible)
}

/// Whether `text` is a truth value, or an error value such as `#N/A`.
fn is_constant(text: &str) -> bool {
    ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
        || text.starts_with('#') && !text.contains(char::is_whitespace)
}

/// Whether `text` has a digit, and no word but those that numbers, dates and times contain.
fn is_number_or_date(text: &str) -> bool {
    const MARKS: [&str; 10] = ["e", "t", "z", "a", "p", "am", "pm", "年", "月", "日"];
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let mut words = text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
    text.contains(char::is_numeric)
        && words.all(|word| {
            let word = word.to_lowercase();
            MARKS.contains(&&*word)
                || word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&word))
        })
}
