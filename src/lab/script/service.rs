//! A stand-in for every service beyond the database. It knows nothing of leases or budgets.

use serde::Serialize;

use crate::ClaimedTask;

/// Characters, and more than the stage can show.
const PAYLOAD_KEPT: usize = 80;

/// A worker's request, and how the script has the service treat it.
#[derive(Clone, Debug, Default)]
pub struct ServiceRequest {
    /// Carries the operation key.
    pub keyed: bool,
    /// Changes nothing, like a search.
    pub read_only: bool,
    /// The service refuses with this, and does nothing.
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
    /// Counts from 1.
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
    /// All bills so far.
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
