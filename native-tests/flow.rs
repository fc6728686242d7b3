//! `spillgate flow`: real deaths, real waits for the lease, and two real databases.

use std::fs;
use std::process::Command;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, program};

fn flow(sandbox: &Sandbox, words: &str) -> Ran {
    let mut command = Command::new(program());
    command.arg("flow").args(words.split(' ')).arg("--db").arg(&sandbox.db);
    command.output().unwrap().into()
}

fn submitted() -> Sandbox {
    let sandbox = Sandbox::empty();
    flow(&sandbox, "submit").expect(0, "accepted");
    sandbox
}

fn crashed(flags: &str) -> Sandbox {
    let sandbox = submitted();
    flow(&sandbox, &format!("run --lease-seconds 2 {flags}")).expect(75, "fault: ");
    sandbox
}

fn publisher(sandbox: &Sandbox) -> Connection {
    Connection::open(sandbox.db.with_extension("sqlite.publisher")).unwrap()
}

fn receipts(sandbox: &Sandbox) -> u64 {
    publisher(sandbox).query_one("SELECT count(*) FROM receipts", [], |row| row.get(0)).unwrap()
}

fn saved_by(sandbox: &Sandbox) -> Value {
    flow(sandbox, "inspect --json").replies()[0]["task"]["saved_by"].take()
}

/// The checks that `evaluate` finds wrong.
fn wrong(sandbox: &Sandbox) -> Vec<String> {
    let report = flow(sandbox, "evaluate --json").expect(1, "failed").replies().remove(0);
    let wrong = report["checks"].as_array().unwrap().iter().filter(|item| item["ok"] == false);
    wrong.map(|item| item["check"].as_str().unwrap().into()).collect()
}

#[test]
fn after_collect_the_next_generation_skips_it() {
    let sandbox = crashed("--fault after_collect");
    flow(&sandbox, "inspect").expect(0, "inflight at generation 1").expect(0, "0 receipts");
    assert_eq!(saved_by(&sandbox), json!({ "collect": 1 }));
    flow(&sandbox, "evaluate").expect(1, "WRONG  the task is done");

    flow(&sandbox, "run").expect(0, "collect  skipped").expect(0, "succeeded at generation 2");
    assert_eq!(saved_by(&sandbox), json!({ "collect": 1, "draft": 2, "verify": 2, "publish": 2 }));
    flow(&sandbox, "evaluate").expect(0, "passed").expect(0, "not exactly-once delivery");

    flow(&sandbox, "submit").expect(0, "replay");
    flow(&sandbox, "run").expect(0, "nothing to run");
    assert_eq!(receipts(&sandbox), 1);
}

#[test]
fn after_the_effect_the_key_leaves_one_receipt() {
    let sandbox = crashed("--fault after_effect");
    assert_eq!((receipts(&sandbox), saved_by(&sandbox).get("publish")), (1, None));
    flow(&sandbox, "run").expect(0, "publish  saved: receipt 1");
    assert_eq!(receipts(&sandbox), 1);
    flow(&sandbox, "evaluate").expect(0, "passed");
}

#[test]
fn without_the_key_there_are_two() {
    let sandbox = crashed("--fault after_effect --no-key");
    flow(&sandbox, "run --no-key").expect(0, "publish  saved: receipt 2");
    assert_eq!(receipts(&sandbox), 2);
    flow(&sandbox, "evaluate")
        .expect(1, "WRONG  the publisher holds exactly one")
        .expect(1, "2 receipts");
}

#[test]
fn a_wrong_checkpoint_is_not_published() {
    let sandbox = crashed("--fault after_collect");
    sandbox.sql().execute_batch(r#"UPDATE checkpoints SET value = '{"tea": 9}'"#).unwrap();
    flow(&sandbox, "run").expect(2, "the draft does not match the orders");
    flow(&sandbox, "inspect").expect(0, "0 receipts");
}

const TAMPERING: &[(&str, &str)] = &[
    ("the queue passes its audit", "UPDATE usage SET slots = 1"),
    ("the task is done", "UPDATE tasks SET state = 'cancelled'"),
    ("its payload is the submitted one", "UPDATE intents SET payload = 'tea'"),
    ("collect saved the right value", "UPDATE checkpoints SET value = '{}' WHERE step = 'collect'"),
    ("draft saved the right value", "UPDATE checkpoints SET value = '' WHERE step = 'draft'"),
    ("verify saved the right value", "UPDATE checkpoints SET value = 'ok' WHERE step = 'verify'"),
    ("each step was committed once, in order", "UPDATE checkpoints SET generation = 2"),
    ("each step was committed once, in order", "INSERT INTO checkpoints VALUES (1, 'x', 1, 'x')"),
    (
        "the publisher holds exactly one receipt",
        "INSERT INTO receipts SELECT 0, sender, NULL, document FROM receipts",
    ),
    ("the receipt bears the operation key", "UPDATE receipts SET operation_key = 'other'"),
    ("the receipt is for the draft", "UPDATE receipts SET document = 'Sold out'"),
    (
        "publish saved that receipt",
        "UPDATE checkpoints SET value = 'receipt 2' WHERE step = 'publish'",
    ),
    ("the result names that receipt", "UPDATE effects SET result = NULL"),
];

#[test]
fn evaluate_names_each_piece_of_evidence_that_was_changed() {
    for (check, change) in TAMPERING {
        let sandbox = submitted();
        flow(&sandbox, "run").expect(0, "succeeded at generation 1");
        let database =
            if change.contains("receipts") { publisher(&sandbox) } else { sandbox.sql() };
        database.execute_batch(change).unwrap();
        assert_eq!(wrong(&sandbox), [*check], "{change}");
    }
}

#[test]
fn receipts_neither_outlive_their_file_nor_count_for_a_new_queue() {
    let sandbox = submitted();
    flow(&sandbox, "run").expect(0, "receipt 1");
    fs::remove_file(&sandbox.db).unwrap();
    flow(&sandbox, "submit").expect(0, "accepted");
    flow(&sandbox, "run").expect(0, "receipt 2");
    flow(&sandbox, "evaluate").expect(0, "passed");

    fs::remove_file(sandbox.db.with_extension("sqlite.publisher")).unwrap();
    assert_eq!(wrong(&sandbox).len(), 5);
}

#[test]
fn it_needs_a_submit_and_leaves_other_work_alone() {
    let sandbox = Sandbox::empty();
    flow(&sandbox, "run").expect(2, "run `flow submit`");
    flow(&sandbox, "run --lease-seconds -1").expect(2, "a number of seconds above 0");
    assert_eq!(sandbox.files(), 0);

    let sandbox = submitted();
    sandbox.run("admit --id real --tenant t --payload x").expect(0, "accepted");
    flow(&sandbox, "submit").expect(2, "holds other work");
    flow(&sandbox, "run").expect(2, "holds other work");
    assert!(sandbox.snapshot().tasks.iter().all(|task| task.generation == 0));
}
