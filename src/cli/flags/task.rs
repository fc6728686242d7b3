//! The commands that move tasks, and those that look at them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::policy::{DURATIONS, PolicyFlags};
use crate::cli::call::Flags;
use crate::cli::units::{Span, size, ticks};
use crate::command::Command;
use crate::{Clock, Error, MAX_PAYLOAD_LIMIT, Operation, Result};

#[derive(Args)]
#[command(
    group = ArgGroup::new("work").args(["payload", "payload_file"]).required(true),
    after_help = format!("Policy flags that are left out take the queue's values. {DURATIONS}"),
)]
pub struct Admit {
    /// Your name for this task, unique in the whole queue
    #[arg(long)]
    id: String,
    /// Whose share of the capacity it uses
    #[arg(long)]
    tenant: String,
    /// The work, as text
    #[arg(long, value_name = "TEXT")]
    payload: Option<String>,
    /// Read the payload from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE")]
    payload_file: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Flags for Admit {
    const WRITES: Option<Operation> = Some(Operation::Admit);

    fn command(self, clock: Clock) -> Result<Command> {
        let policy = Some(self.policy.policy(clock)?);
        let payload = text("payload", self.payload, self.payload_file)?.unwrap_or_default();
        Ok(Command::Admit { id: self.id, tenant: self.tenant, payload, policy })
    }
}

#[derive(Args)]
#[command(after_help = DURATIONS)]
pub struct Claim {
    /// Hold the task this long, instead of for the queue's lease
    #[arg(long, value_name = "DURATION")]
    lease: Option<Span>,
    /// The longest that this attempt may run
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Span>,
    /// This attempt is safe to repeat
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    idempotent: Option<bool>,
}

impl Flags for Claim {
    const WRITES: Option<Operation> = Some(Operation::Claim);

    fn command(self, clock: Clock) -> Result<Command> {
        Ok(Command::Claim {
            lease: ticks("--lease", self.lease, clock)?,
            timeout: ticks("--timeout", self.timeout, clock)?,
            idempotent: self.idempotent,
        })
    }
}

#[derive(Args)]
pub struct Resolve {
    /// The task's id
    #[arg(long)]
    id: String,
    /// The generation that `claim` gave you
    #[arg(long, value_name = "N")]
    generation: u64,
    /// What the work produced; with --quarantine, what went wrong
    #[arg(long, value_name = "TEXT")]
    result: Option<String>,
    /// Read the result from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with = "result")]
    result_file: Option<PathBuf>,
    /// Set the task aside for an operator instead of finishing it
    #[arg(long)]
    quarantine: bool,
}

impl Flags for Resolve {
    const WRITES: Option<Operation> = Some(Operation::Resolve);

    fn command(self, _: Clock) -> Result<Command> {
        let Self { id, generation, result, result_file, quarantine } = self;
        let result = text("result", result, result_file)?;
        Ok(Command::Resolve { id, generation, quarantine: Some(quarantine), result })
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
    id: String,
    /// The generation at which it was quarantined
    #[arg(long, value_name = "N")]
    generation: u64,
}

impl Flags for Redrive {
    const WRITES: Option<Operation> = Some(Operation::Redrive);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Redrive { id: self.id, generation: self.generation })
    }
}

#[derive(Args)]
pub struct Snapshot;

impl Flags for Snapshot {
    const WRITES: Option<Operation> = None;

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Snapshot {})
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

/// The text that was given, or else that of `file`, byte for byte.
fn text(field: &str, given: Option<String>, file: Option<PathBuf>) -> Result<Option<String>> {
    let Some(file) = file else { return Ok(given) };
    read_bounded(&file).map(Some).map_err(|error| {
        Error::invalid(format!("cannot read the {field} from `{}`: {error}", file.display()))
    })
}

fn read_bounded(file: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    if source.take(MAX_PAYLOAD_LIMIT + 1).read_to_end(&mut bytes)? as u64 > MAX_PAYLOAD_LIMIT {
        let most = size(MAX_PAYLOAD_LIMIT);
        return Err(io::Error::other(format!("it is over {most}, the most that any queue takes")));
    }
    String::from_utf8(bytes)
        .map_err(|error| io::Error::other(format!("it is not UTF-8 text: {error}")))
}
