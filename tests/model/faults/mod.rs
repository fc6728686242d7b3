//! Runs the model's random commands with injected faults. docs/use/guarantees.md has the full sizes.

mod io_errors;
mod power_cuts;
mod simulation;
mod upgrade;

use rusqlite::types::Value as Cell;
use serde_json::{Value, json};
use spillgate::Queue;
use spillgate::lab::host::{Disk, faults};
use spillgate::read::Audit;

use crate::commands::Commands;

/// Every row of every table.
type Rows = Vec<(String, Vec<Vec<Cell>>)>;

fn size(variable: &str, quick: usize) -> usize {
    std::env::var(variable).map_or(quick, |size| size.parse().unwrap())
}

/// An `init` and random commands, and at the end a purge that is sure to find work.
fn workload(seed: u64, commands: usize) -> Vec<Value> {
    let mut commands = Commands::sequence(seed, commands);
    commands.extend([
        json!({ "op": "configure", "replay_window": 1 }),
        json!({ "op": "cancel", "id": "t0" }),
        json!({ "op": "purge", "tick": 1000 }),
    ]);
    commands
}

fn apply(queue: &mut Queue, command: &Value) -> Value {
    queue.apply(&command.to_string().parse().unwrap()).to_json()
}

fn select(queue: &mut Queue, sql: &str) -> Vec<Vec<Cell>> {
    let mut statement = faults::connection(queue).prepare_cached(sql).unwrap();
    let columns = statement.column_count();
    let rows = statement.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

fn rows(queue: &mut Queue) -> Rows {
    let tables = select(queue, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    let read = |table: &Vec<Cell>| {
        let Cell::Text(name) = &table[0] else { panic!("a table is called {table:?}") };
        (name.clone(), select(queue, &format!("SELECT * FROM {name}")))
    };
    tables.iter().map(read).collect()
}

/// Returns the rows that the next process finds on `disk`, after checking their integrity.
fn recovered(disk: &Disk, context: &str) -> Rows {
    let mut queue = disk.queue().unwrap();
    let integrity = select(&mut queue, "PRAGMA integrity_check");
    assert_eq!(integrity, [[Cell::Text("ok".into())]], "{context}");
    let rows = rows(&mut queue);
    if !rows.is_empty() {
        assert_eq!(queue.audit(), Ok(Audit::Ok), "{context}");
    }
    rows
}

/// Lowers the checkpoint threshold, so that even a short run restarts its WAL many times.
fn checkpoint_often(queue: &mut Queue) {
    faults::connection(queue).pragma_update(None, "wal_autocheckpoint", 40).unwrap();
}
