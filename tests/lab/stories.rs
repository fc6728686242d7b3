//! Tests the search of a user's own script.

use spillgate::lab::content::{Challenge, design_named};
use spillgate::lab::host::Simulator;
use spillgate::lab::play::Player;
use spillgate::lab::script::Script;
use spillgate::lab::search::{Counterexample, Progress, Search};
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn search_on(design: &str, script: &str) -> Progress {
    let design = design_named(design).unwrap();
    let progress = Search::of_script(&script.parse().unwrap(), &design).unwrap().finish().unwrap();
    if let Some(found) = &progress.violation {
        let replayed: Script = found.script.parse().unwrap();
        let run = Player::run_audited(&replayed, Simulator::new(design)).unwrap();
        let breaks_its_promise = replayed.promises_once && !run.duplicates().is_empty();
        assert!(run.violation.is_some() || breaks_its_promise, "{}", found.script);
    }
    progress
}

#[track_caller]
fn failure(script: &str) -> Counterexample {
    search_on("real", script).violation.expect("the search found nothing")
}

#[track_caller]
fn holds(script: &str) {
    let progress = search_on("real", script);
    assert!(progress.exhausted, "{:#?}", progress.violation);
}

fn steps(found: &Counterexample) -> Vec<&str> {
    found
        .script
        .lines()
        .filter(|line| line.contains([':', '@']) || line.starts_with("check"))
        .collect()
}

/// A job that takes 45 ticks, beside a worker that asks for work at tick 30.
fn slow_job(lease: u64, key: &str) -> String {
    format!(
        "queue lease={lease}
         service stripe verb=charged
         checkout: admit order-1041 $20
         web-1: claim
         web-1: send {key}
         @30 web-2: claim
         web-2: send {key}
         @45 web-1: resolve
         web-2: resolve"
    )
}

#[test]
fn an_incident_is_reproduced_its_first_fix_broken_and_its_second_cleared() {
    let incident = search_on("real", &slow_job(30, ""));
    assert!(incident.as_written);
    assert!(
        incident
            .violation
            .unwrap()
            .summary
            .starts_with("`order-1041` was charged twice at `stripe`.")
    );

    let longer_lease = search_on("real", &slow_job(300, ""));
    assert!(!longer_lease.as_written);
    let found = longer_lease.violation.unwrap();
    assert_eq!((&*found.invariant, steps(&found).len()), ("work_once", 7), "{}", found.script);
    assert!(
        found.script.contains("@300") && found.script.contains("checkout: admit order-1041 $20")
    );

    assert!(failure(&slow_job(300, "key=fresh")).detail.contains("different idempotency keys"));
    holds(&slow_job(300, "keyed"));
    holds(&slow_job(30, "key=payload"));
}

#[test]
fn a_key_fails_when_it_expires_or_names_the_message_and_not_the_order() {
    let expiring =
        failure("service bank keys_last=60\nshop: admit a x\nA: claim\nA: send keyed\nA: resolve");
    assert!(expiring.detail.contains("had forgotten") && expiring.script.contains("@60"));

    let sent_twice = |key: &str| {
        let attempt = format!("A: claim\nA: send for=payload key={key}\nA: resolve\n");
        format!("shop: admit m1 order-7\nshop: admit m2 order-7\n{attempt}{attempt}")
    };
    assert!(failure(&sent_twice("operation")).detail.contains("`order-7` was done twice"));
    holds(&sent_twice("payload"));
}

#[test]
fn a_task_that_is_done_without_its_work_is_a_failure() {
    let acknowledged_first = failure("shop: admit a x\nA: claim\nA: resolve\nA: send");
    assert_eq!(
        steps(&acknowledged_first),
        ["shop: admit a x", "A: claim", "A: resolve lose_reply", "check \"a\""]
    );

    let attempt = "A: claim\nA: send to=bank key=same\nA: resolve\n";
    let one_key = failure(&format!(
        "service mail\nservice bank\nshop: admit a x\nshop: admit b x\n{attempt}{attempt}"
    ));
    assert_eq!(
        one_key.detail,
        "the task `b` is marked as done, but the service `bank` never did the work for `b`"
    );
}

