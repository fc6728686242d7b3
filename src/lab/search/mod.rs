//! Finds the shortest run that does harm, by trying every order of moves.
//!
//! The moves come from the built-in [arenas](ARENAS), from a challenge, or from a user's own script.
//! The search runs the real SQL. It knows nothing about the design: it only makes moves, and checks
//! the invariants.

mod arenas;
mod board;
mod counterexample;
mod explorer;
mod graph;
mod savepoints;
mod story;
mod tree;

pub use arenas::{ARENAS, Arena};
pub(crate) use board::{Board, Divergence, Position};
pub use counterexample::Counterexample;
pub(crate) use explorer::Explorer;
use serde::Serialize;

use super::content::Challenge;
use super::host::{Design, Fault, failure};
use super::script::{Action, ActorAction, Script};
use super::wording::count;
use crate::Result;
use story::Story;

/// A search stops at either of these limits, which keep its memory under about 300 MB.
const MOST_STATES: usize = 500_000;
const MOST_LOAD: usize = 600_000;

/// A breadth-first search of one set of moves.
pub(crate) trait Explore {
    fn extent(&self) -> Extent;

    /// Returns the depth of the next state to expand, or `None` once there is none.
    fn depth(&self) -> Option<usize>;

    /// Tries every move from the next state. Returns a run that does harm, if one does.
    fn expand(&mut self) -> Result<Option<Script>>;
}

pub(crate) struct Extent {
    pub states: usize,
    pub transitions: usize,
    pub depth: Option<usize>,
    /// The number of actors, tasks and requests in all the states that wait to be expanded.
    pub load: usize,
    pub not_reached: Vec<&'static str>,
}

