//! The model's order of claims: which tasks are due, and which tenant's turn it is.

use crate::model::Model;

impl Model {
    /// A wait or a lease that has run out is noticed by the next claim, the oldest first.
    pub fn notice_due_tasks(&mut self) {
        let due = |at: usize| Some((self.tasks[at].next_due().filter(|&due| due <= self.now)?, at));
        let mut due: Vec<_> = (0..self.tasks.len()).filter_map(due).collect();
        due.sort_unstable();
        for (_, at) in due {
            self.tasks[at].in_line = true;
            self.update_line();
        }
    }

    /// Tenants with nothing due leave the line, and newcomers join at its back.
    pub fn update_line(&mut self) {
        for task in &mut self.tasks {
            task.in_line &= task.next_due().is_some_and(|due| due <= self.now);
        }
        let ready = || self.tasks.iter().filter(|task| task.in_line);
        self.line.retain(|tenant| ready().any(|task| task.tenant == *tenant));
        for task in ready() {
            if !self.line.contains(&task.tenant) {
                self.line.push(task.tenant.clone());
            }
        }
    }

    pub fn next_in_line(&mut self) -> Option<usize> {
        self.update_line();
        let first = self.line.first().filter(|_| self.init["order"] == "round_robin");
        self.tasks.iter().position(|task| task.in_line && first.is_none_or(|it| task.tenant == *it))
    }

    pub fn end_turn(&mut self, at: usize) {
        self.line.retain(|tenant| *tenant != self.tasks[at].tenant);
    }
}
