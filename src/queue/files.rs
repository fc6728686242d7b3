//! The three files of an open queue: the database, its write-ahead log (WAL) and the WAL's index.
//!
//! SQLite goes on writing to a file that has been deleted, and lets the WAL grow without limit
//! when writers overlap. So each transaction first looks at the files.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::executor::{Executor, Query, sql};
use super::lock::BusyHandler;
use super::{Durability, Error, ErrorCode, Result, init};

sql! {
    RESTART_WAL = "restart_wal", "Copy the WAL into the database while writers wait, so that it can start over.",
"PRAGMA wal_checkpoint(RESTART)";
}

/// `database` with `suffix` appended, which is how SQLite names its other files.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The size above which the WAL is made to start over. It is half as much again as the size at
/// which SQLite tries that by itself.
pub(super) fn wal_limit_bytes(durability: Durability) -> u64 {
    match durability {
        Durability::Full => 6 << 20,
        Durability::Process => 24 << 20,
    }
}

/// Copies every commit of the WAL into the database, and starts a new WAL. Another sync would not
/// be enough: after a sync has failed, Linux no longer tries to write those bytes.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn rewrite_wal(connection: &rusqlite::Connection) -> Result<()> {
    use super::recognise::APPLICATION_ID;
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
    has_written: bool,
    /// After a reader has blocked a restart, the size of the WAL at which to try again.
    retry_at_bytes: u64,
}

impl Files {
    /// `database` has no symbolic link in it, so it is the name that SQLite uses too.
    pub(super) fn new(database: &Path, busy_handler: BusyHandler) -> Result<Self> {
        let [database, wal, wal_index] = ["", "-wal", "-shm"]
            .map(|suffix| PinnedFile { path: beside(database, suffix), identity: None });
        let mut files =
            Self { database, wal, wal_index, busy_handler, has_written: false, retry_at_bytes: 0 };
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
        if !self.has_written {
            // An exported copy stays out of WAL mode until its first write: see `recovery`.
            init::use_wal(executor)?;
            self.has_written = true;
        }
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

/// A name that must go on naming the file that it named when it was first seen.
struct PinnedFile {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl PinnedFile {
    /// Returns the file's size in bytes.
    fn check(&mut self) -> Result<u64> {
        let found = match self.path.metadata() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(Error::storage(format!(
                    "cannot find {}: {error}",
                    self.path.display()
                )));
            }
            found => found.ok(),
        };
        let identity = found.as_ref().map(identity);
        if self.identity.is_some() && identity != self.identity {
            let name = self.path.file_name().unwrap_or_default().display();
            let message = format!("{name} was deleted or replaced while in use: open it again");
            return Err(Error::new(ErrorCode::NoQueue, message));
        }
        self.identity = identity;
        Ok(found.map_or(0, |file| file.len()))
    }
}

/// The file's device and inode.
#[cfg(unix)]
fn identity(file: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Windows does not let an open database be deleted or replaced.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> (u64, u64) {
    (0, 0)
}
