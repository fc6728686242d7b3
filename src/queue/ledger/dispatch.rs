//! The two ways to use a reservation: dispatch the request, or release the money.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::{CallRecord, CallState};
use crate::queue::store::crash_point::Operation;
use crate::queue::store::executor::{Query, sql};
use crate::queue::store::transaction::Transaction;
use crate::{Queue, Result, Stale, State, Token};

sql! {
    DISPATCH = "dispatch_call", "Written before the request leaves, so that no crash can hide it.",
"UPDATE calls SET state = 'dispatched'
WHERE number = :number AND state = 'reserved'";
    RELEASE = "release_call", "This request will never leave.",
"UPDATE calls SET state = 'released'
WHERE number = :number AND state = :from";
    RETURN_MONEY = "return_money", "So its money is free again.",
"UPDATE accounts SET reserved = reserved - :amount
WHERE account = :account";
    UNCOUNT_CALL = "uncount_call", "And it does not count as a call.",
"UPDATE tasks SET calls = calls - 1
WHERE seq = (SELECT seq FROM calls WHERE number = :number)";
}

/// The outcome of `dispatch`. Send the request only after `Dispatched`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the request may not be allowed to leave"]
pub enum Dispatch {
    /// The token does not hold the task.
    Stale(Stale),
    /// The call was dispatched before, so its request may have been sent.
    AlreadyDispatched,
    /// The task is being cancelled, and may start no new call.
    CancelRequested,
    /// The call was never reserved, or has been released.
    NotFound,
    /// The dispatch is recorded, and the request may be sent.
    Dispatched,
}

/// The outcome of `release`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the money may still be held"]
pub enum Release {
    /// The call's money is free again.
    Released,
    /// The call has been dispatched, or does not exist.
    NotReleased {
        /// Its state, if it exists.
        state: Option<CallState>,
    },
}

impl Queue {
    /// Records that a reserved call's request is about to be sent. Call it just before sending.
    pub fn dispatch(&mut self, token: &Token, call: &str) -> Result<Dispatch> {
        self.write(Operation::Dispatch, |tx| {
            let call = tx.find_call(token, call)?.filter(|call| call.state != CallState::Released);
            Ok(match (tx.fence(token)?, call) {
                (Err(stale), _) => Dispatch::Stale(stale),
                (_, Some(call)) if call.state != CallState::Reserved => Dispatch::AlreadyDispatched,
                (Ok(task), _) if task.state == State::CancelRequested => Dispatch::CancelRequested,
                (_, None) => Dispatch::NotFound,
                (_, Some(call)) => {
                    tx.execute_guarded(DISPATCH, named_params! { ":number": call.number })?;
                    Dispatch::Dispatched
                }
            })
        })
    }

    /// Gives back the money of a call that was never dispatched. Safe to repeat.
    pub fn release(&mut self, token: &Token, call: &str) -> Result<Release> {
        self.write(Operation::Release, |tx| match tx.find_call(token, call)? {
            Some(call) if call.state == CallState::Reserved => {
                tx.release(&call).map(|()| Release::Released)
            }
            Some(call) if call.state == CallState::Released => Ok(Release::Released),
            other => Ok(Release::NotReleased { state: other.map(|call| call.state) }),
        })
    }
}

impl Transaction<'_> {
    pub(super) fn release(&mut self, call: &CallRecord) -> Result<()> {
        self.execute_guarded(
            RELEASE,
            named_params! { ":number": call.number, ":from": call.state },
        )?;
        for (account, amount) in &call.reserved {
            self.execute(RETURN_MONEY, named_params! { ":account": account, ":amount": amount })?;
        }
        self.execute(UNCOUNT_CALL, named_params! { ":number": call.number }).map(drop)
    }
}
