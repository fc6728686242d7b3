//! Tests what the passing of time does to a task: delay, deadline, timeout and attempts.

use crate::table::{after_init, lesson, run};
use crate::test;

#[test]
fn a_delayed_task_waits_and_holds_nobody_up() {
    lesson(
        "
        admit id=a tenant=t payload=x policy.delay=3 @1 => accepted
        admit id=b tenant=t payload=x                   => accepted
        claim                                           => claimed id=b
        admit id=c tenant=u payload=x policy.delay=3    => accepted
        claim @3                                        => empty next_due=4
        admit id=d tenant=u payload=x                   => accepted
        claim @4                                        => claimed id=a
        ",
    );
}

#[test]
fn no_attempt_starts_at_or_runs_past_the_deadline() {
    lesson(
        "
        admit id=a tenant=t payload=x policy.deadline=10 => accepted
        claim @0                                         => claimed lease=5 deadline=10
        claim @9                                         => claimed lease=10 deadline=10
        resolve id=a generation=2 @10                    => stale
        claim                                            => empty next_due=null
        snapshot                                         => ok usage=[0,0] tasks.0.state=expired
        ",
    );
}

#[test]
fn expired_work_keeps_no_new_work_out_even_without_a_worker() {
    lesson("
        admit id=a tenant=t payload=x policy.deadline=3    => accepted
        admit id=b tenant=t payload=x                      => accepted
        admit id=c tenant=t payload=x @2                   => tenant_full
        admit id=c tenant=t payload=x policy.deadline=2 @3 => accepted
        admit id=d tenant=u payload=x                      => accepted
        admit id=e tenant=u payload=x                      => accepted
        admit id=f tenant=v payload=x @4                   => global_full
        admit id=f tenant=v payload=x @5                   => accepted
        snapshot                                           => ok tasks.0.state=expired tasks.2.state=expired
        ");
}

#[test]
fn a_redrive_does_not_renew_the_deadline() {
    lesson(
        "
        admit id=a tenant=t payload=x policy.deadline=4 => accepted
        claim                                           => claimed
        resolve id=a generation=1 quarantine=true       => quarantined
        claim @4                                        => empty
        redrive id=a generation=1                       => redriven
        claim                                           => empty
        snapshot                                        => ok usage=[0,0] tasks.0.state=expired
        ",
    );
}

#[test]
fn a_timeout_takes_a_backoff_that_doubles_up_to_its_cap() {
    after_init(
        "preset=lesson policy.backoff_cap=3",
        "
        admit id=a tenant=t payload=x policy.timeout=2 => accepted
        claim @0                                       => claimed lease=2 timeout_at=2
        claim @2                                       => empty next_due=3
        claim @3                                       => claimed attempt=2
        claim @5                                       => empty next_due=7
        claim @7                                       => claimed attempt=3
        claim @9                                       => empty next_due=12
        ",
    );
}

#[test]
fn a_backoff_longer_than_the_lease_gives_exactly_one_claim() {
    after_init(
        "preset=lesson policy.backoff_base=12 policy.backoff_cap=12",
        "
        admit id=a tenant=t payload=abc => accepted
        claim timeout=1 @0              => claimed lease=1
        claim @6                        => empty next_due=13
        resolve id=a generation=1       => stale state=queued
        claim @12                       => empty
        claim @13                       => claimed generation=2 lease=18
        claim                           => empty
        ",
    );
}

#[test]
fn a_backoff_that_reaches_the_deadline_expires_the_task_at_once() {
    after_init(
        "preset=lesson policy.backoff_base=8",
        "
        admit id=a tenant=t payload=x policy.deadline=10 => accepted
        claim timeout=2 @0                               => claimed
        claim @2                                         => empty next_due=null
        snapshot                                         => ok usage=[0,0] tasks.0.state=expired
        ",
    );
}

#[test]
fn a_task_that_kills_every_worker_is_quarantined() {
    after_init("preset=lesson policy.max_attempts=1", "
        admit id=a tenant=t payload=x policy.max_attempts=3 => accepted
        claim @0                                            => claimed attempt=1
        claim @5                                            => claimed attempt=2
        claim @10                                           => claimed attempt=3
        admit id=b tenant=t payload=x                       => accepted
        claim @15                                           => claimed id=b
        snapshot                                            => ok usage=[2,2] tasks.0.state=quarantined
        redrive id=a generation=3                           => redriven
        claim                                               => claimed id=a attempt=4
        inspect id=a                                        => found attempts=1
        ");
}

#[test]
fn jitter_spreads_tasks_that_timed_out_together() {
    let next_due = |seed: u64| {
        let mut queue = after_init(
            &format!("seed={seed} policy.timeout=10"),
            "admit id=a tenant=t payload=x => accepted\nclaim => claimed lease=10",
        );
        queue.set_system_clock(|| 10);
        match queue.claim(Default::default()).unwrap() {
            spillgate::Claim::Empty { next_due, .. } => next_due.unwrap(),
            spillgate::Claim::Claimed(task) => task.now,
        }
    };
    let draws: std::collections::BTreeSet<_> = (0..8).map(next_due).collect();
    assert!(draws.len() > 4 && draws.iter().all(|due| (10..1010).contains(due)), "{draws:?}");
    assert_eq!(next_due(3), next_due(3));
}

#[test]
fn a_mass_expiry_is_paid_for_in_batches() {
    let mut queue = after_init("clock=logical policy.deadline=1", "");
    for number in 0..600 {
        let _ = queue.admit(&spillgate::NewTask::new(&number.to_string(), "t", "x")).unwrap();
    }
    run(
        &mut queue,
        "
        claim @1 => empty next_due=1
        claim    => empty next_due=null
        snapshot => ok usage=[0,0] intents=600
        ",
    );
}
