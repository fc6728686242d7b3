//! The one seam between the queue's logic and SQLite.
//!
//! An operation reaches the database only through an [`Executor`], and `BEGIN` and `COMMIT` are
//! named statements like any other. So an executor can watch the SQL, swap a statement or stop
//! at a crash point, and the operation needs no switch for any of it.

use std::any::Any;

use rusqlite::{Connection, Row, ToSql};

use super::crash_point::CrashPoint;
use crate::{Error, Result};

/// SQL with a name. Its first line is a comment that says what it is for; the page shows both.
#[derive(Clone, Copy, Debug)]
#[allow(unnameable_types, reason = "public only through the lab")]
pub struct Statement<'a> {
    pub name: &'a str,
    pub sql: &'a str,
}

/// Values by name. A statement binds the ones that it mentions and ignores the rest.
pub type Args<'a> = &'a [(&'a str, &'a dyn ToSql)];

pub type OnRow<'a> = &'a mut dyn FnMut(&Row<'_>) -> rusqlite::Result<()>;

/// Runs the statements of an operation.
pub trait Executor {
    /// Runs a statement to its end and returns how many rows it changed.
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64>;

    /// Marks a place where a crash is worth trying. An error stops the operation there.
    fn reach(&mut self, _point: CrashPoint) -> Result<()> {
        Ok(())
    }
}

/// An executor that a [`Queue`](crate::Queue) can own. The lab gets its own type back through `Any`.
pub(crate) trait OwnedExecutor: Executor + Any + Send {}

impl<E: Executor + Any + Send> OwnedExecutor for E {}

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

/// Helpers that run a statement and collect its rows.
pub(crate) trait Query: Executor {
    fn execute(&mut self, statement: Statement<'_>, args: Args<'_>) -> Result<u64> {
        self.run(statement, args, &mut |_| Ok(()))
    }

    /// Runs an `UPDATE` whose `WHERE` clause names the state that its row must be in.
    ///
    /// Under `BEGIN IMMEDIATE` nobody can change the row between our read and this write, so the
    /// guard can fail only through a bug. The error then rolls the transaction back.
    fn execute_guarded(&mut self, statement: Statement<'_>, args: Args<'_>) -> Result<()> {
        if self.execute(statement, args)? == 0 {
            let name = statement.name;
            return Err(Error::storage(format!("`{name}` found its row in an unexpected state")));
        }
        Ok(())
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

    /// Reads the first row of a statement that always has one, unless the file is damaged.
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

/// Reads a counter column, with a negative value as 0. Only a flawed design makes one negative, and
/// its run must continue so that the audit can report the damage.
pub(crate) fn counter(row: &Row<'_>, column: &str) -> rusqlite::Result<u64> {
    Ok(row.get::<_, i64>(column)?.max(0).cast_unsigned())
}

/// Declares statements: `sql! { NAME = "name", "purpose", "SQL"; }`.
///
/// It also declares the list `STATEMENTS`, through which the lab finds a statement by its name. A
/// list that `queue::statement` leaves out is dead code, which the linter reports. Start with
/// `unlisted:` for statements that no command runs.
macro_rules! sql {
    (unlisted: $($vis:vis $constant:ident = $name:literal, $purpose:literal, $sql:literal;)+) => {
        $($vis const $constant: $crate::queue::store::executor::Statement<'static> =
            $crate::queue::store::executor::Statement { name: $name, sql: concat!("-- ", $purpose, "\n", $sql) };)+
    };
    ($($vis:vis $constant:ident = $name:literal, $purpose:literal, $sql:literal;)+) => {
        $crate::queue::store::executor::sql! { unlisted: $($vis $constant = $name, $purpose, $sql;)+ }
        #[cfg(feature = "lab")]
        pub(crate) const STATEMENTS: &[$crate::queue::store::executor::Statement<'static>] = &[$($constant),+];
    };
}
pub(crate) use sql;

/// Reads columns by name: `columns!(row => Usage { slots, bytes })` fills the fields of a struct,
/// and `columns!(row => slots, bytes)` makes a tuple.
macro_rules! columns {
    ($row:ident => $name:ident { $($column:ident),+ $(; $($field:ident: $value:expr),+)? }) => {
        $name { $($column: $row.get(stringify!($column))?,)+ $($($field: $value),+)? }
    };
    ($row:ident => $($column:ident),+) => {
        ($($row.get(stringify!($column))?),+)
    };
}
pub(crate) use columns;
