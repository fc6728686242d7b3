//! The flags of the ledger's commands, for accounts and calls.

use clap::Args;

use super::token::TokenFlags;
use super::values::keyword;
use crate::cli::commands::one_shot::Flags;
use crate::cli::terminal::units::{Charge, cost, parse_amount};
use crate::command::Command;
use crate::ledger::CallOutcome;
use crate::queue::store::crash_point::Operation;
use crate::{Clock, Result, Token};

const OUTCOMES: [(&str, &str); 3] = [
    ("succeeded", "The call worked"),
    ("failed", "It did not"),
    ("unknown", "Nobody knows; it can be settled once more"),
];

#[derive(Args)]
pub struct Fund {
    /// Its name, which had best give the unit: cents, tokens
    #[arg(long, value_name = "NAME")]
    account: String,
    /// The most that it may ever have reserved and spent together
    #[arg(long, value_name = "N", value_parser = parse_amount)]
    limit: u64,
}

impl Flags for Fund {
    const WRITES: Option<Operation> = Some(Operation::Fund);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Fund { account: self.account, limit: self.limit })
    }
}

#[derive(Args)]
pub struct Balance {
    /// The name that it was funded under
    #[arg(long, value_name = "NAME")]
    account: String,
}

impl Flags for Balance {
    const WRITES: Option<Operation> = None;

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Balance { account: self.account })
    }
}

#[derive(Args)]
struct CallName {
    #[command(flatten)]
    token: TokenFlags,
    /// Your name for the call, unique in this attempt
    #[arg(long, value_name = "NAME")]
    call: String,
}

impl CallName {
    fn parts(self) -> Result<(Token, String)> {
        Ok((self.token.token()?, self.call))
    }
}

#[derive(Args)]
pub struct Reserve {
    #[command(flatten)]
    call: CallName,
    /// The most that it should cost; repeat for each account
    #[arg(long, value_name = "ACCOUNT=N")]
    cost: Vec<Charge>,
    /// Whose circuit breaker guards the call
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
}

impl Flags for Reserve {
    const WRITES: Option<Operation> = Some(Operation::Reserve);

    fn command(self, _: Clock) -> Result<Command> {
        let (Token { id, generation }, call) = self.call.parts()?;
        Ok(Command::Reserve {
            id,
            generation,
            call,
            cost: cost(&self.cost)?,
            service: self.service,
        })
    }
}

#[derive(Args)]
pub struct Dispatch {
    #[command(flatten)]
    call: CallName,
}

impl Flags for Dispatch {
    const WRITES: Option<Operation> = Some(Operation::Dispatch);

    fn command(self, _: Clock) -> Result<Command> {
        let (Token { id, generation }, call) = self.call.parts()?;
        Ok(Command::Dispatch { id, generation, call })
    }
}

#[derive(Args)]
pub struct Release {
    #[command(flatten)]
    call: CallName,
}

impl Flags for Release {
    const WRITES: Option<Operation> = Some(Operation::Release);

    fn command(self, _: Clock) -> Result<Command> {
        let (Token { id, generation }, call) = self.call.parts()?;
        Ok(Command::Release { id, generation, call })
    }
}

#[derive(Args)]
pub struct Settle {
    #[command(flatten)]
    call: CallName,
    /// What it really cost; an account that is left out is booked at its estimate
    #[arg(long, value_name = "ACCOUNT=N")]
    cost: Vec<Charge>,
    /// How the call ended
    #[arg(long, ignore_case = true, value_parser = keyword::<CallOutcome>(OUTCOMES))]
    outcome: CallOutcome,
}

impl Flags for Settle {
    const WRITES: Option<Operation> = Some(Operation::Settle);

    fn command(self, _: Clock) -> Result<Command> {
        let (Token { id, generation }, call) = self.call.parts()?;
        Ok(Command::Settle { id, generation, call, cost: cost(&self.cost)?, outcome: self.outcome })
    }
}

#[derive(Args)]
pub struct CorrectEstimates {
    /// The account whose estimates to correct
    #[arg(long, value_name = "NAME")]
    account: String,
    /// What each of those calls really cost
    #[arg(long, value_name = "N", value_parser = parse_amount)]
    amount: u64,
    /// Only the calls that ended so
    #[arg(long, ignore_case = true, value_parser = keyword::<CallOutcome>(OUTCOMES))]
    outcome: Option<CallOutcome>,
}

impl Flags for CorrectEstimates {
    const WRITES: Option<Operation> = Some(Operation::CorrectEstimates);

    fn command(self, _: Clock) -> Result<Command> {
        let Self { account, amount, outcome } = self;
        Ok(Command::CorrectEstimates { account, amount, outcome })
    }
}
