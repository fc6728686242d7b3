//! Forgetting finished tasks, once their replay window is over.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::expiry::BATCH;
use super::store::crash_point::Operation;
use super::store::executor::{Query, columns, sql};
use super::store::transaction::Transaction;
use super::{Queue, Result};

/// A batch ends after this many bytes of payloads and results, because freeing pages takes time.
const BATCH_BYTES: u64 = 4 << 20;
/// The most purgeable tasks that `stats` counts, so that it stays quick on a long history.
const MOST_COUNTED: u64 = 10_000;

sql! {
    PURGEABLE = "purgeable", "What would a purge remove?",
"SELECT count(*) AS tasks, ifnull(sum(size), 0) AS bytes
FROM (SELECT bytes + ifnull(octet_length(result), 0) AS size
      FROM tasks LEFT JOIN effects USING (seq)
      WHERE kept_since <= :now - :window AND NOT EXISTS (
        SELECT 1 FROM call_rows WHERE seq = tasks.seq AND unsettled)
      LIMIT :limit)";
    OLDEST = "oldest_finished", "Is any finished task past its replay window?",
"SELECT seq, bytes + ifnull(octet_length(result), 0) AS size
FROM tasks LEFT JOIN effects USING (seq)
WHERE kept_since <= :now - :window
ORDER BY kept_since LIMIT 1";
    AWAIT_BILL = "await_bill", "If a call is unsettled, the task stays. The settle starts its window again.",
"UPDATE tasks SET kept_since = NULL
WHERE seq = :seq AND EXISTS (
  SELECT 1 FROM call_rows WHERE seq = :seq AND unsettled)";
    RESTART_WINDOW = "restart_window", "A late bill may be sent twice too, so keep its task for longer.",
"UPDATE tasks SET kept_since = :now
WHERE seq = (SELECT seq FROM calls WHERE number = :number)
  AND state IN ('done', 'failed', 'expired', 'cancelled')";
    RETIRE_NUMBERS = "retire_numbers", "Later tasks start above its numbers, so no old token fits them.",
"UPDATE purged
SET tasks = tasks + 1, seq = max(seq, :seq),
  generation = max(generation,
    (SELECT generation FROM tasks WHERE seq = :seq)),
  number = max(number,
    ifnull((SELECT max(number) FROM calls WHERE seq = :seq), 0))";
    KEEP_COSTS = "keep_costs", "What it cost stays spent. An estimate can no longer be corrected.",
"UPDATE accounts SET purged = purged + bill.amount,
  estimated = estimated - bill.estimate
FROM (SELECT account, sum(spent) AS amount,
        sum(spent * estimated) AS estimate
      FROM calls JOIN charges USING (number)
      WHERE seq = :seq AND spent IS NOT NULL
      GROUP BY account) AS bill
WHERE accounts.account = bill.account";
    DROP_TENANT = "drop_idle_tenant", "A tenant that holds nothing needs no row.",
"DELETE FROM usage WHERE slots = 0
  AND tenant = (SELECT tenant FROM tasks WHERE seq = :seq)";
    DROP_CHARGES = "drop_charges", "Its charges go.",
"DELETE FROM charges
WHERE number IN (SELECT number FROM calls WHERE seq = :seq)";
    DROP_CALLS = "drop_calls", "And its calls.", "DELETE FROM calls WHERE seq = :seq";
    DROP_CHECKPOINTS = "drop_checkpoints", "And its checkpoints.", "DELETE FROM checkpoints WHERE seq = :seq";
    DROP_ATTEMPTS = "drop_attempts", "And its history.", "DELETE FROM attempts WHERE seq = :seq";
    DROP_EVIDENCE = "drop_evidence", "And its evidence.", "DELETE FROM evidence WHERE seq = :seq";
    DROP_EFFECT = "drop_effect", "And its result.", "DELETE FROM effects WHERE seq = :seq";
    DROP_TASK = "drop_task", "And the task.", "DELETE FROM tasks WHERE seq = :seq";
    DROP_INTENT = "drop_intent", "From here on, its id is new again.", "DELETE FROM intents WHERE seq = :seq";
}

/// The outcome of `purge`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Purge {
    /// One batch, which may be empty, was removed.
    Purged(Purged),
}

/// What one purge did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Purged {
    /// The number of tasks removed.
    pub count: u64,
    /// The number of tasks kept because of an unsettled call. Only one purge counts each.
    pub unsettled: u64,
    /// Whether the batch was full, so that another purge is needed.
    pub more: bool,
}

/// What a purge would remove now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Purgeable {
    /// The number of tasks.
    pub tasks: u64,
    /// The bytes of their payloads and results.
    pub bytes: u64,
    /// Whether the count stopped at 10,000 tasks, so that there may be more.
    pub more: bool,
}

impl Queue {
    /// Removes one batch of the tasks that finished at least `replay_window` ago, with their
    /// results, history, checkpoints and calls. Their ids are new again; their costs stay spent.
    /// Nothing else ever removes a task.
    pub fn purge(&mut self) -> Result<Purge> {
        self.write(Operation::Purge, purge).map(Purge::Purged)
    }

    /// Returns whether any task is past its replay window. It takes no write lock.
    pub fn purge_is_due(&mut self) -> Result<bool> {
        self.read(|tx| Ok(oldest(tx)?.is_some()))
    }
}

fn purge(tx: &mut Transaction<'_>) -> Result<Purged> {
    let (mut purged, mut bytes) = (Purged::default(), 0);
    while let Some((seq, size)) = oldest(tx)? {
        if purged.count + purged.unsettled == BATCH || bytes >= BATCH_BYTES {
            return Ok(Purged { more: true, ..purged });
        }
        let args = named_params! { ":seq": seq };
        if tx.execute(AWAIT_BILL, args)? > 0 {
            purged.unsettled += 1;
            continue;
        }
        for statement in [
            RETIRE_NUMBERS,
            KEEP_COSTS,
            DROP_TENANT,
            DROP_CHARGES,
            DROP_CALLS,
            DROP_CHECKPOINTS,
            DROP_ATTEMPTS,
            DROP_EVIDENCE,
            DROP_EFFECT,
            DROP_TASK,
            DROP_INTENT,
        ] {
            tx.execute(statement, args)?;
        }
        purged.count += 1;
        bytes += size;
    }
    Ok(purged)
}

fn oldest(tx: &mut Transaction<'_>) -> Result<Option<(i64, u64)>> {
    let (now, window) = tx.retention();
    tx.first(OLDEST, named_params! { ":now": now, ":window": window }, |row| {
        Ok(columns!(row => seq, size))
    })
}

impl Transaction<'_> {
    /// The time to measure replay windows against, and their length. A window starts in queue
    /// time and ends by the system clock, which is never ahead of it. So a clock that was wrong
    /// for a moment can lengthen a window, but never shorten it.
    fn retention(&self) -> (u64, u64) {
        (self.system_time(self.now), self.settings.replay_window)
    }

    pub fn purgeable(&mut self) -> Result<Purgeable> {
        let (now, window) = self.retention();
        let args = named_params! { ":now": now, ":window": window, ":limit": MOST_COUNTED };
        let (tasks, bytes) = self.one(PURGEABLE, args, |row| Ok(columns!(row => tasks, bytes)))?;
        Ok(Purgeable { tasks, bytes, more: tasks == MOST_COUNTED })
    }

    /// Restarts the replay window of the task that made call `number`, if that task is final.
    pub fn restart_replay_window(&mut self, number: i64) -> Result<()> {
        let now = self.now;
        self.execute(RESTART_WINDOW, named_params! { ":number": number, ":now": now }).map(drop)
    }
}
