//! The loop that runs a closure for each task: claims, heartbeats, retries and money.
//!
//! ```
//! use spillgate::worker::{Options, Report, Worker};
//! use spillgate::{NewTask, Queue, Settings};
//!
//! # fn main() -> spillgate::Result<()> {
//! let mut queue = Queue::in_memory();
//! queue.init(&Settings::default())?;
//! let _ = queue.admit(&NewTask::new("greeting", "shop", "hello"))?;
//!
//! let worker = Worker::new(queue, Options { concurrency: 4, drain: true, ..Options::default() })?;
//! let summary = worker.run(|job| Report::done(job.task.payload.to_uppercase()))?;
//! assert_eq!(summary.tally.done, 1);
//! # Ok(())
//! # }
//! ```

pub(crate) mod rules;
#[cfg(not(target_family = "wasm"))]
mod threads;

pub use rules::options::Options;
pub use rules::report::{Outcome, Report, Shortfall};
pub use rules::stop_timer::Cause;
pub use rules::summary::{Booking, Ended, Stopped, Summary, Tally, TaskFate};
#[cfg(not(target_family = "wasm"))]
pub use threads::{Event, Job, MAX_CONCURRENCY, Signal, StopHandle, Worker};
