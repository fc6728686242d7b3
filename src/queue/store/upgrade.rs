//! Bringing a file from an earlier release up to the present format.

use super::executor::{Executor, Query, Statement, sql};
use super::format::configure_connection;
use super::transaction::{BEGIN, atomically};
use crate::{Durability, Error, Result};

const FORMAT_1_TO_2: &str = include_str!("upgrade_1_to_2.sql");

sql! {
    unlisted:
    FORMAT = "read_format", "Which format does the file have?", "PRAGMA user_version";
}

/// Upgrades a file to format 2 in one transaction, so that a crash cannot leave a mixture.
pub(crate) fn from_format_1(executor: &mut dyn Executor) -> Result<()> {
    configure_connection(executor, Durability::Full)?;
    let upgraded = atomically(executor, BEGIN, None, |executor| {
        // Look again under the lock: another process may have won the race.
        if executor.one(FORMAT, &[], |row| row.get::<_, i32>(0))? == 1 {
            for sql in FORMAT_1_TO_2.split(';') {
                executor.execute(Statement { name: "upgrade", sql }, &[])?;
            }
        }
        Ok(())
    });
    upgraded.map_err(|error| {
        Error::new(error.code, format!("cannot upgrade the queue from format 1: {error}"))
    })
}
