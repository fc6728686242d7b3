//! Heartbeats: a worker renews its lease, and learns whether the task was cancelled.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::claim::end_of_lease;
use super::store::crash_point::Operation;
use super::store::executor::sql;
use super::{Queue, Result, Stale, State, Token};

sql! {
    EXTEND = "extend_lease", "Renew the lease, but never past the timeout or the deadline.",
"UPDATE tasks SET lease = :lease, due = :lease
WHERE seq = :seq
  AND state = :from AND generation = :generation";
}

/// The outcome of `heartbeat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the worker may have to stop"]
pub enum Heartbeat {
    /// The lease is renewed.
    Extended {
        /// The tick at which it now ends.
        #[serde(rename = "lease")]
        lease_end: u64,
        /// The current tick.
        now: u64,
    },
    /// The worker should stop. The lease is still renewed, to leave time for cleaning up.
    CancelRequested {
        /// The tick at which it now ends.
        #[serde(rename = "lease")]
        lease_end: u64,
        /// The current tick.
        now: u64,
    },
    /// The token does not hold the task, so the worker must stop.
    Stale(Stale),
}

impl Queue {
    /// Renews a live lease by the length that it was claimed with.
    pub fn heartbeat(&mut self, token: &Token) -> Result<Heartbeat> {
        self.write(Operation::Heartbeat, |tx| {
            let mut task = match tx.fence(token)? {
                Ok(task) => task,
                Err(stale) => return Ok(Heartbeat::Stale(stale)),
            };
            let now = tx.now;
            let lease_end = end_of_lease(now, task.lease_length, task.timeout_at, task.deadline);
            let state = task.state;
            tx.transition(EXTEND, &mut task, state, named_params! { ":lease": lease_end })?;
            Ok(match state {
                State::CancelRequested => Heartbeat::CancelRequested { lease_end, now },
                _ => Heartbeat::Extended { lease_end, now },
            })
        })
    }
}
