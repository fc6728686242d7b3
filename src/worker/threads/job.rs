//! The job that the worker's closure receives.

use std::sync::Mutex;

use super::lock;
use super::signal::Signal;
use crate::ledger::{CallOutcome, Cost, Dispatch, NewCall, Release, Reserve, Settle};
use crate::{Checkpoint, ClaimedTask, Queue, Result};

/// One attempt at one task. Its methods call those of [`Queue`] with this attempt's token.
pub struct Job<'a> {
    /// The task to run.
    pub task: ClaimedTask,
    /// The signal that tells the work when to stop.
    pub signal: Signal,
    /// The queue's `max_payload` at the claim. A longer result quarantines the task.
    pub max_result: u64,
    pub(super) queue: &'a Mutex<Queue>,
}

impl Job<'_> {
    /// Runs several commands in one commit: see [`Queue::together`].
    #[cfg(feature = "cli")]
    pub(crate) fn together<T>(&self, commands: impl FnOnce(&mut Queue) -> Result<T>) -> Result<T> {
        lock(self.queue).together(commands)
    }

    /// Holds money for a call: see [`Queue::reserve`].
    pub fn reserve(&self, call: NewCall<'_>) -> Result<Reserve> {
        lock(self.queue).reserve(&self.task.token, call)
    }

    /// Records that a request is about to be sent: see [`Queue::dispatch`].
    pub fn dispatch(&self, call: &str) -> Result<Dispatch> {
        lock(self.queue).dispatch(&self.task.token, call)
    }

    /// Frees the money of an unused call: see [`Queue::release`].
    pub fn release(&self, call: &str) -> Result<Release> {
        lock(self.queue).release(&self.task.token, call)
    }

    /// Books what a call cost: see [`Queue::settle`].
    pub fn settle(&self, call: &str, cost: &Cost, outcome: CallOutcome) -> Result<Settle> {
        lock(self.queue).settle(&self.task.token, call, cost, outcome)
    }

    /// Saves the result of one step: see [`Queue::checkpoint`].
    pub fn checkpoint(&self, step: &str, value: &str) -> Result<Checkpoint> {
        lock(self.queue).checkpoint(&self.task.token, step, value)
    }
}
