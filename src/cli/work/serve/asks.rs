//! Answers what a handler asks for during one attempt: to save a step, to spend, and to sleep.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use super::connection::{Connection, nonsense};
use super::protocol::{FromHandler, ToHandler};
use crate::ledger::{CallOutcome, Cost, Dispatch, NewCall, Reserve};
use crate::worker::rules::handler::{self, AttemptCommands};
use crate::worker::{Job, Outcome, Report};
use crate::{Checkpoint, Queue, Result, Token};

struct Commands<'a>(&'a mut Queue, &'a Token);

impl AttemptCommands for Commands<'_> {
    fn checkpoint(&mut self, step: &str, value: &str) -> Result<Checkpoint> {
        self.0.checkpoint(self.1, step, value)
    }

    fn reserve(&mut self, name: &str, cost: &Cost) -> Result<Reserve> {
        self.0.reserve(self.1, NewCall { name, cost, service: None })
    }

    fn dispatch(&mut self, call: &str) -> Result<Dispatch> {
        self.0.dispatch(self.1, call)
    }

    fn settle(&mut self, call: &str, cost: &Cost, outcome: CallOutcome) -> Result<()> {
        self.0.settle(self.1, call, cost, outcome).map(drop)
    }
}

pub struct Asks<'a> {
    job: &'a Job<'a>,
    /// Each spend by its ask: the name of its call, or the report that its refusal calls for.
    spends: HashMap<u32, Result<String, Report>>,
    calls: usize,
    /// The start and the length of each sleep, with its ask.
    sleeps: Vec<(Instant, Duration, u32)>,
}

impl<'a> Asks<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, spends: HashMap::new(), calls: 0, sleeps: Vec::new() }
    }

    /// Serves one message. Returns the attempt's report if the message ends it.
    pub fn serve(
        &mut self,
        message: FromHandler,
        connection: &mut Connection,
    ) -> io::Result<Option<Report>> {
        let (ask, refusal) = match message {
            FromHandler::End { ending, note } => {
                let mut report = ending.report();
                if let (Outcome::Failed(_, error), Some(note)) = (&mut report.outcome, note) {
                    *error = format!("{error} ({note})");
                }
                return Ok(Some(report));
            }
            FromHandler::EndRefused { spend } => {
                let report = self.spends.remove(&spend).and_then(Result::err);
                return report
                    .map(Some)
                    .ok_or_else(|| nonsense(format!("spend {spend} was not refused")));
            }
            FromHandler::Sleep { ask, ms } => {
                self.sleeps.push((Instant::now(), Duration::from_millis(ms), ask));
                return Ok(None);
            }
            FromHandler::Save { ask, step, value } => {
                (ask, self.commit(|attempt| handler::save_step(attempt, &step, &value)))
            }
            FromHandler::Spend { ask, estimate } => (ask, Ok(self.begin_spend(ask, &estimate))),
            FromHandler::Bill { ask, spend, cost } => {
                let Some(Ok(call)) = self.spends.remove(&spend) else {
                    return Err(nonsense(format!("spend {spend} is not under way")));
                };
                (
                    ask,
                    self.commit(|attempt| handler::end_spend(attempt, &call, cost.as_ref()))
                        .map(|()| None),
                )
            }
        };
        let refusal = refusal.unwrap_or_else(|error| Some(error.to_string()));
        connection.send(&ToHandler::Answer { ask, refusal: refusal.as_deref() })?;
        Ok(None)
    }

    /// Runs the commands of one ask in one commit.
    fn commit<T>(&self, commands: impl FnOnce(&mut Commands<'_>) -> Result<T>) -> Result<T> {
        self.job.together(|queue| commands(&mut Commands(queue, &self.job.task.token)))
    }

    /// Returns the refusal, if there is one.
    fn begin_spend(&mut self, ask: u32, estimate: &Cost) -> Option<String> {
        let call = handler::call_name(self.calls);
        self.calls += 1;
        let refused =
            self.commit(|attempt| handler::begin_spend(attempt, &call, estimate)).unwrap_or_else(
                |error| Some(handler::HandlerEnding::Threw(error.to_string()).report()),
            );
        let refusal = refused.as_ref().map(handler::refusal_of_spend);
        self.spends.insert(ask, refused.map_or(Ok(call), Err));
        refusal
    }

    /// Answers the sleeps that are over, and returns the time until the next one is.
    pub fn wake_sleepers(&mut self, connection: &mut Connection) -> io::Result<Option<Duration>> {
        for (.., ask) in self.sleeps.extract_if(.., |(start, length, _)| start.elapsed() >= *length)
        {
            connection.send(&ToHandler::Answer { ask, refusal: None })?;
        }
        Ok(self
            .sleeps
            .iter()
            .map(|(start, length, _)| length.saturating_sub(start.elapsed()))
            .min())
    }
}
