//! Looking at tasks. Nothing here writes, so a task whose time is up shows as it was left.

use std::collections::BTreeMap;

use rusqlite::{Row, named_params};
use serde::{Deserialize, Serialize};

use super::Page;
use crate::queue::input;
use crate::queue::ledger::{CallRecord, Cost};
use crate::queue::store::executor::{Args, Executor, Query, columns, counter, sql};
use crate::queue::store::transaction::Transaction;
use crate::{Queue, Reason, Result, State, read::AttemptRecord};

const PAGE_BYTES: usize = 4 << 20;

sql! {
    BY_ID = "task_record", "All that is known of the task.", "SELECT * FROM task_records WHERE id = :id";
    LIST = "list_tasks", "The next page of tasks that match.",
"SELECT * FROM task_records
WHERE seq > :after
  AND (:state IS NULL OR state = :state)
  AND (:tenant IS NULL OR tenant = :tenant)
  AND (:reason IS NULL OR reason = :reason)
ORDER BY seq LIMIT :limit";
    SPENT = "task_cost", "What have its calls cost?",
"SELECT account, sum(spent) AS spent,
  sum(spent * estimated) AS estimated
FROM calls JOIN charges USING (number)
WHERE seq = :seq AND spent IS NOT NULL
GROUP BY account";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct TaskRecord {
    /// Its place in admission order.
    pub seq: i64,
    pub id: String,
    pub tenant: String,
    pub state: State,
    pub reason: Option<Reason>,
    pub generation: u64,
    /// How much of `max_attempts` it has used since admission or the last redrive.
    pub attempts: u64,
    #[serde(rename = "lease")]
    pub lease_end: u64,
    /// When a claim may next take it.
    pub due: Option<u64>,
    pub deadline: Option<u64>,
    /// Ticks of backoff, over all attempts.
    pub waited: u64,
    /// The last one reported.
    pub error: Option<String>,
    /// Whether it has a stored effect. A cancelled task can have one.
    pub effect: bool,
    pub result: Option<String>,
    /// What its settled calls cost, by account.
    pub cost: Cost,
    /// The part of `cost` that is only an estimate.
    pub estimated: Cost,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct TaskDetails {
    #[serde(flatten)]
    pub record: TaskRecord,
    pub payload: String,
    pub operation_key: String,
    /// Its attempts, oldest first: up to [`MAX_HISTORY`](super::MAX_HISTORY), and then the one
    /// that is running or that succeeded.
    pub history: Vec<AttemptRecord>,
    pub calls: Vec<CallRecord>,
    pub checkpoints: BTreeMap<String, String>,
    /// The generation that saved each checkpoint.
    pub saved_by: BTreeMap<String, u64>,
    pub now: u64,
    /// The same moment by the system clock, which the times of `history` follow.
    pub system_now: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Inspect {
    Found(Box<TaskDetails>),
    NotFound,
}

/// A task must match all that is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaskFilter<'a> {
    pub state: Option<State>,
    pub tenant: Option<&'a str>,
    pub reason: Option<Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct TaskList {
    pub tasks: Vec<TaskRecord>,
    /// The `after` of the next page, if there is one.
    pub next: Option<u64>,
}

impl Queue {
    /// # Errors
    /// On a bad id or a storage failure.
    pub fn inspect(&mut self, id: &str) -> Result<Inspect> {
        self.read(|tx| {
            input::name("id", id)?;
            let Some(mut record) = tx.first(BY_ID, named_params! { ":id": id }, read)? else {
                return Ok(Inspect::NotFound);
            };
            add_cost(tx, &mut record)?;
            let (payload, operation_key) = tx.work(record.seq)?;
            let (checkpoints, saved_by) = tx.checkpoints(record.seq)?;
            let (seq, calls, now) = (record.seq, tx.calls_of(id)?, tx.now);
            Ok(Inspect::Found(Box::new(TaskDetails {
                record,
                payload,
                operation_key,
                history: tx.history(seq)?,
                calls,
                checkpoints,
                saved_by,
                now,
                system_now: tx.system_time(now),
            })))
        })
    }

    /// One page of tasks, in admission order. It ends early after 4 MiB of results and errors.
    ///
    /// # Errors
    /// On a bad tenant or page, or a storage failure.
    pub fn list(&mut self, filter: TaskFilter<'_>, page: Page) -> Result<TaskList> {
        self.read(|tx| {
            filter.tenant.map_or(Ok(()), |tenant| input::name("tenant", tenant))?;
            let (after, limit) = page.bounds()?;
            let args = named_params! {
                ":state": filter.state, ":tenant": filter.tenant, ":reason": filter.reason,
                ":after": after, ":limit": limit,
            };
            let (mut tasks, cut_short) = first_rows(tx, args)?;
            let next = if cut_short { tasks.last() } else { page.trim(&mut tasks) };
            let next = next.map(|last| last.seq.unsigned_abs());
            tasks.iter_mut().try_for_each(|task| add_cost(tx, task))?;
            Ok(TaskList { tasks, next })
        })
    }
}

/// Stops early, and says so, once the results and errors fill a page.
fn first_rows(tx: &mut Transaction<'_>, args: Args<'_>) -> Result<(Vec<TaskRecord>, bool)> {
    let (mut tasks, mut bytes, mut cut_short) = (Vec::new(), 0, false);
    let outcome = tx.run(LIST, args, &mut |row| {
        cut_short = bytes >= PAGE_BYTES;
        if cut_short {
            // Only an error ends a statement early.
            return Err(rusqlite::Error::QueryReturnedMoreThanOneRow);
        }
        let task = read(row)?;
        bytes += task.result.iter().chain(&task.error).map(String::len).sum::<usize>();
        tasks.push(task);
        Ok(())
    });
    if !cut_short {
        outcome?;
    }
    Ok((tasks, cut_short))
}

fn read(row: &Row<'_>) -> rusqlite::Result<TaskRecord> {
    Ok(columns!(row => TaskRecord {
        seq, id, tenant, state, reason, generation, due, deadline, waited, error, effect,
        result; lease_end: row.get("lease")?, attempts: counter(row, "attempts")?,
        cost: Cost::new(), estimated: Cost::new()
    }))
}

fn add_cost(tx: &mut Transaction<'_>, task: &mut TaskRecord) -> Result<()> {
    let totals: Vec<(String, u64, u64)> =
        tx.all(SPENT, named_params! { ":seq": task.seq }, |row| {
            Ok(columns!(row => account, spent, estimated))
        })?;
    for (account, spent, estimated) in totals {
        task.estimated.extend((estimated > 0).then(|| (account.clone(), estimated)));
        task.cost.insert(account, spent);
    }
    Ok(())
}
