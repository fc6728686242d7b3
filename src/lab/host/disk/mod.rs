//! A simulated disk: an SQLite VFS in memory that tracks which written bytes have been synced.
//!
//! After a crash, SQLite opens what is left, and its own recovery decides which transactions were
//! committed.

#[cfg(not(target_family = "wasm"))]
pub mod faults;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use rsqlite_vfs::{
    AccessMode, DeviceCharacteristics, LockLevel, OpenOptions, OpenRequest, OpenedFile, OsCallback,
    SQLiteIoMethods, SQLiteVfs, SyncOptions, VfsFile, VfsResult, VfsStore,
};
use rusqlite::{Connection, OpenFlags};

use crate::Result;
use crate::queue::store::open::with_statement_cache;

/// What SQLite appends to a database's name for each of its files.
const SUFFIXES: [&str; 3] = ["", "-wal", "-journal"];

/// The files of all disks. They share one map, since a VFS finds a file only by its name.
static FILES: Mutex<BTreeMap<String, Handle>> = Mutex::new(BTreeMap::new());

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Registers the VFS on first use, and returns its name.
fn vfs() -> &'static str {
    const NAME: &str = "spillgate-simulated-disk";
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        // SAFETY: `Vfs` keeps the default layout and callbacks, all its state is behind
        // mutexes, and `Once` serialises the registration. It is never unregistered.
        let registration = unsafe { rsqlite_vfs::register_vfs::<Vfs, Vfs>(NAME, (), false) };
        registration.expect("nothing else uses this VFS name").into_raw();
    });
    NAME
}

/// One database and its WAL. A clone keeps every written byte, as a process crash does.
pub struct Disk {
    name: String,
}

impl Default for Disk {
    fn default() -> Self {
        static DISKS: AtomicU64 = AtomicU64::new(0);
        Self { name: format!("disk{}", DISKS.fetch_add(1, Ordering::Relaxed)) }
    }
}

impl Clone for Disk {
    fn clone(&self) -> Self {
        self.copy(File::clone)
    }
}

impl Disk {
    /// Opens a connection. Only one connection at a time may use a disk.
    pub fn connect(&self) -> Result<Connection> {
        let connection =
            Connection::open_with_flags_and_vfs(&self.name, OpenFlags::default(), vfs())?;
        // In exclusive mode, SQLite keeps the WAL index on the heap and needs no shared memory.
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        Ok(with_statement_cache(connection))
    }

    /// Returns a copy of the disk after a power cut, with only the synced bytes.
    pub fn after_power_cut(&self) -> Self {
        self.copy(|file| File {
            written: file.synced.clone(),
            synced: file.synced.clone(),
            unsynced: Vec::new(),
        })
    }

    /// Syncs every file, as the operating system would after some idle time.
    pub fn settle(&self) {
        for suffix in SUFFIXES {
            lock(&FILES).get(&format!("{}{suffix}", self.name)).inspect(|file| file.settle());
        }
    }

    fn copy(&self, mut survivor: impl FnMut(&File) -> File) -> Self {
        let copy = Self::default();
        let mut files = lock(&FILES);
        for suffix in SUFFIXES {
            if let Some(Handle(file)) = files.get(&format!("{}{suffix}", self.name)) {
                let file = Handle(Arc::new(Mutex::new(survivor(&lock(file)))));
                files.insert(format!("{}{suffix}", copy.name), file);
            }
        }
        copy
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        for suffix in SUFFIXES {
            lock(&FILES).remove(&format!("{}{suffix}", self.name));
        }
    }
}

#[derive(Clone, Default)]
struct File {
    written: Vec<u8>,
    synced: Vec<u8>,
    /// What the next sync will store.
    unsynced: Vec<Change>,
}

#[derive(Clone)]
enum Change {
    Write { at: usize, bytes: Vec<u8> },
    Truncate { length: usize },
}

impl Change {
    fn apply(&self, file: &mut Vec<u8>) {
        match self {
            Self::Write { at, bytes } => {
                // Zero only the gap: in a build optimised for size, `resize` is slow.
                file.resize(file.len().max(*at), 0);
                let (over, beyond) = bytes.split_at(bytes.len().min(file.len() - at));
                file[*at..][..over.len()].copy_from_slice(over);
                file.extend_from_slice(beyond);
            }
            Self::Truncate { length } => file.truncate(*length),
        }
    }
}

