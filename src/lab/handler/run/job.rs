//! Serves a handler's `job` calls and its ending. The worker's rules decide what each one means, and
//! this file only writes their commands as lines of the script.

use serde_json::Value;

use super::super::protocol::{ProcessEvent, Want};
use super::super::report::on_line;
use super::super::setting::Setting;
use super::{Pending, Run};
use crate::command::{Reply, Verdict};
use crate::lab::host::failure;
use crate::lab::script::{field, quoted};
use crate::ledger::{CallOutcome, CallState, Cost, Dispatch, Reserve};
use crate::worker::rules::handler::{self, AttemptCommands, HandlerEnding, call_name, why_refused};
use crate::worker::rules::record::{Conclusion, conclusion};
use crate::worker::rules::report::{Outcome, Report};
use crate::{Checkpoint, Error, MAX_INTEGER, Resolution, Result};

/// Only this many characters of an error are kept, so that its line of the script stays short.
const ERROR_CHARACTERS: usize = 160;

/// The commands of one attempt, played as steps of its worker.
struct Steps<'a> {
    run: &'a mut Run,
    setting: &'a mut Setting,
    worker: usize,
    attempt: usize,
    line: Option<u32>,
}

impl Steps<'_> {
    fn command(&mut self, mut words: String) -> Result<Reply> {
        // A worker's line uses its latest token, so a call that has outlived its attempt names its own.
        if self.attempt != self.run.workers[self.worker].attempt {
            let token = &self.run.attempts[self.attempt].token;
            words += &format!(" id={} generation={}", quoted(&token.id), token.generation);
        }
        self.run.command(self.setting, self.worker, words, self.line)
    }
}

fn amounts(cost: &Cost) -> String {
    cost.iter()
        .map(|(account, amount)| format!(" {}={amount}", field(&format!("cost.{account}"))))
        .collect()
}

fn unexpected() -> Error {
    failure("a command got the reply of another".into())
}

impl AttemptCommands for Steps<'_> {
    fn checkpoint(&mut self, step: &str, value: &str) -> Result<Checkpoint> {
        // Any value over the limit is refused alike, so a short one stands in for one that no line can hold.
        let limit = self.setting.board.player.settings.limits.max_payload as usize;
        let value = if value.len() > limit { "x".repeat(limit + 1) } else { value.into() };
        match self.command(format!("checkpoint {} {}", Value::from(step), Value::from(value)))? {
            Reply::Checkpoint(reply) => Ok(reply),
            _ => Err(unexpected()),
        }
    }

    fn reserve(&mut self, call: &str, estimate: &Cost) -> Result<Reserve> {
        match self.command(format!("reserve {call}{}", amounts(estimate)))? {
            Reply::Reserve(reply) => Ok(reply),
            _ => Err(unexpected()),
        }
    }

    fn dispatch(&mut self, call: &str) -> Result<Dispatch> {
        match self.command(format!("dispatch {call}"))? {
            Reply::Dispatch(reply) => Ok(reply),
            _ => Err(unexpected()),
        }
    }

    fn settle(&mut self, call: &str, cost: &Cost, outcome: CallOutcome) -> Result<()> {
        self.command(format!("settle {call} {}{}", CallState::from(outcome), amounts(cost)))
            .map(drop)
    }
}

