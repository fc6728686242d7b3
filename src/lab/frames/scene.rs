//! The state of a run at one moment, cut down to what the stage has room for.

use serde::Serialize;

use crate::lab::host::{Simulator, Stored, Window};
use crate::lab::play::{Actor, Duplicate, Outside, Player, Receipt};
use crate::lab::script::Service;
use crate::ledger::Account;
use crate::read::Violation;
use crate::{Result, Settings};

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
    /// A sentence that says so, if the services have billed more than the queue's only budget.
    pub overspend: Option<String>,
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
    pub(super) fn of(player: &mut Player<Simulator>, window: &Window) -> Result<Self> {
        let stored = Stored::read(player.host.connection()?, window)?;
        let violations = player.violations()?;
        let outside = &player.world.outside;
        Ok(Self {
            tick: player.world.tick,
            settings: player.settings.clone(),
            actors: player.world.actors.clone(),
            overspend: overspend(outside, &stored),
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
