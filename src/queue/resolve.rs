//! A worker reports that it has finished.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::store::crash_point::{CrashPoint, Operation};
use super::store::executor::{Executor, Query, sql};
use super::store::transaction::Transaction;
use super::task::Task;
use super::{Queue, Reason, Result, Stale, State, Token, input, read::AttemptEnding};

sql! {
    INSERT_EFFECT = "insert_effect", "Store what the work produced.",
"INSERT INTO effects
  (seq, generation, result, stored_at)
VALUES (:seq, :generation, :result, :stored_at)";
}

/// How a worker ends an attempt with [`Queue::resolve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution<'a> {
    /// The work is done, perhaps with a result to keep.
    Done(Option<&'a str>),
    /// An operator has to look at this task. The text, if any, is kept as its last error.
    Quarantine(Option<&'a str>),
    /// The work is done, but its result cannot be stored whole. The task is quarantined, and the
    /// text, which says why, is kept as its last error.
    Unstorable(&'a str),
}

/// The outcome of `resolve`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the token may have been stale"]
pub enum Resolved {
    /// The token does not hold the task, or no longer does. Nothing was stored.
    Stale(Stale),
    /// The task waits for an operator, and keeps its capacity.
    Quarantined,
    /// The effect is stored and the capacity is free, both in one commit.
    Done,
    /// A cancel had been requested. If the work was done, its effect is still stored.
    Cancelled,
}

impl Queue {
    /// Ends the attempt that `token` stands for, if its lease is still live.
    pub fn resolve(&mut self, token: &Token, resolution: Resolution<'_>) -> Result<Resolved> {
        self.write(Operation::Resolve, |tx| resolve(tx, token, resolution))
    }
}

fn resolve(
    tx: &mut Transaction<'_>,
    token: &Token,
    resolution: Resolution<'_>,
) -> Result<Resolved> {
    let (text, reason) = match resolution {
        Resolution::Done(result) => (result, None),
        Resolution::Quarantine(error) => (error, Some(Reason::Requested)),
        Resolution::Unstorable(error) => (Some(error), Some(Reason::UnstorableResult)),
    };
    input::text("result", text, tx.settings.limits.max_payload)?;
    let mut task = match tx.fence(token)? {
        Ok(task) => task,
        Err(stale) => return Ok(Resolved::Stale(stale)),
    };
    tx.release_undispatched(&task)?;
    let error = if reason.is_some() {
        tx.record_attempt(&task, AttemptEnding::Quarantined, text)?;
        text
    } else {
        tx.store_effect(&task, token, text)?;
        tx.reach(CrashPoint::BetweenEffectDone)?;
        None
    };
    if task.state == State::CancelRequested {
        tx.finish(&mut task, State::Cancelled, error).map(|()| Resolved::Cancelled)
    } else if let Some(reason) = reason {
        tx.quarantine(&mut task, reason, error).map(|()| Resolved::Quarantined)
    } else {
        tx.finish(&mut task, State::Done, None).map(|()| Resolved::Done)
    }
}

impl Transaction<'_> {
    pub fn store_effect(&mut self, task: &Task, by: &Token, result: Option<&str>) -> Result<()> {
        let args = named_params! {
            ":seq": task.seq, ":generation": by.generation, ":result": result,
            ":stored_at": self.system_time(self.now),
        };
        self.execute(INSERT_EFFECT, args).map(drop)
    }
}
