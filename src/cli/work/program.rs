//! The program that the worker runs, and what it takes to start it safely.

use std::ffi::OsString;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::channel::Launch;
use super::janitor_pool::JanitorPool;
use super::lock;
use super::watchdog::Watchdog;

pub struct Program {
    command: Vec<OsString>,
    db: PathBuf,
    pub janitors: JanitorPool,
    pub watchdog: Arc<Watchdog>,
    turn: Mutex<()>,
}

impl Program {
    /// `open_files` is the program's soft limit on open files, if it is not the worker's.
    pub fn new(
        command: &[OsString],
        db: &Path,
        grace: Duration,
        open_files: Option<u64>,
    ) -> io::Result<Self> {
        Ok(Self {
            command: command.into(),
            db: std::path::absolute(db)?,
            janitors: JanitorPool::new(open_files)?,
            watchdog: Watchdog::start(grace)?,
            turn: Mutex::default(),
        })
    }

    /// Hold this while starting a process, so that a burst of short commands shares a few janitors.
    /// On macOS it also keeps a new janitor from inheriting a pipe that is not yet close-on-exec.
    pub fn take_turn(&self) -> MutexGuard<'_, ()> {
        lock(&self.turn)
    }

    /// Describes a start with these variables, beside the one that names the queue's file.
    pub fn launch<const N: usize>(&self, variables: [(&str, OsString); N]) -> Launch {
        let all = [("SPILLGATE_DB", (&self.db).into())].into_iter().chain(variables);
        Launch {
            command: self.command.clone(),
            variables: all.map(|(name, value)| (name.into(), value)).collect(),
        }
    }

    pub fn cannot_start(&self, error: &dyn Display) -> String {
        format!("cannot start `{}`: {error}", self.command[0].display())
    }
}
