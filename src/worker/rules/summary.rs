//! What became of each attempt, and of a whole run.

use serde::Serialize;

use super::report::{Outcome, Report, Shortfall};
use crate::ledger::Cost;
use crate::{RetryDecision, Token};

/// One attempt, as it was recorded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ended {
    /// The attempt's fencing token.
    pub token: Token,
    /// The closure's report, as the worker recorded it.
    pub report: Report,
    /// What became of the task.
    pub fate: TaskFate,
    /// What was booked for the attempt's launch.
    pub booking: Booking,
    /// Whether it failed as the worker was stopping, and so was not counted.
    pub was_interrupted: bool,
}

/// What became of a task after one attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskFate {
    /// The task is done, and its result is stored.
    Done,
    /// The attempt did not make the task done, and the queue decided this.
    NotDone(RetryDecision),
}

impl TaskFate {
    /// Whether the task is left without a result, although nobody cancelled it.
    pub fn is_given_up(self) -> bool {
        use RetryDecision::{Expired, Failed, Quarantined};
        matches!(self, Self::NotDone(Failed | Expired | Quarantined { .. }))
    }
}

/// The costs of launches, by account. Calls that the work settles itself are not included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Booking {
    /// The amount booked.
    pub spent: Cost,
    /// The part of `spent` that was not reported, and so was booked at its estimate.
    pub assumed: Cost,
    /// The part of `spent` that was above the estimate.
    pub overrun: Cost,
    /// The amount that stays reserved until someone finds out the cost and settles it.
    pub unsettled: Cost,
}

/// Counts of this worker's attempts, by what became of their tasks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Attempts that finished their task.
    pub done: u64,
    /// Attempts that failed, and whose task was queued again.
    pub retried: u64,
    /// Attempts whose task was handed back without using an attempt.
    pub deferred: u64,
    /// Attempts whose task failed permanently.
    pub failed: u64,
    /// Attempts whose task was quarantined.
    pub quarantined: u64,
    /// Attempts whose task could not be retried before its deadline.
    pub expired: u64,
    /// Attempts whose task was cancelled.
    pub cancelled: u64,
    /// Attempts that lost their lease before they were recorded. Their output is kept as evidence.
    pub stale: u64,
    /// Reports with a fault, whatever became of the task.
    pub faulty_reports: u64,
    /// Finished tasks that this worker purged, whoever ran them.
    pub purged: u64,
    /// The total costs of the attempts.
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
#[non_exhaustive]
pub enum Stopped {
    /// The worker was draining, and no task was left queued or in flight.
    Drained,
    /// The worker was stopped through its stop handle.
    Interrupted,
    /// The budget is empty, and no running call holds enough to wait for.
    Insufficient(Shortfall),
    /// `max_unknown` tasks in a row had an unknown outcome.
    UnknownOutcomes {
        /// The error of the last one.
        last_error: String,
    },
    /// `max_failures` tasks in a row failed, expired or went to quarantine, during a drain.
    Failures {
        /// The number of tasks.
        tasks: usize,
        /// The error of the last one.
        last_error: String,
    },
    /// An attempt asked the worker to stop.
    Requested {
        /// The reason that it gave.
        reason: String,
    },
    /// An attempt reported that no task can run here.
    Unrunnable {
        /// The error that it gave.
        error: String,
    },
}

/// The result of a worker's run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[must_use = "the worker may have stopped with work left"]
#[non_exhaustive]
pub struct Summary {
    /// Why the worker stopped.
    #[serde(flatten)]
    pub stopped: Stopped,
    /// What its attempts achieved and cost.
    pub tally: Tally,
}
