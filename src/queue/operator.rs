//! What can be done to a task by someone who does not hold it.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::executor::{Executor, Query, sql};
use super::task::Task;
use super::{Operation, Queue, Result, Stale, State, Token, input};

sql! {
    UNSTARTED = "unstarted", "Generation 0 proves that no worker has ever seen the task.",
"SELECT * FROM task_rows
WHERE id = :id AND state = 'queued' AND generation = 0";
    REDRIVE = "redrive_task", "Back in line, with a new generation and fresh attempts.",
"UPDATE tasks
SET state = 'queued', generation = generation + 1,
  due = 0, attempts = 0, reason = NULL
WHERE seq = (SELECT seq FROM intents WHERE id = :id)
  AND state = 'quarantined' AND generation = :generation";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[must_use = "the task may have started"]
pub enum CancelUnstarted {
    Cancelled,
    /// Where the task stands instead; nothing, if the id is unknown.
    NotCancelled {
        state: Option<State>,
        generation: Option<u64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[must_use = "the token may have been stale"]
pub enum Redrive {
    Redriven { generation: u64 },
    Stale(Stale),
}

impl<E: Executor> Queue<E> {
    /// Cancels a task that has never been claimed, so that nothing can have happened outside.
    ///
    /// # Errors
    /// On a bad id or a storage failure.
    pub fn cancel_unstarted(&mut self, id: &str) -> Result<CancelUnstarted> {
        self.write(Operation::Cancel, |tx| {
            input::name("id", id)?;
            if let Some(task) = tx.first(UNSTARTED, named_params! { ":id": id }, Task::read)? {
                tx.finish(&task, State::Cancelled, None)?;
                return Ok(CancelUnstarted::Cancelled);
            }
            let (state, generation) =
                tx.find(id)?.map(|task| (task.state, task.generation)).unzip();
            Ok(CancelUnstarted::NotCancelled { state, generation })
        })
    }

    /// Queues a quarantined task again, in its old place. The generation in `token` makes sure
    /// that this is the quarantine that the operator looked at, and not a later one.
    ///
    /// # Errors
    /// On a bad token or a storage failure.
    pub fn redrive(&mut self, token: &Token) -> Result<Redrive> {
        self.write(Operation::Redrive, |tx| {
            token.check()?;
            match tx.execute(
                REDRIVE,
                named_params! { ":id": token.id, ":generation": token.generation },
            )? {
                0 => tx.stale(token).map(Redrive::Stale),
                _ => Ok(Redrive::Redriven { generation: token.generation + 1 }),
            }
        })
    }
}
