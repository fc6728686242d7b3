//! Consecutive failures open a service's circuit breaker, until one probe call succeeds.

use spillgate::Queue;

use crate::table::{holding, run};
use crate::test;

/// Task `a` makes a call to the service `s` for each of `outcomes`, and stays held until tick 99.
fn after_calls(settings: &str, outcomes: &str) -> Queue {
    let mut queue = holding(
        settings,
        "
        defer id=a generation=1 after=0 => retry
        claim lease=99                  => claimed
        ",
    );
    for (number, outcome) in outcomes.split(' ').enumerate() {
        run(
            &mut queue,
            &format!(
                "
        reserve id=a generation=2 call=c{number} cost.usd=0 service=s        => reserved probe=false
        dispatch id=a generation=2 call=c{number}                            => dispatched
        settle id=a generation=2 call=c{number} cost.usd=0 outcome={outcome} => settled
        settle id=a generation=2 call=c{number} cost.usd=0 outcome={outcome} => replay
        "
            ),
        );
    }
    queue
}

#[test]
fn five_failures_in_a_row_bar_one_service_for_one_lease() {
    let outcomes = "failed failed failed failed succeeded failed unknown failed unknown failed";
    run(
        &mut after_calls("", outcomes),
        "
        reserve id=a generation=2 call=p cost.usd=0 service=s @4  => breaker_open retry_at=5
        reserve id=a generation=2 call=o cost.usd=0 service=other => reserved probe=false
        reserve id=a generation=2 call=p cost.usd=0 service=s @5  => reserved probe=true
        reserve id=a generation=2 call=q cost.usd=0 service=s     => breaker_open retry_at=99
        ",
    );
}

#[test]
fn the_probe_decides() {
    for (outcome, next) in [
        ("succeeded", "reserved probe=false"),
        ("failed", "breaker_open retry_at=7"),
        ("unknown", "breaker_open retry_at=7"),
    ] {
        run(
            &mut after_calls("breaker.threshold=2 breaker.cooldown=3", "failed failed"),
            &format!(
                "
        reserve id=a generation=2 call=p cost.usd=0 service=s @3        => reserved probe=true
        dispatch id=a generation=2 call=p                               => dispatched
        settle id=a generation=2 call=p cost.usd=0 outcome={outcome} @4 => settled
        reserve id=a generation=2 call=q cost.usd=0 service=s           => {next}
        "
            ),
        );
    }
}

#[test]
fn a_failed_probe_starts_a_cooldown_though_the_threshold_was_raised() {
    holding(
        "breaker.threshold=1 breaker.cooldown=2",
        "
        reserve id=a generation=1 call=c cost={} service=s     => reserved
        dispatch id=a generation=1 call=c                      => dispatched
        settle id=a generation=1 call=c cost={} outcome=failed => settled
        configure breaker.threshold=9                          => configured
        reserve id=a generation=1 call=d cost={} service=s @2  => reserved probe=true
        dispatch id=a generation=1 call=d                      => dispatched
        settle id=a generation=1 call=d cost={} outcome=failed => settled
        reserve id=a generation=1 call=e cost={} service=s     => breaker_open retry_at=4
        ",
    );
}

#[test]
fn an_older_call_neither_closes_nor_prolongs_an_open_breaker() {
    for outcome in ["succeeded", "failed"] {
        holding(
            "breaker.threshold=1",
            &format!(
                "
        reserve id=a generation=1 call=old cost.usd=0 service=s           => reserved
        reserve id=a generation=1 call=new cost.usd=0 service=s           => reserved
        dispatch id=a generation=1 call=old                               => dispatched
        dispatch id=a generation=1 call=new                               => dispatched
        settle id=a generation=1 call=new cost.usd=0 outcome=unknown      => settled
        settle id=a generation=1 call=old cost.usd=0 outcome={outcome} @3 => settled
        settle id=a generation=1 call=new cost.usd=0 outcome={outcome}    => settled
        reserve id=a generation=1 call=p cost.usd=0 service=s             => breaker_open retry_at=5
        "
            ),
        );
    }
}

#[test]
fn a_probe_that_is_refused_released_or_abandoned_makes_way_for_another() {
    run(
        &mut after_calls("breaker.threshold=1", "failed"),
        "
        reserve id=a generation=2 call=p cost.usd=11 service=s @5 => insufficient
        reserve id=a generation=2 call=p cost.usd=0 service=s     => reserved probe=true
        release id=a generation=2 call=p                          => released
        admit id=b tenant=t payload=x                             => accepted
        claim                                                     => claimed lease=10
        reserve id=b generation=1 call=p cost.usd=0 service=s     => reserved probe=true
        dispatch id=b generation=1 call=p                         => dispatched
        reserve id=a generation=2 call=q cost.usd=0 service=s @9  => breaker_open retry_at=10
        reserve id=a generation=2 call=q cost.usd=0 service=s @10 => reserved probe=true
        ",
    );
}
