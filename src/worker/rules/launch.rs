//! Launching: reserves a claimed task's cost before its attempt starts.

use super::pace::Pace;
use super::report::{Outcome, Report};
use crate::ledger::Cost;
use crate::{Queue, Result, Token};

/// Records that the attempt starts, and reserves `estimate` for it. If the queue refuses, the task
/// goes back in line with no attempt used, and the result is `false`.
pub fn launch(
    queue: &mut Queue,
    token: &Token,
    estimate: &Cost,
    pace: &mut Pace,
    now: u64,
) -> Result<bool> {
    let Some(refusal) = Report::if_refused(queue.launch(token, estimate)?) else {
        pace.launched(now);
        return Ok(true);
    };
    let _ = queue.defer(token, 0)?;
    if let Outcome::Unfunded(shortfall) = refusal.outcome {
        pace.shortfall = Some(shortfall);
    }
    Ok(false)
}
