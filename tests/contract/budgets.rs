//! Money is reserved, then released or dispatched, then settled.

use spillgate::Token;
use spillgate::ledger::{CallState, Cost, Reserve};

use crate::table::{apply, holding, run};
use crate::test;

#[test]
fn fund_sets_the_limit_and_does_not_add_to_it() {
    holding("", "
        balance account=eur                          => not_found
        fund account=usd limit=10                    => funded limit=10
        reserve id=a generation=1 call=c cost.usd=10 => reserved
        fund account=usd limit=4                     => funded available=-6
        balance account=usd                          => found limit=4 reserved=10 spent=0 available=-6
        ");
}

#[test]
fn two_branches_cannot_both_count_on_the_same_money() {
    holding("", "
        reserve id=a generation=1 call=left cost.usd=8  => reserved
        reserve id=a generation=1 call=right cost.usd=8 => insufficient account=usd limit=10 available=2 asked=8
        reserve id=a generation=1 call=right cost.usd=2 => reserved
        ");
}

#[test]
fn a_reservation_takes_from_all_its_accounts_or_from_none() {
    holding("", "
        reserve id=a generation=1 call=c cost.usd=5 cost.words=0    => insufficient account=words limit=0
        fund account=words limit=3                                  => funded
        reserve id=a generation=1 call=c cost.usd=5 cost.words=4    => insufficient account=words
        balance account=usd                                         => found available=10
        reserve id=a generation=1 call=c cost.usd=5 cost.words=3    => reserved
        dispatch id=a generation=1 call=c                           => dispatched
        settle id=a generation=1 call=c cost.words=1 outcome=failed => settled assumed.usd=5
        stats                                                       => ok accounts.0.available=5 accounts.1.available=2
        ");
}

#[test]
fn reserve_checks_in_order() {
    holding(
        "policy.max_calls=2 breaker.threshold=1",
        "
        reserve id=a generation=1 call=c cost.usd=1 service=s     => reserved
        dispatch id=a generation=1 call=c                         => dispatched
        reserve id=a generation=1 call=c cost.usd=1 service=s     => conflict state=dispatched
        settle id=a generation=1 call=c cost.usd=1 outcome=failed => settled
        reserve id=a generation=1 call=d cost.usd=99 service=s    => breaker_open retry_at=5
        reserve id=a generation=1 call=d cost.usd=99              => insufficient
        reserve id=a generation=1 call=d cost.usd=9               => reserved
        reserve id=a generation=1 call=e cost.usd=99 service=s    => calls_exhausted used=2 max=2
        reserve id=a generation=1 call=d cost.usd=9               => replay
        reserve id=a generation=1 call=d cost.usd=8               => conflict state=reserved
        reserve id=a generation=1 call=d cost.usd=9 service=s     => conflict
        cancel id=a                                               => cancel_requested
        reserve id=a generation=1 call=d cost.usd=9               => cancel_requested
        reserve id=a generation=1 call=d cost.usd=9 @5            => stale
        ",
    );
}

#[test]
fn a_call_leaves_once_and_only_under_a_live_lease() {
    holding(
        "",
        "
        dispatch id=a generation=1 call=c           => not_found
        reserve id=a generation=1 call=c cost.usd=1 => reserved
        reserve id=a generation=1 call=d cost.usd=1 => reserved
        dispatch id=a generation=1 call=c           => dispatched
        dispatch id=a generation=1 call=c           => already_dispatched
        release id=a generation=1 call=c            => not_released state=dispatched
        dispatch id=a generation=1 call=d @5        => stale
        ",
    );
}

#[test]
fn a_release_gives_back_the_money_and_the_allowance_once() {
    holding(
        "policy.max_calls=1",
        "
        release id=a generation=1 call=c             => not_released state=null
        reserve id=a generation=1 call=c cost.usd=8  => reserved
        release id=a generation=1 call=c             => released
        release id=a generation=1 call=c             => released
        dispatch id=a generation=1 call=c            => not_found
        reserve id=a generation=1 call=c cost.usd=8  => conflict state=released
        reserve id=a generation=1 call=d cost.usd=10 => reserved
        reserve id=a generation=1 call=e cost.usd=0  => calls_exhausted used=1
        ",
    );
}

#[test]
fn every_end_of_an_attempt_releases_what_never_left_and_holds_what_did() {
    for ending in [
        "resolve id=a generation=1 => done",
        "resolve id=a generation=1 quarantine=true => quarantined",
        "fail id=a generation=1 class=permanent => failed",
        "defer id=a generation=1 after=1 => retry",
        "claim @5 => claimed",
        "claim @9 => empty",
        "cancel id=a @5 => cancelled",
    ] {
        holding(
            "policy.idempotent=true policy.deadline=9",
            &format!(
                "
        reserve id=a generation=1 call=sent cost.usd=3 => reserved
        reserve id=a generation=1 call=kept cost.usd=4 => reserved
        dispatch id=a generation=1 call=sent           => dispatched
        {ending}
        balance account=usd                            => found reserved=3 available=7
        "
            ),
        );
    }
}

#[test]
fn a_cancel_before_dispatch_frees_the_money_at_once() {
    holding(
        "",
        "
        reserve id=a generation=1 call=c cost.usd=8 => reserved
        cancel id=a                                 => cancel_requested
        balance account=usd                         => found available=10
        dispatch id=a generation=1 call=c           => cancel_requested
        ",
    );
}

#[test]
fn a_cancel_after_dispatch_holds_the_money_until_it_is_settled() {
    holding("", "
        reserve id=a generation=1 call=c cost.usd=8                  => reserved
        dispatch id=a generation=1 call=c                            => dispatched
        cancel id=a                                                  => cancel_requested
        claim @5                                                     => empty
        balance account=usd                                          => found available=2
        settle id=a generation=1 call=c cost.usd=3 outcome=succeeded => settled overrun={}
        balance account=usd                                          => found reserved=0 spent=3 available=7
        ");
}

#[test]
fn a_bill_is_booked_once_and_in_full() {
    holding(
        "",
        "
        settle id=a generation=1 call=c cost.usd=1 outcome=failed     => not_found
        reserve id=a generation=1 call=c cost.usd=8                   => reserved
        settle id=a generation=1 call=c cost.usd=1 outcome=failed     => not_dispatched
        dispatch id=a generation=1 call=c                             => dispatched
        settle id=a generation=1 call=c cost.uds=13 outcome=failed    => error code=invalid_input
        settle id=a generation=1 call=c cost.usd=13 outcome=failed    => settled overrun.usd=5
        settle id=a generation=1 call=c cost.usd=13 outcome=failed    => replay
        settle id=a generation=1 call=c cost.usd=12 outcome=failed    => conflict spent.usd=13
        settle id=a generation=1 call=c cost.usd=13 outcome=succeeded => conflict state=failed
        reserve id=a generation=1 call=d cost.usd=0                   => insufficient available=-3
        ",
    );
}

#[test]
fn an_account_that_a_bill_leaves_out_is_not_free() {
    holding(
        "",
        "
        reserve id=a generation=1 call=c cost.usd=8                => reserved
        dispatch id=a generation=1 call=c                          => dispatched
        settle id=a generation=1 call=c cost={} outcome=failed     => settled assumed.usd=8
        settle id=a generation=1 call=c cost={} outcome=failed     => replay
        reserve id=a generation=1 call=d cost.usd=2                => reserved
        dispatch id=a generation=1 call=d                          => dispatched
        settle id=a generation=1 call=d cost.usd=1 outcome=unknown => settled assumed={}
        settle id=a generation=1 call=d cost={} outcome=succeeded  => settled assumed.usd=1
        balance account=usd                                        => found reserved=0 spent=9
        ",
    );
}

#[test]
fn an_unknown_outcome_is_refined_once() {
    holding(
        "",
        "
        reserve id=a generation=1 call=c cost.usd=8                  => reserved
        dispatch id=a generation=1 call=c                            => dispatched
        settle id=a generation=1 call=c cost.usd=8 outcome=unknown   => settled
        settle id=a generation=1 call=c cost.usd=8 outcome=unknown   => replay
        settle id=a generation=1 call=c cost.usd=7 outcome=unknown   => conflict
        settle id=a generation=1 call=c cost.usd=2 outcome=succeeded => settled
        settle id=a generation=1 call=c cost.usd=0 outcome=failed    => conflict
        balance account=usd                                          => found reserved=0 spent=2
        ",
    );
}

#[test]
fn retries_in_two_layers_share_one_allowance() {
    let mut queue = holding("policy.max_attempts=4 policy.max_calls=4", "");
    let mut sent = 0;
    for attempt in 1..=4 {
        let token = format!("id=a generation={attempt}");
        for inner in 0..3 {
            let call = format!("{token} call=try{inner}");
            apply(&mut queue, &format!("reserve {call} cost.usd=0"));
            sent +=
                u32::from(apply(&mut queue, &format!("dispatch {call}"))["status"] == "dispatched");
            apply(&mut queue, &format!("settle {call} cost.usd=0 outcome=failed"));
        }
        apply(&mut queue, &format!("fail {token} class=transient"));
        apply(&mut queue, &format!("claim @{}", attempt * 10));
    }
    assert_eq!(sent, 4);
    run(&mut queue, "inspect id=a => found attempts=4 reason=attempts_exhausted");
}

#[test]
fn a_launch_is_a_dispatched_call_outside_the_allowance() {
    let mut queue = holding("policy.max_calls=0", "");
    let mut launch = |generation, usd| {
        queue.launch(&Token::new("a", generation), &Cost::from([("usd".into(), usd)])).unwrap()
    };
    assert!(matches!(launch(2, 1), Reserve::Stale(_)));
    assert!(matches!(launch(1, 11), Reserve::Insufficient { available: 10, .. }));
    assert_eq!(launch(1, 8), Reserve::Reserved { probe: false });
    assert_eq!(launch(1, 8), Reserve::Conflict { state: CallState::Dispatched });
    run(&mut queue, "
        reserve id=a generation=1 call=c cost.usd=1                     => calls_exhausted used=0
        claim @5                                                        => empty
        calls unsettled=true                                            => ok calls.0.call=launch calls.0.reserved.usd=8
        settle id=a generation=1 call=launch cost.usd=3 outcome=unknown => settled
        ");
}

#[test]
fn a_free_launch_leaves_nothing_to_settle_but_its_outcome_is_still_unknown() {
    let mut queue = holding("", "");
    let launched = queue.launch(&Token::new("a", 1), &Cost::new());
    assert_eq!(launched, Ok(Reserve::Reserved { probe: false }));
    run(
        &mut queue,
        "
        claim @5                  => empty
        inspect id=a              => found reason=unknown_outcome
        calls unsettled=true      => ok calls=[]
        calls unsettled=true id=a => ok calls=[]
        ",
    );
}
