//! What the closure is given.

use std::sync::Mutex;

use super::lock;
use super::signal::Signal;
use crate::ledger::{CallOutcome, Cost, Dispatch, NewCall, Release, Reserve, Settle};
use crate::{Checkpoint, ClaimedTask, Queue, Result};

/// One attempt at one task. Each method is that of [`Queue`], with this attempt's token.
pub struct Job<'a> {
    pub task: ClaimedTask,
    pub signal: Signal,
    /// The queue's `max_payload` at the claim. A longer result quarantines the task.
    pub max_result: u64,
    pub(super) queue: &'a Mutex<Queue>,
}

impl Job<'_> {
    /// # Errors
    /// As for [`Queue::reserve`].
    pub fn reserve(&self, call: NewCall<'_>) -> Result<Reserve> {
        lock(self.queue).reserve(&self.task.token, call)
    }

    /// # Errors
    /// As for [`Queue::dispatch`].
    pub fn dispatch(&self, call: &str) -> Result<Dispatch> {
        lock(self.queue).dispatch(&self.task.token, call)
    }

    /// # Errors
    /// As for [`Queue::release`].
    pub fn release(&self, call: &str) -> Result<Release> {
        lock(self.queue).release(&self.task.token, call)
    }

    /// # Errors
    /// As for [`Queue::settle`].
    pub fn settle(&self, call: &str, cost: &Cost, outcome: CallOutcome) -> Result<Settle> {
        lock(self.queue).settle(&self.task.token, call, cost, outcome)
    }

    /// # Errors
    /// As for [`Queue::checkpoint`].
    pub fn checkpoint(&self, step: &str, value: &str) -> Result<Checkpoint> {
        lock(self.queue).checkpoint(&self.task.token, step, value)
    }
}
