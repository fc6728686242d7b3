//! The worker's decisions need no threads and no real clock, so they run in the browser too.

use std::time::Duration;

use spillgate::lab::worker_rules::{Pace, Returned, StopTimer, launch, record};
use spillgate::ledger::Cost;
use spillgate::worker::{Cause, Options, Report, Stopped, TaskFate};
use spillgate::{
    Claim, ClaimedTask, ErrorClass, NewTask, Preset, Queue, Reason, RetryDecision, Terms,
};
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// A task that was claimed at tick 0, with a lease of 100 ticks.
fn claimed(timeout: Option<u64>) -> (Queue, ClaimedTask) {
    let mut queue = Queue::in_memory();
    queue.init(&Preset::Lesson.settings()).unwrap();
    let _ = queue.admit(&NewTask::new("email", "shop", "Hello")).unwrap();
    match queue.claim(Terms { lease: Some(100), timeout, idempotent: None }).unwrap() {
        Claim::Claimed(task) => (queue, task),
        empty => panic!("{empty:?}"),
    }
}

#[test]
fn work_is_told_to_stop_in_time_to_record_its_ending() {
    let (mut queue, task) = claimed(Some(150));
    let mut unrenewed = StopTimer::new(&task, Duration::from_secs(5));
    assert_eq!([79, 80].map(|now| unrenewed.cause(now, false)), [None, Some(Cause::LostLease)]);
    assert_eq!(unrenewed.ticks_left(80), 10);

    let mut renewed = StopTimer::new(&task, Duration::from_secs(5));
    renewed.hear(queue.at(70).heartbeat(&task.token).unwrap(), 70, false);
    assert_eq!([129, 130].map(|now| renewed.cause(now, false)), [None, Some(Cause::Timeout)]);
}

#[test]
fn an_unknown_outcome_quarantines_the_task_and_counts_toward_stopping() {
    let (mut queue, task) = claimed(None);
    let options = Options { max_unknown: 1, ..Options::default() };
    let mut pace = Pace::new(queue.settings().unwrap(), &options);
    assert!(launch(&mut queue, &task.token, &Cost::new(), &mut pace, 0).unwrap());

    let report = Report::failed(ErrorClass::Unknown, "no answer");
    let returned = Returned { token: task.token, report, cause: None, worker_was_stopping: false };
    let ended = record(&mut queue, &returned, &Cost::new()).unwrap();
    let quarantined = RetryDecision::Quarantined { reason: Reason::UnknownOutcome };
    assert_eq!(ended.fate, TaskFate::NotDone(quarantined));

    pace.ended(&ended, None, 0);
    assert_eq!(pace.halted, Some(Stopped::UnknownOutcomes { last_error: "no answer".into() }));
}

#[test]
fn a_task_does_not_start_without_its_money() {
    let (mut queue, task) = claimed(None);
    let mut pace = Pace::new(queue.settings().unwrap(), &Options::default());
    let estimate = Cost::from([("cents".into(), 5)]);
    assert!(!launch(&mut queue, &task.token, &estimate, &mut pace, 0).unwrap());
    assert!(!pace.may_claim(0));
    assert!(matches!(queue.claim(Terms::default()).unwrap(), Claim::Claimed(_)));
}
