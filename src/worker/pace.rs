//! Whether to claim, given how attempts have ended. No clock or database in here.
//!
//! Runs count different tasks, so that one poison task neither stops nor slows the worker.

use std::collections::BTreeSet;

use super::{Cause, Ended, Outcome, Shortfall, Stopped, ticks};
use crate::{ErrorClass, LONGEST_WAIT, Settings};

#[derive(Clone, Debug)]
pub(super) struct Pace {
    pub halted: Option<Stopped>,
    pub shortfall: Option<Shortfall>,
    /// From the latest `retry_after`.
    resume_at: u64,
    unknown: Run,
    /// Once this run is complete, the fault is taken to lie outside the tasks. They go out one
    /// at a time and ever further apart, or an outage would use up the attempts of them all.
    transient: Run,
    probe_at: u64,
    probe_gap: u64,
    first_gap: u64,
    longest_gap: u64,
}

#[derive(Clone, Debug)]
struct Run {
    tasks: BTreeSet<String>,
    length: usize,
}

impl Run {
    fn is_complete(&self) -> bool {
        self.length > 0 && self.tasks.len() >= self.length
    }

    /// Says whether this task completed the run.
    fn add(&mut self, id: &str) -> bool {
        self.tasks.len() < self.length && self.tasks.insert(id.into()) && self.is_complete()
    }
}

impl Pace {
    pub fn new(settings: &Settings, max_unknown: usize) -> Self {
        let run = |length| Run { tasks: BTreeSet::new(), length };
        let mut pace = Self {
            halted: None,
            shortfall: None,
            resume_at: 0,
            unknown: run(max_unknown),
            transient: run(0),
            probe_at: 0,
            probe_gap: 0,
            first_gap: 0,
            longest_gap: 0,
        };
        pace.follow(settings);
        pace
    }

    pub fn follow(&mut self, settings: &Settings) {
        self.transient.length = usize::try_from(settings.breaker.threshold).unwrap_or(usize::MAX);
        self.longest_gap = settings.policy.backoff_cap.unwrap_or(LONGEST_WAIT);
        self.first_gap = settings.policy.backoff_base.unwrap_or(0).min(self.longest_gap);
    }

    pub fn paused_until(&self) -> u64 {
        self.resume_at.max(if self.transient.is_complete() { self.probe_at } else { 0 })
    }

    pub fn may_claim(&self, now: u64) -> bool {
        self.halted.is_none() && self.shortfall.is_none() && now >= self.paused_until()
    }

    pub fn launched(&mut self, now: u64) {
        if self.transient.is_complete() {
            self.probe_gap = (self.probe_gap * 2).min(self.longest_gap);
            self.probe_at = now + self.probe_gap;
        }
    }

    /// `cause` is why the attempt was told to stop, if it was.
    pub fn ended(&mut self, ended: &Ended, cause: Option<Cause>, now: u64) {
        let (id, report) = (&ended.token.id, &ended.report);
        let mut doubt = report.fault.clone();
        match report.retry_after.map(ticks) {
            Some(wait) if wait > LONGEST_WAIT => doubt = Some("asked to wait over a day".into()),
            Some(wait) => self.resume_at = self.resume_at.max(now + wait),
            None => {}
        }
        match &report.outcome {
            // The worker's own doing, or a laptop's sleep, says nothing about the next task.
            Outcome::Failed(..) if cause.is_some_and(|cause| cause != Cause::Timeout) => return,
            Outcome::Done(_) | Outcome::Failed(ErrorClass::Permanent, _) => {
                self.transient.tasks.clear();
                if doubt.is_none() {
                    self.unknown.tasks.clear();
                }
            }
            Outcome::Failed(ErrorClass::Unknown, error) => doubt = Some(error.clone()),
            Outcome::Failed(ErrorClass::Transient, _) => {
                if self.transient.add(id) {
                    (self.probe_at, self.probe_gap) = (now + self.first_gap, self.first_gap);
                }
            }
            Outcome::Deferred => {}
            Outcome::Unfunded(shortfall) => self.shortfall = Some(shortfall.clone()),
            Outcome::Unrunnable(error) => {
                self.halted.get_or_insert(Stopped::Unrunnable { error: error.clone() });
            }
        }
        if let Some(last_error) = doubt
            && self.unknown.add(id)
        {
            self.halted.get_or_insert(Stopped::UnknownOutcomes { last_error });
        }
    }
}