impl Run {
    pub(super) fn serve_job_call(
        &mut self,
        setting: &mut Setting,
        worker: usize,
        pending: &Pending,
    ) -> Result<()> {
        let (ask, line) = (pending.ask.id, pending.ask.line);
        let spends = &self.workers[worker].spends;
        let spend = |begun: &u32| {
            spends
                .iter()
                .position(|(known, ..)| known.id == *begun)
                .ok_or_else(|| Error::invalid("no `job.spend` has begun"))
        };
        let refusal = match &pending.ask.want {
            Want::Save(name, value) => handler::save_step(
                &mut Steps { run: self, setting, worker, attempt: pending.attempt, line },
                name,
                value,
            )?,
            Want::Spend(estimate) => {
                let call = call_name(spends.len());
                self.largest_estimate =
                    estimate.values().copied().fold(self.largest_estimate, u64::max);
                let mut steps =
                    Steps { run: self, setting, worker, attempt: pending.attempt, line };
                let refusal = handler::begin_spend(&mut steps, &call, estimate)?;
                let message = refusal.as_ref().map(handler::refusal_of_spend);
                self.workers[worker].spends.push((pending.ask.clone(), pending.attempt, refusal));
                message
            }
            Want::Bill(begun, bill) => {
                let number = spend(begun)?;
                let attempt = spends[number].1;
                handler::end_spend(
                    &mut Steps { run: self, setting, worker, attempt, line },
                    &call_name(number),
                    bill.as_ref(),
                )?;
                None
            }
            Want::EndRefused(begun) => {
                let (spend, _, report) = spends[spend(begun)?].clone();
                let report =
                    report.ok_or_else(|| Error::invalid("that `job.spend` was not refused"))?;
                let ending = format!(
                    "ended when `job.spend`{} was refused: {}",
                    on_line(spend.line),
                    why_refused(&report)
                );
                self.report(setting, worker, report, spend.line)?;
                self.end_attempt(worker, ending);
                return Ok(());
            }
            Want::End(ending) => {
                self.report(setting, worker, ending.clone().report(), line)?;
                self.end_attempt(worker, tell(ending, line));
                return Ok(());
            }
            _ => None,
        };
        let answer = refusal
            .map_or(ProcessEvent::Granted { ask }, |message| ProcessEvent::Failed { ask, message });
        self.inbox.push_back((worker, answer));
        Ok(())
    }

    /// Tells the queue how a worker's attempt has ended.
    pub(super) fn report(
        &mut self,
        setting: &mut Setting,
        worker: usize,
        report: Report,
        line: Option<u32>,
    ) -> Result<()> {
        let report = report.within(setting.board.player.settings.limits.max_payload);
        let error = format!("{:.ERROR_CHARACTERS$}", report.outcome.error().unwrap_or_default());
        let quoted_error = Value::from(&*error);
        let words = match conclusion(&report, report.stop.is_some(), &error) {
            Conclusion::Resolve(Resolution::Done(result)) => {
                format!("resolve {}", Value::from(result.unwrap_or_default()))
            }
            Conclusion::Resolve(_) => format!("resolve {quoted_error} quarantine"),
            Conclusion::Fail(setback) => {
                let wait = setback
                    .retry_after
                    .map(|wait| format!(" retry_after={}", wait.min(MAX_INTEGER)));
                format!("fail {} {quoted_error}{}", setback.class, wait.unwrap_or_default())
            }
            Conclusion::Defer(wait) | Conclusion::Interrupt(wait) => format!("defer {wait}"),
        };
        let recorded = self.command(setting, worker, words, line)?.verdict() == Verdict::Success;
        self.attempts[self.workers[worker].attempt].recorded = recorded;
        self.stopped |= report.stop.is_some();
        if let Outcome::Unfunded(shortfall) = report.outcome {
            self.shortfall = Some(shortfall);
        }
        Ok(())
    }
}

/// Tells an ending in words that follow "attempt 1".
fn tell(ending: &HandlerEnding, line: Option<u32>) -> String {
    let what = match ending {
        HandlerEnding::Done(_) => "returned".into(),
        HandlerEnding::Retry(_) => "threw `job.retry`".into(),
        HandlerEnding::GiveUp(_) => "threw `job.giveUp`".into(),
        HandlerEnding::Quarantine(_) => "threw `job.quarantine`".into(),
        HandlerEnding::StopWorker(_) => "threw `job.stopWorker`".into(),
        HandlerEnding::Threw(message) => {
            format!("threw `{:.ERROR_CHARACTERS$}`", message.replace('`', "'"))
        }
    };
    what + &on_line(line)
}
