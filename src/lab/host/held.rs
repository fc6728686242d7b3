//! A command that a flawed design has stopped between its two commits.
//!
//! An operation is a plain function, so it cannot be suspended. Instead, the answers of its
//! statements are saved. To resume, the operation runs again from the top and gets the saved
//! answers, with no SQL run, until it is back where it stopped. It then acts on what it read before.

use rusqlite::{Connection, Row, ToSql, params_from_iter};

use super::rows::{Datum, Values, values};
use crate::Result;
use crate::queue::store::executor::OnRow;

/// The answers that a held command has had so far, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct HeldCommand(pub(crate) Vec<SavedAnswer>);

/// What one statement returned, and how many rows it changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SavedAnswer {
    columns: Vec<String>,
    rows: Vec<Values>,
    pub changed: u64,
}

impl SavedAnswer {
    pub fn add(&mut self, row: &Row<'_>) -> rusqlite::Result<()> {
        self.columns = row.as_ref().column_names().map(String::from).collect();
        values(row).map(|values| self.rows.push(values))
    }

    /// Only SQLite can make a `Row`, so each saved row is selected from its own values.
    pub fn replay(&self, connection: &Connection, on_row: OnRow<'_>) -> Result<u64> {
        let columns: Vec<_> = self.columns.iter().map(|name| format!("? AS [{name}]")).collect();
        let select = format!("SELECT {}", columns.join(", "));
        for row in &self.rows {
            connection
                .prepare_cached(&select)?
                .query_row(params_from_iter(row), |row| on_row(row))?;
        }
        Ok(self.changed)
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
