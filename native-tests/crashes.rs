//! Kills a process at every crash point. The next process must find all of its command or none.

use rusqlite::types::Value;
use serde_json::json;
use spillgate::cli::learn::child::Answer;
use spillgate::lab::host::{CrashPoint, Operation};

use crate::support::{Sandbox, admit, request};

/// A sequence with every writing command. The columns are the name in its crash points, the
/// command, its status, and the status of a repeat.
const LIFE: &str = "
    init       | init --preset lesson                                  | created     | exists
    admit      | admit --id a --tenant t --payload abc                 | accepted    | replay
    cancel     | cancel_unstarted --id a                               | cancelled   | not_cancelled
    fund       | fund --account x --limit 10                           | funded      | funded
    fund       | fund --account y --limit 10                           | funded      | funded
    admit      | admit --id b --tenant t --payload abc                 | accepted    | replay
    claim      | claim --tick 1                                        | claimed     | empty
    heartbeat  | heartbeat B1 --tick 2                                 | extended    | extended
    reserve    | reserve B1 --call p --cost x=4 --cost y=1             | reserved    | replay
    release    | release B1 --call p                                   | released    | released
    reserve    | reserve B1 --call q --cost x=4 --cost y=1 --service s | reserved    | replay
    dispatch   | dispatch B1 --call q                                  | dispatched  | already_dispatched
    settle     | settle B1 --call q --cost x=5 --cost y=0 --outcome failed | settled | replay
    checkpoint | checkpoint B1 --step one --value v                    | saved       | replay
    reserve    | reserve B1 --call r --cost x=1                        | reserved    | replay
    defer      | defer B1 --after 1                                    | retry       | stale
    claim      | claim --tick 4                                        | claimed     | empty
    fail       | fail --id b --generation 2 --class unknown --error e  | quarantined | stale
    redrive    | redrive --reason unknown_outcome                      | redriven    | redriven
    claim      | claim                                                 | claimed     | empty
    resolve    | resolve --id b --generation 4 --quarantine            | quarantined | stale
    redrive    | redrive --id b --generation 4                         | redriven    | stale
    claim      | claim                                                 | claimed     | empty
    fail       | fail --id b --generation 6 --class unknown            | quarantined | stale
    reconcile  | reconcile --id b --generation 6 --outcome done        | done        | stale
    keep_evidence | keep_evidence B1 --output receipt                  | kept        | exists
    admit      | admit --id e --tenant t --payload abc                 | accepted    | replay
    claim      | claim                                                 | claimed     | empty
    reserve    | reserve --id e --generation 1 --call p --cost x=1     | reserved    | replay
    dispatch   | dispatch --id e --generation 1 --call p               | dispatched  | already_dispatched
    settle     | settle --id e --generation 1 --call p --outcome failed | settled    | replay
    correct_estimates | correct_estimates --account x --amount 0       | corrected   | corrected
    fail       | fail --id e --generation 1 --class permanent          | failed      | stale
    redrive    | redrive --failed                                      | redriven    | redriven
    cancel     | cancel --id e                                         | cancelled   | finished
    admit      | admit --id c --tenant t --payload abc                 | accepted    | replay
    claim      | claim                                                 | claimed     | empty
    resolve    | resolve --id c --generation 1 --tick 5                | done        | stale
    admit      | admit --id d --tenant t --payload abc                 | accepted    | replay
    claim      | claim                                                 | claimed     | empty
    reserve    | reserve --id d --generation 1 --call p --cost x=1     | reserved    | replay
    cancel     | cancel --id d                                         | cancel_requested | cancel_requested
    resolve    | resolve --id d --generation 1 --result late           | cancelled   | stale
    configure  | configure --replay-window 1 --tenant-slots 1          | configured  | configured
    purge      | purge --tick 9                                        | purged      | purged";

