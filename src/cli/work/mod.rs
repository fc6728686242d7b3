//! `spillgate work DB -- CMD…`: a worker that runs a program for each task.

mod attempt;
mod capture;
pub mod channel;
mod disposition;
mod ending;
pub mod family;
pub mod janitor;
pub mod janitor_pool;
mod log;
pub mod open_files;
mod program;
mod report_file;
pub mod serve;
mod signals;
pub mod streams;
mod summary;
mod watchdog;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use clap::Args;

use super::exit_code;
use super::terminal::output;
use super::terminal::units::{Charge, Span, cost, ticks};
use crate::command::Verdict;
use crate::worker::{Job, Options, Stopped, Worker};
use crate::{Clock, Error, ErrorCode, Queue, Result, Terms};
use attempt::Launcher;
use log::Log;
use program::Program;
use serve::Handlers;

const PROTOCOL: &str = "\
With --serve, CMD is a long-lived handler, such as a Python file that ends in
`spillgate.serve(handle)`. It gets its tasks over the socket in $SPILLGATE_SOCKET.

Without --serve, a new CMD starts for each task.
CMD gets the payload on standard input, and SPILLGATE_DB, _ID, _GENERATION, _OPERATION_KEY,
_ATTEMPT, _TENANT, _CHECKPOINTS and _REPORT in its environment. Its output is the result.

  exit 0    done, or quarantined if the output is over max_payload or is not UTF-8
  exit 75   transient: try again later
  exit 65   permanent: do not try again
  other     unknown, as is a signal or a timeout: quarantined, unless it is idempotent

CMD may write {\"cost\": {\"ACCOUNT\": N}, \"retry_after\": \"30s\"} to the file $SPILLGATE_REPORT,
and {\"stop\": \"REASON\"} to stop the worker. With no cost, --cost is booked as an estimate.

Ctrl-C or SIGTERM lets running commands finish; a second one stops them. The worker exits with
  0 when it is interrupted, or has drained the queue and all went well
  1 after a run of failures or unknown outcomes, or when CMD asks it to stop
  2 if CMD cannot be started
  3 when the budget is empty
  4 when it has drained the queue, but a task failed, expired or went to quarantine";

/// The exit code of a drain that left tasks for a person to look at.
const TASKS_GIVEN_UP: u8 = 4;

#[derive(Args)]
#[command(after_help = PROTOCOL)]
pub struct Work {
    /// The queue's file
    db: PathBuf,
    /// Keep CMD running, and hand it task after task: for a handler that calls `serve`
    #[arg(long)]
    serve: bool,
    /// How many commands run at once
    #[arg(long, value_name = "N", default_value_t = Options::default().concurrency)]
    concurrency: usize,
    /// The most that one attempt should cost; repeat it for more accounts
    #[arg(long, value_name = "ACCOUNT=N")]
    cost: Vec<Charge>,
    /// The longest that one attempt may run, stopping it included
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Span>,
    /// How long a task stays with a worker that has died
    #[arg(long, value_name = "DURATION")]
    lease: Option<Span>,
    /// Running a task twice is as good as running it once
    #[arg(long)]
    idempotent: bool,
    /// Stop when no task is queued or in flight
    #[arg(long)]
    drain: bool,
    /// Stop when this many tasks in a row have an unknown outcome; 0 never stops
    #[arg(long, value_name = "N", default_value_t = Options::default().max_unknown)]
    max_unknown: usize,
    /// After this many tasks in a row fail or go to quarantine, stop a drain, or else try one task
    /// at a time until one succeeds; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = Options::default().max_failures)]
    max_failures: usize,
    /// Also delete finished tasks and their results once the queue's replay window is over
    #[arg(long)]
    purge: bool,
    /// The longest time from SIGTERM to SIGKILL [default: 5s]
    #[arg(long, value_name = "DURATION")]
    grace: Option<Span>,
    /// Print the closing summary as one line of JSON
    #[arg(long)]
    json: bool,
    /// The program and its arguments. No shell is involved.
    #[arg(last = true, required = true, value_name = "CMD")]
    command: Vec<OsString>,
}

impl Work {
    pub fn run(self) -> ExitCode {
        self.work().unwrap_or_else(|error| exit_code(output::print_failure(error, self.json)))
    }

    fn work(&self) -> Result<ExitCode> {
        let options = self.options()?;
        let mut queue = Queue::open(&self.db)?;
        let worker = Worker::new(Queue::open(&self.db)?, options.clone())?;
        let open_files = open_files::make_room(options.concurrency)?;
        let program = Program::new(&self.command, &self.db, options.grace, open_files)
            .map_err(|error| cannot("prepare to run commands", &error))?;
        let launcher = Launcher { program: &program, cost: &options.cost };
        let handlers = self.serve.then(|| Handlers::start(&program, &options)).transpose()?;
        signals::forward_stop_requests(worker.stop_handle())
            .and_then(|()| signals::forward_job_control(Arc::clone(&program.watchdog)))
            .map_err(|error| cannot("listen for signals", &error))?;

        let mut log = Log::new();
        let run = |job: &Job<'_>| match &handlers {
            Some(handlers) => handlers.run(job),
            None => launcher.run(job),
        };
        let summary = worker.run_observed(run, move |event| log.observe(event))?;
        drop(handlers);
        let verdict = match summary.stopped {
            Stopped::Drained | Stopped::Interrupted => Verdict::Success,
            Stopped::UnknownOutcomes { .. }
            | Stopped::Failures { .. }
            | Stopped::Requested { .. } => Verdict::Failure,
            Stopped::Unrunnable { .. } => Verdict::BadInput,
            Stopped::Insufficient(_) => Verdict::Refusal,
        };
        let left_tasks = summary.stopped == Stopped::Drained && summary.tally.given_up() > 0;
        Ok(match summary::print(&summary, &queue.stats()?, self.json, verdict) {
            Verdict::Success if left_tasks => TASKS_GIVEN_UP.into(),
            verdict => exit_code(verdict),
        })
    }

    fn options(&self) -> Result<Options> {
        let positive = |flag, span| match ticks(flag, span, Clock::Wall)? {
            Some(0) => Err(Error::invalid(format!("{flag} must be more than 0"))),
            length => Ok(length),
        };
        let grace = ticks("--grace", self.grace, Clock::Wall)?;
        Ok(Options {
            concurrency: self.concurrency,
            terms: Terms {
                lease: positive("--lease", self.lease)?,
                timeout: positive("--timeout", self.timeout)?,
                idempotent: self.idempotent.then_some(true),
            },
            cost: cost(&self.cost)?,
            drain: self.drain,
            max_unknown: self.max_unknown,
            max_failures: self.max_failures,
            purge: self.purge,
            grace: grace.map_or(Options::default().grace, Duration::from_millis),
        })
    }
}

/// Locks a mutex even if it is poisoned. No panic can leave this data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cannot(what: &str, error: &io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("cannot {what}: {error}"))
}
