//! Finds the shortest failure of a design, by trying every order of moves within each arena.
//!
//! The search runs the real SQL. It knows nothing about the design: it only makes moves, and checks
//! the invariants.

mod arenas;
mod divergence;
mod explorer;
mod savepoint_host;

pub use arenas::ARENAS;
pub use arenas::Arena;
pub use divergence::Divergence;
pub use explorer::Explorer;
use serde::Serialize;

use super::host::{Design, Simulator};
use super::play::Player;
use super::script::Script;
use crate::Result;
use crate::read::Violation;

pub struct Search {
    design: Design,
    arenas: Vec<Arena>,
    explorers: Vec<Explorer>,
    found: Option<Counterexample>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Counterexample {
    pub invariant: String,
    pub detail: String,
    pub script: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Progress {
    pub states: usize,
    pub transitions: usize,
    pub violation: Option<Counterexample>,
    /// Whether a failure was found, or every arena is exhausted.
    pub finished: bool,
    /// All runs of this many moves have been tried.
    pub depth: Option<usize>,
    pub arenas: Vec<ArenaProgress>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct ArenaProgress {
    pub arena: Arena,
    pub states: usize,
    pub exhausted: bool,
    /// The outcomes in the arena's `sometimes` that no run has reached.
    pub not_reached: Vec<&'static str>,
}

impl Search {
    pub fn new(design: Design, arenas: &[Arena]) -> Result<Self> {
        let explorer = |arena: &Arena| {
            let mut explorer = Explorer::new(arena.start, arena.moves, arena.faults, &design)?;
            explorer.not_yet_reached = arena.sometimes.to_vec();
            Ok(explorer)
        };
        let explorers = arenas.iter().map(explorer).collect::<Result<_>>()?;
        Ok(Self { design, arenas: arenas.to_vec(), explorers, found: None })
    }

    /// Expands up to `states` more states, so that a caller can show progress or stop.
    pub fn advance(&mut self, states: usize) -> Result<Progress> {
        for _ in 0..states {
            // Expand the shallowest arena, so that the shortest failure is found first.
            let open = self.explorers.iter_mut().filter(|explorer| explorer.depth().is_some());
            let next =
                open.min_by_key(|explorer| explorer.depth()).filter(|_| self.found.is_none());
            let Some(shallowest) = next else { break };
            if let Some((script, violation)) = shallowest.expand()? {
                self.found = Some(trimmed(script, violation, &self.design)?);
            }
        }
        Ok(self.progress())
    }

    pub fn finish(mut self) -> Result<Progress> {
        self.advance(usize::MAX)
    }

    fn progress(&self) -> Progress {
        let depth = self.explorers.iter().filter_map(Explorer::depth).min();
        let arena = |(&arena, explorer): (&Arena, &Explorer)| ArenaProgress {
            arena,
            states: explorer.states(),
            exhausted: explorer.depth().is_none(),
            not_reached: explorer.not_yet_reached.clone(),
        };
        Progress {
            states: self.explorers.iter().map(Explorer::states).sum(),
            transitions: self.explorers.iter().map(|explorer| explorer.transitions).sum(),
            violation: self.found.clone(),
            finished: self.found.is_some() || depth.is_none(),
            depth,
            arenas: self.arenas.iter().zip(&self.explorers).map(arena).collect(),
        }
    }
}

/// Drops the steps of the arena's start, and the actors, that the failure does not need.
fn trimmed(
    mut script: Script,
    mut violation: Violation,
    design: &Design,
) -> Result<Counterexample> {
    for index in (0..script.steps.len()).rev() {
        let mut shorter = script.clone();
        shorter.steps.remove(index);
        let run = Player::run_audited(&shorter, Simulator::new(design.clone()))?;
        if let Some((_, same)) =
            run.violation.filter(|(_, found)| found.invariant == violation.invariant)
        {
            (script, violation) = (shorter, same);
        }
    }
    script.dismiss_idle_actors();
    Ok(Counterexample {
        invariant: violation.invariant,
        detail: violation.detail,
        script: script.to_string(),
    })
}
