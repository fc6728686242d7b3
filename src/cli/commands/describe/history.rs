//! Describes a task's attempts, and the evidence that they left.

use crate::cli::terminal::table::fields;
use crate::cli::terminal::units::{date_time, duration, moment};
use crate::read::TaskDetails;
use crate::{Clock, KeepEvidence, State, read::AttemptEnding, read::AttemptRecord};

/// The most characters of an attempt's output to show. `--json` prints all of it.
const OUTPUT_CHARS: usize = 400;

pub fn keep_evidence(outcome: KeepEvidence) -> &'static str {
    match outcome {
        KeepEvidence::Kept => "`inspect` shows it with that attempt",
        KeepEvidence::Exists => "that attempt has evidence already, which stands",
        KeepEvidence::NotFound => "no task has an attempt with this id and generation",
    }
}

/// Describes when the current attempt began. It is `None` unless a worker has the task.
pub fn running_since(details: &TaskDetails, clock: Clock) -> Option<String> {
    let started_at = details.history.last().filter(|last| last.ending.is_none())?.started_at?;
    let age = moment(started_at, details.system_now, clock);
    Some(match clock {
        Clock::Logical => date_time(started_at, clock),
        Clock::Wall => format!("{} ({age})", date_time(started_at, clock)),
    })
}

/// A heading for each attempt, with its error and output under it.
pub fn lines(details: &TaskDetails, clock: Clock) -> Vec<String> {
    let mut lines = Vec::new();
    for attempt in &details.history {
        let ending = ending(attempt, details.record.lease_end > details.now);
        lines.push(format!("  attempt {}: {ending}", attempt.attempt));
        let output = attempt.output.as_deref().map(end_of);
        let succeeded = attempt.is_answer || attempt.ending == Some(AttemptEnding::Done);
        let particulars = fields([
            ("began", attempt.started_at.map(|at| date_time(at, clock))),
            ("ended", attempt.ended_at.map(|at| end(at, attempt.started_at, clock))),
            (if succeeded { "log" } else { "error" }, attempt.error.clone()),
            (if attempt.is_answer { "late answer" } else { "output" }, output),
        ]);
        lines.extend(particulars.into_iter().map(|line| format!("  {line}")));
    }
    let task = &details.record;
    if task.state == State::Quarantined && details.history.iter().any(|attempt| attempt.is_answer) {
        lines.push(format!(
            "  To adopt the late answer, run `reconcile` with --generation {} --outcome done.",
            task.generation
        ));
    }
    lines
}

fn ending(attempt: &AttemptRecord, lease_is_live: bool) -> &'static str {
    match attempt.ending {
        None if lease_is_live => "running",
        None | Some(AttemptEnding::Lapsed) => "its lease lapsed",
        Some(AttemptEnding::Done) => "done",
        Some(AttemptEnding::Quarantined) => "set aside by its worker",
        Some(AttemptEnding::Transient) => "failed, with a transient error",
        Some(AttemptEnding::Permanent) => "failed, with a permanent error",
        Some(AttemptEnding::Unknown) => "failed, with an unknown outcome",
        Some(AttemptEnding::Deferred) => "handed back untried, and not counted",
        Some(AttemptEnding::Interrupted) => "handed back as its worker stopped, and not counted",
        Some(AttemptEnding::TimedOut) => "timed out",
    }
}

fn end(ended_at: u64, started_at: Option<u64>, clock: Clock) -> String {
    let length = started_at.map(|start| format!(", after {}", duration(ended_at - start, clock)));
    date_time(ended_at, clock) + &length.unwrap_or_default()
}

fn end_of(output: &str) -> String {
    let output = output.trim_end();
    match output.char_indices().rev().nth(OUTPUT_CHARS - 1) {
        Some((cut @ 1.., _)) => format!("…{}", &output[cut..]),
        _ => output.into(),
    }
}
