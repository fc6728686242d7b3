//! Runs the command for one attempt, from its start until all its processes have ended.

use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{fs, io};

use super::channel::Notice;
use super::ending::allow_for_shutdown;
use super::janitor_pool::{Folder, JanitorHandle, Pipes, unexpected};
use super::program::Program;
use super::report_file;
use super::streams::Streams;
use super::watchdog::{Starting, WatchGuard};
use crate::ErrorClass;
use crate::ledger::Cost;
use crate::worker::{Job, Outcome, Report};

const REPORT_FILE: &str = "report.json";
const CHECKPOINTS_FILE: &str = "checkpoints.json";

pub struct Launcher<'a> {
    pub program: &'a Program,
    /// What each attempt has reserved.
    pub cost: &'a Cost,
}

/// A command that a janitor has been asked to start.
struct Requested<'a> {
    janitor: JanitorHandle,
    folder: Folder,
    pipes: Pipes,
    starting: Starting<'a>,
}

impl Launcher<'_> {
    pub fn run(&self, job: &Job<'_>) -> Report {
        let Requested { janitor, folder, pipes, starting } = match self.request(job) {
            Ok(requested) => requested,
            Err(error) => return self.unrunnable(&error.to_string()).into(),
        };
        let supervised = self.supervise(job, &janitor, pipes, starting);
        let is_reusable = supervised.is_ok();
        let ending = supervised.unwrap_or_else(|report| *report);
        let report = report_file::read(&folder.0.join(REPORT_FILE), ending, self.cost);
        // A janitor guards only one folder, so remove this one before the janitor is reused.
        drop(folder);
        if is_reusable {
            self.program.janitors.put_back(janitor);
        }
        report
    }

    fn request(&self, job: &Job<'_>) -> io::Result<Requested<'_>> {
        let _turn = self.program.take_turn();
        let janitor = self.program.janitors.take()?;
        let folder = janitor.create_folder()?;
        let (task, checkpoints) = (&job.task, folder.0.join(CHECKPOINTS_FILE));
        fs::write(&checkpoints, serde_json::to_vec(&task.checkpoints)?)?;
        let launch = self.program.launch([
            ("SPILLGATE_ID", (&task.token.id).into()),
            ("SPILLGATE_GENERATION", task.token.generation.to_string().into()),
            ("SPILLGATE_OPERATION_KEY", (&task.operation_key).into()),
            ("SPILLGATE_ATTEMPT", task.attempt.to_string().into()),
            ("SPILLGATE_TENANT", (&task.tenant).into()),
            ("SPILLGATE_CHECKPOINTS", checkpoints.into()),
            ("SPILLGATE_REPORT", folder.0.join(REPORT_FILE).into()),
        ]);
        let starting = self.program.watchdog.starting();
        let pipes = janitor.start(launch)?;
        Ok(Requested { janitor, folder, pipes, starting })
    }

    /// Waits for the command and reports on it. After an `Err`, its processes may still be running.
    fn supervise(
        &self,
        job: &Job<'_>,
        janitor: &JanitorHandle,
        pipes: Pipes,
        starting: Starting<'_>,
    ) -> Result<Report, Box<Report>> {
        let lost_track = |error| {
            Report::failed(ErrorClass::Unknown, format!("[lost track of the command: {error}]"))
        };
        let family = match janitor.started().map_err(lost_track)? {
            Ok(family) => family,
            Err(error) => return Ok(self.unrunnable(&error).into()),
        };
        let guard = starting.watch(family, job.signal.clone());
        let streams = Streams::of(pipes, &job.task.payload, job.max_result);
        let mut streams = streams.inspect_err(|_| guard.kill()).map_err(lost_track)?;
        match wait_until_gone(janitor, &guard, &mut streams) {
            Ok(status) => {
                allow_for_shutdown(status, &job.signal);
                Ok(streams.printed.into_report(status, guard.cause()))
            }
            Err(error) => {
                let ending = if guard.is_abandoned() {
                    "a process outlived SIGKILL".into()
                } else {
                    guard.kill();
                    format!("lost track of the command: {error}")
                };
                Err(streams.printed.into_failure(ErrorClass::Unknown, &ending).into())
            }
        }
    }

    fn unrunnable(&self, error: &str) -> Outcome {
        Outcome::Unrunnable(self.program.cannot_start(&error))
    }
}

/// Serves the streams until the command and all that it started have ended.
pub fn wait_until_gone(
    janitor: &JanitorHandle,
    guard: &WatchGuard<'_>,
    streams: &mut Streams<'_>,
) -> io::Result<ExitStatus> {
    let mut next_notice = || {
        streams.pump_until_readable(janitor.as_fd())?;
        janitor.receive()
    };
    let notice = next_notice()?;
    let Notice::Exited { wait_status, leftovers } = notice else { return Err(unexpected(&notice)) };
    if leftovers {
        guard.stop_leftovers();
        let notice = next_notice()?;
        let Notice::LeftoversGone = notice else { return Err(unexpected(&notice)) };
    }
    streams.drain()?;
    Ok(ExitStatus::from_raw(wait_status))
}
