//! A learner's own query: read-only, and bounded in work, size and rows.

use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use serde::Serialize;

use super::rows::{Values, values};
use crate::{Error, Result};

const MOST_ROWS: usize = 200;
const MOST_QUERY_BYTES: usize = 10_000;
const MOST_VALUE_BYTES: i32 = 4_096;
/// In steps of SQLite's virtual machine.
const MOST_WORK: i32 = 500_000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct QueryResult {
    pub columns: Vec<String>,
    pub rows: Vec<Values>,
    /// Whether there were more rows than these.
    pub cut: bool,
}

/// Leaves its limits on `connection`, so give it one that is then thrown away.
pub fn query(connection: &mut Connection, sql: &str) -> Result<QueryResult> {
    if sql.len() > MOST_QUERY_BYTES {
        return Err(Error::invalid(format!("a query can be {MOST_QUERY_BYTES} bytes long")));
    }
    connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    connection.progress_handler(MOST_WORK, Some(|| true))?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MOST_VALUE_BYTES)?;
    read(connection, sql).map_err(|error| {
        Error::invalid(match (error.sqlite_error_code(), error) {
            (Some(rusqlite::ErrorCode::AuthorizationForStatementDenied), _) => {
                "the console only reads: use SELECT".into()
            }
            (Some(rusqlite::ErrorCode::OperationInterrupted), _) => {
                format!("the query was stopped at the limit of {MOST_WORK} steps")
            }
            (Some(rusqlite::ErrorCode::TooBig), _) => {
                format!("a value in the console can be {MOST_VALUE_BYTES} bytes long")
            }
            (_, rusqlite::Error::SqlInputError { msg, .. }) => msg,
            (_, error) => error.to_string(),
        })
    })
}

fn read(connection: &Connection, sql: &str) -> rusqlite::Result<QueryResult> {
    let mut statement = connection.prepare(sql)?;
    let columns: Vec<_> = statement.column_names().map(String::from).collect();
    let mut rows = Vec::new();
    if !columns.is_empty() {
        rows = statement
            .query_map([], values)?
            .take(MOST_ROWS + 1)
            .collect::<rusqlite::Result<_>>()?;
    }
    let cut = rows.len() > MOST_ROWS;
    rows.truncate(MOST_ROWS);
    Ok(QueryResult { columns, rows, cut })
}
