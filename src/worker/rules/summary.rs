//! What became of each attempt, and of a whole run.

use serde::Serialize;

use super::report::{Outcome, Report, Shortfall};
use crate::ledger::Cost;
use crate::{RetryDecision, Token};

/// One attempt, as it was recorded.
#[derive(Clone, Debug)]
pub struct Ended {
    pub token: Token,
    pub report: Report,
    pub fate: TaskFate,
    pub booking: Booking,
    /// Whether it failed as the worker was stopping, and so was not counted.
    pub was_interrupted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskFate {
    Done,
    NotDone(RetryDecision),
}

impl TaskFate {
    /// Whether the task is left without a result, although nobody cancelled it.
    pub fn is_given_up(self) -> bool {
        use RetryDecision::{Expired, Failed, Quarantined};
        matches!(self, Self::NotDone(Failed | Expired | Quarantined { .. }))
    }
}

/// What became of the money of launches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Booking {
    pub spent: Cost,
    /// The part of `spent` that was not reported, and so was booked at its estimate.
    pub assumed: Cost,
    /// The part of `spent` that was above the estimate.
    pub overrun: Cost,
    /// Still reserved, until someone finds out the cost and settles it.
    pub unsettled: Cost,
}

/// This worker's attempts, by what became of their tasks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub done: u64,
    pub retried: u64,
    /// Handed back without using an attempt.
    pub deferred: u64,
    pub failed: u64,
    pub quarantined: u64,
    pub expired: u64,
    pub cancelled: u64,
    /// The lease was gone before the outcome could be stored. What came of it is kept as evidence.
    pub stale: u64,
    /// Reports with a fault, whatever became of the task.
    pub faulty_reports: u64,
    /// Finished tasks that this worker purged, whoever ran them.
    pub purged: u64,
    #[serde(flatten)]
    pub money: Booking,
}

impl Tally {
    /// How many of the tasks failed, expired or went to quarantine.
    pub fn given_up(&self) -> u64 {
        self.failed + self.expired + self.quarantined
    }

    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only the threads call it"))]
    pub(crate) fn add(&mut self, ended: &Ended) {
        let tried = matches!(ended.report.outcome, Outcome::Failed(..)) && !ended.was_interrupted;
        *match ended.fate {
            TaskFate::Done => &mut self.done,
            TaskFate::NotDone(RetryDecision::Retry { .. }) if tried => &mut self.retried,
            TaskFate::NotDone(RetryDecision::Retry { .. }) => &mut self.deferred,
            TaskFate::NotDone(RetryDecision::Failed) => &mut self.failed,
            TaskFate::NotDone(RetryDecision::Quarantined { .. }) => &mut self.quarantined,
            TaskFate::NotDone(RetryDecision::Expired) => &mut self.expired,
            TaskFate::NotDone(RetryDecision::Cancelled) => &mut self.cancelled,
            TaskFate::NotDone(RetryDecision::Stale(_)) => &mut self.stale,
        } += 1;
        self.faulty_reports += u64::from(ended.report.fault.is_some());
        let (totals, more) = (&mut self.money, &ended.booking);
        for (total, cost) in [
            (&mut totals.spent, &more.spent),
            (&mut totals.assumed, &more.assumed),
            (&mut totals.overrun, &more.overrun),
            (&mut totals.unsettled, &more.unsettled),
        ] {
            for (account, amount) in cost {
                *total.entry(account.clone()).or_default() += amount;
            }
        }
    }
}

/// Why a worker stopped. In every case the tasks that it had not started stay queued.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Stopped {
    Drained,
    /// Through its stop handle.
    Interrupted,
    /// The budget is empty, and no running call holds enough to wait for.
    Insufficient(Shortfall),
    /// `max_unknown` tasks in a row.
    UnknownOutcomes {
        last_error: String,
    },
    /// `max_failures` tasks in a row failed, expired or went to quarantine, during a drain.
    Failures {
        tasks: usize,
        last_error: String,
    },
    /// An attempt asked for it.
    Requested {
        reason: String,
    },
    Unrunnable {
        error: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[must_use = "the worker may have stopped with work left"]
pub struct Summary {
    #[serde(flatten)]
    pub stopped: Stopped,
    pub tally: Tally,
}
