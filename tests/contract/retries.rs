//! Tests heartbeats, and the six rules that end an attempt. An earlier rule overrides a later one.

use std::collections::BTreeSet;

use crate::table::{after_init, apply, holding};
use crate::test;

#[test]
fn a_heartbeat_renews_by_the_claimed_length_up_to_the_timeout_and_the_deadline() {
    holding(
        "policy.deadline=20",
        "
        heartbeat id=a generation=1 @4  => extended lease=9
        heartbeat id=a generation=1 @9  => stale lease=9
        claim lease=3 timeout=6         => claimed lease=12
        heartbeat id=a generation=1     => stale held=1 current=2
        heartbeat id=a generation=2 @11 => extended lease=14
        heartbeat id=a generation=2 @13 => extended lease=15
        claim @17                       => claimed lease=20
        heartbeat id=a generation=3 @19 => extended lease=20
        ",
    );
}

#[test]
fn only_the_holder_can_end_an_attempt() {
    holding(
        "",
        "
        fail id=a generation=2 class=permanent => stale held=2 current=1
        defer id=b generation=1 after=1        => stale current=null
        fail id=a generation=1 class=transient => retry at=1
        fail id=a generation=1 class=transient => stale state=queued
        claim @1                               => claimed lease=6
        defer id=a generation=2 after=1 @6     => stale state=inflight
        ",
    );
}

/// Rules 4 and 5 both fit a first attempt that asks for a wait of over a day.
const LAST_CHANCE: &str = "policy.deadline=9 policy.max_attempts=1";

#[test]
fn rule_1_a_requested_cancellation_cancels() {
    for ending in ["fail class=permanent", "fail class=unknown", "defer after=86400001"] {
        holding(
            LAST_CHANCE,
            &format!(
                "
        cancel id=a                => cancel_requested
        {ending} id=a generation=1 => cancelled
        snapshot                   => ok usage=[0,0] effects=0
        "
            ),
        );
    }
}

