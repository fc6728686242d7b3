//! How much memory the npm package's queues hold, and how much they may hold.
//!
//! All queues share one WebAssembly memory of at most 4 GiB, and a failed allocation aborts. The
//! ceilings leave the rest of that memory for one large command and its reply.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::command::Command;
use crate::{Error, ErrorCode, Queue, Result};

const FOR_NEW_WORK: Ceiling = Ceiling { mebibytes: 1024 };
/// The ceiling for results, which is higher so that the tasks of a full queue can still finish.
const FOR_RESULTS: Ceiling = Ceiling { mebibytes: 1280 };

/// What a queue holds besides its pages: its connection and its compiled statements.
const OVERHEAD_BYTES: u64 = 512 << 10;
/// Measuring costs SQL statements, so a queue is measured only after this many bytes of commands.
const BYTES_BETWEEN_MEASUREMENTS: usize = 16 << 10;

/// The sum of all footprints.
static TOTAL_BYTES: AtomicU64 = AtomicU64::new(0);

/// A total for all queues, above which a command may store nothing more.
#[derive(Clone, Copy)]
pub struct Ceiling {
    mebibytes: u64,
}

/// The ceiling that applies to `command`, or `None` if it stores none of the caller's text.
pub fn ceiling(command: &Command) -> Option<Ceiling> {
    match command {
        Command::Admit { .. } | Command::Fund { .. } => Some(FOR_NEW_WORK),
        Command::Checkpoint { .. }
        | Command::KeepEvidence { .. }
        | Command::Reserve { .. }
        | Command::Settle { .. }
        | Command::Fail { error: Some(_), .. }
        | Command::Resolve { result: Some(_), .. }
        | Command::Reconcile { result: Some(_), .. } => Some(FOR_RESULTS),
        Command::Fail { error: None, .. }
        | Command::Resolve { result: None, .. }
        | Command::Reconcile { result: None, .. }
        | Command::Init(_)
        | Command::Claim { .. }
        | Command::CancelUnstarted { .. }
        | Command::Redrive { .. }
        | Command::RedriveAll { .. }
        | Command::RedriveFailed {}
        | Command::Heartbeat { .. }
        | Command::Defer { .. }
        | Command::Cancel { .. }
        | Command::Dispatch { .. }
        | Command::Release { .. }
        | Command::CorrectEstimates { .. }
        | Command::Balance { .. }
        | Command::Inspect { .. }
        | Command::List { .. }
        | Command::Calls { .. }
        | Command::Stats {}
        | Command::Snapshot {}
        | Command::Audit {}
        | Command::Purge {}
        | Command::Configure(_) => None,
    }
}

impl Ceiling {
    /// Whether a command of this many bytes could take the total past the ceiling.
    pub fn is_near(self, bytes: usize) -> bool {
        TOTAL_BYTES.load(Relaxed) + bytes as u64 > self.mebibytes << 20
    }

    pub fn check(self, total_bytes: u64) -> Result<()> {
        if total_bytes <= self.mebibytes << 20 {
            return Ok(());
        }
        let message = format!(
            "the queues in memory would hold over {} MiB: finish and purge tasks, or close a queue",
            self.mebibytes
        );
        Err(Error::new(ErrorCode::Storage, message))
    }
}

/// One queue's share of the total. It counts until it is dropped.
pub struct Footprint {
    /// The size of the queue's pages. Free pages count, because no other queue can use them.
    page_bytes: u64,
    unmeasured_bytes: usize,
}

impl Footprint {
    pub fn of_new_queue() -> Result<Self> {
        FOR_NEW_WORK.check(TOTAL_BYTES.load(Relaxed) + OVERHEAD_BYTES)?;
        TOTAL_BYTES.fetch_add(OVERHEAD_BYTES, Relaxed);
        Ok(Self { page_bytes: 0, unmeasured_bytes: 0 })
    }

    /// Call this after each command, with the command's length.
    pub fn update(&mut self, queue: &mut Queue, command_bytes: usize) -> Result<()> {
        self.unmeasured_bytes += command_bytes;
        if self.unmeasured_bytes >= BYTES_BETWEEN_MEASUREMENTS {
            let page_bytes = pragma(queue, "page_count")? * pragma(queue, "page_size")?;
            TOTAL_BYTES.store(self.of_the_rest() + page_bytes, Relaxed);
            (self.page_bytes, self.unmeasured_bytes) = (page_bytes, 0);
        }
        Ok(())
    }

    /// The total without this queue's pages.
    pub fn of_the_rest(&self) -> u64 {
        TOTAL_BYTES.load(Relaxed) - self.page_bytes
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        TOTAL_BYTES.fetch_sub(OVERHEAD_BYTES + self.page_bytes, Relaxed);
    }
}

/// The size of the pages that hold data. A purge lowers it.
pub fn bytes_in_use(queue: &mut Queue) -> Result<u64> {
    let pages = pragma(queue, "page_count")? - pragma(queue, "freelist_count")?;
    Ok(pages * pragma(queue, "page_size")?)
}

fn pragma(queue: &mut Queue, name: &str) -> Result<u64> {
    Ok(queue.executor::<rusqlite::Connection>().query_row(
        &format!("PRAGMA {name}"),
        [],
        |row| row.get(0),
    )?)
}
