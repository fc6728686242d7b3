//! The queue in a few numbers.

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
    pub purgeable: Purgeable,
    /// All that holds capacity, most slots first.
    pub holding: Vec<WaitGroup>,
    /// The ten that are nearest to one of their limits, the nearest first.
    pub tenants: Vec<(String, Usage)>,
}

/// The unfinished tasks that have one holdup in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct WaitGroup {
    pub holdup: WaitCause,
    pub reason: Option<Reason>,
    pub usage: Usage,
    /// When the first of them was admitted.
    pub oldest: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WaitCause {
    /// Due, and no worker has taken it.
    Unclaimed,
    /// In a delay or a backoff.
    Waiting,
    Running,
    /// Its lease has run out, and no claim has reached it since.
    Lapsed,
    Quarantined,
}

impl Queue {
    /// Cheap enough to poll: it takes no write lock, and costs the same at any backlog.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn outlook(&mut self) -> Result<Outlook> {
        self.read(outlook)
    }

    /// What the queue holds, for whom and why. Tasks that are in line or done cost it nothing;
    /// it reads each of the others.
    ///
    /// # Errors
    /// On a storage failure.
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
        // From the system clock to queue time, so that its distance from `now` is the real age.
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
