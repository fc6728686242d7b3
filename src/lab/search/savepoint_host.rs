//! A host that can undo steps: a database in memory, with a savepoint for each step.

use std::hash::{DefaultHasher, Hash, Hasher};

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::command::{Command, Reply, Request};
use crate::lab::host::{
    Answer, CommandState, Design, Fault, HeldCommand, Host, LabExecutor, failure,
};
use crate::queue::store::open::with_statement_cache;
use crate::{Queue, Result};

/// Builds one SELECT for each table of a search state. It leaves out the clock (the world has the
/// tick), the history (no transition reads it) and what only a purge reads (the search has none).
const STATE_SELECTS: &str = "
    SELECT printf('SELECT %s FROM %s', (
      SELECT group_concat(name) FROM pragma_table_info(tables.name)
      WHERE name NOT IN ('kept_since', 'starts', 'started_at', 'stored_at')), name)
    FROM sqlite_schema AS tables
    WHERE type = 'table' AND name NOT IN ('clock', 'settings', 'purged', 'attempts', 'evidence')";

pub struct SavepointHost {
    queue: Queue,
    /// The results of `STATE_SELECTS`.
    selects: Vec<String>,
    /// What the executor recorded about an actor's last command.
    pub command: CommandState,
}

impl SavepointHost {
    pub fn new(design: Design) -> Result<Self> {
        let connection = with_statement_cache(Connection::open_in_memory()?);
        connection.pragma_update(None, "temp_store", "MEMORY")?;
        Ok(Self {
            queue: Queue::over(LabExecutor::new(connection, design)?),
            selects: Vec::new(),
            command: CommandState::default(),
        })
    }

    /// Prepares for the search. Call it after the queue has been created.
    pub fn begin(&mut self) -> Result<()> {
        let executor = self.queue.executor::<LabExecutor>();
        executor.use_savepoints();
        let mut tables = executor.connection.prepare(STATE_SELECTS)?;
        let selects = tables.query_map([], |row| row.get(0))?;
        self.selects = selects.collect::<rusqlite::Result<_>>()?;
        Ok(())
    }

    pub fn follow(&mut self, design: Design) {
        self.queue.executor::<LabExecutor>().design = design;
    }

    pub fn save(&mut self, depth: usize) -> Result<()> {
        self.execute(&format!("SAVEPOINT step{depth}"))
    }

    /// Rolls back to the savepoint at `depth`, which stays. Later savepoints are dropped.
    pub fn return_to(&mut self, depth: usize) -> Result<()> {
        self.execute(&format!("ROLLBACK TO step{depth}"))?;
        // Only a release shortens SQLite's undo log, which every later rollback would read again.
        self.execute(&format!("RELEASE step{depth}"))?;
        self.save(depth)
    }

    fn execute(&mut self, sql: &str) -> Result<()> {
        self.queue.executor::<LabExecutor>().connection.prepare_cached(sql)?.execute([])?;
        Ok(())
    }

    /// Hashes the rows that make up a search state.
    pub fn fingerprint(&mut self) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        for select in &self.selects {
            let mut statement =
                self.queue.executor::<LabExecutor>().connection.prepare_cached(select)?;
            let columns = statement.column_count();
            let mut rows = statement.raw_query();
            while let Some(row) = rows.next()? {
                for column in 0..columns {
                    match row.get_ref(column)? {
                        ValueRef::Integer(integer) => (1u8, integer).hash(&mut hasher),
                        ValueRef::Text(text) => (2u8, text).hash(&mut hasher),
                        _ => 3u8.hash(&mut hasher),
                    }
                }
            }
            hasher.write_u8(0);
        }
        Ok(hasher.finish())
    }

    fn serve(
        &mut self,
        request: &Request,
        fault: Option<Fault>,
        from: Option<&HeldCommand>,
    ) -> Result<Answer> {
        let answer = LabExecutor::serve(&mut self.queue, request, fault, from);
        self.command = std::mem::take(&mut self.queue.executor::<LabExecutor>().command);
        answer
    }
}

impl Host for SavepointHost {
    /// Does nothing, since this host is never reused.
    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn send(&mut self, request: &Request, fault: Option<Fault>) -> Result<Answer> {
        self.serve(request, fault, None)
    }

    fn resume(&mut self, request: &Request, from: &HeldCommand) -> Result<Answer> {
        self.serve(request, None, Some(from))
    }

    fn look(&mut self, command: Command) -> Result<Reply> {
        LabExecutor::serve(&mut self.queue, &command.into(), None, None)?.into_reply()
    }

    fn cut_power(&mut self) -> Result<()> {
        Err(failure("the search has no disk to lose power".into()))
    }
}
