//! The judge of exercises. It rules on what an answer does, never on how the answer is written.

mod error_table;
mod ruling;
mod table_run;

pub use ruling::Exhibit;
pub use ruling::Ruling;
use serde::Serialize;

use super::content::{Exercise, Form};
use super::host::Design;
use super::play::promises;
use super::script::Script;
use super::search::{Divergence, Explorer};
use crate::Result;
use crate::read::Violation;
use error_table::Table;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Judgement {
    /// The ruling, or `None` until the judge has finished.
    pub ruling: Option<Ruling>,
    /// How much the judge has tried, such as "120 states".
    pub effort: String,
    /// The runs that show the ruling, worst first.
    pub findings: Vec<Exhibit>,
    /// The name of the design that the findings' scripts run on.
    pub design: String,
}

pub struct Judge {
    /// One explorer for each arena of a guard exercise. A table exercise needs none.
    explorers: Vec<Explorer>,
    refusal: String,
    judgement: Judgement,
}

impl Judge {
    /// Starts judging. Fails, with a message for the learner, if `answer` cannot run at all.
    pub fn new(exercise: &Exercise, answer: &str) -> Result<Self> {
        let Form::Guard(blank) = &exercise.form else {
            let (runs, findings) = table_run::of(&answer.parse::<Table>()?)?;
            let (ruling, effort) =
                (findings.first().map(|worst| worst.ruling), format!("{runs} runs"));
            let judgement = Judgement { ruling, effort, findings, design: "real".into() };
            return Ok(Self { explorers: Vec::new(), refusal: String::new(), judgement });
        };
        let design: Design = exercise.design_with(answer)?;
        let explorer = |(start, moves): &(String, String)| {
            Explorer::new(start, moves, 0, &design).map(Explorer::beside_the_real_design)
        };
        Ok(Self {
            explorers: blank.arenas.iter().map(explorer).collect::<Result<_>>()?,
            refusal: blank.refusal.clone(),
            judgement: Judgement {
                ruling: None,
                effort: String::new(),
                findings: Vec::new(),
                design: format!("{}:{answer}", exercise.name),
            },
        })
    }

    /// Searches up to `states` more states, so that a caller can show progress or stop. Fails if
    /// the guard's SQL fails as it runs.
    pub fn advance(&mut self, states: usize) -> Result<&Judgement> {
        for _ in 0..states {
            if self.judgement.ruling.is_some() {
                break;
            }
            self.judgement.ruling = self.expand()?;
            let states: usize = self.explorers.iter().map(Explorer::states).sum();
            self.judgement.effort = format!("{states} states");
        }
        Ok(&self.judgement)
    }

    /// Expands one state. `Unsafe` is ruled at once, but `Blocking` only after the whole search.
    fn expand(&mut self) -> Result<Option<Ruling>> {
        // Search the arenas in order, so that an exercise can put its simplest case first.
        let Some(explorer) = self.explorers.iter_mut().find(|one| one.depth().is_some()) else {
            let divergences = self.explorers.iter().flat_map(Explorer::divergences);
            // Prefer a different reply to different rows: it is easier for a learner to see.
            let simplest =
                divergences.min_by_key(|way| (way.own == way.real, way.script.steps.len()));
            return Ok(Some(match simplest.cloned() {
                Some(way) => self.find(Ruling::Blocking, way.describe(), way.script),
                None => Ruling::Right,
            }));
        };
        let broken = explorer.expand()?.map(|(script, violation)| (in_words(&violation), script));
        let lets_through = |way: &&Divergence| {
            way.own != way.real && (way.real == self.refusal || way.own == "error")
        };
        let slipped = explorer.divergences().iter().find(lets_through);
        let harm = broken.or(slipped.map(|way| (way.describe(), way.script.clone())));
        Ok(harm.map(|(detail, script)| self.find(Ruling::Unsafe, detail, script)))
    }

    fn find(&mut self, ruling: Ruling, detail: String, mut script: Script) -> Ruling {
        script.dismiss_idle_actors();
        self.judgement.findings.push(Exhibit { ruling, detail, script: script.to_string() });
        ruling
    }
}

/// Describes a violation with the promise that it breaks, since its detail is often only numbers.
fn in_words(Violation { invariant, detail }: &Violation) -> String {
    let broken: String =
        promises().filter(|(name, _)| name == invariant).map(|each| each.1).collect();
    format!("It breaks “{broken}”: {detail}")
}
