//! Arithmetic at the largest attempt counts, hints, ticks and amounts.

use spillgate::MAX_INTEGER as MAX;

use crate::table::{apply, holding};
use crate::test;

#[test]
fn the_backoff_stays_at_its_cap_long_after_doubling_would_overflow() {
    let mut queue = holding("policy.backoff_cap=1000", "");
    let (mut now, mut wait) = (0, 1);
    for attempt in 1..200 {
        let retry = apply(&mut queue, &format!("fail id=a generation={attempt} class=transient"));
        (now, wait) = (now + wait, (wait * 2).min(1000));
        assert_eq!(retry["at"], now);
        assert_eq!(apply(&mut queue, &format!("claim @{now}"))["attempt"], attempt + 1);
    }
}

#[test]
fn the_longest_waits_end_at_the_largest_tick() {
    let longest = format!("policy.backoff_base={MAX} policy.backoff_cap={MAX}");
    let fail = "fail id=a generation=1 class=transient @4";
    holding(&longest, &format!("{fail} => retry at={MAX}"));
    holding(&format!("{longest} policy.jitter=true"), &format!("{fail} => retry"));
    holding(&format!("{longest} policy.deadline={MAX}"), &format!("{fail} => expired"));
    holding("", &format!("{fail} retry_after={MAX} => quarantined reason=wait_too_long"));
    holding("policy.backoff_base=0 policy.jitter=true", &format!("{fail} => retry at=4"));
}

#[test]
fn everything_works_at_the_last_tick_but_one() {
    let late = MAX - 1;
    holding(&format!("breaker.threshold=1 breaker.cooldown={MAX}"), &format!("
        claim timeout={MAX} @{late}                                            => claimed lease={MAX} timeout_at={MAX}
        heartbeat id=a generation=2                                            => extended lease={MAX}
        reserve id=a generation=2 call=c cost.usd=0 service=s                  => reserved
        dispatch id=a generation=2 call=c                                      => dispatched
        settle id=a generation=2 call=c cost.usd=0 outcome=failed              => settled
        reserve id=a generation=2 call=d cost.usd=0 service=s                  => breaker_open retry_at={MAX}
        defer id=a generation=2 after=99                                       => retry at={MAX}
        admit id=b tenant=t payload=x policy.delay={MAX} policy.deadline={MAX} => accepted
        inspect id=b                                                           => found due={MAX} deadline={MAX}
        "));
}

#[test]
fn no_total_passes_the_largest_integer() {
    holding("", &format!("
        fund account=usd limit={MAX}                                    => funded
        reserve id=a generation=1 call=big cost.usd={MAX}               => reserved
        reserve id=a generation=1 call=small cost.usd={MAX}             => insufficient available=0
        reserve id=a generation=1 call=small cost.usd=0                 => reserved
        dispatch id=a generation=1 call=big                             => dispatched
        dispatch id=a generation=1 call=small                           => dispatched
        settle id=a generation=1 call=small cost.usd=1 outcome=failed   => error code=invalid_input
        settle id=a generation=1 call=big cost.usd={MAX} outcome=failed => settled
        fund account=usd limit=0                                        => funded spent={MAX} available=-{MAX}
        inspect id=a                                                    => found cost.usd={MAX}
        "));
}
