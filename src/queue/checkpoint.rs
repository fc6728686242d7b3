//! Checkpoints: results of single steps, which later attempts of the task can reuse.

use std::collections::BTreeMap;

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::store::crash_point::Operation;
use super::store::executor::{Query, columns, sql};
use super::store::transaction::Transaction;
use super::{Limit, Queue, Result, Shortage, Stale, Token, input};

/// The most checkpoints that one task can have. Every claim of the task carries them all.
pub const MAX_CHECKPOINTS: u64 = 1_000;
/// The most bytes that the values of one task's checkpoints can have together.
pub const MAX_CHECKPOINT_BYTES: u64 = 64 << 20;

sql! {
    KNOWN_STEP = "known_step", "Was this step saved before, and with the same value?",
"SELECT value = :value AS same FROM checkpoints
WHERE seq = :seq AND step = :step";
    SAVED_SO_FAR = "saved_so_far", "Is there room for one more?",
"SELECT checkpoints, checkpoint_bytes FROM tasks
WHERE seq = :seq";
    COUNT = "count_checkpoint", "Count it toward the task's limits.",
"UPDATE tasks
SET checkpoints = checkpoints + 1,
  checkpoint_bytes = checkpoint_bytes + octet_length(:value)
WHERE seq = :seq";
    SAVE = "save_checkpoint", "Later attempts can skip this step.",
"INSERT INTO checkpoints
VALUES (:seq, :step, :generation, :value)";
    READ = "read_checkpoints", "What have attempts saved so far?",
"SELECT step, generation, value FROM checkpoints
WHERE seq = :seq";
}

/// The outcome of `checkpoint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the step may not have been saved"]
pub enum Checkpoint {
    /// The token does not hold the task.
    Stale(Stale),
    /// The step was saved before, with this value.
    Replay,
    /// The step was saved before with another value, which is kept.
    Conflict,
    /// The value is over `max_payload`, or over a limit on the task's checkpoints.
    Oversize(Shortage),
    /// The value is stored.
    Saved,
}

/// A task's checkpoints by step: their values, and the generations that saved them.
pub(super) type Saved = (BTreeMap<String, String>, BTreeMap<String, u64>);

impl Queue {
    /// Saves the result of one step. Every later claim of the task returns it.
    pub fn checkpoint(&mut self, token: &Token, step: &str, value: &str) -> Result<Checkpoint> {
        self.write(Operation::Checkpoint, |tx| {
            input::name("step", step)?;
            let task = match tx.fence(token)? {
                Ok(task) => task,
                Err(stale) => return Ok(Checkpoint::Stale(stale)),
            };
            let args = named_params! {
                ":seq": task.seq, ":step": step, ":generation": task.generation, ":value": value,
            };
            if let Some(same) = tx.first(KNOWN_STEP, args, |row| row.get(0))? {
                return Ok(if same { Checkpoint::Replay } else { Checkpoint::Conflict });
            }
            if let Some(shortage) = shortage(tx, task.seq, value.len() as u64)? {
                return Ok(Checkpoint::Oversize(shortage));
            }
            tx.execute(SAVE, args)?;
            tx.execute(COUNT, args)?;
            tx.cover_succeeded_calls(&task)?;
            Ok(Checkpoint::Saved)
        })
    }
}

fn shortage(tx: &mut Transaction<'_>, seq: i64, bytes: u64) -> Result<Option<Shortage>> {
    let (saved, saved_bytes) = tx.one(SAVED_SO_FAR, named_params! { ":seq": seq }, |row| {
        Ok(columns!(row => checkpoints, checkpoint_bytes))
    })?;
    let limits = [
        Shortage { limit: Limit::Checkpoints, max: MAX_CHECKPOINTS, used: saved, asked: 1 },
        Shortage {
            limit: Limit::CheckpointBytes,
            max: MAX_CHECKPOINT_BYTES,
            used: saved_bytes,
            asked: bytes,
        },
    ];
    Ok(tx.oversize(bytes).or(limits.into_iter().find(|it| it.used + it.asked > it.max)))
}

impl Transaction<'_> {
    pub fn checkpoints(&mut self, seq: i64) -> Result<Saved> {
        let rows = self.all(READ, named_params! { ":seq": seq }, |row| {
            Ok(columns!(row => step, generation, value))
        })?;
        let split = |(step, generation, value): (String, u64, String)| {
            ((step.clone(), value), (step, generation))
        };
        Ok(rows.into_iter().map(split).unzip())
    }
}
