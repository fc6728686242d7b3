//! `spillgate work DB --serve -- CMD…`: one long-lived process for each slot, which gets task after
//! task over a socket. The worker keeps every rule, and the handler only does the work.

mod asks;
pub mod connection;
pub mod listener;
mod process;
pub mod protocol;

use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::lock;
use super::program::Program;
use crate::cli::terminal::output;
use crate::worker::{Job, Options, Outcome, Report};
use crate::{Error, Result};
use process::{Loading, Slot};

pub struct Handlers<'w> {
    program: &'w Program,
    /// The processes that have no task. The latest is used first, because its caches are warm.
    free: Mutex<Vec<Slot<'w>>>,
    grace: Duration,
}

impl<'w> Handlers<'w> {
    /// Starts every process and waits for it, so that a handler that cannot start touches no task.
    pub fn start(program: &'w Program, options: &Options) -> Result<Self> {
        let handlers = Self { program, free: Mutex::default(), grace: options.grace };
        let fill = || {
            let all = (0..options.concurrency).map(|_| handlers.launch());
            for loading in all.collect::<io::Result<Vec<_>>>()? {
                let slot = loading.connect(None)?;
                lock(&handlers.free).push(slot);
            }
            Ok(())
        };
        fill().map_err(|error: io::Error| {
            // The lines after the first are what the process printed, such as a traceback.
            let text = program.cannot_start(&error);
            text.lines().skip(1).for_each(output::warn);
            Error::invalid(text.lines().next().unwrap_or_default())
        })?;
        Ok(handlers)
    }

    fn launch(&self) -> io::Result<Loading<'w>> {
        let _turn = self.program.take_turn();
        Loading::start(
            self.program.janitors.take()?,
            self.program.launch([]),
            &self.program.watchdog,
        )
    }

    pub fn run(&self, job: &Job<'_>) -> Report {
        let (report, slot) = match self.take(job) {
            Ok(Slot::Ready(ready)) => {
                let (report, ready) = ready.run(job);
                (report, ready.map(Slot::Ready))
            }
            // The attempt had to stop before a new process had loaded, so the task was not tried.
            Ok(loading) => (Report::deferred(Duration::ZERO).free(), Some(loading)),
            Err(error) => (Outcome::Unrunnable(self.program.cannot_start(&error)).into(), None),
        };
        lock(&self.free).extend(slot);
        report
    }

    /// Takes a free process, or starts one in place of a process that has gone.
    fn take(&self, job: &Job<'_>) -> io::Result<Slot<'w>> {
        let next_free = || lock(&self.free).pop();
        while let Some(slot) = next_free() {
            match slot {
                Slot::Loading(loading) => return loading.connect(Some(&job.signal)),
                Slot::Ready(mut ready) => {
                    if ready.is_usable() {
                        return Ok(Slot::Ready(ready));
                    }
                }
            }
        }
        self.launch()?.connect(Some(&job.signal))
    }
}

/// Gives the processes the grace period to exit by themselves, and then kills what is left.
impl Drop for Handlers<'_> {
    fn drop(&mut self) {
        let until = Instant::now() + self.grace;
        let hang_up = |slot| match slot {
            Slot::Ready(ready) => Some(process::Ready::hang_up(ready)),
            Slot::Loading(_) => None,
        };
        let exiting: Vec<_> = lock(&self.free).drain(..).filter_map(hang_up).collect();
        for mut process in exiting {
            process.wait_for_exit(until);
        }
    }
}
