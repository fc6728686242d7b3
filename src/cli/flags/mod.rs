//! The flags of each command. They are named after the fields of its JSON.

mod init;
mod policy;
mod task;

pub use init::Init;
pub use task::{Admit, Audit, CancelUnstarted, Claim, Redrive, Resolve, Snapshot};
