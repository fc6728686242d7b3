//! `--crash-at` and `--crash-after`, which exit the process in the middle of an operation.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use rusqlite::Connection;

use crate::lab::host::{CRASH_EXIT_CODE, Countdown, Crash};
use crate::queue::store::crash_point::CrashPoint;
use crate::queue::store::executor::{Args, Executor, OnRow, Statement};
use crate::{Queue, Result};

pub struct CrashingExecutor {
    connection: Connection,
    countdown: Countdown,
}

impl CrashingExecutor {
    pub fn new(connection: Connection) -> Self {
        Self { connection, countdown: Countdown::default() }
    }

    /// Runs one command. Statements are counted from its first, as on the simulated disk.
    pub fn serve<T>(
        queue: &mut Queue,
        crash: Option<Crash>,
        command: impl FnOnce(&mut Queue) -> T,
    ) -> T {
        queue.executor::<Self>().countdown = Countdown::to(crash);
        let reply = command(queue);
        queue.executor::<Self>().countdown = Countdown::default();
        reply
    }
}

fn die_if(is_due: bool) {
    if is_due {
        // No destructor runs, so nothing rolls back or closes: the next opener has to recover.
        std::process::exit(CRASH_EXIT_CODE);
    }
}

impl Executor for CrashingExecutor {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        die_if(self.countdown.is_due());
        let changed = self.connection.run(statement, args, on_row)?;
        self.countdown.count(statement.name);
        die_if(self.countdown.is_due());
        Ok(changed)
    }

    fn reach(&mut self, point: CrashPoint) -> Result<()> {
        die_if(self.countdown.is_due_at(point));
        Ok(())
    }
}

/// Parses a crash point. It accepts only points that the command passes, since others never crash.
pub fn points(passes: impl Fn(&CrashPoint) -> bool) -> impl TypedValueParser<Value = CrashPoint> {
    PossibleValuesParser::new(CrashPoint::all().filter(passes).map(|point| point.to_string()))
        .try_map(|name| name.parse::<CrashPoint>())
}
