//! Inspecting and listing tasks. Reads end no task, so an overdue one shows its last stored state.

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

/// A task's state, result and cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct TaskRecord {
    /// The task's position in admission order.
    pub seq: i64,
    /// The id that it was admitted with.
    pub id: String,
    /// The tenant that it belongs to.
    pub tenant: String,
    /// Its last stored state.
    pub state: State,
    /// Why it is quarantined, if it is.
    pub reason: Option<Reason>,
    /// The generation of its latest token. Each claim and each redrive raises it.
    pub generation: u64,
    /// How much of `max_attempts` it has used since admission or the last redrive.
    pub attempts: u64,
    /// The tick at which its latest lease ends, or 0 if it was never claimed.
    #[serde(rename = "lease")]
    pub lease_end: u64,
    /// The tick from which a claim may take it: 0 is now, and absent is never.
    pub due: Option<u64>,
    /// The tick at which it expires.
    pub deadline: Option<u64>,
    /// The total ticks of its scheduled waits between attempts.
    pub waited: u64,
    /// The last error that was reported.
    pub error: Option<String>,
    /// Whether it has a stored effect. A cancelled task can have one.
    pub effect: bool,
    /// The result stored with its effect.
    pub result: Option<String>,
    /// What its settled calls cost, by account.
    pub cost: Cost,
    /// The part of `cost` that is only an estimate.
    pub estimated: Cost,
}

/// Everything that the queue knows about one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct TaskDetails {
    /// The task's state, result and cost.
    #[serde(flatten)]
    pub record: TaskRecord,
    /// The input that it was admitted with.
    pub payload: String,
    /// The idempotency key that all its attempts share.
    pub operation_key: String,
    /// Its attempts, oldest first: up to 20, plus one that is running or has succeeded.
    pub history: Vec<AttemptRecord>,
    /// Its calls, oldest first.
    pub calls: Vec<CallRecord>,
    /// Its saved values, by step.
    pub checkpoints: BTreeMap<String, String>,
    /// The generation that saved each checkpoint.
    pub saved_by: BTreeMap<String, u64>,
    /// The current tick.
    pub now: u64,
    /// The same moment by the system clock, which the times of `history` follow.
    pub system_now: u64,
}

/// The outcome of `inspect`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Inspect {
    /// The task exists.
    Found(Box<TaskDetails>),
    /// No task has this id, or it was purged.
    NotFound,
}

/// Selects tasks. A task must match every field that is set.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaskFilter<'a> {
    /// Only tasks in this state.
    pub state: Option<State>,
    /// Only tasks of this tenant.
    pub tenant: Option<&'a str>,
    /// Only tasks that are quarantined for this reason.
    pub reason: Option<Reason>,
}

/// One page of tasks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct TaskList {
    /// The tasks, in admission order.
    pub tasks: Vec<TaskRecord>,
    /// The `after` of the next page, if there is one.
    pub next: Option<u64>,
}

impl Queue {
    /// Reads one task, with its history, calls and checkpoints.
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

    /// Lists one page of tasks, in admission order. It ends early after 4 MiB of results and
    /// errors.
    pub fn list(&mut self, filter: TaskFilter<'_>, page: Page) -> Result<TaskList> {
        self.read(|tx| list(tx, filter, page))
    }

    /// Lists one page of tasks, each with its payload, and returns the `after` of the next page.
    /// It also ends early after 4 MiB of payloads.
    #[cfg(all(feature = "cli", not(target_family = "wasm")))]
    pub(crate) fn list_with_payloads(
        &mut self,
        filter: TaskFilter<'_>,
        page: Page,
    ) -> Result<(Vec<TaskWithPayload>, Option<u64>)> {
        self.read(|tx| {
            let TaskList { tasks, next } = list(tx, filter, page)?;
            let (mut rows, mut bytes) = (Vec::<TaskWithPayload>::new(), 0);
            for record in tasks {
                if bytes >= PAGE_BYTES {
                    let next = rows.last().map(|last| last.record.seq.unsigned_abs());
                    return Ok((rows, next));
                }
                let (payload, _) = tx.work(record.seq)?;
                bytes += payload.len();
                rows.push(TaskWithPayload { record, payload });
            }
            Ok((rows, next))
        })
    }
}

#[cfg(all(feature = "cli", not(target_family = "wasm")))]
#[derive(Serialize)]
pub(crate) struct TaskWithPayload {
    #[serde(flatten)]
    pub record: TaskRecord,
    pub payload: String,
}

fn list(tx: &mut Transaction<'_>, filter: TaskFilter<'_>, page: Page) -> Result<TaskList> {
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
}

/// Reads the rows of a page. The flag is true if it stopped early, at [`PAGE_BYTES`].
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
