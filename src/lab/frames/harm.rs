//! Finds harm in a run that breaks no invariant, and says it in one sentence.

use std::collections::HashSet;

use super::overview::StepSummary;
use super::transitions::Transition;
use crate::lab::host::Stored;
use crate::lab::play::Outside;
use crate::lab::wording::count;
use crate::ledger::Account;
use crate::{Reason, State};

/// Describes the run after the steps in `played`.
pub(super) fn find(outside: &Outside, stored: &Stored, played: &[StepSummary]) -> Option<String> {
    overspend(outside, stored).or_else(|| ignored_cancel(played)).or_else(|| stuck_task(stored))
}

/// A bill names no account, so it can be compared with a budget only if there is just one.
fn overspend(outside: &Outside, stored: &Stored) -> Option<String> {
    let [Account { account, limit, .. }] = &stored.accounts[..] else { return None };
    let billed = outside.receipts.last()?.billed;
    (billed > *limit)
        .then(|| format!("The bill is {billed}, and the budget is only {limit} {account}."))
}

/// Counts the requests that reached a service for a task that was being cancelled.
fn ignored_cancel(played: &[StepSummary]) -> Option<String> {
    let (mut cancelling, mut requests) = (HashSet::new(), 0);
    for step in played.rsplit(|step| step.verb == "queue").next()? {
        for Transition { id, edge, .. } in &step.transitions {
            if edge.to == Some(State::CancelRequested) {
                cancelling.insert(id);
            }
        }
        let arrived =
            step.service.is_some() && step.verb == "send" && step.status.as_deref() != Some("lost");
        requests +=
            usize::from(arrived && step.subject.as_ref().is_some_and(|id| cancelling.contains(id)));
    }
    (requests > 0)
        .then(|| format!("A cancelled task went on to send {}.", count(requests, "request")))
}

fn stuck_task(stored: &Stored) -> Option<String> {
    let stuck = stored.tasks.iter().find(|task| task.reason == Some(Reason::AttemptsExhausted))?;
    Some(format!("`{}` has no attempts left, and is stuck until a person looks.", stuck.id))
}
