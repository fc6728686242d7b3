//! Compares a learner's guard with the real one: first in every order of an exercise's own moves,
//! and then in seeded random runs, which reach the limits, names and histories that those miss.

use super::random_run::RandomRun;
use super::ruling::{Exhibit, Ruling};
use crate::Result;
use crate::lab::content::Blank;
use crate::lab::host::{Design, Simulator, failure};
use crate::lab::play::narration::deviations::of_wrong_guard;
use crate::lab::play::{Player, promise_of};
use crate::lab::script::{Script, Step};
use crate::lab::search::{Board, Divergence, Explore, Explorer, Position};
use crate::lab::wording::count;

const RANDOM_RUNS: u64 = 150;
const STEPS_IN_A_RUN: usize = 40;
/// The search of an arena stops here, since a user's own arena may have no end.
const MOST_STATES: usize = 5_000;

pub struct GuardTrial {
    guard: String,
    design: Design,
    /// The status that the real guard gives when it refuses.
    refusal: String,
    explorers: Vec<Explorer>,
    /// The commands that the exercise is about. Random runs choose them most often.
    verbs: Vec<&'static str>,
    board: Board,
    empty_queue: Position,
    runs: u64,
    /// The first random run in which the guard only blocked work.
    blocked: Option<Script>,
}

impl GuardTrial {
    pub fn new(blank: &Blank, guard: &str, design: Design) -> Result<Self> {
        let (mut explorers, mut verbs) = (Vec::new(), Vec::new());
        for (start, moves) in &blank.arenas {
            explorers.push(Explorer::new(start, moves, 0, &design)?);
            verbs.extend(
                format!("{start}\n{moves}").parse::<Script>()?.steps.iter().map(Step::verb),
            );
        }
        let board = Board::new(&RandomRun::cast()?, &design)?;
        let (refusal, empty_queue) = (blank.refusal.clone(), board.position());
        Ok(Self {
            guard: guard.into(),
            design,
            refusal,
            explorers,
            verbs,
            board,
            empty_queue,
            runs: 0,
            blocked: None,
        })
    }

    pub fn effort(&self) -> String {
        let states: usize = self.explorers.iter().map(|explorer| explorer.extent().states).sum();
        match self.runs {
            0 => format!("{states} states"),
            runs => format!("{states} states and {}", count(runs, "random run")),
        }
    }

    /// Expands one state or plays one random run. `Unsafe` is ruled at once, and any other ruling
    /// only at the end.
    pub fn turn(&mut self) -> Result<Option<(Ruling, Option<Exhibit>)>> {
        // The arenas go in order, so that an exercise can put its simplest case first.
        let is_open = |one: &Explorer| one.depth().is_some() && one.extent().states < MOST_STATES;
        let (ruling, script) = if let Some(at) = self.explorers.iter().position(is_open) {
            let broken = self.explorers[at].expand()?;
            let slipped = self.explorers[at]
                .divergences
                .iter()
                .find(|(way, _)| self.ruling_on(way) == Ruling::Unsafe);
            let Some(script) = broken.or(slipped.map(|(_, script)| script.clone())) else {
                return Ok(None);
            };
            (Ruling::Unsafe, script)
        } else if self.runs < RANDOM_RUNS {
            let Some(script) = self.play_random_run()? else { return Ok(None) };
            (Ruling::Unsafe, self.shrink(script, Ruling::Unsafe)?)
        } else {
            let divergences = self.explorers.iter().flat_map(|explorer| &explorer.divergences);
            // Prefer a different reply to different rows: it is easier for a learner to see.
            let simplest =
                divergences.min_by_key(|(way, script)| (way.own == way.real, script.steps.len()));
            match (simplest.map(|(_, script)| script.clone()), self.blocked.take()) {
                (Some(script), _) => (Ruling::Blocking, script),
                (_, Some(script)) => (Ruling::Blocking, self.shrink(script, Ruling::Blocking)?),
                _ => return Ok(Some((Ruling::Right, None))),
            }
        };
        Ok(Some((ruling, Some(self.exhibit(ruling, script)?))))
    }

