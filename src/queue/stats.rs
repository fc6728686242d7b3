//! The queue in a few numbers.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::executor::{Executor, Query, sql};
use super::transaction::Transaction;
use super::{Account, Queue, Result, State, Usage};

sql! {
    USAGE = "usage", "How much is held?", "SELECT slots, bytes FROM usage WHERE tenant = ''";
    STATES = "count_states", "How many tasks are in each state?", "SELECT state, count(*) FROM tasks GROUP BY state";
}

/// What a waiting worker needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Outlook {
    pub now: u64,
    /// When a claim may next find a task. Absent if none is queued or in flight.
    pub next_due: Option<u64>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Stats {
    #[serde(flatten)]
    pub outlook: Outlook,
    /// Only the states that have tasks.
    #[cfg_attr(feature = "web", tsify(type = "Partial<Record<State, number>>"))]
    pub states: BTreeMap<State, u64>,
    pub accounts: Vec<Account>,
}

impl<E: Executor> Queue<E> {
    /// Cheap enough to poll: it takes no write lock, and costs the same at any backlog.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn outlook(&mut self) -> Result<Outlook> {
        self.read(outlook)
    }

    /// Counts every task, so it takes time on a large queue.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn stats(&mut self) -> Result<Stats> {
        self.read(|tx| {
            let states =
                tx.all::<(State, u64)>(STATES, &[], |row| row.try_into())?.into_iter().collect();
            Ok(Stats { outlook: outlook(tx)?, states, accounts: Account::all(tx)? })
        })
    }
}

fn outlook(tx: &mut Transaction<'_>) -> Result<Outlook> {
    let usage = tx.one(USAGE, &[], |row| Ok(Usage(row.get(0)?, row.get(1)?)))?;
    Ok(Outlook { now: tx.now, next_due: tx.next_due()?, usage })
}
