//! Reserving: checks that a call is allowed, and holds its estimated cost.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::account::check_cost;
use super::breaker::BreakerVerdict;
use super::{Account, CallState, Cost};
use crate::queue::input;
use crate::queue::store::crash_point::Operation;
use crate::queue::store::executor::{Query, sql};
use crate::queue::store::transaction::Transaction;
use crate::queue::task::Task;
use crate::{Queue, Result, Stale, State, Token};

sql! {
    AFFORDABLE = "affordable", "Is there enough that is neither spent nor promised?",
"SELECT * FROM accounts
WHERE account = :account
  AND spent + reserved + :amount <= budget";
    USED_UP = "used_up_account", "Is an account empty that attempts bill without reserving from it?",
"SELECT * FROM accounts
WHERE billed_unreserved AND spent + reserved >= budget";
    INSERT_CALL = "insert_call", "Record the call.",
"INSERT INTO calls
  (number, seq, generation, call, state, service, launch)
VALUES ((SELECT number FROM next_call),
  :seq, :generation, :call, :state, :service, :launch)
RETURNING number";
    INSERT_CHARGE = "insert_charge", "Record its estimate.",
"INSERT INTO charges (number, account, reserved)
VALUES (:number, :account, :amount)";
    HOLD = "hold_money", "From here on, nobody else can count on this money.",
"UPDATE accounts SET reserved = reserved + :amount
WHERE account = :account";
    COUNT_CALL = "count_call", "One allowance, whichever layer is retrying.",
"UPDATE tasks SET calls = calls + 1 WHERE seq = :seq";
}

/// The name of the call that [`Queue::launch`] records.
pub const LAUNCH_CALL: &str = "launch";

/// A call to reserve money for.
#[derive(Clone, Copy, Debug)]
pub struct NewCall<'a> {
    /// A name that is unique within the attempt. It is not the operation key.
    pub name: &'a str,
    /// The most that the call should cost.
    pub cost: &'a Cost,
    /// The service whose circuit breaker guards the call.
    pub service: Option<&'a str>,
}

/// The outcome of `reserve`, in the order checked. Only `Reserved` and `Replay` allow a dispatch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the call may have been refused"]
pub enum Reserve {
    /// The token does not hold the task.
    Stale(Stale),
    /// The task is being cancelled, and may start no new call.
    CancelRequested,
    /// The same reservation exists, and is still unused.
    Replay,
    /// The name is taken by another reservation, or by one that has been used.
    Conflict {
        /// The state of the call that has the name.
        state: CallState,
    },
    /// The task has used all of its `max_calls`.
    CallsExhausted {
        /// The number of calls that it has used.
        used: u64,
        /// Its `max_calls`.
        max: u64,
    },
    /// The service's circuit breaker is open.
    BreakerOpen {
        /// The tick at which to try again.
        retry_at: u64,
        /// The current tick.
        now: u64,
    },
    /// An account cannot cover the cost.
    Insufficient {
        /// The account's name.
        account: String,
        /// Its limit, or 0 if it was never funded.
        limit: u64,
        /// The amount that it has left.
        available: i64,
        /// The amount that the call needs.
        asked: u64,
    },
    /// The money is held in every account.
    Reserved {
        /// Whether this is the one call that an open breaker lets through.
        probe: bool,
    },
}

impl Queue {
    /// Sets money aside for a call, from all of its accounts or from none.
    pub fn reserve(&mut self, token: &Token, call: NewCall<'_>) -> Result<Reserve> {
        self.write(Operation::Reserve, |tx| reserve(tx, token, call, false))
    }

    /// Records that an attempt is about to run code whose calls the queue cannot see. It reserves
    /// and dispatches one call named [`LAUNCH_CALL`], which does not count toward `max_calls`. If
    /// the worker then dies, the outcome is unknown.
    ///
    /// The reply is also `Insufficient` if a used-up account has ever been billed without a
    /// reservation, because this attempt might bill it too.
    pub fn launch(&mut self, token: &Token, cost: &Cost) -> Result<Reserve> {
        let call = NewCall { name: LAUNCH_CALL, cost, service: None };
        self.write(Operation::Reserve, |tx| reserve(tx, token, call, true))
    }
}

fn reserve(
    tx: &mut Transaction<'_>,
    token: &Token,
    call: NewCall<'_>,
    launch: bool,
) -> Result<Reserve> {
    input::name("call", call.name)?;
    call.service.map_or(Ok(()), |service| input::name("service", service))?;
    check_cost(call.cost)?;
    let task = match tx.fence(token)? {
        Ok(task) if task.state == State::CancelRequested => return Ok(Reserve::CancelRequested),
        Ok(task) => task,
        Err(stale) => return Ok(Reserve::Stale(stale)),
    };
    if let Some(known) = tx.find_call(token, call.name)? {
        let same = known.reserved == *call.cost && known.service.as_deref() == call.service;
        let unused = known.state == CallState::Reserved && !launch;
        return Ok(if same && unused {
            Reserve::Replay
        } else {
            Reserve::Conflict { state: known.state }
        });
    }
    let max_calls = task.policy.or(tx.settings.policy).max_calls;
    if let Some(max) = max_calls.filter(|&max| task.calls >= max && !launch) {
        return Ok(Reserve::CallsExhausted { used: task.calls, max });
    }
    let probe = match tx.breaker_verdict(call.service)? {
        BreakerVerdict::Barred { retry_at } => {
            return Ok(Reserve::BreakerOpen { retry_at, now: tx.now });
        }
        breaker_verdict => breaker_verdict == BreakerVerdict::AsProbe,
    };
    if let Some(insufficient) = first_shortfall(tx, call.cost)? {
        return Ok(insufficient);
    }
    if launch
        && let Some(Account { account, limit, available, .. }) =
            tx.first(USED_UP, &[], Account::read)?
    {
        return Ok(Reserve::Insufficient { account, limit, available, asked: 1 });
    }
    let number = store(tx, &task, call, launch)?;
    if probe {
        tx.start_probe(call.service, number)?;
    }
    Ok(Reserve::Reserved { probe })
}

fn first_shortfall(tx: &mut Transaction<'_>, cost: &Cost) -> Result<Option<Reserve>> {
    for (account, &asked) in cost {
        if tx
            .first(AFFORDABLE, named_params! { ":account": account, ":amount": asked }, |_| Ok(()))?
            .is_none()
        {
            let (limit, available) =
                Account::find(tx, account)?.map_or((0, 0), |found| (found.limit, found.available));
            return Ok(Some(Reserve::Insufficient {
                account: account.clone(),
                limit,
                available,
                asked,
            }));
        }
    }
    Ok(None)
}

fn store(tx: &mut Transaction<'_>, task: &Task, call: NewCall<'_>, launch: bool) -> Result<i64> {
    let args = named_params! {
        ":seq": task.seq, ":generation": task.generation, ":call": call.name, ":service": call.service,
        ":state": if launch { CallState::Dispatched } else { CallState::Reserved }, ":launch": launch,
    };
    let number = tx.one(INSERT_CALL, args, |row| row.get(0))?;
    if !launch {
        tx.execute(COUNT_CALL, args)?;
    }
    for (account, amount) in call.cost {
        let args = named_params! { ":number": number, ":account": account, ":amount": amount };
        tx.execute(INSERT_CHARGE, args)?;
        tx.execute(HOLD, args)?;
    }
    Ok(number)
}
