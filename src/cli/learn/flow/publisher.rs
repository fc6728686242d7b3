//! The experiment's outside service: a second database that shares no transaction with the queue.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, TransactionBehavior, params};
use serde::Serialize;

use crate::queue::store::open;
use crate::{Error, Result};

const SCHEMA: &str = "
CREATE TABLE IF NOT EXISTS receipts (
  number        INTEGER PRIMARY KEY,
  sender        INTEGER,
  operation_key TEXT UNIQUE,  -- NULL if none was sent, and no NULL equals another
  document      TEXT NOT NULL
) STRICT";

/// Stores a receipt. On a repeat, the update changes nothing but returns the first receipt.
const PUBLISH: &str = "
INSERT INTO receipts (sender, operation_key, document) VALUES (?, ?, ?)
ON CONFLICT (operation_key) DO UPDATE SET number = number
RETURNING number";

const RECEIPTS: &str =
    "SELECT number, operation_key, document FROM receipts WHERE sender IS ? ORDER BY number";

#[derive(Serialize)]
pub struct Receipt {
    pub number: u64,
    pub operation_key: Option<String>,
    pub document: String,
}

pub struct Publisher {
    path: PathBuf,
    /// The queue's seed. It separates its receipts from those of a deleted queue of the same name.
    sender: Option<u64>,
}

impl Publisher {
    pub fn beside(db: &Path, sender: Option<u64>) -> Self {
        let mut path = db.as_os_str().to_owned();
        path.push(".publisher");
        Self { path: path.into(), sender }
    }

    /// Commits the document, and returns the number of its receipt.
    pub fn publish(&self, operation_key: Option<&str>, document: &str) -> Result<u64> {
        self.connected(|connection| {
            let tx = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let values = params![self.sender, operation_key, document];
            let number = tx.query_one(PUBLISH, values, |row| row.get(0))?;
            tx.commit().map(|()| number)
        })
    }

    pub fn receipts(&self) -> Result<Vec<Receipt>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        self.connected(|connection| {
            let mut select = connection.prepare(RECEIPTS)?;
            let receipts = select.query_map([self.sender], |row| {
                let (number, operation_key, document) = row.try_into()?;
                Ok(Receipt { number, operation_key, document })
            })?;
            receipts.collect()
        })
    }

    fn connected<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let (mut connection, _) = open::connect(&self.path, true)?;
        connection.execute_batch(SCHEMA).and_then(|()| work(&mut connection)).map_err(|error| {
            let message = format!("the publisher, {}: {error}", self.path.display());
            Error::new(Error::from(error).code, message)
        })
    }
}
