//! The state of a run at one moment, cut down to what the stage has room for.

use std::collections::HashSet;

use serde::Serialize;

use super::overview::StepSummary;
use super::transitions::Transition;
use crate::lab::host::{Simulator, Stored, Window};
use crate::lab::play::{Actor, Duplicate, Outside, Player, Receipt};
use crate::lab::script::Service;
use crate::lab::wording::count;
use crate::ledger::Account;
use crate::read::Violation;
use crate::{Reason, Result, Settings, State};

/// How many of a service's latest requests a scene holds, and how many cases of repeated work.
const RECENT: usize = 6;

/// The three truths of a run: what the actors believe, what is stored, and what happened outside.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Scene {
    pub tick: u64,
    pub settings: Settings,
    pub actors: Vec<Actor>,
    pub stored: Stored,
    pub outside: Vec<ServiceLog>,
    /// The work that was done more than once, with the latest repeat first.
    pub duplicates: Vec<Duplicate>,
    pub violations: Vec<Violation>,
    /// A sentence about harm that breaks no invariant: an overspent budget, an ignored cancel,
    /// or a task that has no attempts left.
    pub harm: Option<String>,
}

/// What one service has received.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct ServiceLog {
    pub service: Service,
    pub recent: Vec<Receipt>,
    /// How many requests came before those in `recent`.
    pub earlier: usize,
    pub billed: u64,
}

impl Scene {
    /// `played` describes the steps that the player has been through.
    pub(super) fn of(
        player: &mut Player<Simulator>,
        window: &Window,
        played: &[StepSummary],
    ) -> Result<Self> {
        let stored = Stored::read(player.host.connection()?, window)?;
        let violations = player.violations()?;
        let outside = &player.world.outside;
        Ok(Self {
            tick: player.world.tick,
            settings: player.settings.clone(),
            actors: player.world.actors.clone(),
            harm: overspend(outside, &stored)
                .or_else(|| ignored_cancel(played))
                .or_else(|| stuck_task(&stored)),
            stored,
            outside: outside.services.iter().map(|one| ServiceLog::of(one, outside)).collect(),
            duplicates: outside.duplicates().take(RECENT).collect(),
            violations,
        })
    }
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

impl ServiceLog {
    fn of(service: &Service, outside: &Outside) -> Self {
        let own = || outside.receipts.iter().filter(|receipt| receipt.service == service.name);
        let earlier = own().count().saturating_sub(RECENT);
        Self {
            service: service.clone(),
            recent: own().skip(earlier).cloned().collect(),
            earlier,
            billed: own().map(|receipt| receipt.bill).sum(),
        }
    }
}
