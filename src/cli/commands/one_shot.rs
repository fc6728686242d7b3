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

    /// Does what the flags ask for, which is usually one request.
    fn run(self, database: &mut Database, tick: Option<u64>, json: bool) -> Result<Verdict> {
        run_as_request(self, database, tick, json)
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
        let Self { db, flags, json, tick, crash_at } = self;
        let outcome = flags.run(&mut Database::new(db, crash_at.map(Crash::At)), tick, json);
        outcome.unwrap_or_else(|error| output::print_failure(error, json))
    }
}

pub fn run_as_request<F: Flags>(
    flags: F,
    database: &mut Database,
    tick: Option<u64>,
    json: bool,
) -> Result<Verdict> {
    let clock = flags.clock(database)?;
    let request = Request { command: flags.command(clock)?, tick };
    F::answer(&request, database, clock, json)
}

pub fn print(reply: &Reply, clock: Clock, json: bool) -> Verdict {
    if json {
        output::print_json(reply)
    } else {
        output::print_lines(describe(reply, clock), reply.verdict())
    }
}
