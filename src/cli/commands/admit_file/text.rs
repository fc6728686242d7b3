//! Turns a file into text in which every line ends with `\n`.

use std::path::Path;

use encoding_rs::Encoding;

use super::{MAX_BYTES, bad_line};
use crate::cli::commands::flags::read_bytes;
use crate::{Error, Result};

pub fn read(path: &Path, encoding: &'static Encoding) -> Result<String> {
    let bytes = read_bytes(path, MAX_BYTES).map_err(|error| Error::invalid(error.to_string()))?;
    let (text, encoding, is_malformed) = encoding.decode(&bytes);
    let text = text.replace("\r\n", "\n");
    drop(bytes);
    let text = text.replace('\r', "\n");
    let line_of = |mark: char| text.lines().position(|line| line.contains(mark)).map(|at| at + 1);
    if let Some(line) = line_of('\0') {
        let cause = "it has a NUL character, so this is not text. Save a workbook as \"CSV UTF-8\". \
                     For UTF-16 with no byte order mark, add --encoding utf-16le";
        return Err(bad_line(line, cause));
    }
    if is_malformed {
        let cause = format!(
            "it is not {} text. Save the file as UTF-8, or name its encoding, such as \
             --encoding windows-1252",
            encoding.name()
        );
        return Err(bad_line(line_of(char::REPLACEMENT_CHARACTER).unwrap_or(1), cause));
    }
    Ok(text)
}

/// Removes white space from both ends, and the byte order marks that joining files leaves behind.
pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}')
}

/// Returns each line that is not blank, with its number.
pub fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(trimmed)).filter(|(_, line)| !line.is_empty())
}
