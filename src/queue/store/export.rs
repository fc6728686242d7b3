//! A copy of a live queue, in one file.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use rusqlite::named_params;

use super::executor::{Query, sql};
use super::files::beside;
use super::transaction::Commit;
use crate::{Error, ErrorCode, Queue, Result};

sql! {
    unlisted:
    COPY = "copy_queue", "Write one consistent view, without holding up writers.", "VACUUM INTO :path";
}

impl Queue {
    /// Writes the queue as it is at one moment to a new file, and returns its size in bytes. The
    /// file appears whole and synced or not at all, and opens like any queue.
    ///
    /// It fails if `to` exists or its folder does not, and inside [`Queue::together`].
    pub fn export(&mut self, to: impl AsRef<Path>) -> Result<u64> {
        self.check_files(false)?;
        if !matches!(self.commit, Commit::Own) {
            return Err(Error::invalid("export cannot share a commit"));
        }
        let shown = to.as_ref().display();
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::AlreadyExists => taken(to.as_ref()),
            ErrorKind::NotFound => Error::invalid(format!("the folder of {shown} does not exist")),
            _ => Error::new(ErrorCode::Storage, format!("cannot write {shown}: {error}")),
        };
        let target = std::path::absolute(&to)
            .map_err(|error| Error::invalid(format!("`{shown}` is not a usable path: {error}")))?;
        // SQLite would replay a leftover WAL or journal of that name into the copy.
        for suffix in ["", "-wal", "-journal"] {
            let name = beside(to.as_ref(), suffix);
            if name.symlink_metadata().is_ok() {
                return Err(taken(&name));
            }
        }
        let folder = target.parent().unwrap_or(&target);
        let copy =
            tempfile::Builder::new().suffix(".partial").tempfile_in(folder).map_err(failed)?;
        let path = copy.path().to_str();
        let path =
            path.ok_or_else(|| Error::invalid(format!("the path of {shown} is not UTF-8")))?;
        // After a failed write SQLite leaves its journal behind.
        let _journal =
            tempfile::TempPath::try_from_path(format!("{path}-journal")).map_err(failed)?;
        self.executor
            .execute(COPY, named_params! { ":path": path })
            .map_err(|error| Error::new(error.code, format!("cannot write {shown}: {error}")))?;
        // The copy is not in WAL mode until its first write. That is how `recovery` knows that a
        // WAL beside a restored copy belongs to the database which it replaced.
        copy.as_file().sync_all().map_err(failed)?;
        let copy = copy.persist_noclobber(&target).map_err(|refusal| failed(refusal.error))?;
        if cfg!(unix) {
            File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed)?;
        }
        Ok(copy.metadata().map_err(failed)?.len())
    }
}

fn taken(path: &Path) -> Error {
    Error::invalid(format!("{} exists: export needs a name that is not in use", path.display()))
}
