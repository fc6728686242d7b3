//! Runs the eleven frozen scenarios and every other lesson, with a real process for each command.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use spillgate::cli::learn::processes::Processes;
use spillgate::lab::content::Lesson;
use spillgate::lab::host::Simulator;
use spillgate::lab::play::{Player, Transcript};
use spillgate::lab::scenarios;
use spillgate::lab::script::Script;

use crate::support::{Ran, Sandbox, program};

#[test]
fn the_results_file_is_what_a_run_writes_and_equals_the_frozen_values() {
    let sandbox = Sandbox::empty();
    sandbox.spillgate(&["scenarios", "--write"], "").expect(0, "Wrote results.json");
    let written = fs::read_to_string(sandbox.folder.path().join("results.json")).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), scenarios::values());
    assert_eq!(written, include_str!("../results.json"));
}

#[test]
fn check_shows_a_difference_and_fails() {
    let sandbox = Sandbox::empty();
    sandbox.spillgate(&["scenarios", "--check"], "").expect(0, "11 of 11 match the frozen values");
    let mut altered = scenarios::values();
    altered["scenarios"]["utf8_budget"]["usage"][1] = json!(30);
    fs::write(sandbox.folder.path().join("results.json"), altered.to_string()).unwrap();
    sandbox
        .spillgate(&["scenarios", "--check"], "")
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
fn a_crash_after_any_statement_leaves_the_same_on_both_hosts() {
    let steps = [
        "ops: fund cents 9",
        "shop: admit a x",
        "A: claim",
        "A: reserve call cost.cents=4",
        "@5 B: claim",
        "A: resolve",
        "B: resolve sent",
        "ops: stats",
    ];
    for (victim, step) in steps.iter().enumerate() {
        let survives = |statements: &usize| {
            let before = steps[..victim].join("\n");
            let text = format!("{before}\n{step} crash={statements}\nops: snapshot\nops: stats");
            let script: Script = text.parse().unwrap();
            let facts =
                |run: Transcript| Value::from_iter(run.events.iter().map(|it| it.outcome.facts()));
            let real = facts(Player::run(&script, Processes::new(program()).unwrap()).unwrap());
            assert_eq!(real, facts(Player::run(&script, Simulator::default()).unwrap()), "{text}");
            real[victim]["status"] != "crashed"
        };
        // The shortest command is a BEGIN, a look at the clock, its own statement and a COMMIT.
        assert!((0..40).find(survives).is_some_and(|statements| statements > 4), "{step}");
    }
}

#[test]
fn run_reports_surprises_bad_lines_and_what_only_the_simulator_can_do() {
    let sandbox = Sandbox::empty();
    let run = |script: &str, flags: &[&str]| {
        fs::write(sandbox.folder.path().join("script"), script).unwrap();
        sandbox.spillgate(&[&["run", "script"], flags].concat(), "")
    };
    run("shop: admit a x -> accepted", &[]).expect(0, "The queue accepts the task `a`");
    run("A: claim -> claimed", &[]).expect(1, "line 1: expected status claimed, got empty");
    run("\nA: clam", &[]).expect(2, "script: line 2: unknown step `clam`");
    run("# Nothing yet", &[]).expect(2, "script: the script has no steps");
    run("power_cut", &[]).expect(2, "line 1: a power cut needs the simulated disk");
    // The script is refused before a temporary folder is needed.
    let started = Command::new(program())
        .current_dir(&sandbox.folder)
        .env("TMPDIR", "nowhere")
        .args(["run", "script"])
        .output();
    Ran::from(started.unwrap()).expect(2, "needs the simulated disk");
    run("power_cut", &["--simulated"]).expect(0, "The power fails");
    sandbox.spillgate(&["run", "nothing"], "").expect(2, "no such file or lesson");
}

#[test]
fn repeated_work_is_the_headline_and_fails_a_run_only_if_it_promised_once() {
    let sandbox = Sandbox::empty();
    let story =
        "service bank verb=charged\nshop: admit order-1 $20\nA: claim\nA: send\n@5 B: claim";
    let run = |script: String, flags: &[&str]| {
        sandbox.spillgate(&[&["run", "-"], flags].concat(), &script)
    };
    let headline = "`order-1` was charged twice at `bank`.";
    run(format!("{story}\nB: send"), &[]).expect(0, &format!("DUPLICATE      {headline}"));
    run(format!("{story}\nB: send"), &[]).expect(0, &format!("more than once:\n  {headline}"));
    run(format!("{story}\nB: send"), &["--json"]).expect(0, r#""thing":"order-1","times":2"#);
    run(format!("promise once\n{story}\nB: send"), &[]).expect(1, "breaks `promise once`");
    run(format!("promise once\n{story}\nB: resolve"), &[]).expect(0, "marks the task as done");
}
