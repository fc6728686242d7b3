//! `spillgate flow run`: one attempt at the experiment's task. `--fault` makes the process die.

use std::thread;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::publisher::Publisher;
use super::{Experiment, Files, SCOPE, TASK_ID, require_no_other_work, standing, steps};
use crate::cli::commands::describe::describe;
use crate::cli::terminal::output;
use crate::cli::terminal::units::{Span, moment};
use crate::command::{Reply, Verdict};
use crate::{
    Checkpoint, Claim, ClaimedTask, Clock, Error, Heartbeat, Queue, Resolution, Resolved, State,
    Terms,
};

const FAULT_EXIT_CODE: i32 = 75;
/// How often to retry a claim. The lease's owner may be alive, and finish long before it ends.
const LOOK_AGAIN_MILLIS: u64 = 100;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    files: Files,
    /// How long the next run has to wait if this one dies
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = millis)]
    lease_seconds: u64,
    /// Exit with code 75 at this point, with no clean-up
    #[arg(long, ignore_case = true)]
    fault: Option<Fault>,
    /// Publish without the operation key, so that the publisher cannot spot a repeat
    #[arg(long)]
    no_key: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Fault {
    /// Once the first checkpoint is committed
    AfterCollect,
    /// After the publisher's commit, and before the queue hears of it
    AfterEffect,
}

fn millis(seconds: &str) -> Result<u64, &'static str> {
    match (seconds.parse::<f64>(), format!("{seconds}s").parse()) {
        (Ok(_), Ok(Span::Millis(millis @ 1..))) => Ok(millis),
        _ => Err("expected a number of seconds above 0, such as 2 or 0.5"),
    }
}

/// Why an attempt ends early.
enum Stop {
    Refused(Box<Reply>),
    Broken(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

impl Run {
    pub fn run(self) -> crate::Result<Verdict> {
        let db = &self.files.db;
        let Experiment { mut queue, publisher, .. } = Experiment::open(db)?;
        require_no_other_work(&mut queue, db)?;
        let Some(task) = claim_when_free(&mut queue, self.lease_seconds)? else {
            let task = Experiment::open(db)?.task;
            let done = task.record.state == State::Done;
            let verdict = if done { Verdict::Success } else { Verdict::Refusal };
            return Ok(output::print_lines(
                [format!("nothing to run: {}", standing(&task))],
                verdict,
            ));
        };
        let generation = task.token.generation;
        say(format!("claimed: {TASK_ID} at generation {generation}"));
        let mut attempt = Attempt { queue, task };
        match self.attempt(&mut attempt, &publisher) {
            Ok(()) => {
                let last = format!("done: {TASK_ID} succeeded at generation {generation}");
                Ok(output::print_lines([last, SCOPE.into()], Verdict::Success))
            }
            Err(Stop::Refused(reply)) => {
                let lines = describe(&reply, Clock::Wall);
                Ok(output::print_lines(lines, Verdict::Refusal))
            }
            Err(Stop::Broken(error)) => Err(error),
        }
    }

    fn attempt(&self, attempt: &mut Attempt, publisher: &Publisher) -> Result<(), Stop> {
        let (orders, key) = (attempt.task.payload.clone(), attempt.task.operation_key.clone());
        let collected = attempt.step("collect", || Ok(steps::collect(&orders)))?;
        self.die_at(Fault::AfterCollect, "collect is saved, and nothing is published");
        let document = attempt.step("draft", || steps::draft(&collected))?;
        attempt.step("verify", || steps::verify(&orders, &document))?;
        let receipt = attempt.step("publish", || {
            let number = publisher.publish((!self.no_key).then_some(&key), &document)?;
            self.die_at(
                Fault::AfterEffect,
                "the publisher has committed, and the queue does not know",
            );
            Ok(steps::published(number))
        })?;
        match attempt.queue.resolve(&attempt.task.token, Resolution::Done(Some(&receipt)))? {
            Resolved::Done => Ok(()),
            other => Err(Stop::Refused(Reply::Resolve(other).into())),
        }
    }

    fn die_at(&self, fault: Fault, state: &str) {
        if self.fault == Some(fault) {
            output::warn(&format!("fault: {state}; run again to resume"));
            // No destructor runs, and the lease is not given back.
            std::process::exit(FAULT_EXIT_CODE);
        }
    }
}

/// Waits until the task can be claimed. Returns `None` if no claim can ever take it.
fn claim_when_free(queue: &mut Queue, lease: u64) -> crate::Result<Option<ClaimedTask>> {
    let mut announced = false;
    loop {
        match queue.claim(Terms { lease: Some(lease), ..Terms::default() })? {
            Claim::Claimed(task) => return Ok(Some(task)),
            Claim::Empty { next_due: None, .. } => return Ok(None),
            Claim::Empty { next_due: Some(due), now } => {
                if !std::mem::replace(&mut announced, true) {
                    say(format!(
                        "waiting: an earlier lease ends {}",
                        moment(due, now, Clock::Wall)
                    ));
                }
                thread::sleep(Duration::from_millis((due - now).min(LOOK_AGAIN_MILLIS)));
            }
        }
    }
}

struct Attempt {
    queue: Queue,
    task: ClaimedTask,
}

impl Attempt {
    /// Returns the value that an earlier attempt saved for `step`, or runs `work` and saves that.
    fn step(
        &mut self,
        step: &str,
        work: impl FnOnce() -> crate::Result<String>,
    ) -> Result<String, Stop> {
        if let Some(saved) = self.task.checkpoints.get(step) {
            say(format!("  {step:7}  skipped: an earlier attempt saved it"));
            return Ok(saved.clone());
        }
        match self.queue.heartbeat(&self.task.token)? {
            Heartbeat::Extended { .. } => {}
            other => return Err(Stop::Refused(Reply::Heartbeat(other).into())),
        }
        let value = work()?;
        match self.queue.checkpoint(&self.task.token, step, &value)? {
            Checkpoint::Saved => say(format!("  {step:7}  saved: {value}")),
            other => return Err(Stop::Refused(Reply::Checkpoint(other).into())),
        }
        Ok(value)
    }
}

/// Prints a line of progress. A failed write is ignored, since it must not stop the work.
fn say(line: String) {
    output::print_lines([line], Verdict::Success);
}
