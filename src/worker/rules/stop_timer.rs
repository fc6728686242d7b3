//! When one attempt has to stop, and why.

use std::time::Duration;

use super::ticks;
use crate::{ClaimedTask, Heartbeat};

/// The most time that is kept, at the end of a lease, for recording how the attempt ended.
const MARGIN_TICKS: u64 = 1000;

/// Why work has to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Cause {
    /// A client or an operator cancelled the task.
    #[strum(to_string = "the task was cancelled")]
    Cancel,
    /// The attempt's timeout or the task's deadline is near.
    #[strum(to_string = "timed out")]
    Timeout,
    /// The lease has lapsed, or is about to and could not be renewed.
    #[strum(to_string = "the lease was lost")]
    LostLease,
    /// The worker was stopped a second time, or has failed.
    #[strum(to_string = "the worker was stopped")]
    Shutdown,
}

/// The deadlines of one attempt. The work is told to stop `notice` ticks before it must return, and
/// it must return `margin` ticks before its lease ends.
#[derive(Debug)]
pub struct StopTimer {
    lease_end: u64,
    /// The timeout or the deadline. No heartbeat renews the lease past it.
    limit: Option<u64>,
    notice: u64,
    margin: u64,
    grace: u64,
    /// The first cause, and when it arose.
    raised: Option<(Cause, u64)>,
}

#[allow(missing_docs, reason = "public only through the lab")]
impl StopTimer {
    pub fn new(task: &ClaimedTask, grace: Duration) -> Self {
        let (tenth, grace) = ((task.lease_end - task.now) / 10, ticks(grace));
        Self {
            lease_end: task.lease_end,
            limit: task.timeout_at.into_iter().chain(task.deadline).min(),
            notice: tenth.min(grace),
            margin: tenth.min(MARGIN_TICKS),
            grace,
            raised: None,
        }
    }

    /// Why the work has to stop at `now`, if it has to. The first cause stays.
    pub fn cause(&mut self, now: u64, worker_stops_work: bool) -> Option<Cause> {
        if now >= self.warning_at() {
            self.raise(if self.is_at_limit() { Cause::Timeout } else { Cause::LostLease }, now);
        } else if worker_stops_work {
            self.raise(Cause::Shutdown, now);
        }
        self.raised()
    }

    /// The tick at which the work is told to stop, unless a heartbeat renews the lease before it.
    pub fn warning_at(&self) -> u64 {
        self.lease_end.saturating_sub(self.notice + self.margin)
    }

    /// The tick of the timeout or the deadline.
    pub fn limit(&self) -> Option<u64> {
        self.limit
    }

    /// Whether the lease already ends at the timeout or the deadline, so no heartbeat can renew it.
    pub fn is_at_limit(&self) -> bool {
        self.limit == Some(self.lease_end)
    }

    /// The cause that the work may have seen. This does not look for a new one.
    pub fn raised(&self) -> Option<Cause> {
        self.raised.map(|(cause, _)| cause)
    }

    pub fn raise(&mut self, cause: Cause, now: u64) {
        self.raised.get_or_insert((cause, now));
    }

    /// Follows the queue's reply to a heartbeat.
    pub fn hear(&mut self, reply: Heartbeat, now: u64, worker_stops_work: bool) {
        self.lease_end = match reply {
            Heartbeat::Extended { lease_end, .. } => lease_end,
            Heartbeat::CancelRequested { lease_end, .. } => {
                self.raise(Cause::Cancel, now);
                lease_end
            }
            Heartbeat::Stale(_) => {
                let cause = self.cause(now, worker_stops_work).unwrap_or(Cause::LostLease);
                self.raise(cause, now);
                0
            }
        };
    }

    /// How many ticks remain until the work must return.
    pub fn ticks_left(&self, now: u64) -> u64 {
        let end_of_grace = self.raised.map_or(u64::MAX, |(_, since)| since + self.grace);
        self.lease_end.saturating_sub(self.margin).min(end_of_grace).saturating_sub(now)
    }
}
