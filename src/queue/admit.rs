//! Admission: checks a new task's id and size against the queue, and stores the task if it fits.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::capacity::Full;
use super::store::clock;
use super::store::crash_point::{CrashPoint, Operation};
use super::store::executor::{Executor, Query, columns, sql};
use super::store::transaction::Transaction;
use super::{Error, Policy, Queue, Result, Shortage, State, input};

sql! {
    KNOWN_ID = "known_id", "Was this id accepted before, and for the same work?",
"SELECT state, tenant IS :tenant AS same_tenant,
  payload = :payload AS same_payload,
  policy IS :policy AS same_policy
FROM intents LEFT JOIN tasks USING (seq)
WHERE id = :id";
    MEASURE = "measure_payload", "How big is it? Bytes count, not characters.",
"SELECT octet_length(:payload) AS bytes";
    NEXT_SEQ = "next_seq", "Which place in line does it get?",
"SELECT seq, generation FROM next_task";
    INSERT_INTENT = "insert_intent", "Remember what was asked for.",
"INSERT INTO intents
  (seq, id, admitted_at, policy, payload)
VALUES (:seq, :id, :admitted_at, :policy, :payload)";
    INSERT_TASK = "insert_task", "Put its task in line.",
"INSERT INTO tasks
  (seq, tenant, bytes, state,
   due, deadline, generation)
VALUES (:seq, :tenant, :bytes, 'queued',
  :due, :deadline, :generation)";
}

/// Work to admit. The caller chooses `id`, so that asking twice cannot create two tasks.
#[derive(Clone, Copy, Debug)]
pub struct NewTask<'a> {
    /// The task's name, which is unique across all tenants.
    pub id: &'a str,
    /// The tenant whose limits the task counts toward.
    pub tenant: &'a str,
    /// The input for the worker. It must not be empty.
    pub payload: &'a str,
    /// The task's own bounds, which override the queue's defaults.
    pub policy: Policy,
}

impl<'a> NewTask<'a> {
    /// Describes a task that follows the queue's default policy.
    pub fn new(id: &'a str, tenant: &'a str, payload: &'a str) -> Self {
        Self { id, tenant, payload, policy: Policy::default() }
    }

    /// Gives the task its own policy.
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        input::name("id", self.id)?;
        input::name("tenant", self.tenant)?;
        if self.payload.is_empty() {
            return Err(Error::invalid("payload must not be empty"));
        }
        self.policy.check()
    }
}

/// The outcome of `admit`, in the order checked. A refused id is not stored, and can be used again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the task may have been refused"]
pub enum Admission {
    /// The same task was accepted before.
    Replay {
        /// Its state now. It is absent only if the file has lost the task's row.
        state: Option<State>,
    },
    /// The id belongs to a different task.
    Conflict {
        /// The first part that differs.
        differs: Part,
    },
    /// The payload is over `max_payload`.
    Oversize(Shortage),
    /// The queue has no room for the task.
    GlobalFull(Shortage),
    /// The tenant has no room for the task.
    TenantFull(Shortage),
    /// The task is stored and queued.
    Accepted {
        /// The size of its payload.
        bytes: u64,
    },
}

/// The part of a request that differs from the one accepted under its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    /// The tenant differs.
    Tenant,
    /// The payload differs.
    Payload,
    /// The policy differs, as given and without the queue's defaults.
    Policy,
}

impl Queue {
    /// Accepts a task if it is new and fits. Safe to repeat when the reply was lost, until the
    /// task is [purged](Queue::purge).
    pub fn admit(&mut self, task: &NewTask<'_>) -> Result<Admission> {
        self.write(Operation::Admit, |tx| admit(tx, task))
    }
}

fn admit(tx: &mut Transaction<'_>, task: &NewTask<'_>) -> Result<Admission> {
    task.check()?;
    // Identity comes before capacity: a full queue must still recognise work that it accepted.
    if let Some(known) = recognise(tx, task)? {
        return Ok(known);
    }
    let bytes = tx.one(MEASURE, named_params! { ":payload": task.payload }, |row| row.get(0))?;
    Ok(match tx.make_room(task.tenant, bytes)? {
        Some(Full::Oversize(shortage)) => Admission::Oversize(shortage),
        Some(Full::Global(shortage)) => Admission::GlobalFull(shortage),
        Some(Full::Tenant(shortage)) => Admission::TenantFull(shortage),
        None => {
            store(tx, task, bytes)?;
            Admission::Accepted { bytes }
        }
    })
}

pub(super) fn recognise(tx: &mut Transaction<'_>, task: &NewTask<'_>) -> Result<Option<Admission>> {
    let args = named_params! {
        ":id": task.id, ":tenant": task.tenant, ":payload": task.payload, ":policy": task.policy,
    };
    tx.first(KNOWN_ID, args, |row| {
        Ok(match columns!(row => state, same_tenant, same_payload, same_policy) {
            (state, true, true, true) => Admission::Replay { state },
            (_, false, _, _) => Admission::Conflict { differs: Part::Tenant },
            (_, _, false, _) => Admission::Conflict { differs: Part::Payload },
            (_, _, _, false) => Admission::Conflict { differs: Part::Policy },
        })
    })
}

pub(super) fn store(tx: &mut Transaction<'_>, task: &NewTask<'_>, bytes: u64) -> Result<()> {
    let (now, policy) = (tx.now, task.policy.or(tx.settings.policy));
    let due = policy.delay.filter(|&delay| delay > 0).map_or(0, |delay| clock::after(now, delay));
    let deadline = policy.deadline.map(|allowed| clock::after(now, allowed));
    // The statement does not use `:id`. A flawed design that replaces it does.
    let (seq, generation): (i64, u64) =
        tx.one(NEXT_SEQ, named_params! { ":id": task.id }, |row| {
            Ok(columns!(row => seq, generation))
        })?;
    let args = named_params! {
        ":seq": seq, ":id": task.id, ":admitted_at": tx.system_time(now),
        ":policy": task.policy, ":payload": task.payload,
    };
    tx.execute(INSERT_INTENT, args)?;
    tx.reach(CrashPoint::BetweenIntentTask)?;
    let args = named_params! {
        ":seq": seq, ":tenant": task.tenant, ":bytes": bytes, ":due": due, ":deadline": deadline,
        ":generation": generation,
    };
    tx.execute(INSERT_TASK, args)?;
    tx.take_capacity(task.tenant, bytes)
}
