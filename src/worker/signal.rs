//! Telling work to stop. A signal works out its own deadlines, so it fires on time even while the
//! bookkeeping waits for a busy database.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use super::{lock, ticks};
use crate::ClaimedTask;

/// How often a waiting thread looks up. No sleep is longer, since a timer stands still while the
/// machine is suspended.
pub(super) const POLL: Duration = Duration::from_millis(25);
/// The most that is kept, at the end of a lease, for recording how the attempt ended.
const MARGIN_TICKS: u64 = 1000;

/// Why work has to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Cause {
    #[strum(to_string = "the task was cancelled")]
    Cancel,
    /// The attempt's timeout or the task's deadline is near.
    #[strum(to_string = "timed out")]
    Timeout,
    /// The lease has lapsed, or is about to and could not be renewed.
    #[strum(to_string = "the lease was lost")]
    LostLease,
    #[strum(to_string = "the worker was stopped")]
    Shutdown,
}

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

    /// The monotonic clock misses a suspend and the system clock can step back, so whichever
    /// has run further since the queue was last asked is believed.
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

/// Says when one attempt has to stop, and why. A thread cannot be killed, so work has to look.
#[derive(Clone, Debug)]
pub struct Signal {
    status: Arc<SharedStatus>,
    hold: Arc<Mutex<Hold>>,
}

#[derive(Debug)]
struct Hold {
    lease: u64,
    /// No heartbeat reaches past this.
    limit: Option<u64>,
    /// Work is told to stop `notice` ticks before it has to be gone, which is `margin` ticks
    /// before the lease ends.
    notice: u64,
    margin: u64,
    grace: u64,
    /// The first cause, and when it arose.
    raised: Option<(Cause, u64)>,
}

impl Signal {
    pub(super) fn new(status: Arc<SharedStatus>, task: &ClaimedTask, grace: Duration) -> Self {
        let (tenth, grace) = ((task.lease - task.now) / 10, ticks(grace));
        let hold = Hold {
            lease: task.lease,
            limit: task.timeout_at.into_iter().chain(task.deadline).min(),
            notice: tenth.min(grace),
            margin: tenth.min(MARGIN_TICKS),
            grace,
            raised: None,
        };
        Self { status, hold: Arc::new(Mutex::new(hold)) }
    }

    /// Why the work has to stop, if it has to. Once there is a cause, it stays.
    pub fn cause(&self) -> Option<Cause> {
        let now = self.status.now();
        let mut hold = lock(&self.hold);
        if now + hold.notice + hold.margin >= hold.lease {
            let at_limit = hold.limit == Some(hold.lease);
            hold.raised
                .get_or_insert((if at_limit { Cause::Timeout } else { Cause::LostLease }, now));
        } else if self.status.stops_work() {
            hold.raised.get_or_insert((Cause::Shutdown, now));
        }
        hold.raised.map(|(cause, _)| cause)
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

    /// How long until the work has to be gone, as things stand. Heartbeats renew it.
    pub fn time_left(&self) -> Duration {
        let now = self.status.now();
        let hold = lock(&self.hold);
        let end_of_grace = hold.raised.map_or(u64::MAX, |(_, since)| since + hold.grace);
        let end = hold.lease.saturating_sub(hold.margin).min(end_of_grace);
        Duration::from_millis(end.saturating_sub(now))
    }

    /// The cause that the work may have seen, without looking for a new one.
    pub(super) fn raised(&self) -> Option<Cause> {
        lock(&self.hold).raised.map(|(cause, _)| cause)
    }

    pub(super) fn raise(&self, cause: Cause) {
        let now = self.status.now();
        lock(&self.hold).raised.get_or_insert((cause, now));
    }

    pub(super) fn renew(&self, lease: u64) {
        lock(&self.hold).lease = lease;
    }
}
