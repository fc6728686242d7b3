//! What happened, in plain words. Every number comes from the run; `backticks` mark names.

use super::Crash;
use super::player::Outcome;
use super::script::{Action, Deed, Step};
use super::stored::Transition;
use super::world::{Actor, World};
use crate::command::{Command, Failure, Reply, Report};
use crate::{
    Admission, Audit, CancelUnstarted, Claim, Limit, Reason, Redrive, Resolved, Shortage, Stale,
    State,
};

/// "1 slot", "2 slots".
fn count(number: impl TryInto<u64>, thing: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// What a step sets out to do, without giving away how it ends.
pub fn label(step: &Step) -> String {
    if let Some(caption) = &step.caption {
        return caption.clone();
    }
    match &step.action {
        Action::Wait => format!("The clock moves to {}", step.tick),
        Action::FreshQueue(_) => "Start over with a fresh queue".into(),
        Action::PowerCut => "The power fails".into(),
        Action::Act { actor, deed } => match deed {
            Deed::Call { call, crash, .. } => {
                let subject = call.id().map(|id| format!(" `{id}`")).unwrap_or_default();
                let fault = if crash.is_some() { ", and crashes" } else { "" };
                format!("{actor}: {}{subject}{fault}", call.op.replace('_', " "))
            }
            Deed::Send { .. } => format!("{actor} does the work"),
            Deed::Pause => format!("{actor} freezes"),
            Deed::Wake => format!("{actor} wakes up"),
            Deed::Die => format!("{actor} dies"),
        },
    }
}

pub fn of_step(step: &Step, outcome: &Outcome, before: &World) -> String {
    match &step.action {
        Action::Wait => of_waiting(step.tick, before),
        Action::FreshQueue(_) => "Everything starts over, on a fresh queue.".into(),
        Action::PowerCut => {
            "The power fails: every process dies, and the disk keeps only what was synced.".into()
        }
        Action::Act { actor, deed } => {
            let actor = before.actors.iter().find(|known| known.name == *actor);
            actor.map(|actor| of_deed(actor, deed, outcome)).unwrap_or_default()
        }
    }
}

fn of_waiting(tick: u64, before: &World) -> String {
    let lapsed = before.actors.iter().filter(|actor| actor.working).find_map(|actor| {
        let task =
            actor.claim.as_ref().filter(|task| (before.tick + 1..=tick).contains(&task.lease))?;
        Some(format!(
            ", so {}'s lease on `{}` has run out; nothing tells {0}, and no row changes",
            actor.name, task.token.id
        ))
    });
    format!("The clock moves from {} to {tick}{}.", before.tick, lapsed.unwrap_or_default())
}

fn of_deed(actor: &Actor, deed: &Deed, outcome: &Outcome) -> String {
    let who = &actor.name;
    let held = actor.claim.as_ref().filter(|_| actor.working);
    let id = actor.claim.as_ref().map_or("", |task| &task.token.id);
    match (outcome, deed, held) {
        (Outcome::Replied { request, reply, lost }, _, _) => {
            let loss = if *lost {
                format!(" The reply is lost, so {who} cannot know.")
            } else {
                String::new()
            };
            format!("{}.{loss}", of_reply(who, &request.command, reply))
        }
        (Outcome::Crashed { request, at, .. }, _, _) => {
            let place = match at {
                Crash::At(point) => format!("at `{point}`"),
                Crash::After(statements) => format!("after {}", count(*statements, "statement")),
            };
            format!(
                "{who} dies inside `{}`, {place}, and never hears a reply.",
                request.command.op()
            )
        }
        (Outcome::Sent { times: Some(1) }, _, _) => {
            format!(
                "{who} does the work of `{id}` in the outside world, which the database cannot see."
            )
        }
        (Outcome::Sent { times: Some(times) }, _, _) => {
            format!(
                "{who} does the work of `{id}` again: outside, it has now happened {times} times."
            )
        }
        (Outcome::Sent { times: None }, _, _) => {
            format!(
                "{who} sends `{id}` again, but the service has seen its operation key and does not repeat the work."
            )
        }
        (Outcome::NoClaim, _, _) => {
            format!("{who} has claimed nothing, so it has nothing to act on.")
        }
        (_, Deed::Die, Some(task)) => {
            format!(
                "{who} dies while it holds `{id}`; the database is not told, and the lease runs on until tick {}.",
                task.lease
            )
        }
        (_, Deed::Die, None) => format!("{who} dies."),
        (_, Deed::Pause, _) => {
            format!("{who} freezes; to everyone else, that looks the same as dying.")
        }
        (_, _, Some(task)) => {
            format!(
                "{who} wakes up, still believing that it holds `{id}` at generation {}.",
                task.token.generation
            )
        }
        _ => format!("{who} wakes up."),
    }
}

fn of_reply(who: &str, command: &Command, reply: &Reply) -> String {
    let id = command.id().unwrap_or_default();
    match reply {
        Reply::Init(_) => "The queue is ready".into(),
        Reply::Admit(admission) => of_admission(who, id, admission),
        Reply::Claim(Claim::Claimed(task)) => {
            let (id, generation) = (&task.token.id, task.token.generation);
            let verb = if task.attempt > 1 { "takes over" } else { "claims" };
            format!(
                "{who} {verb} `{id}` at generation {generation}, with a lease until tick {}",
                task.lease
            )
        }
        Reply::Claim(Claim::Empty { next_due: Some(due), .. }) => {
            format!("{who} asks for work and gets none: nothing is due before tick {due}")
        }
        Reply::Claim(Claim::Empty { .. }) => format!("{who} asks for work, and there is none"),
        Reply::Resolve(Resolved::Done) => {
            format!(
                "{who} resolves `{id}`: one commit stores its effect, marks it done and frees its slot"
            )
        }
        Reply::Resolve(Resolved::Quarantined) => {
            format!(
                "{who} puts `{id}` in quarantine, where it keeps its slot and waits for an operator"
            )
        }
        Reply::Resolve(Resolved::Stale(stale)) | Reply::Redrive(Redrive::Stale(stale)) => {
            format!("{who}'s {} is refused as stale: {}", command.op(), why_stale(id, stale))
        }
        Reply::CancelUnstarted(CancelUnstarted::Cancelled) => {
            format!(
                "{who} cancels `{id}`, which no worker has ever seen, and its slot is free again"
            )
        }
        Reply::CancelUnstarted(CancelUnstarted::NotCancelled { state, generation }) => {
            match (state, generation) {
                (Some(state), _) if state.is_final() => {
                    format!("{who} cannot cancel `{id}`: it is already {state}")
                }
                (_, Some(generation)) => {
                    format!(
                        "{who} cannot cancel `{id}` as unstarted: it is at generation {generation}, so a worker has had it"
                    )
                }
                _ => format!("{who} cannot cancel `{id}`: there is no such task"),
            }
        }
        Reply::Redrive(Redrive::Redriven { generation }) => {
            format!(
                "{who} redrives `{id}`: it is queued again in its old place, at generation {generation}"
            )
        }
        Reply::Snapshot(Report::Ok(snapshot)) => format!(
            "{who} takes stock: {} in use, and {} and {} on record",
            count(snapshot.usage.0, "slot"),
            count(snapshot.intents, "intent"),
            count(snapshot.effects, "effect"),
        ),
        Reply::Audit(Audit::Ok) => format!("{who} audits the rows, and every invariant holds"),
        Reply::Audit(Audit::Violated { violations }) => {
            format!("{who} audits the rows and finds {}", count(violations.len(), "violation"))
        }
        Reply::Error(Failure::Error(error)) => format!("{who}'s command is an error: {error}"),
    }
}

fn of_admission(who: &str, id: &str, admission: &Admission) -> String {
    match admission {
        Admission::Accepted { bytes } => {
            format!(
                "The queue accepts `{id}` from {who}; it holds a slot and {} until it is finished",
                count(*bytes, "byte")
            )
        }
        Admission::Replay { .. } => {
            format!(
                "The queue recognises `{id}` as work that it has already accepted, and stores nothing new"
            )
        }
        Admission::Conflict { differs } => {
            format!(
                "The queue refuses `{id}` as a conflict: that id was accepted with another {differs}"
            )
        }
        Admission::Oversize(shortage)
        | Admission::GlobalFull(shortage)
        | Admission::TenantFull(shortage) => {
            let Shortage { limit, max, used, asked } = shortage;
            let reason = match limit {
                Limit::MaxPayload => {
                    format!("its {asked} bytes are more than the {max} that one payload may have")
                }
                Limit::GlobalSlots => format!("{used} of its {} are in use", count(*max, "slot")),
                Limit::TenantSlots => {
                    format!("its tenant already holds {used} of {}", count(*max, "slot"))
                }
                Limit::GlobalBytes => format!(
                    "{used} bytes are in use, and {asked} more would pass the limit of {max}"
                ),
                Limit::TenantBytes => format!(
                    "its tenant holds {used} bytes, and {asked} more would pass its limit of {max}"
                ),
            };
            format!("The queue refuses `{id}` from {who}: {reason}")
        }
    }
}

fn why_stale(id: &str, stale: &Stale) -> String {
    match *stale {
        Stale { held, current: Some(current), .. } if held != current => {
            format!("its token says generation {held}, and `{id}` is at generation {current}")
        }
        Stale { state: Some(state), .. } if state.is_final() => {
            format!("`{id}` is already {state}")
        }
        Stale {
            state: Some(State::Inflight | State::CancelRequested),
            lease: Some(lease),
            now,
            ..
        } if lease <= now => {
            format!("its lease ran out at tick {lease}, and it is now tick {now}")
        }
        Stale { state: Some(state), .. } => format!("`{id}` is {state}"),
        _ => format!("there is no task `{id}`"),
    }
}

/// What recovery made of a crashed transaction that had written `rows`.
pub fn of_recovery(rows: usize, survived: bool) -> String {
    match (rows, survived) {
        (0, _) => "It had written nothing yet.".into(),
        (_, true) => "Recovery finds its commit, so all of it happened.".into(),
        (1, false) => "Recovery finds no commit, so the 1 row that it wrote is gone.".into(),
        (_, false) => {
            format!("Recovery finds no commit, so the {rows} rows that it wrote are gone.")
        }
    }
}

/// For a task that a command moved in passing, because its time was up.
pub fn of_bystander(transition: &Transition) -> String {
    let what = match (transition.to, transition.reason) {
        (State::Quarantined, Some(Reason::AttemptsExhausted)) => {
            "goes to quarantine, its attempts used up".into()
        }
        (State::Quarantined, _) => {
            "goes to quarantine, since a repeat might repeat its effect".into()
        }
        (State::Expired, _) => "expires, since no attempt can start before its deadline".into(),
        (State::Queued, _) => "has timed out, and waits for its backoff".into(),
        (state, _) => format!("becomes {state}"),
    };
    format!("On the way, `{}` {what}.", transition.id)
}
