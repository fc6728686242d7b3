//! The thread that signals commands: SIGTERM when one has to stop, and later SIGKILL.
//!
//! It keeps time for all attempts, so each attempt's thread can sleep until its command acts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};
use std::{io, thread};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::family::{Family, ProcessTable};
use super::lock;
use crate::worker;
use crate::worker::Cause;

const TICK: Duration = Duration::from_millis(10);
/// How long to repeat SIGKILL. Another user's process, or one stuck in the kernel, survives it.
pub const PATIENCE_AFTER_KILL: Duration = Duration::from_secs(10);

pub struct Watchdog {
    grace: Duration,
    /// The running commands, by the process id of their janitor.
    running: Mutex<HashMap<Pid, Entry>>,
    /// Commands start under the read lock, and are suspended under the write lock.
    suspension: RwLock<()>,
}

struct Entry {
    family: Family,
    /// The signal of the attempt. A long-lived handler has none between its tasks.
    stop: Option<worker::Signal>,
    /// Whether a message tells the process to stop, so that it needs no SIGTERM.
    is_handler: bool,
    stage: Stage,
    /// Why the command was stopped, unless it ended by itself.
    cause: Option<Cause>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    /// The attempt is over, and whatever is left of its processes must go.
    Leftovers,
    Terminating(Instant),
    Killing(Instant),
    Abandoned,
}

/// A guard that delays any suspension while a command starts, so that the command cannot miss it.
pub struct Starting<'a> {
    watchdog: &'a Watchdog,
    _no_suspension: RwLockReadGuard<'a, ()>,
}

/// The watchdog watches a command until this is dropped.
pub struct WatchGuard<'a> {
    watchdog: &'a Watchdog,
    janitor: Pid,
}

impl Watchdog {
    pub fn start(grace: Duration) -> io::Result<Arc<Self>> {
        let watchdog =
            Arc::new(Self { grace, running: Mutex::default(), suspension: RwLock::default() });
        let weak = Arc::downgrade(&watchdog);
        thread::Builder::new().spawn(move || {
            while let Some(watchdog) = weak.upgrade() {
                watchdog.send_due_signals(&mut lock(&watchdog.running));
                thread::sleep(TICK);
            }
        })?;
        Ok(watchdog)
    }

    pub fn starting(&self) -> Starting<'_> {
        let guard = self.suspension.read().unwrap_or_else(PoisonError::into_inner);
        Starting { watchdog: self, _no_suspension: guard }
    }

    /// Keeps every command suspended for as long as `pause` takes.
    pub fn suspend_during(&self, pause: impl FnOnce()) {
        let _no_starts = self.suspension.write().unwrap_or_else(PoisonError::into_inner);
        let mut running = lock(&self.running);
        // A command can ignore SIGTSTP. The second round finds groups that began during the first.
        signal_all(&running, Signal::STOP);
        signal_all(&running, Signal::STOP);
        pause();
        // A command whose lease has lapsed meanwhile is killed before it can run again.
        self.send_due_signals(&mut running);
        signal_all(&running, Signal::CONT);
    }

    fn send_due_signals(&self, running: &mut HashMap<Pid, Entry>) {
        let mut table = None;
        for entry in running.values_mut() {
            for &signal in entry.advance(self.grace) {
                entry.family.signal(signal, table.get_or_insert_with(ProcessTable::read));
            }
        }
    }
}

fn signal_all(running: &HashMap<Pid, Entry>, signal: Signal) {
    let table = ProcessTable::read();
    running.values().for_each(|entry| entry.family.signal(signal, &table));
}

