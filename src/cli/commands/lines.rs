//! Reads requests from a stream, one on each line, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use crate::command::Request;
use crate::{Error, Result};

/// The size of the read buffer. It bounds the input of one group commit, after its first line.
pub const BUFFER_BYTES: usize = 1 << 20;

/// The longest line that is read. JSON may spend six bytes on one byte of payload (`\u0001`),
/// and the other fields need some room.
pub fn line_limit(max_payload: u64) -> u64 {
    6 * max_payload + (64 << 10)
}

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    number: u64,
    /// Whether the rest of a line must be skipped. A long line is refused before its end arrives.
    inside_refused_line: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        let input = BufReader::with_capacity(BUFFER_BYTES, input);
        Self { input, line: Vec::new(), number: 0, inside_refused_line: false }
    }

    /// Blocks until the next line begins, and says whether there is one.
    pub fn wait(&mut self) -> io::Result<bool> {
        if std::mem::take(&mut self.inside_refused_line) {
            self.input.skip_until(b'\n')?;
        }
        Ok(!self.input.fill_buf()?.is_empty())
    }

    /// Whether a whole line can be read without blocking.
    pub fn is_waiting(&self) -> bool {
        !self.inside_refused_line && self.input.buffer().contains(&b'\n')
    }

    /// The number of the line that was read last, counted from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Reads and parses the next line. Returns `None` for a blank line.
    pub fn read(&mut self, limit: u64) -> io::Result<Option<Result<Request>>> {
        self.number += 1;
        self.line.clear();
        let bytes = self.input.by_ref().take(limit + 1).read_until(b'\n', &mut self.line)?;
        self.inside_refused_line = bytes as u64 > limit && !self.line.ends_with(b"\n");
        if self.inside_refused_line {
            return Ok(Some(Err(Error::invalid(format!(
                "the line is over the limit of {limit} bytes (6 times max_payload, plus 64 KiB)"
            )))));
        }
        let text =
            str::from_utf8(&self.line).map(|text| text.trim_start_matches('\u{feff}').trim());
        let request = match text {
            Ok("") => None,
            Ok(json) => Some(json.parse()),
            Err(error) => Some(Err(Error::invalid(format!("the line is not UTF-8 text: {error}")))),
        };
        // One long line must not hold its memory for the rest of the stream.
        self.line.clear();
        self.line.shrink_to(BUFFER_BYTES);
        Ok(request)
    }
}
