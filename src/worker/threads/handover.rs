//! Hands jobs from the dispatcher to the pool's threads.
//!
//! A channel behind a mutex would do, but its threads wake one after another, which costs a short
//! task more than its work does.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use super::lock;

pub(super) struct Handover<T> {
    /// The jobs that no thread has taken yet, or `None` once no more will come.
    waiting: Mutex<Option<VecDeque<T>>>,
    changed: Condvar,
}

/// The dispatcher's end. Dropping it drops the jobs that wait, and lets the threads end.
pub(super) struct Giver<'a, T>(pub &'a Handover<T>);

impl<T> Handover<T> {
    pub fn new() -> Self {
        Self { waiting: Mutex::new(Some(VecDeque::new())), changed: Condvar::new() }
    }

    /// Waits for a job.
    pub fn take(&self) -> Option<T> {
        let is_empty =
            |jobs: &mut Option<VecDeque<T>>| jobs.as_ref().is_some_and(VecDeque::is_empty);
        let waiting = self.changed.wait_while(lock(&self.waiting), is_empty);
        waiting.unwrap_or_else(PoisonError::into_inner).as_mut()?.pop_front()
    }
}

impl<T> Giver<'_, T> {
    pub fn give(&self, jobs: Vec<T>) {
        let count = jobs.len();
        lock(&self.0.waiting).get_or_insert_default().extend(jobs);
        (0..count).for_each(|_| self.0.changed.notify_one());
    }
}

impl<T> Drop for Giver<'_, T> {
    fn drop(&mut self) {
        *lock(&self.0.waiting) = None;
        self.0.changed.notify_all();
    }
}
