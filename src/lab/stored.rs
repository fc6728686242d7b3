//! What the database holds, in the shape that the stage draws.

use rusqlite::Connection;
use serde::Serialize;

use crate::queue::executor::{Query, sql};
use crate::{Account, CallRecord, Policy, Reason, Result, State, Usage};

sql! {
    USAGE = "stage_usage", "The whole queue first, then each tenant.", "SELECT tenant, max(slots, 0), max(bytes, 0) FROM usage ORDER BY tenant";
    TASKS = "stage_tasks", "Every intent, even one that has no task yet.",
"SELECT seq, id, payload, tenant, state, ifnull(generation, 0), ifnull(lease, 0), due,
  ifnull(attempts, 0), deadline, reason, seq IN (SELECT seq FROM effects),
  admitted_at, policy, ifnull(calls, 0)
FROM intents LEFT JOIN tasks USING (seq) ORDER BY seq";
    CHECKPOINTS = "stage_checkpoints", "In the order saved.", "SELECT seq, step FROM checkpoints ORDER BY rowid";
    BREAKERS = "stage_breakers", "Services that are failing.", "SELECT service, failures, retry_at, probe FROM breakers";
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Stored {
    pub usage: Usage,
    pub tenants: Vec<(String, Usage)>,
    pub tasks: Vec<StoredTask>,
    /// Each with its task's `seq`.
    pub checkpoints: Vec<(u64, String)>,
    pub accounts: Vec<Account>,
    pub calls: Vec<CallRecord>,
    pub breakers: Vec<StoredBreaker>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct StoredBreaker {
    pub service: String,
    pub failures: u64,
    pub retry_at: Option<u64>,
    pub probe: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct StoredTask {
    pub seq: u64,
    pub id: String,
    pub bytes: usize,
    pub payload: String,
    /// Absent, like `state`, while there is only the intent.
    pub tenant: Option<String>,
    pub state: Option<State>,
    pub generation: u64,
    pub lease: u64,
    pub due: Option<u64>,
    pub attempts: u64,
    pub deadline: Option<u64>,
    pub reason: Option<Reason>,
    pub effect: bool,
    pub admitted_at: u64,
    /// As given, without the queue's defaults.
    pub policy: Policy,
    pub calls: u64,
}

/// An edge of the state diagram that a task took.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Transition {
    pub id: String,
    pub from: Option<State>,
    pub to: State,
    pub reason: Option<Reason>,
}

impl Stored {
    pub fn read(connection: &mut Connection) -> Result<Self> {
        let mut tenants =
            connection.all(USAGE, &[], |row| Ok((row.get(0)?, Usage(row.get(1)?, row.get(2)?))))?;
        let (_, usage) = tenants.remove(0);
        let tasks = connection.all(TASKS, &[], |row| {
            let payload: String = row.get(2)?;
            Ok(StoredTask {
                seq: row.get(0)?,
                id: row.get(1)?,
                bytes: payload.len(),
                payload,
                tenant: row.get(3)?,
                state: row.get(4)?,
                generation: row.get(5)?,
                lease: row.get(6)?,
                due: row.get(7)?,
                attempts: row.get(8)?,
                deadline: row.get(9)?,
                reason: row.get(10)?,
                effect: row.get(11)?,
                admitted_at: row.get(12)?,
                policy: row.get(13)?,
                calls: row.get(14)?,
            })
        })?;
        let breakers = connection.all(BREAKERS, &[], |row| {
            let (service, failures, retry_at, probe) = row.try_into()?;
            Ok(StoredBreaker { service, failures, retry_at, probe })
        })?;
        let checkpoints = connection.all(CHECKPOINTS, &[], |row| row.try_into())?;
        let (accounts, calls) = (Account::all(connection)?, CallRecord::all(connection)?);
        Ok(Self { usage, tenants, tasks, checkpoints, accounts, calls, breakers })
    }

    /// A new generation counts as a transition, even from `inflight` to `inflight`.
    pub fn transitions_since(&self, earlier: &Self) -> Vec<Transition> {
        let moved = |task: &StoredTask| {
            let place = earlier.tasks.binary_search_by_key(&task.seq, |task| task.seq).ok();
            let (from, generation) = place
                .map_or((None, 0), |at| (earlier.tasks[at].state, earlier.tasks[at].generation));
            let transition =
                Transition { id: task.id.clone(), from, to: task.state?, reason: task.reason };
            ((from, generation) != (task.state, task.generation)).then_some(transition)
        };
        self.tasks.iter().filter_map(moved).collect()
    }
}
