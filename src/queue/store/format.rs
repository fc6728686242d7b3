//! Recognising a queue, and following its settings.

use super::clock::Reading;
use super::executor::{Executor, Query, Statement, sql};
use super::files::wal_limit_bytes;
use super::transaction::Commit;
use crate::{Durability, Error, ErrorCode, Queue, Result, Settings};

/// The version of the file format, kept in SQLite's `user_version`.
pub const FORMAT_VERSION: i32 = 2;
/// "SPLG", kept in SQLite's `application_id`.
pub(crate) const APPLICATION_ID: i32 = 0x5350_4C47;

sql! {
    IDENTIFY = "identify", "Whose file is this?",
"SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
FROM pragma_application_id, pragma_user_version";
    READ_SETTINGS = "read_settings", "What are the queue's settings?", "SELECT document FROM settings";
    SYNC_EACH_COMMIT = "sync_each_commit", "A commit waits for the disk.", "PRAGMA synchronous = FULL";
    SYNC_AT_CHECKPOINTS = "sync_at_checkpoints", "A commit does not wait for the disk.", "PRAGMA synchronous = NORMAL";
    REALLY_SYNC = "really_sync", "On macOS a plain sync stops at the drive's cache.", "PRAGMA fullfsync = ON";
    SHORT_LOG = "short_log", "A sync costs twice as much while the log grows, so stop at 4 MB.", "PRAGMA wal_autocheckpoint = 4000";
    LONG_LOG = "long_log", "Only a checkpoint syncs, so have one every 16 MB.", "PRAGMA wal_autocheckpoint = 16000";
}

impl Queue {
    /// Returns the current settings, including changes made through other handles.
    pub fn settings(&mut self) -> Result<&Settings> {
        self.check_files(false)?;
        let settings = self.settings.as_mut().expect("checking the files loads the settings");
        let (_, revision) = Reading::load(&mut *self.executor)?;
        keep_up(settings, &mut self.revision, revision, &mut *self.executor)?;
        Ok(settings)
    }

    /// The settings as this handle last read them. The first call also sets up the connection.
    pub(crate) fn settings_last_seen(&mut self) -> Result<&Settings> {
        match &mut self.settings {
            Some(settings) => Ok(settings),
            unread => {
                let settings = read_settings(&mut *self.executor)?.ok_or_else(|| {
                    let message = "there is no queue here yet: create it with init";
                    Error::new(ErrorCode::NoQueue, message)
                })?;
                configure_connection(&mut *self.executor, settings.durability)?;
                if let (Some(files), Durability::Full) = (&self.files, settings.durability) {
                    files.sync_wal()?;
                }
                Ok(unread.insert(settings))
            }
        }
    }

    /// Prepares for a transaction. Inside a shared commit that has been done already.
    pub(crate) fn check_files(&mut self, writes: bool) -> Result<()> {
        let durability = self.settings_last_seen()?.durability;
        match (&mut self.files, &self.commit) {
            (Some(files), Commit::Own) if writes => {
                files.before_writing(&mut *self.executor, durability)
            }
            (Some(files), Commit::Own) => files.before_reading(),
            _ => Ok(()),
        }
    }
}

/// Reads the settings again if they have changed since the revision that was `seen`.
pub(crate) fn keep_up(
    settings: &mut Settings,
    seen: &mut u64,
    revision: u64,
    executor: &mut dyn Executor,
) -> Result<()> {
    if *seen != revision {
        (*settings, *seen) = (read_document(executor, READ_SETTINGS)?, revision);
    }
    Ok(())
}

pub(crate) fn read_document(executor: &mut dyn Executor, which: Statement<'_>) -> Result<Settings> {
    let document: String = executor.one(which, &[], |row| row.get(0))?;
    serde_json::from_str(&document).map_err(|error| {
        Error::new(ErrorCode::Storage, format!("the queue's settings are damaged: {error}"))
    })
}

/// Reads the settings, or `None` from an empty database. An older format is upgraded first.
pub(crate) fn read_settings(executor: &mut dyn Executor) -> Result<Option<Settings>> {
    match executor.one(IDENTIFY, &[], |row| <(i32, i32, u64)>::try_from(row))? {
        (0, 0, 0) => Ok(None),
        (APPLICATION_ID, FORMAT_VERSION, _) => read_document(executor, READ_SETTINGS).map(Some),
        // The browser has no files from earlier releases.
        #[cfg(not(target_family = "wasm"))]
        (APPLICATION_ID, 1, _) => {
            super::upgrade::from_format_1(executor).and_then(|()| read_settings(executor))
        }
        (APPLICATION_ID, version, _) if version > FORMAT_VERSION => Err(Error::new(
            ErrorCode::NewerFormat,
            format!(
                "the queue has the newer format version {version}, and this release reads {FORMAT_VERSION}: upgrade Spillgate"
            ),
        )),
        _ => Err(Error::new(
            ErrorCode::ForeignFile,
            "the file is not a Spillgate queue: it is another program's SQLite database",
        )),
    }
}

pub(crate) fn configure_connection(
    executor: &mut dyn Executor,
    durability: Durability,
) -> Result<()> {
    let pragmas = match durability {
        Durability::Full => [SYNC_EACH_COMMIT, REALLY_SYNC, SHORT_LOG],
        Durability::Process => [SYNC_AT_CHECKPOINTS, REALLY_SYNC, LONG_LOG],
    };
    // When a WAL that has grown past this limit starts over, SQLite shrinks its file.
    let sql = format!("PRAGMA journal_size_limit = {}", wal_limit_bytes(durability));
    let mut pragmas = pragmas.into_iter().chain([Statement { name: "shrink_wal", sql: &sql }]);
    pragmas.try_for_each(|pragma| executor.execute(pragma, &[]).map(drop))
}
