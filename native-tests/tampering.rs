//! Files that were changed behind the queue's back.

use serde_json::json;
use spillgate::read::INVARIANTS;

use crate::support::{Sandbox, admit};

/// Makes the insert of a task fail for one tenant, after its intent is in.
const FAILING_INSERT: &str = "
    CREATE TRIGGER fail BEFORE INSERT ON tasks WHEN new.tenant = 'doomed'
    BEGIN SELECT raise(ABORT, 'no room on the disk'); END";

#[test]
fn a_failed_task_insert_takes_its_intent_with_it() {
    let sandbox = Sandbox::lesson();
    sandbox.sql().execute_batch(FAILING_INSERT).unwrap();
    sandbox.run("admit --id a --tenant doomed --payload x").expect(1, "no room on the disk");
    assert_eq!(sandbox.snapshot().intents, 0);
    sandbox.run("admit --id a --tenant t --payload other").expect(0, "accepted");
}

#[test]
fn the_ledgers_commands_share_a_commit_too() {
    let sandbox = Sandbox::lesson();
    sandbox.sql().execute_batch(FAILING_INSERT).unwrap();
    let ran = sandbox.feed("pipe", format!("{HISTORY}\n{}\n", admit("c", "doomed")));
    ran.expect(1, "12 of 12 commands failed");
    sandbox.run("balance --account x").expect(3, "not_found");
}

#[test]
fn when_a_shared_commit_fails_nobody_is_told_success() {
    let sandbox = Sandbox::lesson();
    sandbox.sql().execute_batch(FAILING_INSERT).unwrap();
    let (read, after) = (json!({ "op": "audit" }), admit("d", "t"));
    let shared = format!("{}\n{}\n{}", admit("a", "t"), admit("b", "doomed"), admit("c", "t"));
    let ran = sandbox.feed("pipe", format!("{shared}\n{read}\n{after}\n"));
    ran.expect(1, "3 of 5 commands failed");
    assert_eq!(ran.statuses(), ["error", "error", "error", "ok", "accepted"]);
    assert_eq!(sandbox.snapshot().intents, 1);
}

/// Task 1 is done, with call 1 settled, 2 dispatched and 3 released. Task 2 is queued.
const DAMAGE: &[(&str, &str)] = &[
    ("within_limits", "UPDATE intents SET payload = hex(zeroblob(50)) WHERE seq = 2"),
    ("usage_matches_rows", "UPDATE usage SET slots = 0 WHERE tenant = ''"),
    ("usage_matches_rows", "UPDATE usage SET bytes = 3 WHERE tenant = 't'"),
    ("usage_matches_rows", "DELETE FROM usage WHERE tenant = 't'"),
    ("intent_has_task", "INSERT INTO intents VALUES (3, 'c', 0, NULL, 'x')"),
    ("intent_has_task", "DELETE FROM intents WHERE seq = 2"),
    ("effect_with_done", "DELETE FROM effects"),
    ("effect_with_done", "INSERT INTO effects VALUES (2, 0, NULL, 0)"),
    ("effect_by_owner", "UPDATE effects SET generation = 7"),
    ("nothing_stranded", "UPDATE tasks SET due = NULL WHERE seq = 2"),
    ("nothing_stranded", "UPDATE tasks SET due = 0 WHERE seq = 1"),
    ("money_matches_calls", "UPDATE accounts SET reserved = 0"),
    ("money_matches_calls", "UPDATE accounts SET spent = spent + 1"),
    ("money_matches_calls", "DELETE FROM accounts"),
    ("money_matches_calls", "UPDATE charges SET spent = NULL WHERE number = 1"),
    ("money_matches_calls", "DELETE FROM charges WHERE number = 2"),
    ("money_matches_calls", "DELETE FROM calls WHERE number = 1"),
    ("money_matches_calls", "UPDATE calls SET state = 'released' WHERE number = 2"),
    ("no_idle_money", "UPDATE calls SET state = 'reserved' WHERE number = 2"),
];

const HISTORY: &str = r#"
    {"op": "admit", "id": "a", "tenant": "t", "payload": "hi"}
    {"op": "admit", "id": "b", "tenant": "t", "payload": "hi"}
    {"op": "fund", "account": "x", "limit": 10}
    {"op": "claim"}
    {"op": "reserve", "id": "a", "generation": 1, "call": "p", "cost": {"x": 3}}
    {"op": "reserve", "id": "a", "generation": 1, "call": "q", "cost": {"x": 3}}
    {"op": "reserve", "id": "a", "generation": 1, "call": "r", "cost": {"x": 3}}
    {"op": "dispatch", "id": "a", "generation": 1, "call": "p"}
    {"op": "dispatch", "id": "a", "generation": 1, "call": "q"}
    {"op": "settle", "id": "a", "generation": 1, "call": "p", "cost": {"x": 2}, "outcome": "failed"}
    {"op": "resolve", "id": "a", "generation": 1}"#;

#[test]
fn audit_catches_a_breach_of_each_invariant() {
    for invariant in INVARIANTS {
        assert!(DAMAGE.iter().any(|(name, _)| *name == invariant.name), "{}", invariant.name);
    }
    for (invariant, damage) in DAMAGE {
        let sandbox = Sandbox::lesson();
        sandbox.feed("pipe", HISTORY).expect(0, "done");
        sandbox.run("audit").expect(0, "invariants hold");
        let damage = format!("PRAGMA ignore_check_constraints = ON; {damage}");
        sandbox.sql().execute_batch(&damage).unwrap();
        sandbox.run("audit").expect(1, invariant);
        let violations = sandbox.run("audit --json").replies()[0]["violations"].take();
        let only_that = violations.as_array().unwrap().iter().all(|v| v["invariant"] == *invariant);
        assert!(only_that, "{damage}: {violations}");
    }
}

#[test]
fn a_transition_that_changes_no_row_fails_and_stores_nothing() {
    let sandbox = Sandbox::lesson();
    sandbox.feed("pipe", admit("a", "t").to_string()).expect(0, "accepted");
    sandbox.run("claim").expect(0, "claimed");
    // The trigger changes the task between the fence and the write, as a missing lock would allow.
    let takeover = "CREATE TRIGGER takeover AFTER INSERT ON effects BEGIN
        UPDATE tasks SET generation = generation + 1; END";
    sandbox.sql().execute_batch(takeover).unwrap();
    let refused = "`finish_task` found its row in an unexpected state";
    sandbox.run("resolve --id a --generation 1").expect(1, refused);
    assert_eq!(sandbox.snapshot().effects, 0);
}
