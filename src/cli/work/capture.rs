//! Captures what a command prints, in bounded memory.

use std::fmt::Write;

use crate::queue::text::keep_end;
use crate::worker::{Outcome, Report};

/// How much of standard error is kept.
const ERROR_BYTES: usize = 4096;

/// The captured bytes of one stream. If it is long, only its start and its end are kept.
pub struct Capture {
    bytes: Vec<u8>,
    total: u64,
    /// How many bytes are kept at each end, at least.
    limit: usize,
}

impl Capture {
    /// Captures standard output, whose whole text becomes the result if it fits `max_payload`.
    pub fn of_output(max_payload: u64) -> Self {
        Self { bytes: Vec::new(), total: 0, limit: max_payload as usize }
    }

    pub fn of_errors() -> Self {
        Self { bytes: Vec::new(), total: 0, limit: ERROR_BYTES }
    }

    /// Returns what was captured, and starts again.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { bytes: Vec::new(), total: 0, limit: self.limit })
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.total += chunk.len() as u64;
        self.bytes.extend(chunk);
        if self.bytes.len() > 3 * self.limit {
            self.bytes.drain(self.limit..self.bytes.len() - self.limit);
        }
    }

    /// Builds the report of a command that succeeded, with this output as its result.
    pub fn into_result(self) -> Report {
        let outcome = match str::from_utf8(&self.bytes) {
            _ if self.total > self.limit as u64 => Outcome::too_long(self.total, self.limit as u64),
            Ok(result) => return Report::done(result),
            Err(error) => Outcome::Unstorable(format!(
                "the result is not UTF-8 text from byte {} on: have the command print UTF-8, or \
                 encode its output, as with base64",
                error.valid_up_to() + 1
            )),
        };
        Report { output: self.text(), ..outcome.into() }
    }

    /// Returns the text, or `None` if it is empty. A byte that is not UTF-8 is written as `\xNN`.
    pub fn text(&self) -> Option<String> {
        let mut text = String::new();
        for chunk in self.bytes.utf8_chunks() {
            text += chunk.valid();
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
        }
        (!text.is_empty()).then_some(text)
    }

    /// The end of the text, without its last line break.
    pub fn end(&self) -> Option<String> {
        let text = self.text()?;
        Some(keep_end(&text, self.limit).trim_end().to_owned()).filter(|end| !end.is_empty())
    }
}
