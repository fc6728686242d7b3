//! A run that does harm. It is described from a replay on the simulator, and never by the search.

use serde::Serialize;

use crate::Result;
use crate::lab::host::{Design, Simulator};
use crate::lab::play::{Player, promise_of};
use crate::lab::script::Script;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Counterexample {
    /// The broken invariant's name, or `work_once` if a service did some work twice.
    pub invariant: String,
    pub detail: String,
    /// Whole sentences that say what went wrong.
    pub summary: String,
    pub script: String,
}

impl Counterexample {
    /// Plays `script`, and describes its first harm if it does any. Later steps are dropped.
    pub fn of(script: &Script, design: &Design) -> Result<Option<Self>> {
        let run = Player::run_audited(script, Simulator::new(design.clone()))?;
        let repeat = (1..)
            .zip(&run.events)
            .find_map(|(steps, event)| Some((steps, event.duplicate.as_ref()?)));
        let mut script = script.clone();
        let (steps, invariant, detail, summary) = match (run.violation, repeat) {
            (Some((steps, broken)), _)
                if repeat.is_none_or(|(repeat_at, _)| steps <= repeat_at) =>
            {
                let summary = format!(
                    "This run breaks the rule “{}”: {}.",
                    promise_of(&broken.invariant),
                    broken.detail
                );
                (steps, broken.invariant, broken.detail, summary)
            }
            (_, Some((steps, repeat))) => {
                script.promises_once = true;
                let detail = format!("{} {}", repeat.headline, repeat.cause);
                (steps, "work_once".into(), detail.clone(), detail)
            }
            _ => return Ok(None),
        };
        script.steps.truncate(steps);
        Ok(Some(Self { invariant, detail, summary, script: script.to_string() }))
    }

    /// Like [`Self::of`], but without the steps and the actors that the harm does not need.
    pub fn trimmed(mut script: Script, design: &Design) -> Result<Option<Self>> {
        let Some(whole) = Self::of(&script, design)? else { return Ok(None) };
        for index in (0..script.steps.len()).rev() {
            let mut shorter = script.clone();
            shorter.steps.remove(index);
            if Self::of(&shorter, design)?.is_some_and(|same| same.invariant == whole.invariant) {
                script = shorter;
            }
        }
        script.dismiss_idle_actors();
        Self::of(&script, design)
    }
}