#[test]
fn a_lone_worker_that_freezes_is_replaced() {
    let progress = search_on("no_generation", "shop: admit a x\nsolo: claim\nsolo: resolve");
    let expected =
        ["shop: admit a x", "solo: claim", "solo: pause", "@5", "solo-2: claim", "solo: resolve"];
    assert_eq!(steps(&progress.violation.unwrap()), expected);
}

#[test]
fn a_scripts_ticks_faults_and_expectations_are_no_part_of_its_programs() {
    let plain = search_on("real", "shop: admit a x\nA: claim\nA: send keyed\nA: resolve");
    let dressed = "@3 shop: admit a x lose_reply\nA: claim -> empty\nA: pause\n@4 A: send keyed lose_reply\nA: resolve crash=2\nA: die";
    assert!(plain.exhausted && plain.states > 10);
    assert_eq!(search_on("real", dressed).states, plain.states);
}

#[test]
fn a_power_cut_finds_a_queue_that_does_not_sync() {
    let found = failure("queue durability=process\nshop: admit a x");
    assert_eq!(found.invariant, "commits_survive");
    holds("shop: admit a x");
}

#[test]
fn a_plain_story_breaks_the_designs_whose_flaws_need_only_a_race_or_a_fault() {
    for name in ["check_then_insert", "intent_then_task", "effect_then_done", "full_before_replay"]
    {
        let Challenge { start, solution, breaks, .. } = Challenge::named(name).unwrap();
        let plain: Vec<_> = solution
            .lines()
            .map(|line| line.split(" hold").next().unwrap().split(" crash").next().unwrap())
            .collect();
        let script = format!(
            "{start}\n{}",
            plain[..plain.len().min(2) - usize::from(name == "full_before_replay")].join("\n")
        );
        let progress = search_on(name, &script);
        assert_eq!(
            (progress.as_written, progress.violation.expect(name).invariant),
            (false, breaks)
        );
        holds(&script);
    }
}

#[test]
fn a_worker_that_is_always_refused_does_not_make_the_search_endless() {
    holds("ops: fund cents 1\nshop: admit a x\nA: claim\nA: reserve call cost.cents=5\nA: resolve");
    holds(
        "shop: admit a x\nA: claim\nA: fail transient\nA: resolve\nops: configure lease=2\nops: purge",
    );
}

#[test]
fn each_queue_of_a_script_is_searched_and_the_coverage_says_what_was_checked() {
    let found =
        failure("shop: admit a x\nqueue lease=7\nshop: admit b x\nA: claim\nA: send\nA: resolve");
    assert!(found.script.starts_with("queue lease=7\n") && !found.script.contains("admit a"));
    let coverage = search_on("real", "shop: admit a x\nA: claim\nA: resolve").coverage.join("\n");
    assert!(
        coverage.contains("`A` runs claim, resolve")
            && coverage.contains("only the queue's invariants")
    );
}

#[test]
fn a_search_that_is_stopped_claims_only_its_depth() {
    let script = slow_job(300, "keyed").parse().unwrap();
    let progress = Search::of_script(&script, &Default::default()).unwrap().advance(5).unwrap();
    assert!(!progress.finished && !progress.exhausted && progress.depth.is_some());
}

#[test]
fn a_challenge_is_searched_from_its_own_start() {
    for challenge in Challenge::all().unwrap() {
        let Challenge { name, start, solution, breaks, .. } = &challenge;
        let found =
            Search::of_challenge(&challenge).unwrap().finish().unwrap().violation.expect(name);
        let [start, solved, shortest] = [start, &format!("{start}\n{solution}"), &found.script]
            .map(|text| text.parse::<Script>().unwrap());
        assert_eq!((&found.invariant, &shortest.setup), (breaks, &start.setup), "{name}");
        assert!(
            start.steps.iter().zip(&shortest.steps).all(|(given, step)| given.text == step.text)
        );
        assert!(shortest.steps.len() <= solved.steps.len(), "{name}:\n{}", found.script);
        assert_eq!(name == "refund_on_cancel", found.script.contains("cancel"));
    }
}
