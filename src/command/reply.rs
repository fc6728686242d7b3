//! What comes back.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Command;
use crate::{Admission, Audit, CancelUnstarted, Claim, Error, Init, Redrive, Resolved, Snapshot};

/// The outcome of any command. In JSON it is an object with a `status`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(untagged)]
#[must_use = "the command may have been refused"]
pub enum Reply {
    Init(Init),
    Admit(Admission),
    Claim(Claim),
    Resolve(Resolved),
    CancelUnstarted(CancelUnstarted),
    Redrive(Redrive),
    Snapshot(Report<Snapshot>),
    Audit(Audit),
    Error(Failure),
}

/// Gives a status to a reply that cannot be refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Report<T> {
    Ok(T),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Failure {
    Error(Error),
}

/// A reply in one word, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// What was asked for is so, now or from before.
    Success,
    /// A good command, and the answer is no.
    Refusal,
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
    pub fn verdict(&self) -> Verdict {
        let granted = match self {
            Self::Error(Failure::Error(error)) if error.code.is_bad_input() => {
                return Verdict::BadInput;
            }
            Self::Error(_) | Self::Audit(Audit::Violated { .. }) => return Verdict::Failure,
            Self::Init(_) | Self::Snapshot(_) | Self::Audit(Audit::Ok) => true,
            Self::Admit(outcome) => {
                matches!(outcome, Admission::Accepted { .. } | Admission::Replay { .. })
            }
            Self::Claim(outcome) => matches!(outcome, Claim::Claimed(_)),
            Self::Resolve(outcome) => !matches!(outcome, Resolved::Stale(_)),
            Self::CancelUnstarted(outcome) => matches!(outcome, CancelUnstarted::Cancelled),
            Self::Redrive(outcome) => !matches!(outcome, Redrive::Stale(_)),
        };
        if granted { Verdict::Success } else { Verdict::Refusal }
    }

    pub fn to_json(&self) -> Value {
        serde_json::to_value(self).expect("replies are plain data")
    }

    pub fn status(&self) -> String {
        self.to_json()["status"].as_str().unwrap_or_default().into()
    }

    /// Reads the reply that another process gave to `command`. Statuses are shared between
    /// commands, so the JSON alone does not tell which outcome it is.
    ///
    /// # Errors
    /// If `json` is no reply to that command.
    pub fn from_json(command: &Command, json: &Value) -> serde_json::Result<Self> {
        if json["status"] == "error" {
            return Deserialize::deserialize(json).map(Self::Error);
        }
        match command {
            Command::Init(_) => Deserialize::deserialize(json).map(Self::Init),
            Command::Admit { .. } => Deserialize::deserialize(json).map(Self::Admit),
            Command::Claim { .. } => Deserialize::deserialize(json).map(Self::Claim),
            Command::Resolve { .. } => Deserialize::deserialize(json).map(Self::Resolve),
            Command::CancelUnstarted { .. } => {
                Deserialize::deserialize(json).map(Self::CancelUnstarted)
            }
            Command::Redrive { .. } => Deserialize::deserialize(json).map(Self::Redrive),
            Command::Snapshot {} => Deserialize::deserialize(json).map(Self::Snapshot),
            Command::Audit {} => Deserialize::deserialize(json).map(Self::Audit),
        }
    }
}
