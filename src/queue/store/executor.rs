//! The one seam between the queue's logic and SQLite.
//!
//! An operation reaches the database only through an [`Executor`], and `BEGIN` and `COMMIT` are
//! named statements like any other. So an executor can watch the SQL, swap a statement or stop
//! at a crash point, and the operation needs no switch for any of it.

use rusqlite::{Connection, Row, ToSql};

use super::crash_point::CrashPoint;
use crate::Result;

/// SQL with a name. Its first line is a comment that says what it is for; the page shows both.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub name: &'a str,
    pub sql: &'a str,
}

/// Values by name. A statement binds the ones that it mentions and ignores the rest.
pub type Args<'a> = &'a [(&'a str, &'a dyn ToSql)];

pub type OnRow<'a> = &'a mut dyn FnMut(&Row<'_>) -> rusqlite::Result<()>;

pub trait Executor {
    /// Runs a statement to its end and returns how many rows it changed.
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64>;

    /// Marks a place where a crash is worth trying. An error stops the operation there.
    fn reach(&mut self, _point: CrashPoint) -> Result<()> {
        Ok(())
    }
}

impl Executor for Connection {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let changes_before = self.total_changes();
        let mut prepared = self.prepare_cached(statement.sql)?;
        let mut bound = 0;
        for (name, value) in args {
            if let Some(index) = prepared.parameter_index(name)? {
                prepared.raw_bind_parameter(index, value)?;
                bound += 1;
            }
        }
        // SQLite would take a forgotten value for NULL, and a guard on NULL fails silently.
        if bound != prepared.parameter_count() {
            let wanted = prepared.parameter_count();
            return Err(rusqlite::Error::InvalidParameterCount(bound, wanted).into());
        }
        let mut rows = prepared.raw_query();
        while let Some(row) = rows.next()? {
            on_row(row)?;
        }
        Ok(self.total_changes() - changes_before)
    }
}

/// The shapes in which operations want their rows.
pub(crate) trait Query: Executor {
    fn execute(&mut self, statement: Statement<'_>, args: Args<'_>) -> Result<u64> {
        self.run(statement, args, &mut |_| Ok(()))
    }

    fn first<T>(
        &mut self,
        statement: Statement<'_>,
        args: Args<'_>,
        read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let mut first = None;
        self.run(statement, args, &mut |row| {
            if first.is_none() {
                first = Some(read(row)?);
            }
            Ok(())
        })?;
        Ok(first)
    }

    /// For a statement that always has a row, unless the file is damaged.
    fn one<T>(
        &mut self,
        statement: Statement<'_>,
        args: Args<'_>,
        read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self.first(statement, args, read)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    fn all<T>(
        &mut self,
        statement: Statement<'_>,
        args: Args<'_>,
        read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.run(statement, args, &mut |row| read(row).map(|value| all.push(value)))?;
        Ok(all)
    }
}

impl<E: Executor + ?Sized> Query for E {}

/// Declares statements: `sql! { NAME = "name", "purpose", "SQL"; }`.
macro_rules! sql {
    ($($vis:vis $constant:ident = $name:literal, $purpose:literal, $sql:literal;)+) => {
        $($vis const $constant: $crate::queue::store::executor::Statement<'static> =
            $crate::queue::store::executor::Statement { name: $name, sql: concat!("-- ", $purpose, "\n", $sql) };)+
        #[allow(dead_code, reason = "only the statements that the lab can swap are looked up by name")]
        pub(crate) const STATEMENTS: &[$crate::queue::store::executor::Statement<'static>] = &[$($constant),+];
    };
}
pub(crate) use sql;
