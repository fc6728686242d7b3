//! Tests claims, their order, and the fencing of stale tokens.

use crate::table::lesson;
use crate::test;

#[test]
fn claims_follow_admission_order() {
    lesson(
        "
        claim                         => empty next_due=null
        admit id=z tenant=u payload=x => accepted
        admit id=a tenant=t payload=y => accepted
        claim @1                      => claimed id=z generation=1 lease=6 attempt=1 checkpoints={}
        claim lease=2                 => claimed id=a tenant=t payload=y lease=3
        claim                         => empty next_due=3
        admit id=m tenant=t payload=x => accepted
        claim @6                      => claimed id=z generation=2 attempt=2
        claim                         => claimed id=a
        claim                         => claimed id=m
        ",
    );
}

#[test]
fn a_token_works_on_the_last_tick_of_its_lease() {
    lesson(
        "
        admit id=a tenant=t payload=abc          => accepted
        claim @0                                 => claimed lease=5
        claim @4                                 => empty next_due=5
        resolve id=a generation=1 result=x*96 @4 => done
        snapshot                                 => ok usage=[0,0] effects=1 tasks.0.lease=5
        ",
    );
}

#[test]
fn a_lapsed_task_stays_inflight_but_its_token_is_stale() {
    lesson(
        "
        admit id=a tenant=t payload=abc           => accepted
        claim @0                                  => claimed
        resolve id=a generation=1 @5              => stale held=1 current=1 lease=5 now=5
        resolve id=a generation=1 quarantine=true => stale
        snapshot                                  => ok usage=[1,3] effects=0 tasks.0.state=inflight
        ",
    );
}

#[test]
fn of_two_workers_that_finish_only_the_later_counts() {
    lesson(
        "
        admit id=a tenant=t payload=abc => accepted
        claim @0                        => claimed generation=1 operation_key=op-0-0-1
        claim @5                        => claimed generation=2 operation_key=op-0-0-1
        resolve id=a generation=1       => stale held=1 current=2
        resolve id=a generation=2       => done
        snapshot                        => ok usage=[0,0] effects=1
        ",
    );
}

#[test]
fn a_late_or_repeated_resolve_frees_nobody_elses_slot() {
    lesson(
        "
        admit id=a tenant=t payload=abc => accepted
        admit id=b tenant=t payload=x   => accepted
        claim @0                        => claimed id=a
        claim @5                        => claimed id=a
        resolve id=a generation=2       => done
        resolve id=a generation=2       => stale state=done
        resolve id=a generation=1       => stale state=done
        snapshot                        => ok usage=[1,1] effects=1
        ",
    );
}

#[test]
fn a_token_that_was_never_given_out_is_stale() {
    lesson(
        "
        admit id=a tenant=t payload=abc => accepted
        resolve id=nobody generation=1  => stale current=null
        resolve id=a generation=0       => stale state=queued
        claim                           => claimed
        resolve id=a generation=2       => stale held=2 current=1
        ",
    );
}

#[test]
fn a_final_state_never_changes() {
    lesson("
        admit id=a tenant=t payload=x policy.deadline=7 => accepted
        claim @0                                        => claimed
        resolve id=a generation=1                       => done
        resolve id=a generation=1 quarantine=true       => stale
        redrive id=a generation=1                       => stale
        cancel_unstarted id=a                           => not_cancelled
        claim @99                                       => empty next_due=null
        snapshot                                        => ok tasks.0.state=done tasks.0.generation=1
        ");
}

#[test]
fn a_redrive_needs_the_quarantined_generation_and_keeps_the_old_place() {
    lesson(
        "
        admit id=a tenant=t payload=abc           => accepted
        claim                                     => claimed
        redrive id=a generation=1                 => stale state=inflight
        resolve id=a generation=1 quarantine=true => quarantined
        resolve id=a generation=1                 => stale state=quarantined
        claim @99                                 => empty next_due=null
        admit id=b tenant=t payload=x             => accepted
        redrive id=a generation=0                 => stale held=0 current=1
        redrive id=nobody generation=1            => stale current=null
        redrive id=a generation=1                 => redriven generation=2
        redrive id=a generation=1                 => stale
        claim                                     => claimed id=a generation=3 attempt=2
        ",
    );
}