#[derive(Clone, Default)]
struct Handle(Arc<Mutex<File>>);

impl Handle {
    fn settle(&self) {
        let File { synced, unsynced, .. } = &mut *lock(&self.0);
        unsynced.drain(..).for_each(|change| change.apply(synced));
    }

    fn change(&self, change: Change) -> VfsResult<()> {
        #[cfg(not(target_family = "wasm"))]
        faults::permit(faults::Access::Write)?;
        let mut file = lock(&self.0);
        change.apply(&mut file.written);
        file.unsynced.push(change);
        Ok(())
    }
}

impl VfsFile for Handle {
    fn read(&mut self, buffer: &mut [u8], offset: u64) -> VfsResult<usize> {
        #[cfg(not(target_family = "wasm"))]
        faults::permit(faults::Access::Read)?;
        let file = lock(&self.0);
        let rest = file.written.get(offset as usize..).unwrap_or_default();
        let length = rest.len().min(buffer.len());
        buffer[..length].copy_from_slice(&rest[..length]);
        Ok(length)
    }

    fn write(&mut self, bytes: &[u8], offset: u64) -> VfsResult<()> {
        self.change(Change::Write { at: offset as usize, bytes: bytes.to_vec() })
    }

    fn truncate(&mut self, length: u64) -> VfsResult<()> {
        self.change(Change::Truncate { length: length as usize })
    }

    fn sync(&mut self, _: SyncOptions) -> VfsResult<()> {
        #[cfg(not(target_family = "wasm"))]
        if let Err(error) = faults::permit(faults::Access::Sync) {
            // As on Linux, the writes can still be read, but no later sync stores them.
            lock(&self.0).unsynced.retain(|change| matches!(change, Change::Truncate { .. }));
            return Err(error);
        }
        self.settle();
        Ok(())
    }

    /// SQLite assumes this of real files too. Without it, each commit is padded to a whole sector.
    fn device_characteristics(&self) -> DeviceCharacteristics {
        DeviceCharacteristics::POWERSAFE_OVERWRITE
    }

    fn size(&self) -> VfsResult<u64> {
        Ok(lock(&self.0).written.len() as u64)
    }

    fn lock(&mut self, _: LockLevel) -> VfsResult<()> {
        Ok(())
    }

    fn unlock(&mut self, _: LockLevel) -> VfsResult<()> {
        Ok(())
    }

    fn check_reserved_lock(&self) -> VfsResult<bool> {
        Ok(false)
    }
}

struct Vfs;

impl VfsStore for Vfs {
    type File = Handle;
    type AppData = ();

    fn open_file(_: &(), request: OpenRequest<'_>) -> VfsResult<OpenedFile<Handle>> {
        let file = match request.filename {
            Some(name) => lock(&FILES).entry(name.path().into()).or_default().clone(),
            None => Handle::default(),
        };
        Ok(OpenedFile { file, access: request.options.access() })
    }

    fn close_file(_: &(), _: Option<&str>, _: Handle, _: OpenOptions) -> VfsResult<()> {
        Ok(())
    }

    fn access(_: &(), name: &str, _: AccessMode) -> VfsResult<bool> {
        Ok(lock(&FILES).contains_key(name))
    }

    fn full_pathname(_: &(), name: &str) -> VfsResult<String> {
        Ok(name.into())
    }

    fn delete_file(_: &(), name: &str, _: bool) -> VfsResult<()> {
        lock(&FILES).remove(name);
        Ok(())
    }
}

impl SQLiteIoMethods for Vfs {
    type Store = Self;
}

impl SQLiteVfs<Self> for Vfs {
    type Os = Self;

    fn os(_: &()) -> &Self {
        &Self
    }
}

/// The VFS has no clock or randomness, so that every run is repeatable.
impl OsCallback for Vfs {
    fn sleep(&self, _: Duration) {}

    fn random(&self, _: &mut [u8]) -> usize {
        0
    }

    fn epoch_timestamp_in_ms(&self) -> VfsResult<i64> {
        Ok(0)
    }
}
