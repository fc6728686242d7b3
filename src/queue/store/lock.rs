//! Waiting for a lock that another connection holds.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rusqlite::Connection;
use web_time::Instant;

use crate::Result;

/// How long an operation waits for the write lock before it fails as busy.
pub(crate) const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a WAL restart waits. It blocks writers meanwhile, and can be retried later.
const BRIEF_TIMEOUT: Duration = Duration::from_millis(100);
/// The pause between tries for a lock. SQLite's own handler backs off to 100 ms, so a writer that
/// has waited long keeps losing to new ones. A short, constant pause is fair to all.
const LOCK_POLL: Duration = Duration::from_micros(500);

/// Pauses, and says whether it is worth trying again.
pub(crate) fn wait_for_lock(since: Instant) -> bool {
    std::thread::sleep(LOCK_POLL);
    since.elapsed() < LOCK_TIMEOUT
}

/// Decides how long one connection waits for a lock.
pub(crate) struct BusyHandler {
    is_brief: Arc<AtomicBool>,
}

impl BusyHandler {
    pub fn install(connection: &mut Connection) -> Result<Self> {
        let handler = Self { is_brief: Arc::default() };
        let (is_brief, mut since) = (Arc::clone(&handler.is_brief), Instant::now());
        connection.busy_handler(Some(move |tries| {
            if tries == 0 {
                since = Instant::now();
            }
            let gives_up = is_brief.load(Ordering::Relaxed) && since.elapsed() >= BRIEF_TIMEOUT;
            !gives_up && wait_for_lock(since)
        }))?;
        Ok(handler)
    }

    /// Runs `upkeep` with the brief timeout.
    pub fn briefly<T>(&self, upkeep: impl FnOnce() -> T) -> T {
        self.is_brief.store(true, Ordering::Relaxed);
        let outcome = upkeep();
        self.is_brief.store(false, Ordering::Relaxed);
        outcome
    }
}
