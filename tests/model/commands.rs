//! Generates random commands. It keeps its own model, so that most tokens and calls are valid.

use oorandom::Rand32;
use serde_json::{Value, json};

use crate::model::{Model, over};
use crate::task::{DAY, Task};

/// The ops to draw from. Each is repeated in proportion to its weight.
const OPS: &str = "admit admit admit admit admit claim claim claim claim claim claim claim \
    resolve heartbeat heartbeat fail fail fail defer cancel cancel_unstarted checkpoint checkpoint \
    reserve reserve reserve reserve reserve reserve dispatch dispatch dispatch dispatch dispatch \
    settle settle settle settle settle release fund redrive redrive_all reconcile \
    redrive_failed keep_evidence keep_evidence correct_estimates inspect \
    balance inspect list calls stats stats snapshot audit configure configure purge purge";

pub struct Commands {
    random: Rand32,
    model: Model,
}

impl Commands {
    /// An `init`, and then `steps` commands, a few of them twice.
    pub fn sequence(seed: u64, steps: usize) -> Vec<Value> {
        let mut this = Self { random: Rand32::new(seed), model: Model::default() };
        let mut commands = vec![this.init()];
        this.model = Model::new(&commands[0]);
        let mut reply = Value::Null;
        for step in 0..steps {
            let op = if step < 3 { "fund" } else { this.op_after(&reply) };
            let command = over(&json!({ "op": op, "tick": this.tick() }), this.fields(op));
            let command = without_nulls(command);
            reply = this.model.apply(&command);
            // As a client does when the reply is lost.
            if this.one_in(12) {
                this.model.apply(&command);
                commands.push(command.clone());
            }
            commands.push(command);
        }
        commands
    }

