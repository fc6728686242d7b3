//! Tests that a command costs the same at any backlog and any size of ledger. Cost is counted in
//! steps of SQLite's virtual machine, so it does not depend on the computer's load.

use std::collections::BTreeSet;

use rusqlite::{Connection, StatementStatus};
use serde_json::{Value, json};

use super::store::executor::{Args, Executor, OnRow, Statement};
use super::store::open;
use super::{Queue, Result};
use crate::command::Request;

struct Counting {
    connection: Connection,
    steps: i32,
    /// The names of the statements that touched checkpoints, the ledger or the breakers.
    extras: BTreeSet<String>,
}

impl Executor for Counting {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let changed = self.connection.run(statement, args, on_row)?;
        if statement.name != "create_schema" {
            let prepared = self.connection.prepare_cached(statement.sql)?;
            self.steps += prepared.reset_status(StatementStatus::VmStep);
            // Compiling is slow but takes no steps. The pragmas of `init` cause one recompile.
            let compiled_again = prepared.get_status(StatementStatus::RePrepare);
            let for_new_values = !args.is_empty() && compiled_again > 1;
            assert!(!for_new_values, "{} is compiled for each value", statement.name);
            let tables = ["checkpoints", "accounts", "calls", "call_rows", "charges", "breakers"];
            let words: Vec<_> = statement.sql.split_whitespace().collect();
            let is_extra = |pair: &[&str]| {
                ["FROM", "JOIN", "INTO", "UPDATE"].contains(&pair[0]) && tables.contains(&pair[1])
            };
            if words.windows(2).any(is_extra) {
                self.extras.insert(statement.name.into());
            }
        }
        Ok(changed)
    }
}

/// Each of these is the history of every task in one kind of backlog.
const BACKLOGS: &[&str] = &[
    "admit",
    "admit_delayed",
    "admit claim",
    "admit claim cancel",
    "admit claim fail",
    "admit claim quarantine",
    "admit claim resolve",
    "admit claim fund reserve",
    "admit claim fund reserve dispatch",
    "admit claim fund reserve dispatch settle_failed checkpoint resolve",
];

/// Every command whose cost is promised, as the histories of a few more tasks.
const MEASURED: &[&str] = &[
    "admit admit_refused claim heartbeat resolve",
    "admit claim fund reserve dispatch settle checkpoint inspect balance calls defer cancel",
    "admit claim fund reserve release quarantine reconcile",
    "admit claim fund reserve dispatch settle_failed fail cancel",
    "admit claim fund reserve cancel resolve",
    "admit claim quarantine redrive cancel",
];

fn new_queue() -> Queue {
    queue_with("fifo", 1)
}

fn queue_with(order: &str, tenant_slots: u64) -> Queue {
    let connection = open::with_statement_cache(Connection::open_in_memory().unwrap());
    let mut queue = Queue::over(Counting { connection, steps: 0, extras: BTreeSet::new() });
    let init = json!({
        "op": "init", "clock": "logical", "lease": 5, "order": order,
        "limits": { "tenant_slots": tenant_slots },
        "policy": { "deadline": 9_000, "jitter": false }, "breaker": { "threshold": 1 },
    });
    apply(&mut queue, init, "created");
    queue
}

/// Runs `command`, checks its status, and returns the steps that it took.
fn apply(queue: &mut Queue, command: Value, status: &str) -> i32 {
    let before = queue.executor::<Counting>().steps;
    let reply = queue.apply(&Request::from_json(command.clone()).unwrap());
    assert!(status.split('|').any(|status| status == reply.status()), "{command}\n{reply:?}");
    assert!(queue.executor::<Counting>().steps > before, "nothing was counted");
    queue.executor::<Counting>().steps - before
}

/// Takes task `id` through `history`. Its call, step, account and service are all named `name`.
fn live(queue: &mut Queue, id: &str, name: &str, history: &str) -> Vec<i32> {
    let cost = json!({ name: 1 });
    let admit = |task: &str, delay: u64| json!({ "op": "admit", "id": task, "tenant": id, "payload": "x", "policy": { "delay": delay } });
    let held = |op: &str, mut fields: Value| {
        (fields["op"], fields["id"], fields["generation"]) = (op.into(), id.into(), 1.into());
        fields
    };
    let settle =
        |outcome| held("settle", json!({ "call": name, "cost": cost, "outcome": outcome }));
    let command = |op: &str| match op {
        "admit" => (admit(id, 0), "accepted"),
        "admit_delayed" => (admit(id, 50), "accepted"),
        "admit_refused" => (admit("another", 0), "tenant_full"),
        "claim" => (json!({ "op": op }), "claimed"),
        "reclaim" => (json!({ "op": "claim", "tick": 5 }), "claimed"),
        "heartbeat" => (held(op, json!({})), "extended"),
        "resolve" => (held(op, json!({})), "done|cancelled"),
        "quarantine" => (held("resolve", json!({ "quarantine": true })), "quarantined"),
        "redrive" => (held(op, json!({})), "redriven"),
        "reconcile" => (held(op, json!({ "outcome": "done" })), "done"),
        "fail" => (held(op, json!({ "class": "transient" })), "retry"),
        "defer" => (held(op, json!({ "after": 9 })), "retry"),
        "cancel" => (json!({ "op": op, "id": id }), "cancelled|cancel_requested"),
        "checkpoint" => (held(op, json!({ "step": name, "value": "v" })), "saved"),
        "fund" => (json!({ "op": op, "account": name, "limit": 9 }), "funded"),
        "reserve" => (held(op, json!({ "call": name, "cost": cost, "service": name })), "reserved"),
        "dispatch" => (held(op, json!({ "call": name })), "dispatched"),
        "release" => (held(op, json!({ "call": name })), "released"),
        "settle" => (settle("succeeded"), "settled"),
        "settle_failed" => (settle("failed"), "settled"),
        "balance" => (json!({ "op": op, "account": name }), "found"),
        "inspect" => (json!({ "op": op, "id": id }), "found"),
        "calls" => (json!({ "op": op, "id": id }), "ok"),
        other => panic!("no command is called `{other}`"),
    };
    history.split(' ').map(command).map(|(command, status)| apply(queue, command, status)).collect()
}

