//! Tests what a purge deletes, when it does, and what it keeps.

use crate::table::{after_init, apply, holding, run};
use crate::test;

/// A fault that another queue shipped: oban-bg/oban#731.
#[test]
fn a_purge_inside_the_replay_window_leaves_the_replay() {
    holding(
        "replay_window=10",
        "
        resolve id=a generation=1 result=r @4 => done
        purge @13                             => purged count=0
        admit id=a tenant=t payload=x         => replay state=done
        inspect id=a                          => found result=r
        purge @14                             => purged count=1 more=false
        inspect id=a                          => not_found
        admit id=a tenant=u payload=other     => accepted
        ",
    );
}

#[test]
fn only_final_states_are_purged() {
    holding(
        "replay_window=0 limits.tenant_slots=4",
        "
        resolve id=a generation=1 quarantine=true       => quarantined
        admit id=b tenant=t payload=x                   => accepted
        admit id=c tenant=t payload=x policy.deadline=1 => accepted
        admit id=d tenant=t payload=x                   => accepted
        claim @1                                        => claimed id=b
        purge @999                                      => purged count=1
        snapshot                                        => ok intents=3 usage=[3,3]
        ",
    );
}

#[test]
fn a_reused_id_inherits_nothing_and_no_old_token_fits_it() {
    let mut queue = holding(
        "replay_window=0",
        "
        checkpoint id=a generation=1 step=s value=v                  => saved
        reserve id=a generation=1 call=c cost.usd=3                  => reserved
        dispatch id=a generation=1 call=c                            => dispatched
        settle id=a generation=1 call=c cost.usd=4 outcome=succeeded => settled
        resolve id=a generation=1 result=r                           => done
        inspect id=a                  => found operation_key=op-0-0-1
        purge                         => purged count=1
        admit id=a tenant=t payload=x => accepted
        inspect id=a                  => found calls=[] checkpoints={} result=null cost={}
        list after=1                  => ok tasks.0.id=a
        claim                         => claimed generation=2 attempt=1 operation_key=op-0-0-2
        resolve id=a generation=1                                    => stale
        reserve id=a generation=2 call=c cost.usd=1                  => reserved
        settle id=a generation=1 call=c cost.usd=4 outcome=succeeded => not_found
        calls after=1                 => ok calls.0.number=2
        balance account=usd           => found spent=4 reserved=1
        ",
    );
    run(
        &mut queue,
        "
        admit id=b tenant=t payload=x        => accepted
        cancel_unstarted id=b                => cancelled
        defer id=a generation=2 after=0      => retry
        cancel_unstarted id=a                => not_cancelled
        ",
    );
}

#[test]
fn an_unsettled_call_keeps_its_task_until_a_window_after_the_bill() {
    holding(
        "replay_window=10",
        "
        reserve id=a generation=1 call=c cost.usd=3 => reserved
        dispatch id=a generation=1 call=c           => dispatched
        resolve id=a generation=1                   => done
        purge @50                                   => purged count=0 unsettled=1
        purge @60                                   => purged count=0
        settle id=a generation=1 call=c cost.usd=2 outcome=failed => settled
        purge @69                                   => purged count=0
        settle id=a generation=1 call=c cost.usd=2 outcome=failed => replay
        purge @70                                   => purged count=1
        balance account=usd                         => found spent=2 reserved=0
        ",
    );
}

#[test]
fn a_batch_is_bounded_in_tasks_and_in_bytes() {
    for (tasks, bytes, batch) in [(300, 1, 256), (5, 1 << 20, 4)] {
        let mut queue = after_init("replay_window=0 limits.max_payload=1048576", "");
        for id in 0..tasks {
            apply(&mut queue, &format!("admit id=t{id} tenant=t payload=x*{bytes}"));
            apply(&mut queue, &format!("cancel id=t{id}"));
        }
        run(&mut queue, &format!("purge => purged count={batch} more=true"));
        run(&mut queue, &format!("purge => purged count={} more=false", tasks - batch));
    }
}
