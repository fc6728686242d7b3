//! The simulated outside service that workers call. It knows nothing of leases or budgets.

use serde::Serialize;

use crate::ClaimedTask;

/// How many characters of a payload a receipt keeps. The stage shows fewer.
const PAYLOAD_KEPT: usize = 80;

/// A worker's request, and how the script has the service treat it.
#[derive(Clone, Debug, Default)]
pub struct ServiceRequest {
    /// Whether the request carries the operation key.
    pub keyed: bool,
    /// Whether the request changes nothing, like a search.
    pub read_only: bool,
    /// If set, the service refuses with this message and does nothing.
    pub refusal: Option<String>,
    pub bill: u64,
    pub lose_reply: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum ServiceOutcome {
    /// The work was done.
    Sent,
    /// The service had seen the key, and did not do the work again.
    Deduplicated,
    Answered,
    Refused,
}

/// One request, as the service saw it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Receipt {
    /// The request's number, counted from 1.
    pub number: usize,
    pub status: ServiceOutcome,
    pub id: String,
    pub payload: String,
    pub by: String,
    pub key: Option<String>,
    pub refusal: Option<String>,
    pub bill: u64,
    /// How often the task's work has been done, up to and including this request.
    pub times: usize,
    /// The total of all bills so far.
    pub billed: u64,
}

impl ServiceRequest {
    pub fn receipt(&self, by: &str, task: &ClaimedTask, earlier: &[Receipt]) -> Receipt {
        let key = self.keyed.then(|| task.operation_key.clone());
        let done = || earlier.iter().filter(|receipt| receipt.status == ServiceOutcome::Sent);
        let status = match self {
            Self { refusal: Some(_), .. } => ServiceOutcome::Refused,
            Self { read_only: true, .. } => ServiceOutcome::Answered,
            Self { keyed: true, .. } if done().any(|receipt| receipt.key == key) => {
                ServiceOutcome::Deduplicated
            }
            _ => ServiceOutcome::Sent,
        };
        Receipt {
            number: earlier.len() + 1,
            status,
            id: task.token.id.clone(),
            payload: task.payload.chars().take(PAYLOAD_KEPT).collect(),
            by: by.into(),
            key,
            refusal: self.refusal.clone(),
            bill: self.bill,
            times: done().filter(|receipt| receipt.id == task.token.id).count()
                + usize::from(status == ServiceOutcome::Sent),
            billed: earlier.last().map_or(0, |last| last.billed) + self.bill,
        }
    }
}
