//! A command that a flawed design has stopped between its two commits.
//!
//! An operation is a plain function, so it cannot be suspended. Instead its statements' answers
//! are noted. To resume, it runs again from the top and is told those answers once more, without
//! any of that SQL running, until it is back where it stopped, with the same stale beliefs.

use rusqlite::{Connection, ToSql, params_from_iter};

use super::rows::{Datum, Values};
use crate::Result;
use crate::queue::store::executor::OnRow;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct HeldCommand {
    pub(crate) answers: Vec<SavedAnswer>,
    pub(crate) last_insert_rowid: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SavedAnswer {
    pub rows: Vec<Values>,
    pub changed: u64,
}

impl SavedAnswer {
    pub fn replay(&self, connection: &Connection, on_row: OnRow<'_>) -> Result<u64> {
        for row in &self.rows {
            let select = format!("SELECT {}", vec!["?"; row.len()].join(", "));
            connection
                .prepare_cached(&select)?
                .query_row(params_from_iter(row), |row| on_row(row))?;
        }
        Ok(self.changed)
    }
}

impl HeldCommand {
    /// A real process would have kept its own connection, and with it this number.
    pub(crate) fn restore(&self, connection: &Connection) {
        // SAFETY: the handle is open for as long as `connection` is borrowed.
        unsafe {
            rusqlite::ffi::sqlite3_set_last_insert_rowid(
                connection.handle(),
                self.last_insert_rowid,
            )
        }
    }
}

impl ToSql for Datum {
    fn to_sql(&self, parameter: rusqlite::types::Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Integer(integer) => integer.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
        }
    }
}
