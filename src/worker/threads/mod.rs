//! The worker's threads. One dispatcher talks to the queue, and a pool runs the closure.

mod dispatcher;
mod events;
mod handover;
mod job;
mod purger;
mod signal;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

pub use events::Event;
pub use job::Job;
pub use signal::{Signal, StopHandle};

use super::{Options, Report, Summary};
use crate::{Clock, Error, ErrorClass, Queue, Result, Settings};
use dispatcher::Dispatcher;
use events::Outbox;
use handover::{Giver, Handover};
use signal::SharedStatus;

/// The highest allowed [`Options::concurrency`].
pub const MAX_CONCURRENCY: usize = 1024;

/// Runs a closure for each task of one queue, on a pool of threads.
///
/// ```
/// use spillgate::worker::{Options, Report, Worker};
/// use spillgate::{NewTask, Queue, Settings};
///
/// # fn main() -> spillgate::Result<()> {
/// let mut queue = Queue::in_memory();
/// queue.init(&Settings::default())?;
/// let _ = queue.admit(&NewTask::new("greeting", "shop", "hello"))?;
///
/// let worker = Worker::new(queue, Options { concurrency: 4, drain: true, ..Options::default() })?;
/// let summary = worker.run(|job| Report::done(job.task.payload.to_uppercase()))?;
/// assert_eq!(summary.tally.done, 1);
/// # Ok(())
/// # }
/// ```
pub struct Worker {
    queue: Mutex<Queue>,
    /// The queue's settings when the worker was created.
    settings: Settings,
    options: Options,
    status: Arc<SharedStatus>,
}

impl Worker {
    /// Makes a worker. The queue must use the wall clock, and the concurrency must be from 1 to
    /// [`MAX_CONCURRENCY`].
    pub fn new(mut queue: Queue, options: Options) -> Result<Self> {
        let settings = queue.settings()?.clone();
        if settings.clock != Clock::Wall {
            return Err(Error::invalid(
                "a worker needs the wall clock, and this queue runs on the logical clock",
            ));
        }
        if !(1..=MAX_CONCURRENCY).contains(&options.concurrency) {
            let asked = options.concurrency;
            return Err(Error::invalid(format!(
                "concurrency must be from 1 to {MAX_CONCURRENCY}, not {asked}"
            )));
        }
        let status = Arc::new(SharedStatus::new(queue.now()?));
        Ok(Self { queue: Mutex::new(queue), settings, options, status })
    }

    /// Returns a handle that can stop this worker from another thread.
    pub fn stop_handle(&self) -> StopHandle {
        StopHandle(Arc::clone(&self.status))
    }

    /// Runs `work` for each task, and returns when the worker has stopped and all work has
    /// returned. A panic in `work` is an unknown outcome.
    ///
    /// It waits for a busy database. It fails on bad terms or a bad cost, or when the storage keeps
    /// failing for the length of a lease.
    pub fn run(self, work: impl Fn(&Job<'_>) -> Report + Sync) -> Result<Summary> {
        self.serve(&work, Outbox::default())
    }

    /// Runs like [`Worker::run`], and calls `observe` on this thread for each event. A slow
    /// observer never delays a heartbeat. If it falls far behind, new tasks wait until it catches
    /// up.
    pub fn run_observed(
        self,
        work: impl Fn(&Job<'_>) -> Report + Sync,
        observe: impl FnMut(Event<'_>),
    ) -> Result<Summary> {
        let waiting = AtomicUsize::new(0);
        let (outbox, inbox) = events::channel(&waiting);
        thread::scope(|scope| {
            let serve = || self.serve(&work, outbox);
            let serving = thread::Builder::new().spawn_scoped(scope, serve).map_err(no_thread)?;
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| inbox.deliver(observe))) {
                // The scope waits for the worker, so stop both its claims and its work.
                self.stop_handle().stop();
                self.stop_handle().stop();
                resume_unwind(panic);
            }
            serving.join().unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    fn serve(
        &self,
        work: &(impl Fn(&Job<'_>) -> Report + Sync),
        outbox: Outbox<'_>,
    ) -> Result<Summary> {
        let jobs = Handover::<Job<'_>>::new();
        let (to_dispatcher, reports) = mpsc::channel();
        let serve = || {
            while let Some(job) = jobs.take() {
                let report = attempt(work, &job);
                // If the dispatcher has failed, the report is dropped and the lease lapses.
                let _ = to_dispatcher.send((job.task.token, report));
            }
        };
        thread::scope(|pool| {
            let dispatcher = Dispatcher::new(self, Giver(&jobs), outbox);
            for _ in 0..self.options.concurrency {
                thread::Builder::new().spawn_scoped(pool, serve).map_err(no_thread)?;
            }
            dispatcher.run(&reports)
        })
    }
}

fn no_thread(error: std::io::Error) -> Error {
    Error::invalid(format!("concurrency is too high for this system: {error}"))
}

fn attempt(work: impl Fn(&Job<'_>) -> Report, job: &Job<'_>) -> Report {
    // The machine may have slept since the claim.
    if job.signal.cause().is_some() {
        return Report::deferred(Duration::ZERO).free();
    }
    catch_unwind(AssertUnwindSafe(|| work(job))).unwrap_or_else(|panic| {
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
        Report::failed(ErrorClass::Unknown, format!("panicked: {}", message.unwrap_or_default()))
    })
}

/// Locks a mutex even if it is poisoned, since a panic leaves nothing half done under these locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
