//! What the script language and `pipe` need to know about each op.
//!
//! The table has no wildcard, so a new op does not compile until it is described.

use serde::Serialize;

use super::request::Op;

/// The kind of actor that sends an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Admits and cancels tasks.
    Client,
    /// Claims tasks. In a script, its commands take `id` and `generation` from its last claim.
    Worker,
    /// Inspects and repairs the queue.
    Operator,
}

/// How an op uses the write lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The op must not hold the write lock.
    Reads,
    /// The op can share a commit with others.
    Writes,
    /// The op needs a transaction of its own: it may create the file, or has to stay short.
    WritesAlone,
}

pub struct Description {
    pub role: Role,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only `pipe` shares commits"))]
    pub access: Access,
    /// The fields that a script can give without their names, in order.
    pub positional: &'static [&'static str],
}

impl Op {
    pub(crate) fn describe(self) -> Description {
        use Access::{Reads, Writes, WritesAlone};
        use Role::{Client, Operator, Worker};
        let (role, access, positional): (_, _, &[&str]) = match self {
            Self::Admit => (Client, Writes, &["id", "payload"]),
            Self::CancelUnstarted => (Client, Writes, &["id"]),
            Self::Claim => (Worker, Writes, &[]),
            Self::Resolve => (Worker, Writes, &["result"]),
            Self::Redrive => (Operator, Writes, &["id", "generation"]),
            Self::Cancel => (Client, Writes, &["id"]),
            Self::Heartbeat => (Worker, Writes, &[]),
            Self::Fail => (Worker, Writes, &["class", "error"]),
            Self::Defer => (Worker, Writes, &["after"]),
            Self::Checkpoint => (Worker, Writes, &["step", "value"]),
            Self::Reserve => (Worker, Writes, &["call"]),
            Self::Dispatch => (Worker, Writes, &["call"]),
            Self::Release => (Worker, Writes, &["call"]),
            Self::Settle => (Worker, Writes, &["call", "outcome"]),
            Self::RedriveAll => (Operator, Writes, &["reason"]),
            Self::Reconcile => (Operator, Writes, &["id", "generation", "outcome", "result"]),
            Self::RedriveFailed => (Operator, Writes, &[]),
            Self::KeepEvidence => (Worker, Writes, &["output"]),
            Self::CorrectEstimates => (Operator, Writes, &["account", "amount", "outcome"]),
            Self::Fund => (Operator, Writes, &["account", "limit"]),
            Self::Balance => (Operator, Reads, &["account"]),
            Self::Inspect => (Operator, Reads, &["id"]),
            Self::List => (Operator, Reads, &[]),
            Self::Calls => (Operator, Reads, &[]),
            Self::Stats => (Operator, Reads, &[]),
            Self::Snapshot => (Operator, Reads, &[]),
            Self::Purge => (Operator, WritesAlone, &[]),
            Self::Configure => (Operator, WritesAlone, &[]),
            Self::Audit => (Operator, Reads, &[]),
            Self::Init => (Operator, WritesAlone, &[]),
        };
        Description { role, access, positional }
    }
}