    /// Picks the next op: mostly what a worker would do, which reaches deeper states than chance.
    fn op_after(&mut self, reply: &Value) -> &'static str {
        let choices = match reply["status"].as_str() {
            _ if self.one_in(4) => OPS,
            Some("claimed") => "reserve",
            Some("reserved") => "dispatch",
            Some("dispatched") => "settle",
            Some("settled") => "checkpoint checkpoint reserve settle",
            Some("failed") => "admit redrive redrive",
            Some("saved") => "fail defer",
            Some("cancel_requested") => "heartbeat resolve fail defer dispatch reserve",
            _ => OPS,
        };
        self.word(choices)
    }

    fn between(&mut self, low: u32, high: u32) -> u64 {
        self.random.rand_range(low..high + 1).into()
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.between(1, odds) == 1
    }

    fn perhaps(&mut self, odds: u32, low: u32, high: u32) -> Option<u64> {
        self.one_in(odds).then(|| self.between(low, high))
    }

    fn flag(&mut self, odds: u32) -> Option<bool> {
        self.one_in(odds).then(|| !self.one_in(3))
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.random.rand_u32() as usize % items.len().max(1)).cloned()
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>()).unwrap()
    }

    fn init(&mut self) -> Value {
        let policy = if self.one_in(2) { self.policy() } else { json!({}) };
        without_nulls(json!({
            "op": "init", "preset": "lesson", "lease": self.between(3, 8),
            "order": self.word("fifo round_robin"), "replay_window": self.between(0, 12),
            "limits": {
                "global_slots": self.between(3, 6), "global_bytes": 20,
                "tenant_slots": 3, "tenant_bytes": 12, "max_payload": 6,
            },
            "policy": over(&policy, json!({ "backoff_base": 1, "backoff_cap": 8 })),
            "breaker": { "threshold": self.between(1, 2), "cooldown": self.perhaps(2, 1, 4) },
        }))
    }

    fn policy(&mut self) -> Value {
        without_nulls(json!({
            "deadline": self.perhaps(3, 1, 30), "timeout": self.perhaps(3, 1, 9),
            "max_attempts": self.perhaps(2, 1, 3), "max_calls": self.perhaps(3, 1, 3),
            "backoff_base": self.perhaps(4, 0, 3), "backoff_cap": self.perhaps(4, 0, 6),
            "delay": self.perhaps(5, 0, 5), "idempotent": self.flag(2),
        }))
    }

    /// Draws new settings. Limits go down as often as up, and often below what the queue holds.
    fn changes(&mut self) -> Value {
        let mut changes = json!({
            "lease": self.perhaps(4, 2, 8), "replay_window": self.perhaps(3, 0, 12),
            "limits": {
                "global_slots": self.perhaps(3, 1, 9), "global_bytes": self.perhaps(4, 4, 30),
                "tenant_slots": self.perhaps(3, 1, 4), "tenant_bytes": self.perhaps(4, 3, 16),
                "max_payload": self.perhaps(4, 1, 7),
            },
            "breaker": { "threshold": self.perhaps(3, 1, 3), "cooldown": self.perhaps(5, 1, 4) },
        });
        match self.between(0, 2) {
            0 => changes["policy"] = self.policy(),
            1 => changes["unset"] = self.word("deadline timeout max_attempts max_calls").into(),
            _ => {}
        }
        changes
    }

    fn tick(&mut self) -> Option<u64> {
        match self.between(0, 99) {
            0 => self.model.now.checked_sub(1),
            1..=3 => Some(self.model.now + self.between(3, 9)),
            4..=20 => Some(self.model.now + 1),
            _ => None,
        }
    }

    fn wait(&mut self) -> u64 {
        if self.one_in(5) { DAY + self.between(0, 2) } else { self.between(0, 6) }
    }

    fn cost(&mut self) -> Value {
        let [usd, tokens, unfunded] = [1, 3, 20].map(|odds| self.perhaps(odds, 0, 4));
        json!({ "usd": usd, "tokens": tokens, "unfunded": unfunded })
    }

    fn id(&mut self) -> String {
        let next = self.model.tasks.len() as u32;
        format!("t{}", self.between(next.saturating_sub(5), next))
    }

    /// Picks a token: mostly of a task that `fits`, otherwise one that is stale or made up.
    fn token(&mut self, fits: impl Fn(&Task) -> bool) -> Value {
        let fitting = self.model.tasks.iter().filter(|task| fits(task));
        let fitting: Vec<_> = fitting.map(|task| (task.id.clone(), task.generation)).collect();
        let token = self.pick(&fitting).filter(|_| !self.one_in(10));
        let (id, generation) = token.unwrap_or_else(|| (self.id(), self.between(0, 3)));
        json!({ "id": id, "generation": generation })
    }

    /// Picks a call, mostly one that is in one of `states`.
    fn call(&mut self, states: &[&str]) -> Value {
        let any = self.one_in(5);
        let calls = self.model.calls.iter().filter(|call| any || states.contains(&call.state));
        let calls: Vec<_> = calls.map(|call| self.model.call_record(call)).collect();
        match self.pick(&calls) {
            Some(it) => {
                json!({ "id": it["id"], "generation": it["generation"], "call": it["call"] })
            }
            None => over(&json!({ "call": "a" }), self.token(Task::is_running)),
        }
    }

    fn fields(&mut self, op: &str) -> Value {
        let subject = match op {
            "resolve" | "heartbeat" | "fail" | "defer" | "checkpoint" | "reserve"
            | "keep_evidence" => self.token(Task::is_running),
            "redrive" => self.token(|task| matches!(task.state, "quarantined" | "failed")),
            "reconcile" => self.token(|task| task.state == "quarantined"),
            "dispatch" | "release" => self.call(&["reserved"]),
            "settle" if self.one_in(6) => self.call(&["succeeded", "failed"]),
            "settle" => self.call(&["dispatched", "unknown"]),
            "admit" if !self.one_in(4) => json!({ "id": format!("t{}", self.model.tasks.len()) }),
            "admit" | "cancel" | "cancel_unstarted" | "inspect" => json!({ "id": self.id() }),
            _ => json!({}),
        };
        let details = match op {
            "admit" => json!({
                "tenant": self.word("a a b c"), "payload": self.word("x x x x y 界界 toolong"),
                "policy": (!self.one_in(3)).then(|| self.policy()),
            }),
            "claim" => json!({
                "lease": self.perhaps(4, 1, 12), "timeout": self.perhaps(6, 1, 9),
                "idempotent": self.flag(5),
            }),
            "resolve" if self.one_in(3) => json!({ "quarantine": true }),
            "resolve" => json!({ "result": self.one_in(2).then_some("ok") }),
            "fail" => json!({
                "class": self.word("transient transient transient transient unknown permanent"),
                "retry_after": self.one_in(3).then(|| self.wait()),
                "error": self.one_in(2).then(|| self.word("429 500")),
            }),
            "configure" => self.changes(),
            "defer" => json!({ "after": self.wait() }),
            "checkpoint" => {
                json!({ "step": self.word("one two six"), "value": self.word("v v v w toolong") })
            }
            "reserve" => json!({
                "call": self.word("a b c d e"), "cost": self.cost(),
                "service": (!self.one_in(4)).then(|| self.word("api api api mail")),
            }),
            "settle" => json!({
                "cost": if self.one_in(8) { json!({}) } else { self.cost() },
                "outcome": self.word("succeeded failed unknown"),
            }),
            "fund" => {
                json!({ "account": self.word("usd usd tokens"), "limit": self.between(0, 50) })
            }
            "balance" => json!({ "account": self.word("usd tokens unfunded") }),
            "reconcile" if self.one_in(2) => json!({ "outcome": "failed" }),
            "reconcile" => {
                json!({ "outcome": "done", "result": self.one_in(2).then_some("found") })
            }
            "keep_evidence" => {
                json!({ "output": self.word("a b toolong"), "is_answer": self.flag(1) })
            }
            "correct_estimates" => json!({
                "account": self.word("usd usd tokens unfunded"), "amount": self.between(0, 3),
                "outcome": self.one_in(2).then(|| self.word("succeeded failed unknown")),
            }),
            "redrive_all" => json!({
                "reason": self.word("requested unknown_outcome attempts_exhausted wait_too_long"),
            }),
            "list" => json!({
                "state": self.one_in(2).then(|| self.word("queued inflight quarantined done")),
                "tenant": self.one_in(2).then_some("a"),
                "reason": self.one_in(4).then_some("unknown_outcome"),
            }),
            _ => json!({}),
        };
        over(&details, subject)
    }
}

fn without_nulls(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let given = fields.into_iter().filter(|(_, value)| !value.is_null());
    given.map(|(key, value)| (key, without_nulls(value))).collect()
}

#[cfg_attr(not(target_family = "wasm"), test)]
#[cfg_attr(target_family = "wasm", wasm_bindgen_test::wasm_bindgen_test)]
fn every_op_is_drawn() {
    for op in <spillgate::command::Command as strum::VariantNames>::VARIANTS {
        assert!(*op == "init" || OPS.split(' ').any(|drawn| drawn == *op), "{op}");
    }
}
