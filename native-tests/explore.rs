//! Tests `spillgate explore` and `judge` as programs. The search itself is tested in `tests/lab`.

use serde_json::Value;
use spillgate::lab::content::Challenge;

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
    judge(&["reservation", "0"]).expect(3, "Safe, but work does not get through");
    judge(&["error_table", "throttled: requeue hint; denied: stop; timed_out: ask"])
        .expect(0, "Right");

    let guard = "spent + :amount <= budget";
    let found = judge(&["reservation", guard]).out;
    std::fs::write(sandbox.folder.path().join("failure.txt"), found).unwrap();
    let replay = ["run", "failure.txt", "--design", &format!("reservation:{guard}")];
    sandbox.spillgate(&replay, "").expect(1, "budget_holds");
}
