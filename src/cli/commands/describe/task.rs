//! Describes the replies to the commands of a task's sender and of an operator.

use super::attempt::{lease, stale, why};
use super::money::{booked, calls_table};
use super::{Words, history};
use crate::cli::terminal::table::{Table, excerpt, fields, or_dash, set_apart};
use crate::cli::terminal::units::{duration, moment, size};
use crate::lab::wording::{UNKNOWN_ID, count};
use crate::read::{Inspect, TaskDetails, TaskRecord};
use crate::{
    Admission, Cancel, CancelUnstarted, Clock, Limit, Reconciled, Redrive, RedriveAll, Shortage,
    State,
};

pub fn admission(outcome: &Admission) -> String {
    match outcome {
        Admission::Accepted { bytes } => format!("the task is queued, with {}", size(*bytes)),
        Admission::Replay { state: Some(state) } => {
            format!("this task was accepted before, and is {state}")
        }
        Admission::Replay { state: None } => "this task was accepted before".into(),
        Admission::Conflict { differs } => format!("this id was accepted with another {differs}"),
        Admission::Oversize(short)
        | Admission::GlobalFull(short)
        | Admission::TenantFull(short) => shortage(*short, "payload"),
    }
}

/// Explains which limit was hit. `text` names what was too long, such as "payload".
pub fn shortage(Shortage { limit, max, used, asked }: Shortage, text: &str) -> String {
    let (holder, unit) = match limit {
        Limit::MaxPayload => return format!("the {text} is {asked} bytes, and {limit} is {max}"),
        Limit::GlobalSlots => ("the queue", "slot"),
        Limit::GlobalBytes => ("the queue", "byte"),
        Limit::TenantSlots => ("the tenant", "slot"),
        Limit::TenantBytes => ("the tenant", "byte"),
        Limit::Checkpoints => return format!("the task has {max} checkpoints, which is the limit"),
        Limit::CheckpointBytes => {
            return format!(
                "the task's checkpoints hold {used} of {max} bytes, and this needs {asked}"
            );
        }
    };
    format!("{holder} holds {used} of {} ({limit}), and the task needs {asked}", count(max, unit))
}

pub fn cancel_unstarted(outcome: CancelUnstarted) -> String {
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

pub fn cancel(outcome: Cancel) -> String {
    match outcome {
        Cancel::CancelRequested => {
            "a worker holds the task, and hears at its next heartbeat".into()
        }
        Cancel::Cancelled => {
            "no attempt will start; earlier ones keep their effects and costs".into()
        }
        Cancel::Finished { state } => format!("the task is {state} already"),
        Cancel::NotFound => UNKNOWN_ID.into(),
    }
}

pub fn redrive(outcome: Redrive, clock: Clock) -> String {
    match outcome {
        Redrive::Redriven { generation } => {
            format!("the task is back in line at generation {generation}")
        }
        Redrive::Stale(token) => stale(token, State::Quarantined, clock),
        Redrive::Oversize(short) | Redrive::GlobalFull(short) | Redrive::TenantFull(short) => {
            shortage(short, "payload")
        }
    }
}

/// Describes a bulk redrive. `which` completes the sentence "no task …".
pub fn redrive_all(RedriveAll::Redriven { count: tasks, left }: RedriveAll, which: &str) -> String {
    let back = format!("{} back in line", count(tasks, "task"));
    match (tasks, left) {
        (0, 0) => format!("no task {which}"),
        (_, 0) => back,
        _ => format!("{back}, and no room for {left} more: repeat this later, or raise a limit"),
    }
}

pub fn reconcile(outcome: Reconciled, clock: Clock) -> String {
    match outcome {
        Reconciled::Done | Reconciled::Failed => {
            "the task is final and its capacity is free; its calls are settled apart".into()
        }
        Reconciled::Stale(token) => stale(token, State::Quarantined, clock),
    }
}

pub fn inspect(outcome: &Inspect, clock: Clock) -> Words {
    let Inspect::Found(details) = outcome else { return UNKNOWN_ID.into() };
    let TaskRecord { id, state, generation, .. } = &details.record;
    let steps = details.checkpoints.iter().zip(details.saved_by.values());
    let steps = steps.map(|((step, value), by)| [step.clone(), by.to_string(), excerpt(value)]);
    let mut lines = particulars(details, clock);
    lines.extend(set_apart([
        history::lines(details, clock),
        Table::under(["CHECKPOINT", "GENERATION", "VALUE"]).lines(steps),
        calls_table(&details.calls),
    ]));
    Words(format!("{id} is {state} at generation {generation}"), lines)
}

fn particulars(details: &TaskDetails, clock: Clock) -> Vec<String> {
    let &TaskDetails { record: ref task, now, .. } = details;
    let due = task.due.filter(|&due| task.state == State::Queued && due > now);
    let deadline = task.deadline.filter(|_| !task.state.is_final() || task.state == State::Expired);
    fields([
        ("tenant", Some(task.tenant.clone())),
        ("reason", task.reason.map(why)),
        ("attempts", Some(task.attempts.to_string())),
        ("running since", history::running_since(details, clock)),
        ("lease", lease(task.state, task.lease_end, now, clock)),
        ("due", due.map(|due| moment(due, now, clock))),
        ("deadline", deadline.map(|deadline| moment(deadline, now, clock))),
        ("waited", (task.waited > 0).then(|| duration(task.waited, clock))),
        ("cost", booked(&task.cost, &task.estimated)),
        ("operation key", Some(details.operation_key.clone())),
        ("payload", Some(details.payload.clone())),
        ("last error", task.error.clone()),
        ("result", task.result.clone().or(task.effect.then(|| "(an effect, with no text)".into()))),
    ])
}

pub const TASK_HEADING: [&str; 7] =
    ["ID", "TENANT", "STATE", "GENERATION", "ATTEMPTS", "COST", "RESULT OR ERROR"];

pub fn task_row(task: &TaskRecord) -> [String; 7] {
    let reason = task.reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    // Once the task has an effect, an earlier attempt's error would only mislead.
    let error = task.error.as_deref().filter(|_| !task.effect);
    let error = error.map(|error| format!("error: {}", excerpt(error)));
    [
        task.id.clone(),
        task.tenant.clone(),
        format!("{}{reason}", task.state),
        task.generation.to_string(),
        task.attempts.to_string(),
        or_dash(booked(&task.cost, &task.estimated)),
        or_dash(task.result.as_deref().map(excerpt).or(error)),
    ]
}
