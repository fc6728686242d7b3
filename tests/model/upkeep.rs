//! The model's `configure` and `purge`. A purged task stays in the list, but only sums count it.

use serde_json::{Value, json};

use crate::model::{Model, number, over, text};

impl Model {
    pub fn configure(&mut self, command: &Value) -> Value {
        if command["unset"].is_string() {
            self.init["policy"][text(&command["unset"])] = Value::Null;
        }
        let mut settings = json!({});
        for name in ["limits", "policy", "breaker", "lease", "replay_window"] {
            let old = self.init[name].take();
            self.init[name] = match &command[name] {
                number @ Value::Number(_) => number.clone(),
                changes => over(changes, old),
            };
            settings[name] = self.init[name].clone();
        }
        for task in &mut self.tasks {
            task.policy = over(&task.given, self.init["policy"].clone());
        }
        json!({ "status": "configured", "settings": settings })
    }

    pub fn start_replay_windows(&mut self) {
        for task in self.tasks.iter_mut().filter(|task| !task.holds_capacity()) {
            task.window_start.get_or_insert(self.now);
        }
    }

    pub fn purge(&mut self) -> Value {
        let (mut count, mut unsettled) = (0, 0);
        let window = number(&self.init["replay_window"]);
        for (at, task) in self.tasks.iter_mut().enumerate().filter(|(_, task)| !task.purged) {
            if task.window_start.is_none_or(|start| self.now < start + window) {
                continue;
            }
            if self.calls.iter().any(|call| call.task == at && call.state == "dispatched") {
                unsettled += u64::from(!task.counted_as_unsettled);
                task.counted_as_unsettled = true;
            } else {
                task.purged = true;
                count += 1;
            }
        }
        json!({ "status": "purged", "count": count, "unsettled": unsettled, "more": false })
    }

    pub fn purgeable(&self) -> Value {
        let window = number(&self.init["replay_window"]);
        let old = self.tasks.iter().enumerate().filter(|(at, task)| {
            !task.purged
                && task.window_start.is_some_and(|start| self.now >= start + window)
                && !self.calls.iter().any(|call| call.task == *at && call.state == "dispatched")
        });
        let sizes =
            old.map(|(_, task)| task.payload.len() + task.result.as_str().map_or(0, str::len));
        let sizes: Vec<_> = sizes.collect();
        json!({ "tasks": sizes.len(), "bytes": sizes.iter().sum::<usize>(), "more": false })
    }

    pub fn first_generation(&self) -> u64 {
        let purged = self.tasks.iter().filter(|task| task.purged);
        purged.map(|task| task.generation).max().unwrap_or(0)
    }
}
