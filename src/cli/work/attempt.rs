//! One run of the command, from its start until nothing of it is left.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use tempfile::TempDir;

use super::ending::allow_for_shutdown;
use super::family::{Families, Family};
use super::janitor::{Janitor, Watch};
use super::report_file;
use super::streams::Streams;
use crate::ErrorClass;
use crate::worker::{Job, Options, Outcome, Report, Signal};

const REPORT_FILE: &str = "report.json";
const CHECKPOINTS_FILE: &str = "checkpoints.json";
/// An exit mostly follows the end of output at once, so waits start short and double.
const SHORTEST_WAIT: Duration = Duration::from_micros(50);
const LONGEST_WAIT: Duration = Duration::from_millis(10);
/// A process that is another user's, or stuck in the kernel, outlasts SIGKILL.
const PATIENCE_AFTER_KILL: Duration = Duration::from_secs(10);

pub struct Launcher {
    command: Vec<OsString>,
    db: PathBuf,
    options: Options,
    janitor: Janitor,
    families: Families,
}

impl Launcher {
    pub fn new(command: &[OsString], db: &Path, options: Options) -> io::Result<Self> {
        let janitor = Janitor::hire()?;
        Ok(Self {
            command: command.into(),
            db: std::path::absolute(db)?,
            options,
            janitor,
            families: Families::new()?,
        })
    }

    pub fn run(&self, job: &Job<'_>) -> Report {
        let watch = self.janitor.watch();
        let (folder, mut family) = match self.start(job, &watch) {
            Ok(started) => started,
            Err(error) => {
                let program = self.command[0].display();
                return Outcome::Unrunnable(format!("cannot start `{program}`: {error}")).into();
            }
        };
        let outcome = self.supervise(&mut family, job).unwrap_or_else(|error| {
            family.force();
            Report::failed(ErrorClass::Unknown, format!("[lost track of the command: {error}]"))
        });
        let report_path = folder.path().join(REPORT_FILE);
        report_file::read(&report_path, outcome, &self.options.cost)
    }

    fn start(&self, job: &Job<'_>, watch: &Watch<'_>) -> io::Result<(TempDir, Family<'_>)> {
        let folder = self.janitor.folder()?;
        let (task, checkpoints) = (&job.task, folder.path().join(CHECKPOINTS_FILE));
        fs::write(&checkpoints, serde_json::to_vec(&task.checkpoints)?)?;
        let mut command = Command::new(&self.command[0]);
        command
            .args(&self.command[1..])
            .env("SPILLGATE_DB", &self.db)
            .env("SPILLGATE_ID", &task.token.id)
            .env("SPILLGATE_GENERATION", task.token.generation.to_string())
            .env("SPILLGATE_OPERATION_KEY", &task.operation_key)
            .env("SPILLGATE_ATTEMPT", task.attempt.to_string())
            .env("SPILLGATE_TENANT", &task.tenant)
            .env("SPILLGATE_CHECKPOINTS", checkpoints)
            .env("SPILLGATE_REPORT", folder.path().join(REPORT_FILE))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        watch.announce(&mut command);
        Ok((folder, self.families.start(command)?))
    }

    fn supervise(&self, family: &mut Family<'_>, job: &Job<'_>) -> io::Result<Report> {
        let mut streams = Streams::of(family.child(), &job.task.payload, job.max_result)?;
        let mut wait = SHORTEST_WAIT;
        let cause = loop {
            if family.status()?.is_some() {
                break None;
            }
            if let Some(cause) = job.signal.cause() {
                break Some(cause);
            }
            pump(&mut streams, &mut wait)?;
        };
        let gone = self.clear_away(family, &mut streams, &job.signal)?;
        streams.drain()?;
        Ok(match family.status()? {
            Some(status) if gone => {
                allow_for_shutdown(status, &job.signal);
                streams.printed.into_report(status, cause)
            }
            _ => streams.printed.into_failure(ErrorClass::Unknown, "a process outlived SIGKILL"),
        })
    }

    /// Asks whatever is left to end, then forces it. Says whether all of it is gone.
    fn clear_away(
        &self,
        family: &mut Family<'_>,
        streams: &mut Streams<'_>,
        signal: &Signal,
    ) -> io::Result<bool> {
        if family.is_gone()? {
            return Ok(true);
        }
        family.ask();
        let (asked, mut forced, mut wait) = (Instant::now(), None, SHORTEST_WAIT);
        while !family.is_gone()? {
            if signal.time_left().is_zero() || asked.elapsed() >= self.options.grace {
                family.force();
                if forced.get_or_insert_with(Instant::now).elapsed() > PATIENCE_AFTER_KILL {
                    return Ok(false);
                }
            }
            pump(streams, &mut wait)?;
        }
        Ok(true)
    }
}

fn pump(streams: &mut Streams<'_>, wait: &mut Duration) -> io::Result<()> {
    let moved = streams.pump(*wait)?;
    *wait = if moved { SHORTEST_WAIT } else { LONGEST_WAIT.min(*wait * 2) };
    Ok(())
}
