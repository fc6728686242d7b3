//! The loop that runs a closure for each task: claims, heartbeats, retries and money.
//!
//! Start with `Worker`, which has an example. It needs threads, so the browser has only the types
//! that describe an attempt.

pub(crate) mod rules;
#[cfg(not(target_family = "wasm"))]
mod threads;

pub use rules::options::Options;
pub use rules::report::{Outcome, Report, Shortfall};
pub use rules::stop_timer::Cause;
pub use rules::summary::{Booking, Ended, Stopped, Summary, Tally, TaskFate};
#[cfg(not(target_family = "wasm"))]
pub use threads::{Event, Job, MAX_CONCURRENCY, Signal, StopHandle, Worker};
