//! The model's replies to the commands that only read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::model::{Model, over, status, text};
use crate::task::Task;

const STATES: &str = "queued inflight cancel_requested quarantined done failed expired cancelled";

impl Model {
    pub fn read(&self, known: Option<usize>, command: &Value) -> Value {
        let calls = |task: Option<usize>| {
            let calls = self.calls.iter().filter(|call| task.is_none_or(|at| call.task == at));
            let calls = calls.filter(|call| !self.tasks[call.task].purged);
            calls.map(|call| self.call_record(call)).collect::<Vec<_>>()
        };
        match command["op"].as_str().unwrap() {
            "balance" if self.funds.contains_key(&text(&command["account"])) => {
                over(&status("found"), self.account(&text(&command["account"])))
            }
            "balance" => status("not_found"),
            "inspect" => known.map_or(status("not_found"), |at| {
                let details = json!({
                    "status": "found",
                    "history": self.tasks[at].history,
                    "calls": calls(known), "checkpoints": self.tasks[at].checkpoints,
                });
                over(&details, self.task_record(at))
            }),
            "list" => {
                let kept = (0..self.tasks.len()).filter(|&at| !self.tasks[at].purged);
                let mut tasks: Vec<_> = kept.map(|at| self.task_record(at)).collect();
                for key in ["state", "tenant", "reason"] {
                    tasks.retain(|task| command[key].is_null() || task[key] == command[key]);
                }
                json!({ "status": "ok", "tasks": tasks })
            }
            "calls" => json!({ "status": "ok", "calls": calls(None) }),
            "stats" => self.stats(),
            "snapshot" => json!({
                "status": "ok", "usage": self.usage(None), "intents": self.kept().count(),
                "effects": self.kept().filter(|task| task.effect).count(),
                "tasks": self.kept().map(summary).collect::<Vec<_>>(),
            }),
            "audit" => status("ok"),
            op => panic!("the model has no `{op}`"),
        }
    }

    fn kept(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| !task.purged)
    }

    fn stats(&self) -> Value {
        let mut states = json!({});
        for state in STATES.split(' ') {
            let count = self.kept().filter(|task| task.state == state).count();
            states[state] = json!((count > 0).then_some(count));
        }
        let next_due = self.kept().filter_map(Task::next_due).min();
        json!({
            "status": "ok", "now": self.now, "next_due": next_due.map(|due| due.max(self.now)),
            "usage": self.usage(None), "limits": self.init["limits"],
            "replay_window": self.init["replay_window"], "states": states,
            "purgeable": self.purgeable(),
            "holding": self.holding(), "tenants": self.fullest_tenants(),
            "accounts": self.funds.keys().map(|name| self.account(name)).collect::<Vec<_>>(),
        })
    }

    fn holding(&self) -> Vec<Value> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for task in self.kept().filter(|task| task.holds_capacity()) {
            let holdup = match task.state {
                "quarantined" => "quarantined",
                "queued" if task.due <= self.now => "unclaimed",
                "queued" => "waiting",
                _ if task.is_held(self.now) => "running",
                _ => "lapsed",
            };
            groups.entry((holdup, task.reason)).or_default().push(task);
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, tasks)| Reverse(tasks.len()));
        let describe = |((holdup, reason), tasks): (_, Vec<&Task>)| {
            let usage = [tasks.len(), tasks.iter().map(|task| task.payload.len()).sum()];
            json!({ "holdup": holdup, "reason": reason, "usage": usage, "oldest": tasks[0].admitted })
        };
        groups.into_iter().map(describe).collect()
    }

    fn fullest_tenants(&self) -> Vec<(&str, [u64; 2])> {
        let holders = self.kept().filter(|task| task.holds_capacity());
        let names: BTreeSet<_> = holders.map(|task| task.tenant.as_str()).collect();
        let mut tenants: Vec<_> = names.into_iter().map(|it| (it, self.usage(Some(it)))).collect();
        // Both fractions over one denominator.
        let [max_slots, max_bytes] = ["tenant_slots", "tenant_bytes"].map(|name| self.limit(name));
        tenants
            .sort_by_key(|(_, [slots, bytes])| Reverse((slots * max_bytes).max(bytes * max_slots)));
        tenants
    }

    fn task_record(&self, at: usize) -> Value {
        let task = &self.tasks[at];
        let mut cost = BTreeMap::new();
        for (account, amount) in self.calls.iter().filter(|c| c.task == at).flat_map(|c| &c.spent) {
            *cost.entry(account).or_insert(0) += amount;
        }
        let mut record = json!({
            "id": task.id, "tenant": task.tenant, "state": task.state, "reason": task.reason,
            "generation": task.generation, "attempts": task.attempts, "lease": task.lease,
            "deadline": task.deadline, "effect": task.effect, "result": task.result, "cost": cost,
        });
        // The engine may word a lapse as it likes, but must not hide a real error.
        if task.error.is_string() {
            record["error"] = task.error.clone();
        }
        record
    }
}

fn summary(task: &Task) -> Value {
    json!({ "id": task.id, "state": task.state, "generation": task.generation, "lease": task.lease })
}
