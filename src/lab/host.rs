//! Where a script's commands run.

use std::fmt;

use crate::command::{Reply, Request};
use crate::{CrashPoint, Result};

/// How a process ends when it is told to crash.
pub const CRASH_EXIT_CODE: i32 = 73;

/// Where inside a command its process dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crash {
    At(CrashPoint),
    /// After that many SQL statements.
    After(usize),
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(point) => point.fmt(out),
            Self::After(statements) => statements.fmt(out),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Replied(Reply),
    Died { exit_code: i32 },
}

/// The simulated disk, or real processes on a file. An `Err` means that the host itself failed.
pub trait Host {
    /// Starts over, with no database.
    fn reset(&mut self) -> Result<()>;

    /// A command that never gets as far as `crash` replies as usual.
    fn send(&mut self, request: &Request, crash: Option<Crash>) -> Result<Answer>;

    /// Sends all at once. SQLite's write lock makes any race some order of whole transactions,
    /// so a host without processes takes them in the order given.
    fn race(&mut self, requests: &[Request]) -> Result<Vec<Answer>> {
        requests.iter().map(|request| self.send(request, None)).collect()
    }

    fn cut_power(&mut self) -> Result<()>;
}
