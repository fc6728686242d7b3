//! What the judge adds to the handler's protocol. docs/use/protocol.md describes it.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cli::work::serve::connection::nonsense;
use crate::cli::work::serve::protocol::FromHandler;

/// The variable that holds the port of the services. It also tells a handler that it is judged.
pub const PORT_VARIABLE: &str = "SPILLGATE_JUDGE_PORT";

/// Follows each input. A handler in lockstep does nothing before it, and answers it with an [`Idle`].
#[derive(Default, Serialize)]
#[serde(tag = "type", rename = "probe")]
pub struct Probe {
    /// The virtual time, in milliseconds.
    pub now: u64,
    /// Whether the timer that the handler named is to fire.
    pub wake: bool,
    /// The handler's own port of a connection that the judge has just answered or closed.
    pub answered: Option<u16>,
}

/// What a handler that can go no further is waiting for, apart from the answers to its asks.
#[derive(Deserialize)]
pub struct Idle {
    /// The virtual time of its earliest timer.
    pub timer: Option<u64>,
    pub requests: Vec<OpenRequest>,
    /// Whether it has other threads, which do not stand still.
    #[serde(default)]
    pub threads: bool,
}

#[derive(Deserialize)]
pub struct OpenRequest {
    pub port: u16,
    pub line: Option<u32>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToJudge {
    Lockstep,
    Idle(Idle),
    /// The handler does something that would make a ruling depend on timing.
    CannotJudge {
        reason: String,
    },
    /// A message that a worker takes too, and the line of the handler that caused it.
    #[serde(skip)]
    Ordinary {
        message: FromHandler,
        line: Option<u32>,
    },
}

impl ToJudge {
    pub fn of(value: &Value) -> io::Result<Self> {
        let line = value["line"].as_u64().and_then(|line| line.try_into().ok());
        match value["type"].as_str() {
            Some("lockstep" | "idle" | "cannot_judge") => Self::deserialize(value),
            _ => FromHandler::deserialize(value).map(|message| Self::Ordinary { message, line }),
        }
        .map_err(|error| nonsense(format!("it sent `{:.80}`: {error}", value.to_string())))
    }
}
