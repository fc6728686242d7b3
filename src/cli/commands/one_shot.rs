//! `spillgate OP DB …`: one command, from flags to a printed reply.

use std::path::PathBuf;

use clap::Args;

use super::crash;
use super::database::Database;
use super::describe::describe;
use crate::cli::terminal::output;
use crate::command::{Command, Reply, Request, Verdict};
use crate::lab::host::Crash;
use crate::queue::store::crash_point::{CrashPoint, Operation};
use crate::{Clock, Result};

/// The flags that are particular to one command.
pub trait Flags: Args {
    /// The operation whose crash points apply, or `None` for a command that only reads.
    const WRITES: Option<Operation>;

    fn command(self, clock: Clock) -> Result<Command>;

    /// Returns the clock that gives the durations in the flags their unit.
    fn clock(&self, database: &mut Database) -> Result<Clock> {
        Ok(database.settings()?.clock)
    }

    /// Runs the request, and prints the reply.
    fn answer(
        request: &Request,
        database: &mut Database,
        clock: Clock,
        json: bool,
    ) -> Result<Verdict> {
        let reply = output::patiently(request.command.op(), || database.try_apply(request))?;
        Ok(print(&reply, clock, json))
    }
}

#[derive(Args)]
pub struct OneShot<F: Flags> {
    /// The queue's file
    db: PathBuf,
    #[command(flatten)]
    flags: F,
    /// Print the reply as one line of JSON, errors too
    #[arg(long, help_heading = "General")]
    json: bool,
    /// Move the logical clock to this tick first
    #[arg(long, help_heading = "General")]
    tick: Option<u64>,
    /// Exit with code 73 at this point, with no clean-up
    #[arg(
        long,
        value_name = "POINT",
        help_heading = "General",
        ignore_case = true,
        hide = F::WRITES.is_none(),
        value_parser = crash::points(|point| Some(point.operation()) == F::WRITES),
    )]
    crash_at: Option<CrashPoint>,
}

impl<F: Flags> OneShot<F> {
    pub fn run(self) -> Verdict {
        let json = self.json;
        self.apply_and_print().unwrap_or_else(|error| output::print_failure(error, json))
    }

    fn apply_and_print(self) -> Result<Verdict> {
        let mut database = Database::new(self.db, self.crash_at.map(Crash::At));
        let clock = self.flags.clock(&mut database)?;
        let request = Request { command: self.flags.command(clock)?, tick: self.tick };
        F::answer(&request, &mut database, clock, self.json)
    }
}

pub fn print(reply: &Reply, clock: Clock, json: bool) -> Verdict {
    if json {
        output::print_json(reply)
    } else {
        output::print_lines(describe(reply, clock), reply.verdict())
    }
}
