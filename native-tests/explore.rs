//! `spillgate explore` as a program. `tests/lab` holds the search itself to account.

use serde_json::Value;
use spillgate::lab::Challenge;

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
