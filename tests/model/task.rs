//! The model of one task, and the six rules that end an attempt.

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub const DAY: u64 = 86_400_000;

#[derive(Default)]
pub struct Task {
    pub id: String,
    pub tenant: String,
    pub payload: String,
    /// The policy as given to `admit`.
    pub given: Value,
    /// The given policy, with the queue's defaults filled in.
    pub policy: Value,
    pub state: &'static str,
    pub reason: Option<&'static str>,
    pub generation: u64,
    pub attempts: u64,
    /// Every attempt that has started, as `inspect` shows it. No run here outgrows the bound.
    pub history: Vec<Value>,
    pub calls_used: u64,
    pub admitted: u64,
    pub ever_claimed: bool,
    pub due: u64,
    /// Whether it is known to be due, which gives its tenant a place in the line.
    pub in_line: bool,
    pub deadline: Option<u64>,
    pub lease: u64,
    pub terms: Terms,
    pub error: Value,
    pub effect: bool,
    pub result: Value,
    pub checkpoints: BTreeMap<String, String>,
    pub window_start: Option<u64>,
    pub counted_as_unsettled: bool,
    pub purged: bool,
}

/// What holds for one attempt.
#[derive(Default)]
pub struct Terms {
    pub lease: u64,
    pub timeout_at: Option<u64>,
    pub idempotent: bool,
}

/// How an attempt ended without a resolve.
#[derive(Default)]
pub struct Ending {
    pub permanent: bool,
    pub may_repeat_an_effect: bool,
    pub uses_an_attempt: bool,
    pub wait_asked: u64,
    pub next_start: u64,
}

impl Task {
    pub fn is_running(&self) -> bool {
        matches!(self.state, "inflight" | "cancel_requested")
    }

    pub fn holds_capacity(&self) -> bool {
        self.is_running() || matches!(self.state, "queued" | "quarantined")
    }

    pub fn is_held(&self, now: u64) -> bool {
        self.is_running() && self.lease > now
    }

    pub fn next_due(&self) -> Option<u64> {
        if self.state == "queued" {
            Some(self.due)
        } else {
            self.is_running().then_some(self.lease)
        }
    }

    pub fn misses_deadline(&self, start: u64) -> bool {
        self.deadline.is_some_and(|deadline| start >= deadline)
    }

    pub fn renew_lease(&mut self, now: u64) {
        let bounds = [self.terms.timeout_at, self.deadline];
        self.lease = bounds.into_iter().flatten().fold(now + self.terms.lease, u64::min);
    }

    pub fn backoff(&self) -> u64 {
        let [base, cap] = ["backoff_base", "backoff_cap"].map(|key| self.policy[key].as_u64());
        let (base, cap) = (base.unwrap(), cap.unwrap());
        (1..self.attempts).fold(base.min(cap), |wait, _| (wait * 2).min(cap))
    }

    pub fn next_state(&self, ending: &Ending) -> (&'static str, Option<&'static str>) {
        let used = self.attempts - u64::from(!ending.uses_an_attempt);
        let used_up = self.policy["max_attempts"].as_u64().is_some_and(|max| used >= max);
        if self.state == "cancel_requested" {
            ("cancelled", None)
        } else if ending.permanent {
            ("failed", None)
        } else if ending.may_repeat_an_effect && !self.terms.idempotent {
            ("quarantined", Some("unknown_outcome"))
        } else if self.misses_deadline(ending.next_start) {
            ("expired", None)
        } else if used_up {
            ("quarantined", Some("attempts_exhausted"))
        } else if ending.wait_asked > DAY {
            ("quarantined", Some("wait_too_long"))
        } else {
            ("queued", None)
        }
    }

    pub fn redrive(&mut self) {
        (self.state, self.reason) = ("queued", None);
        (self.attempts, self.calls_used, self.due) = (0, 0, 0);
        self.generation += 1;
        self.in_line = true;
        (self.window_start, self.counted_as_unsettled) = (None, false);
    }

    pub fn start_attempt(&mut self, now: u64) {
        self.history.push(json!({
            "attempt": self.history.len() + 1, "generation": self.generation, "started_at": now,
            "ended_at": null, "ending": null, "output": null, "is_answer": false,
        }));
    }

    pub fn close_attempt(&mut self, ending: &str, at: u64) {
        let attempt = self.history.last_mut().unwrap();
        (attempt["ending"], attempt["ended_at"]) = (ending.into(), at.into());
    }

    pub fn close_lapsed_attempt(&mut self) {
        let timed_out = self.terms.timeout_at == Some(self.lease);
        self.close_attempt(if timed_out { "timed_out" } else { "lapsed" }, self.lease);
    }
}
