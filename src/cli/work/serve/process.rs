//! One long-lived process of a handler, from its start until all that it started has ended.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use super::super::attempt::wait_until_gone;
use super::super::channel::Launch;
use super::super::ending::{Printed, allow_for_shutdown};
use super::super::janitor_pool::JanitorHandle;
use super::super::streams::Streams;
use super::super::watchdog::{WatchGuard, Watchdog};
use super::asks::Asks;
use super::connection::Connection;
use super::listener::Listener;
use super::protocol::{SOCKET_VARIABLE, ToHandler};
use crate::ErrorClass;
use crate::worker::{Cause, Job, Report, Signal};

/// How often a waiting attempt checks whether it has to stop.
const POLL: Duration = Duration::from_millis(20);
/// The longest that a process may take to connect.
const START_LIMIT: Duration = Duration::from_secs(120);
/// How long a process that has hung up gets to exit by itself, so that its own status is reported.
const EXIT_LAG: Duration = Duration::from_millis(250);
/// How much of an attempt's standard output is kept, at each end.
const OUTPUT_BYTES: u64 = 4096;

/// A running process. Dropping it kills whatever is left of it.
pub struct Process<'w> {
    guard: WatchGuard<'w>,
    janitor: JanitorHandle,
    streams: Streams<'static>,
}

/// A process that is still loading.
pub struct Loading<'w> {
    process: Process<'w>,
    listener: Listener,
    since: Instant,
}

/// A process that has connected, and has no task.
pub struct Ready<'w> {
    process: Process<'w>,
    connection: Connection,
}

pub enum Slot<'w> {
    Loading(Loading<'w>),
    Ready(Ready<'w>),
}

impl<'w> Loading<'w> {
    pub fn start(
        janitor: JanitorHandle,
        mut launch: Launch,
        watchdog: &'w Watchdog,
    ) -> io::Result<Self> {
        let listener = Listener::open(&janitor)?;
        launch.variables.push(listener.variable());
        let starting = watchdog.starting();
        let pipes = janitor.start(launch)?;
        let guard = starting.watch_handler(janitor.started()?.map_err(io::Error::other)?);
        let process = Process { guard, janitor, streams: Streams::of(pipes, "", OUTPUT_BYTES)? };
        Ok(Self { process, listener, since: Instant::now() })
    }

    /// Waits until the process connects, or until `signal` has a cause.
    pub fn connect(mut self, signal: Option<&Signal>) -> io::Result<Slot<'w>> {
        while signal.is_none_or(|signal| signal.cause().is_none()) {
            match self.process.wait(PollFd::new(&self.listener.socket, PollFlags::IN), POLL)? {
                [true, _] => {
                    let connection = Connection::new(self.listener.socket.accept()?.0)?;
                    return Ok(Slot::Ready(Ready { process: self.process, connection }));
                }
                [_, true] => {
                    let (status, printed) = self.process.end();
                    let errors = printed.errors.end().map(|text| format!("\n{text}"));
                    return Err(io::Error::other(format!(
                        "it ended ({}) before it connected to ${SOCKET_VARIABLE}{}",
                        status?,
                        errors.as_deref().unwrap_or("; does it call `serve(handle)`?")
                    )));
                }
                _ if self.since.elapsed() > START_LIMIT => {
                    let seconds = START_LIMIT.as_secs();
                    let cause = format!("it did not connect to ${SOCKET_VARIABLE} in {seconds} s");
                    return Err(io::Error::other(cause));
                }
                _ => {}
            }
        }
        Ok(Slot::Loading(self))
    }
}

impl<'w> Ready<'w> {
    /// Whether the process can take a task. It may have died since its last one.
    pub fn is_usable(&mut self) -> bool {
        self.connection.is_quiet()
    }

