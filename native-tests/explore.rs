//! Tests `spillgate explore` and `judge` as programs. The search itself is tested in `tests/lab`.

use serde_json::Value;
use spillgate::lab::content::{Challenge, Kind};

use crate::support::Sandbox;

#[test]
fn the_list_is_an_array_of_names() {
    let listed = Sandbox::empty().spillgate(&["explore", "--list", "--json"], "");
    let names = Challenge::all().unwrap().into_iter().map(|challenge| challenge.name);
    assert_eq!(listed.expect(0, "no_generation").replies(), [Value::from_iter(names)]);
}

#[test]
fn json_has_the_states_the_invariant_and_a_script_that_breaks_it() {
    let sandbox = Sandbox::empty();
    let explored = sandbox.spillgate(&["explore", "--design", "no_generation", "--json"], "");
    let [found] = &explored.expect(0, "violation").replies()[..] else { panic!("{explored:?}") };
    assert!(found["states"].as_u64().unwrap() > 1);
    assert_eq!(found["violation"]["invariant"], "effect_by_owner");
    let script = found["violation"]["script"].as_str().unwrap();
    let replayed = sandbox.spillgate(&["run", "-", "--design", "no_generation", "--json"], script);
    assert_eq!(replayed.expect(1, "").replies()[0]["violation"]["invariant"], "effect_by_owner");
}

#[test]
fn what_it_prints_fails_on_the_flawed_design_and_passes_with_real_processes() {
    let sandbox = Sandbox::empty();
    // One is found by holding a command, one by a crash, and one needs no fault.
    for design in ["check_then_spend", "intent_then_task", "no_generation"] {
        let found = sandbox.spillgate(&["explore", "--design", design], "");
        let script = &found.expect(0, "is broken").out;
        sandbox.spillgate(&["run", "-", "--design", design], script).expect(1, "BROKEN");
        sandbox.spillgate(&["run", "-"], script).expect(0, "@0");
    }
}

#[test]
fn an_unknown_design_is_bad_input_and_points_to_the_list() {
    for command in [&["explore"][..], &["run", "one_email"]] {
        Sandbox::empty()
            .spillgate(&[command, &["--design", "perfect"]].concat(), "")
            .expect(2, "no design called `perfect`; `spillgate explore --list` names them");
    }
}

#[test]
fn judge_prints_a_failure_that_run_replays() {
    let sandbox = Sandbox::empty();
    let judge = |words: &[&str]| sandbox.spillgate(&[&["judge"], words].concat(), "");
    judge(&[]).expect(0, "error_table");
    judge(&["fence"]).expect(0, "WHERE YOUR GUARD");
    judge(&["fense"]).expect(2, "no exercise called `fense`");
    judge(&["reservation", "budget >"]).expect(2, "syntax error");
    judge(&["reservation", "0"]).expect(3, "Safe, but it blocks valid work");
    judge(&["error_table", "throttled: requeue hint; denied: stop; timed_out: ask"])
        .expect(0, "Right");

    let guard = "spent + :amount <= budget";
    let found = judge(&["reservation", guard]).out;
    std::fs::write(sandbox.folder.path().join("failure.txt"), found).unwrap();
    let replay = ["run", "failure.txt", "--design", &format!("reservation:{guard}")];
    sandbox.spillgate(&replay, "").expect(1, "budget_holds");
}

#[test]
fn a_script_is_searched_and_its_failure_fails_with_real_processes() {
    let sandbox = Sandbox::empty();
    let story = |key| {
        format!(
            "service bank verb=charged\nshop: admit order-1 $20\nA: claim\nA: send {key}\nA: resolve"
        )
    };
    sandbox
        .spillgate(&["explore", "-"], &story("keyed"))
        .expect(0, "`A` runs claim, send, resolve");
    let found = sandbox.spillgate(&["explore", "-"], &story("key=fresh"));
    let failure = &found.expect(1, "# `order-1` was charged twice at `bank`.").out;
    sandbox.spillgate(&["run", "-"], failure).expect(1, "breaks `promise once`");
    let json = sandbox.spillgate(&["explore", "-", "--json"], &story(""));
    assert_eq!(json.expect(1, "").replies()[0]["violation"]["invariant"], "work_once");
    sandbox.spillgate(&["explore", "-"], "A: clam").expect(2, "line 1: unknown step");
}

#[test]
fn a_users_own_design_incident_and_exercise_are_read_from_their_files() {
    let sandbox = Sandbox::empty();
    let save =
        |file: &str, text: &str| std::fs::write(sandbox.folder.path().join(file), text).unwrap();
    let design = Kind::Design.built_in("no_generation").unwrap();
    save("design.md", design);
    save("typo.md", &design.replace("replace fence", "replace fense"));
    save("incident.md", Kind::Incident.built_in("full_of_nothing").unwrap());
    save("exercise.md", Kind::Exercise.built_in("reservation").unwrap());
    let run = |words: &[&str]| sandbox.spillgate(words, "shop: admit a x\nA: claim\nA: resolve");
    run(&["explore", "-", "--design", "design.md"]).expect(1, "effect_by_owner is broken");
    run(&["explore", "--design", "design.md"]).expect(0, "effect_by_owner is broken");
    run(&["run", "design.md"]).expect(1, "BROKEN");
    run(&["run", "-", "--design", "incident.md"]).expect(0, "after 2 commits");
    run(&["run", "-", "--design", "typo.md"])
        .expect(2, "typo.md: line 15: the queue has no statement `fense`");
    run(&["run", "-", "--design", "exercise.md"]).expect(2, "--design takes a design");
    run(&["run", "-", "--design", "exercise.md:1"]).expect(0, "done");
    run(&["judge", "exercise.md", "spent + :amount <= budget"]).expect(3, "Unsafe");
}

#[test]
fn a_worker_that_races_with_itself_ends_the_same_with_and_without_processes() {
    let script = "shop: admit a x\nrace\nA: claim -> claimed\nA: resolve -> done\nend";
    for words in [&["run", "-"][..], &["run", "-", "--simulated"]] {
        Sandbox::empty().spillgate(words, script).expect(0, "done");
    }
}
