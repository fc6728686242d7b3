//! The worker's log on standard error, with a status line under it on a terminal.

use std::time::{Duration, Instant, SystemTime};

use indicatif::ProgressBar;

use super::summary::{attempts, last_line};
use crate::cli::commands::describe::amounts;
use crate::cli::terminal::output;
use crate::cli::terminal::units::{date_time, duration, moment};
use crate::lab::wording::count;
use crate::read::Outlook;
use crate::worker::{Ended, Event, Outcome, Tally, TaskFate};
use crate::{Clock, RetryDecision};

const REDRAW: Duration = Duration::from_millis(200);

pub struct Log {
    status: ProgressBar,
    drawn: Instant,
}

impl Log {
    pub fn new() -> Self {
        Self { status: ProgressBar::new_spinner(), drawn: Instant::now() }
    }

    pub fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Ended(ended) => {
                remarks(ended).for_each(|line| self.line(&format!("{}: {line}", ended.token.id)));
            }
            Event::Paused(pause) => {
                let pause = duration(pause.as_millis() as u64, Clock::Wall);
                self.line(&format!("claiming nothing for {pause}"));
            }
            Event::Probing => self.line(
                "too many tasks in a row have failed; trying one at a time until one succeeds",
            ),
            Event::Recovered => self.line("a task got through; back to full concurrency"),
            Event::Purged(tasks) => self.line(&format!("purged {}", count(tasks, "finished task"))),
            Event::Stopping { stops_work: false } => {
                self.line("letting running commands finish; interrupt again to stop them");
            }
            Event::Stopping { stops_work: true } => self.line("stopping running commands"),
            Event::Trouble(error) => self.line(&format!("warning: {error}; trying again")),
            Event::Unrecorded(token, report) => {
                let (kind, text) = match &report.outcome {
                    Outcome::Done(result) => ("result", Some(result)),
                    _ => ("output", report.output.as_ref()),
                };
                if let Some(json) = text.map(|text| serde_json::Value::from(text.as_str())) {
                    self.line(&format!("{}: its {kind} could not be stored: {json}", token.id));
                }
            }
            Event::Progress { tally, running, outlook } => self.redraw(tally, running, outlook),
        }
    }

    fn line(&self, line: &str) {
        let millis = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let time = date_time(millis as u64, Clock::Wall);
        self.status.suspend(|| output::warn(&format!("{time}  {line}")));
    }

    fn redraw(&mut self, tally: &Tally, running: usize, outlook: &Outlook) {
        if self.drawn.elapsed() < REDRAW || self.status.is_hidden() {
            return;
        }
        self.drawn = Instant::now();
        let mut line =
            format!("{}; {running} running, {} unfinished", attempts(tally), outlook.usage.slots);
        if let Some(spent) = amounts(&tally.money.spent) {
            line += &format!("; spent {spent}");
        }
        self.status.set_message(line);
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.status.finish_and_clear();
    }
}

/// Returns the log lines for an attempt. One that went as planned has none.
fn remarks(ended: &Ended) -> impl Iterator<Item = String> {
    let outcome = &ended.report.outcome;
    let fate = match ended.fate {
        TaskFate::Done => None,
        TaskFate::NotDone(decision) => Some(match decision {
            RetryDecision::Retry { .. } if ended.was_interrupted => "handed back".into(),
            RetryDecision::Retry { at, now } => {
                format!("due again {}", moment(at, now, Clock::Wall))
            }
            RetryDecision::Quarantined { reason } => format!("quarantined ({reason})"),
            RetryDecision::Failed => "failed".into(),
            RetryDecision::Expired => "expired".into(),
            RetryDecision::Cancelled => "cancelled".into(),
            RetryDecision::Stale(_) if matches!(outcome, Outcome::Done(_)) => {
                "finished after its lease had lapsed; `inspect` shows the late answer".into()
            }
            RetryDecision::Stale(_) => "the lease lapsed before the outcome was stored".into(),
        }),
    };
    let fate = fate.map(|fate| match outcome.error() {
        Some(error) => format!("{fate}: {}", last_line(error)),
        None => fate,
    });
    let overrun =
        amounts(&ended.booking.overrun).map(|over| format!("cost {over} more than --cost"));
    [fate, ended.report.fault.clone(), overrun].into_iter().flatten()
}
