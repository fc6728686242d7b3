//! Narration of the commands about calls and budgets.

use super::{Who, refused_as_stale};
use crate::lab::wording::count;
use crate::ledger::{
    Account, CallOutcome, CorrectEstimates, Cost, Dispatch, Release, Reserve, Settle,
};

/// Formats a cost as "8 cents and 300 tokens". An account's name is also its unit.
pub fn amounts(cost: &Cost) -> String {
    let parts: Vec<_> =
        cost.iter().map(|(account, amount)| format!("{amount} {account}")).collect();
    if parts.is_empty() { "nothing".into() } else { parts.join(" and ") }
}

pub fn of_account(Account { account, limit, reserved, spent, available, .. }: &Account) -> String {
    format!(
        "Of {limit} {account}, {spent} are spent, {reserved} are reserved and {available} are available"
    )
}

pub fn of_reserve(who: Who<'_>, id: &str, call: &str, cost: &Cost, outcome: &Reserve) -> String {
    let refusal = match outcome {
        Reserve::Reserved { probe: true } => {
            return format!("The circuit breaker lets {who} make one test call, `{call}`");
        }
        Reserve::Reserved { .. } if cost.is_empty() => {
            return format!("The queue allows {who} to make the call `{call}`");
        }
        Reserve::Reserved { .. } => {
            return format!("{who:#} reserves {} for the call `{call}`", amounts(cost));
        }
        Reserve::Replay => {
            return format!("{who:#} has reserved for `{call}` already, so nothing more is held");
        }
        Reserve::Stale(stale) => return refused_as_stale(who, "reserve", id, stale),
        Reserve::CancelRequested => format!("`{id}` is being cancelled"),
        Reserve::Conflict { state } => format!("a call of that name is already {state}"),
        Reserve::CallsExhausted { used, max } => {
            format!("`{id}` has used {used} of its {}", count(*max, "call"))
        }
        Reserve::BreakerOpen { retry_at, .. } => {
            format!("the service's circuit breaker is open. It can ask again at tick {retry_at}")
        }
        Reserve::Insufficient { account, available, asked, .. } => {
            format!("it needs {asked} {account} and the budget has {available} available")
        }
    };
    format!("{who:#} may not make the call `{call}`, because {refusal}")
}

pub fn of_dispatch(who: Who<'_>, id: &str, call: &str, outcome: &Dispatch) -> String {
    let refusal = match outcome {
        Dispatch::Dispatched => {
            return format!(
                "{who:#} records that it is about to send the call `{call}`. From now on, the call may have happened"
            );
        }
        Dispatch::Stale(stale) => return refused_as_stale(who, "dispatch", id, stale),
        Dispatch::AlreadyDispatched => "it has been dispatched before".into(),
        Dispatch::CancelRequested => format!("`{id}` is being cancelled"),
        Dispatch::NotFound => "it has no reservation".into(),
    };
    format!("{who:#} may not send the call `{call}`, because {refusal}")
}

pub fn of_release(who: Who<'_>, call: &str, outcome: &Release) -> String {
    match outcome {
        Release::Released => {
            format!("{who:#} gives back the reservation for `{call}`, which was never sent")
        }
        Release::NotReleased { state: Some(state) } => {
            format!(
                "{who:#} cannot take back the money for `{call}`. The call is {state}, so a bill may come"
            )
        }
        Release::NotReleased { state: None } => format!("{who:#} has no call `{call}` to release"),
    }
}

pub fn of_settle(
    who: Who<'_>,
    call: &str,
    cost: &Cost,
    how: CallOutcome,
    outcome: &Settle,
) -> String {
    let how = crate::ledger::CallState::from(how);
    match outcome {
        Settle::Settled { assumed, .. } if !assumed.is_empty() => format!(
            "{who:#} settles `{call}` as {how}. The queue counts the estimate of {} for what the bill leaves out",
            amounts(assumed)
        ),
        Settle::Settled { .. } if cost.is_empty() => format!("{who:#} settles `{call}` as {how}"),
        Settle::Settled { overrun, .. } if overrun.is_empty() => {
            format!(
                "{who:#} settles `{call}` as {how}. The call cost {}, and its reservation ends",
                amounts(cost)
            )
        }
        Settle::Settled { overrun, .. } => {
            format!(
                "{who:#} settles `{call}` as {how}. The call cost {}, which is {} over its estimate",
                amounts(cost),
                amounts(overrun)
            )
        }
        Settle::Replay => format!("{who:#} settles `{call}` again, and nothing is counted twice"),
        Settle::Conflict { state, spent } => {
            format!(
                "{who:#} cannot settle `{call}` differently. The call is already {state}, at a cost of {}",
                amounts(spent)
            )
        }
        Settle::NotDispatched => format!("{who:#} cannot settle `{call}`, which was never sent"),
        Settle::NotFound => format!("{who:#} has no call `{call}` to settle"),
    }
}

pub fn of_correction(who: Who<'_>, outcome: CorrectEstimates) -> String {
    match outcome {
        CorrectEstimates::Corrected { count: calls, before, after } => {
            format!(
                "{who:#} corrects {}, from {before} to {after} in all",
                count(calls, "estimate")
            )
        }
        CorrectEstimates::NotFound => format!("{who:#} finds no such account"),
    }
}
