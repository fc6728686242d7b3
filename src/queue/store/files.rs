//! The three files of an open queue: the database, its write-ahead log (WAL) and the WAL's index.
//!
//! SQLite goes on writing to a file that has been deleted, and lets the WAL grow without limit
//! when writers overlap. So each transaction first looks at the files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use web_time::Instant;

use super::executor::{Executor, Query, sql};
use super::lock::BusyHandler;
use crate::queue::init;
use crate::{Durability, Error, ErrorCode, Result};

/// The database is checked before every transaction, and its WAL at most this often.
const WAL_CHECK_GAP: Duration = Duration::from_millis(1);

sql! {
    unlisted:
    RESTART_WAL = "restart_wal", "Copy the WAL into the database while writers wait, so that it can start over.",
"PRAGMA wal_checkpoint(RESTART)";
}

/// `database` with `suffix` appended, which is how SQLite names its other files.
pub(crate) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The size above which a WAL restart is forced: about 1.5 times SQLite's own checkpoint size.
pub(crate) fn wal_limit_bytes(durability: Durability) -> u64 {
    match durability {
        Durability::Full => 6 << 20,
        Durability::Process => 24 << 20,
    }
}

/// Copies every commit of the WAL into the database, and starts a new WAL. Another sync would not
/// be enough: after a sync has failed, Linux no longer tries to write those bytes.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn rewrite_wal(connection: &rusqlite::Connection) -> Result<()> {
    use super::format::APPLICATION_ID;
    // The last statement changes nothing, but its commit syncs the new WAL.
    Ok(connection.execute_batch(&format!(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_checkpoint(TRUNCATE);
         PRAGMA application_id = {APPLICATION_ID}"
    ))?)
}

pub(crate) struct Files {
    database: PinnedFile,
    wal: PinnedFile,
    wal_index: PinnedFile,
    busy_handler: BusyHandler,
    /// When the WAL was last checked. Absent until the first write.
    wal_checked_at: Option<Instant>,
    /// After a reader has blocked a restart, the size of the WAL at which to try again.
    retry_at_bytes: u64,
}

impl Files {
    /// `database` must be free of symbolic links, so that it is the path that SQLite uses too.
    pub(crate) fn new(database: &Path, busy_handler: BusyHandler) -> Result<Self> {
        let [database, wal, wal_index] = ["", "-wal", "-shm"]
            .map(|suffix| PinnedFile { path: beside(database, suffix), identity: None });
        let mut files = Self {
            database,
            wal,
            wal_index,
            busy_handler,
            wal_checked_at: None,
            retry_at_bytes: 0,
        };
        files.before_reading()?;
        Ok(files)
    }

    /// Syncs what other processes have written to the WAL. One of them may have died between its
    /// write and its sync, and no reply may rest on such a commit.
    pub fn sync_wal(&self) -> Result<()> {
        let sync = || File::options().write(true).open(&self.wal.path)?.sync_data();
        // A handle that may not write the WAL cannot write the queue either.
        match self.wal.path.metadata().is_ok_and(|wal| wal.len() > 0).then(sync) {
            Some(Err(error)) if error.kind() != io::ErrorKind::PermissionDenied => {
                Err(Error::storage(format!("cannot sync {}: {error}", self.wal.path.display())))
            }
            _ => Ok(()),
        }
    }

    pub fn before_reading(&mut self) -> Result<()> {
        self.database.check().map(drop)
    }

    pub fn before_writing(
        &mut self,
        executor: &mut dyn Executor,
        durability: Durability,
    ) -> Result<()> {
        self.database.check()?;
        if self.wal_checked_at.is_none() {
            // An exported copy stays out of WAL mode until its first write: see `recovery`.
            init::use_wal(executor)?;
        }
        if self.wal_checked_at.is_some_and(|checked| checked.elapsed() < WAL_CHECK_GAP) {
            return Ok(());
        }
        self.check_wal(executor, durability)?;
        self.wal_checked_at = Some(Instant::now());
        Ok(())
    }

    fn check_wal(&mut self, executor: &mut dyn Executor, durability: Durability) -> Result<()> {
        self.wal_index.check()?;
        let (wal_bytes, limit) = (self.wal.check()?, wal_limit_bytes(durability));
        if wal_bytes <= limit {
            self.retry_at_bytes = 0;
        } else if wal_bytes >= self.retry_at_bytes {
            let restart = || executor.one(RESTART_WAL, &[], |row| row.get("busy"));
            let was_blocked: bool = self.busy_handler.briefly(restart)?;
            self.retry_at_bytes = if was_blocked { wal_bytes + limit / 4 } else { 0 };
        }
        Ok(())
    }
}

/// A path that must keep pointing to the file that was first seen there.
struct PinnedFile {
    path: PathBuf,
    identity: Option<Identity>,
}

/// A file's device and inode.
type Identity = (u64, u64);

impl PinnedFile {
    /// Fails if the file was deleted or replaced, and otherwise returns its size in bytes.
    fn check(&mut self) -> Result<u64> {
        let (identity, size) = match identity_and_size(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                let path = self.path.display();
                return Err(Error::storage(format!("cannot find {path}: {error}")));
            }
            found => found.ok().unzip(),
        };
        if self.identity.is_some() && identity != self.identity {
            let name = self.path.file_name().unwrap_or_default().display();
            let message = format!("{name} was deleted or replaced while in use: open it again");
            return Err(Error::new(ErrorCode::NoQueue, message));
        }
        self.identity = identity;
        Ok(size.unwrap_or(0))
    }
}

/// Reads a file's identity and size without its timestamps. After a request for those, as by
/// `Path::metadata`, Linux stores exact times on the next write, which makes its sync much slower.
#[cfg(target_os = "linux")]
fn identity_and_size(path: &Path) -> io::Result<(Identity, u64)> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
    let file = statx(CWD, path, AtFlags::empty(), StatxFlags::INO | StatxFlags::SIZE)?;
    Ok(((makedev(file.stx_dev_major, file.stx_dev_minor), file.stx_ino), file.stx_size))
}

#[cfg(all(unix, not(target_os = "linux")))]
fn identity_and_size(path: &Path) -> io::Result<(Identity, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|file| ((file.dev(), file.ino()), file.len()))
}

/// Windows does not let an open database be deleted or replaced.
#[cfg(not(unix))]
fn identity_and_size(path: &Path) -> io::Result<(Identity, u64)> {
    path.metadata().map(|file| ((0, 0), file.len()))
}
