//! The bounds on one task's attempts.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Serialize};

use super::{Result, input};

/// The bounds on a task's attempts, with durations in ticks. A field that is left out takes the
/// queue's default. If there is no default, the bound does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object of policy fields")]
pub struct Policy {
    /// The time allowed for the whole task, from admission. Not even a redrive moves it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<u64>,
    /// The longest that one attempt may run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
    /// The number of attempts allowed. A lapsed lease uses one, and a defer does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_attempts: Option<u64>,
    /// The number of calls allowed over all attempts. Released calls do not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_calls: Option<u64>,
    /// The wait after the first failure. It doubles with each further one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backoff_base: Option<u64>,
    /// The longest backoff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backoff_cap: Option<u64>,
    /// Whether to wait a random time below the backoff, which spreads out retries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jitter: Option<bool>,
    /// The wait before the first attempt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay: Option<u64>,
    /// Whether the work is safe to repeat. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
}

impl Policy {
    /// This policy, with its gaps filled from `defaults`.
    pub fn or(self, defaults: Self) -> Self {
        Self {
            deadline: self.deadline.or(defaults.deadline),
            timeout: self.timeout.or(defaults.timeout),
            max_attempts: self.max_attempts.or(defaults.max_attempts),
            max_calls: self.max_calls.or(defaults.max_calls),
            backoff_base: self.backoff_base.or(defaults.backoff_base),
            backoff_cap: self.backoff_cap.or(defaults.backoff_cap),
            jitter: self.jitter.or(defaults.jitter),
            delay: self.delay.or(defaults.delay),
            idempotent: self.idempotent.or(defaults.idempotent),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        input::integer("deadline", self.deadline, 1)?;
        input::integer("timeout", self.timeout, 1)?;
        input::integer("max_attempts", self.max_attempts, 1)?;
        input::integer("max_calls", self.max_calls, 0)?;
        input::integer("backoff_base", self.backoff_base, 0)?;
        input::integer("backoff_cap", self.backoff_cap, 0)?;
        input::integer("delay", self.delay, 0)
    }
}

/// Equal policies are stored as equal text, which `admit` compares to detect a replay.
impl ToSql for Policy {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        let json = || serde_json::to_string(self).expect("a policy is plain data");
        (*self != Self::default()).then(json).to_sql(parameter)
    }
}

impl FromSql for Policy {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value.as_str_or_null()? {
            Some(json) => serde_json::from_str(json).map_err(FromSqlError::other),
            None => Ok(Self::default()),
        }
    }
}
