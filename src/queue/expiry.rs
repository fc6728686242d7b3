//! Deadlines, lapsed leases and the end of waits. Nothing runs in the background: a claim handles
//! them in bounded batches, and so does an admit before it refuses.

use rusqlite::named_params;

use super::decide::{Ending, Next};
use super::store::executor::{Query, sql};
use super::store::transaction::Transaction;
use super::task::Task;
use super::{Result, State};

/// The most tasks that one statement or loop handles, so that no call pays for a whole backlog.
pub(crate) const BATCH: u64 = 256;

sql! {
    OVERDUE = "overdue", "Has time ended any task for good?",
"SELECT * FROM task_rows
WHERE ends_at <= :now AND due IS NOT NULL
ORDER BY ends_at LIMIT 256";
    OVERDUE_OF_TENANT = "overdue_of_tenant", "Has time ended any task of this tenant?",
"SELECT * FROM task_rows
WHERE tenant = :tenant
  AND ends_at <= :now AND due IS NOT NULL
ORDER BY ends_at LIMIT 256";
    FALLEN_DUE = "fallen_due", "Has any lease or wait run out?",
"SELECT seq FROM tasks
WHERE due BETWEEN 1 AND :now
ORDER BY due LIMIT 256";
    WAKE = "wake", "Then it is back in line, in its old place.", "UPDATE tasks SET due = 0 WHERE seq = :seq";
}

impl Transaction<'_> {
    /// Ends a batch of tasks that can never run again, and says whether there were any.
    pub fn end_overdue(&mut self, tenant: Option<&str>) -> Result<bool> {
        let (now, statement) =
            (self.now, if tenant.is_some() { OVERDUE_OF_TENANT } else { OVERDUE });
        let mut overdue =
            self.all(statement, named_params! { ":now": now, ":tenant": tenant }, Task::read)?;
        for task in &mut overdue {
            self.apply_time(task)?;
        }
        Ok(!overdue.is_empty())
    }

    /// Sets `due = 0` on tasks whose wait or lease has run out. The index on `due` keeps those in
    /// admission order, so a claim finds the first without reading any task that must wait.
    pub fn wake_due(&mut self) -> Result<()> {
        let now = self.now;
        for seq in
            self.all(FALLEN_DUE, named_params! { ":now": now }, |row| row.get::<_, i64>(0))?
        {
            self.execute(WAKE, named_params! { ":seq": seq })?;
        }
        Ok(())
    }

    /// Applies a lapsed lease or a passed deadline to `task`, and says whether it can be claimed
    /// now.
    pub fn apply_time(&mut self, task: &mut Task) -> Result<bool> {
        if task.state != State::Queued {
            let next = self.end_attempt(task, Ending::Lapsed, None)?;
            return Ok(matches!(next, Next::Retry { at } if at <= self.now));
        }
        let expired = task.deadline.is_some_and(|deadline| deadline <= self.now);
        if expired {
            self.finish(task, State::Expired, None)?;
        }
        Ok(!expired)
    }
}
