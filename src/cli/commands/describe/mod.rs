//! Describes replies for a person. Each begins with its status, and a refusal gives its numbers.

mod attempt;
mod history;
mod money;
mod queue;
mod stats;
mod task;

pub use money::{CALL_HEADING, amounts, call_row, standing};
pub use queue::{SNAPSHOT_HEADING, snapshot_row, snapshot_totals};
pub use task::{TASK_HEADING, task_row};

use crate::Clock;
use crate::command::{Failure, Reply, Report};

/// A description: the text after the status on the first line, and the lines below it.
struct Words(String, Vec<String>);

impl<T: Into<String>> From<T> for Words {
    fn from(summary: T) -> Self {
        Self(summary.into(), Vec::new())
    }
}

pub fn describe(reply: &Reply, clock: Clock) -> Vec<String> {
    let Words(summary, mut lines) = match reply {
        Reply::Init(outcome) => queue::init(outcome, clock),
        Reply::Admit(outcome) => task::admission(outcome).into(),
        Reply::CancelUnstarted(outcome) => task::cancel_unstarted(*outcome).into(),
        Reply::Cancel(outcome) => task::cancel(*outcome).into(),
        Reply::Redrive(outcome) => task::redrive(*outcome, clock).into(),
        Reply::RedriveAll(outcome) => {
            task::redrive_all(*outcome, "is quarantined for this reason").into()
        }
        Reply::RedriveFailed(outcome) => task::redrive_all(*outcome, "has failed").into(),
        Reply::KeepEvidence(outcome) => history::keep_evidence(*outcome).into(),
        Reply::CorrectEstimates(outcome) => money::correct_estimates(*outcome).into(),
        Reply::Reconcile(outcome) => task::reconcile(*outcome, clock).into(),
        Reply::Inspect(outcome) => task::inspect(outcome, clock),
        Reply::Claim(outcome) => attempt::claim(outcome, clock),
        Reply::Heartbeat(outcome) => attempt::heartbeat(*outcome, clock).into(),
        Reply::Checkpoint(outcome) => attempt::checkpoint(*outcome, clock).into(),
        Reply::Resolve(outcome) => attempt::resolve(*outcome, clock).into(),
        Reply::Fail(outcome) | Reply::Defer(outcome) => {
            attempt::retry_decision(*outcome, clock).into()
        }
        Reply::Fund(outcome) => money::fund(outcome).into(),
        Reply::Balance(outcome) => money::balance(outcome).into(),
        Reply::Reserve(outcome) => money::reserve(outcome, clock).into(),
        Reply::Dispatch(outcome) => money::dispatch(*outcome, clock).into(),
        Reply::Release(outcome) => money::release(*outcome).into(),
        Reply::Settle(outcome) => money::settle(outcome).into(),
        Reply::Audit(outcome) => queue::audit(outcome),
        Reply::Purge(outcome) => queue::purge(*outcome).into(),
        Reply::Configure(outcome) => queue::configure(outcome, clock),
        Reply::Error(Failure::Error(error)) => error.to_string().into(),
        // A report cannot be refused, so its status is not printed.
        Reply::Stats(Report::Ok(stats)) => return stats::lines(stats, clock),
        Reply::Snapshot(_) | Reply::List(_) | Reply::Calls(_) => {
            unreachable!("these are printed as they are read")
        }
    };
    lines.insert(0, format!("{}: {summary}", reply.status()));
    lines
}
