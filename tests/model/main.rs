//! Tests the engine against a model: a second implementation of the contract that shares no code
//! with it. Both get the same random commands, and must agree on every reply and all stored state.

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

mod commands;
mod diagram;
#[cfg(all(feature = "lab", not(target_family = "wasm")))]
mod faults;
mod ledger;
mod model;
mod order;
mod reads;
mod repair;
mod task;
mod upkeep;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use spillgate::Queue;

use commands::Commands;
use model::Model;

/// Set `SEEDS` while building for a longer search.
const SEEDS: Option<&str> = option_env!("SEEDS");
const STEPS: usize = 150;

const REPLIES: &str = "
    admit: accepted replay conflict oversize global_full tenant_full
    claim: claimed empty error
    resolve: done quarantined cancelled stale
    cancel_unstarted: cancelled not_cancelled
    redrive: redriven stale global_full tenant_full
    redrive_failed: redriven
    keep_evidence: kept exists not_found
    correct_estimates: corrected not_found
    redrive_all: redriven
    reconcile: done failed stale
    heartbeat: extended cancel_requested stale
    fail: retry failed expired cancelled stale unknown_outcome attempts_exhausted wait_too_long
    defer: retry expired cancelled stale unknown_outcome wait_too_long
    cancel: cancel_requested cancelled finished not_found
    checkpoint: saved replay conflict oversize stale
    fund: funded
    reserve: reserved replay conflict stale cancel_requested
    reserve: calls_exhausted breaker_open insufficient probe
    dispatch: dispatched already_dispatched cancel_requested stale not_found
    release: released not_released
    settle: settled replay conflict not_dispatched not_found
    balance: found not_found
    inspect: found not_found
    list: ok
    calls: ok
    configure: configured
    purge: purged unsettled
    stats: ok
    snapshot: ok
    audit: ok";

#[test]
fn the_engine_agrees_with_the_model() {
    let mut reached = BTreeSet::new();
    for seed in 0..SEEDS.map_or(100, |seeds| seeds.parse().unwrap()) {
        let commands = Commands::sequence(seed, STEPS);
        if compare(&commands, &mut reached).is_err() {
            let commands = shrink(commands);
            let difference = compare(&commands, &mut reached).unwrap_err();
            let lines: Vec<_> = commands.iter().map(Value::to_string).collect();
            panic!("seed {seed}, shrunk to\n{}\n{difference}", lines.join("\n"));
        }
    }
    let promised = REPLIES.lines().filter_map(|line| line.trim().split_once(": "));
    let promised = promised.flat_map(|(op, replies)| replies.split(' ').map(move |r| (op, r)));
    let missed: Vec<_> =
        promised.filter(|(op, reply)| !reached.contains(&format!("{op} {reply}"))).collect();
    assert!(missed.is_empty(), "never reached: {missed:?}");
}

/// Runs `init` and the commands after it on both sides, then reads everything back.
fn compare(commands: &[Value], reached: &mut BTreeSet<String>) -> Result<(), String> {
    let mut queue = Queue::in_memory();
    let mut engine = |command: &Value| queue.apply(&command.to_string().parse().unwrap()).to_json();
    assert_eq!(engine(&commands[0])["status"], "created");
    let mut model = Model::new(&commands[0]);
    let mut step = |command: &Value| {
        let (expected, actual) = (model.apply(command), engine(command));
        match difference(&expected, &actual) {
            Some(at) => Err(format!("{command}\ndiffers at {at}\nengine: {actual}")),
            None => Ok(expected),
        }
    };
    for command in &commands[1..] {
        let reply = step(command)?;
        let probe = (reply["probe"] == true).then_some("probe");
        let unsettled = (reply["unsettled"] == 1).then_some("unsettled");
        let words = [reply["status"].as_str(), reply["reason"].as_str(), probe, unsettled];
        let op = command["op"].as_str().unwrap();
        reached.extend(words.into_iter().flatten().map(|word| format!("{op} {word}")));
    }
    let reads = ["snapshot", "list", "calls", "stats", "audit"].map(|op| json!({ "op": op }));
    reads.iter().try_for_each(|read| step(read).map(drop))
}

/// The first place where they differ. The engine's replies may carry more fields than the model's.
fn difference(model: &Value, engine: &Value) -> Option<String> {
    match (model, engine) {
        (Value::Object(fields), Value::Object(_)) if !fields.is_empty() => fields
            .iter()
            .find_map(|(key, value)| Some(format!(".{key}{}", difference(value, &engine[key])?))),
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => (0..ours.len())
            .find_map(|at| Some(format!("[{at}]{}", difference(&ours[at], &theirs[at])?))),
        _ => (model != engine).then(|| format!(": the model has {model}, the engine {engine}")),
    }
}

/// Drops ever shorter runs of commands, for as long as the two sides still disagree.
fn shrink(mut commands: Vec<Value>) -> Vec<Value> {
    for run in [32, 16, 8, 4, 2, 1, 1] {
        for start in (1..commands.len()).rev().step_by(run) {
            let mut shorter = commands.clone();
            shorter.drain(start..(start + run).min(commands.len()));
            if compare(&shorter, &mut BTreeSet::new()).is_err() {
                commands = shorter;
            }
        }
    }
    commands
}
