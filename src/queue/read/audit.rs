//! The audit, which checks the invariants against the rows. It shares no code with the transitions,
//! so a bug in one of them cannot also hide itself here.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use crate::queue::store::executor::{Executor, Statement};
use crate::{Limits, Queue, Result};

/// Something that is true after every commit.
#[derive(Clone, Copy, Debug)]
pub struct Invariant {
    /// The name that a [`Violation`] refers to.
    pub name: &'static str,
    /// The invariant in one sentence.
    pub promise: &'static str,
    /// A query that returns one message for each violation.
    breaches: &'static str,
}

/// The invariants that [`Queue::audit`] checks.
pub const INVARIANTS: &[Invariant] = &[
    Invariant {
        name: "within_limits",
        promise: "Unfinished work never exceeds a limit",
        // Work from before a limit was lowered may be over it, but then nothing new gets in.
        breaches: "
            WITH held AS (
              SELECT tenant, count(*) AS slots, sum(octet_length(payload)) AS bytes,
                     max(iif(seq > lowered_at, octet_length(payload), 0)) AS largest,
                     max(seq > lowered_at) AS grew
              FROM settings, tasks JOIN intents USING (seq)
              WHERE state IN ('queued', 'inflight', 'cancel_requested', 'quarantined')
              GROUP BY tenant)
            SELECT printf('the queue holds %d tasks and %d bytes', sum(slots), sum(bytes)) FROM held
            HAVING max(grew) AND (sum(slots) > :global_slots OR sum(bytes) > :global_bytes)
            UNION ALL
            SELECT printf('tenant %s holds %d tasks and %d bytes', tenant, slots, bytes) FROM held
            WHERE grew AND (slots > :tenant_slots OR bytes > :tenant_bytes)
            UNION ALL
            SELECT printf('tenant %s holds a payload of %d bytes', tenant, largest) FROM held
            WHERE largest > :max_payload",
    },
    Invariant {
        name: "usage_matches_rows",
        promise: "Usage equals the tasks that hold capacity",
        breaches: "
            WITH held AS (
              SELECT tenant, count(*) AS slots, sum(bytes) AS bytes FROM tasks
              WHERE state IN ('queued', 'inflight', 'cancel_requested', 'quarantined')
              GROUP BY tenant)
            SELECT printf('usage of %s differs from its tasks: slots %+d, bytes %+d',
                          iif(tenant = '', 'the queue', 'tenant ' || tenant), sum(slots), sum(bytes))
            FROM (SELECT tenant, slots, bytes FROM usage
                  UNION ALL SELECT tenant, -slots, -bytes FROM held
                  UNION ALL SELECT '', -slots, -bytes FROM held)
            GROUP BY tenant HAVING sum(slots) != 0 OR sum(bytes) != 0",
    },
    Invariant {
        name: "intent_has_task",
        promise: "Every accepted id has exactly one task",
        breaches: "
            SELECT printf('%s is remembered, but has no task', id) FROM intents
            WHERE seq NOT IN (SELECT seq FROM tasks)
            UNION ALL
            SELECT printf('task %d has no intent', seq) FROM tasks
            WHERE seq NOT IN (SELECT seq FROM intents)",
    },
    Invariant {
        name: "effect_with_done",
        promise: "An effect and its finished task appear together",
        breaches: "
            SELECT printf('%s is done, but has no effect', id) FROM task_rows
            WHERE state = 'done' AND seq NOT IN (SELECT seq FROM effects)
            UNION ALL
            SELECT printf('%s has an effect, but is %s', ifnull(id, seq), ifnull(state, 'missing'))
            FROM effects LEFT JOIN task_rows USING (seq)
            WHERE ifnull(state, '') NOT IN ('done', 'cancelled')",
    },
    Invariant {
        name: "effect_by_owner",
        promise: "Only the latest owner stores the effect",
        breaches: "
            SELECT printf('%s is at generation %d, but generation %d stored its effect',
                          id, task_rows.generation, effects.generation)
            FROM effects JOIN task_rows USING (seq)
            WHERE effects.generation != task_rows.generation",
    },
    Invariant {
        name: "nothing_stranded",
        promise: "Every waiting or running task can be claimed again",
        breaches: "
            SELECT printf('%s is %s, but %s due', id, state, iif(due IS NULL, 'never', 'still'))
            FROM task_rows
            WHERE (due IS NOT NULL) != (state IN ('queued', 'inflight', 'cancel_requested'))",
    },
    Invariant {
        name: "money_matches_calls",
        promise: "An account's totals equal what its calls hold and have cost",
        breaches: "
            SELECT printf('account %s differs from its calls: reserved %+d, spent %+d%s',
                          account, sum(reserved), sum(spent),
                          iif(sum(estimated) = 0, '', printf(', estimated %+d', sum(estimated))))
            FROM (SELECT account, reserved, spent - purged AS spent, estimated FROM accounts
                  UNION ALL
                  SELECT account, iif(state IN ('reserved', 'dispatched'), -reserved, 0),
                         iif(state IN ('succeeded', 'failed', 'unknown'), -spent, 0),
                         iif(estimated, -spent, 0)
                  FROM charges JOIN calls USING (number))
            GROUP BY account HAVING sum(reserved) != 0 OR sum(spent) != 0 OR sum(estimated) != 0",
    },
    Invariant {
        name: "no_idle_money",
        promise: "An unused reservation ends with its attempt",
        breaches: "
            SELECT printf('call %s of %s still holds money, but its attempt is over', call, id)
            FROM calls JOIN task_rows USING (seq)
            WHERE calls.state = 'reserved'
              AND (task_rows.state != 'inflight' OR task_rows.generation != calls.generation)",
    },
];

