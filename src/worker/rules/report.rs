//! What the closure gives back.

use std::time::Duration;

use serde::Serialize;

use crate::ledger::{Balance, Cost, Reserve};
use crate::{ErrorClass, Queue, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "the worker has to hear of it"]
pub struct Report {
    pub outcome: Outcome,
    /// What the attempt cost, apart from calls that it settled itself. An account that is left
    /// out is booked at its estimate, unless the report `is_free`.
    pub cost: Cost,
    /// The attempt cost nothing in the accounts that `cost` leaves out.
    pub is_free: bool,
    /// The least wait before the task runs again. After a failure, the worker claims nothing
    /// meanwhile.
    pub retry_after: Option<Duration>,
    /// Why no task can succeed until someone acts. The worker stops, and if this attempt failed,
    /// it is not counted.
    pub stop: Option<String>,
    /// What an attempt that is not done produced all the same. It is kept as evidence.
    pub output: Option<String>,
    /// What an attempt that did not fail had to say. Its end is kept as evidence.
    pub log: Option<String>,
    /// Why the cost or the wait could not be found out. It counts toward `max_unknown`.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With the result. If that is over the queue's `max_payload`, the outcome is `Unstorable`.
    Done(String),
    /// With the error. If that is over `max_payload`, its end is kept.
    Failed(ErrorClass, String),
    /// The work was done, but its result cannot be stored whole, for the reason given. The task
    /// is quarantined.
    Unstorable(String),
    /// Not tried, through no fault of the task. This and the two below use no attempt, and the
    /// two below are free.
    Deferred,
    /// The worker waits while running calls hold the money, and otherwise stops.
    Unfunded(Shortfall),
    /// No task can run here, so the worker stops.
    Unrunnable(String),
}

impl Outcome {
    /// What went wrong, if anything did.
    pub fn error(&self) -> Option<&str> {
        match self {
            Self::Failed(_, error) | Self::Unstorable(error) | Self::Unrunnable(error) => {
                Some(error)
            }
            Self::Done(_) | Self::Deferred | Self::Unfunded(_) => None,
        }
    }

    pub(crate) fn too_long(bytes: u64, max_payload: u64) -> Self {
        Self::Unstorable(format!(
            "the result has {bytes} bytes, and max_payload is {max_payload}: raise that with \
             `configure` and redrive the task, or return the name of a file instead"
        ))
    }
}

/// A reservation that an account could not cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shortfall {
    pub account: String,
    pub asked: u64,
}

impl Shortfall {
    /// `None` if the account was never funded.
    pub(crate) fn available(&self, queue: &mut Queue) -> Result<Option<i64>> {
        Ok(match queue.balance(&self.account)? {
            Balance::Found(account) => Some(account.available),
            Balance::NotFound => None,
        })
    }

    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only the threads call it"))]
    pub(crate) fn is_covered_by(&self, available: Option<i64>) -> bool {
        available.is_some_and(|available| i128::from(available) >= i128::from(self.asked))
    }
}

impl From<Outcome> for Report {
    fn from(outcome: Outcome) -> Self {
        Self {
            is_free: matches!(outcome, Outcome::Unfunded(_) | Outcome::Unrunnable(_)),
            outcome,
            cost: Cost::new(),
            retry_after: None,
            stop: None,
            output: None,
            log: None,
            fault: None,
        }
    }
}

impl Report {
    pub fn done(result: impl Into<String>) -> Self {
        Outcome::Done(result.into()).into()
    }

    pub fn failed(class: ErrorClass, error: impl Into<String>) -> Self {
        Outcome::Failed(class, error.into()).into()
    }

    pub fn deferred(after: Duration) -> Self {
        Self::from(Outcome::Deferred).retry_after(after)
    }

    /// Nothing will work until someone acts, as when a quota is used up. The worker stops, and the
    /// task goes back with no attempt used.
    pub fn stop_worker(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { stop: Some(reason.clone()), ..Self::failed(ErrorClass::Transient, reason) }
    }

    /// How an attempt should end if `reply` is a refusal. Work that asks the ledger before it
    /// spends has no other cost, so the report is free. Add a `cost` if that is not so.
    pub fn if_refused(reply: Reserve) -> Option<Self> {
        let report = match reply {
            Reserve::Reserved { .. } | Reserve::Replay => return None,
            Reserve::Stale(_) | Reserve::CancelRequested => Self::deferred(Duration::ZERO),
            Reserve::BreakerOpen { retry_at, now } => {
                Self::deferred(Duration::from_millis(retry_at.saturating_sub(now)))
            }
            Reserve::Insufficient { account, asked, .. } => {
                Outcome::Unfunded(Shortfall { account, asked }).into()
            }
            Reserve::CallsExhausted { max, .. } => {
                Self::failed(ErrorClass::Permanent, format!("all {max} calls are used up"))
            }
            Reserve::Conflict { .. } => {
                Self::failed(ErrorClass::Unknown, "two calls of one attempt had the same name")
            }
        };
        Some(report.free())
    }

    /// Reports a cost of 0, as for a request that a service turned away.
    pub fn free(self) -> Self {
        Self { is_free: true, ..self }
    }

    pub fn cost(mut self, account: impl Into<String>, amount: u64) -> Self {
        self.cost.insert(account.into(), amount);
        self
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    /// A result that the queue could not store whole is evidence, and the task is not done.
    pub(crate) fn within(self, max_payload: u64) -> Self {
        match self.outcome {
            Outcome::Done(result) if result.len() as u64 > max_payload => {
                let outcome = Outcome::too_long(result.len() as u64, max_payload);
                Self { outcome, output: Some(result), ..self }
            }
            _ => self,
        }
    }
}
