//! A durable queue on SQLite that accepts work and finishes it safely.
//!
//! ```
//! use spillgate::{Admission, Claim, NewTask, Queue, Resolution, Resolved, Settings, Terms};
//!
//! # fn main() -> spillgate::Result<()> {
//! // `Queue::create("jobs.sqlite", …)` keeps the queue in a file that many processes can share.
//! let mut queue = Queue::in_memory();
//! queue.init(&Settings::default())?;
//!
//! let email = NewTask::new("welcome-ada", "shop", "Hello, Ada");
//! assert!(matches!(queue.admit(&email)?, Admission::Accepted { .. }));
//! // A client that never heard the reply simply asks again.
//! assert!(matches!(queue.admit(&email)?, Admission::Replay { .. }));
//!
//! while let Claim::Claimed(task) = queue.claim(Terms::default())? {
//!     let resolved = queue.resolve(&task.token, Resolution::Done(Some("sent")))?;
//!     assert_eq!(resolved, Resolved::Done);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! - [`Queue`] has one method and one outcome enum for each operation. A refusal is an outcome;
//!   an [`Error`] is bad input, which changes nothing, or a storage failure.
//! - `SharedQueue` (not in the browser) is one handle for many threads, with group commit.
//! - [`ledger`] has the types for budgets and for calls to outside services.
//! - [`read`] has the types for inspecting, listing and auditing tasks.
//! - `worker` (not in the browser) is the loop that runs a closure for each task.
//! - [`command`] is the same API as JSON, for the command line, JavaScript and lessons.
//! - `lab` (feature `lab`) runs the queue under scripts, crashes and a simulated disk. Its API is
//!   unstable, and may change in any release.
//!
//! With `default-features = false` you get everything but the lab and the program.

#![warn(missing_docs, unnameable_types)]

#[cfg(all(feature = "cli", not(target_family = "wasm")))]
#[doc(hidden)]
pub mod cli;
pub mod command;
#[cfg(feature = "lab")]
pub mod lab;
mod queue;
#[cfg(all(feature = "web", target_family = "wasm"))]
#[allow(unnameable_types, reason = "its types are exported to JavaScript, not to Rust")]
mod web;
#[cfg(any(feature = "lab", not(target_family = "wasm")))]
pub mod worker;

#[cfg(not(target_family = "wasm"))]
pub use queue::SharedQueue;
pub use queue::ledger::{CallFilter, CallOutcome, Cost, Dispatch, NewCall};
pub use queue::read::{Inspect, Page, TaskFilter};
pub use queue::{
    Admission, Breaker, Cancel, CancelUnstarted, Checkpoint, Claim, ClaimedTask, Clock, Configure,
    Durability, Error, ErrorClass, ErrorCode, Evidence, FORMAT_VERSION, Finding, Heartbeat, Init,
    KeepEvidence, LONGEST_WAIT, Limit, Limits, MAX_CHECKPOINT_BYTES, MAX_CHECKPOINTS, MAX_INTEGER,
    MAX_NAME_BYTES, MAX_PAYLOAD_LIMIT, NewTask, Order, Part, Policy, Preset, Purge, Purgeable,
    Purged, Queue, Reason, Reconciled, Redrive, RedriveAll, Resolution, Resolved, Result,
    RetryDecision, Setback, Settings, Shortage, Stale, State, Terms, Token, Usage, ledger, read,
};

/// The manual's Rust examples, as doctests.
#[cfg(all(doctest, not(target_family = "wasm")))]
mod manual {
    #[doc = include_str!("../docs/use/libraries.md")]
    mod libraries {}
    #[doc = include_str!("../docs/use/worker.md")]
    mod worker {}
}
