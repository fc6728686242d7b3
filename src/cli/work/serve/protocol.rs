//! The messages between the worker and a long-lived handler. Each is one line of JSON on a Unix
//! socket, and docs/use/protocol.md describes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ledger::Cost;
use crate::worker::rules::handler::HandlerEnding;

/// The variable that holds the path of the socket to which a handler connects.
pub const SOCKET_VARIABLE: &str = "SPILLGATE_SOCKET";

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHandler<'a> {
    Task {
        id: &'a str,
        tenant: &'a str,
        payload: &'a str,
        attempt: u64,
        key: &'a str,
        /// The JSON text that earlier attempts saved for each step.
        steps: &'a BTreeMap<String, String>,
        /// The time until the timeout or the deadline.
        ms_left: Option<u64>,
    },
    /// The answer to an ask. Without a `refusal`, the ask was granted.
    Answer {
        ask: u32,
        refusal: Option<&'a str>,
    },
    Stop {
        reason: &'a str,
        timed_out: bool,
    },
}

/// An `ask` is a number that the handler picks, and that the answer repeats.
#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromHandler {
    Save {
        ask: u32,
        step: String,
        value: String,
    },
    Spend {
        ask: u32,
        estimate: Cost,
    },
    /// Ends the spend that the ask `spend` began.
    Bill {
        ask: u32,
        spend: u32,
        cost: Option<Cost>,
    },
    Sleep {
        ask: u32,
        ms: u64,
    },
    End {
        ending: HandlerEnding,
        /// Words to add to a failed attempt's error, such as why it retries or where it threw.
        note: Option<String>,
    },
    /// The handler has let the refusal of this spend end the attempt.
    EndRefused {
        spend: u32,
    },
}
