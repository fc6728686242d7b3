//! Tests the lessons and the eleven frozen scenarios on the simulator.

use std::collections::BTreeSet;

use serde_json::json;
use spillgate::lab::content::{Lesson, Panel};
use spillgate::lab::frames::Playback;
use spillgate::lab::host::Simulator;
use spillgate::lab::play::Event;
use spillgate::lab::scenarios;
use spillgate::lab::scenarios::Comparison;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::play_parsed;

#[test]
fn the_eleven_equal_the_frozen_values_under_any_seed() {
    assert_eq!(scenarios::names(&scenarios::values()).count(), 11);
    let used = Simulator::default();
    for seed in 0..4 {
        assert_eq!(scenarios::run(|| Ok(Simulator::default()), seed).unwrap(), scenarios::values());
        assert_eq!(scenarios::run(|| Ok(used.clone()), seed).unwrap(), scenarios::values());
    }
}

#[test]
fn a_comparison_names_each_difference() {
    let mut found = scenarios::values();
    found["limits"]["max_payload"] = json!(97);
    found["scenarios"]["utf8_budget"]["usage"] = json!([1, 30, 7]);
    found["scenarios"].as_object_mut().unwrap().shift_remove("concurrent_tenant");
    let comparison = Comparison::of(&scenarios::values(), &found);
    let differences: Vec<_> = comparison.differences().map(ToString::to_string).collect();
    assert_eq!(
        differences[..3],
        [
            "limits.max_payload: expected 96, found 97",
            "utf8_budget.usage[1]: expected 90, found 30",
            "utf8_budget.usage[2]: expected nothing, found 7",
        ]
    );
    assert!(differences[3].starts_with("concurrent_tenant: expected {") && differences.len() == 4);
}

#[test]
fn every_lesson_goes_as_it_says_and_keeps_every_invariant() {
    for lesson in Lesson::all().unwrap() {
        let script = lesson.script().unwrap();
        let checked =
            script.steps.iter().any(|step| !step.expected.is_empty() || !step.keep.is_empty());
        assert!(checked, "{} expects nothing", lesson.name);
        // A lesson may show that a careless worker loses work. Its script then expects that.
        let events = play_parsed(&script).events;
        let is_sound = |event: &&Event| event.outcome.status().as_deref() != Some("missing");
        let steps = events.iter().take_while(is_sound).count();
        let playback = Playback::new(script, Default::default()).unwrap();
        for step in 0..=steps {
            assert_eq!(playback.frame(step).unwrap().after.violations, [], "{}", lesson.name);
        }
    }
}

#[test]
fn harm_that_breaks_no_invariant_is_told() {
    let told = |script: &str| {
        let playback = Playback::new(script.parse().unwrap(), Default::default()).unwrap();
        playback.frame(playback.overview().steps.len()).unwrap().after.harm
    };
    let exact = "ops: fund cents 10\nshop: admit a x\nA: claim\nA: send read_only bill=10";
    assert_eq!(told(exact), None);
    let over = format!("{exact}\nA: send read_only bill=1");
    assert_eq!(told(&over).unwrap(), "The bill is 11, and the budget is only 10 cents.");
    assert_eq!(told(&format!("{over}\nops: fund tokens 500")), None);

    let failing = "queue max_attempts=2\nshop: admit a x\nA: claim\nA: fail transient";
    assert_eq!(told(failing), None);
    let stuck = told(&format!("{failing}\n@1 A: claim\nA: fail transient")).unwrap();
    assert!(stuck.starts_with("`a` has no attempts left"), "{stuck}");

    let cancelled = "shop: admit a x\nshop: admit b x\nA: claim\nB: claim\nA: send\nshop: cancel a";
    assert_eq!(told(&format!("{cancelled}\nB: send\nA: send lose_request")), None);
    let ignored = format!("{cancelled}\nA: send\nA: send");
    assert_eq!(told(&ignored).unwrap(), "A cancelled task went on to send 2 requests.");
    assert_eq!(told(&format!("{ignored}\nqueue")), None);
}

#[test]
fn a_limit_that_acts_is_on_the_stage() {
    for lesson in Lesson::all().unwrap() {
        for event in play_parsed(&lesson.script().unwrap()).events {
            let facts = event.outcome.facts();
            let needed: &[Panel] = match facts["limit"].as_str().or(facts["status"].as_str()) {
                Some("global_slots" | "max_payload") => &[Panel::Checks],
                Some("global_bytes") => &[Panel::Checks, Panel::Bytes],
                Some("tenant_slots") => &[Panel::Checks, Panel::Tenants],
                Some("tenant_bytes") => &[Panel::Checks, Panel::Tenants, Panel::Bytes],
                Some("quarantined") => &[Panel::Quarantine],
                Some("sent" | "answered" | "refused") => &[Panel::Outside],
                Some("retry" | "expired") => &[Panel::Retries],
                Some("reserved" | "insufficient" | "calls_exhausted" | "breaker_open") => {
                    &[Panel::Calls]
                }
                _ => &[],
            };
            assert!(
                needed.iter().all(|panel| lesson.show.contains(panel)),
                "{} needs {needed:?}",
                lesson.name
            );
        }
    }
}

#[test]
fn another_seed_gives_other_winners_and_the_same_counts() {
    let winners = |seed| {
        let mut script = Lesson::named("concurrent_global").unwrap().script().unwrap();
        script.shuffle_races(seed);
        let events = play_parsed(&script).events.into_iter();
        let accepted = events.filter(|event| event.outcome.status().unwrap() == "accepted");
        accepted.map(|event| event.subject.unwrap()).collect::<BTreeSet<_>>()
    };
    assert_ne!(winners(1), winners(2));
    assert_eq!(winners(1), winners(1));
    assert!((1..10).all(|seed| winners(seed).len() == 4));
}

const LESSON: &str = "# T\n\n## Question\nQ\n\n## Script\n```\nA: claim\n```\n\n## Prediction\nP\n- [ ] a\n- [x] b\n\n## Explanation\none\ntwo\n\nthree\n- four\n  five\n- six\n\n## Not promised\nN\n";

#[test]
fn a_lesson_reads_the_same_however_it_was_saved() {
    let clean = Lesson::parse("t", LESSON).unwrap();
    assert_eq!(clean.explanation, "one two\nthree\n- four five\n- six");
    let saved = format!(
        "\u{feff}{}",
        LESSON.replace('\n', " \r\n").replace("Script", "SCRIPT").replace("[x]", "[X]")
    );
    assert_eq!(json!(Lesson::parse("t", &saved).unwrap()), json!(clean));
}

#[test]
fn a_broken_lesson_says_what_is_wrong() {
    for (from, to, cause) in [
        ("## Question", "## Riddle", "no `## Question` section"),
        ("[x]", "[ ]", "exactly one"),
        ("# T\n", "# T\nShow: moon\n", "unknown panel `moon`"),
        ("A: claim", "A: clam", "line 8: unknown step `clam`"),
    ] {
        let error = Lesson::parse("t", &LESSON.replace(from, to))
            .and_then(|lesson| lesson.script())
            .unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
