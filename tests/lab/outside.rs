//! Tests the services outside the database: their keys, and the work that they do twice.

use spillgate::lab::frames::Playback;
use spillgate::lab::script::Script;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::play;

const CLAIMED: &str = "shop: admit msg-1 order-7\nshop: admit msg-2 order-7\nA: claim\nB: claim";

/// Plays `steps` after two workers have claimed one order under two ids. Returns each harm done.
fn harm(services: &str, steps: &str) -> Vec<String> {
    let run = play(&format!("{services}\n{CLAIMED}\n{steps}"));
    run.duplicates().iter().map(|harm| format!("{} {}", harm.headline, harm.cause)).collect()
}

#[test]
fn only_a_key_that_stays_the_same_stops_a_repeat() {
    let twice = |first, second| {
        harm("service bank verb=charged", &format!("A: send {first}\nA: send {second}")).join("")
    };
    for same in ["keyed", "key=operation", "key=payload", "key=order-7", "key=\"fresh\""] {
        assert_eq!(twice(same, same), "", "{same}");
    }
    for (first, second, cause) in [
        ("", "key=none", "The requests carried no idempotency key."),
        ("key=fresh", "KEY=Fresh", "The requests carried different idempotency keys."),
        ("", "keyed", "The earlier request carried no idempotency key."),
        ("keyed", "", "The later request carried no idempotency key."),
    ] {
        assert_eq!(twice(first, second), format!("`msg-1` was charged twice at `bank`. {cause}"));
    }
}

#[test]
fn one_order_under_two_task_ids_is_one_order() {
    assert_eq!(harm("", "A: send keyed\nB: send keyed"), [""; 0]);
    for thing in ["payload", "order-7"] {
        assert_eq!(
            harm(
                "",
                &format!("A: send keyed for={thing}\nB: send keyed for={thing} -> sent times=2")
            ),
            [
                "The work for `order-7` was done twice. The requests carried different idempotency keys."
            ]
        );
    }
    let keyed_by_order =
        "A: send for=payload key=payload\nB: send for=payload key=payload -> deduplicated";
    assert_eq!(harm("", keyed_by_order), [""; 0]);
}

#[test]
fn each_service_has_its_own_keys_and_its_own_count() {
    let steps = "A: send keyed -> sent service=bank\nA: send keyed to=MAIL -> sent times=1";
    assert_eq!(harm("service bank\nservice mail", steps), [""; 0]);
}

#[test]
fn requests_that_do_no_work_are_not_repeats_and_store_no_key() {
    let steps = "A: send keyed read_only\nA: send keyed refusal=503\nA: send keyed -> sent times=1";
    assert_eq!(harm("", steps), [""; 0]);
}

#[test]
fn a_key_expires_counting_from_the_work_and_the_queue_is_not_blamed() {
    let steps =
        "@1 A: send keyed\n@3 A: send keyed -> deduplicated\n@4 A: send keyed -> sent times=2";
    assert_eq!(
        harm("service bank keys_last=3", steps),
        [
            "The work for `msg-1` was done twice at `bank`. The service keeps a key for 3 ticks, and had forgotten this one."
        ]
    );
    let script = format!("service bank keys_last=3\n{CLAIMED}\n{steps}").parse().unwrap();
    assert_eq!(Playback::new(script, Default::default()).unwrap().overview().broken, None);
}

#[test]
fn a_key_that_two_things_share_loses_the_second_and_the_narration_says_so() {
    let run =
        play(&format!("{CLAIMED}\nA: send key=today\nB: send key=today -> deduplicated times=0"));
    assert!(run.events[5].narration.contains("has seen the same idempotency key for `msg-1`"));
}

#[test]
fn a_repeat_stays_the_headline_and_an_audit_gives_no_all_clear() {
    let text = format!(
        "{CLAIMED}\nA: send\nA: send\nA: send\n{}ops: audit",
        "B: send read_only\n".repeat(9)
    );
    let playback = Playback::new(text.parse().unwrap(), Default::default()).unwrap();
    assert_eq!(playback.frame(5).unwrap().after.duplicates, []);
    let last = playback.frame(17).unwrap();
    let headlines: Vec<_> = last.after.duplicates.iter().map(|harm| &harm.headline).collect();
    assert_eq!(headlines, ["The work for `msg-1` was done 3 times."]);
    assert!(!last.narration.unwrap().contains("holds"));
}

#[test]
fn a_printed_script_keeps_its_services_and_its_promise() {
    let text = "queue\nservice bank keys_last=9 verb=\"paid out\"\npromise once\n";
    assert_eq!(text.parse::<Script>().unwrap().to_string(), text);
}

#[test]
fn a_mistake_about_a_service_names_its_cause() {
    for (text, cause) in [
        ("service bank\nA: send to=bnak", "line 2: there is no service `bnak`"),
        ("service bank\nservice Bank", "line 2: the service Bank is declared twice"),
        ("service bank keys_last=soon", "keys_last=TICKS"),
        ("service", "`service bank`"),
        ("service \"my bank\"", "a service's name has letters"),
        ("A: send key=\"\"", "key"),
        ("promise twice", "`promise once`"),
    ] {
        let error = text.parse::<Script>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
