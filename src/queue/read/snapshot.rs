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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Snapshot {
    pub usage: Usage,
    pub intents: u64,
    pub effects: u64,
    /// In admission order, finished ones too.
    pub tasks: Vec<TaskSummary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct TaskSummary {
    pub id: String,
    pub state: State,
    pub generation: u64,
    #[serde(rename = "lease")]
    pub lease_end: u64,
}

impl Queue {
    /// Reads everything in one transaction, so the parts agree with each other.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.read(|tx| {
            let mut snapshot = totals(tx)?;
            (snapshot.tasks, _) = tasks_after(tx, 0, MAX_INTEGER)?;
            Ok(snapshot)
        })
    }

    /// The same in bounded memory. `take` gets the totals with one page of tasks after another, at
    /// least once, and the time of the snapshot. It says whether to go on.
    ///
    /// # Errors
    /// On a storage failure.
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

/// Also returns where to go on from.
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
