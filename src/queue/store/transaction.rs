//! Where transactions begin and end.

use std::panic::{self, AssertUnwindSafe};

use super::clock::{LocalReading, Reading};
use super::crash_point::{CrashPoint, Operation};
use super::executor::{Args, Executor, OnRow, Query, Statement, sql};
use super::format;
use crate::{Clock, Error, Queue, Result, Settings};

sql! {
    pub(crate) BEGIN = "begin", "Take the write lock: from here on, nobody else can change anything.", "BEGIN IMMEDIATE";
    BEGIN_READ = "begin_read", "Read one consistent view, without holding up writers.", "BEGIN";
    COMMIT = "commit", "All of it becomes real at once.", "COMMIT";
    ROLLBACK = "rollback", "None of it happened.", "ROLLBACK";
}

/// Which commit an operation belongs to.
pub(crate) enum Commit {
    Own,
    /// The operation shares the commit of [`Queue::together`].
    Shared,
    /// An operation in the shared commit failed halfway, so everything must roll back.
    Spoiled(Error),
}

/// An open transaction, at one moment of queue time.
pub(crate) struct Transaction<'a> {
    executor: &'a mut dyn Executor,
    pub settings: &'a Settings,
    pub now: u64,
    /// How far queue time is ahead of the system clock.
    pub skew: u64,
    /// Whether anything depends on `now` having been reached. If not, the wall clock is not
    /// stored, and a refusal costs no write.
    pub time_matters: bool,
}

impl Transaction<'_> {
    /// Converts `tick` to system time, in which the times shown to people are stored.
    pub fn system_time(&self, tick: u64) -> u64 {
        tick.saturating_sub(self.skew)
    }
}

impl Executor for Transaction<'_> {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let changed = self.executor.run(statement, args, on_row)?;
        self.time_matters |= changed > 0;
        Ok(changed)
    }

    fn reach(&mut self, point: CrashPoint) -> Result<()> {
        self.executor.reach(point)
    }
}

/// Runs `body` between `begin` and a commit, or rolls it back. `operation` names the crash points.
pub(crate) fn atomically<T>(
    executor: &mut dyn Executor,
    begin: Statement<'_>,
    operation: Option<Operation>,
    body: impl FnOnce(&mut dyn Executor) -> Result<T>,
) -> Result<T> {
    executor.execute(begin, &[])?;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| body(executor)));
    let outcome = unless_panicked(executor, outcome);
    finish(executor, operation, outcome.as_ref().err())?;
    outcome
}

/// Rolls back and resumes a panic, because the handle may outlive it and must not keep the lock.
fn unless_panicked<T>(executor: &mut dyn Executor, outcome: std::thread::Result<T>) -> T {
    outcome.unwrap_or_else(|panic| {
        let _ = executor.execute(ROLLBACK, &[]);
        panic::resume_unwind(panic)
    })
}

fn finish(
    executor: &mut dyn Executor,
    operation: Option<Operation>,
    failure: Option<&Error>,
) -> Result<()> {
    let mut commit = || {
        failure.map_or(Ok(()), |error| Err(error.clone()))?;
        operation
            .map_or(Ok(()), |operation| executor.reach(CrashPoint::BeforeCommit(operation)))?;
        executor.execute(COMMIT, &[])
    };
    if let Err(error) = commit() {
        // After some failures SQLite has rolled back already; the first error is the one to tell.
        let _ = executor.execute(ROLLBACK, &[]);
        return Err(error);
    }
    operation.map_or(Ok(()), |operation| executor.reach(CrashPoint::AfterCommit(operation)))
}

impl Queue {
    /// Runs `body` in a write transaction. `body` must reject bad input before its first write,
    /// because [`Queue::together`] does not roll back for bad input.
    pub(crate) fn write<T>(
        &mut self,
        operation: Operation,
        body: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        self.transact(Some(operation), body)
    }

    pub(crate) fn read<T>(
        &mut self,
        body: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        self.transact(None, body)
    }