impl Entry {
    /// Moves to the next stage if that is due, and returns the signals to send now.
    fn advance(&mut self, grace: Duration) -> &'static [Signal] {
        match self.stage {
            Stage::Running => {
                let Some(cause) = self.stop.as_ref().and_then(worker::Signal::cause) else {
                    return &[];
                };
                // If the worker was frozen, the command may have ended unnoticed.
                let has_ended = test_kill_process(self.family.leader) == Err(Errno::SRCH);
                self.cause = (!has_ended).then_some(cause);
                match self.begin_to_stop() {
                    [Signal::TERM, rest @ ..] if self.is_handler => rest,
                    signals => signals,
                }
            }
            Stage::Leftovers => self.begin_to_stop(),
            Stage::Terminating(since) if since.elapsed() >= grace || self.is_out_of_time() => {
                self.begin_to_kill()
            }
            Stage::Killing(since) if since.elapsed() < PATIENCE_AFTER_KILL => &[Signal::KILL],
            Stage::Killing(_) => {
                // Killing the janitor closes its socket, which wakes the attempt's thread.
                let _ = kill_process(self.family.janitor, Signal::KILL);
                self.stage = Stage::Abandoned;
                &[]
            }
            Stage::Terminating(_) | Stage::Abandoned => &[],
        }
    }

    fn begin_to_stop(&mut self) -> &'static [Signal] {
        if self.is_out_of_time() {
            return self.begin_to_kill();
        }
        self.stage = Stage::Terminating(Instant::now());
        // A suspended process would not act on SIGTERM.
        &[Signal::TERM, Signal::CONT]
    }

    fn begin_to_kill(&mut self) -> &'static [Signal] {
        self.stage = Stage::Killing(Instant::now());
        &[Signal::KILL]
    }

    fn is_out_of_time(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.time_left().is_zero())
    }
}

impl<'a> Starting<'a> {
    pub fn watch(self, family: Family, stop: worker::Signal) -> WatchGuard<'a> {
        self.register(family, Some(stop))
    }

    /// Watches a long-lived handler, which has no attempt yet.
    pub fn watch_handler(self, family: Family) -> WatchGuard<'a> {
        self.register(family, None)
    }

    fn register(self, family: Family, stop: Option<worker::Signal>) -> WatchGuard<'a> {
        let is_handler = stop.is_none();
        let entry = Entry { family, stop, is_handler, stage: Stage::Running, cause: None };
        lock(&self.watchdog.running).insert(family.janitor, entry);
        WatchGuard { watchdog: self.watchdog, janitor: family.janitor }
    }
}

impl WatchGuard<'_> {
    pub fn stop_leftovers(&self) {
        self.with_entry(|entry| {
            let awaits_sigterm = entry.is_handler && matches!(entry.stage, Stage::Terminating(_));
            if entry.stage == Stage::Running || awaits_sigterm {
                (entry.stage, entry.is_handler) = (Stage::Leftovers, false);
            }
        });
    }

    pub fn begin_attempt(&self, stop: worker::Signal) {
        self.with_entry(|entry| entry.stop = Some(stop));
    }

    /// Frees a handler for another attempt. Returns `false` if it is already being stopped.
    pub fn end_attempt(&self) -> bool {
        self.with_entry(|entry| entry.stop.take_if(|_| entry.stage == Stage::Running).is_some())
    }

    pub fn kill(&self) {
        self.with_entry(|entry| entry.family).signal(Signal::KILL, &ProcessTable::read());
    }

    /// Why the command was stopped, unless it ended by itself.
    pub fn cause(&self) -> Option<Cause> {
        self.with_entry(|entry| entry.cause)
    }

    /// Whether the watchdog has given up on a process that outlived SIGKILL.
    pub fn is_abandoned(&self) -> bool {
        self.with_entry(|entry| entry.stage == Stage::Abandoned)
    }

    fn with_entry<T>(&self, visit: impl FnOnce(&mut Entry) -> T) -> T {
        visit(lock(&self.watchdog.running).get_mut(&self.janitor).expect("only drop removes it"))
    }
}

impl Drop for WatchGuard<'_> {
    fn drop(&mut self) {
        lock(&self.watchdog.running).remove(&self.janitor);
    }
}
