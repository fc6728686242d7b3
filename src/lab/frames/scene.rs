//! The state of a run at one moment, cut down to what the stage has room for.

use serde::Serialize;

use super::harm;
use super::overview::StepSummary;
use crate::lab::host::{Simulator, Stored, Window};
use crate::lab::play::{Actor, Duplicate, Outside, Player, Receipt};
use crate::lab::script::Service;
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
            harm: harm::find(outside, &stored, played),
            stored,
            outside: outside.services.iter().map(|one| ServiceLog::of(one, outside)).collect(),
            duplicates: outside.duplicates().take(RECENT).collect(),
            violations,
        })
    }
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