pub struct Search {
    design: Design,
    explorers: Vec<Box<dyn Explore>>,
    /// The arena of each explorer. It is empty if the moves come from elsewhere.
    arenas: Vec<Arena>,
    coverage: Vec<String>,
    found: Option<Counterexample>,
    as_written: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Progress {
    pub states: usize,
    pub transitions: usize,
    pub violation: Option<Counterexample>,
    /// Whether the violation is in the user's script as it is written.
    pub as_written: bool,
    /// Whether the search is over: it found a failure, is exhausted, or has reached its limit.
    pub finished: bool,
    /// Whether every run within the bounds has been tried, and none fails.
    pub exhausted: bool,
    /// All runs of this many moves have been tried.
    pub depth: Option<usize>,
    /// The bounds of the search, in sentences.
    pub coverage: Vec<String>,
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
    fn with(design: &Design, explorers: Vec<Box<dyn Explore>>, coverage: Vec<String>) -> Self {
        Self {
            design: design.clone(),
            explorers,
            arenas: Vec::new(),
            coverage,
            found: None,
            as_written: false,
        }
    }

    /// Searches `arenas`, which are the same for every design.
    pub fn new(design: Design, arenas: &[Arena]) -> Result<Self> {
        let mut explorers: Vec<Box<dyn Explore>> = Vec::new();
        for arena in arenas {
            let mut explorer = Explorer::new(arena.start, arena.moves, arena.faults, &design)?;
            explorer.not_yet_reached = arena.sometimes.to_vec();
            explorers.push(Box::new(explorer));
        }
        let coverage = format!(
            "Moves: the search tries every order of moves in {}. It checks only the queue's invariants.",
            count(arenas.len(), "built-in arena")
        );
        Ok(Self { arenas: arenas.into(), ..Self::with(&design, explorers, vec![coverage]) })
    }

    /// Searches from a challenge's own start, with the kinds of move that its solution uses.
    pub fn of_challenge(Challenge { start, solution, design, .. }: &Challenge) -> Result<Self> {
        let given = start.parse::<Script>()?.steps.len();
        let script: Script = format!("{start}\n{solution}").parse()?;
        let (mut moves, mut faults) = (Vec::new(), 0);
        for step in &script.steps[given..] {
            let is_fault = match &step.action {
                Action::Act { does: ActorAction::Command { fault, .. }, .. } => {
                    matches!(fault, Some(Fault::Crash(_)))
                }
                _ => matches!(step.verb(), "die" | "power_cut"),
            };
            faults += u8::from(is_fault && faults < u8::MAX - 1);
            let is_implied = matches!(step.verb(), "wait" | "resume" | "die" | "pause" | "wake");
            let lines = [
                (step.tick > 0).then(|| format!("@{}", step.tick)),
                (!is_implied).then(|| step.text.clone()),
            ];
            for line in lines.into_iter().flatten() {
                if !moves.contains(&line) {
                    moves.push(line);
                }
            }
        }
        let explorer = Explorer::new(start, &moves.join("\n"), faults, design)?;
        let coverage = format!(
            "Moves: from the challenge's start, the search tries `{}` in any order, with up to {}.",
            moves.join("`, `"),
            count(faults, "fault")
        );
        Ok(Self::with(design, vec![Box::new(explorer)], vec![coverage]))
    }

    /// Searches a user's script: first as it is written, and then as one program for each actor.
    pub fn of_script(script: &Script, design: &Design) -> Result<Self> {
        let parts = script.parts();
        let mut search = Self::with(design, Vec::new(), story::coverage(&parts));
        search.found = Counterexample::of(script, design)?;
        search.as_written = search.found.is_some();
        for part in parts.iter().filter(|_| !search.as_written) {
            search.explorers.push(Box::new(Story::new(part, design)?));
        }
        Ok(search)
    }

    /// Expands up to `states` more states, so that a caller can show progress or stop.
    pub fn advance(&mut self, states: usize) -> Result<Progress> {
        for turn in 0..states {
            if self.found.is_some() || turn % 64 == 0 && self.is_at_its_limit() {
                break;
            }
            // Expand the shallowest explorer, so that the shortest failure is found first.
            let open = self.explorers.iter_mut().filter(|explorer| explorer.depth().is_some());
            let Some(shallowest) = open.min_by_key(|explorer| explorer.depth()) else { break };
            if let Some(script) = shallowest.expand()? {
                let replayed = match self.arenas[..] {
                    [] => Counterexample::of(&script, &self.design)?,
                    _ => Counterexample::trimmed(script, &self.design)?,
                };
                let unconfirmed =
                    || failure("the search found a failure that its replay does not show".into());
                self.found = Some(replayed.ok_or_else(unconfirmed)?);
            }
        }
        Ok(self.progress())
    }

    pub fn finish(mut self) -> Result<Progress> {
        self.advance(usize::MAX)
    }

    fn is_at_its_limit(&self) -> bool {
        let extents = self.explorers.iter().map(|explorer| explorer.extent());
        let (states, load) =
            extents.fold((0, 0), |(states, load), one| (states + one.states, load + one.load));
        states > MOST_STATES || load > MOST_LOAD
    }

    fn progress(&self) -> Progress {
        let extents: Vec<_> = self.explorers.iter().map(|explorer| explorer.extent()).collect();
        let depth = extents.iter().filter_map(|extent| extent.depth).min();
        let arena = |(&arena, extent): (&Arena, &Extent)| ArenaProgress {
            arena,
            states: extent.states,
            exhausted: extent.depth.is_none(),
            not_reached: extent.not_reached.clone(),
        };
        Progress {
            states: extents.iter().map(|extent| extent.states).sum(),
            transitions: extents.iter().map(|extent| extent.transitions).sum(),
            violation: self.found.clone(),
            as_written: self.as_written,
            finished: self.found.is_some() || depth.is_none() || self.is_at_its_limit(),
            exhausted: self.found.is_none() && depth.is_none(),
            depth,
            coverage: self.coverage.clone(),
            arenas: self.arenas.iter().zip(&extents).map(arena).collect(),
        }
    }
}