    /// Runs one attempt. The process is returned only if it ended that attempt itself, without
    /// being told to stop. Otherwise it is gone by then, with all that it started.
    pub fn run(mut self, job: &Job<'_>) -> (Report, Option<Self>) {
        self.process.guard.begin_attempt(job.signal.clone());
        let mut told = None;
        let ended = match self.converse(job, &mut told) {
            Ok(report) if told.is_none() && self.process.guard.end_attempt() => {
                // The last prints may have come after the last poll. If a pipe fails, they are lost,
                // and the next attempt meets that error.
                let _ = self.process.streams.drain();
                return (with_prints(report, self.process.streams.take_printed()), Some(self));
            }
            ended => ended,
        };
        let is_nonsense = matches!(&ended, Err(error) if error.kind() == ErrorKind::InvalidData);
        let mut process = self.hang_up();
        process.wait_for_exit(Instant::now() + EXIT_LAG.min(job.signal.time_left()));
        let cause = told.or(process.guard.cause());
        let (status, printed) = process.end();
        let ending = match (ended, status, cause) {
            (_, Err(error), _) => format!("lost track of the handler: {error}"),
            (Ok(report), ..) => return (with_prints(report, printed), None),
            (Err(error), ..) if is_nonsense => format!("the handler broke the protocol: {error}"),
            (.., Some(cause)) => cause.to_string(),
            (_, Ok(status), _) => {
                allow_for_shutdown(status, &job.signal);
                format!("the handler ended in the middle of the task: {status}")
            }
        };
        (printed.into_failure(ErrorClass::Unknown, &ending), None)
    }

    /// Hands over the task, and serves the handler until it ends the attempt. `told` is set to the
    /// cause if the handler is told to stop.
    fn converse(&mut self, job: &Job<'_>, told: &mut Option<Cause>) -> io::Result<Report> {
        let (Self { process, connection }, task) = (self, &job.task);
        connection.send(&ToHandler::Task {
            id: &task.token.id,
            tenant: &task.tenant,
            payload: &task.payload,
            attempt: task.attempt,
            key: &task.operation_key,
            steps: &task.checkpoints,
            ms_left: job.signal.time_to_limit().map(|left| left.as_millis() as u64),
        })?;
        let mut asks = Asks::new(job);
        // After a message, the next one may already be in the buffer, where no poll would see it.
        let mut has_news = false;
        loop {
            if let (None, Some(cause)) = (*told, job.signal.cause()) {
                *told = Some(cause);
                let (reason, timed_out) = (&cause.to_string(), cause == Cause::Timeout);
                connection.send(&ToHandler::Stop { reason, timed_out })?;
            }
            let next_sleeper = asks.wake_sleepers(connection)?;
            let patience = if has_news {
                Duration::ZERO
            } else {
                next_sleeper.map_or(POLL, |it| it.min(POLL))
            };
            let [_, has_exited] = process.wait(connection.source(), patience)?;
            let message = connection.receive()?;
            has_news = message.is_some();
            match message {
                Some(message) => {
                    if let Some(report) = asks.serve(message, connection)? {
                        return Ok(report);
                    }
                }
                // A process that the handler started may still hold the socket open.
                None if has_exited => return Err(ErrorKind::UnexpectedEof.into()),
                None => {}
            }
        }
    }

    /// Closes the socket, which tells the handler to exit.
    pub fn hang_up(self) -> Process<'w> {
        self.process
    }
}

impl Process<'_> {
    /// Waits for `source` or for the process to exit, and says which of the two has happened.
    fn wait(&mut self, source: PollFd<'_>, patience: Duration) -> io::Result<[bool; 2]> {
        let exit = PollFd::from_borrowed_fd(self.janitor.as_fd(), PollFlags::IN);
        self.streams.pump_once([source, exit], Some(patience))
    }

    pub fn wait_for_exit(&mut self, until: Instant) {
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            let exit = PollFd::from_borrowed_fd(self.janitor.as_fd(), PollFlags::IN);
            if !matches!(self.streams.pump_once([exit], Some(left)), Ok([false])) {
                return;
            }
        }
    }

    /// Stops the process and all that it started, with SIGTERM and then SIGKILL.
    fn end(mut self) -> (io::Result<ExitStatus>, Printed) {
        self.guard.stop_leftovers();
        let status = wait_until_gone(&self.janitor, &self.guard, &mut self.streams);
        if status.is_err() {
            self.guard.kill();
        }
        (status, self.streams.take_printed())
    }
}

/// Adds what the handler printed to its report, to be kept as evidence.
fn with_prints(report: Report, printed: Printed) -> Report {
    let (output, errors) = (printed.output.text(), printed.errors.end());
    if report.outcome.error().is_none() {
        return Report { output, log: errors, ..report };
    }
    // The attempt's error takes the place of a log, so a traceback is kept with the output.
    Report { output: output.into_iter().chain(errors).reduce(|text, more| text + &more), ..report }
}
