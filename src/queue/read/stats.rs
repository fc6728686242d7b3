//! Statistics: what the queue holds, for which tenants, and why.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use crate::queue::ledger::Account;
use crate::queue::store::executor::{Query, columns, sql};
use crate::queue::store::transaction::Transaction;
use crate::{Limits, Purgeable, Queue, Reason, Result, Settings, State, Usage};

sql! {
    USAGE = "usage", "How much is held?", "SELECT slots, bytes FROM usage WHERE tenant = ''";
    KEPT = "count_tasks", "How many tasks are there? Admissions are numbered without gaps.",
"SELECT next_task.seq - 1 - purged.tasks FROM next_task, purged";
    UNUSUAL = "unusual_tasks", "Which tasks are neither in line nor done?",
"SELECT state, reason, due > :now AS not_due,
  count(*) AS slots, sum(bytes) AS bytes, min(seq) AS first
FROM (SELECT * FROM tasks WHERE due > 0
      UNION ALL
      SELECT * FROM tasks WHERE ifnull(due, 0) = 0
        AND state != 'queued' AND state != 'done')
GROUP BY state, reason, not_due";
    LONGEST_IN_LINE = "longest_in_line", "Which task has been in line for longest?",
"SELECT seq FROM tasks WHERE due = 0 AND state = 'queued'
ORDER BY seq LIMIT 1";
    ADMITTED_AT = "admitted_at", "Since when?", "SELECT admitted_at FROM intents WHERE seq = :seq";
    FULLEST = "fullest_tenants", "Who is nearest to a limit?",
"SELECT tenant, slots, bytes FROM usage
WHERE tenant != '' AND slots > 0
ORDER BY max(1.0 * slots / :max_slots, 1.0 * bytes / :max_bytes) DESC, tenant
LIMIT 10";
}

/// What a waiting worker needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Outlook {
    /// The current tick.
    pub now: u64,
    /// The earliest tick at which a claim may find a task. Absent if none is queued or claimed.
    pub next_due: Option<u64>,
    /// The capacity that unfinished tasks hold.
    pub usage: Usage,
}

/// A summary of the queue for an operator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Stats {
    /// The time, the next due task and the total usage.
    #[serde(flatten)]
    pub outlook: Outlook,
    /// The number of tasks in each state that has any.
    #[cfg_attr(feature = "web", tsify(type = "Partial<Record<State, number>>"))]
    pub states: BTreeMap<State, u64>,
    /// Every account, ordered by name.
    pub accounts: Vec<Account>,
    /// The current limits.
    pub limits: Limits,
    /// How many ticks a finished task is kept before it may be purged.
    pub replay_window: u64,
    /// What a purge would remove now.
    pub purgeable: Purgeable,
    /// The unfinished tasks, grouped by what they wait for. The largest group is first.
    pub holding: Vec<WaitGroup>,
    /// The ten tenants that are nearest to a limit, nearest first.
    pub tenants: Vec<(String, Usage)>,
}

/// The unfinished tasks that wait for the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct WaitGroup {
    /// Why they are unfinished.
    pub holdup: WaitCause,
    /// Why they are quarantined, if they are.
    pub reason: Option<Reason>,
    /// The capacity that they hold.
    pub usage: Usage,
    /// The tick at which the oldest of them was admitted.
    pub oldest: u64,
}

/// Why a task is still unfinished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum WaitCause {
    /// The task is due, and no worker has claimed it.
    Unclaimed,
    /// The task is in a delay or a backoff.
    Waiting,
    /// A worker holds a live lease on the task.
    Running,
    /// Its lease has run out, and no claim has reached it since.
    Lapsed,
    /// The task waits for an operator.
    Quarantined,
}

impl Queue {
    /// Reads when the next task is due, and the total usage. It is cheap enough to poll: it takes
    /// no write lock, and costs the same at any backlog.
    pub fn outlook(&mut self) -> Result<Outlook> {
        self.read(outlook)
    }

