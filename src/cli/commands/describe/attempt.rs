//! Describes the replies to a worker's commands, from its claim to the end of its attempt.

use std::collections::BTreeMap;

use super::Words;
use super::task::shortage;
use crate::cli::terminal::table::fields;
use crate::cli::terminal::units::moment;
use crate::lab::wording::{why_quarantined, why_stale};
use crate::{
    Checkpoint, Claim, ClaimedTask, Clock, Heartbeat, Reason, Resolved, RetryDecision, Stale, State,
};

pub const ASKED_TO_STOP: &str = "the task is being cancelled, so start nothing new";

pub fn claim(outcome: &Claim, clock: Clock) -> Words {
    match *outcome {
        Claim::Claimed(ref task) => Words(
            format!("{} at generation {}", task.token.id, task.token.generation),
            task_table(task, clock),
        ),
        Claim::Empty { next_due: None, .. } => "no task is waiting".into(),
        Claim::Empty { next_due: Some(due), now } => {
            format!("no task is due; the next wait or lease ends {}", moment(due, now, clock))
                .into()
        }
    }
}

fn task_table(task: &ClaimedTask, clock: Clock) -> Vec<String> {
    let when = |tick| moment(tick, task.now, clock);
    fields([
        ("tenant", Some(task.tenant.clone())),
        ("attempt", Some(task.attempt.to_string())),
        ("lease ends", Some(when(task.lease_end))),
        ("times out", task.timeout_at.map(when)),
        ("deadline", task.deadline.map(when)),
        ("operation key", Some(task.operation_key.clone())),
        ("checkpoints", steps(&task.checkpoints)),
        ("payload", Some(task.payload.clone())),
    ])
}

fn steps(checkpoints: &BTreeMap<String, String>) -> Option<String> {
    checkpoints.keys().cloned().reduce(|steps, step| steps + ", " + &step)
}

pub fn heartbeat(outcome: Heartbeat, clock: Clock) -> String {
    match outcome {
        Heartbeat::Extended { lease_end, now } => {
            format!("the lease ends {}", moment(lease_end, now, clock))
        }
        Heartbeat::CancelRequested { lease_end, now } => {
            format!("{ASKED_TO_STOP}; the lease ends {}", moment(lease_end, now, clock))
        }
        Heartbeat::Stale(token) => stale(token, State::Inflight, clock),
    }
}

pub fn checkpoint(outcome: Checkpoint, clock: Clock) -> String {
    match outcome {
        Checkpoint::Saved => "every later claim of the task brings this step along".into(),
        Checkpoint::Replay => "this step was saved before, with this value".into(),
        Checkpoint::Conflict => {
            "this step was saved before with another value, which stands".into()
        }
        Checkpoint::Oversize(short) => shortage(short, "value"),
        Checkpoint::Stale(token) => stale(token, State::Inflight, clock),
    }
}

pub fn resolve(outcome: Resolved, clock: Clock) -> String {
    match outcome {
        Resolved::Done => "the effect is stored and the capacity is free".into(),
        Resolved::Quarantined => set_aside(Reason::Requested),
        Resolved::Cancelled => {
            "the task had been asked to stop; what you reported is stored all the same".into()
        }
        Resolved::Stale(token @ Stale { current: None, .. }) => {
            stale(token, State::Inflight, clock)
        }
        Resolved::Stale(token) => {
            stale(token, State::Inflight, clock) + "; `keep_evidence` can keep a late answer"
        }
    }
}

pub fn retry_decision(outcome: RetryDecision, clock: Clock) -> String {
    match outcome {
        RetryDecision::Retry { at, now } => {
            format!("the task is due again {}", moment(at, now, clock))
        }
        RetryDecision::Cancelled => {
            "the task had been asked to stop, and will not run again".into()
        }
        RetryDecision::Failed => {
            "the error is permanent, so only a redrive runs the task again".into()
        }
        RetryDecision::Expired => "no further attempt could start before the deadline".into(),
        RetryDecision::Quarantined { reason } => set_aside(reason),
        RetryDecision::Stale(token) => stale(token, State::Inflight, clock),
    }
}

fn set_aside(reason: Reason) -> String {
    format!("{}; the task keeps its capacity until a redrive or a reconcile", why(reason))
}

pub fn why(reason: Reason) -> String {
    format!("{} ({reason})", why_quarantined(reason))
}

/// Describes when a lease ends or lapsed. It is `None` unless the task is claimed.
pub fn lease(state: State, ends: u64, now: u64, clock: Clock) -> Option<String> {
    let verb = if ends > now { "ends" } else { "lapsed" };
    state.is_claimed().then(|| format!("{verb} {}", moment(ends, now, clock)))
}

/// Explains a stale token. `needed` is the state that the command requires.
pub fn stale(token: Stale, needed: State, clock: Clock) -> String {
    why_stale("the task", token, needed, |tick| moment(tick, token.now, clock))
}
