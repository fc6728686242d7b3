//! The eleven and every other lesson, with a real process for each command.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use spillgate::cli::processes::Processes;
use spillgate::lab::{Lesson, Player, Simulator, frozen};

use crate::support::{Ran, Sandbox, program};

fn spillgate(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    Command::new(program()).current_dir(&sandbox.folder).args(arguments).output().unwrap().into()
}

#[test]
fn the_results_file_is_what_a_run_writes_and_equals_the_frozen_values() {
    let sandbox = Sandbox::empty();
    spillgate(&sandbox, &["scenarios", "--write"]).expect(0, "Wrote results.json");
    let written = fs::read_to_string(sandbox.folder.path().join("results.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), frozen::values());
    assert_eq!(written, include_str!("../results.json"));
}

#[test]
fn check_shows_a_difference_and_fails() {
    let sandbox = Sandbox::empty();
    spillgate(&sandbox, &["scenarios", "--check"]).expect(0, "11 of 11 match the frozen values");
    let mut altered = frozen::values();
    altered["scenarios"]["utf8_budget"]["usage"][1] = json!(30);
    fs::write(sandbox.folder.path().join("results.json"), altered.to_string()).unwrap();
    spillgate(&sandbox, &["scenarios", "--check"])
        .expect(1, "10 of 11 match results.json\n  utf8_budget.usage[1]: expected 30, found 90");
}

#[test]
fn every_lesson_ends_the_same_with_real_processes_as_on_the_simulated_disk() {
    for lesson in Lesson::all().unwrap() {
        let script = lesson.script().unwrap();
        let real = Player::run(&script, Processes::new(program()).unwrap()).unwrap();
        let simulated = Player::run(&script, Simulator::default()).unwrap();
        assert_eq!(real.kept, simulated.kept, "{}", lesson.name);
        // After a race, who holds what is up to chance.
        let settled = script.steps.iter().take_while(|step| step.race.is_none()).count();
        for (real, simulated) in real.events.iter().zip(&simulated.events).take(settled) {
            assert_eq!(real.outcome.facts(), simulated.outcome.facts(), "{}", lesson.name);
        }
        assert!(real.events.iter().all(|event| event.surprise.is_none()), "{}", lesson.name);
    }
}

#[test]
fn run_reports_surprises_bad_lines_and_what_only_the_simulator_can_do() {
    let sandbox = Sandbox::empty();
    let run = |script: &str, flags: &[&str]| {
        fs::write(sandbox.folder.path().join("script"), script).unwrap();
        spillgate(&sandbox, &[&["run", "script"], flags].concat())
    };
    run("shop: admit a x -> accepted", &[]).expect(0, "The queue accepts `a`");
    run("A: claim -> claimed", &[]).expect(1, "line 1: expected status claimed, got empty");
    run("\nA: clam", &[]).expect(2, "script: line 2: unknown step `clam`");
    run("power_cut", &[]).expect(2, "line 1: a power cut needs the simulated disk");
    run("power_cut", &["--simulated"]).expect(0, "The power fails");
    spillgate(&sandbox, &["run", "nothing"]).expect(2, "no such file or lesson");
}