    /// Summarises what the queue holds, for whom and why. It reads every task except those that are
    /// done, or queued and ready for a claim.
    pub fn stats(&mut self) -> Result<Stats> {
        self.read(|tx| {
            let outlook = outlook(tx)?;
            let groups = groups(tx, outlook.usage)?;
            let mut states = BTreeMap::new();
            for group in &groups {
                *states.entry(group.state).or_default() += group.usage.slots;
            }
            let &Settings { limits, replay_window, .. } = tx.settings;
            let args =
                named_params! { ":max_slots": limits.tenant_slots, ":max_bytes": limits.tenant_bytes };
            let tenants =
                tx.all(FULLEST, args, |row| Ok((row.get("tenant")?, Usage::read(row)?)))?;
            let (holding, accounts) = (holding(tx, &groups)?, Account::all(tx)?);
            let purgeable = tx.purgeable()?;
            Ok(Stats { outlook, states, accounts, limits, replay_window, purgeable, holding, tenants })
        })
    }
}

/// Tasks with the same state and reason.
struct Group {
    state: State,
    reason: Option<Reason>,
    /// Whether its wait or its lease is still running.
    not_due: bool,
    usage: Usage,
    first: Option<i64>,
}

/// Queued and done tasks are counted by subtraction, so that `stats` stays quick on millions of them.
fn groups(tx: &mut Transaction<'_>, held: Usage) -> Result<Vec<Group>> {
    let now = tx.now;
    let mut groups = tx.all(UNUSUAL, named_params! { ":now": now }, |row| {
        let not_due = row.get::<_, Option<bool>>("not_due")? == Some(true);
        Ok(columns!(row => Group { state, reason, first; not_due: not_due, usage: Usage::read(row)? }))
    })?;
    let kept: u64 = tx.one(KEPT, &[], |row| row.get(0))?;
    let (mut in_line, mut done) =
        (held, Usage { slots: kept.saturating_sub(held.slots), bytes: 0 });
    for Group { state, usage, .. } in &groups {
        let rest = if state.is_final() { &mut done } else { &mut in_line };
        rest.slots = rest.slots.saturating_sub(usage.slots);
        rest.bytes = rest.bytes.saturating_sub(usage.bytes);
    }
    let first = tx.first(LONGEST_IN_LINE, &[], |row| row.get(0))?;
    let common = |state, usage, first| Group { state, reason: None, not_due: false, usage, first };
    groups.extend([common(State::Queued, in_line, first), common(State::Done, done, None)]);
    groups.retain(|group| group.usage.slots > 0);
    Ok(groups)
}

fn holding(tx: &mut Transaction<'_>, groups: &[Group]) -> Result<Vec<WaitGroup>> {
    let mut holding: Vec<WaitGroup> = Vec::new();
    for &Group { state, reason, not_due, usage, first } in groups {
        let holdup = match (state, not_due) {
            _ if state.is_final() => continue,
            (State::Quarantined, _) => WaitCause::Quarantined,
            (State::Queued, true) => WaitCause::Waiting,
            (State::Queued, false) => WaitCause::Unclaimed,
            (_, true) => WaitCause::Running,
            (_, false) => WaitCause::Lapsed,
        };
        let oldest = tx.first(ADMITTED_AT, named_params! { ":seq": first }, |row| row.get(0))?;
        // Convert system time to queue time, so that `now - oldest` is the real age.
        let oldest = oldest.map_or(tx.now, |at: u64| tx.now.min(at + tx.skew));
        match holding.iter_mut().find(|same| (same.holdup, same.reason) == (holdup, reason)) {
            Some(same) => {
                same.usage.slots += usage.slots;
                same.usage.bytes += usage.bytes;
                same.oldest = same.oldest.min(oldest);
            }
            None => holding.push(WaitGroup { holdup, reason, usage, oldest }),
        }
    }
    let name = |part: &WaitGroup| (<&str>::from(part.holdup), part.reason.map(<&str>::from));
    holding.sort_by_key(|part| (Reverse(part.usage.slots), name(part)));
    Ok(holding)
}

fn outlook(tx: &mut Transaction<'_>) -> Result<Outlook> {
    let usage = tx.one(USAGE, &[], Usage::read)?;
    Ok(Outlook { now: tx.now, next_due: tx.next_due()?, usage })
}
