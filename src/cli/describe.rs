//! Replies in words. Each begins with its status, and a refusal gives the numbers behind it.

use super::units::{count, duration, moment, size};
use crate::command::{Failure, Reply, Report};
use crate::{
    Admission, Audit, CancelUnstarted, Claim, ClaimedTask, Clock, Durability, INVARIANTS, Init,
    Limit, Redrive, Resolved, Result, Settings, Shortage, Snapshot, Stale, State, Usage,
};

/// `now` is asked only for a reply that shows times and carries none of its own.
pub fn describe(
    reply: &Reply,
    clock: Clock,
    now: impl FnOnce() -> Result<u64>,
) -> Result<Vec<String>> {
    let mut details = Vec::new();
    let summary = match reply {
        Reply::Init(Init::Created { settings }) => {
            details = settings_table(settings);
            "a new queue".into()
        }
        Reply::Init(Init::Exists { settings }) => {
            details = settings_table(settings);
            "the queue was there already, with these settings".into()
        }
        Reply::Admit(outcome) => admission(outcome),
        Reply::Claim(Claim::Claimed(task)) => {
            details = task_table(task, clock);
            format!("{} at generation {}", task.token.id, task.token.generation)
        }
        Reply::Claim(Claim::Empty { next_due: None, .. }) => "no task is waiting".into(),
        &Reply::Claim(Claim::Empty { next_due: Some(due), now }) => {
            format!("no task is due; the next wait or lease ends {}", moment(due, now, clock))
        }
        Reply::Resolve(Resolved::Done) => "the effect is stored and the capacity is free".into(),
        Reply::Resolve(Resolved::Quarantined) => {
            "the task is set aside until a redrive, and keeps its capacity".into()
        }
        Reply::Resolve(Resolved::Stale(token)) => stale(token, State::Inflight, clock),
        Reply::CancelUnstarted(outcome) => cancellation(*outcome),
        Reply::Redrive(Redrive::Redriven { generation }) => {
            format!("the task is back in line at generation {generation}")
        }
        Reply::Redrive(Redrive::Stale(token)) => stale(token, State::Quarantined, clock),
        Reply::Snapshot(Report::Ok(snapshot)) => return Ok(overview(snapshot, now()?, clock)),
        Reply::Audit(Audit::Ok) => format!("all {} invariants hold", INVARIANTS.len()),
        Reply::Audit(Audit::Violated { violations }) => {
            details = table(violations.iter().map(|v| [v.invariant.clone(), v.detail.clone()]));
            "the rows break these invariants".into()
        }
        Reply::Error(Failure::Error(error)) => error.to_string(),
        other => other.to_json().to_string(),
    };
    details.insert(0, format!("{}: {summary}", reply.status()));
    Ok(details)
}

fn admission(outcome: &Admission) -> String {
    match outcome {
        Admission::Accepted { bytes } => format!("the task is queued, with {}", size(*bytes)),
        Admission::Replay { state: Some(state) } => {
            format!("this task was accepted before, and is {state}")
        }
        Admission::Replay { state: None } => "this task was accepted before".into(),
        Admission::Conflict { differs } => format!("this id was accepted with another {differs}"),
        Admission::Oversize(short)
        | Admission::GlobalFull(short)
        | Admission::TenantFull(short) => shortage(*short),
    }
}

fn shortage(Shortage { limit, max, used, asked }: Shortage) -> String {
    let (holder, unit) = match limit {
        Limit::MaxPayload => return format!("the payload is {asked} bytes, and {limit} is {max}"),
        Limit::GlobalSlots => ("the queue", "slot"),
        Limit::GlobalBytes => ("the queue", "byte"),
        Limit::TenantSlots => ("the tenant", "slot"),
        Limit::TenantBytes => ("the tenant", "byte"),
    };
    format!("{holder} holds {used} of {} ({limit}), and the task needs {asked}", count(max, unit))
}

fn cancellation(outcome: CancelUnstarted) -> String {
    match outcome {
        CancelUnstarted::Cancelled => {
            "no worker ever saw the task, and its capacity is free".into()
        }
        CancelUnstarted::NotCancelled { state: Some(state), generation: Some(generation) } => {
            format!("the task is {state} at generation {generation}, not queued at generation 0")
        }
        CancelUnstarted::NotCancelled { .. } => UNKNOWN_ID.into(),
    }
}

const UNKNOWN_ID: &str = "no task has this id";

