//! Faults for the simulated disk: an access that fails, or a power cut partway through a write.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use oorandom::Rand32;
use rsqlite_vfs::{VfsError, VfsErrorCode, VfsResult};
use rusqlite::Connection;

use super::{Change, Disk, FILES, File, Handle, lock};
use crate::queue::store::files::rewrite_wal;
use crate::{Queue, Result};

const SECTOR_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// A write or a truncation.
    Write,
    Sync,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiskError {
    Full,
    Io,
    ReadOnly,
}

/// What a power cut does to the writes since each file's last sync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// No write reaches the disk.
    Dropped,
    /// The writes reach the disk in order, and stop partway through one.
    Torn,
    /// Some sectors of the writes reach the disk, in any order.
    Reordered,
}

type Hook = Box<dyn FnMut(Access) -> Option<DiskError>>;

thread_local! {
    static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
}

/// Runs `work`, and asks `hook` before each access that this thread makes to a simulated disk.
/// The hook may copy a disk, but must run no SQL.
pub fn intercept<T>(
    hook: impl FnMut(Access) -> Option<DiskError> + 'static,
    work: impl FnOnce() -> T,
) -> T {
    let outer = HOOK.replace(Some(Box::new(hook)));
    let outcome = work();
    HOOK.set(outer);
    outcome
}

pub(crate) fn permit(access: Access) -> VfsResult<()> {
    let code = match (HOOK.with_borrow_mut(|hook| hook.as_mut()?(access)), access) {
        (None, _) => return Ok(()),
        (Some(DiskError::Full), _) => VfsErrorCode::Full,
        (Some(DiskError::ReadOnly), _) => VfsErrorCode::ReadOnly,
        (Some(DiskError::Io), Access::Read) => VfsErrorCode::IoRead,
        (Some(DiskError::Io), Access::Write) => VfsErrorCode::IoWrite,
        (Some(DiskError::Io), Access::Sync) => VfsErrorCode::IoSync,
    };
    Err(VfsError::new(code, "a simulated fault".into()))
}

/// Returns the queue's own connection, since a simulated disk allows only one.
pub fn connection(queue: &mut Queue) -> &mut Connection {
    queue.executor()
}

impl Disk {
    /// Creates a disk that holds `database`, fully synced.
    pub fn holding(database: &[u8]) -> Self {
        let (disk, bytes) = (Self::default(), database.to_vec());
        let file = File { written: bytes.clone(), synced: bytes, unsynced: Vec::new() };
        lock(&FILES).insert(disk.name.clone(), Handle(Arc::new(Mutex::new(file))));
        disk
    }

    /// Opens a plain queue on this disk, without the lab's executor. A WAL that a crash left behind
    /// is rewritten first, as it is for a real file.
    pub fn queue(&self) -> Result<Queue> {
        let wal = lock(&FILES).get(&format!("{}-wal", self.name)).cloned();
        let has_frames = wal.is_some_and(|wal| !lock(&wal.0).written.is_empty());
        let connection = self.connect()?;
        let application_id =
            || connection.pragma_query_value(None, "application_id", |id| id.get(0));
        if has_frames && application_id().is_ok_and(|id: i32| id != 0) {
            rewrite_wal(&connection)?;
        }
        Ok(Queue::over(connection))
    }

    /// Returns a copy of the disk after a power cut that did random damage of the given kind.
    pub fn after_power_cut_with(&self, damage: Damage, random: &mut Rand32) -> Self {
        self.copy(|file| {
            let mut bytes = file.synced.clone();
            damage.arrivals(&file.unsynced, random).iter().for_each(|part| part.apply(&mut bytes));
            File { written: bytes.clone(), synced: bytes, unsynced: Vec::new() }
        })
    }
}

impl Damage {
    fn arrivals(self, unsynced: &[Change], random: &mut Rand32) -> Vec<Change> {
        let mut below = |bound: usize| random.rand_range(0..bound as u32) as usize;
        match self {
            Self::Torn if !unsynced.is_empty() => {
                let mut arrived = unsynced[..=below(unsynced.len())].to_vec();
                if let Some(Change::Write { bytes, .. }) = arrived.last_mut() {
                    bytes.truncate(below(bytes.len() + 1));
                }
                arrived
            }
            Self::Reordered => {
                // Lose from 1 sector in 2 to 1 in 64. A small loss is harder for recovery to see.
                let odds = 2 << below(6);
                let sectors = unsynced.iter().flat_map(sectors);
                let mut arrived: Vec<_> = sectors.filter(|_| below(odds) != 0).collect();
                (1..arrived.len()).for_each(|place| arrived.swap(place, below(place + 1)));
                arrived
            }
            _ => Vec::new(),
        }
    }
}

fn sectors(change: &Change) -> Vec<Change> {
    let Change::Write { at, bytes } = change else { return vec![change.clone()] };
    let (head, rest) = bytes.split_at(bytes.len().min(SECTOR_BYTES - at % SECTOR_BYTES));
    let mut end = *at;
    let piece = |bytes: &[u8]| {
        end += bytes.len();
        Change::Write { at: end - bytes.len(), bytes: bytes.to_vec() }
    };
    [head].into_iter().chain(rest.chunks(SECTOR_BYTES)).map(piece).collect()
}
