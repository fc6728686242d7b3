//! Races twelve processes. Any of them may win, but the number of winners is fixed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use spillgate::Usage;
use spillgate::cli::learn::child;

use crate::support::{Sandbox, admit, program, request};

fn race(sandbox: &Sandbox, command: impl Fn(usize) -> Value) -> Vec<Value> {
    let requests: Vec<_> = (0..12).map(command).map(request).collect();
    let replies = child::race(program(), &sandbox.db, &requests).unwrap();
    replies.iter().map(|reply| reply.to_json()).collect()
}

fn counts(replies: &[Value]) -> Value {
    let mut counts = BTreeMap::<_, u64>::new();
    for reply in replies {
        *counts.entry(reply.get("code").unwrap_or(&reply["status"]).as_str()).or_default() += 1;
    }
    json!(counts)
}

#[test]
fn for_the_queues_slots() {
    let sandbox = Sandbox::lesson();
    let replies = race(&sandbox, |racer| admit(&format!("task{racer}"), &format!("tenant{racer}")));
    assert_eq!(counts(&replies), json!({ "accepted": 4, "global_full": 8 }));

    let snapshot = sandbox.snapshot();
    let winners = (0..12).filter(|&racer| replies[racer]["status"] == "accepted");
    let told: BTreeSet<_> = winners.map(|racer| format!("task{racer}")).collect();
    assert_eq!(told, snapshot.tasks.into_iter().map(|task| task.id).collect());
    assert_eq!(snapshot.usage, Usage { slots: 4, bytes: 8 });
}

#[test]
fn for_one_tenants_slots() {
    let sandbox = Sandbox::lesson();
    let replies = race(&sandbox, |racer| admit(&format!("task{racer}"), "t"));
    assert_eq!(counts(&replies), json!({ "accepted": 2, "tenant_full": 10 }));
    assert_eq!(sandbox.snapshot().usage, Usage { slots: 2, bytes: 4 });
}

#[test]
fn for_one_id() {
    let replies = race(&Sandbox::lesson(), |racer| admit("a", ["t", "u"][racer % 2]));
    assert_eq!(counts(&replies), json!({ "accepted": 1, "replay": 5, "conflict": 6 }));
}

#[test]
fn to_create_the_file() {
    for _ in 0..5 {
        let sandbox = Sandbox::empty();
        let replies = race(&sandbox, |racer| json!({ "op": "init", "lease": 1 + racer % 2 }));
        assert_eq!(counts(&replies), json!({ "created": 1, "exists": 5, "settings_differ": 6 }));
        assert_eq!(sandbox.snapshot().intents, 0);
    }
}

/// Twelve tasks, `0` to `11`, each held at generation 1.
fn twelve_held() -> Sandbox {
    let sandbox = Sandbox::with("init --clock logical");
    let hold =
        |id: usize| format!("{}\n{}\n", admit(&id.to_string(), "t"), json!({ "op": "claim" }));
    sandbox.feed("pipe", (0..12).map(hold).collect::<String>()).expect(0, "claimed");
    sandbox
}

#[test]
fn for_one_budget_and_then_to_settle_one_call() {
    let sandbox = twelve_held();
    sandbox.run("fund --account money --limit 100").expect(0, "funded");
    sandbox.run("fund --account ample --limit 100").expect(0, "funded");
    let replies = race(&sandbox, |racer| {
        let (id, cost) = (racer.to_string(), json!({ "ample": 1, "money": 30 }));
        json!({ "op": "reserve", "id": id, "generation": 1, "call": "c", "cost": cost })
    });
    assert_eq!(counts(&replies), json!({ "reserved": 3, "insufficient": 9 }));
    sandbox.run("balance --account money").expect(0, "10 of 100 available, 90 reserved");
    sandbox.run("balance --account ample").expect(0, "97 of 100 available, 3 reserved");

    let id = replies.iter().position(|reply| reply["status"] == "reserved").unwrap().to_string();
    let replies =
        race(&sandbox, |_| json!({ "op": "dispatch", "id": id, "generation": 1, "call": "c" }));
    assert_eq!(counts(&replies), json!({ "dispatched": 1, "already_dispatched": 11 }));
    let replies = race(&sandbox, |_| {
        let cost = json!({ "money": 25 });
        json!({ "op": "settle", "id": id, "generation": 1, "call": "c", "cost": cost, "outcome": "failed" })
    });
    assert_eq!(counts(&replies), json!({ "settled": 1, "replay": 11 }));
    sandbox.run("balance --account money").expect(0, "60 reserved and 25 spent");
    sandbox.run("audit").expect(0, "invariants hold");
}

#[test]
fn a_cancel_against_a_resolve_keeps_the_effect_and_both_hear_the_same_story() {
    let sandbox = twelve_held();
    for first in [0, 6] {
        let replies = race(&sandbox, |racer| {
            let id = (first + racer / 2).to_string();
            match racer % 2 {
                0 => json!({ "op": "cancel", "id": id }),
                _ => json!({ "op": "resolve", "id": id, "generation": 1 }),
            }
        });
        for (pair, task) in replies.chunks(2).zip(&sandbox.snapshot().tasks[first..]) {
            let story = json!([pair[0]["status"], pair[1]["status"], task.state]);
            let cancel_won = json!(["cancel_requested", "cancelled", "cancelled"]);
            assert!(story == cancel_won || story == json!(["finished", "done", "done"]), "{story}");
        }
    }
    let snapshot = sandbox.snapshot();
    assert_eq!((snapshot.effects, snapshot.usage), (12, Usage { slots: 0, bytes: 0 }));
}

#[test]
fn to_claim_and_to_resolve() {
    let sandbox = Sandbox::lesson();
    for id in ["a", "b", "c"] {
        sandbox.feed("pipe", admit(id, id).to_string()).expect(0, "accepted");
    }
    let replies = race(&sandbox, |_| json!({ "op": "claim" }));
    assert_eq!(counts(&replies), json!({ "claimed": 3, "empty": 9 }));
    let claimed: BTreeSet<_> = replies.iter().filter_map(|reply| reply["id"].as_str()).collect();
    assert_eq!(claimed, ["a", "b", "c"].into());

    let replies = race(&sandbox, |_| json!({ "op": "resolve", "id": "a", "generation": 1 }));
    assert_eq!(counts(&replies), json!({ "done": 1, "stale": 11 }));
    assert_eq!(sandbox.snapshot().usage, Usage { slots: 2, bytes: 4 });
}
