//! The model of the queue. It scans where the engine has indexes, and sums where it has counters.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::ledger::{Breaker, Call};
use crate::task::{Ending, Task, Terms};

#[derive(Default)]
pub struct Model {
    /// The `init` command with every setting that the model needs, updated by each `configure`.
    pub init: Value,
    pub now: u64,
    /// In admission order.
    pub tasks: Vec<Task>,
    pub calls: Vec<Call>,
    pub funds: BTreeMap<String, u64>,
    pub breakers: BTreeMap<String, Breaker>,
    /// The tenants that have a task due, the next first.
    pub line: Vec<String>,
}

pub fn status(status: &str) -> Value {
    json!({ "status": status })
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// The fields of `above`, and those of `below` that it lacks.
pub fn over(above: &Value, mut below: Value) -> Value {
    for (key, value) in above.as_object().into_iter().flatten() {
        below[key] = value.clone();
    }
    below
}

impl Model {
    pub fn new(init: &Value) -> Self {
        Self { init: init.clone(), ..Self::default() }
    }

    pub fn apply(&mut self, command: &Value) -> Value {
        let before = self.now;
        match command["tick"].as_u64() {
            Some(tick) if tick < self.now => return status("error"),
            tick => self.now = tick.unwrap_or(self.now),
        }
        let known = self.tasks.iter().position(|task| task.id == command["id"] && !task.purged);
        let current = known.filter(|&at| self.tasks[at].generation == command["generation"]);
        let held = current.filter(|&at| self.tasks[at].is_held(self.now));
        let parked = current.filter(|&at| self.tasks[at].state == "quarantined");
        let failed = current.filter(|&at| self.tasks[at].state == "failed");
        let reply = match command["op"].as_str().unwrap() {
            _ if ["result", "error", "output"]
                .iter()
                .any(|text| self.is_too_long(&command[text])) =>
            {
                Some(status("error"))
            }
            "configure" => Some(self.configure(command)),
            "purge" => Some(self.purge()),
            "admit" => Some(self.admit(known, command)),
            "claim" => Some(self.claim(command)),
            "resolve" => held.map(|at| self.resolve(at, command)),
            "heartbeat" => held.map(|at| self.heartbeat(at)),
            "fail" | "defer" => held.map(|at| self.fail_or_defer(at, command)),
            "checkpoint" => held.map(|at| self.checkpoint(at, command)),
            "reserve" => held.map(|at| self.reserve(at, command)),
            "dispatch" => held.map(|at| self.dispatch(at, command)),
            "release" => Some(self.release(command)),
            "settle" => Some(self.settle(command)),
            "cancel" => Some(known.map_or(status("not_found"), |at| self.cancel(at))),
            "cancel_unstarted" => Some(self.cancel_unstarted(known)),
            "reconcile" => parked.map(|at| self.reconcile(at, command)),
            "redrive" => parked.or(failed).map(|at| self.redrive(at)),
            "redrive_failed" => Some(self.redrive_failed()),
            "keep_evidence" => Some(self.keep_evidence(known, command)),
            "correct_estimates" => Some(self.correct_estimates(command)),
            "redrive_all" => {
                let reason = command["reason"].as_str();
                let parked = self.tasks.iter_mut().filter(|task| task.reason == reason);
                Some(json!({ "status": "redriven", "count": parked.map(Task::redrive).count() }))
            }
            "fund" => {
                self.funds.insert(text(&command["account"]), number(&command["limit"]));
                Some(status("funded"))
            }
            _ => Some(self.read(known, command)),
        };
        if reply == Some(status("error")) {
            self.now = before;
        }
        self.start_replay_windows();
        self.update_line();
        reply.unwrap_or_else(|| {
            let current = known.map(|at| self.tasks[at].generation);
            json!({ "status": "stale", "held": command["generation"], "current": current })
        })
    }

    fn is_too_long(&self, text: &Value) -> bool {
        text.as_str().is_some_and(|text| text.len() as u64 > self.limit("max_payload"))
    }

    pub fn limit(&self, name: &str) -> u64 {
        number(&self.init["limits"][name])
    }

    /// Slots and bytes, of one tenant or of all.
    pub fn usage(&self, tenant: Option<&str>) -> [u64; 2] {
        let holding = self.tasks.iter().filter(|task| task.holds_capacity());
        let holding = holding.filter(|task| tenant.is_none_or(|tenant| task.tenant == tenant));
        holding.fold([0, 0], |[slots, bytes], task| [slots + 1, bytes + task.payload.len() as u64])
    }

    fn is_full(&self, scope: &str, tenant: Option<&str>, size: u64) -> bool {
        let [slots, bytes] = self.usage(tenant);
        slots + 1 > self.limit(&format!("{scope}_slots"))
            || bytes + size > self.limit(&format!("{scope}_bytes"))
    }

    pub fn lack_of_room(&mut self, tenant: &str, size: u64) -> Option<Value> {
        if size > self.limit("max_payload") {
            return Some(status("oversize"));
        }
        for (scope, tenant) in [("global", None), ("tenant", Some(tenant))] {
            if self.is_full(scope, tenant, size) {
                self.apply_time(tenant);
            }
            if self.is_full(scope, tenant, size) {
                return Some(status(&format!("{scope}_full")));
            }
        }
        None
    }

    fn admit(&mut self, known: Option<usize>, command: &Value) -> Value {
        let (tenant, payload) = (text(&command["tenant"]), text(&command["payload"]));
        let (given, size) = (over(&command["policy"], json!({})), payload.len() as u64);
        if let Some(task) = known.map(|at| &self.tasks[at]) {
            let same = task.tenant == tenant && task.payload == payload && task.given == given;
            return status(if same { "replay" } else { "conflict" });
        }
        if let Some(refusal) = self.lack_of_room(&tenant, size) {
            return refusal;
        }
        let policy = over(&given, self.init["policy"].clone());
        let delay = policy["delay"].as_u64().unwrap_or(0);
        self.update_line();
        self.tasks.push(Task {
            id: text(&command["id"]),
            state: "queued",
            generation: self.first_generation(),
            admitted: self.now,
            due: self.now + delay,
            in_line: delay == 0,
            deadline: policy["deadline"].as_u64().map(|span| self.now + span),
            tenant,
            payload,
            given,
            policy,
            ..Task::default()
        });
        status("accepted")
    }

    /// Applies what the passing of time does to tasks, for one tenant or for all.
    fn apply_time(&mut self, tenant: Option<&str>) {
        for at in 0..self.tasks.len() {
            let task = &mut self.tasks[at];
            let is_late = task.misses_deadline(self.now);
            match task.state {
                _ if tenant.is_some_and(|tenant| task.tenant != tenant) => {}
                "queued" if is_late => task.state = "expired",
                "inflight" if is_late => self.lapse(at),
                "cancel_requested" if task.lease <= self.now => self.lapse(at),
                _ => {}
            }
        }
    }

    fn lapse(&mut self, at: usize) {
        self.tasks[at].close_lapsed_attempt();
        let task = &self.tasks[at];
        let timed_out = task.terms.timeout_at == Some(task.lease);
        let after_backoff = task.lease + if timed_out { task.backoff() } else { 0 };
        let next_start = after_backoff.max(self.now);
        self.end_attempt(at, Ending { uses_an_attempt: true, next_start, ..Ending::default() });
    }

    fn end_attempt(&mut self, at: usize, mut ending: Ending) {
        self.release_all_unused(at);
        let task = &mut self.tasks[at];
        ending.may_repeat_an_effect |= self.calls.iter().any(|call| {
            call.task == at && call.generation == task.generation && call.may_be_repeated()
        });
        (task.state, task.reason) = task.next_state(&ending);
        task.due = ending.next_start;
        task.in_line = task.due <= self.now;
        task.attempts -= u64::from(!ending.uses_an_attempt);
    }

    fn claim(&mut self, command: &Value) -> Value {
        self.apply_time(None);
        // A tenant whose last due task has just ended is out of the line before others wake.
        self.update_line();
        let now = self.now;
        self.notice_due_tasks();
        while let Some(at) = self.next_in_line() {
            if self.tasks[at].state == "inflight" {
                self.lapse(at);
            }
            if self.tasks[at].state == "queued" && self.tasks[at].due <= now {
                self.end_turn(at);
                let task = &mut self.tasks[at];
                let terms = over(command, over(&task.policy, self.init.clone()));
                task.terms = Terms {
                    lease: number(&terms["lease"]),
                    timeout_at: terms["timeout"].as_u64().map(|span| now + span),
                    idempotent: terms["idempotent"] == true,
                };
                task.state = "inflight";
                task.ever_claimed = true;
                task.generation += 1;
                task.attempts += 1;
                task.renew_lease(now);
                task.start_attempt(now);
                return json!({
                    "status": "claimed", "id": task.id, "generation": task.generation,
                    "tenant": task.tenant, "payload": task.payload, "lease": task.lease,
                    "attempt": task.history.len(), "checkpoints": task.checkpoints,
                    "timeout_at": task.terms.timeout_at, "deadline": task.deadline,
                });
            }
        }
        json!({ "status": "empty", "next_due": self.tasks.iter().filter_map(Task::next_due).min() })
    }

    fn resolve(&mut self, at: usize, command: &Value) -> Value {
        self.release_all_unused(at);
        let task = &mut self.tasks[at];
        task.effect = command["quarantine"] != true;
        task.close_attempt(if task.effect { "done" } else { "quarantined" }, self.now);
        if task.effect {
            task.result = command["result"].clone();
        }
        (task.state, task.reason) = match task.state {
            "cancel_requested" => ("cancelled", None),
            _ if task.effect => ("done", None),
            _ => ("quarantined", Some("requested")),
        };
        status(task.state)
    }

    fn heartbeat(&mut self, at: usize) -> Value {
        let task = &mut self.tasks[at];
        task.renew_lease(self.now);
        let status = if task.state == "inflight" { "extended" } else { "cancel_requested" };
        json!({ "status": status, "lease": task.lease })
    }

    fn fail_or_defer(&mut self, at: usize, command: &Value) -> Value {
        let (task, failed) = (&mut self.tasks[at], command["op"] == "fail");
        if command["error"].is_string() {
            task.error = command["error"].clone();
        }
        task.close_attempt(command["class"].as_str().unwrap_or("deferred"), self.now);
        let wait_asked = command["retry_after"].as_u64().or(command["after"].as_u64()).unwrap_or(0);
        let ending = Ending {
            permanent: command["class"] == "permanent",
            may_repeat_an_effect: command["class"] == "unknown",
            uses_an_attempt: failed,
            wait_asked,
            next_start: self.now + wait_asked.max(if failed { task.backoff() } else { 0 }),
        };
        self.end_attempt(at, ending);
        match &self.tasks[at] {
            Task { state: "queued", due, .. } => json!({ "status": "retry", "at": due }),
            Task { state, reason, .. } => json!({ "status": state, "reason": reason }),
        }
    }

    fn checkpoint(&mut self, at: usize, command: &Value) -> Value {
        let (step, value) = (text(&command["step"]), text(&command["value"]));
        status(match self.tasks[at].checkpoints.get(&step) {
            Some(saved) if *saved == value => "replay",
            Some(_) => "conflict",
            None if value.len() as u64 > self.limit("max_payload") => "oversize",
            None => {
                self.tasks[at].checkpoints.insert(step, value);
                let calls = self.calls.iter_mut().filter(|call| call.task == at);
                calls.for_each(|call| call.after_checkpoint = false);
                "saved"
            }
        })
    }

    fn cancel(&mut self, at: usize) -> Value {
        let task = &mut self.tasks[at];
        if !task.holds_capacity() {
            return json!({ "status": "finished", "state": task.state });
        }
        if task.is_running() && !task.is_held(self.now) {
            task.close_lapsed_attempt();
        }
        task.state = if task.is_held(self.now) { "cancel_requested" } else { "cancelled" };
        task.reason = None;
        self.release_all_unused(at);
        status(self.tasks[at].state)
    }

    fn cancel_unstarted(&mut self, known: Option<usize>) -> Value {
        match known.map(|at| (at, self.tasks[at].state, self.tasks[at].ever_claimed)) {
            Some((at, "queued", false)) => self.cancel(at),
            _ => status("not_cancelled"),
        }
    }
}