/// Every row of every table. A database that is not yet a queue has none.
fn rows(sandbox: &Sandbox) -> Vec<(String, Vec<Value>)> {
    let sql = sandbox.sql();
    let mut tables = sql.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let mut rows = Vec::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        let mut select = sql.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let columns = select.column_count();
        let read = select.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
        rows.extend(read.unwrap().map(|row| (table.clone(), row.unwrap())));
    }
    rows
}

fn copy(original: &Sandbox) -> Sandbox {
    let sandbox = Sandbox::empty();
    if original.db.exists() {
        std::fs::copy(&original.db, &sandbox.db).unwrap();
    }
    sandbox
}

#[test]
fn every_crash_point_leaves_all_or_nothing_and_a_retry_is_safe() {
    let (mut before, mut untried) = (Sandbox::empty(), CrashPoint::all().collect::<Vec<_>>());
    for step in LIFE.replace("B1", "--id b --generation 1").trim().lines() {
        let cells: Vec<_> = step.split('|').map(str::trim).collect();
        let [operation, command, first_status, repeat_status] = cells[..] else { panic!("{step}") };
        let after = copy(&before);
        after.run(command).expect(0, first_status);
        let (nothing, all) = (rows(&copy(&before)), rows(&after));
        assert_ne!(nothing, all, "{command} changes nothing");

        for point in CrashPoint::all().filter(|point| <&str>::from(point.operation()) == operation)
        {
            if point == CrashPoint::BetweenEffectDone && command.contains("--quarantine") {
                continue;
            }
            let (sandbox, crash) = (copy(&before), format!("{command} --crash-at {point}"));
            let crashed = sandbox.run(&crash);
            assert_eq!((crashed.code, &*crashed.out, &*crashed.err), (Some(73), "", ""), "{crash}");
            assert!(sandbox.db.with_extension("sqlite-wal").exists(), "{crash} cleaned up");

            let committed = matches!(point, CrashPoint::AfterCommit(_));
            assert_eq!(&rows(&sandbox), if committed { &all } else { &nothing }, "{crash}");
            let retry = sandbox.run(&format!("{command} --json")).statuses();
            assert_eq!(retry, [if committed { repeat_status } else { first_status }], "{crash}");
            assert_eq!(rows(&sandbox), all, "the retry of {crash}");
            untried.retain(|&other| other != point);
        }
        after.run("audit").expect(0, "invariants hold");
        before = after;
    }
    assert_eq!(untried, []);
}

#[test]
fn a_child_answers_until_it_reaches_its_point() {
    let sandbox = Sandbox::lesson();
    let mut child = sandbox.child(Some(CrashPoint::AfterCommit(Operation::Claim)));
    let reply = child.ask(&request(admit("a", "t"))).unwrap().reply().unwrap();
    assert_eq!(reply.status(), "accepted");
    for _ in 0..2 {
        let answer = child.ask(&request(json!({ "op": "claim" }))).unwrap();
        assert_eq!(answer, Answer::Died { exit_code: Some(73) });
    }
    assert_eq!(sandbox.snapshot().tasks[0].generation, 1);
}

#[test]
fn a_crashing_pipe_has_committed_and_answered_all_that_came_before() {
    let sandbox = Sandbox::lesson();
    let input = format!("{}\n{}\n{}\n", admit("a", "t"), json!({ "op": "claim" }), admit("b", "t"));
    let crashed = sandbox.feed("pipe --crash-at before_claim_commit", input);
    assert_eq!(crashed.expect(73, "accepted").statuses(), ["accepted"]);
    assert_eq!(sandbox.snapshot().intents, 1);
}

#[test]
fn a_deadline_holds_though_every_command_opens_the_file_anew() {
    Sandbox::lesson().session(
        "
        admit --id a --tenant t --payload x --deadline 10     => 0 accepted
        claim                                                 => 0 claimed
        fail --id a --generation 1 --class transient          => 0 retry
        claim --tick 6                                        => 0 claimed
        fail --id a --generation 2 --class transient          => 0 retry
        claim --tick 10                                       => 3 empty
        inspect --id a                                        => 0 expired",
    );
}
