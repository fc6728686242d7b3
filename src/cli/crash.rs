//! `--crash-at`: a real death in the middle of an operation.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rusqlite::Connection;

use crate::lab::CRASH_EXIT_CODE;
use crate::queue::executor::{Args, Executor, OnRow, Statement};
use crate::{CrashPoint, Result};

pub struct Mortal {
    pub connection: Connection,
    pub crash_at: Option<CrashPoint>,
}

impl Executor for Mortal {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        self.connection.run(statement, args, on_row)
    }

    fn reach(&mut self, point: CrashPoint) -> Result<()> {
        if self.crash_at == Some(point) {
            // No destructor runs, so nothing rolls back or closes: the next opener has to recover.
            std::process::exit(CRASH_EXIT_CODE);
        }
        Ok(())
    }
}

/// A point that the command never passes would silently not crash, so it is not on offer.
pub fn points(passes: impl Fn(&CrashPoint) -> bool) -> impl TypedValueParser<Value = CrashPoint> {
    PossibleValuesParser::new(CrashPoint::all().filter(passes).map(|point| point.to_string()))
        .try_map(|name| name.parse::<CrashPoint>())
}
