use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or a storage failure. The operation that returned it changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[error("{message}")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// A bad name, number, field or line.
    InvalidInput,
    /// A tick below the logical clock.
    BackwardTick,
    /// `init` with other settings than the queue was created with.
    SettingsDiffer,
    /// The file is missing, or `init` has not run on it.
    NoQueue,
    /// The file belongs to some other program.
    ForeignFile,
    /// The file was written by a later release.
    NewerFormat,
    /// Another connection held the write lock for too long.
    Busy,
    /// The disk or SQLite failed, or the file is damaged.
    Storage,
}

impl ErrorCode {
    /// Whether the caller has to change something, rather than wait or repair the storage.
    pub fn is_bad_input(self) -> bool {
        !matches!(self, Self::Busy | Self::Storage)
    }
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub(super) fn not_a_database() -> Self {
        Self::new(
            ErrorCode::ForeignFile,
            "the file is not a Spillgate queue: it is not an SQLite database",
        )
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DatabaseBusy) => Self::new(
                ErrorCode::Busy,
                format!(
                    "another connection has held the write lock for over {} s",
                    super::file::LOCK_PATIENCE.as_secs()
                ),
            ),
            Some(rusqlite::ErrorCode::NotADatabase) => Self::not_a_database(),
            _ => Self::new(ErrorCode::Storage, format!("storage failed: {error}")),
        }
    }
}
