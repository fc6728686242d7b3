//! Calls as they are stored, and what the rest of the queue asks about them.

use rusqlite::{Row, named_params};
use serde::{Deserialize, Serialize};

use super::Cost;
use crate::queue::input;
use crate::queue::read::Page;
use crate::queue::store::executor::{Args, Executor, Query, Statement, columns, sql};
use crate::queue::store::transaction::Transaction;
use crate::queue::task::{Task, stored_as_name};
use crate::{MAX_INTEGER, Queue, Result, Token};

sql! {
    FIND = "find_call", "Is there such a call?",
"SELECT * FROM call_rows
WHERE id = :id AND generation = :generation
  AND call = :call";
    UNDISPATCHED = "undispatched", "Has this attempt reserved money that it never used?",
"SELECT * FROM call_rows
WHERE seq = :seq AND generation = :generation
  AND state = 'reserved'";
    LOOSE = "loose_call", "Might a repeat of this attempt repeat an effect?",
"SELECT call, state FROM calls
WHERE seq = :seq AND generation = :generation
  AND (state IN ('dispatched', 'unknown')
    OR state = 'succeeded' AND NOT covered)
LIMIT 1";
    COVER = "cover_calls", "What succeeded before this checkpoint will not be done again.",
"UPDATE calls SET covered = 1
WHERE seq = :seq AND generation = :generation
  AND state = 'succeeded' AND NOT covered";
    CHARGES = "call_charges", "What did it reserve, and what did it cost?",
"SELECT account, reserved, spent, estimated
FROM charges WHERE number = :number";
    OF_TASK = "calls_of_task", "The next page of this task's calls.",
"SELECT * FROM call_rows
WHERE id = :id AND number > :after
  AND (unsettled OR NOT :unsettled)
  AND (NOT :estimated OR EXISTS (SELECT 1 FROM charges
    WHERE number = call_rows.number AND estimated))
ORDER BY number LIMIT :limit";
    ESTIMATED = "estimated_calls", "The next page of calls that are booked at an estimate.",
"SELECT * FROM call_rows
WHERE NOT :unsettled AND number IN (
  SELECT DISTINCT number FROM charges
  WHERE estimated AND number > :after
  ORDER BY number LIMIT :limit)
ORDER BY number";
    FORGET_LAUNCH = "forget_launch", "A launch that cost nothing is only history, and goes with it.",
"DELETE FROM calls
WHERE seq = :seq AND generation = :generation
  AND launch AND number NOT IN (
    SELECT number FROM charges
    WHERE number = calls.number AND spent IS NOT 0)
RETURNING number";
    FORGET_CHARGES = "forget_charges", "So do its charges.", "DELETE FROM charges WHERE number = :number";
    UNSETTLED = "unsettled_calls", "The next page of calls that wait to be settled.",
"SELECT * FROM call_rows
WHERE number > :after
  AND state = 'dispatched' AND unsettled
ORDER BY number LIMIT :limit";
    ALL = "all_calls", "The next page of calls.",
"SELECT * FROM call_rows WHERE number > :after
ORDER BY number LIMIT :limit";
}

/// The state of a call to an outside service.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CallState {
    /// The call holds money, and its request has not been sent.
    Reserved,
    /// The request was never sent, and the money is free again.
    Released,
    /// The request may have been sent. The call holds its money until it is settled.
    Dispatched,
    /// The call was settled as a success.
    Succeeded,
    /// The call was settled as a failure.
    Failed,
    /// The call was settled with no known outcome. One more settle may replace that.
    Unknown,
}
stored_as_name!(CallState);

/// One call to an outside service, with its costs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CallRecord {
    /// The call's position among all calls, oldest first.
    pub number: i64,
    /// The id of its task.
    pub id: String,
    /// The generation of the attempt that made it.
    pub generation: u64,
    /// Its name, which is unique within that attempt.
    pub call: String,
    /// How far it has got.
    pub state: CallState,
    /// The service whose circuit breaker guards it.
    pub service: Option<String>,
    /// The estimate that was reserved for it.
    pub reserved: Cost,
    /// The cost that was booked. It is empty until the call is settled.
    pub spent: Cost,
    /// The part of `spent` that nobody reported, and that was booked at its estimate.
    pub estimated: Cost,
}

impl CallRecord {
    /// Returns the cost above the estimate, for each account that had an overrun.
    pub fn overrun(&self) -> Cost {
        let over = |(account, spent): (&String, &u64)| {
            (
                account.clone(),
                spent.saturating_sub(self.reserved.get(account).copied().unwrap_or(0)),
            )
        };
        self.spent.iter().map(over).filter(|&(_, over)| over > 0).collect()
    }

