//! Narration of the commands about an attempt: fail, defer, heartbeat, cancel and others.

use super::calls::amounts;
use super::replies::of_shortage;
use super::{Who, refused_as_stale};
use crate::command::Command;
use crate::lab::wording::{count, in_words, why_quarantined};
use crate::read::Inspect;
use crate::{Cancel, Checkpoint, ErrorClass, Heartbeat, KeepEvidence, Reconciled, RetryDecision};

pub fn of_retry_decision(
    who: Who<'_>,
    id: &str,
    command: &Command,
    outcome: &RetryDecision,
) -> String {
    let report = match command {
        Command::Fail { class: ErrorClass::Unknown, .. } => {
            "reports that it does not know the outcome".into()
        }
        Command::Fail { class, retry_after: Some(hint), .. } => {
            format!("reports a {class} error, and asks for a wait of {}", count(*hint, "tick"))
        }
        Command::Fail { class, .. } => format!("reports a {class} error"),
        _ => "hands the task back, without using up an attempt".into(),
    };
    let next = match outcome {
        RetryDecision::Stale(stale) => return refused_as_stale(who, command.op(), id, stale),
        RetryDecision::Cancelled => "was being cancelled, so it ends here without a retry".into(),
        RetryDecision::Failed => "fails, and is not retried".into(),
        RetryDecision::Quarantined { reason } => {
            format!("goes to quarantine, because {}", why_quarantined(*reason))
        }
        RetryDecision::Expired => {
            "expires now, because its next attempt could not start before the deadline".into()
        }
        RetryDecision::Retry { at, now } => {
            format!("will be tried again in {}, at tick {at}", count(at - now, "tick"))
        }
    };
    format!("{who:#} {report}. The task `{id}` {next}")
}

pub fn of_heartbeat(who: Who<'_>, id: &str, outcome: &Heartbeat) -> String {
    match outcome {
        Heartbeat::Extended { lease_end, .. } => {
            format!("{who:#} sends a heartbeat, and now holds `{id}` until tick {lease_end}")
        }
        Heartbeat::CancelRequested { lease_end, .. } => {
            format!(
                "{who:#} sends a heartbeat, and learns that `{id}` is being cancelled. It has until tick {lease_end} to stop"
            )
        }
        Heartbeat::Stale(stale) => refused_as_stale(who, "heartbeat", id, stale),
    }
}

pub fn of_cancel(who: Who<'_>, id: &str, outcome: &Cancel) -> String {
    match outcome {
        Cancel::CancelRequested => {
            format!(
                "{who:#} cancels `{id}`, but a worker holds it. The queue records a request to stop, and will allow no new calls"
            )
        }
        Cancel::Cancelled => {
            format!("{who:#} cancels `{id}`. No worker holds the task, so it ends at once")
        }
        Cancel::Finished { state } => {
            format!("{who:#} cannot cancel `{id}`, because it is already {state}")
        }
        Cancel::NotFound => format!("{who:#} cannot cancel `{id}`, because there is no such task"),
    }
}

pub fn of_checkpoint(who: Who<'_>, id: &str, step: &str, outcome: &Checkpoint) -> String {
    match outcome {
        Checkpoint::Saved => {
            format!("{who:#} saves the step `{step}`, so that no later attempt has to repeat it")
        }
        Checkpoint::Replay => format!("{who:#} saves `{step}` again, and nothing changes"),
        Checkpoint::Conflict => {
            format!("{who:#} cannot save `{step}`, because it was saved with a different value")
        }
        Checkpoint::Oversize(shortage) => {
            format!("{who:#} cannot save `{step}`, because {}", of_shortage(shortage))
        }
        Checkpoint::Stale(stale) => refused_as_stale(who, "checkpoint", id, stale),
    }
}

pub fn of_evidence(who: Who<'_>, id: &str, outcome: KeepEvidence) -> String {
    match outcome {
        KeepEvidence::Kept => {
            format!("{who:#} keeps its output as evidence, which changes nothing about `{id}`")
        }
        KeepEvidence::Exists => {
            format!(
                "{who:#} has already kept evidence for this attempt at `{id}`, so nothing changes"
            )
        }
        KeepEvidence::NotFound => {
            format!("{who:#} cannot keep evidence, because `{id}` has no such attempt")
        }
    }
}

pub fn of_reconcile(who: Who<'_>, id: &str, outcome: &Reconciled) -> String {
    match outcome {
        Reconciled::Done => format!(
            "{who:#} has found that the work of `{id}` did happen, and marks it as done without running it again"
        ),
        Reconciled::Failed => {
            format!("{who:#} has checked what happened to `{id}`, and marks it as failed")
        }
        Reconciled::Stale(stale) => refused_as_stale(who, "reconcile", id, stale),
    }
}

pub fn of_inspect(who: Who<'_>, id: &str, outcome: &Inspect) -> String {
    let Inspect::Found(task) = outcome else { return format!("{who:#} finds no task `{id}`") };
    let record = &task.record;
    let cost = if record.cost.is_empty() {
        String::new()
    } else {
        format!(". It has cost {}", amounts(&record.cost))
    };
    let error = record
        .error
        .as_ref()
        .map(|error| format!(". Its last error was \"{error}\""))
        .unwrap_or_default();
    let (attempts, waited) = (count(record.attempts, "attempt"), count(record.waited, "tick"));
    format!(
        "{who:#} finds that `{id}` is {}. It has had {attempts} and {waited} of backoff{cost}{error}",
        in_words(record.state)
    )
}
