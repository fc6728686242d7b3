//! Tests the upgrade of a file from release 0.1.0, with tasks in every state and open calls.

use std::process::Stdio;

use rusqlite::types::Value as Cell;
use serde_json::Value;

use crate::support::{Ran, Sandbox, lines};

const FILE: &[u8] = include_bytes!("../tests/released/format-1.sqlite");
/// Each line is a command, and what that release replied to it on that file.
const REPLIES: &str = include_str!("../tests/released/format-1.jsonl");

fn released() -> Sandbox {
    let sandbox = Sandbox::empty();
    std::fs::write(&sandbox.db, FILE).unwrap();
    sandbox
}

/// Whether `new` has all that `old` has. It may have more fields.
fn covers(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(fields)) if !fields.is_empty() => {
            fields.iter().all(|(name, value)| covers(&new[name], value))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| covers(new, old))
        }
        _ => new == old,
    }
}

/// The columns of each table and view, and the definition of each index and trigger.
fn structure(sandbox: &Sandbox) -> Vec<[Cell; 3]> {
    let select = "
        SELECT s.name, c.name, format('%s %d %s %d %d', c.type, c.\"notnull\", c.dflt_value, c.pk, c.hidden)
        FROM sqlite_schema AS s, pragma_table_xinfo(s.name) AS c WHERE s.type IN ('table', 'view')
        UNION SELECT name, wr, strict FROM pragma_table_list WHERE schema = 'main'
        UNION SELECT name, type, trim(sql, char(10)) FROM sqlite_schema WHERE type IN ('index', 'trigger')
        ORDER BY 1, 2";
    let sql = sandbox.sql();
    let mut select = sql.prepare(select).unwrap();
    let rows = select.query_map([], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]));
    rows.unwrap().map(Result::unwrap).collect()
}

#[test]
fn it_opens_whole() {
    let sandbox = released();
    for line in REPLIES.lines() {
        let [command, old]: [Value; 2] = serde_json::from_str(line).unwrap();
        let new = &sandbox.feed("pipe", lines([command])).replies()[0];
        assert!(covers(new, &old), "it was {old}\nand is {new}");
    }
    assert_eq!(structure(&sandbox), structure(&Sandbox::with("init --order round_robin")));
}

#[test]
fn its_work_goes_on() {
    released().session(
        "
        audit                                                            => 0 invariants hold
        inspect --id inflight                                            => 0 attempt 2: running
        dispatch --id inflight --generation 2 --call unsent              => 0 dispatched
        settle --id inflight --generation 2 --call sent --outcome failed => 0 usd=5 is assumed
        resolve --id inflight --generation 2 --result late               => 0 done
        resolve --id cancel_requested --generation 2                     => 0 cancelled
        claim                                                            => 0 attempt        1
        claim --tick 2000                                                => 0 claimed
        redrive --failed                                                 => 0 1 task back in line
        redrive --id quarantined --generation 2                          => 0 redriven
        admit --id purged --tenant gone --payload old                    => 0 accepted
        inspect --id purged                                              => 0 at generation 1
        balance --account usd                                            => 0 26 spent, 5 of it estimated
        purge                                                            => 0 4 finished tasks
        audit                                                            => 0 invariants hold",
    );
}

#[test]
fn an_attempt_number_from_before_does_not_come_again() {
    released().session(
        "
        cancel --id queued => 0 cancelled
        claim --tick 1101  => 0 attempt        3",
    );
}

#[test]
fn many_processes_can_open_it_at_once() {
    let sandbox = released();
    let holder = sandbox.sql();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let start = |number| {
        let mut admit = sandbox.command(&format!("admit --id n{number} --tenant t --payload x"));
        admit.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let racers: Vec<_> = (0..12).map(start).collect();
    drop(holder);
    for racer in racers {
        Ran::from(racer.wait_with_output().unwrap()).expect(0, "accepted");
    }
    assert_eq!(sandbox.snapshot().intents, 21);
}

#[test]
fn a_process_of_that_release_can_begin_no_transaction_afterwards() {
    let sandbox = released();
    let old_process = sandbox.sql();
    // That release runs this first in every transaction.
    let mut read_clock = old_process.prepare("SELECT tick, skew, revision FROM clock").unwrap();
    assert_eq!(read_clock.query_row([], |row| row.get(0)), Ok(101));
    sandbox.run("stats").expect(0, "5 slots");
    assert!(read_clock.query_row([], |row| row.get::<_, i64>(0)).is_err());
}

#[test]
fn the_schema_refuses_impossible_states_in_new_and_upgraded_files() {
    let new = Sandbox::with("init --clock logical");
    new.session(
        "
        admit --id a --tenant t --payload x              => 0 accepted
        admit --id b --tenant t --payload x              => 0 accepted
        claim                                            => 0 claimed
        fund --account x --limit 1                       => 0 funded
        reserve --id a --generation 1 --call c --cost x=1 => 0 reserved",
    );
    for sandbox in [new, released()] {
        sandbox.run("audit").expect(0, "invariants hold");
        for damage in [
            "UPDATE tasks SET state = 'odd', due = NULL, reason = NULL",
            "UPDATE tasks SET due = NULL WHERE state = 'queued'",
            "UPDATE tasks SET lease = 0 WHERE state = 'inflight'",
            "UPDATE tasks SET state = 'done' WHERE state = 'inflight'",
            "UPDATE tasks SET state = 'quarantined', due = NULL WHERE state = 'inflight'",
            "UPDATE calls SET state = 'odd'",
            "UPDATE usage SET slots = -1",
        ] {
            let error = sandbox.sql().execute_batch(damage).expect_err(damage);
            assert!(error.to_string().starts_with("CHECK constraint failed"), "{damage}: {error}");
        }
    }
}
