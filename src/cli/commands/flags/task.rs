//! The flags of the commands of a task's sender and of an operator.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::policy::{DURATIONS, PolicyFlags};
use super::values::{any, keyword, text};
use crate::cli::commands::admit_file::{AdmitFile, FileFlags};
use crate::cli::commands::database::Database;
use crate::cli::commands::one_shot::{Flags, run_as_request};
use crate::cli::terminal::output;
use crate::command::{Command, Verdict};
use crate::queue::store::crash_point::Operation;
use crate::{Clock, Error, Finding, Reason, Result};

#[derive(Args)]
#[command(
    group = ArgGroup::new("work").args(["payload", "payload_file", "file"]).required(true),
    override_usage = "spillgate admit [OPTIONS] --id <ID> --tenant <TENANT> \
                      <--payload <TEXT>|--payload-file <FILE>> <DB>\n       \
                      spillgate admit [OPTIONS] --file <FILE> <DB>",
    after_help = format!("Policy flags that are left out take the queue's values. {DURATIONS}"),
)]
pub struct Admit {
    /// Your name for this task, unique in the whole queue
    #[arg(long, required_unless_present = "file", conflicts_with = "FileFlags")]
    id: Option<String>,
    /// Whose share of the capacity it uses [default with --file: default]
    #[arg(long, required_unless_present = "file")]
    tenant: Option<String>,
    /// The work, as text
    #[arg(long, value_name = "TEXT")]
    payload: Option<String>,
    /// Read the payload from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE")]
    payload_file: Option<PathBuf>,
    #[command(flatten)]
    file: FileFlags,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Flags for Admit {
    const WRITES: Option<Operation> = Some(Operation::Admit);

    fn command(self, clock: Clock) -> Result<Command> {
        let policy = Some(self.policy.policy(clock)?);
        let payload = text("payload", self.payload, self.payload_file)?.unwrap_or_default();
        let (id, tenant) = self.id.zip(self.tenant).expect("clap requires both without --file");
        Ok(Command::Admit { id, tenant, payload, policy })
    }

    fn run(self, database: &mut Database, tick: Option<u64>, json: bool) -> Result<Verdict> {
        let Some(path) = &self.file.file else { return run_as_request(self, database, tick, json) };
        let policy = self.policy.policy(self.clock(database)?)?;
        let tenant = self.tenant.as_deref().unwrap_or("default");
        let admit = || AdmitFile { path, flags: &self.file, tenant, policy, tick }.run(database);
        Ok(output::patiently("admit", admit)?.print(json))
    }
}

#[derive(Args)]
pub struct Cancel {
    /// The task's id
    #[arg(long)]
    id: String,
}

impl Flags for Cancel {
    const WRITES: Option<Operation> = Some(Operation::Cancel);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Cancel { id: self.id })
    }
}

#[derive(Args)]
pub struct CancelUnstarted {
    /// The task's id
    #[arg(long)]
    id: String,
}

impl Flags for CancelUnstarted {
    const WRITES: Option<Operation> = Some(Operation::Cancel);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::CancelUnstarted { id: self.id })
    }
}

#[derive(Args)]
pub struct Redrive {
    /// The task's id
    #[arg(long)]
    id: Option<String>,
    /// The generation at which it was quarantined, or failed
    #[arg(long, value_name = "N")]
    generation: Option<u64>,
    /// Instead of one task, all that are quarantined for this reason
    #[arg(long, ignore_case = true, value_parser = any::<Reason>())]
    reason: Option<Reason>,
    /// Instead of one task, all that have failed and fit the limits
    #[arg(long)]
    failed: bool,
}

impl Flags for Redrive {
    const WRITES: Option<Operation> = Some(Operation::Redrive);

    fn command(self, _: Clock) -> Result<Command> {
        match (self.id, self.generation, self.reason, self.failed) {
            (Some(id), Some(generation), None, false) => Ok(Command::Redrive { id, generation }),
            (None, None, Some(reason), false) => Ok(Command::RedriveAll { reason }),
            (None, None, None, true) => Ok(Command::RedriveFailed {}),
            _ => Err(Error::invalid(
                "give either --id and --generation, or --reason alone, or --failed alone; \
                 `spillgate list DB --state quarantined` shows generations and reasons",
            )),
        }
    }
}

#[derive(Args)]
pub struct RedriveAll {
    /// Why the tasks are in quarantine
    #[arg(long, ignore_case = true, value_parser = any::<Reason>())]
    reason: Reason,
}

impl Flags for RedriveAll {
    const WRITES: Option<Operation> = Some(Operation::Redrive);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::RedriveAll { reason: self.reason })
    }
}

#[derive(Args)]
pub struct RedriveFailed;

impl Flags for RedriveFailed {
    const WRITES: Option<Operation> = Some(Operation::Redrive);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::RedriveFailed {})
    }
}

#[derive(Args)]
pub struct Reconcile {
    /// The task's id
    #[arg(long)]
    id: String,
    /// The generation at which it was quarantined
    #[arg(long, value_name = "N")]
    generation: u64,
    /// What you found out
    #[arg(long, ignore_case = true, value_parser = keyword::<Finding>([
        ("done", "The work happened"),
        ("failed", "It did not"),
    ]))]
    outcome: Finding,
    /// The task's result, or its error if it failed [default for done: its late answer, if any]
    #[arg(long, value_name = "TEXT")]
    result: Option<String>,
    /// Read the result from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with = "result")]
    result_file: Option<PathBuf>,
}

impl Flags for Reconcile {
    const WRITES: Option<Operation> = Some(Operation::Reconcile);

    fn command(self, _: Clock) -> Result<Command> {
        let Self { id, generation, outcome, result, result_file } = self;
        Ok(Command::Reconcile {
            id,
            generation,
            outcome,
            result: text("result", result, result_file)?,
        })
    }
}
