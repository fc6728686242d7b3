//! A cost that nobody reported is marked as an estimate, and can be corrected.

use spillgate::Queue;

use crate::table::{holding, run};
use crate::test;

/// Calls `p` and `q` are booked at their estimates of 3 and 2, and `r` at a reported 1.
fn with_estimates() -> Queue {
    let call = |name, estimate, settle| {
        format!(
            "reserve id=a generation=1 call={name} cost.usd={estimate} => reserved
             dispatch id=a generation=1 call={name} => dispatched
             settle id=a generation=1 call={name} {settle} => settled\n"
        )
    };
    let calls = [
        call("p", 3, "cost={} outcome=failed"),
        call("q", 2, "cost={} outcome=succeeded"),
        call("r", 2, "cost.usd=1 outcome=failed"),
    ];
    holding("", &calls.concat())
}

#[test]
fn an_estimate_is_shown_as_one() {
    run(
        &mut with_estimates(),
        "
        balance account=usd            => found spent=6 estimated=5
        inspect id=a                   => found cost.usd=6 estimated.usd=5 calls.2.estimated={}
        calls estimated=true limit=1   => ok calls.0.call=p calls.0.estimated.usd=3 next=1
        calls estimated=true after=1   => ok calls.0.call=q next=null
        calls estimated=true id=a after=2 => ok calls=[]
        ",
    );
}

#[test]
fn a_second_settle_corrects_an_estimate_once_and_never_a_reported_cost() {
    run(
        &mut with_estimates(),
        "
        settle id=a generation=1 call=p cost={} outcome=failed       => replay
        settle id=a generation=1 call=p cost.usd=0 outcome=succeeded => conflict
        settle id=a generation=1 call=p cost.usd=0 outcome=failed    => settled
        settle id=a generation=1 call=p cost.usd=0 outcome=failed    => replay
        settle id=a generation=1 call=p cost.usd=1 outcome=failed    => conflict
        settle id=a generation=1 call=r cost.usd=0 outcome=failed    => conflict
        balance account=usd => found spent=3 estimated=2 available=7
        ",
    );
}

#[test]
fn many_estimates_are_corrected_at_once() {
    run(
        &mut with_estimates(),
        "
        correct_estimates account=eur amount=0                => not_found
        correct_estimates account=usd amount=9007199254740991 => error code=invalid_input
        correct_estimates account=usd amount=0 outcome=failed => corrected count=1 before=3 after=0
        correct_estimates account=usd amount=4                => corrected count=1 before=2 after=4
        correct_estimates account=usd amount=9                => corrected count=0
        balance account=usd                                   => found spent=5 estimated=0
        ",
    );
}
