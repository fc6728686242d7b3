//! Describes each step of a run in plain sentences. `Backticks` mark names for the page.

mod attempts;
mod calls;
mod replies;

use super::outcome::Outcome;
use super::world::{Actor, World};
use crate::lab::host::{Crash, Fault, Transition};
use crate::lab::script::{Action, ActorAction, Receipt, ServiceOutcome, Step};
use crate::lab::wording::{count, why_quarantined, why_stale};
use crate::{Stale, State};

/// Labels a step by what it tries to do. The label must not reveal the outcome.
pub fn label(step: &Step) -> String {
    if let Some(caption) = &step.caption {
        return caption.clone();
    }
    match &step.action {
        Action::Wait => format!("The clock moves to {}", step.tick),
        Action::FreshQueue(_) => "Start over with a fresh queue".into(),
        Action::PowerCut => "The power fails".into(),
        Action::Act { actor, does } => match does {
            ActorAction::Command { call, fault, lose_reply } => {
                let subject = call
                    .id()
                    .or(call.text("call"))
                    .or(call.text("step"))
                    .map(|id| format!(" `{id}`"))
                    .unwrap_or_default();
                let fault = match fault {
                    Some(Fault::Crash(_)) => ", and crashes",
                    Some(Fault::Hold) => ", first half",
                    None if *lose_reply => ", reply lost",
                    None => "",
                };
                format!("{actor}: {}{subject}{fault}", call.op.replace('_', " "))
            }
            ActorAction::Send(_) => format!("{actor} calls the outside service"),
            ActorAction::Resume => format!("{actor}: second half"),
            ActorAction::Pause => format!("{actor} freezes"),
            ActorAction::Wake => format!("{actor} wakes up"),
            ActorAction::Die => format!("{actor} dies"),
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
        Action::Act { actor, does } => {
            let actor = before.actors.iter().find(|known| known.name == *actor);
            actor.map(|actor| of_actor_action(actor, does, outcome)).unwrap_or_default()
        }
    }
}

fn of_waiting(tick: u64, before: &World) -> String {
    let lapsed = before.actors.iter().filter(|actor| actor.working).find_map(|actor| {
        let task = actor
            .claim
            .as_ref()
            .filter(|task| (before.tick + 1..=tick).contains(&task.lease_end))?;
        Some(format!(
            ", so {}'s lease on `{}` has run out; nothing tells {0}, and no row changes",
            actor.name, task.token.id
        ))
    });
    format!("The clock moves from {} to {tick}{}.", before.tick, lapsed.unwrap_or_default())
}

fn of_actor_action(actor: &Actor, does: &ActorAction, outcome: &Outcome) -> String {
    let who = &actor.name;
    let held = actor.claim.as_ref().filter(|_| actor.working);
    let id = actor.claim.as_ref().map_or("", |task| &task.token.id);
    match (outcome, does, held) {
        (Outcome::Replied { request, reply, lost }, _, _) => {
            let loss = if *lost {
                format!(" The reply is lost, so {who} cannot know.")
            } else {
                String::new()
            };
            format!("{}.{loss}", replies::of_reply(who, &request.command, reply))
        }
        (Outcome::Crashed { request, at, .. }, _, _) => {
            let place = match at {
                Crash::At(point) => format!("at `{point}`"),
                Crash::After(statements) => format!("after {}", count(*statements, "statement")),
                Crash::AfterStatement(..) => format!("after the statement `{at}`"),
            };
            format!(
                "{who} dies inside `{}`, {place}, and never hears a reply.",
                request.command.op()
            )
        }
        (Outcome::Sent(receipt), ActorAction::Send(request), _) if request.lose_reply => {
            format!("{}; the reply is lost, so {who} cannot know.", of_receipt(receipt))
        }
        (Outcome::Sent(receipt), _, _) => format!("{}.", of_receipt(receipt)),
        (Outcome::Held { request }, _, _) => {
            format!(
                "{who} commits the first half of its `{}` and lets go of the lock. Anyone can act before the second.",
                request.command.op()
            )
        }
        (Outcome::Occupied, _, _) => format!("{who} is still in the middle of its last command."),
        (_, ActorAction::Resume, _) => {
            format!("{who} has no second half to run: its command was one transaction.")
        }
        (Outcome::NoClaim, _, _) => {
            format!("{who} has claimed nothing, so it has nothing to act on.")
        }
        (_, ActorAction::Die, Some(task)) => {
            format!(
                "{who} dies while it holds `{id}`; the database is not told, and the lease runs on until tick {}.",
                task.lease_end
            )
        }
        (_, ActorAction::Die, None) => format!("{who} dies."),
        (_, ActorAction::Pause, _) => {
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

fn of_receipt(Receipt { status, id, by, refusal, bill, times, .. }: &Receipt) -> String {
    let what = match (status, times) {
        (ServiceOutcome::Sent, 1) => {
            format!("{by} does the work of `{id}` outside, where the database cannot see it")
        }
        (ServiceOutcome::Sent, _) => format!(
            "{by} does the work of `{id}` again: outside, it has now happened {times} times"
        ),
        (ServiceOutcome::Deduplicated, _) => {
            format!(
                "{by} sends `{id}` again, but the service has seen its operation key and does not repeat the work"
            )
        }
        (ServiceOutcome::Answered, _) => {
            format!("{by} asks the service about `{id}`, which changes nothing there")
        }
        (ServiceOutcome::Refused, _) => format!(
            "The service answers {by} with \"{}\", and does nothing",
            refusal.as_deref().unwrap_or_default()
        ),
    };
    if *bill > 0 { format!("{what}; the service bills {bill}") } else { what }
}

fn refused_as_stale(who: &str, op: &str, id: &str, stale: &Stale) -> String {
    let needed =
        if matches!(op, "redrive" | "reconcile") { State::Quarantined } else { State::Inflight };
    let when = |tick| format!("at tick {tick}, and it is now tick {}", stale.now);
    let why = why_stale(&format!("`{id}`"), *stale, needed, when);
    format!("{who}'s {op} is refused as stale: {why}")
}

/// Describes how SQLite recovered from a crash in a command that had written `rows` rows.
pub fn of_recovery(rows: usize, survived: bool) -> String {
    match (rows, survived) {
        (0, _) => "It had written nothing yet.".into(),
        (_, true) => "Recovery keeps what it had committed.".into(),
        (1, false) => "Recovery finds no commit, so the 1 row that it wrote is gone.".into(),
        (_, false) => {
            format!("Recovery finds no commit, so the {rows} rows that it wrote are gone.")
        }
    }
}

/// Describes a task whose time ran out, and which a command about another task then moved.
pub fn of_bystander(transition: &Transition) -> String {
    let what = match (transition.to, transition.reason) {
        (_, Some(reason)) => {
            format!("goes to quarantine, since {}", why_quarantined(reason))
        }
        (State::Expired, _) => "expires, since no attempt can start before its deadline".into(),
        (State::Queued, _) => "has timed out, and waits for its backoff".into(),
        (state, _) => format!("becomes {state}"),
    };
    format!("On the way, `{}` {what}.", transition.id)
}

/// Describes a flawed design's reply that does not match the task's row.
pub fn of_untrue_reply(row: Option<State>) -> String {
    match row {
        Some(state) => format!("So the reply says; in this design, the row says {state}."),
        None => "This design then deletes every trace of it.".into(),
    }
}
