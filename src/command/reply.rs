//! The replies of the command language.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::Command;
use crate::ledger::{
    Balance, CallList, CorrectEstimates, Dispatch, Fund, Release, Reserve, Settle,
};
use crate::read::{Audit, Inspect, Snapshot, Stats, TaskList};
use crate::{
    Admission, Cancel, CancelUnstarted, Checkpoint, Claim, Configure, Error, Heartbeat, Init,
    KeepEvidence, Purge, Reconciled, Redrive, RedriveAll, Resolved, RetryDecision,
};

/// Matches every outcome of `fail` or `defer` that the queue recorded, so all but `Stale`.
macro_rules! recorded {
    () => {
        RetryDecision::Retry { .. }
            | RetryDecision::Quarantined { .. }
            | RetryDecision::Failed
            | RetryDecision::Expired
            | RetryDecision::Cancelled
    };
}

/// Declares [`Reply`] from one table: each op, its outcome, and the outcomes that grant the request.
macro_rules! replies {
    ($($op:ident($outcome:ty) => $granted:pat,)+) => {
        /// The outcome of any command. In JSON it is an object with a `status`.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        #[cfg_attr(feature = "web", derive(tsify::Tsify))]
        #[serde(untagged)]
        #[must_use = "the command may have been refused"]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the variants mirror the methods of `Queue`")]
        pub enum Reply {
            $($op($outcome),)+
            Error(Failure),
        }

        impl Reply {
            /// The `status` field of the reply's JSON.
            pub fn status(&self) -> &'static str {
                match self {
                    $(Self::$op(outcome) => outcome.into(),)+
                    Self::Error(failure) => failure.into(),
                }
            }

            fn is_granted(&self) -> bool {
                matches!(self, $(Self::$op($granted))|+)
            }

            /// Parses another process's reply to `command`, and fails if `json` is not one.
            /// Commands share statuses, so the JSON alone does not identify the outcome.
            pub fn from_json(command: &Command, json: &Value) -> serde_json::Result<Self> {
                match command {
                    _ if json["status"] == "error" => Deserialize::deserialize(json).map(Self::Error),
                    $(Command::$op { .. } => Deserialize::deserialize(json).map(Self::$op),)+
                }
            }
        }
    };
}

replies! {
    Init(Init) => _,
    Admit(Admission) => Admission::Accepted { .. } | Admission::Replay { .. },
    Claim(Claim) => Claim::Claimed(_),
    Resolve(Resolved) => Resolved::Done | Resolved::Quarantined | Resolved::Cancelled,
    CancelUnstarted(CancelUnstarted) => CancelUnstarted::Cancelled,
    Redrive(Redrive) => Redrive::Redriven { .. },
    RedriveAll(RedriveAll) => _,
    RedriveFailed(RedriveAll) => RedriveAll::Redriven { left: 0, .. },
    Reconcile(Reconciled) => Reconciled::Done | Reconciled::Failed,
    Heartbeat(Heartbeat) => Heartbeat::Extended { .. },
    Fail(RetryDecision) => recorded!(),
    Defer(RetryDecision) => recorded!(),
    Cancel(Cancel) => Cancel::Cancelled | Cancel::CancelRequested,
    Checkpoint(Checkpoint) => Checkpoint::Saved | Checkpoint::Replay,
    KeepEvidence(KeepEvidence) => KeepEvidence::Kept | KeepEvidence::Exists,
    Fund(Fund) => _,
    Reserve(Reserve) => Reserve::Reserved { .. } | Reserve::Replay,
    Dispatch(Dispatch) => Dispatch::Dispatched,
    Release(Release) => Release::Released,
    Settle(Settle) => Settle::Settled { .. } | Settle::Replay,
    CorrectEstimates(CorrectEstimates) => CorrectEstimates::Corrected { .. },
    Balance(Balance) => Balance::Found(_),
    Inspect(Inspect) => Inspect::Found(_),
    List(Report<TaskList>) => _,
    Calls(Report<CallList>) => _,
    Stats(Report<Stats>) => _,
    Snapshot(Report<Snapshot>) => _,
    Audit(Audit) => Audit::Ok,
    Purge(Purge) => _,
    Configure(Configure) => _,
}

/// Gives a status to a reply that cannot be refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Report<T> {
    /// The data that was asked for.
    Ok(T),
}

/// The reply to a command that failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Failure {
    /// The input was bad, or the storage failed.
    Error(Error),
}

/// The class of a reply, ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The request was granted, now or earlier.
    Success,
    /// The command was valid, and the queue refused it.
    Refusal,
    /// The caller has to change the command.
    BadInput,
    /// The storage failed, or an invariant is broken.
    Failure,
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::Error(Failure::Error(error))
    }
}

impl Reply {
    /// Classifies the reply.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Error(Failure::Error(error)) if error.code.is_bad_input() => Verdict::BadInput,
            Self::Error(_) | Self::Audit(Audit::Violated { .. }) => Verdict::Failure,
            _ if self.is_granted() => Verdict::Success,
            _ => Verdict::Refusal,
        }
    }

    /// The reply as a JSON object.
    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).expect("replies are plain data")
    }
}
