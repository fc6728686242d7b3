//! A cancel asks a worker to stop, and ends at once any task that has none.

use crate::table::holding;
use crate::test;

#[test]
fn a_held_task_keeps_its_capacity_and_may_clean_up_but_starts_nothing() {
    holding(
        "",
        "
        cancel id=b                                    => not_found
        cancel id=a                                    => cancel_requested
        cancel id=a                                    => cancel_requested
        snapshot                                       => ok usage=[1,1]
        heartbeat id=a generation=1 @4                 => cancel_requested lease=9
        reserve id=a generation=1 call=c cost.usd=1    => cancel_requested
        checkpoint id=a generation=1 step=s value=v @8 => saved
        resolve id=a generation=1 quarantine=true      => cancelled
        cancel id=a                                    => finished state=cancelled
        snapshot                                       => ok usage=[0,0] effects=0
        ",
    );
}

#[test]
fn a_waiting_lapsed_or_quarantined_task_is_cancelled_at_once() {
    holding(
        "",
        "
        admit id=b tenant=t payload=x        => accepted
        claim                                => claimed id=b
        fail id=b generation=1 class=unknown => quarantined
        cancel id=b                          => cancelled
        admit id=c tenant=t payload=x        => accepted
        cancel id=c                          => cancelled
        cancel id=a @5                       => cancelled
        snapshot                             => ok usage=[0,0]
        ",
    );
}

#[test]
fn a_cancel_during_backoff_leaves_no_further_attempt() {
    holding(
        "",
        "
        fail id=a generation=1 class=transient retry_after=30 => retry at=30
        cancel id=a @1                                        => cancelled
        claim @30                                             => empty next_due=null
        ",
    );
}

#[test]
fn cancel_and_resolve_in_either_order_give_one_state_one_effect_and_one_cost() {
    let (cancel, resolve) = ("cancel id=a", "resolve id=a generation=1 result=sent");
    for (race, state) in [
        (format!("{cancel} => cancel_requested\n{resolve} => cancelled"), "cancelled"),
        (format!("{resolve} => done\n{cancel} => finished"), "done"),
    ] {
        holding("", &format!("
        reserve id=a generation=1 call=c cost.usd=8                  => reserved
        dispatch id=a generation=1 call=c                            => dispatched
        {race}
        {resolve}                                                    => stale
        settle id=a generation=1 call=c cost.usd=3 outcome=succeeded => settled
        inspect id=a                                                 => found state={state} result=sent cost.usd=3
        snapshot                                                     => ok usage=[0,0] effects=1
        "));
    }
}

#[test]
fn a_cancelled_task_whose_worker_died_is_never_handed_out() {
    holding(
        "",
        "
        cancel id=a  => cancel_requested
        claim @4     => empty
        claim @5     => empty next_due=null
        inspect id=a => found state=cancelled generation=1
        ",
    );
}

#[test]
fn a_cancelled_task_whose_worker_died_keeps_no_new_work_out() {
    holding(
        "limits.tenant_slots=1",
        "
        cancel id=a                      => cancel_requested
        admit id=b tenant=t payload=x @4 => tenant_full
        admit id=b tenant=t payload=x @5 => accepted
        ",
    );
}

#[test]
fn a_sweep_never_changes_a_final_state() {
    holding(
        "policy.deadline=5",
        "
        resolve id=a generation=1 @4 => done
        claim @5                     => empty
        cancel id=a                  => finished state=done
        ",
    );
}
