//! A task's states, and the token that lets one worker act on it.

use rusqlite::{Row, named_params};
use serde::{Deserialize, Serialize};

use super::store::executor::{Args, Query, Statement, columns, counter, sql};
use super::store::transaction::Transaction;
use super::{Policy, Result, input};

sql! {
    FENCE = "fence", "Does this token still hold the task?",
"SELECT * FROM task_rows
WHERE id = :id AND generation = :generation
  AND lease > :now AND state
    IN ('inflight', 'cancel_requested')";
    FIND = "find_task", "Where does the task stand?", "SELECT * FROM task_rows WHERE id = :id";
}

/// The state of a task. A task holds capacity until its state is final.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantArray,
)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    /// Waits for a claim, perhaps until a delay or a backoff is over.
    Queued,
    /// Claimed. A resolve moves it on; once the lease has lapsed, the next claim does.
    Inflight,
    /// Claimed, and asked to stop. However its attempt ends, the task is then cancelled.
    CancelRequested,
    /// Set aside until an operator acts. It still holds capacity.
    Quarantined,
    /// Final: resolved, with its effect stored.
    Done,
    /// Final: a permanent failure. Only an operator's redrive brings it back.
    Failed,
    /// Final: no attempt could start before the deadline.
    Expired,
    /// Final: cancelled. Earlier attempts may have had effects and costs.
    Cancelled,
}

impl State {
    /// Whether the state is final. A final task holds no capacity, and no worker or clock changes
    /// it.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Expired | Self::Cancelled)
    }

    /// Whether a worker has claimed the task, and its attempt is not yet known to be over.
    pub fn is_claimed(self) -> bool {
        matches!(self, Self::Inflight | Self::CancelRequested)
    }
}

/// Why a task is in quarantine.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantArray,
)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Its worker asked for quarantine.
    Requested,
    /// Another attempt might repeat an effect.
    UnknownOutcome,
    /// The task has used all of its `max_attempts`.
    AttemptsExhausted,
    /// The wait that was asked for is over a day.
    WaitTooLong,
    /// The work was done, but its result is over `max_payload` or is not UTF-8 text.
    UnstorableResult,
}

/// Stores an enum as its plain name.
macro_rules! stored_as_name {
    ($($name:ty),+) => {$(
        impl rusqlite::ToSql for $name {
            fn to_sql(&self, parameter: rusqlite::types::Assign<'_>) -> rusqlite::Result<()> {
                <&str>::from(self).to_sql(parameter)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(rusqlite::types::FromSqlError::other)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.into())
            }
        }
    )+};
}
pub(super) use stored_as_name;
stored_as_name!(State, Reason);

/// A fencing token: proof of one claim. Each claim raises the generation, so older tokens are
/// stale.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Token {
    /// The task's id.
    pub id: String,
    /// The task's generation at the claim.
    pub generation: u64,
}

impl Token {
    /// Rebuilds a token from its parts.
    pub fn new(id: impl Into<String>, generation: u64) -> Self {
        Self { id: id.into(), generation }
    }

    pub(super) fn check(&self) -> Result<()> {
        input::name("id", &self.id)?;
        input::integer("generation", self.generation, 0)
    }
}

/// Why a token was refused. The task's fields are absent if its id is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Stale {
    /// The generation of the token.
    pub held: u64,
    /// The generation of the task.
    pub current: Option<u64>,
    /// The state of the task.
    pub state: Option<State>,
    /// The tick at which the task's latest lease ends, or 0 if it was never claimed.
    #[serde(rename = "lease")]
    pub lease_end: Option<u64>,
    /// The current tick.
    pub now: u64,
}

/// One row of the view `task_rows`: what a transition needs to know.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub seq: i64,
    pub id: String,
    pub state: State,
    pub generation: u64,
    /// The tick at which its latest lease ends, or 0 until its first claim.
    pub lease_end: u64,
    pub tenant: String,
    pub bytes: u64,
    pub attempts: u64,
    pub calls: u64,
    pub deadline: Option<u64>,
    pub timeout_at: Option<u64>,
    pub lease_length: u64,
    pub idempotent: bool,
    /// The policy as given, without the queue's defaults.
    pub policy: Policy,
    /// The number of its latest attempt.
    pub starts: u64,
}

impl Task {
    /// Whether the attempt's timeout is what ends its lease.
    pub fn timed_out(&self) -> bool {
        self.timeout_at == Some(self.lease_end)
    }

    pub fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(columns!(row => Self {
            seq, id, state, generation, tenant, bytes, deadline,
            timeout_at, lease_length, idempotent, policy, starts; lease_end: row.get("lease")?,
            attempts: counter(row, "attempts")?, calls: counter(row, "calls")?
        }))
    }
}

impl Transaction<'_> {
    pub fn find(&mut self, id: &str) -> Result<Option<Task>> {
        input::name("id", id)?;
        self.first(FIND, named_params! { ":id": id }, Task::read)
    }

    /// Checks a fencing token. It returns the task that the token holds, or why the token is stale.
    pub fn fence(&mut self, token: &Token) -> Result<Result<Task, Stale>> {
        token.check()?;
        let now = self.now;
        let args = named_params! { ":id": token.id, ":generation": token.generation, ":now": now };
        match self.first(FENCE, args, Task::read)? {
            Some(task) => Ok(Ok(task)),
            None => {
                // A lease that was seen to lapse must stay lapsed if the system clock steps back.
                self.time_matters = true;
                self.stale(token).map(Err)
            }
        }
    }

    /// Moves `task` to the state `to`, if its row still has the state and generation that we read.
    /// The statement gets `:seq`, `:from`, `:generation` and `:to` besides `args`.
    pub fn transition(
        &mut self,
        statement: Statement<'_>,
        task: &mut Task,
        to: State,
        args: Args<'_>,
    ) -> Result<()> {
        let guard = named_params! {
            ":seq": task.seq, ":from": task.state, ":generation": task.generation, ":to": to,
        };
        self.execute_guarded(statement, &[guard, args].concat())?;
        task.state = to;
        Ok(())
    }

    /// The numbers that explain why `token` was refused.
    pub fn stale(&mut self, token: &Token) -> Result<Stale> {
        let task = self.find(&token.id)?;
        Ok(Stale {
            held: token.generation,
            current: task.as_ref().map(|task| task.generation),
            state: task.as_ref().map(|task| task.state),
            lease_end: task.map(|task| task.lease_end),
            now: self.now,
        })
    }
}
