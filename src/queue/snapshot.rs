//! The whole queue at one moment.

use serde::{Deserialize, Serialize};

use super::executor::{Executor, Query, sql};
use super::{Queue, Result, State, Usage};

sql! {
    TOTALS = "totals", "How much is held, and how much is remembered?",
"SELECT slots, bytes,
  (SELECT count(*) FROM intents) AS intents,
  (SELECT count(*) FROM effects) AS effects
FROM usage WHERE tenant = ''";
    ALL_TASKS = "all_tasks", "Every task, in admission order.",
"SELECT id, state, generation, lease FROM task_rows ORDER BY seq";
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
    pub lease: u64,
}

impl<E: Executor> Queue<E> {
    /// Reads everything in one transaction, so the parts agree with each other.
    ///
    /// # Errors
    /// On a storage failure.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.read(|tx| {
            let (slots, bytes, intents, effects) = tx.one(TOTALS, &[], |row| row.try_into())?;
            let tasks = tx.all(ALL_TASKS, &[], |row| {
                let (id, state, generation, lease) = row.try_into()?;
                Ok(TaskSummary { id, state, generation, lease })
            })?;
            Ok(Snapshot { usage: Usage(slots, bytes), intents, effects, tasks })
        })
    }
}
