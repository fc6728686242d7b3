//! The SQLite file under the queue: opening it, transactions, locks, the clock and group commit.

pub(crate) mod clock;
#[allow(missing_docs, unnameable_types, reason = "public only through the lab")]
pub(crate) mod crash_point;
pub(crate) mod executor;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod export;
pub(crate) mod files;
pub(crate) mod format;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod group_commit;
pub(crate) mod lock;
pub(crate) mod open;
#[cfg(unix)]
pub(crate) mod recovery;
pub(crate) mod transaction;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod upgrade;
