//! The flags of a worker's commands, from its claim to the end of its attempt.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::policy::DURATIONS;
use super::token::TokenFlags;
use super::values::{keyword, text};
use crate::cli::commands::one_shot::Flags;
use crate::cli::terminal::units::{Span, ticks};
use crate::command::Command;
use crate::queue::store::crash_point::Operation;
use crate::{Clock, ErrorClass, Result, Token};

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
pub struct Heartbeat {
    #[command(flatten)]
    token: TokenFlags,
}

impl Flags for Heartbeat {
    const WRITES: Option<Operation> = Some(Operation::Heartbeat);

    fn command(self, _: Clock) -> Result<Command> {
        let Token { id, generation } = self.token.token()?;
        Ok(Command::Heartbeat { id, generation })
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("progress").args(["value", "value_file"]).required(true))]
pub struct Checkpoint {
    #[command(flatten)]
    token: TokenFlags,
    /// The name of the step that is finished
    #[arg(long, value_name = "NAME")]
    step: String,
    /// What a later attempt needs in order to skip it
    #[arg(long, value_name = "TEXT")]
    value: Option<String>,
    /// Read the value from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE")]
    value_file: Option<PathBuf>,
}

impl Flags for Checkpoint {
    const WRITES: Option<Operation> = Some(Operation::Checkpoint);

    fn command(self, _: Clock) -> Result<Command> {
        let Token { id, generation } = self.token.token()?;
        let value = text("value", self.value, self.value_file)?.unwrap_or_default();
        Ok(Command::Checkpoint { id, generation, step: self.step, value })
    }
}

#[derive(Args)]
pub struct Resolve {
    #[command(flatten)]
    token: TokenFlags,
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
        let Token { id, generation } = self.token.token()?;
        let result = text("result", self.result, self.result_file)?;
        Ok(Command::Resolve { id, generation, quarantine: Some(self.quarantine), result })
    }
}

#[derive(Args)]
#[command(after_help = DURATIONS)]
pub struct Fail {
    #[command(flatten)]
    token: TokenFlags,
    /// What you know about the failure
    #[arg(long, ignore_case = true, value_parser = keyword::<ErrorClass>([
        ("transient", "It did not happen, and may work later: throttled, unavailable"),
        ("permanent", "It did not happen, and never will: denied, invalid"),
        ("unknown", "It may have happened: a timeout, a lost reply"),
    ]))]
    class: ErrorClass,
    /// Wait at least this long, as the server asked
    #[arg(long, value_name = "DURATION")]
    retry_after: Option<Span>,
    /// What went wrong
    #[arg(long, value_name = "TEXT")]
    error: Option<String>,
}

impl Flags for Fail {
    const WRITES: Option<Operation> = Some(Operation::Fail);

    fn command(self, clock: Clock) -> Result<Command> {
        let Token { id, generation } = self.token.token()?;
        let retry_after = ticks("--retry-after", self.retry_after, clock)?;
        Ok(Command::Fail { id, generation, class: self.class, retry_after, error: self.error })
    }
}

#[derive(Args)]
#[command(after_help = DURATIONS)]
pub struct Defer {
    #[command(flatten)]
    token: TokenFlags,
    /// How long the task waits
    #[arg(long, value_name = "DURATION")]
    after: Span,
}

impl Flags for Defer {
    const WRITES: Option<Operation> = Some(Operation::Defer);

    fn command(self, clock: Clock) -> Result<Command> {
        let Token { id, generation } = self.token.token()?;
        let after = ticks("--after", Some(self.after), clock)?.unwrap_or_default();
        Ok(Command::Defer { id, generation, after })
    }
}

#[derive(Args)]
pub struct KeepEvidence {
    #[command(flatten)]
    token: TokenFlags,
    /// What the attempt produced
    #[arg(long, value_name = "TEXT")]
    output: Option<String>,
    /// Read the output from a file, or from standard input with `-`
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    output_file: Option<PathBuf>,
    /// What went wrong
    #[arg(long, value_name = "TEXT")]
    error: Option<String>,
    /// The work succeeded, and the output is its whole result, which `reconcile` can adopt
    #[arg(long)]
    is_answer: bool,
}

impl Flags for KeepEvidence {
    const WRITES: Option<Operation> = Some(Operation::KeepEvidence);

    fn command(self, _: Clock) -> Result<Command> {
        let Token { id, generation } = self.token.token()?;
        let output = text("output", self.output, self.output_file)?;
        let (error, is_answer) = (self.error, Some(self.is_answer));
        Ok(Command::KeepEvidence { id, generation, output, error, is_answer })
    }
}
