//! Ending an attempt without a result: `fail`, `defer` and `interrupt`.

use serde::{Deserialize, Serialize};

use super::decide::{Ending, Next};
use super::store::crash_point::Operation;
use super::store::transaction::Transaction;
use super::{ErrorClass, Queue, Reason, Result, Stale, Token, input};

/// Why an attempt failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setback {
    /// The kind of failure.
    pub class: ErrorClass,
    /// The least wait in ticks, such as a server's `Retry-After`. A longer backoff overrides it.
    pub retry_after: Option<u64>,
    /// The error message, of up to `max_payload` bytes.
    pub error: Option<String>,
}

impl Setback {
    /// Describes a failure by its class and message.
    pub fn new(class: ErrorClass, error: impl Into<String>) -> Self {
        Self { class, retry_after: None, error: Some(error.into()) }
    }

    /// Asks for a wait of at least `ticks` before the next attempt.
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
    /// The token does not hold the task. Nothing was stored.
    Stale(Stale),
    /// Cancellation had been requested.
    Cancelled,
    /// The error was permanent.
    Failed,
    /// The task waits for an operator.
    Quarantined {
        /// Why it cannot be retried.
        reason: Reason,
    },
    /// The next attempt could not have started before the deadline.
    Expired,
    /// The task is queued again.
    Retry {
        /// The tick at which it is due.
        at: u64,
        /// The current tick.
        now: u64,
    },
}

impl Queue {
    /// Ends the attempt as a failure. The queue, not the worker, decides what follows.
    pub fn fail(&mut self, token: &Token, setback: &Setback) -> Result<RetryDecision> {
        self.write(Operation::Fail, |tx| {
            let Setback { class, retry_after, ref error } = *setback;
            input::integer("retry_after", retry_after, 0)?;
            input::text("error", error.as_deref(), tx.settings.limits.max_payload)?;
            give_up(tx, token, Ending::Failed { class, retry_after }, error.as_deref())
        })
    }

    /// Hands the task back for `after` ticks without using an attempt. Use it when a breaker is
    /// open or a budget is empty.
    pub fn defer(&mut self, token: &Token, after: u64) -> Result<RetryDecision> {
        self.write(Operation::Defer, |tx| {
            input::integer("after", after, 0)?;
            give_up(tx, token, Ending::Deferred { after }, None)
        })
    }

    /// Hands back a task whose attempt was cut short by its worker's shutdown, like
    /// [`Queue::defer`]. If one of its calls may have had an effect, the task is quarantined unless
    /// it is idempotent.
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
