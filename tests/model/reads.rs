//! What the model shows of itself.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::model::{Model, over, status, text};

impl Model {
    pub fn read(&self, known: Option<usize>, command: &Value) -> Value {
        let calls = |task: Option<usize>| {
            let calls = self.calls.iter().filter(|call| task.is_none_or(|at| call.task == at));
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
                    "calls": calls(known), "checkpoints": self.tasks[at].checkpoints,
                });
                over(&details, self.task_record(at))
            }),
            "list" => {
                let mut tasks: Vec<_> =
                    (0..self.tasks.len()).map(|at| self.task_record(at)).collect();
                for key in ["state", "tenant", "reason"] {
                    tasks.retain(|task| command[key].is_null() || task[key] == command[key]);
                }
                json!({ "status": "ok", "tasks": tasks })
            }
            "calls" => json!({ "status": "ok", "calls": calls(None) }),
            "stats" => {
                let accounts: Vec<_> = self.funds.keys().map(|name| self.account(name)).collect();
                json!({ "status": "ok", "usage": self.usage(None), "accounts": accounts })
            }
            "snapshot" => json!({
                "status": "ok", "usage": self.usage(None), "intents": self.tasks.len(),
                "effects": self.tasks.iter().filter(|task| task.effect).count(),
            }),
            "audit" => status("ok"),
            op => panic!("the model has no `{op}`"),
        }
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
        // How a lapse is worded is the engine's affair, but it never hides a real error.
        if task.error.is_string() {
            record["error"] = task.error.clone();
        }
        record
    }
}
