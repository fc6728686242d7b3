//! When many tasks time out or expire at once, each call handles only a bounded batch of them.

use spillgate::Queue;

use crate::table::{after_init, apply, run};
use crate::test;

/// Creates 600 tasks and runs `commands` for each, with `#` standing for its id.
fn crowd(settings: &str, commands: &[&str]) -> Queue {
    let mut queue = after_init(&format!("clock=logical lease=5 {settings}"), "");
    for number in 0..600 {
        for command in ["admit id=# tenant=t payload=x"].iter().chain(commands) {
            apply(&mut queue, &command.replace('#', &format!("t{number}")));
        }
    }
    queue
}

#[test]
fn an_admit_ends_one_batch_if_that_makes_room() {
    for limit in ["global_slots", "tenant_slots"] {
        let mut queue = crowd(&format!("limits.{limit}=600"), &["claim", "cancel id=#"]);
        run(
            &mut queue,
            "
        admit id=new tenant=t payload=x @5 => accepted
        stats                              => ok states.cancelled=256 states.cancel_requested=344
        ",
        );
    }
}

#[test]
fn an_admit_goes_on_until_it_has_room() {
    run(
        &mut crowd("limits.global_bytes=600 policy.deadline=1", &[]),
        "
        admit id=new tenant=t payload=x*300 @1 => accepted
        stats                                  => ok states.expired=512
        ",
    );
}

#[test]
fn a_claim_that_used_up_its_batch_says_to_ask_again() {
    run(
        &mut crowd("policy.max_attempts=1", &["claim"]),
        "
        claim @9                              => empty next_due=9
        stats                                 => ok states.quarantined=256
        claim                                 => empty next_due=9
        claim                                 => empty next_due=null
        redrive_all reason=attempts_exhausted => redriven count=600
        ",
    );
}

#[test]
fn tasks_come_back_from_backoff_in_batches_and_none_is_lost() {
    let mut queue = crowd("", &["claim", "defer id=# generation=1 after=3"]);
    run(
        &mut queue,
        "
        claim @3        => claimed id=t0
        inspect id=t255 => found due=0
        inspect id=t256 => found due=3
        ",
    );
    for number in 1..600 {
        assert_eq!(apply(&mut queue, "claim")["id"], format!("t{number}"));
    }
}
