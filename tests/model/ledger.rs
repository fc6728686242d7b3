//! The model's calls, money and breakers. Balances are not stored, but summed from the calls.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::model::{Model, number, status, text};

type Cost = BTreeMap<String, u64>;

pub struct Call {
    pub task: usize,
    pub generation: u64,
    pub name: String,
    pub state: &'static str,
    pub after_checkpoint: bool,
    service: Option<String>,
    estimate: Cost,
    pub spent: Cost,
    /// The part of `spent` that nobody reported.
    guessed: Cost,
}

#[derive(Default)]
pub struct Breaker {
    failures: u64,
    open_until: Option<u64>,
    probe: Option<usize>,
}

fn cost(command: &Value) -> Cost {
    serde_json::from_value(command["cost"].clone()).unwrap()
}

impl Call {
    fn holds_money(&self) -> bool {
        matches!(self.state, "reserved" | "dispatched")
    }

    pub fn may_be_repeated(&self) -> bool {
        matches!(self.state, "dispatched" | "unknown")
            || self.state == "succeeded" && self.after_checkpoint
    }
}

impl Model {
    fn find_call(&self, command: &Value) -> Option<usize> {
        self.calls.iter().position(|call| {
            self.tasks[call.task].id == command["id"]
                && !self.tasks[call.task].purged
                && call.generation == command["generation"]
                && call.name == command["call"]
        })
    }

    pub fn account(&self, name: &str) -> Value {
        let limit = self.funds.get(name).copied().unwrap_or(0);
        let open = self.calls.iter().filter(|call| call.holds_money());
        let reserved: u64 = open.filter_map(|call| call.estimate.get(name)).sum();
        let spent: u64 = self.calls.iter().filter_map(|call| call.spent.get(name)).sum();
        let kept = self.calls.iter().filter(|call| !self.tasks[call.task].purged);
        let estimated: u64 = kept.filter_map(|call| call.guessed.get(name)).sum();
        let available = limit as i64 - (reserved + spent) as i64;
        json!({
            "account": name, "limit": limit, "estimated": estimated,
            "reserved": reserved, "spent": spent, "available": available,
        })
    }

    pub fn call_record(&self, call: &Call) -> Value {
        json!({
            "id": self.tasks[call.task].id, "generation": call.generation, "call": call.name,
            "state": call.state, "service": call.service,
            "reserved": call.estimate, "spent": call.spent, "estimated": call.guessed,
        })
    }

    pub fn reserve(&mut self, at: usize, command: &Value) -> Value {
        let (task, estimate) = (&self.tasks[at], cost(command));
        let service = command["service"].as_str().map(String::from);
        if task.state == "cancel_requested" {
            return status("cancel_requested");
        }
        if let Some(known) = self.find_call(command).map(|known| &self.calls[known]) {
            let same = known.estimate == estimate && known.service == service;
            return status(if same && known.state == "reserved" { "replay" } else { "conflict" });
        }
        if let Some(max) = task.policy["max_calls"].as_u64().filter(|&max| task.calls_used >= max) {
            return json!({ "status": "calls_exhausted", "used": task.calls_used, "max": max });
        }
        let retry_at = service.as_ref().and_then(|service| self.next_probe_at(service));
        if retry_at.is_some_and(|retry_at| retry_at > self.now) {
            return json!({ "status": "breaker_open", "retry_at": retry_at });
        }
        for (account, &asked) in &estimate {
            let available = self.account(account)["available"].as_i64().unwrap();
            if asked as i64 > available || !self.funds.contains_key(account) {
                return json!({
                    "status": "insufficient",
                    "account": account, "available": available, "asked": asked,
                });
            }
        }
        if let (Some(service), Some(_)) = (&service, retry_at) {
            self.breakers.get_mut(service).unwrap().probe = Some(self.calls.len());
        }
        self.calls.push(Call {
            task: at,
            generation: task.generation,
            name: text(&command["call"]),
            state: "reserved",
            after_checkpoint: false,
            service,
            estimate,
            spent: Cost::new(),
            guessed: Cost::new(),
        });
        self.tasks[at].calls_used += 1;
        json!({ "status": "reserved", "probe": retry_at.is_some() })
    }

    /// Returns when the breaker allows its next probe, or `None` while it is closed.
    fn next_probe_at(&self, service: &str) -> Option<u64> {
        let breaker = self.breakers.get(service)?;
        let probe = breaker.probe.map(|probe| &self.calls[probe]).filter(|call| call.holds_money());
        let probe_lease = probe.and_then(|call| {
            let task = &self.tasks[call.task];
            (task.generation == call.generation && task.is_held(self.now)).then_some(task.lease)
        });
        probe_lease.or(breaker.open_until)
    }

