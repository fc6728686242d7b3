//! The flags of each command. They are named after the fields of its JSON.

mod attempt;
mod init;
mod money;
mod policy;
mod purge;
mod report;
mod task;
mod token;
mod values;

pub use attempt::{Checkpoint, Claim, Defer, Fail, Heartbeat, KeepEvidence, Resolve};
pub use init::{Configure, Init};
pub use money::{Balance, CorrectEstimates, Dispatch, Fund, Release, Reserve, Settle};
pub use purge::Purge;
pub use report::{Audit, Inspect, Snapshot, Stats};
pub use task::{Admit, Cancel, CancelUnstarted, Reconcile, Redrive, RedriveAll, RedriveFailed};
pub use values::{any, read_bytes, read_text};
