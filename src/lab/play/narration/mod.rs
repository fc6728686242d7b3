//! Describes each step of a run in plain sentences. `Backticks` mark names for the page.

mod attempts;
mod calls;
pub(crate) mod deviations;
mod replies;
mod requests;
mod who;

use super::event::Observed;
use super::outcome::Outcome;
use super::world::{Actor, World};
use crate::command::Reply;
use crate::lab::frames::Transition;
use crate::lab::host::{Crash, Fault};
use crate::lab::script::{Action, ActorAction, Step};
use crate::lab::wording::{count, in_words, why_quarantined, why_stale};
use crate::read::Audit;
use crate::{Stale, State};
use who::Who;

/// Labels a step by what it tries to do. The label must not reveal the outcome.
pub fn label(step: &Step) -> String {
    if let Some(caption) = &step.caption {
        return caption.clone();
    }
    match &step.action {
        Action::Wait => format!("The clock moves to tick {}", step.tick),
        Action::FreshQueue(_) => "Start over with a fresh queue".into(),
        Action::PowerCut => "The power fails".into(),
        Action::Check { id, .. } => format!("Was the work of `{id}` done?"),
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
            ActorAction::Send(_) => format!("{actor} calls an outside service"),
            ActorAction::Resume => format!("{actor}: second half"),
            ActorAction::Pause => format!("{actor} freezes"),
            ActorAction::Wake => format!("{actor} wakes up"),
            ActorAction::Die => format!("{actor} dies"),
        },
    }
}

pub(super) fn of_step(
    step: &Step,
    outcome: &Outcome,
    before: &World,
    observed: &Observed,
) -> String {
    match &step.action {
        Action::Wait => of_waiting(before.tick, step.tick, observed),
        Action::FreshQueue(_) => "Everything starts over, on a fresh queue.".into(),
        Action::PowerCut => {
            "The power fails. Every process dies, and the disk keeps only what was synced.".into()
        }
        Action::Check { .. } => requests::of_check(outcome),
        Action::Act { actor, does } => {
            let actor = before.actors.iter().find(|known| known.name == *actor);
            actor
                .map(|actor| of_actor_action(actor, does, outcome, before, observed))
                .unwrap_or_default()
        }
    }
}

fn of_waiting(from: u64, to: u64, observed: &Observed) -> String {
    let lapsed = observed.lapsed.as_ref().map(|(worker, id)| {
        format!(", so worker {worker}'s lease on `{id}` has run out. Nobody tells worker {worker}, and nothing changes in the database yet")
    });
    format!("The clock moves from tick {from} to tick {to}{}.", lapsed.unwrap_or_default())
}

fn of_actor_action(
    actor: &Actor,
    does: &ActorAction,
    outcome: &Outcome,
    before: &World,
    observed: &Observed,
) -> String {
    let who = Who(actor);
    let held = actor.claim.as_ref().filter(|_| actor.working);
    let id = actor.claim.as_ref().map_or("", |task| &task.token.id);
    match (outcome, does, held) {
        (Outcome::Replied { reply: Reply::Audit(Audit::Ok), .. }, ..)
            if before.outside.duplicates().next().is_some() =>
        {
            format!(
                "{who:#} audits the database, but its rows cannot show that a service repeated some work."
            )
        }
        (Outcome::Replied { request, reply, lost }, _, _) => {
            let mut told = match &observed.deviation {
                Some(deviation) => deviations::of_reply(who, &request.command, reply, deviation),
                None => format!("{}.", replies::of_reply(who, &request.command, reply)),
            };
            if let ActorAction::Command { fault: Some(Fault::Crash(at)), .. } = does {
                told += &format!(
                    " {who:#} does not crash, because this command never reaches `crash={at}`."
                );
            }
            if *lost {
                told += &format!(" The reply is lost, so {who} does not know this.");
            }
            told
        }
        (Outcome::Crashed { request, at, .. }, _, _) => {
            let place = match at {
                Crash::At(point) => format!("at `{point}`"),
                Crash::After(statements) => format!("after {}", count(*statements, "statement")),
                Crash::AfterStatement(..) => format!("after the statement `{at}`"),
            };
            format!(
                "{who:#} dies inside `{}`, {place}, and never hears a reply.",
                request.command.op()
            )
        }
        (Outcome::Sent(receipt), _, _) => requests::of_request(who, receipt, &before.outside),
        (Outcome::Lost { service }, ..) => requests::of_loss(who, service),
        (Outcome::Held { request }, _, _) => {
            format!(
                "{who:#} commits the first half of its `{}`, and releases the lock. Anyone can act before the second half.",
                request.command.op()
            )
        }
        (Outcome::Occupied, _, _) => format!("{who:#} is still in the middle of its last command."),
        (_, ActorAction::Resume, _) => {
            format!("{who:#} has no second half to run, because its command was one transaction.")
        }
        (Outcome::NoClaim, _, _) => {
            format!("{who:#} has not claimed a task, so it has nothing to act on.")
        }
        (_, ActorAction::Die, Some(_)) => {
            format!("{who:#} dies in the middle of its work on `{id}`. Nobody tells the queue.")
        }
        (_, ActorAction::Die, None) => format!("{who:#} dies."),
        (_, ActorAction::Pause, _) => {
            format!("{who:#} freezes. To the queue, a frozen process looks the same as a dead one.")
        }
        (_, _, Some(_)) => format!("{who:#} wakes up. It still believes that it holds `{id}`."),
        _ => format!("{who:#} wakes up."),
    }
}

fn refused_as_stale(who: Who<'_>, op: &str, id: &str, stale: &Stale) -> String {
    let needed =
        if matches!(op, "redrive" | "reconcile") { State::Quarantined } else { State::Inflight };
    let when = |tick| format!("at tick {tick}, and it is now tick {}", stale.now);
    let why = why_stale(&format!("`{id}`"), *stale, needed, when);
    format!("The queue refuses the `{op}` from {who} as stale: {why}")
}

/// Describes how SQLite recovered from a crash. The command had changed the rows of `undone`
/// without a commit, and `kept` says whether it had committed others.
pub fn of_recovery(undone: usize, kept: bool) -> String {
    let changes = format!("its changes to {}", count(undone, "row"));
    match (undone, kept) {
        (0, false) => "It had changed nothing yet.".into(),
        (0, true) => "SQLite keeps what it had committed.".into(),
        (_, false) => format!("It had not committed, so SQLite undoes {changes}."),
        (_, true) => format!("SQLite keeps its first commit, and undoes {changes} after that."),
    }
}

/// Describes a task whose time ran out, and which a command about another task then moved.
pub fn of_bystander(transition: &Transition) -> String {
    let what = match (transition.edge.to, transition.reason) {
        (None, _) => "is removed".into(),
        (_, Some(reason)) => format!("goes to quarantine, because {}", why_quarantined(reason)),
        (Some(State::Expired), _) => {
            "expires, because no attempt can start before its deadline".into()
        }
        (Some(State::Queued), _) if transition.edge.from == Some(State::Inflight) => {
            "has timed out, and waits for its backoff".into()
        }
        (Some(state), _) => format!("is now {}", in_words(state)),
    };
    format!("In the same step, `{}` {what}.", transition.id)
}
