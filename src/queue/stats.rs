//! The queue in a few numbers.

use std::collections::BTreeMap;

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::executor::{Executor, Query, sql};
use super::task::stored_as_name;
use super::transaction::Transaction;
use super::{Account, Limits, Queue, Reason, Result, Settings, State, Usage};

sql! {
    USAGE = "usage", "How much is held?", "SELECT slots, bytes FROM usage WHERE tenant = ''";
    STATES = "count_states", "How many tasks are in each state?", "SELECT state, count(*) FROM tasks GROUP BY state";
    HOLDING = "holding", "What keeps the unfinished tasks from finishing?",
"SELECT CASE
    WHEN state = 'quarantined' THEN 'quarantined'
    WHEN state = 'queued' THEN iif(due > :now, 'waiting', 'unclaimed')
    ELSE iif(lease > :now, 'running', 'lapsed')
  END AS holdup,
  reason, count(*) AS slots, sum(bytes), min(admitted_at)
FROM tasks JOIN intents USING (seq)
WHERE due IS NOT NULL OR state = 'quarantined'
GROUP BY holdup, reason ORDER BY slots DESC, holdup, reason";
    FULLEST = "fullest_tenants", "Who is nearest to a limit?",
"SELECT tenant, slots, bytes FROM usage
WHERE tenant != '' AND slots > 0
ORDER BY max(1.0 * slots / :max_slots, 1.0 * bytes / :max_bytes) DESC, tenant
LIMIT 10";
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
    pub limits: Limits,
    pub replay_window: u64,
    /// All that holds capacity, most slots first.
    pub holding: Vec<Holding>,
    /// The ten that are nearest to one of their limits, the nearest first.
    pub tenants: Vec<(String, Usage)>,
}

/// The unfinished tasks that have one holdup in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Holding {
    pub holdup: Holdup,
    pub reason: Option<Reason>,
    pub usage: Usage,
    /// When the first of them was admitted.
    pub oldest: u64,
}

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
pub enum Holdup {
    /// Due, and no worker has taken it.
    Unclaimed,
    /// In a delay or a backoff.
    Waiting,
    Running,
    /// Its lease has run out, and no claim has reached it since.
    Lapsed,
    Quarantined,
}
stored_as_name!(Holdup);

impl<E: Executor> Queue<E> {
    /// Cheap enough to poll: it takes no write lock, and costs the same at any backlog.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn outlook(&mut self) -> Result<Outlook> {
        self.read(outlook)
    }

    /// What the queue holds, for whom and why. Counts every task,
    /// so it takes time on a large queue.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn stats(&mut self) -> Result<Stats> {
        self.read(|tx| {
            let states =
                tx.all::<(State, u64)>(STATES, &[], |row| row.try_into())?.into_iter().collect();
            let (now, &Settings { limits, replay_window, .. }) = (tx.now, tx.settings);
            let args = named_params! {
                ":now": now, ":max_slots": limits.tenant_slots, ":max_bytes": limits.tenant_bytes,
            };
            let holding = tx.all(HOLDING, args, |row| {
                let (holdup, reason, slots, bytes, oldest) = row.try_into()?;
                Ok(Holding { holdup, reason, usage: Usage(slots, bytes), oldest })
            })?;
            let tenants =
                tx.all(FULLEST, args, |row| Ok((row.get(0)?, Usage(row.get(1)?, row.get(2)?))))?;
            let (outlook, accounts) = (outlook(tx)?, Account::all(tx)?);
            Ok(Stats { outlook, states, accounts, limits, replay_window, holding, tenants })
        })
    }
}

fn outlook(tx: &mut Transaction<'_>) -> Result<Outlook> {
    let usage = tx.one(USAGE, &[], |row| Ok(Usage(row.get(0)?, row.get(1)?)))?;
    Ok(Outlook { now: tx.now, next_due: tx.next_due()?, usage })
}
