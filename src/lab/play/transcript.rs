//! A whole script from start to end, and what it gathers on the way.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::allowance::OutputLimit;
use super::event::Event;
use super::player::Player;
use crate::command::Command;
use crate::lab::host::Host;
use crate::lab::script::{Script, Step};
use crate::read::Violation;
use crate::{Error, Result, Settings};

#[derive(Clone, Debug)]
pub struct Transcript {
    /// As the queue reported them.
    pub settings: Settings,
    /// One for each step.
    pub events: Vec<Event>,
    /// What the script's `keep` lines gathered.
    pub kept: Value,
    /// The first broken invariant, and how many steps had run. Only an audited run looks for one.
    pub violation: Option<(usize, Violation)>,
}

impl<H: Host> Player<H> {
    /// Plays all of `script`. Its races really race, if the host can do that.
    pub fn run(script: &Script, host: H) -> Result<Transcript> {
        Self::new(script, host)?.play_all(script, false)
    }

    /// The same, checking every invariant after every step.
    pub fn run_audited(script: &Script, host: H) -> Result<Transcript> {
        Self::new(script, host)?.play_all(script, true)
    }

    fn play_all(mut self, script: &Script, audited: bool) -> Result<Transcript> {
        let mut run = Transcript {
            settings: self.settings.clone(),
            events: Vec::new(),
            kept: Value::Null,
            violation: None,
        };
        let (mut replies, mut kept) = (OutputLimit::for_replies(), OutputLimit::for_kept_facts());
        for steps in script.steps.chunk_by(Step::races) {
            let last = &steps[steps.len() - 1];
            let at_line =
                |error: Error| Error::new(error.code, format!("line {}: {error}", last.line));
            let events = match steps {
                [step] => self.play(step).map(|event| vec![event]),
                _ => self.race(steps),
            };
            let events = events.map_err(at_line)?;
            for event in &events {
                replies.spend(&event.outcome.facts()).map_err(at_line)?;
            }
            if !last.keep.is_empty() {
                let facts = self.facts(&events)?;
                last.keep
                    .iter()
                    .try_for_each(|keep| keep.apply(&facts, &mut run.kept, &mut kept))
                    .map_err(at_line)?;
            }
            run.events.extend(events);
            if audited && run.violation.is_none() {
                run.violation =
                    self.violations()?.into_iter().next().map(|first| (run.events.len(), first));
            }
        }
        Ok(run)
    }

    /// The last outcome's fields, a snapshot and its fields, and a tally of a race.
    fn facts(&mut self, events: &[Event]) -> Result<Value> {
        let mut snapshot = self
            .host
            .look(Command::Snapshot {})?
            .to_json()
            .as_object()
            .cloned()
            .unwrap_or_default();
        snapshot.shift_remove("status");
        let mut status_counts = BTreeMap::<String, usize>::new();
        for status in events.iter().filter_map(|event| event.outcome.status()) {
            *status_counts.entry(status).or_default() += 1;
        }
        let mut facts = events[events.len() - 1].outcome.facts();
        facts["processes"] = events.len().into();
        facts["status_counts"] = json!(status_counts);
        facts["snapshot"] = snapshot.clone().into();
        snapshot.into_iter().for_each(|(field, value)| facts[field] = value);
        Ok(facts)
    }
}
