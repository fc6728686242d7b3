//! Narration of a command's reply: one sentence for each kind.

use super::{Who, attempts, calls, refused_as_stale};
use crate::command::{Command, Failure, Reply, Report};
use crate::lab::wording::count;
use crate::ledger::{Balance, Fund};
use crate::read::Audit;
use crate::{
    Admission, CancelUnstarted, Claim, Limit, Purge, Purged, Redrive, RedriveAll, Resolved,
    Shortage,
};

pub fn of_reply(who: Who<'_>, command: &Command, reply: &Reply) -> String {
    let id = command.id().unwrap_or_default();
    match reply {
        Reply::Init(_) => "The queue is ready".into(),
        Reply::Admit(admission) => of_admission(who, id, admission),
        Reply::Claim(Claim::Claimed(task)) => {
            let (id, generation) = (&task.token.id, task.token.generation);
            let again = if task.attempt > 1 {
                format!(" for attempt {}", task.attempt)
            } else {
                String::new()
            };
            let saved = match task.checkpoints.len() {
                0 => String::new(),
                steps => format!(". The task comes with {}", count(steps, "saved step")),
            };
            // The two numbers usually agree, and then the token is not worth a sentence.
            let token = if generation == task.attempt {
                String::new()
            } else {
                format!(". Its fencing token is generation {generation}")
            };
            format!(
                "{who:#} claims `{id}`{again}, and gets a lease until tick {}{token}{saved}",
                task.lease_end
            )
        }
        Reply::Claim(Claim::Empty { next_due: Some(due), .. }) => {
            format!(
                "{who:#} asks for work, and gets none. No task can be claimed before tick {due}"
            )
        }
        Reply::Claim(Claim::Empty { .. }) => format!("{who:#} asks for work, and there is none"),
        Reply::Resolve(Resolved::Done) => {
            format!(
                "{who:#} reports that `{id}` is finished. The queue stores the result, marks the task as done and frees its place"
            )
        }
        Reply::Resolve(Resolved::Quarantined) => {
            format!(
                "{who:#} puts `{id}` in quarantine. The task keeps its slot, and waits for a person"
            )
        }
        Reply::Resolve(Resolved::Stale(stale)) | Reply::Redrive(Redrive::Stale(stale)) => {
            refused_as_stale(who, command.op(), id, stale)
        }
        Reply::CancelUnstarted(CancelUnstarted::Cancelled) => {
            format!(
                "{who:#} cancels `{id}`, which no worker has ever claimed. Its slot is free again"
            )
        }
        Reply::CancelUnstarted(CancelUnstarted::NotCancelled { state, generation }) => {
            match (state, generation) {
                (Some(state), _) if state.is_final() => {
                    format!("{who:#} cannot cancel `{id}`, because it is already {state}")
                }
                (_, Some(_)) => {
                    format!(
                        "{who:#} cannot cancel `{id}` as unstarted, because a worker has claimed it before"
                    )
                }
                _ => format!("{who:#} cannot cancel `{id}`, because there is no such task"),
            }
        }
        Reply::Redrive(Redrive::Redriven { generation }) => {
            format!(
                "{who:#} redrives `{id}`. The task is queued again in its old place, at generation {generation}"
            )
        }
        Reply::Redrive(
            Redrive::Oversize(shortage)
            | Redrive::GlobalFull(shortage)
            | Redrive::TenantFull(shortage),
        ) => format!("The queue refuses to take `{id}` back, because {}", of_shortage(shortage)),
        Reply::RedriveAll(redriven) | Reply::RedriveFailed(redriven) => match *redriven {
            RedriveAll::Redriven { count: tasks, left: 0 } => {
                format!("{who:#} redrives {}", count(tasks, "task"))
            }
            RedriveAll::Redriven { count: tasks, left } => {
                format!(
                    "{who:#} redrives {}, and the limits leave no room for {left} more",
                    count(tasks, "task")
                )
            }
        },
        Reply::KeepEvidence(outcome) => attempts::of_evidence(who, id, *outcome),
        Reply::CorrectEstimates(outcome) => calls::of_correction(who, *outcome),
        Reply::Resolve(Resolved::Cancelled) => {
            format!(
                "{who:#} reports that `{id}` is finished, but it was cancelled first. The task ends as cancelled, and the queue keeps a record of what happened"
            )
        }
        Reply::Reconcile(outcome) => attempts::of_reconcile(who, id, outcome),
        Reply::Heartbeat(outcome) => attempts::of_heartbeat(who, id, outcome),
        Reply::Fail(outcome) | Reply::Defer(outcome) => {
            attempts::of_retry_decision(who, id, command, outcome)
        }
        Reply::Cancel(outcome) => attempts::of_cancel(who, id, outcome),
        Reply::Inspect(outcome) => attempts::of_inspect(who, id, outcome),
        Reply::Checkpoint(_)
        | Reply::Reserve(_)
        | Reply::Dispatch(_)
        | Reply::Release(_)
        | Reply::Settle(_) => of_named_part(who, id, command, reply).unwrap_or_default(),
        Reply::Fund(Fund::Funded(account)) => {
            format!("{who:#} sets the budget. {}", calls::of_account(account))
        }
        Reply::Balance(Balance::Found(account)) => {
            format!("{who:#} checks the budget. {}", calls::of_account(account))
        }
        Reply::Balance(Balance::NotFound) => format!("{who:#} finds no such account"),
        Reply::List(Report::Ok(list)) => {
            format!("{who:#} lists {}", count(list.tasks.len(), "task"))
        }
        Reply::Calls(Report::Ok(list)) => {
            format!("{who:#} lists {}", count(list.calls.len(), "call"))
        }
        Reply::Stats(Report::Ok(stats)) => {
            format!("{who:#} counts {} in use", count(stats.outlook.usage.slots, "slot"))
        }
        Reply::Snapshot(Report::Ok(snapshot)) => format!(
            "{who:#} takes a snapshot. It shows {} in use, {} and {}",
            count(snapshot.usage.slots, "slot"),
            count(snapshot.intents, "intent"),
            count(snapshot.effects, "effect"),
        ),
        Reply::Audit(Audit::Ok) => {
            format!("{who:#} audits the rows, and finds no violation in them")
        }
        Reply::Audit(Audit::Violated { violations }) => {
            format!("{who:#} audits the rows and finds {}", count(violations.len(), "violation"))
        }
        Reply::Purge(Purge::Purged(purged)) => of_purge(who, purged),
        Reply::Configure(_) => format!("{who:#} changes the settings"),
        Reply::Error(Failure::Error(error)) => {
            format!("The command from {who} is an error: {error}")
        }
    }
}