#[test]
fn rule_2_a_permanent_error_fails() {
    holding(LAST_CHANCE, "
        reserve id=a generation=1 call=c cost.usd=1                              => reserved
        dispatch id=a generation=1 call=c                                        => dispatched
        fail id=a generation=1 class=permanent retry_after=86400001 error=denied => failed
        inspect id=a                                                             => found state=failed error=denied
        ");
}

#[test]
fn rule_3_an_unknown_outcome_is_quarantined_and_outlasts_the_deadline() {
    holding(LAST_CHANCE, "
        fail id=a generation=1 class=unknown retry_after=86400001 => quarantined reason=unknown_outcome
        claim @99                                                 => empty next_due=null
        snapshot                                                  => ok usage=[1,1]
        reconcile id=a generation=1 outcome=done                  => done
        ");
}

#[test]
fn rule_3_goes_by_what_the_attempts_calls_may_have_done() {
    let reserved = "reserve id=a generation=1 call=c cost.usd=1 => reserved\n";
    let dispatched = format!("{reserved}dispatch id=a generation=1 call=c => dispatched\n");
    let settle =
        |how| format!("settle id=a generation=1 call=c cost.usd=1 outcome={how} => settled\n");
    let save = "checkpoint id=a generation=1 step=s value=v => saved\n";
    let replay = &save.replace("saved", "replay");
    for (calls, is_safe) in [
        (vec![reserved], true),
        (vec![&dispatched], false),
        (vec![&dispatched, save], false),
        (vec![&dispatched, &settle("failed")], true),
        (vec![&dispatched, &settle("unknown"), save], false),
        (vec![&dispatched, &settle("unknown"), &settle("failed")], true),
        (vec![&dispatched, &settle("succeeded")], false),
        (vec![&dispatched, &settle("succeeded"), save], true),
        (vec![&dispatched, save, &settle("succeeded")], false),
        (vec![save, &dispatched, &settle("succeeded"), replay], false),
    ] {
        for (ending, again, parked) in [
            ("fail id=a generation=1 class=transient", "retry", "quarantined"),
            ("defer id=a generation=1 after=1", "retry", "quarantined"),
            ("claim @5", "claimed", "empty"),
        ] {
            let rows = |reply| format!("{}{ending} => {reply}", calls.concat());
            holding("", &rows(if is_safe { again } else { parked }));
            holding("policy.idempotent=true", &rows(again));
        }
    }
}

#[test]
fn rule_3_takes_the_workers_word_for_its_own_attempt_only() {
    holding(
        "",
        "
        claim idempotent=true @5             => claimed
        fail id=a generation=2 class=unknown => retry at=7
        claim @7                             => claimed
        fail id=a generation=3 class=unknown => quarantined
        ",
    );
}

#[test]
fn rule_4_a_wait_that_reaches_the_deadline_expires_at_once() {
    holding(LAST_CHANCE, "fail id=a generation=1 class=transient retry_after=86400001 => expired");
    holding(
        "policy.deadline=9",
        "
        fail id=a generation=1 class=transient retry_after=8 error=busy => retry at=8
        claim @8                                                        => claimed lease=9
        defer id=a generation=2 after=1                                 => expired
        inspect id=a                                                    => found error=busy waited=8
        ",
    );
}

#[test]
fn rule_5_the_last_attempt_or_a_wait_of_over_a_day_is_quarantined() {
    let fail = "fail id=a generation=1 class=transient retry_after";
    holding(
        "policy.max_attempts=1",
        &format!("{fail}=86400001 => quarantined reason=attempts_exhausted"),
    );
    holding("", &format!("{fail}=86400001 => quarantined reason=wait_too_long"));
    holding("", &format!("{fail}=86400000 => retry at=86400000"));
}

#[test]
fn rule_6_the_backoff_doubles_to_its_cap_and_a_shorter_hint_does_not_cut_it() {
    holding(
        "policy.backoff_base=3",
        "
        fail id=a generation=1 class=transient               => retry at=3
        claim @2                                             => empty next_due=3
        claim @3                                             => claimed attempt=2
        fail id=a generation=2 class=transient retry_after=1 => retry at=9
        claim @9                                             => claimed attempt=3
        fail id=a generation=3 class=transient               => retry at=17
        inspect id=a                                         => found due=17 waited=17 attempts=3
        ",
    );
}

#[test]
fn each_wait_honours_its_own_hint() {
    holding(
        "",
        "
        fail id=a generation=1 class=transient retry_after=2  => retry at=2
        claim @2                                              => claimed
        fail id=a generation=2 class=transient retry_after=10 => retry at=12
        claim @11                                             => empty
        claim @12                                             => claimed
        fail id=a generation=3 class=transient retry_after=30 => retry at=42
        claim @42                                             => claimed
        fail id=a generation=4 class=transient                => retry at=50
        ",
    );
}

#[test]
fn a_retry_that_waits_longer_than_the_lease_gives_exactly_one_claim() {
    holding(
        "",
        "
        fail id=a generation=1 class=transient retry_after=12 => retry at=12
        claim @5                                              => empty next_due=12
        claim @11                                             => empty
        claim @12                                             => claimed generation=2
        claim                                                 => empty next_due=17
        ",
    );
}

#[test]
fn failing_again_and_again_starts_no_attempt_at_the_deadline() {
    holding("policy.deadline=10", "
        fail id=a generation=1 class=transient            => retry at=1
        claim @1                                          => claimed deadline=10
        fail id=a generation=2 class=transient            => retry at=3
        claim @3                                          => claimed deadline=10
        fail id=a generation=3 class=transient error=busy => retry at=7
        claim @10                                         => empty next_due=null
        inspect id=a                                      => found state=expired attempts=3 error=busy
        ");
}

#[test]
fn a_defer_uses_no_attempt_however_it_ends() {
    holding(
        "policy.max_attempts=1",
        "
        defer id=a generation=1 after=0        => retry at=0
        claim                                  => claimed attempt=2
        defer id=a generation=2 after=86400001 => quarantined reason=wait_too_long
        inspect id=a                           => found attempts=0
        ",
    );
}

#[test]
fn a_redrive_renews_attempts_and_calls_and_forgives_old_calls() {
    holding(
        "policy.max_attempts=2 policy.max_calls=1",
        "
        reserve id=a generation=1 call=c cost.usd=1 => reserved
        dispatch id=a generation=1 call=c           => dispatched
        claim @5                                    => empty
        redrive_all reason=requested                => redriven count=0
        redrive_all reason=unknown_outcome          => redriven count=1
        claim                                       => claimed generation=3 attempt=2
        reserve id=a generation=3 call=c cost.usd=1 => reserved
        fail id=a generation=3 class=transient      => retry at=6
        ",
    );
}

#[test]
fn an_operators_finding_ends_a_quarantine_once() {
    for (outcome, record) in [("done", "effect=true result"), ("failed", "effect=false error")] {
        holding(
            "",
            &format!(
                "
        reconcile id=a generation=1 outcome={outcome}             => stale state=inflight
        fail id=a generation=1 class=unknown                      => quarantined
        reconcile id=a generation=2 outcome={outcome}             => stale current=1
        reconcile id=a generation=1 outcome={outcome} result=seen => {outcome}
        reconcile id=a generation=1 outcome=done                  => stale state={outcome}
        inspect id=a                                              => found reason=null {record}=seen
        snapshot                                                  => ok usage=[0,0]
        "
            ),
        );
    }
}

#[test]
fn every_attempt_of_a_task_and_no_other_task_has_its_operation_key() {
    let mut queue = holding("", "admit id=b tenant=t payload=x => accepted");
    let keys = ["inspect id=a", "claim @5", "claim"]
        .map(|command| apply(&mut queue, command)["operation_key"].take());
    assert!(keys[0].is_string() && keys[0] == keys[1] && keys[1] != keys[2], "{keys:?}");
}

#[test]
fn jitter_is_uniform_below_the_backoff_over_tasks_and_over_attempts() {
    let settings = "clock=logical seed=1 policy.max_attempts=999 policy.backoff_cap=8";
    for tasks in [1, 400] {
        let mut queue = after_init(settings, "");
        for id in 0..tasks {
            apply(&mut queue, &format!("admit id=t{id} tenant=t payload=x"));
        }
        let mut counts = [0; 8];
        for round in 0..400 / tasks {
            let now = round * 8;
            let held: Vec<_> =
                (0..tasks).map(|_| apply(&mut queue, &format!("claim @{now}"))).collect();
            for task in held {
                let token = format!("id={} generation={}", task["id"], task["generation"]);
                let retry = apply(&mut queue, &format!("fail {token} class=transient"));
                counts[(retry["at"].as_u64().unwrap() - now) as usize] += 1;
            }
        }
        assert!(counts.iter().all(|count| (25..75).contains(count)), "{counts:?}");
    }
}

#[test]
fn jitter_never_undercuts_a_hint() {
    let at = |seed| {
        let mut queue =
            holding(&format!("seed={seed} policy.jitter=true policy.backoff_base=8"), "");
        apply(&mut queue, "fail id=a generation=1 class=transient retry_after=6")["at"].as_u64()
    };
    assert_eq!((0..40).filter_map(at).collect::<BTreeSet<_>>(), [6, 7].into());
}
