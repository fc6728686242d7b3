//! Twelve processes at once. Who wins is open; how many win is not.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use spillgate::Usage;
use spillgate::cli::child;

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
    assert_eq!(snapshot.usage, Usage(4, 8));
}

#[test]
fn for_one_tenants_slots() {
    let sandbox = Sandbox::lesson();
    let replies = race(&sandbox, |racer| admit(&format!("task{racer}"), "t"));
    assert_eq!(counts(&replies), json!({ "accepted": 2, "tenant_full": 10 }));
    assert_eq!(sandbox.snapshot().usage, Usage(2, 4));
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
    assert_eq!(sandbox.snapshot().usage, Usage(2, 4));
}
