//! Telling work to stop. A signal works out its own deadlines, so it fires on time even while the
//! bookkeeping waits for a busy database.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use super::lock;
use crate::worker::rules::stop_timer::{Cause, StopTimer};
use crate::worker::rules::ticks;
use crate::{ClaimedTask, Heartbeat};

/// How often a waiting thread checks its state. Sleeps are short, because a timer stands still
/// while the machine is suspended.
pub(super) const POLL: Duration = Duration::from_millis(25);

/// What all the threads of a worker can see: queue time, and requests to stop.
#[derive(Debug)]
pub(super) struct SharedStatus {
    last_reading: Mutex<(u64, Instant, SystemTime)>,
    stop_requests: AtomicUsize,
}

impl SharedStatus {
    pub fn new(now: u64) -> Self {
        let last_reading = Mutex::new((now, Instant::now(), SystemTime::now()));
        Self { last_reading, stop_requests: AtomicUsize::new(0) }
    }

    pub fn set(&self, now: u64) {
        *lock(&self.last_reading) = (now, Instant::now(), SystemTime::now());
    }

    /// Estimates queue time from the last reading. The monotonic clock misses a suspend and the
    /// system clock can step back, so it uses the one that has advanced more.
    fn now(&self) -> u64 {
        let (tick, monotonic, system) = *lock(&self.last_reading);
        tick + ticks(monotonic.elapsed().max(system.elapsed().unwrap_or_default()))
    }

    pub fn stops_claiming(&self) -> bool {
        self.stop_requests.load(Ordering::Relaxed) >= 1
    }

    pub fn stops_work(&self) -> bool {
        self.stop_requests.load(Ordering::Relaxed) >= 2
    }
}

/// Stops a worker from any thread.
#[derive(Clone, Debug)]
pub struct StopHandle(pub(super) Arc<SharedStatus>);

impl StopHandle {
    /// The first call stops claiming and lets running work finish. The second stops that too.
    pub fn stop(&self) {
        self.0.stop_requests.fetch_add(1, Ordering::Relaxed);
    }
}

/// Tells one attempt when to stop, and why. A thread cannot be killed, so the work must check it.
#[derive(Clone, Debug)]
pub struct Signal {
    status: Arc<SharedStatus>,
    timer: Arc<Mutex<StopTimer>>,
}

impl Signal {
    pub(super) fn new(status: Arc<SharedStatus>, task: &ClaimedTask, grace: Duration) -> Self {
        Self { status, timer: Arc::new(Mutex::new(StopTimer::new(task, grace))) }
    }

    /// Why the work has to stop, if it has to. Once there is a cause, it stays.
    pub fn cause(&self) -> Option<Cause> {
        let now = self.status.now();
        lock(&self.timer).cause(now, self.status.stops_work())
    }

    /// Whether the worker has been told to stop. Work may still finish until there is a cause.
    pub fn worker_is_stopping(&self) -> bool {
        self.status.stops_claiming()
    }

    /// Sleeps for `duration`, or until there is a cause to stop.
    pub fn wait(&self, duration: Duration) -> Option<Cause> {
        let start = Instant::now();
        loop {
            let (cause, left) = (self.cause(), duration.saturating_sub(start.elapsed()));
            if cause.is_some() || left.is_zero() {
                return cause;
            }
            std::thread::sleep(left.min(POLL));
        }
    }

    /// The time left until the work must return. Heartbeats extend it.
    pub fn time_left(&self) -> Duration {
        let now = self.status.now();
        Duration::from_millis(lock(&self.timer).ticks_left(now))
    }

    /// The time until the attempt's timeout or the task's deadline, if it has either.
    pub fn time_to_limit(&self) -> Option<Duration> {
        let now = self.status.now();
        lock(&self.timer).limit().map(|limit| Duration::from_millis(limit.saturating_sub(now)))
    }

    pub(super) fn raised(&self) -> Option<Cause> {
        lock(&self.timer).raised()
    }

    pub(super) fn raise(&self, cause: Cause) {
        let now = self.status.now();
        lock(&self.timer).raise(cause, now);
    }

    pub(super) fn hear(&self, reply: Heartbeat) {
        let now = self.status.now();
        lock(&self.timer).hear(reply, now, self.status.stops_work());
    }
}