    fn transact<T>(
        &mut self,
        operation: Option<Operation>,
        body: impl FnOnce(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<T> {
        let (mut body, mut outcome) = (Some(body), None);
        // Erasing the types here leaves one copy of the code below, not one for each operation.
        self.transact_erased(operation, &mut |tx| {
            outcome = body.take().map(|body| body(tx)).transpose()?;
            Ok(())
        })?;
        Ok(outcome.expect("a transaction that committed has run its body"))
    }

    fn transact_erased(
        &mut self,
        operation: Option<Operation>,
        body: &mut dyn FnMut(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<()> {
        let asked = self.next_tick.take();
        let writes = operation.is_some() || asked.is_some();
        self.check_files(writes)?;
        let settings = self.settings.as_mut().expect("checking the files loads the settings");
        let mut timed = |executor: &mut dyn Executor| {
            // The clock is read under the lock, so time follows the order of the commits.
            let (stored, revision) = Reading::load(executor)?;
            format::keep_up(settings, &mut self.revision, revision, executor)?;
            let latest = self.wall_time.or_newer(stored);
            let reading = latest.advance(settings.clock, asked, &self.system_clock)?;
            if settings.clock == Clock::Wall {
                self.wall_time = LocalReading { stored, latest: reading };
            }
            let time_matters = settings.clock == Clock::Logical || reading.skew != stored.skew;
            let Reading { tick: now, skew, .. } = reading;
            let mut tx = Transaction { executor, settings, now, skew, time_matters };
            body(&mut tx)?;
            if writes && tx.time_matters && reading != stored {
                reading.store(executor)?;
            }
            Ok(())
        };
        match &self.commit {
            Commit::Own => atomically(
                &mut *self.executor,
                if writes { BEGIN } else { BEGIN_READ },
                operation,
                timed,
            ),
            Commit::Shared => timed(&mut *self.executor).inspect_err(|error| {
                if !error.code.is_bad_input() {
                    self.commit = Commit::Spoiled(error.clone());
                }
            }),
            Commit::Spoiled(error) => Err(error.clone()),
        }
    }

    /// Runs several operations under one commit, which is much faster than a commit for each.
    ///
    /// Their outcomes are only provisional until this returns `Ok`: act on them afterwards.
    /// Other writers wait meanwhile, so do no slow work inside. Bad input to one operation does
    /// not affect the others.
    ///
    /// A worker saves one commit in two by resolving a task and claiming the next together:
    ///
    /// ```
    /// # use spillgate::{Claim, NewTask, Queue, Resolution, Resolved, Settings, Terms};
    /// # let mut queue = Queue::in_memory();
    /// # queue.init(&Settings::default())?;
    /// # let _ = queue.admit(&NewTask::new("welcome-ada", "shop", "Hello, Ada"))?;
    /// let mut next = queue.claim(Terms::default())?;
    /// while let Claim::Claimed(task) = next {
    ///     let resolved;
    ///     (resolved, next) = queue.together(|queue| {
    ///         let resolved = queue.resolve(&task.token, Resolution::Done(None))?;
    ///         Ok((resolved, queue.claim(Terms::default())?))
    ///     })?;
    ///     assert_eq!(resolved, Resolved::Done);
    /// }
    /// # Ok::<(), spillgate::Error>(())
    /// ```
    ///
    /// If `operations` returns an error or the storage fails, none of them happened.
    pub fn together<T>(&mut self, operations: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !matches!(self.commit, Commit::Own) {
            return Err(Error::invalid("`together` cannot be nested"));
        }
        self.check_files(true)?;
        self.executor.execute(BEGIN, &[])?;
        self.commit = Commit::Shared;
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| operations(self)));
        let commit = std::mem::replace(&mut self.commit, Commit::Own);
        let mut outcome = unless_panicked(&mut *self.executor, outcome);
        if let Commit::Spoiled(error) = commit {
            outcome = Err(error);
        }
        finish(&mut *self.executor, None, outcome.as_ref().err())?;
        outcome
    }
}
