//! The model's commands for repairing a task that went wrong, and for keeping its evidence.

use serde_json::{Value, json};

use crate::model::{Model, status};

impl Model {
    pub fn redrive(&mut self, at: usize) -> Value {
        let task = &self.tasks[at];
        let (tenant, size) = (task.tenant.clone(), task.payload.len() as u64);
        let refusal = (task.state == "failed").then(|| self.lack_of_room(&tenant, size)).flatten();
        self.update_line();
        refusal.unwrap_or_else(|| {
            self.tasks[at].redrive();
            self.update_line();
            json!({ "status": "redriven", "generation": self.tasks[at].generation })
        })
    }

    pub fn redrive_failed(&mut self) -> Value {
        let (mut count, mut left) = (0, 0);
        for at in 0..self.tasks.len() {
            if self.tasks[at].state == "failed" && !self.tasks[at].purged {
                *if self.redrive(at)["status"] == "redriven" { &mut count } else { &mut left } += 1;
            }
        }
        json!({ "status": "redriven", "count": count, "left": left })
    }

    pub fn reconcile(&mut self, at: usize, command: &Value) -> Value {
        let task = &mut self.tasks[at];
        task.effect = command["outcome"] == "done";
        (task.state, task.reason) = (if task.effect { "done" } else { "failed" }, None);
        if task.effect {
            let late = task.history.iter().rfind(|attempt| attempt["is_answer"] == true);
            let late = late.map(|attempt| &attempt["output"]);
            task.result = command.get("result").or(late).cloned().unwrap_or_default();
        }
        status(task.state)
    }

    pub fn keep_evidence(&mut self, known: Option<usize>, command: &Value) -> Value {
        let mut attempts = known.map(|at| &mut self.tasks[at].history).into_iter().flatten();
        status(match attempts.find(|attempt| attempt["generation"] == command["generation"]) {
            None => "not_found",
            Some(attempt) if attempt["output"].is_string() => "exists",
            Some(attempt) => {
                attempt["output"] = command["output"].clone();
                attempt["is_answer"] = (command["is_answer"] == true).into();
                "kept"
            }
        })
    }
}
