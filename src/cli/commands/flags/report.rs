//! The flags of the commands that only read.

use clap::Args;

use super::token::TaskId;
use crate::cli::commands::database::Database;
use crate::cli::commands::one_shot::Flags;
use crate::cli::commands::snapshot;
use crate::command::{Command, Request, Verdict};
use crate::queue::store::crash_point::Operation;
use crate::{Clock, Result};

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    task: TaskId,
}

impl Flags for Inspect {
    const WRITES: Option<Operation> = None;

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Inspect { id: self.task.id()? })
    }
}

#[derive(Args)]
pub struct Stats;

impl Flags for Stats {
    const WRITES: Option<Operation> = None;

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Stats {})
    }
}

#[derive(Args)]
pub struct Snapshot;

impl Flags for Snapshot {
    const WRITES: Option<Operation> = None;

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Snapshot {})
    }

    fn answer(
        request: &Request,
        database: &mut Database,
        clock: Clock,
        json: bool,
    ) -> Result<Verdict> {
        snapshot::print(database, request.tick, clock, json)
    }
}

#[derive(Args)]
pub struct Audit;

impl Flags for Audit {
    const WRITES: Option<Operation> = None;

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Audit {})
    }
}
