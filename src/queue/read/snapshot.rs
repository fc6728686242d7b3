//! The whole queue at one moment.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use crate::queue::store::executor::{Executor, Query, columns, sql};
use crate::queue::store::transaction::Transaction;
use crate::{MAX_INTEGER, Queue, Result, State, Usage};

sql! {
    TOTALS = "totals", "How much is held, and how much is remembered?",
"SELECT slots, bytes,
  (SELECT count(*) FROM intents) AS intents,
  (SELECT count(*) FROM effects) AS effects
FROM usage WHERE tenant = ''";
    TASKS = "all_tasks", "The tasks, in admission order.",
"SELECT id, state, generation, lease, seq FROM task_rows
WHERE seq > :after ORDER BY seq LIMIT :limit";
}

/// The whole queue at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Snapshot {
    /// The capacity that unfinished tasks hold.
    pub usage: Usage,
    /// The number of accepted ids that are not yet purged.
    pub intents: u64,
    /// The number of stored effects.
    pub effects: u64,
    /// Every task, including finished ones, in admission order.
    pub tasks: Vec<TaskSummary>,
}

/// One task in a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct TaskSummary {
    /// The task's id.
    pub id: String,
    /// Its last stored state.
    pub state: State,
    /// The generation of its latest token.
    pub generation: u64,
    /// The tick at which its latest lease ends, or 0 if it was never claimed.
    #[serde(rename = "lease")]
    pub lease_end: u64,
}

impl Queue {
    /// Reads the totals and every task in one transaction, so that they agree.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.read(|tx| {
            let mut snapshot = totals(tx)?;
            (snapshot.tasks, _) = tasks_after(tx, 0, MAX_INTEGER)?;
            Ok(snapshot)
        })
    }

    /// Reads a snapshot in bounded memory. `take` is called at least once, with the totals, one
    /// page of tasks and the snapshot's tick. It returns whether to continue.
    #[cfg(not(target_family = "wasm"))]
    pub fn snapshot_in_pages(
        &mut self,
        mut take: impl FnMut(&Snapshot, u64) -> bool,
    ) -> Result<()> {
        self.read(|tx| {
            let (mut page, mut after) = (totals(tx)?, 0);
            loop {
                (page.tasks, after) = tasks_after(tx, after, super::MAX_PAGE)?;
                if !take(&page, tx.now) || (page.tasks.len() as u64) < super::MAX_PAGE {
                    return Ok(());
                }
            }
        })
    }
}

fn totals(tx: &mut Transaction<'_>) -> Result<Snapshot> {
    tx.one(TOTALS, &[], |row| {
        Ok(columns!(row => Snapshot { intents, effects; usage: Usage::read(row)?, tasks: Vec::new() }))
    })
}

/// Reads up to `limit` tasks, and also returns the `seq` of the last one.
fn tasks_after(
    tx: &mut Transaction<'_>,
    after: i64,
    limit: u64,
) -> Result<(Vec<TaskSummary>, i64)> {
    let (mut tasks, mut last) = (Vec::new(), after);
    tx.run(TASKS, named_params! { ":after": after, ":limit": limit }, &mut |row| {
        tasks.push(
            columns!(row => TaskSummary { id, state, generation; lease_end: row.get("lease")? }),
        );
        last = row.get("seq")?;
        Ok(())
    })?;
    Ok((tasks, last))
}
