//! Files that are missing, foreign, newer, locked or busy.

use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use spillgate::{FORMAT_VERSION, Queue};

use crate::support::{Ran, Sandbox};

const NOT_INIT: [&str; 7] = [
    "admit --id a --tenant t --payload x",
    "claim",
    "resolve --id a --generation 1",
    "cancel_unstarted --id a",
    "redrive --id a --generation 1",
    "snapshot",
    "audit",
];

#[test]
fn only_a_good_init_creates_a_file() {
    let sandbox = Sandbox::empty();
    for command in NOT_INIT {
        sandbox.run(command).expect(2, "q.sqlite does not exist: create it with init");
    }
    sandbox.run("init --global-slots 0").expect(2, "global_slots");
    sandbox.run("init --tick 3").expect(2, "logical clock");
    let lines = format!("{}\n{}\n", json!({ "op": "claim" }), json!({ "op": "init", "lease": 0 }));
    assert_eq!(sandbox.feed("pipe", lines).expect(2, "no_queue").statuses(), ["error", "error"]);
    assert_eq!(sandbox.files(), 0);

    fs::create_dir(&sandbox.db).unwrap();
    sandbox.run("init").expect(2, "q.sqlite is a directory");
}

#[track_caller]
fn assert_left_alone(sandbox: &Sandbox, code: &str) {
    let before = fs::read(&sandbox.db).unwrap();
    for command in NOT_INIT.into_iter().chain(["init"]) {
        sandbox.run(&format!("{command} --json")).expect(2, code).expect(2, "q.sqlite: ");
    }
    sandbox.feed("pipe", r#"{"op": "init"}"#).expect(2, code);
    assert!(fs::read(&sandbox.db).unwrap() == before, "the file changed");
    assert_eq!(sandbox.files(), 1);
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    for text in ["x".into(), "hello\n".into(), "id,tenant\n".repeat(1000)] {
        let sandbox = Sandbox::empty();
        fs::write(&sandbox.db, text).unwrap();
        assert_left_alone(&sandbox, "foreign_file");
    }
}

#[test]
fn another_programs_database_is_left_alone() {
    for sql in [
        "CREATE TABLE tasks (title)",
        "PRAGMA journal_mode = WAL; CREATE TABLE notes (body)",
        "PRAGMA application_id = 7",
    ] {
        let sandbox = Sandbox::empty();
        sandbox.sql().execute_batch(sql).unwrap();
        assert_left_alone(&sandbox, "foreign_file");
    }
}

#[test]
fn a_newer_queue_is_left_alone() {
    let sandbox = Sandbox::lesson();
    sandbox.sql().pragma_update(None, "user_version", FORMAT_VERSION + 1).unwrap();
    assert_left_alone(&sandbox, "newer_format");
}

#[test]
fn an_empty_file_waits_for_init() {
    let sandbox = Sandbox::empty();
    fs::write(&sandbox.db, "").unwrap();
    sandbox.run("claim").expect(2, "q.sqlite: there is no queue here yet");
    sandbox.run("init").expect(0, "created");
}

#[test]
fn a_truncated_queue_is_a_failure_that_names_the_file() {
    let sandbox = Sandbox::lesson();
    fs::File::options().write(true).open(&sandbox.db).unwrap().set_len(3000).unwrap();
    sandbox.run("claim").expect(1, "q.sqlite: storage failed");
}

#[test]
fn a_briefly_held_lock_is_waited_out_and_holds_up_no_reader() {
    let sandbox = Sandbox::lesson();
    let holder = sandbox.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut writer = sandbox.command(NOT_INIT[0]).stdout(Stdio::piped()).spawn().unwrap();
    sandbox.run("snapshot").expect(0, "0 slots");
    // This sleep is how long the lock is held. It does not wait for an event.
    thread::sleep(Duration::from_millis(200));
    assert_eq!(writer.try_wait().unwrap(), None);
    holder.execute_batch("COMMIT").unwrap();
    Ran::from(writer.wait_with_output().unwrap()).expect(0, "accepted");
}

/// The switch to WAL can fail at once, whatever the busy timeout.
#[test]
fn init_waits_for_a_lock_on_a_file_that_is_not_yet_in_wal_mode() {
    let sandbox = Sandbox::empty();
    let holder = sandbox.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let init = sandbox.command("init").stdout(Stdio::piped()).spawn().unwrap();
    // This sleep is how long the lock is held. It does not wait for an event.
    thread::sleep(Duration::from_millis(200));
    holder.execute_batch("ROLLBACK").unwrap();
    Ran::from(init.wait_with_output().unwrap()).expect(0, "created");
}

#[test]
fn a_reopened_queue_syncs_for_real_on_an_sqlite_without_the_wal_reset_race() {
    assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
    let sandbox = Sandbox::with("init");
    let mut queue = Queue::open(&sandbox.db).unwrap();
    let connection = spillgate::lab::host::faults::connection(&mut queue);
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get(0));
    assert_eq!(["fullfsync", "synchronous"].map(pragma), [Ok(1), Ok(2)]);
}