    /// Reads a call's row, and leaves its amounts empty.
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(columns!(row => Self {
            number, id, generation, call, state, service;
            reserved: Cost::new(), spent: Cost::new(), estimated: Cost::new()
        }))
    }

    fn select(
        executor: &mut dyn Executor,
        statement: Statement<'_>,
        args: Args<'_>,
    ) -> Result<Vec<Self>> {
        let mut calls = executor.all(statement, args, Self::read)?;
        for call in &mut calls {
            let args = named_params! { ":number": call.number };
            let charges: Vec<(String, Option<u64>, Option<u64>, bool)> =
                executor.all(CHARGES, args, |row| {
                    Ok(columns!(row => account, reserved, spent, estimated))
                })?;
            for (account, reserved, spent, is_estimate) in charges {
                let entry = |amount| (account.clone(), amount);
                call.reserved.extend(reserved.map(entry));
                call.spent.extend(spent.map(entry));
                call.estimated.extend(spent.filter(|_| is_estimate).map(entry));
            }
        }
        Ok(calls)
    }

    #[cfg(feature = "lab")]
    pub(crate) fn after(executor: &mut dyn Executor, number: u64) -> Result<Vec<Self>> {
        Self::select(executor, ALL, named_params! { ":after": number, ":limit": MAX_INTEGER })
    }
}

/// Selects calls. A call must match every field that is set.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallFilter<'a> {
    /// Only the calls of this task.
    pub id: Option<&'a str>,
    /// Only those that were dispatched and wait to be settled.
    pub unsettled: bool,
    /// Only those with a cost that was booked at its estimate.
    pub estimated: bool,
}

/// One page of calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct CallList {
    /// The calls, oldest first.
    pub calls: Vec<CallRecord>,
    /// The `after` of the next page, if there is one.
    pub next: Option<u64>,
}

impl Queue {
    /// Lists one page of calls, oldest first.
    pub fn calls(&mut self, filter: CallFilter<'_>, page: Page) -> Result<CallList> {
        self.read(|tx| {
            let statement = match filter {
                CallFilter { id: Some(id), .. } => input::name("id", id).map(|()| OF_TASK)?,
                CallFilter { estimated: true, .. } => ESTIMATED,
                CallFilter { unsettled: true, .. } => UNSETTLED,
                _ => ALL,
            };
            let (after, limit) = page.bounds()?;
            let args = named_params! {
                ":id": filter.id, ":unsettled": filter.unsettled, ":estimated": filter.estimated,
                ":after": after, ":limit": limit,
            };
            let mut calls = CallRecord::select(tx, statement, args)?;
            let next = page.trim(&mut calls).map(|last| last.number.unsigned_abs());
            Ok(CallList { calls, next })
        })
    }
}

impl Transaction<'_> {
    pub(super) fn find_call(&mut self, token: &Token, call: &str) -> Result<Option<CallRecord>> {
        token.check()?;
        input::name("call", call)?;
        let args =
            named_params! { ":id": token.id, ":generation": token.generation, ":call": call };
        Ok(CallRecord::select(self, FIND, args)?.pop())
    }

    pub fn calls_of(&mut self, id: &str) -> Result<Vec<CallRecord>> {
        let args = named_params! {
            ":id": id, ":unsettled": false, ":estimated": false, ":after": 0, ":limit": MAX_INTEGER,
        };
        CallRecord::select(self, OF_TASK, args)
    }

    /// Deletes a launch that cost nothing. Otherwise a task would gain a call with every defer.
    pub fn forget_free_launch(&mut self, seq: i64, generation: u64) -> Result<()> {
        let args = named_params! { ":seq": seq, ":generation": generation };
        if let Some(number) = self.first(FORGET_LAUNCH, args, |row| row.get::<_, i64>("number"))? {
            self.execute(FORGET_CHARGES, named_params! { ":number": number })?;
        }
        Ok(())
    }

    /// Releases the attempt's unused reservations, on a cancel or when the attempt ends.
    pub fn release_undispatched(&mut self, task: &Task) -> Result<()> {
        // `task.calls` includes open reservations, so at 0 there is nothing to look up.
        if task.calls == 0 {
            return Ok(());
        }
        let args = named_params! { ":seq": task.seq, ":generation": task.generation };
        CallRecord::select(self, UNDISPATCHED, args)?.iter().try_for_each(|call| self.release(call))
    }

    pub fn has_loose_call(&mut self, task: &Task) -> Result<bool> {
        let args = named_params! { ":seq": task.seq, ":generation": task.generation };
        Ok(self.first(LOOSE, args, |_| Ok(()))?.is_some())
    }

    pub fn cover_succeeded_calls(&mut self, task: &Task) -> Result<()> {
        self.execute(COVER, named_params! { ":seq": task.seq, ":generation": task.generation })
            .map(drop)
    }
}
