//! The contract's state diagram has exactly the arrows that the engine follows.

use std::collections::{BTreeMap, BTreeSet};

use spillgate::Queue;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::STEPS;
use crate::commands::Commands;

const CONTRACT: &str = include_str!("../../docs/use/contract.md");
const NO_TASK: &str = "[*]";

/// The state and generation of each task.
fn tasks(queue: &mut Queue) -> BTreeMap<String, (String, u64)> {
    let tasks = queue.snapshot().unwrap().tasks.into_iter();
    tasks.map(|task| (task.id, (task.state.to_string(), task.generation))).collect()
}

#[test]
fn every_arrow_happens_and_nothing_else_does() {
    let mut happened = BTreeSet::new();
    for seed in 0..100 {
        let (mut queue, mut before) = (Queue::in_memory(), BTreeMap::new());
        for command in Commands::sequence(seed, STEPS) {
            let _ = queue.apply(&command.to_string().parse().unwrap());
            let after = tasks(&mut queue);
            for id in before.keys().chain(after.keys()) {
                let ends = [before.get(id), after.get(id)];
                if ends[0] != ends[1] {
                    happened
                        .insert(ends.map(|end| end.map_or(NO_TASK, |end| &end.0)).join(" --> "));
                }
            }
            before = after;
        }
    }
    let arrows = CONTRACT.lines().filter(|line| line.contains(" --> "));
    let drawn = arrows.map(|line| line.split(':').next().unwrap().trim().to_owned()).collect();
    let wrong: Vec<_> = happened.symmetric_difference(&drawn).collect();
    assert!(wrong.is_empty(), "drawn but never seen, or seen but not drawn: {wrong:#?}");
}
