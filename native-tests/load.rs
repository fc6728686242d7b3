//! `spillgate load`, as a user runs it.

use std::process::Command;

use serde_json::{Value, json};
use spillgate::lab::load::{Experiment, Trial};

use crate::support::program;

/// The exit code, and all that was printed.
fn load(words: &str) -> (i32, String) {
    let ran = Command::new(program()).arg("load").args(words.split(' ')).output().unwrap();
    (ran.status.code().unwrap(), String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap())
}

fn json_of(words: &str) -> Value {
    serde_json::from_str(&load(words).1).unwrap()
}

#[test]
fn the_plain_queue_prints_five_figures_that_follow_the_seed() {
    let plain = "--arrival-rate 0.5 --service-mean 6 --workers 2 --slots 4 --tasks 300 --json";
    let run = json_of(&format!("{plain} --seed 7"));
    let fields: Vec<_> = run.as_object().unwrap().keys().collect();
    assert_eq!(fields, ["offered", "accepted", "refused", "completed", "mean_latency"]);
    assert_eq!(run["offered"], 300);
    assert_eq!(run, json_of(&format!("{plain} --seed 7")));
    assert_ne!(run, json_of(&format!("{plain} --seed 8")));
}

#[test]
fn an_experiment_prints_what_the_library_reports() {
    let bill = Experiment::named("bill").unwrap();
    let report = Trial::new(bill, &[4, 10, 100, 100], 5).unwrap().finish().unwrap();
    let words = "bill --set branches=4 --set budget=10 --seed 5";
    assert_eq!(json_of(&format!("{words} --json")), json!(report));
    assert_eq!(load(&format!("{words} --csv")), (0, report.csv()));
    let row = r#""Money","dollars","Reserve first","Budget","Tick",3000,10.00"#;
    assert!(report.csv().lines().any(|line| line == row));
    assert!(load(words).1.contains(&report.conclusion));
    assert!(load("--list").1.contains("branches=32"));
}

#[test]
fn bad_settings_are_named() {
    let plain = |rate, tasks| {
        format!("--arrival-rate {rate} --service-mean 1 --workers 1 --slots 1 --tasks {tasks}")
    };
    for (words, cause) in [
        ("flood", "no experiment `flood`"),
        ("bill --set speed=1", "no control `speed`"),
        ("bill --set budget=lots", "whole N"),
        ("bill --set budget=15", "in steps of 10"),
        ("--arrival-rate 1", "--service-mean"),
        (&plain("NaN", "1"), "the arrival rate must be"),
        (&plain("-1", "1"), "the arrival rate must be"),
        (&plain("1", "1000001"), "tasks must be from 1 to 1000000"),
    ] {
        let (code, printed) = load(words);
        assert!(code == 2 && printed.contains(cause), "{words}: {printed}");
    }
}
