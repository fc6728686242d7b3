//! A failed task can come back, and takes capacity again.

use crate::table::holding;
use crate::test;

#[test]
fn a_failed_task_goes_back_to_its_old_place_and_is_no_longer_purged() {
    holding(
        "replay_window=0",
        "
        fail id=a generation=1 class=permanent => failed
        admit id=b tenant=t payload=xy         => accepted
        redrive id=a generation=0              => stale
        redrive id=a generation=1              => redriven generation=2
        redrive id=a generation=1              => stale
        purge                                  => purged count=0
        snapshot                               => ok usage=[2,3]
        claim                                  => claimed id=a attempt=2
        ",
    );
}

#[test]
fn it_must_fit_each_limit() {
    for (limit, refusal) in [
        ("global_slots=1", "global_full"),
        ("global_bytes=3", "global_full"),
        ("tenant_slots=1", "tenant_full"),
        ("tenant_bytes=3", "tenant_full"),
        ("max_payload=2", "oversize"),
    ] {
        holding(
            "",
            &format!(
                "
                admit id=b tenant=t payload=abc        => accepted
                claim                                  => claimed id=b
                fail id=b generation=1 class=permanent => failed
                configure limits.{limit}               => configured
                redrive id=b generation=1              => {refusal}
                inspect id=b                           => found state=failed generation=1
                "
            ),
        );
    }
}

#[test]
fn all_that_fit_come_back_at_once_and_no_other_final_state_does() {
    holding(
        "",
        "
        fail id=a generation=1 class=permanent => failed
        admit id=b tenant=t payload=x          => accepted
        claim                                  => claimed
        fail id=b generation=1 class=permanent => failed
        admit id=c tenant=u payload=x          => accepted
        cancel id=c                            => cancelled
        redrive id=c generation=0              => stale
        admit id=d tenant=t payload=x          => accepted
        redrive_failed                         => redriven count=1 left=1
        cancel id=d                            => cancelled
        redrive_failed                         => redriven count=1 left=0
        redrive_failed                         => redriven count=0 left=0
        stats                                  => ok states.queued=2 states.cancelled=2
        ",
    );
}