    fn ruling_on(&self, Divergence { own, real }: &Divergence) -> Ruling {
        let lets_through = own != real && (*real == self.refusal || own == "error");
        if lets_through { Ruling::Unsafe } else { Ruling::Blocking }
    }

    /// Makes one step, and rules on it. `has_diverged` says whether an earlier step has differed.
    fn rule_on(&mut self, step: &Step, has_diverged: &mut bool) -> Result<Ruling> {
        let start = self.board.position();
        let outcome = self.board.make(&step.action, step.tick)?;
        let divergence = self.board.divergence(&start, &step.action, &outcome)?;
        *has_diverged |= divergence.is_some();
        if *has_diverged && self.board.violation()?.is_some() {
            return Ok(Ruling::Unsafe);
        }
        Ok(divergence.map_or(Ruling::Right, |way| self.ruling_on(&way)))
    }

    /// Plays the next random run, and returns it if it is unsafe.
    fn play_random_run(&mut self) -> Result<Option<Script>> {
        self.runs += 1;
        self.board.go_to(&self.empty_queue);
        let (mut run, mut has_diverged) =
            (RandomRun::new(self.runs, &self.verbs, &self.guard)?, false);
        for _ in 0..STEPS_IN_A_RUN {
            let step = run.next_step(&mut self.board)?;
            match self.rule_on(&step, &mut has_diverged)? {
                Ruling::Unsafe => return Ok(Some(run.script)),
                Ruling::Blocking if self.blocked.is_none() => {
                    self.blocked = Some(run.script.clone())
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// Drops each step and each field of a random run that its ruling does not need.
    fn shrink(&mut self, mut script: Script, ruling: Ruling) -> Result<Script> {
        for size in [8, 4, 2, 1, 1] {
            let mut end = script.steps.len();
            while end > 1 {
                let mut shorter = script.steps.clone();
                // The first step gives the queue its settings.
                shorter.drain(end.saturating_sub(size).max(1)..end);
                if let Some(length) = self.steps_until(ruling, &shorter)? {
                    shorter.truncate(length);
                    script.steps = shorter;
                }
                end = end.saturating_sub(size).min(script.steps.len());
            }
        }
        for at in 0..script.steps.len() {
            // From the last word to the first, so that dropping one does not move the others.
            for word in (2..script.steps[at].text.split(' ').count()).rev() {
                let Some(simpler) = RandomRun::simplified(&script.steps[at], word) else {
                    continue;
                };
                let mut steps = script.steps.clone();
                steps[at] = simpler;
                if self.steps_until(ruling, &steps)? == Some(steps.len()) {
                    script.steps = steps;
                }
            }
        }
        RandomRun::with_settings_first(&script)
    }

    fn steps_until(&mut self, ruling: Ruling, steps: &[Step]) -> Result<Option<usize>> {
        self.board.go_to(&self.empty_queue);
        let mut has_diverged = false;
        for (length, step) in (1..).zip(steps) {
            if self.rule_on(step, &mut has_diverged)? == ruling {
                return Ok(Some(length));
            }
        }
        Ok(None)
    }

    /// Describes a run from its replay on the simulator, as the page will show it.
    fn exhibit(&self, ruling: Ruling, mut script: Script) -> Result<Exhibit> {
        script.dismiss_idle_actors();
        let run = Player::run_audited(&script, Simulator::new(self.design.clone()))?;
        let wrong = script.steps.iter().zip(&run.events).rev().find_map(|(step, event)| {
            let opening = format!("At tick {}, `{:.80}`", step.tick, step.text);
            Some(of_wrong_guard(&opening, &event.outcome.status()?, event.deviation.as_ref()?))
        });
        let wrong = wrong.ok_or_else(|| {
            failure("the judge found a difference that its replay does not show".into())
        })?;
        let broken = run.violation.map(|(_, broken)| {
            format!(" That breaks the rule “{}”: {}.", promise_of(&broken.invariant), broken.detail)
        });
        Ok(Exhibit {
            ruling,
            detail: wrong + &broken.unwrap_or_default(),
            script: script.to_string(),
        })
    }
}
