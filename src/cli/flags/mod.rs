//! The flags of each command. They are named after the fields of its JSON.

mod attempt;
mod init;
mod money;
mod policy;
mod report;
mod task;
mod token;
pub mod values;

pub use attempt::{Checkpoint, Claim, Defer, Fail, Heartbeat, Resolve};
pub use init::Init;
pub use money::{Balance, Dispatch, Fund, Release, Reserve, Settle};
pub use report::{Audit, Inspect, Snapshot, Stats};
pub use task::{Admit, Cancel, CancelUnstarted, Reconcile, Redrive, RedriveAll};
