//! A worker reports that it has not finished.

use serde::{Deserialize, Serialize};

use super::decide::{Ending, Next};
use super::store::crash_point::Operation;
use super::store::transaction::Transaction;
use super::{ErrorClass, Queue, Reason, Result, Stale, Token, input};

/// Why an attempt failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setback {
    pub class: ErrorClass,
    /// The server's hint. The wait is the larger of this and the backoff.
    pub retry_after: Option<u64>,
    pub error: Option<String>,
}

impl Setback {
    pub fn new(class: ErrorClass, error: impl Into<String>) -> Self {
        Self { class, retry_after: None, error: Some(error.into()) }
    }

    pub fn retry_after(self, ticks: u64) -> Self {
        Self { retry_after: Some(ticks), ..self }
    }
}

/// What became of a task whose attempt ended without a resolve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the token may have been stale"]
pub enum RetryDecision {
    Stale(Stale),
    /// Cancellation had been requested.
    Cancelled,
    /// The error was permanent.
    Failed,
    Quarantined {
        reason: Reason,
    },
    /// The next attempt could not have started before the deadline.
    Expired,
    Retry {
        at: u64,
        now: u64,
    },
}

impl Queue {
    /// Ends the attempt as a failure. The queue, not the worker, decides what follows.
    ///
    /// # Errors
    /// On a bad token or hint, an error over `max_payload`, or a storage failure.
    pub fn fail(&mut self, token: &Token, setback: &Setback) -> Result<RetryDecision> {
        self.write(Operation::Fail, |tx| {
            let Setback { class, retry_after, ref error } = *setback;
            input::integer("retry_after", retry_after, 0)?;
            input::text("error", error.as_deref(), tx.settings.limits.max_payload)?;
            give_up(tx, token, Ending::Failed { class, retry_after }, error.as_deref())
        })
    }

    /// Hands the task back for `after` ticks without using up an attempt: for when a breaker is
    /// open or a budget is empty, which is no fault of the task.
    ///
    /// # Errors
    /// On a bad token or wait, or a storage failure.
    pub fn defer(&mut self, token: &Token, after: u64) -> Result<RetryDecision> {
        self.write(Operation::Defer, |tx| {
            input::integer("after", after, 0)?;
            give_up(tx, token, Ending::Deferred { after }, None)
        })
    }

    /// Like [`Queue::defer`], for an attempt that began and that its worker's own shutdown cut
    /// short. If one of its calls may have had an effect, the task is quarantined as usual,
    /// unless it is idempotent.
    ///
    /// # Errors
    /// On a bad token or wait, an error over `max_payload`, or a storage failure.
    pub fn interrupt(&mut self, token: &Token, after: u64, error: &str) -> Result<RetryDecision> {
        self.write(Operation::Defer, |tx| {
            input::integer("after", after, 0)?;
            input::text("error", Some(error), tx.settings.limits.max_payload)?;
            give_up(tx, token, Ending::Interrupted { after }, Some(error))
        })
    }
}

fn give_up(
    tx: &mut Transaction<'_>,
    token: &Token,
    ending: Ending,
    error: Option<&str>,
) -> Result<RetryDecision> {
    let mut task = match tx.fence(token)? {
        Ok(task) => task,
        Err(stale) => return Ok(RetryDecision::Stale(stale)),
    };
    Ok(match tx.end_attempt(&mut task, ending, error)? {
        Next::Cancel => RetryDecision::Cancelled,
        Next::Fail => RetryDecision::Failed,
        Next::Quarantine(reason) => RetryDecision::Quarantined { reason },
        Next::Expire => RetryDecision::Expired,
        Next::Retry { at } => RetryDecision::Retry { at, now: tx.now },
    })
}