/// The most violations that are reported for one invariant.
const BREACHES_SHOWN: usize = 10;

/// The outcome of `audit`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "an invariant may be broken"]
pub enum Audit {
    /// Every invariant holds.
    Ok,
    /// At least one invariant is broken.
    Violated {
        /// Up to ten violations of each invariant.
        violations: Vec<Violation>,
    },
}

/// One place where an invariant is broken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Violation {
    /// The invariant's name.
    pub invariant: String,
    /// What is wrong, and where.
    pub detail: String,
}

impl Queue {
    /// Checks all [`INVARIANTS`]. It reads every row, so it takes time on a large queue.
    pub fn audit(&mut self) -> Result<Audit> {
        let violations = self.read(|tx| {
            let limits = tx.settings.limits;
            violations(tx, limits)
        })?;
        Ok(if violations.is_empty() { Audit::Ok } else { Audit::Violated { violations } })
    }
}

fn violations(executor: &mut dyn Executor, limits: Limits) -> Result<Vec<Violation>> {
    let args = named_params! {
        ":global_slots": limits.global_slots, ":global_bytes": limits.global_bytes,
        ":tenant_slots": limits.tenant_slots, ":tenant_bytes": limits.tenant_bytes,
        ":max_payload": limits.max_payload,
    };
    let mut violations = Vec::new();
    for &Invariant { name, breaches, .. } in INVARIANTS {
        let full = violations.len() + BREACHES_SHOWN;
        executor.run(Statement { name, sql: breaches }, args, &mut |row| {
            if violations.len() < full {
                violations.push(Violation { invariant: name.into(), detail: row.get(0)? });
            }
            Ok(())
        })?;
    }
    Ok(violations)
}

#[cfg(unix)]
impl Invariant {
    /// Checks the invariant on a database of unknown settings and format. It returns false if the
    /// query cannot run, because it needs the limits or a column that the file lacks.
    pub(crate) fn is_seen_broken(&self, executor: &mut dyn Executor) -> bool {
        use crate::queue::store::executor::Query;
        let breaches = Statement { name: self.name, sql: self.breaches };
        matches!(executor.first(breaches, &[], |_| Ok(())), Ok(Some(())))
    }
}
