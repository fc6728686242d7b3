//! An operator puts a quarantined or failed task back in line.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::capacity::Full;
use super::store::crash_point::Operation;
use super::store::executor::{Query, sql};
use super::store::transaction::Transaction;
use super::task::Task;
use super::{Queue, Reason, Result, Shortage, Stale, State, Token};

sql! {
    REDRIVABLE = "redrivable", "Is the task still as the operator saw it?",
"SELECT * FROM task_rows
WHERE id = :id AND generation = :generation
  AND state IN ('quarantined', 'failed')";
    QUARANTINED_FOR = "quarantined_for", "Is any task still set aside for this reason?",
"SELECT * FROM task_rows WHERE seq =
  (SELECT seq FROM tasks WHERE reason = :reason LIMIT 1)";
    NEXT_FAILED = "next_failed", "Which is the next task that has failed?",
"SELECT * FROM task_rows
WHERE seq > :after AND state = 'failed'
ORDER BY seq LIMIT 1";
    REDRIVE = "redrive_task", "Back in line, with fresh attempts and calls, and the same deadline.",
"UPDATE tasks
SET state = 'queued', due = 0, reason = NULL,
  generation = generation + 1,
  attempts = 0, calls = 0, kept_since = NULL
WHERE seq = :seq
  AND state = :from AND generation = :generation";
}

/// The outcome of `redrive`. A failed task needs capacity again, so it can be refused like a new
/// one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the task may not be back in line"]
pub enum Redrive {
    /// The task is queued again.
    Redriven {
        /// Its new generation.
        generation: u64,
    },
    /// The task is not quarantined or failed at the token's generation.
    Stale(Stale),
    /// The payload is over the current `max_payload`.
    Oversize(Shortage),
    /// The queue has no room for the task.
    GlobalFull(Shortage),
    /// The tenant has no room for the task.
    TenantFull(Shortage),
}

/// The outcome of `redrive_all` and `redrive_failed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RedriveAll {
    /// Every matching task that fits is queued again.
    Redriven {
        /// The number of tasks queued.
        count: u64,
        /// The number of failed tasks that did not fit the limits, and stay failed.
        left: u64,
    },
}

impl Queue {
    /// Queues a quarantined or failed task again, in its old place.
    pub fn redrive(&mut self, token: &Token) -> Result<Redrive> {
        self.write(Operation::Redrive, |tx| {
            token.check()?;
            let args = named_params! { ":id": token.id, ":generation": token.generation };
            match tx.first(REDRIVABLE, args, Task::read)? {
                Some(mut task) => redrive(tx, &mut task),
                None => tx.stale(token).map(Redrive::Stale),
            }
        })
    }

    /// Redrives every task that is quarantined for `reason`, in one transaction.
    pub fn redrive_all(&mut self, reason: Reason) -> Result<RedriveAll> {
        self.write(Operation::Redrive, |tx| {
            let mut count = 0;
            let args = named_params! { ":reason": reason };
            while let Some(mut task) = tx.first(QUARANTINED_FOR, args, Task::read)? {
                tx.transition(REDRIVE, &mut task, State::Queued, &[])?;
                count += 1;
            }
            Ok(RedriveAll::Redriven { count, left: 0 })
        })
    }

    /// Redrives every failed task that fits the limits, in admission order and in one transaction.
    pub fn redrive_failed(&mut self) -> Result<RedriveAll> {
        self.write(Operation::Redrive, |tx| {
            let (mut count, mut left, mut after) = (0, 0, 0);
            while let Some(mut task) =
                tx.first(NEXT_FAILED, named_params! { ":after": after }, Task::read)?
            {
                match redrive(tx, &mut task)? {
                    Redrive::Redriven { .. } => count += 1,
                    _ => left += 1,
                }
                after = task.seq;
            }
            Ok(RedriveAll::Redriven { count, left })
        })
    }
}

fn redrive(tx: &mut Transaction<'_>, task: &mut Task) -> Result<Redrive> {
    if task.state == State::Failed {
        match tx.make_room(&task.tenant, task.bytes)? {
            Some(Full::Oversize(shortage)) => return Ok(Redrive::Oversize(shortage)),
            Some(Full::Global(shortage)) => return Ok(Redrive::GlobalFull(shortage)),
            Some(Full::Tenant(shortage)) => return Ok(Redrive::TenantFull(shortage)),
            None => tx.take_capacity(&task.tenant, task.bytes)?,
        }
    }
    tx.transition(REDRIVE, task, State::Queued, &[])?;
    Ok(Redrive::Redriven { generation: task.generation + 1 })
}
