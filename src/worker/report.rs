//! What the closure gives back.

use std::time::Duration;

use serde::Serialize;

use crate::{Balance, Cost, ErrorClass, Queue, Reserve, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "the worker has to hear of it"]
pub struct Report {
    pub outcome: Outcome,
    /// What the attempt cost, apart from calls that it settled itself. An account that is left
    /// out is booked at its estimate, unless the attempt was throttled or not tried.
    pub cost: Cost,
    /// The least wait before the task runs again. The worker claims nothing meanwhile.
    pub retry_after: Option<Duration>,
    /// Why the cost or the wait could not be found out. It counts toward `max_unknown`.
    pub fault: Option<String>,
}

/// Text that is over the queue's `max_payload` is cut, and marked so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done(String),
    Failed(ErrorClass, String),
    /// Not tried, through no fault of the task. This and the two below use no attempt.
    Deferred,
    /// The worker waits while running calls hold the money, and otherwise stops.
    Unfunded(Shortfall),
    /// No task can run here, so the worker stops.
    Unrunnable(String),
}

/// A reservation that an account could not cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shortfall {
    pub account: String,
    pub asked: u64,
}

impl Shortfall {
    /// `None` if the account was never funded.
    pub(super) fn available(&self, queue: &mut Queue) -> Result<Option<i64>> {
        Ok(match queue.balance(&self.account)? {
            Balance::Found(account) => Some(account.available),
            Balance::NotFound => None,
        })
    }

    pub(super) fn is_covered_by(&self, available: Option<i64>) -> bool {
        available.is_some_and(|available| i128::from(available) >= i128::from(self.asked))
    }
}

impl From<Outcome> for Report {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, cost: Cost::new(), retry_after: None, fault: None }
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

    /// How an attempt should end if `reply` is a refusal.
    pub fn if_refused(reply: Reserve) -> Option<Self> {
        Some(match reply {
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
        })
    }

    pub fn cost(mut self, account: impl Into<String>, amount: u64) -> Self {
        self.cost.insert(account.into(), amount);
        self
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }
}
