//! The history of a task's attempts, and the evidence that they left.
//!
//! History is for operators: it never decides which state a task moves to.
//!
//! An attempt that stores an effect is always the last, and is described by the rows of the task
//! and the effect. Only the other attempts get a row in `attempts`.

use rusqlite::{Row, named_params};
use serde::{Deserialize, Serialize};

use super::store::crash_point::Operation;
use super::store::executor::{Query, sql};
use super::store::transaction::Transaction;
use super::task::{Task, stored_as_name};
use super::{Queue, Result, Token, input, text};

/// The most attempts that are remembered for one task, apart from a running or successful one.
pub const MAX_HISTORY: u64 = 20;
/// How much of an attempt's error its history keeps. The task keeps its last error whole.
const ERROR_BYTES: usize = 4 << 10;

sql! {
    RECORD = "record_attempt", "Add the attempt to the task's history.",
"INSERT OR IGNORE INTO attempts
SELECT seq, generation, starts, started_at,
  :ended_at, :ending, :error
FROM tasks WHERE seq = :seq";
    SURPLUS = "surplus_attempts", "History is bounded. Late answers and real tries are the last to go.",
"SELECT generation
FROM attempts LEFT JOIN evidence USING (seq, generation)
WHERE seq = :seq
ORDER BY generation = :generation DESC, is_answer IS 1 DESC,
  ending != 'deferred' DESC, generation DESC
LIMIT -1 OFFSET :kept";
    FORGET_ATTEMPT = "forget_attempt", "Forget that attempt.",
"DELETE FROM attempts
WHERE seq = :seq AND generation = :generation";
    FORGET_EVIDENCE = "forget_evidence", "Forget its evidence.",
"DELETE FROM evidence
WHERE seq = :seq AND generation = :generation";
    READ = "read_history", "How did each attempt go? The one that is running comes last.",
"SELECT generation, number, started_at, ended_at, ending,
  ifnull(tries.error, evidence.error) AS error,
  output, is_answer IS 1 AS is_answer
FROM (SELECT * FROM attempts WHERE seq = :seq
      UNION ALL
      SELECT * FROM last_attempts WHERE seq = :seq) AS tries
  LEFT JOIN evidence USING (seq, generation)
ORDER BY generation";
    KNOWN_ATTEMPT = "known_attempt", "Did this token ever hold the task?",
"SELECT seq FROM intents
WHERE id = :id AND :generation IN (
  SELECT generation FROM attempts WHERE seq = intents.seq
  UNION ALL
  SELECT generation FROM last_attempts WHERE seq = intents.seq)";
    KEEP = "keep_evidence", "Keep what the attempt produced. It is no effect, and changes no state.",
"INSERT OR IGNORE INTO evidence
VALUES (:seq, :generation, :is_answer, :error, :output)";
    LATE_ANSWER = "late_answer", "Did a worker finish the task after it had lost its lease?",
"SELECT output FROM evidence
WHERE seq = :seq AND is_answer
ORDER BY generation DESC LIMIT 1";
}

/// How an attempt ended.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum AttemptEnding {
    /// Its worker resolved the task, and the effect was stored.
    Done,
    /// Its worker asked for quarantine.
    Quarantined,
    /// It failed, and another attempt may work.
    Transient,
    /// It failed, and no other attempt will work.
    Permanent,
    /// It failed, but may have had its effect.
    Unknown,
    /// Its worker handed the task back untried.
    Deferred,
    /// Its worker was stopping, and handed the task back.
    Interrupted,
    /// Its lease ran out before its worker reported anything.
    Lapsed,
    /// It reached its timeout before its worker reported anything.
    TimedOut,
}
stored_as_name!(AttemptEnding);

/// One attempt in a task's history. On the wall clock, its times are those that the system clock
/// showed, in milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct AttemptRecord {
    /// The attempt's number, from 1.
    pub attempt: u64,
    /// The generation of its fencing token.
    pub generation: u64,
    /// When it was claimed. Absent if the file had format 1 then.
    pub started_at: Option<u64>,
    /// When it ended. Absent until the worker reports or the queue notices the lapse.
    pub ended_at: Option<u64>,
    /// How it ended. Absent while `ended_at` is.
    pub ending: Option<AttemptEnding>,
    /// The last 4 KiB of its error, or of its log if it succeeded.
    pub error: Option<String>,
    /// What it produced, if that did not become the task's result.
    pub output: Option<String>,
    /// Whether `output` is a late answer: a whole result from a worker that was fenced out.
    pub is_answer: bool,
}

