//! Reading a queue without changing it: single tasks, lists, totals and the audit.

pub(super) mod audit;
pub(super) mod inspect;
pub(super) mod paging;
pub(super) mod snapshot;
pub(super) mod stats;

pub use audit::{Audit, INVARIANTS, Invariant, Violation};
#[cfg(all(feature = "cli", not(target_family = "wasm")))]
pub(crate) use inspect::TaskWithPayload;
pub use inspect::{Inspect, TaskDetails, TaskFilter, TaskList, TaskRecord};
pub use paging::{MAX_PAGE, Page};
pub use snapshot::{Snapshot, TaskSummary};
pub use stats::{Outlook, Stats, WaitCause, WaitGroup};

pub use super::history::{AttemptEnding, AttemptRecord, MAX_HISTORY};
