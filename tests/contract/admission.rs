//! Tests admission: task identity, the five limits, and what frees capacity.

use crate::table::{after_init, lesson, run};
use crate::test;

#[test]
fn a_full_queue_recognises_work_that_it_accepted() {
    lesson(
        "
        admit id=a tenant=t payload=x => accepted bytes=1
        admit id=b tenant=t payload=x => accepted
        admit id=c tenant=t payload=x => tenant_full limit=tenant_slots max=2 used=2 asked=1
        admit id=a tenant=t payload=x => replay state=queued
        snapshot                      => ok usage=[2,2] intents=2
        ",
    );
}

#[test]
fn a_known_id_with_other_work_conflicts_and_the_first_still_runs() {
    lesson(
        "
        admit id=a tenant=t payload=abc                => accepted
        admit id=a tenant=t payload=ABC                => conflict differs=payload
        admit id=a tenant=u payload=abc                => conflict differs=tenant
        admit id=a tenant=t payload=abc policy.delay=1 => conflict differs=policy
        admit id=a tenant=t payload=x*97               => conflict differs=payload
        admit id=a tenant=t payload=abc policy={}      => replay
        claim                                          => claimed id=a tenant=t payload=abc
        ",
    );
}

#[test]
fn a_replay_is_known_in_every_state() {
    lesson(
        "
        admit id=a tenant=t payload=x policy.deadline=9 => accepted
        admit id=b tenant=t payload=x                   => accepted
        claim                                           => claimed id=a
        admit id=a tenant=t payload=x policy.deadline=9 => replay state=inflight
        resolve id=a generation=1 quarantine=true       => quarantined
        admit id=a tenant=t payload=x policy.deadline=9 => replay state=quarantined
        redrive id=a generation=1                       => redriven
        claim @9                                        => claimed id=b
        admit id=a tenant=t payload=x policy.deadline=9 => replay state=expired
        resolve id=b generation=1                       => done
        admit id=b tenant=t payload=x                   => replay state=done
        snapshot                                        => ok usage=[0,0] intents=2
        ",
    );
}

#[test]
fn global_slots_are_checked_before_the_tenants() {
    lesson(
        "
        admit id=a tenant=t payload=x    => accepted
        admit id=b tenant=t payload=x    => accepted
        admit id=c tenant=u payload=x    => accepted
        admit id=d tenant=v payload=x    => accepted
        admit id=e tenant=w payload=x    => global_full limit=global_slots max=4 used=4 asked=1
        admit id=e tenant=t payload=x    => global_full
        admit id=e tenant=t payload=x*97 => oversize
        ",
    );
}

#[test]
fn free_slots_are_not_free_bytes() {
    lesson(
        "
        admit id=a tenant=t payload=x*96 => accepted
        admit id=b tenant=u payload=x*96 => accepted
        admit id=c tenant=v payload=x*65 => global_full limit=global_bytes used=192 asked=65
        admit id=c tenant=v payload=x*64 => accepted
        snapshot                         => ok usage=[3,256]
        ",
    );
}

#[test]
fn limits_count_bytes_not_characters() {
    lesson(
        "
        admit id=a tenant=t payload=界*33 => oversize limit=max_payload max=96 asked=99
        admit id=a tenant=t payload=界*32 => accepted bytes=96
        admit id=b tenant=t payload=界*11 => tenant_full limit=tenant_bytes used=96 asked=33
        admit id=b tenant=t payload=🦀*8  => accepted bytes=32
        snapshot                         => ok usage=[2,128]
        ",
    );
}

#[test]
fn a_new_tenants_first_task_can_be_too_big() {
    after_init(
        "preset=lesson limits.tenant_bytes=10",
        "
        admit id=a tenant=t payload=x*11 => tenant_full limit=tenant_bytes used=0 asked=11
        admit id=a tenant=t payload=x*10 => accepted
        ",
    );
}

#[test]
fn text_is_stored_as_given() {
    lesson(
        r#"
        admit id=');-- tenant=:id payload="a\u0000b\r\n" => accepted bytes=5
        admit id=');-- tenant=:id payload="a\u0000c\r\n" => conflict
        admit id=x*255 tenant=界*85 payload="1"           => accepted
        admit id=X*255 tenant=t payload="1"              => accepted
        claim                                            => claimed id=');-- payload="a\u0000b\r\n"
        "#,
    );
}

#[test]
fn a_refusal_leaves_no_identity_behind() {
    lesson(
        "
        admit id=a tenant=t payload=x   => accepted
        admit id=b tenant=t payload=x   => accepted
        admit id=c tenant=t payload=x   => tenant_full
        cancel_unstarted id=a           => cancelled
        admit id=c tenant=t payload=x*7 => accepted
        snapshot                        => ok usage=[2,8] intents=3
        ",
    );
}

#[test]
fn only_an_unstarted_task_is_cancelled_and_only_once() {
    lesson(
        "
        admit id=a tenant=t payload=abc => accepted
        admit id=b tenant=t payload=x   => accepted
        cancel_unstarted id=a           => cancelled
        cancel_unstarted id=a           => not_cancelled state=cancelled
        admit id=a tenant=t payload=abc => replay state=cancelled
        cancel_unstarted id=nobody      => not_cancelled state=null
        claim                           => claimed id=b
        cancel_unstarted id=b @5        => not_cancelled state=inflight generation=1
        snapshot                        => ok usage=[1,1] effects=0
        ",
    );
}

#[test]
fn only_a_final_state_frees_capacity() {
    after_init(
        "preset=lesson limits.tenant_slots=1",
        "
        admit id=a tenant=t payload=abc           => accepted
        claim @0                                  => claimed
        admit id=b tenant=t payload=x             => tenant_full
        admit id=b tenant=t payload=x @5          => tenant_full
        claim                                     => claimed generation=2
        resolve id=a generation=2 quarantine=true => quarantined
        admit id=b tenant=t payload=x             => tenant_full
        redrive id=a generation=2                 => redriven generation=3
        admit id=b tenant=t payload=x             => tenant_full
        cancel_unstarted id=a                     => not_cancelled state=queued generation=3
        claim                                     => claimed generation=4
        resolve id=a generation=4                 => done
        admit id=b tenant=t payload=x             => accepted
        ",
    );
}

#[test]
fn history_stays_when_the_backlog_is_gone() {
    let mut queue = lesson("");
    for round in 0..10 {
        run(
            &mut queue,
            &format!(
                "
            admit id=t{round} tenant=t payload=x => accepted
            claim                                => claimed id=t{round}
            resolve id=t{round} generation=1     => done
            "
            ),
        );
    }
    run(&mut queue, "snapshot => ok usage=[0,0] intents=10 effects=10 tasks.9.id=t9");
}
