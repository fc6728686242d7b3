//! Cancelling a task.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::decide::Ending;
use super::end_attempt::as_recorded;
use super::store::crash_point::Operation;
use super::store::executor::{Query, sql};
use super::task::Task;
use super::{Queue, Result, State, input};

sql! {
    UNSTARTED = "unstarted", "If it never had a lease, no worker has ever seen the task.",
"SELECT * FROM task_rows
WHERE id = :id
  AND state = 'queued' AND lease = 0";
    REQUEST = "request_cancel", "If a worker holds the task, all we can do is ask.",
"UPDATE tasks SET state = 'cancel_requested'
WHERE seq = :seq AND lease > :now AND state
  IN ('inflight', 'cancel_requested')";
}

/// The outcome of `cancel_unstarted`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the task may have started"]
pub enum CancelUnstarted {
    /// The task was never claimed, and is now cancelled.
    Cancelled,
    /// The task was claimed before, is final, or does not exist.
    NotCancelled {
        /// Its state, if it exists.
        state: Option<State>,
        /// Its generation, if it exists.
        generation: Option<u64>,
    },
}

/// The outcome of `cancel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the task may still be running, or have finished"]
pub enum Cancel {
    /// A worker holds the task. It can start no new call, and the end of its attempt cancels it.
    CancelRequested,
    /// No attempt will start. Earlier ones may have had effects and costs.
    Cancelled,
    /// The task was already final, and is unchanged.
    Finished {
        /// Its final state.
        state: State,
    },
    /// No task has this id.
    NotFound,
}

impl Queue {
    /// Cancels a task that has never been claimed, so that nothing can have happened outside.
    pub fn cancel_unstarted(&mut self, id: &str) -> Result<CancelUnstarted> {
        self.write(Operation::Cancel, |tx| {
            input::name("id", id)?;
            if let Some(mut task) = tx.first(UNSTARTED, named_params! { ":id": id }, Task::read)? {
                tx.finish(&mut task, State::Cancelled, None)?;
                return Ok(CancelUnstarted::Cancelled);
            }
            let (state, generation) =
                tx.find(id)?.map(|task| (task.state, task.generation)).unzip();
            Ok(CancelUnstarted::NotCancelled { state, generation })
        })
    }

    /// Cancels a task in any state that is not final. Money for calls that were dispatched stays
    /// reserved until they are settled.
    pub fn cancel(&mut self, id: &str) -> Result<Cancel> {
        self.write(Operation::Cancel, |tx| {
            let Some(mut task) = tx.find(id)? else { return Ok(Cancel::NotFound) };
            if task.state.is_final() {
                return Ok(Cancel::Finished { state: task.state });
            }
            tx.release_undispatched(&task)?;
            let now = tx.now;
            // If the update changes no row, no worker holds a live lease.
            if tx.execute(REQUEST, named_params! { ":seq": task.seq, ":now": now })? > 0 {
                return Ok(Cancel::CancelRequested);
            }
            if task.state.is_claimed() {
                tx.record_attempt(&task, as_recorded(Ending::Lapsed, &task), None)?;
            }
            tx.finish(&mut task, State::Cancelled, None)?;
            Ok(Cancel::Cancelled)
        })
    }
}