    pub fn dispatch(&mut self, at: usize, command: &Value) -> Value {
        let cancelled = self.tasks[at].state == "cancel_requested";
        status(match self.find_call(command).map(|call| &mut self.calls[call].state) {
            Some(state) if !matches!(*state, "reserved" | "released") => "already_dispatched",
            _ if cancelled => "cancel_requested",
            Some(state) if *state == "reserved" => {
                *state = "dispatched";
                "dispatched"
            }
            _ => "not_found",
        })
    }

    pub fn release(&mut self, command: &Value) -> Value {
        let call = self.find_call(command);
        match call.filter(|&call| matches!(self.calls[call].state, "reserved" | "released")) {
            Some(call) => {
                self.release_if_unused(call);
                status("released")
            }
            None => status("not_released"),
        }
    }

    pub fn release_all_unused(&mut self, task: usize) {
        for call in 0..self.calls.len() {
            if self.calls[call].task == task {
                self.release_if_unused(call);
            }
        }
    }

    fn release_if_unused(&mut self, call: usize) {
        let call = &mut self.calls[call];
        if call.state == "reserved" {
            call.state = "released";
            self.tasks[call.task].calls_used -= 1;
        }
    }

    pub fn settle(&mut self, command: &Value) -> Value {
        let Some(at) = self.find_call(command) else { return status("not_found") };
        let (call, mut spent) = (&mut self.calls[at], cost(command));
        let mut assumed = if call.holds_money() { &call.estimate } else { &call.spent }.clone();
        assumed.retain(|account, amount| *amount > 0 && !spent.contains_key(account));
        let mut guessed = assumed.clone();
        guessed.retain(|account, _| call.holds_money() || call.guessed.contains_key(account));
        spent.extend(assumed.clone());
        for account in call.estimate.keys().chain(call.spent.keys()) {
            spent.entry(account.clone()).or_insert(0);
        }
        let booked = |account| call.spent.get(account).copied().unwrap_or(0);
        let same_cost = spent.iter().all(|(account, &amount)| amount == booked(account));
        let corrects_only_guesses = (spent.iter()).all(|(account, &amount)| {
            amount == booked(account) || call.guessed.contains_key(account)
        });
        let outcomes = ["succeeded", "failed", "unknown"];
        let outcome = outcomes.into_iter().find(|&word| word == command["outcome"]).unwrap();
        let is_first = match call.state {
            "reserved" | "released" => return status("not_dispatched"),
            "dispatched" => true,
            state if state == outcome && same_cost && guessed == call.guessed => {
                return status("replay");
            }
            state if state == outcome && corrects_only_guesses => false,
            "unknown" if outcome != "unknown" => false,
            _ => return status("conflict"),
        };
        let mut overrun = Cost::new();
        for (account, &amount) in &spent {
            if !self.funds.contains_key(account) {
                return status("error");
            }
            let estimate = call.estimate.get(account).copied().unwrap_or(0);
            if amount > estimate {
                overrun.insert(account.clone(), amount - estimate);
            }
        }
        call.after_checkpoint |= call.state != outcome;
        (call.state, call.spent, call.guessed) = (outcome, spent, guessed);
        let task = &mut self.tasks[call.task];
        (task.window_start, task.counted_as_unsettled) = (None, false);
        if let Some(service) = call.service.clone().filter(|_| is_first) {
            self.tell_breaker(service, at, outcome == "succeeded");
        }
        json!({ "status": "settled", "overrun": overrun, "assumed": assumed })
    }

    pub fn correct_estimates(&mut self, command: &Value) -> Value {
        let (account, amount) = (text(&command["account"]), number(&command["amount"]));
        if !self.funds.contains_key(&account) {
            return status("not_found");
        }
        let (mut count, mut before) = (0, 0);
        for call in self.calls.iter_mut().filter(|call| !self.tasks[call.task].purged) {
            if command.get("outcome").is_none_or(|outcome| outcome == call.state)
                && let Some(guess) = call.guessed.remove(&account)
            {
                call.spent.insert(account.clone(), amount);
                (count, before) = (count + 1, before + guess);
            }
        }
        json!({ "status": "corrected", "count": count, "before": before, "after": count * amount })
    }

    fn tell_breaker(&mut self, service: String, call: usize, succeeded: bool) {
        let breaker = self.breakers.entry(service).or_default();
        if breaker.open_until.is_some() && breaker.probe != Some(call) {
            return;
        }
        let settings = &self.init["breaker"];
        let cooldown = settings["cooldown"].as_u64().unwrap_or(number(&self.init["lease"]));
        let failures = if succeeded { 0 } else { breaker.failures + 1 };
        let opens = breaker.open_until.is_some() || failures >= number(&settings["threshold"]);
        let open_until = (opens && !succeeded).then(|| self.now + cooldown);
        *breaker = Breaker { failures, open_until, probe: None };
    }
}
