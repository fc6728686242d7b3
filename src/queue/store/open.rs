//! Opening a database.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::executor::OwnedExecutor;
use super::files::{Files, beside};
use super::format::APPLICATION_ID;
use super::lock::BusyHandler;
use crate::queue::error::DAMAGED;
use crate::{Error, ErrorCode, Queue, Result, Settings};

const SMALLEST_PAGE_BYTES: u64 = 1024;
/// Room for every statement that the queue has.
const CACHED_STATEMENTS: usize = 128;

impl Queue {
    /// Opens the queue at `path` like [`Queue::open`], or creates it with `settings` if there is
    /// none. It fails if the queue exists with other settings.
    pub fn create(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        settings.check()?;
        let mut queue = Self::connect(path.as_ref(), true, |connection| connection)?;
        queue.init(settings)?;
        Ok(queue)
    }

    /// Opens an existing queue, and upgrades a file from an earlier release. It fails, and changes
    /// nothing, if the file is missing, is not a queue, or comes from a later release.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut queue = Self::connect(path.as_ref(), false, |connection| connection)?;
        queue.settings()?;
        Ok(queue)
    }

    /// Opens an empty database that lasts as long as the handle. Call [`Queue::init`] first.
    pub fn in_memory() -> Self {
        let connection = Connection::open_in_memory().expect("only fails without memory");
        Self::over(with_statement_cache(connection))
    }
}

pub(crate) fn with_statement_cache(connection: Connection) -> Connection {
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Otherwise SQLite plans for the values that are bound, and compiles a statement such as the
    // fence again for each new token.
    let stable_plans = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true);
    stable_plans.expect("the bundled SQLite has this option");
    connection
}

impl Queue {
    /// A handle that runs its SQL through the executor which `wrap` makes of the connection.
    pub(crate) fn connect<E: OwnedExecutor>(
        path: &Path,
        create: bool,
        wrap: impl FnOnce(Connection) -> E,
    ) -> Result<Self> {
        let (connection, files) = connect(path, create)?;
        Ok(Self { files: Some(files), ..Self::over(wrap(connection)) })
    }
}

pub(crate) fn connect(path: &Path, create: bool) -> Result<(Connection, Files)> {
    let shown = path.display();
    // With an absolute path, SQLite treats `:memory:` and `file:…` as plain file names.
    let path = std::path::absolute(path)
        .map_err(|error| Error::invalid(format!("`{shown}` is not a usable path: {error}")))?;
    if path.is_dir() {
        return Err(Error::invalid(format!("{shown} is a directory, not a queue file")));
    }
    if !create && !path.try_exists().unwrap_or(true) {
        return Err(Error::new(
            ErrorCode::NoQueue,
            format!("{shown} does not exist: create it with init"),
        ));
    }
    if path.parent().is_some_and(|folder| !folder.try_exists().unwrap_or(true)) {
        return Err(Error::invalid(format!("the folder of {shown} does not exist")));
    }
    // SQLite takes a file of one byte for an empty database, and would write over it.
    if path.metadata().is_ok_and(|file| file.len() == 1) {
        return Err(Error::not_a_database());
    }
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, create);
    // This creates the file, but reads nothing from it yet.
    let mut connection = Connection::open_with_flags(&path, flags)?;
    // SQLite keeps the WAL beside the file itself, not beside a link to it.
    let path = path.canonicalize().map_err(Error::storage)?;
    let files = Files::new(&path, BusyHandler::install(&mut connection)?)?;
    #[cfg(unix)]
    super::recovery::recover(&path)?;
    refuse_half_a_page(&path, &connection)?;
    Ok((with_statement_cache(connection), files))
}

/// Rejects a file that ends inside a page. SQLite would fill the rest with zeros and continue.
fn refuse_half_a_page(path: &Path, connection: &Connection) -> Result<()> {
    let length = |path: &Path| path.metadata().map_or(0, |file| file.len());
    // An interrupted WAL checkpoint also leaves half a page, but then the WAL has the rest.
    if length(&beside(path, "-wal")) > 0 || length(path).is_multiple_of(SMALLEST_PAGE_BYTES) {
        return Ok(());
    }
    match connection.pragma_query_value(None, "application_id", |row| row.get(0))? {
        APPLICATION_ID => Err(Error::storage(DAMAGED)),
        _ => Ok(()),
    }
}
