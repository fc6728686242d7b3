//! The lab's executor: it can record what runs, and die partway.

use std::sync::mpsc;

use rusqlite::Connection;
use rusqlite::trace::{TraceEvent, TraceEventCodes};
use serde::Serialize;

use super::Crash;
use super::rows::{Cell, RowChange, Tables, cells};
use super::stored::Stored;
use crate::queue::executor::{Args, Executor, OnRow, Statement};
use crate::{CrashPoint, Error, ErrorCode, Result};

/// One statement, as SQLite ran it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Beat {
    pub name: String,
    pub purpose: String,
    /// From SQLite's trace, with the values filled in.
    pub sql: String,
    pub returned: Vec<Vec<Cell>>,
    pub changes: Vec<RowChange>,
    /// The database as this transaction now sees it, if the statement changed it.
    pub stored: Option<Stored>,
    /// The crash point that follows the statement.
    pub crash_point: Option<String>,
}

pub struct Probe {
    pub connection: Connection,
    crash: Option<Crash>,
    statements: usize,
    dead: bool,
    recording: Option<Recording>,
}

struct Recording {
    traced: mpsc::Receiver<String>,
    tables: Tables,
    beats: Vec<Beat>,
}

impl Probe {
    pub fn new(connection: Connection) -> Self {
        Self { connection, crash: None, statements: 0, dead: false, recording: None }
    }

    /// Call before each command.
    pub fn arm(&mut self, crash: Option<Crash>) {
        (self.crash, self.statements) = (crash, 0);
    }

    pub fn is_dead(&self) -> bool {
        self.dead
    }

    pub fn start_recording(&mut self) -> Result<()> {
        let (sender, traced) = mpsc::channel();
        let on_trace = move |event: TraceEvent<'_>| {
            if let TraceEvent::Stmt(statement, _) = event {
                let _ = sender.send(statement.expanded_sql().unwrap_or_default());
            }
        };
        let tables = Tables::read(&self.connection)?;
        self.connection.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(on_trace))?;
        self.recording = Some(Recording { traced, tables, beats: Vec::new() });
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result<Vec<Beat>> {
        self.connection.trace_v2(TraceEventCodes::empty(), None::<fn(TraceEvent<'_>)>)?;
        Ok(self.recording.take().map(|recording| recording.beats).unwrap_or_default())
    }

    /// A dead process runs nothing more, not even a rollback.
    fn die_if(&mut self, here: Crash) -> Result<()> {
        self.dead |= self.crash == Some(here);
        if self.dead {
            Err(Error::new(ErrorCode::Storage, "the process has crashed"))
        } else {
            Ok(())
        }
    }
}

impl Executor for Probe {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        self.die_if(Crash::After(self.statements))?;
        let changed = match &mut self.recording {
            Some(recording) => recording.run(&mut self.connection, statement, args, on_row)?,
            None => self.connection.run(statement, args, on_row)?,
        };
        self.statements += 1;
        self.die_if(Crash::After(self.statements))?;
        Ok(changed)
    }

    fn reach(&mut self, point: CrashPoint) -> Result<()> {
        if let Some(beat) = self.recording.as_mut().and_then(|recording| recording.beats.last_mut())
        {
            beat.crash_point = Some(point.to_string());
        }
        self.die_if(Crash::At(point))
    }
}

impl Recording {
    fn run(
        &mut self,
        connection: &mut Connection,
        statement: Statement<'_>,
        args: Args<'_>,
        on_row: OnRow<'_>,
    ) -> Result<u64> {
        // Whatever is in the trace by now is the lab's own reading of the tables.
        self.traced.try_iter().for_each(drop);
        let mut returned = Vec::new();
        let changed = connection.run(statement, args, &mut |row| {
            returned.push(cells(row)?);
            on_row(row)
        })?;
        let traced = self.traced.try_recv().unwrap_or_default();
        let (purpose, sql) = traced
            .strip_prefix("-- ")
            .and_then(|text| text.split_once('\n'))
            .unwrap_or(("", &traced));
        let (mut changes, mut stored) = (Vec::new(), None);
        if changed > 0 {
            let before = std::mem::replace(&mut self.tables, Tables::read(connection)?);
            changes = self.tables.changes_since(&before);
            stored = Some(Stored::read(connection)?);
        }
        let (name, purpose, sql) = (statement.name.into(), purpose.into(), sql.into());
        self.beats.push(Beat { name, purpose, sql, returned, changes, stored, crash_point: None });
        Ok(changed)
    }
}
