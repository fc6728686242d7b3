//! Turns a command's exit status and output into the report of its attempt.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::capture::Capture;
use crate::ErrorClass;
use crate::worker::{Cause, Report, Signal};

/// `EX_TEMPFAIL` and `EX_DATAERR` of sysexits.h.
const TRANSIENT_EXIT: i32 = 75;
const PERMANENT_EXIT: i32 = 65;
/// A shell that a signal has stopped exits with this plus the signal's number.
const SIGNAL_EXITS: i32 = 128;
/// How long after its commands the worker may receive a signal that was sent to them all.
const SIGNAL_LAG: Duration = Duration::from_millis(250);

/// All that a command printed.
pub struct Printed {
    pub output: Capture,
    pub errors: Capture,
}

impl Printed {
    pub fn new(max_payload: u64) -> Self {
        Self { output: Capture::of_output(max_payload), errors: Capture::of_errors() }
    }

    /// Classifies the exit. `cause` is why the command was told to stop, if it was.
    pub fn into_report(self, status: ExitStatus, cause: Option<Cause>) -> Report {
        let class = match (status.code(), cause) {
            // Many programs exit with 0 on SIGTERM, half done. So 0 counts only without a stop.
            (Some(0), None) => {
                return Report { log: self.errors.end(), ..self.output.into_result() };
            }
            (_, Some(Cause::Timeout)) => ErrorClass::Unknown,
            (Some(TRANSIENT_EXIT), _) => ErrorClass::Transient,
            (Some(PERMANENT_EXIT), None) => ErrorClass::Permanent,
            _ => ErrorClass::Unknown,
        };
        self.into_failure(class, &cause.map_or_else(|| status.to_string(), |it| it.to_string()))
    }

    /// Builds a failure whose error is the end of standard error, followed by `ending`.
    pub fn into_failure(self, class: ErrorClass, ending: &str) -> Report {
        let errors = self.errors.end().map(|text| text + " ").unwrap_or_default();
        Report {
            output: self.output.text(),
            ..Report::failed(class, format!("{errors}[{ending}]"))
        }
    }
}

/// Waits briefly if a shutdown signal may have ended the command. A service manager signals the
/// worker too, and once the worker has seen that, it does not count the attempt.
pub fn allow_for_shutdown(status: ExitStatus, signal: &Signal) {
    let stopped_by = status.signal().or(status.code().map(|code| code - SIGNAL_EXITS));
    if matches!(stopped_by, Some(SIGTERM | SIGINT | SIGHUP)) && signal.cause().is_none() {
        let start = Instant::now();
        while !signal.worker_is_stopping() && start.elapsed() < SIGNAL_LAG {
            thread::sleep(Duration::from_millis(2));
        }
    }
}
