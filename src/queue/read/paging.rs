//! Long lists come in pages, so that no reply grows with the file.

use crate::queue::input;
use crate::{Error, Result};

/// The most rows that a page can have.
pub const MAX_PAGE: u64 = 1_000;
const USUAL_PAGE: u64 = 100;

/// Selects one page of a list. The default is the first page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Page {
    /// The `next` of the previous page.
    pub after: Option<u64>,
    /// The most rows to return, from 1 to [`MAX_PAGE`]. The default is 100.
    pub limit: Option<u64>,
}

impl Page {
    /// Where to start and how many rows to ask for. One extra shows whether a page follows.
    pub(crate) fn bounds(self) -> Result<(u64, u64)> {
        input::integer("after", self.after, 0)?;
        match self.limit.unwrap_or(USUAL_PAGE) {
            limit @ 1..=MAX_PAGE => Ok((self.after.unwrap_or(0), limit + 1)),
            limit => {
                Err(Error::invalid(format!("limit must be from 1 to {MAX_PAGE}, not {limit}")))
            }
        }
    }

    /// Drops the extra row. If there was one, returns the row to go on from.
    pub(crate) fn trim<T>(self, rows: &mut Vec<T>) -> Option<&T> {
        if rows.len() as u64 <= self.limit.unwrap_or(USUAL_PAGE) {
            return None;
        }
        rows.pop();
        rows.last()
    }
}
