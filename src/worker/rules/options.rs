//! A worker's options.

use std::time::Duration;

use crate::Terms;
use crate::ledger::Cost;

/// How a worker runs. Start from `Options::default()`.
#[derive(Clone, Debug)]
pub struct Options {
    /// How many tasks run at once.
    pub concurrency: usize,
    /// The lease, timeout and idempotence that each claim asks for.
    pub terms: Terms,
    /// The most that one attempt should cost. It is reserved before the attempt starts.
    pub cost: Cost,
    /// Whether to stop once no task is queued or in flight.
    pub drain: bool,
    /// Stop when this many tasks in a row have an unknown outcome. 0 never stops.
    pub max_unknown: usize,
    /// When this many tasks in a row have failed, expired or gone to quarantine, a drain stops,
    /// and any other worker tries one task at a time until one succeeds. 0 is no limit.
    pub max_failures: usize,
    /// Whether to [purge](crate::Queue::purge) finished tasks after their replay window.
    pub purge: bool,
    /// The longest time that work gets to return after it is told to stop.
    pub grace: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            concurrency: 1,
            terms: Terms::default(),
            cost: Cost::new(),
            drain: false,
            max_unknown: 5,
            max_failures: 20,
            purge: false,
            grace: Duration::from_secs(5),
        }
    }
}
