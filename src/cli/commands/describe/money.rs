//! Describes the replies about accounts and calls.

use super::attempt::{ASKED_TO_STOP, stale};
use crate::cli::terminal::table::{Table, or_dash};
use crate::cli::terminal::units::moment;
use crate::lab::wording::count;
use crate::ledger::{
    Account, Balance, CallRecord, CorrectEstimates, Cost, Dispatch, Fund, Release, Reserve, Settle,
};
use crate::{Clock, State};

const UNKNOWN_CALL: &str = "no call has this id, generation and name";
const UNKNOWN_ACCOUNT: &str = "this account was never funded; `stats` shows those that were";

/// Formats amounts as `--cost` takes them, or returns `None` if there are none.
pub fn amounts(cost: &Cost) -> Option<String> {
    let amounts = cost.iter().map(|(account, amount)| format!("{account}={amount}"));
    amounts.reduce(|all, next| all + " " + &next)
}

/// Formats `cost` like [`amounts`], and marks the part that is only `estimated`.
pub fn booked(cost: &Cost, estimated: &Cost) -> Option<String> {
    let all = amounts(cost)?;
    Some(match amounts(estimated) {
        None => all,
        Some(part) if part == all => format!("{all} (estimate)"),
        Some(part) => format!("{all} ({part} is an estimate)"),
    })
}

pub fn fund(Fund::Funded(account): &Fund) -> String {
    standing(account)
}

pub fn balance(outcome: &Balance) -> String {
    match outcome {
        Balance::Found(account) => standing(account),
        Balance::NotFound => UNKNOWN_ACCOUNT.into(),
    }
}

pub fn standing(account: &Account) -> String {
    let Account { account, limit, reserved, spent, estimated, available } = account;
    let doubt =
        if *estimated > 0 { format!(", {estimated} of it estimated") } else { String::new() };
    format!(
        "{account} has {available} of {limit} available, {reserved} reserved and {spent} spent{doubt}"
    )
}

pub fn accounts_table(accounts: &[Account]) -> Vec<String> {
    let row = |Account { account, limit, reserved, spent, estimated, available }: &Account| {
        [account as &dyn ToString, limit, reserved, spent, estimated, available]
            .map(ToString::to_string)
    };
    Table::under(["ACCOUNT", "LIMIT", "RESERVED", "SPENT", "OF IT ESTIMATED", "AVAILABLE"])
        .lines(accounts.iter().map(row))
}

pub fn correct_estimates(outcome: CorrectEstimates) -> String {
    match outcome {
        CorrectEstimates::Corrected { count: 0, .. } => {
            "no such call is booked at an estimate".into()
        }
        CorrectEstimates::Corrected { count: calls, before, after } => {
            format!("{} cost {after} in all, not the estimated {before}", count(calls, "call"))
        }
        CorrectEstimates::NotFound => UNKNOWN_ACCOUNT.into(),
    }
}

pub fn reserve(outcome: &Reserve, clock: Clock) -> String {
    match *outcome {
        Reserve::Reserved { probe: false } => "dispatch the call before it leaves".into(),
        Reserve::Reserved { probe: true } => {
            "dispatch the call before it leaves; it is the probe of an open breaker".into()
        }
        Reserve::Replay => "this call was reserved before, and is still unused".into(),
        Reserve::Conflict { state } => {
            format!("this attempt has another call of this name, in state {state}")
        }
        Reserve::CallsExhausted { used, max } => {
            format!("the task has used {used} of {} (max_calls)", count(max, "call"))
        }
        Reserve::BreakerOpen { retry_at, now } => {
            format!("the service keeps failing; ask again {}", moment(retry_at, now, clock))
        }
        Reserve::Insufficient { ref account, limit: 0, asked, .. } => {
            format!("the call needs {asked} of {account}, which has nothing: `fund` it first")
        }
        Reserve::Insufficient { ref account, limit, available, asked } => {
            format!("{account} has {available} of {limit} available, and the call needs {asked}")
        }
        Reserve::CancelRequested => ASKED_TO_STOP.into(),
        Reserve::Stale(token) => stale(token, State::Inflight, clock),
    }
}

pub fn dispatch(outcome: Dispatch, clock: Clock) -> String {
    match outcome {
        Dispatch::Dispatched => "the request may leave; its money is held until you settle".into(),
        Dispatch::AlreadyDispatched => {
            "the request may have left before; do not send it again".into()
        }
        Dispatch::CancelRequested => ASKED_TO_STOP.into(),
        Dispatch::NotFound => "this attempt holds no reservation of this name".into(),
        Dispatch::Stale(token) => stale(token, State::Inflight, clock),
    }
}

pub fn release(outcome: Release) -> String {
    match outcome {
        Release::Released => "the call never left, and its money is back".into(),
        Release::NotReleased { state: Some(state) } => {
            format!("the call may have left: its state is {state}")
        }
        Release::NotReleased { state: None } => UNKNOWN_CALL.into(),
    }
}

pub fn settle(outcome: &Settle) -> String {
    match outcome {
        Settle::Settled { overrun, assumed } => {
            let booked = match amounts(overrun) {
                Some(over) => format!("the cost is booked in full, with an overrun of {over}"),
                None => "the cost is booked".into(),
            };
            match amounts(assumed) {
                Some(assumed) => {
                    format!("{booked}; {assumed} is assumed, since --cost left it out")
                }
                None => booked,
            }
        }
        Settle::Replay => "the call was settled before, in just this way".into(),
        Settle::Conflict { state, spent } => {
            let cost = amounts(spent).unwrap_or_else(|| "no cost".into());
            format!("the call was settled before, as {state} with {cost}, which stands")
        }
        Settle::NotDispatched => "the call never left, so there is nothing to book".into(),
        Settle::NotFound => UNKNOWN_CALL.into(),
    }
}

pub const CALL_HEADING: [&str; 8] =
    ["ID", "GENERATION", "CALL", "SERVICE", "STATE", "RESERVED", "SPENT", "OVERRUN"];

pub fn call_row(call: &CallRecord) -> [String; 8] {
    [
        call.id.clone(),
        call.generation.to_string(),
        call.call.clone(),
        or_dash(call.service.clone()),
        call.state.to_string(),
        or_dash(amounts(&call.reserved)),
        or_dash(booked(&call.spent, &call.estimated)),
        or_dash(amounts(&call.overrun())),
    ]
}

pub fn calls_table(calls: &[CallRecord]) -> Vec<String> {
    Table::under(CALL_HEADING).lines(calls.iter().map(call_row))
}
