//! Claiming: leases the next task to a worker.

use std::collections::BTreeMap;

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::expiry::BATCH;
use super::store::clock;
use super::store::crash_point::Operation;
use super::store::executor::{Query, columns, sql};
use super::store::transaction::Transaction;
use super::task::Task;
use super::{Order, Queue, Result, State, Token, input};

sql! {
    FIRST_IN_LINE = "first_in_line", "Of the tasks that are due, which was admitted first?",
"SELECT * FROM task_rows
WHERE due = 0 ORDER BY seq LIMIT 1";
    FIRST_IN_TURN = "first_in_turn", "Whose turn is it, and which of its tasks was admitted first?",
"SELECT * FROM task_rows
WHERE due = 0 AND tenant =
  (SELECT tenant FROM turns ORDER BY place LIMIT 1)
ORDER BY seq LIMIT 1";
    END_TURN = "end_turn", "That tenant goes to the back.",
"UPDATE turns
SET place = (SELECT max(place) + 1 FROM turns)
WHERE tenant = :tenant";
    LEASE = "lease_task", "Lend it out. The new generation fences out every earlier token.",
"UPDATE tasks
SET state = 'inflight',
  generation = generation + 1,
  lease = :lease, due = :lease,
  attempts = attempts + 1,
  starts = starts + 1, started_at = :started_at,
  timeout_at = :timeout_at,
  lease_length = :length, idempotent = :idempotent
WHERE seq = :seq
  AND state = :from AND generation = :generation";
    READ_WORK = "read_work", "Fetch the work, and the key that all its attempts share.",
"SELECT payload,
  printf('op-%x-%x-%x', :seed, admitted_at, seq) AS operation_key
FROM intents WHERE seq = :seq";
    NEXT_DUE = "next_due", "When is it worth asking again?",
"SELECT min(due) AS next_due FROM tasks WHERE due IS NOT NULL";
}

/// What a worker sets for its own attempt. Whatever is left out comes from the task or the queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    /// The length of the lease in ticks, at least 1.
    pub lease: Option<u64>,
    /// The ticks allowed for the attempt, at least 1.
    pub timeout: Option<u64>,
    /// Whether the attempt is safe to repeat.
    pub idempotent: Option<bool>,
}

/// The outcome of `claim`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "a claimed task waits out its lease unless it is resolved"]
pub enum Claim {
    /// The caller now holds a lease on this task.
    Claimed(ClaimedTask),
    /// No task was handed out. If `next_due` equals `now`, the claim used up its batch on overdue
    /// tasks, so ask again at once.
    Empty {
        /// The earliest tick at which a task may be due. Absent if none is queued or claimed.
        next_due: Option<u64>,
        /// The current tick.
        now: u64,
    },
}

/// A task that a worker has leased, with everything needed to run it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ClaimedTask {
    /// The fencing token, which the worker's later commands must carry.
    #[serde(flatten)]
    pub token: Token,
    /// The tenant that the task belongs to.
    pub tenant: String,
    /// The input that the task was admitted with.
    pub payload: String,
    /// The first tick at which the token no longer works.
    #[serde(rename = "lease")]
    pub lease_end: u64,
    /// The attempt's number, from 1. It never repeats, even after a defer or a redrive.
    pub attempt: u64,
    /// The idempotency key to send to outside services. It is the same for every attempt.
    pub operation_key: String,
    /// What earlier attempts saved, by step.
    pub checkpoints: BTreeMap<String, String>,
    /// The tick at which this attempt times out.
    pub timeout_at: Option<u64>,
    /// The tick at which the task expires.
    pub deadline: Option<u64>,
    /// The tick of the claim.
    pub now: u64,
}

impl Queue {
    /// Leases the earliest admitted task that is queued and due, or whose lease has lapsed. Under
    /// [`Order::RoundRobin`], it looks only at the tenant whose turn it is.
    pub fn claim(&mut self, terms: Terms) -> Result<Claim> {
        self.write(Operation::Claim, |tx| claim(tx, terms))
    }
}

fn claim(tx: &mut Transaction<'_>, terms: Terms) -> Result<Claim> {
    input::integer("lease", terms.lease, 1)?;
    input::integer("timeout", terms.timeout, 1)?;
    tx.end_overdue(None)?;
    tx.wake_due()?;
    let in_turns = tx.settings.order == Order::RoundRobin;
    let next = if in_turns { FIRST_IN_TURN } else { FIRST_IN_LINE };
    for _ in 0..BATCH {
        let Some(mut task) = tx.first(next, &[], Task::read)? else { break };
        if tx.apply_time(&mut task)? {
            if in_turns {
                tx.execute(END_TURN, named_params! { ":tenant": task.tenant })?;
            }
            return lend(tx, task, terms).map(Claim::Claimed);
        }
    }
    Ok(Claim::Empty { next_due: tx.next_due()?, now: tx.now })
}

impl Transaction<'_> {
    pub fn next_due(&mut self) -> Result<Option<u64>> {
        let next_due: Option<u64> = self.one(NEXT_DUE, &[], |row| row.get(0))?;
        Ok(next_due.map(|due| due.max(self.now)))
    }

    /// A task's payload and operation key.
    pub fn work(&mut self, seq: i64) -> Result<(String, String)> {
        let seed = self.settings.seed;
        let args = named_params! { ":seq": seq, ":seed": seed };
        self.one(READ_WORK, args, |row| Ok(columns!(row => payload, operation_key)))
    }
}

fn lend(tx: &mut Transaction<'_>, mut task: Task, terms: Terms) -> Result<ClaimedTask> {
    let (now, settings) = (tx.now, tx.settings);
    let policy = task.policy.or(settings.policy);
    let timeout_at = terms.timeout.or(policy.timeout).map(|timeout| clock::after(now, timeout));
    let length = terms.lease.unwrap_or(settings.lease);
    let lease_end = end_of_lease(now, length, timeout_at, task.deadline);
    let args = named_params! {
        ":lease": lease_end, ":started_at": tx.system_time(now), ":timeout_at": timeout_at,
        ":length": length, ":idempotent": terms.idempotent.or(policy.idempotent).unwrap_or(false),
    };
    tx.transition(LEASE, &mut task, State::Inflight, args)?;
    let (payload, operation_key) = tx.work(task.seq)?;
    let checkpoints =
        if task.lease_end == 0 { BTreeMap::new() } else { tx.checkpoints(task.seq)?.0 };
    Ok(ClaimedTask {
        token: Token { id: task.id, generation: task.generation + 1 },
        tenant: task.tenant,
        payload,
        lease_end,
        attempt: task.starts + 1,
        operation_key,
        checkpoints,
        timeout_at,
        deadline: task.deadline,
        now,
    })
}

/// A lease never reaches past the attempt's timeout or the task's deadline.
pub(super) fn end_of_lease(
    now: u64,
    length: u64,
    timeout_at: Option<u64>,
    deadline: Option<u64>,
) -> u64 {
    [timeout_at, deadline].into_iter().flatten().fold(clock::after(now, length), u64::min)
}