#[test]
fn no_kind_of_backlog_makes_a_command_dearer() {
    for (backlog, order) in BACKLOGS.iter().flat_map(|kind| [(kind, "fifo"), (kind, "round_robin")])
    {
        let costs = |tasks| {
            let mut queue = queue_with(order, 1);
            // The measured tasks must be the ones claimed, so a waiting backlog comes after them.
            let measured: Vec<_> =
                (0..MEASURED.len()).map(|number| format!("new{number}")).collect();
            let is_in_line = *backlog == "admit";
            for id in measured.iter().filter(|_| is_in_line) {
                live(&mut queue, id, id, "admit");
            }
            for id in (0..tasks).map(|number| format!("old{number:04}")) {
                live(&mut queue, &id, &id, backlog);
            }
            let mut costs = vec![live(&mut queue, "late", "late", "admit cancel")];
            for (id, history) in measured.iter().zip(MEASURED) {
                let history = if is_in_line { &history["admit ".len()..] } else { history };
                costs.push(live(&mut queue, id, id, history));
            }
            costs.push(vec![apply(&mut queue, json!({ "op": "claim" }), "claimed|empty")]);
            costs
        };
        assert_eq!(costs(300), costs(5), "{order}, behind tasks that went through `{backlog}`");
    }
}

#[test]
fn a_purge_costs_the_same_beside_any_history() {
    const PAID: &str = "admit claim fund reserve dispatch settle checkpoint resolve";
    for history in [PAID, "admit claim fund reserve dispatch resolve"] {
        let costs = |tasks| {
            let mut queue = new_queue();
            let purge = |queue: &mut _, tick: u64| {
                apply(queue, json!({ "op": "purge", "tick": tick }), "purged")
            };
            live(&mut queue, "first", "first", PAID);
            purge(&mut queue, 1);
            for id in (0..tasks).map(|number| format!("old{number:04}")) {
                live(&mut queue, &id, &id, history);
            }
            let window = queue.settings().unwrap().replay_window;
            let one = purge(&mut queue, window);
            assert_eq!(queue.snapshot().unwrap().intents, tasks);
            // Tasks that wait for a bill are looked at once, not by every purge.
            while queue.at(window + 1).purge_is_due().unwrap() {
                purge(&mut queue, window + 1);
            }
            (one, purge(&mut queue, window + 1))
        };
        assert_eq!(costs(300), costs(5), "beside tasks that went through `{history}`");
    }
}

#[test]
fn stats_costs_the_same_however_many_tasks_are_in_line_or_done() {
    let costs = |tasks: u32| {
        let mut queue = queue_with("fifo", 1_000);
        for id in (0..2 * tasks).map(|number| number.to_string()) {
            let admit = json!({ "op": "admit", "id": id, "tenant": "t", "payload": "x" });
            apply(&mut queue, admit, "accepted");
        }
        for id in (0..tasks).map(|number| number.to_string()) {
            live(&mut queue, &id, "", "claim resolve");
        }
        apply(&mut queue, json!({ "op": "stats" }), "ok")
    };
    assert_eq!(costs(300), costs(5));
}

#[test]
fn a_turn_costs_the_same_behind_any_flood() {
    let costs = |flood| {
        let mut queue = queue_with("round_robin", 1_000);
        for (number, tenant) in std::iter::repeat_n("loud", flood).chain(["quiet"]).enumerate() {
            let id = number.to_string();
            let admit = json!({ "op": "admit", "id": id, "tenant": tenant, "payload": "x" });
            apply(&mut queue, admit, "accepted");
        }
        [(); 3].map(|()| apply(&mut queue, json!({ "op": "claim" }), "claimed"))
    };
    assert_eq!(costs(300), costs(5));
}

#[test]
fn a_long_attempt_pays_no_more_for_its_last_call_than_for_an_early_one() {
    let mut queue = new_queue();
    live(&mut queue, "agent", "", "admit claim");
    let step = |number| {
        let history = "fund reserve dispatch settle checkpoint heartbeat";
        live(&mut queue, "agent", &format!("step{number:04}"), history)
    };
    let costs: Vec<_> = (0..300).map(step).collect();
    assert_eq!(costs[299], costs[5]);
}

#[test]
fn a_plain_task_touches_neither_checkpoints_nor_the_ledger() {
    let mut queue = new_queue();
    for (id, history) in [
        ("done", "admit admit_refused claim heartbeat resolve"),
        ("parked", "admit claim quarantine redrive cancel"),
        ("lapsed", "admit claim"),
    ] {
        live(&mut queue, id, id, history);
    }
    assert_eq!(queue.executor::<Counting>().extras, BTreeSet::new());
    // Only a claim that takes over a lapsed lease reads the earlier attempt's calls and
    // checkpoints.
    live(&mut queue, "lapsed", "", "reclaim");
    assert_eq!(
        Vec::from_iter(&queue.executor::<Counting>().extras),
        ["loose_call", "read_checkpoints"]
    );
}