/// What an attempt produced, apart from a result that the queue has accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evidence<'a> {
    /// What it printed or returned.
    pub output: Option<&'a str>,
    /// Its log, or an error that it could not report because its token was stale.
    pub error: Option<&'a str>,
    /// The work succeeded, and `output` is its whole result. [`Queue::reconcile`] can adopt it.
    pub is_answer: bool,
}

/// The outcome of `keep_evidence`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[must_use = "the evidence may not have been kept"]
pub enum KeepEvidence {
    /// The evidence is stored.
    Kept,
    /// The attempt already has evidence, which is kept.
    Exists,
    /// The task's history has no attempt of that generation.
    NotFound,
}

impl Queue {
    /// Stores what an attempt produced, for [`Queue::inspect`] to show. The token may be stale,
    /// since evidence is never an effect and changes no state.
    pub fn keep_evidence(&mut self, token: &Token, evidence: Evidence<'_>) -> Result<KeepEvidence> {
        self.write(Operation::KeepEvidence, |tx| {
            let Evidence { output, error, is_answer } = evidence;
            token.check()?;
            input::text("output", output, tx.settings.limits.max_payload)?;
            input::text("error", error, tx.settings.limits.max_payload)?;
            let args = named_params! { ":id": token.id, ":generation": token.generation };
            let Some(seq) = tx.first(KNOWN_ATTEMPT, args, |row| row.get::<_, i64>("seq"))? else {
                return Ok(KeepEvidence::NotFound);
            };
            let args = named_params! {
                ":seq": seq, ":generation": token.generation, ":is_answer": is_answer,
                ":error": error.map(|error| text::keep_end(error, ERROR_BYTES)), ":output": output,
            };
            Ok(if tx.execute(KEEP, args)? > 0 { KeepEvidence::Kept } else { KeepEvidence::Exists })
        })
    }
}

impl Transaction<'_> {
    /// Adds the task's current attempt to its history. A lapsed attempt ended with its lease.
    pub fn record_attempt(
        &mut self,
        task: &Task,
        ending: AttemptEnding,
        error: Option<&str>,
    ) -> Result<()> {
        let args = named_params! {
            ":seq": task.seq, ":ended_at": self.system_time(self.now.min(task.lease_end)),
            ":ending": ending, ":error": error.map(|error| text::keep_end(error, ERROR_BYTES)),
        };
        self.execute(RECORD, args)?;
        if task.starts > MAX_HISTORY { self.trim_history(task) } else { Ok(()) }
    }

    fn trim_history(&mut self, task: &Task) -> Result<()> {
        let args = named_params! { ":seq": task.seq, ":generation": task.generation, ":kept": MAX_HISTORY };
        for generation in self.all(SURPLUS, args, |row| row.get("generation"))? {
            let args = named_params! { ":seq": task.seq, ":generation": generation };
            self.execute(FORGET_ATTEMPT, args)?;
            self.execute(FORGET_EVIDENCE, args)?;
            self.forget_free_launch(task.seq, generation)?;
        }
        Ok(())
    }

    /// The attempts that are remembered, oldest first.
    pub fn history(&mut self, seq: i64) -> Result<Vec<AttemptRecord>> {
        self.all(READ, named_params! { ":seq": seq }, read)
    }

    /// The latest result from a worker that had lost its lease.
    pub fn late_answer(&mut self, task: &Task) -> Result<Option<String>> {
        let args = named_params! { ":seq": task.seq };
        Ok(self.first(LATE_ANSWER, args, |row| row.get("output"))?.flatten())
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<AttemptRecord> {
    let (started_at, ended_at): (Option<u64>, Option<u64>) =
        (row.get("started_at")?, row.get("ended_at")?);
    Ok(AttemptRecord {
        attempt: row.get("number")?,
        generation: row.get("generation")?,
        started_at,
        // The system clock may have stepped back during the attempt.
        ended_at: ended_at.map(|ended_at| ended_at.max(started_at.unwrap_or(0))),
        ending: row.get("ending")?,
        error: row.get("error")?,
        output: row.get("output")?,
        is_answer: row.get("is_answer")?,
    })
}
