//! What to do with a WAL that a dead process left behind, before SQLite plays it back.
//!
//! SQLite trusts any WAL that has the right name, and any commit that it can read there. Both can
//! be wrong. The database may have been replaced by a backup since the crash. And the last commit
//! may be only in the system's cache, if its process died before the sync or the sync failed.

use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode as Sqlite, OpenFlags};

use super::files::{beside, rewrite_wal};
use super::format::{APPLICATION_ID, FORMAT_VERSION};
use super::lock::wait_for_lock;
use crate::queue::read::INVARIANTS;
use crate::{Error, Result};

/// The byte of a database's header that is 2 in WAL mode, and 1 outside it.
const WRITE_VERSION_OFFSET: u64 = 18;

/// Checks and rewrites a leftover WAL. It does nothing if a running process has the queue open.
pub(crate) fn recover(database: &Path) -> Result<()> {
    let wal = beside(database, "-wal");
    let has_frames = || wal.metadata().is_ok_and(|file| file.len() > 0);
    let Some(Ok(turn)) = has_frames().then(|| File::open(&wal)) else { return Ok(()) };
    // Processes that open the queue take turns here, so none reads a WAL that another is checking.
    let since = Instant::now();
    while let Err(std::fs::TryLockError::WouldBlock) = turn.try_lock() {
        if !wait_for_lock(since) {
            return Err(Error::busy());
        }
    }
    if has_frames() { check_and_rewrite(database, &wal) } else { Ok(()) }
}

fn check_and_rewrite(database: &Path, wal: &Path) -> Result<()> {
    // Closing any descriptor of a file drops this process's locks on it. So this one is opened
    // only when no other connection exists, and is declared first so that it is closed last.
    let header;
    let mut connection = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(Duration::ZERO)?;
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let is_ours = connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE").and_then(|()| {
        Ok(number("application_id")? == APPLICATION_ID && number("user_version")? <= FORMAT_VERSION)
    });
    // Most often the error is that a running process has the queue open. The caller's own
    // connection reports any other.
    let is_damage = |code| matches!(code, Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase));
    if is_ours.as_ref().is_err_and(|error| !is_damage(error.sqlite_error_code())) {
        return Ok(());
    }
    header = File::open(database).map_err(Error::storage)?;
    let mut write_version = [0];
    let is_export = header.read_exact_at(&mut write_version, WRITE_VERSION_OFFSET).is_ok()
        && write_version == [1];
    if is_export || changed_since(&header, wal) && !is_intact(&mut connection) {
        return Err(stray_wal(database));
    }
    // On a full disk this fails, and the queue can still be read.
    if is_ours == Ok(true) && rewrite_wal(&connection).is_ok() {
        connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    }
    Ok(())
}

/// Whether the database was written or moved after the WAL's last commit. That is rare after a
/// plain crash, so most recoveries skip the integrity check, which reads the whole file.
fn changed_since(database: &File, wal: &Path) -> bool {
    let (Ok(database), Ok(wal)) = (database.metadata(), wal.metadata()) else { return true };
    (database.ctime(), database.ctime_nsec()) >= (wal.mtime(), wal.mtime_nsec())
}

/// Checks SQLite's integrity and the invariants. A mix of two databases almost never passes both.
fn is_intact(connection: &mut Connection) -> bool {
    let verdict = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0));
    verdict.is_ok_and(|verdict: String| verdict == "ok")
        && !INVARIANTS.iter().any(|invariant| invariant.is_seen_broken(connection))
}

fn stray_wal(database: &Path) -> Error {
    let name = database.file_name().unwrap_or_default().display();
    Error::storage(format!(
        "{name}-wal was written for another database, and would damage this one. If {name} is a \
         restored copy, stop every process that used the old queue, and move {name}-wal and \
         {name}-shm away. Nothing was changed"
    ))
}
