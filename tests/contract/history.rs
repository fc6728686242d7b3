//! What `inspect` remembers of each attempt.

use serde_json::Value;
use spillgate::read::MAX_HISTORY;

use crate::table::{apply, holding, run};
use crate::test;

#[test]
fn each_attempt_has_its_times_and_its_ending() {
    holding(
        "",
        "
        inspect id=a @1                                   => found history.0.started_at=0 history.0.ending=null
        fail id=a generation=1 class=transient error=busy => retry
        claim @2                                          => claimed attempt=2
        defer id=a generation=2 after=0 @3                => retry
        claim timeout=2                                   => claimed attempt=3
        claim @9                                          => claimed attempt=4
        claim @20                                         => claimed attempt=5
        resolve id=a generation=5 result=r @21            => done
        inspect id=a => found history.0.ended_at=1 history.0.ending=transient history.0.error=busy
        inspect id=a => found history.1.started_at=2 history.1.ended_at=3 history.1.ending=deferred
        inspect id=a => found history.2.ended_at=5 history.2.ending=timed_out
        inspect id=a => found history.3.started_at=9 history.3.ended_at=14 history.3.ending=lapsed
        inspect id=a => found history.4.attempt=5 history.4.ended_at=21 history.4.ending=done
        ",
    );
}

#[test]
fn a_late_answer_is_evidence_until_an_operator_adopts_it() {
    holding(
        "policy.max_attempts=1",
        "
        resolve id=a generation=1 result=paid @5                  => stale
        inspect id=a                                              => found history.0.output=null
        keep_evidence id=a generation=1 output=paid is_answer=true => kept
        keep_evidence id=a generation=1 output=other              => exists
        keep_evidence id=a generation=2 output=forged             => not_found
        keep_evidence id=a generation=1 output=x*97               => error code=invalid_input
        claim                                                     => empty
        inspect id=a => found state=quarantined effect=false result=null history.0.output=paid
        reconcile id=a generation=1 outcome=done                  => done
        inspect id=a                                              => found effect=true result=paid
        ",
    );
}

#[test]
fn only_a_whole_answer_is_adopted_and_a_given_result_comes_first() {
    for (is_answer, given, result) in [(false, "", "null"), (true, "result=mine", "mine")] {
        holding(
            "",
            &format!(
                "
                keep_evidence id=a generation=1 output=theirs is_answer={is_answer} => kept
                fail id=a generation=1 class=unknown            => quarantined
                reconcile id=a generation=1 outcome=done {given} => done
                inspect id=a                                    => found result={result}
                "
            ),
        );
    }
}

#[test]
fn history_is_bounded_and_deferrals_push_out_no_answer_or_failure() {
    let mut queue = holding(
        "",
        "
        keep_evidence id=a generation=1 output=paid is_answer=true => kept
        claim @5                                                   => claimed
        fail id=a generation=2 class=transient                     => retry
        ",
    );
    for generation in 3..60 {
        run(
            &mut queue,
            &format!("claim @9 => claimed\ndefer id=a generation={generation} after=0 => retry"),
        );
    }
    let task = apply(&mut queue, "inspect id=a");
    let numbers = task["history"].as_array().unwrap().iter().map(|attempt| &attempt["attempt"]);
    let expected: Vec<Value> =
        [1, 2].into_iter().chain(62 - MAX_HISTORY..60).map(Value::from).collect();
    assert_eq!(numbers.cloned().collect::<Vec<_>>(), expected);
    assert_eq!(task["history"][0]["output"], "paid");
}

#[test]
fn a_purge_takes_the_history_along() {
    let mut queue = holding(
        "replay_window=1",
        "
        keep_evidence id=a generation=1 output=o => kept
        resolve id=a generation=1 result=abc     => done
        stats                                    => ok purgeable.tasks=0
        stats @1                                 => ok purgeable.tasks=1 purgeable.bytes=4
        purge                                    => purged count=1
        ",
    );
    run(&mut queue, "admit id=a tenant=t payload=x => accepted\ninspect id=a => found history=[]");
}
