//! Tests the script language: parsing, printing, limits and what each step does.

use serde_json::json;
use spillgate::lab::host::Simulator;
use spillgate::lab::play::Player;
use spillgate::lab::script::Script;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::play;

#[test]
fn line_ends_blank_lines_and_letter_case_do_not_matter() {
    let typed = "\u{feff}QUEUE Lease=3\r\n\r\n\tShop:  ADMIT 007 \"Two # teas\"  # note\r\nA: Claim -> CLAIMED lease=3\r\nkeep id payload\r\na: resolve -> done";
    assert_eq!(play(typed).kept, json!({ "id": "007", "payload": "Two # teas" }));
}

#[test]
fn an_expectation_that_fails_is_a_surprise() {
    let script = "shop: admit a x\nA: claim -> claimed generation=2".parse().unwrap();
    let run = Player::run(&script, Simulator::default()).unwrap();
    assert_eq!(run.events[1].surprise.as_deref(), Some("line 2: expected generation 2, got 1"));
}

#[test]
fn a_dead_worker_forgets_its_token_and_a_lost_reply_gives_none() {
    play(
        "shop: admit a x\nA: claim\nA: die\nA: resolve -> no_claim\nA: resolve id=a generation=1 -> done",
    );
    play("shop: admit a x\nA: claim lose_reply -> claimed\nA: send -> no_claim");
}

#[test]
fn only_a_key_stops_the_outside_from_repeating_work() {
    let taken_over = "shop: admit a x\nA: claim\n@5 B: claim";
    play(&format!("{taken_over}\nA: send -> sent times=1\nB: send -> sent times=2"));
    play(&format!("{taken_over}\nA: send keyed -> sent times=1\nB: send keyed -> deduplicated"));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("claim", "a step looks like"),
        ("A: fly", "unknown step `fly`"),
        ("A: claim lease=soon", "lease: invalid type"),
        ("A: claim colour=red", "unknown field `colour`"),
        ("A: claim lease=1 lease=2", "lease is given twice"),
        ("A: claim crash=never", "unknown crash point `never`"),
        ("A: claim ->", "after `->` comes a status"),
        ("shop: admit a", "missing field `payload`"),
        ("shop: admit a two teas", "`teas` is one value too many"),
        ("shop: admit a \"two teas", "no closing quote"),
        ("shop: admit a “two teas”", "straight double quotes"),
        ("# A note\rA: claim", "not in CR alone"),
        ("\u{1b}[31mA: claim", "colour code"),
        ("@2", "tick 2 is in the past"),
        ("@-1", "not a tick"),
        ("race", "has no `end`"),
        ("queue lease=0", "lease must be"),
        ("queue clock=wall", "logical clock"),
    ] {
        let error = format!("@3\n{line}").parse::<Script>().unwrap_err().message;
        assert!(error.starts_with("line 2: ") && error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn a_script_past_its_limits_is_refused() {
    let actors: String = (0..65).map(|number| format!("w{number}: claim\n")).collect();
    for (script, cause) in [
        ("@1\n".repeat(2001), "2000 steps"),
        ("#".repeat(1 << 21), "bytes long"),
        ("x".repeat(2001), "a line can be 2000 bytes"),
        (actors, "64 actors"),
        (format!("race\n{}end", "A: claim\n".repeat(65)), "line 66: a race can have 64 commands"),
    ] {
        assert!(script.parse::<Script>().unwrap_err().message.contains(cause));
    }
}

#[test]
fn a_run_that_gathers_too_much_is_refused() {
    let checkpoints: String =
        (0..50).map(|step| format!("A: checkpoint s{step} {}\n", "v".repeat(1900))).collect();
    let large_task = format!("queue max_payload=1900\nshop: admit a x\nA: claim\n{checkpoints}");
    for (line, most, cause) in [
        ("ops: inspect a\nkeep all[]=checkpoints\n", 10, "keeps can add up to 1 MiB"),
        ("ops: inspect a\n", 87, "replies to a script can add up to 8 MiB"),
    ] {
        play(&(large_task.clone() + &line.repeat(most)));
        let script = (large_task.clone() + &line.repeat(most + 1)).parse().unwrap();
        let error = Player::run(&script, Simulator::default()).unwrap_err().message;
        assert!(error.starts_with("line ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_field_name_before_an_actor_or_a_tick_is_not_ignored() {
    for line in ["crash=3A: claim", "at=@5", "workers first=A"] {
        let error = line.parse::<Script>().unwrap_err();
        assert!(error.message.starts_with("line 1: a step looks like"), "{line}: {error}");
    }
}

#[test]
fn a_large_cast_and_a_leading_fresh_queue_survive_printing() {
    let steps: String = (0..64).map(|number| format!("worker-{number:040}: claim\n")).collect();
    let script: Script = format!("@0 queue lease=3\n{steps}").parse().unwrap();
    let again: Script = script.to_string().parse().unwrap();
    assert_eq!((again.cast(), again.steps.len()), (script.cast(), 65));
}

#[test]
fn a_script_can_configure_its_queue() {
    play(
        "shop: admit a x
         ops: configure global_slots=1 max_attempts=1 threshold=2 -> configured
         shop: admit b x -> global_full
         A: claim
         A: fail transient -> quarantined
         ops: configure global_slots=3 crash=after_configure_commit -> crashed
         ops: configure global_slots=9 crash=before_configure_commit -> crashed
         ops: configure -> configured settings.limits.global_slots=3 settings.breaker.threshold=2",
    );
}

#[test]
fn each_fresh_queue_is_empty_has_its_own_settings_and_survives_a_power_cut() {
    let round = "shop: admit a Hello -> accepted\npower_cut\nshop: admit a Hello -> replay\n";
    let tiny = "queue max_payload=1\nshop: admit a Hello -> oversize\n";
    play(&format!("{round}queue\npower_cut\n{round}{tiny}{tiny}queue\n{round}"));
}
