//! The durable core. Each operation lives in one file, next to the SQL that it runs.

#![forbid(unsafe_code)]

mod admit;
#[cfg(all(feature = "cli", not(target_family = "wasm")))]
pub(crate) mod batch;
mod cancel;
mod capacity;
mod checkpoint;
mod claim;
mod configure;
#[cfg(all(test, not(target_family = "wasm")))]
mod cost_tests;
mod decide;
mod end_attempt;
mod error;
mod expiry;
mod fail;
mod heartbeat;
mod history;
mod init;
pub(crate) mod input;
pub mod ledger;
mod policy;
mod purge;
pub mod read;
mod reconcile;
mod redrive;
mod resolve;
mod settings;
pub(crate) mod store;
mod task;
pub(crate) mod text;

pub use admit::{Admission, NewTask, Part};
pub use cancel::{Cancel, CancelUnstarted};
pub use capacity::{Limit, Shortage, Usage};
pub use checkpoint::{Checkpoint, MAX_CHECKPOINT_BYTES, MAX_CHECKPOINTS};
pub use claim::{Claim, ClaimedTask, Terms};
pub use configure::Configure;
pub use decide::{ErrorClass, LONGEST_WAIT};
pub use error::{Error, ErrorCode, Result};
pub use fail::{RetryDecision, Setback};
pub use heartbeat::Heartbeat;
pub use history::{Evidence, KeepEvidence};
pub use init::Init;
pub use input::{MAX_INTEGER, MAX_NAME_BYTES, MAX_PAYLOAD_LIMIT};
pub use policy::Policy;
pub use purge::{Purge, Purgeable, Purged};
pub use reconcile::{Finding, Reconciled};
pub use redrive::{Redrive, RedriveAll};
pub use resolve::{Resolution, Resolved};
pub use settings::{Breaker, Clock, Durability, Limits, Order, Preset, Settings};
use store::executor::OwnedExecutor;
pub use store::format::FORMAT_VERSION;
#[cfg(not(target_family = "wasm"))]
pub use store::group_commit::SharedQueue;
use store::{clock, files, transaction};
pub use task::{Reason, Stale, State, Token};

/// A handle on one queue. Any number of handles, in any number of processes, can share a file.
///
/// Every change is one `BEGIN IMMEDIATE` transaction, and its method returns after the commit.
/// Times are *ticks*: milliseconds on the wall clock, or plain counts on the logical clock.
///
/// A refusal is a normal outcome. Any method can return an [`Error`] on bad input, such as a bad
/// name or a text over `max_payload`, or on a storage failure.
pub struct Queue {
    executor: Box<dyn OwnedExecutor>,
    /// The files on disk. Absent for a queue in memory.
    files: Option<files::Files>,
    /// The cached settings, read on first use and again when `revision` differs from the file's.
    settings: Option<Settings>,
    revision: u64,
    system_clock: Box<dyn Fn() -> u64 + Send>,
    next_tick: Option<u64>,
    wall_time: clock::LocalReading,
    commit: transaction::Commit,
}

impl Queue {
    pub(crate) fn over(executor: impl OwnedExecutor) -> Self {
        Self {
            executor: Box::new(executor),
            files: None,
            settings: None,
            revision: 0,
            system_clock: Box::new(clock::system_millis),
            next_tick: None,
            wall_time: clock::LocalReading::default(),
            commit: transaction::Commit::Own,
        }
    }

    /// Sets the logical time of the next operation: `queue.at(5).claim(…)`.
    ///
    /// That operation moves the clock even if it is refused. It fails if `tick` is in the past
    /// or the queue runs on the wall clock.
    pub fn at(&mut self, tick: u64) -> &mut Self {
        self.next_tick = Some(tick);
        self
    }

    /// Returns the current tick of queue time, which leases and deadlines are measured in.
    pub fn now(&mut self) -> Result<u64> {
        self.read(|tx| Ok(tx.now))
    }

    /// Replaces the system clock (milliseconds since 1970), so that tests can make it jump.
    pub fn set_system_clock(&mut self, millis: impl Fn() -> u64 + Send + 'static) {
        self.system_clock = Box::new(millis);
    }
}

#[cfg(any(feature = "lab", test))]
impl Queue {
    /// The executor that this handle was built over. It panics if that was not an `E`.
    pub(crate) fn executor<E: OwnedExecutor>(&mut self) -> &mut E {
        let executor: &mut dyn std::any::Any = &mut *self.executor;
        executor.downcast_mut().expect("the caller built this queue, and knows its executor")
    }
}

/// Finds a statement that a command can run, by its name.
#[cfg(feature = "lab")]
pub(crate) fn statement(name: &str) -> Option<store::executor::Statement<'static>> {
    let modules = [
        admit::STATEMENTS,
        end_attempt::STATEMENTS,
        cancel::STATEMENTS,
        capacity::STATEMENTS,
        checkpoint::STATEMENTS,
        claim::STATEMENTS,
        clock::STATEMENTS,
        configure::STATEMENTS,
        heartbeat::STATEMENTS,
        history::STATEMENTS,
        init::STATEMENTS,
        read::inspect::STATEMENTS,
        purge::STATEMENTS,
        store::format::STATEMENTS,
        reconcile::STATEMENTS,
        redrive::STATEMENTS,
        resolve::STATEMENTS,
        read::snapshot::STATEMENTS,
        read::stats::STATEMENTS,
        task::STATEMENTS,
        expiry::STATEMENTS,
        transaction::STATEMENTS,
    ];
    modules
        .iter()
        .chain(ledger::STATEMENTS)
        .copied()
        .flatten()
        .find(|statement| statement.name == name)
        .copied()
}
