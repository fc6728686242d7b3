//! What a handler's `job.step`, `job.spend` and endings mean for the queue. A host of handlers
//! supplies the queue's commands, and takes every decision from here.

use std::time::Duration;

use serde::Deserialize;

use super::report::{Outcome, Report};
use crate::ledger::{CallOutcome, Cost, Dispatch, Reserve};
use crate::{Checkpoint, ErrorClass, Result};

/// The commands that one attempt sends with its own token.
pub trait AttemptCommands {
    fn checkpoint(&mut self, step: &str, value: &str) -> Result<Checkpoint>;
    fn reserve(&mut self, call: &str, estimate: &Cost) -> Result<Reserve>;
    fn dispatch(&mut self, call: &str) -> Result<Dispatch>;
    fn settle(&mut self, call: &str, cost: &Cost, outcome: CallOutcome) -> Result<()>;
}

/// How a handler's function ended.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum HandlerEnding {
    /// It returned this result.
    Done(String),
    /// It threw `job.retry`, perhaps with a wait in milliseconds.
    Retry(Option<u64>),
    GiveUp(String),
    Quarantine(String),
    StopWorker(String),
    /// It threw any other exception, with this message.
    Threw(String),
}

impl HandlerEnding {
    pub fn report(self) -> Report {
        match self {
            Self::Done(result) => Report::done(result),
            Self::Retry(wait) => Report {
                retry_after: wait.map(Duration::from_millis),
                ..Report::failed(ErrorClass::Transient, "the handler asked for a retry")
            },
            Self::GiveUp(reason) => Report::failed(ErrorClass::Permanent, reason),
            Self::Quarantine(reason) => Outcome::Quarantined(reason).into(),
            Self::StopWorker(reason) => Report::stop_worker(reason),
            Self::Threw(message) => Report::failed(ErrorClass::Unknown, message),
        }
    }
}

/// Saves the value of a `job.step`. If it is not saved, returns the message that `job.step` throws.
pub fn save_step(
    attempt: &mut impl AttemptCommands,
    name: &str,
    value: &str,
) -> Result<Option<String>> {
    let cause = match attempt.checkpoint(name, value)? {
        Checkpoint::Saved | Checkpoint::Replay => return Ok(None),
        Checkpoint::Stale(_) => "this attempt has lost its lease".into(),
        Checkpoint::Conflict => "a step of that name was saved with another value".into(),
        Checkpoint::Oversize(shortage) => {
            format!("it passes the queue's limit of {}", shortage.max)
        }
    };
    Ok(Some(format!("the step \"{name}\" was not saved: {cause}")))
}

/// Names the call of a `job.spend`. `earlier` is the number of spends before it.
pub fn call_name(earlier: usize) -> String {
    format!("call-{}", earlier + 1)
}

/// Says why a `job.spend` was refused, from the report that [`begin_spend`] gave.
pub fn why_refused(report: &Report) -> String {
    match &report.outcome {
        Outcome::Unfunded(short) => format!("{} {} are not available", short.asked, short.account),
        other => other
            .error()
            .unwrap_or("the task is cancelled, or this attempt has lost its lease")
            .into(),
    }
}

/// The message that a refused `job.spend` throws.
pub fn refusal_of_spend(report: &Report) -> String {
    format!("job.spend was refused: {}", why_refused(report))
}

/// Begins a `job.spend`. If it is refused, returns the report for an attempt that does not catch that.
pub fn begin_spend(
    attempt: &mut impl AttemptCommands,
    call: &str,
    estimate: &Cost,
) -> Result<Option<Report>> {
    if let Some(refusal) = Report::if_refused(attempt.reserve(call, estimate)?) {
        return Ok(Some(refusal));
    }
    let is_dispatched = attempt.dispatch(call)? == Dispatch::Dispatched;
    Ok(Report::if_refused(Reserve::CancelRequested).filter(|_| !is_dispatched))
}

/// Ends a `job.spend`. Without a bill, the estimate stands as an unknown cost.
pub fn end_spend(
    attempt: &mut impl AttemptCommands,
    call: &str,
    bill: Option<&Cost>,
) -> Result<()> {
    match bill {
        Some(cost) => attempt.settle(call, cost, CallOutcome::Succeeded),
        None => attempt.settle(call, &Cost::new(), CallOutcome::Unknown),
    }
}
