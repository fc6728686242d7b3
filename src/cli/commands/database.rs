//! The queue file that the program was given, which need not exist until `init` runs.

use std::path::{Path, PathBuf};

use super::crash::CrashingExecutor;
use crate::command::op::Access;
use crate::command::{Command, Failure, Op, Reply, Request};
use crate::lab::host::Crash;
use crate::{Claim, Error, ErrorCode, Queue, Result, Settings};

/// A shared commit ends once its claims hold this many bytes of payload and checkpoints.
const SHARED_REPLY_BYTES: usize = 1 << 20;

pub struct Database {
    path: PathBuf,
    crash: Option<Crash>,
    queue: Option<Queue>,
}

impl Database {
    pub fn new(path: PathBuf, crash: Option<Crash>) -> Self {
        Self { path, crash, queue: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn may_crash(&self) -> bool {
        self.crash.is_some()
    }

    pub fn settings(&mut self) -> Result<Settings> {
        self.with_queue(false, |queue| queue.settings().cloned())
    }

    pub fn apply(&mut self, request: &Request) -> Reply {
        self.try_apply(request).unwrap_or_else(Reply::from)
    }

    /// Runs a request, and returns an error reply as an `Err`.
    pub fn try_apply(&mut self, request: &Request) -> Result<Reply> {
        let creates = matches!(request.command, Command::Init(_)) && !self.path.exists();
        if creates {
            // Try it in memory first, so that a bad `init` leaves no empty file behind.
            unless_error(Queue::in_memory().apply(request)).map(drop)?;
        }
        self.run_command(creates, |queue| unless_error(queue.apply(request)))
    }

    /// Runs one command, in which the crash that was asked for can happen.
    pub fn run_command<T>(
        &mut self,
        create: bool,
        command: impl FnOnce(&mut Queue) -> Result<T>,
    ) -> Result<T> {
        let crash = self.crash;
        self.with_queue(create, |queue| CrashingExecutor::serve(queue, crash, command))
    }

    /// Answers the first request, and as many after it as can share its commit. An `Err` is a line
    /// that could not be read, and is its own answer.
    pub fn apply_some(&mut self, requests: &[Result<Request>]) -> Vec<Reply> {
        let writers = requests.iter().take_while(|request| request.iter().all(shares_a_commit));
        let writers = &requests[..writers.count()];
        // A shared commit passes no crash points, and unreadable lines need no lock.
        if self.crash.is_some() || writers.len() < 2 || writers[0].is_err() {
            return answer(requests.iter().take(1), |request| self.apply(request)).collect();
        }
        self.with_queue(false, |queue| queue.together(|queue| Ok(fill_commit(queue, writers))))
            .unwrap_or_else(|error| answer(writers, |_| error.clone().into()).collect())
    }

    pub fn with_queue<T>(
        &mut self,
        create: bool,
        work: impl FnOnce(&mut Queue) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.connected(create).and_then(work);
        outcome.map_err(|error| {
            let error = self.naming_the_file(error);
            // Reconnect next time. A connection keeps seeing a damaged, read-only or deleted file
            // even after it is repaired or replaced.
            use ErrorCode::{ForeignFile, NoQueue, Storage};
            if matches!(error.code, Storage | ForeignFile | NoQueue) {
                self.queue = None;
            }
            error
        })
    }

    fn connected(&mut self, create: bool) -> Result<&mut Queue> {
        match &mut self.queue {
            Some(queue) => Ok(queue),
            unopened => {
                Ok(unopened.insert(Queue::connect(&self.path, create, CrashingExecutor::new)?))
            }
        }
    }

    fn naming_the_file(&self, error: Error) -> Error {
        match error.code {
            ErrorCode::InvalidInput | ErrorCode::BackwardTick => error,
            // `connect` has named a file that is missing.
            ErrorCode::NoQueue if self.queue.is_none() => error,
            code @ ErrorCode::SettingsDiffer => {
                let hint = "`spillgate configure` shows its settings, and can change most";
                Error::new(code, format!("{}: {error}; {hint}", self.path.display()))
            }
            code => Error::new(code, format!("{}: {error}", self.path.display())),
        }
    }
}

fn shares_a_commit(request: &Request) -> bool {
    Op::from(&request.command).describe().access == Access::Writes
}

fn fill_commit(queue: &mut Queue, requests: &[Result<Request>]) -> Vec<Reply> {
    let (mut replies, mut bytes) = (Vec::new(), 0);
    for reply in answer(requests, |request| queue.apply(request)) {
        if let Reply::Claim(Claim::Claimed(task)) = &reply {
            bytes += task.payload.len() + task.checkpoints.values().map(String::len).sum::<usize>();
        }
        replies.push(reply);
        if bytes >= SHARED_REPLY_BYTES {
            break;
        }
    }
    replies
}

fn answer<'a>(
    requests: impl IntoIterator<Item = &'a Result<Request>>,
    mut apply: impl FnMut(&Request) -> Reply,
) -> impl Iterator<Item = Reply> {
    requests.into_iter().map(move |request| match request {
        Ok(request) => apply(request),
        Err(unreadable) => unreadable.clone().into(),
    })
}

fn unless_error(reply: Reply) -> Result<Reply> {
    match reply {
        Reply::Error(Failure::Error(error)) => Err(error),
        reply => Ok(reply),
    }
}