/// `needed` is the state in which the command would have worked.
fn stale(token: &Stale, needed: State, clock: Clock) -> String {
    let &Stale { held, current: Some(current), state: Some(state), lease: Some(lease), now } =
        token
    else {
        return UNKNOWN_ID.into();
    };
    if held != current {
        format!(
            "the token is of generation {held}, but the task is {state} at generation {current}"
        )
    } else if state != needed {
        format!("the task is {state} at generation {current}, not {needed}")
    } else {
        format!("the lease of generation {held} lapsed {}", moment(lease, now, clock))
    }
}

fn settings_table(settings: &Settings) -> Vec<String> {
    let &Settings { limits, clock, durability, lease, policy, .. } = settings;
    let room = |slots, bytes| format!("{}, {}", count(slots, "task"), size(bytes));
    let span = |ticks: Option<u64>| ticks.map(|ticks| duration(ticks, clock));
    let backoff = span(policy.backoff_base).zip(span(policy.backoff_cap)).map(|(base, cap)| {
        let jitter = if policy.jitter == Some(true) { "with" } else { "no" };
        format!("{base}, doubling to {cap}, {jitter} jitter")
    });
    let clock_name = match clock {
        Clock::Logical => "logical: moves only with --tick",
        Clock::Wall => "wall",
    };
    let durability = match durability {
        Durability::Full => "full: survives a power cut",
        Durability::Process => "process: survives a crash, but not a power cut",
    };
    fields([
        ("whole queue", Some(room(limits.global_slots, limits.global_bytes))),
        ("each tenant", Some(room(limits.tenant_slots, limits.tenant_bytes))),
        ("max payload", Some(size(limits.max_payload))),
        ("clock", Some(clock_name.into())),
        ("durability", Some(durability.into())),
        ("lease", span(Some(lease))),
        ("attempts", Some(policy.max_attempts.map_or("unlimited".into(), |max| max.to_string()))),
        ("timeout", span(policy.timeout)),
        ("backoff", backoff),
        ("delay", span(policy.delay)),
        ("deadline", span(policy.deadline)),
        ("max calls", policy.max_calls.map(|max| max.to_string())),
        ("idempotent", policy.idempotent.map(|safe| safe.to_string())),
    ])
}

fn task_table(task: &ClaimedTask, clock: Clock) -> Vec<String> {
    let when = |tick| moment(tick, task.now, clock);
    fields([
        ("tenant", Some(task.tenant.clone())),
        ("attempt", Some(task.attempt.to_string())),
        ("lease ends", Some(when(task.lease))),
        ("times out", task.timeout_at.map(when)),
        ("deadline", task.deadline.map(when)),
        ("operation key", Some(task.operation_key.clone())),
        ("payload", Some(task.payload.clone())),
    ])
}

fn overview(snapshot: &Snapshot, now: u64, clock: Clock) -> Vec<String> {
    let Snapshot { usage: Usage(slots, bytes), intents, effects, tasks } = snapshot;
    let time = if clock == Clock::Logical { format!(" at tick {now}") } else { String::new() };
    let mut lines = vec![format!(
        "{} and {} in use{time}; {} accepted and {} stored in all",
        count(*slots, "slot"),
        size(*bytes),
        count(*intents, "task"),
        count(*effects, "effect"),
    )];
    let rows = tasks.iter().map(|task| {
        let lease = match task.state {
            State::Inflight | State::CancelRequested => {
                let verb = if task.lease > now { "ends" } else { "lapsed" };
                format!("{verb} {}", moment(task.lease, now, clock))
            }
            _ => "-".into(),
        };
        [task.id.clone(), task.state.to_string(), task.generation.to_string(), lease]
    });
    if !tasks.is_empty() {
        let heading = ["ID", "STATE", "GENERATION", "LEASE"].map(String::from);
        lines.extend(table(std::iter::once(heading).chain(rows)));
    }
    lines
}

/// Names and values, without the names that have no value.
fn fields<const N: usize>(fields: [(&str, Option<String>); N]) -> Vec<String> {
    table(fields.into_iter().filter_map(|(name, value)| Some([name.into(), value?])))
}

/// Indented, with every column but the last padded to its widest cell.
pub fn table<const N: usize>(rows: impl Iterator<Item = [String; N]> + Clone) -> Vec<String> {
    let mut widths = [0; N];
    for row in rows.clone() {
        for (width, cell) in widths.iter_mut().zip(&row).take(N - 1) {
            *width = cell.chars().count().max(*width);
        }
    }
    rows.map(|row| row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect())
        .collect()
}
