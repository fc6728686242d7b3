//! The transitions that end an attempt or a task.

use rusqlite::named_params;

use super::decide::{Attempt, Ending, Next, decide};
use super::store::executor::{Query, sql};
use super::store::transaction::Transaction;
use super::task::Task;
use super::{ErrorClass, Reason, Result, State, read::AttemptEnding};

sql! {
    FINISH = "finish_task", "The task is over, for good.",
"UPDATE tasks
SET state = :to, due = NULL, reason = NULL,
  error = coalesce(:error, error),
  kept_since = :now
WHERE seq = :seq
  AND state = :from AND generation = :generation";
    QUARANTINE = "quarantine_task", "Set it aside for an operator. It keeps its capacity.",
"UPDATE tasks
SET state = 'quarantined', due = NULL,
  reason = :reason,
  error = coalesce(:error, error)
WHERE seq = :seq
  AND state = :from AND generation = :generation";
    RETRY = "retry_task", "Try again later. The deadline stays where it is.",
"UPDATE tasks
SET state = 'queued', due = :due,
  waited = waited + :wait,
  error = coalesce(:error, error)
WHERE seq = :seq
  AND state = :from AND generation = :generation";
    UNCOUNT_ATTEMPT = "uncount_attempt", "A task that is handed back has used no attempt.",
"UPDATE tasks SET attempts = attempts - 1
WHERE seq = :seq";
}

impl Transaction<'_> {
    /// Moves a task to a final state and frees its capacity. No other function does either.
    pub fn finish(&mut self, task: &mut Task, state: State, error: Option<&str>) -> Result<()> {
        debug_assert!(state.is_final());
        let now = self.now;
        self.transition(FINISH, task, state, named_params! { ":error": error, ":now": now })?;
        self.free_capacity(task)
    }

    pub fn quarantine(
        &mut self,
        task: &mut Task,
        reason: Reason,
        error: Option<&str>,
    ) -> Result<()> {
        let args = named_params! { ":reason": reason, ":error": error };
        self.transition(QUARANTINE, task, State::Quarantined, args)
    }

    /// Decides what follows an attempt that did not resolve, and stores it.
    pub fn end_attempt(
        &mut self,
        task: &mut Task,
        ending: Ending,
        error: Option<&str>,
    ) -> Result<Next> {
        let now = self.now;
        self.record_attempt(task, as_recorded(ending, task), error)?;
        let is_handed_back = matches!(ending, Ending::Deferred { .. } | Ending::Interrupted { .. });
        if is_handed_back {
            self.execute(UNCOUNT_ATTEMPT, named_params! { ":seq": task.seq })?;
        }
        let attempt = Attempt {
            ending,
            used: task.attempts.saturating_sub(is_handed_back.into()),
            ended_at: now.min(task.lease_end),
            timed_out: task.timed_out(),
            cancel_requested: task.state == State::CancelRequested,
            idempotent: task.idempotent,
            loose_call: self.has_loose_call(task)?,
            deadline: task.deadline,
            policy: task.policy.or(self.settings.policy),
            seed: jitter_seed(self.settings.seed.unwrap_or(0), task),
        };
        let next = decide(&attempt, now);
        self.release_undispatched(task)?;
        match next {
            Next::Cancel => self.finish(task, State::Cancelled, error)?,
            Next::Fail => self.finish(task, State::Failed, error)?,
            Next::Quarantine(reason) => self.quarantine(task, reason, error)?,
            Next::Expire => self.finish(task, State::Expired, error)?,
            // No wait is needed, so the task stays `inflight` and the current claim takes it over.
            Next::Retry { at } if ending == Ending::Lapsed && at == attempt.ended_at => {}
            Next::Retry { at } => {
                let args = named_params! {
                    ":due": if at > now { at } else { 0 },
                    ":wait": at - attempt.ended_at, ":error": error,
                };
                self.transition(RETRY, task, State::Queued, args)?;
            }
        }
        Ok(next)
    }
}

/// Converts an ending to the form that the task's history stores.
pub(crate) fn as_recorded(ending: Ending, task: &Task) -> AttemptEnding {
    match ending {
        Ending::Failed { class: ErrorClass::Transient, .. } => AttemptEnding::Transient,
        Ending::Failed { class: ErrorClass::Permanent, .. } => AttemptEnding::Permanent,
        Ending::Failed { class: ErrorClass::Unknown, .. } => AttemptEnding::Unknown,
        Ending::Deferred { .. } => AttemptEnding::Deferred,
        Ending::Interrupted { .. } => AttemptEnding::Interrupted,
        Ending::Lapsed if task.timed_out() => AttemptEnding::TimedOut,
        Ending::Lapsed => AttemptEnding::Lapsed,
    }
}

/// A seed that differs for each attempt of each task, and is the same when a run is replayed.
fn jitter_seed(queue_seed: u64, task: &Task) -> u128 {
    u128::from(queue_seed) << 72
        ^ u128::from(task.seq.unsigned_abs()) << 32
        ^ u128::from(task.generation)
}