fn of_purge(who: Who<'_>, purged: &Purged) -> String {
    match (purged.count, purged.unsettled) {
        (0, 0) => format!("{who:#} asks for a purge, but no finished task may be removed yet"),
        (gone, 0) => format!(
            "{who:#} asks for a purge. The queue removes {} whose replay window is over",
            count(gone, "task")
        ),
        (gone, kept) => format!(
            "{who:#} purges {}, and keeps {kept} with a call that is not settled",
            count(gone, "task")
        ),
    }
}

/// Describes a reply about a checkpoint or a call. Only the command holds that one's name.
fn of_named_part(who: Who<'_>, id: &str, command: &Command, reply: &Reply) -> Option<String> {
    Some(match (command, reply) {
        (Command::Checkpoint { step, .. }, Reply::Checkpoint(outcome)) => {
            attempts::of_checkpoint(who, id, step, outcome)
        }
        (Command::Reserve { call, cost, .. }, Reply::Reserve(outcome)) => {
            calls::of_reserve(who, id, call, cost, outcome)
        }
        (Command::Dispatch { call, .. }, Reply::Dispatch(outcome)) => {
            calls::of_dispatch(who, id, call, outcome)
        }
        (Command::Release { call, .. }, Reply::Release(outcome)) => {
            calls::of_release(who, call, outcome)
        }
        (Command::Settle { call, cost, outcome: how, .. }, Reply::Settle(outcome)) => {
            calls::of_settle(who, call, cost, *how, outcome)
        }
        _ => return None,
    })
}

fn of_admission(who: Who<'_>, id: &str, admission: &Admission) -> String {
    match admission {
        Admission::Accepted { bytes } => {
            format!(
                "The queue accepts the task `{id}` from {who}, and stores it ({})",
                count(*bytes, "byte")
            )
        }
        Admission::Replay { .. } => {
            format!(
                "The queue has already accepted `{id}`, so it answers `replay` and stores nothing new"
            )
        }
        Admission::Conflict { differs } => {
            format!(
                "The queue refuses `{id}` as a conflict, because it has accepted that id with a different {differs}"
            )
        }
        Admission::Oversize(shortage)
        | Admission::GlobalFull(shortage)
        | Admission::TenantFull(shortage) => {
            format!("The queue refuses `{id}` from {who}, because {}", of_shortage(shortage))
        }
    }
}

/// Explains why the queue has no room for a task or a checkpoint.
pub fn of_shortage(&Shortage { limit, max, used, asked }: &Shortage) -> String {
    match limit {
        Limit::MaxPayload => {
            format!("its {asked} bytes are more than the {max} that one payload may have")
        }
        Limit::GlobalSlots => format!("{used} of its {} are in use", count(max, "slot")),
        Limit::TenantSlots => format!("its tenant already holds {used} of {}", count(max, "slot")),
        Limit::GlobalBytes | Limit::CheckpointBytes => {
            format!("{used} bytes are in use, and {asked} more would exceed the limit of {max}")
        }
        Limit::TenantBytes => {
            format!(
                "its tenant holds {used} bytes, and {asked} more would exceed its limit of {max}"
            )
        }
        Limit::Checkpoints => format!("the task already has {}", count(max, "checkpoint")),
    }
}
