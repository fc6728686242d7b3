//! Tests the worker's loop with a closure, in this process.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use spillgate::ledger::{Cost, NewCall};
use spillgate::worker::{Cause, Event, Job, Options, Report, Shortfall, Stopped, Worker};
use spillgate::{ErrorClass, ErrorCode, NewTask, Queue, Reason, State, Terms};

use super::{backlog, wait_until};
use crate::support::Sandbox;

const FOR_EVER: Duration = Duration::from_secs(60);

fn draining(concurrency: usize) -> Options {
    Options { concurrency, drain: true, ..Options::default() }
}

fn worker(sandbox: &Sandbox, options: Options) -> Worker {
    Worker::new(sandbox.queue(), options).unwrap()
}

/// A worker whose system clock moves only when the test moves it.
fn on_a_test_clock(sandbox: &Sandbox, options: Options) -> (Worker, Arc<AtomicU64>) {
    let mut queue = sandbox.queue();
    let clock = Arc::new(AtomicU64::new(queue.now().unwrap()));
    let millis = Arc::clone(&clock);
    queue.set_system_clock(move || millis.load(SeqCst));
    (Worker::new(queue, options).unwrap(), clock)
}

fn until_stopped(job: &Job<'_>) -> Report {
    Report::failed(ErrorClass::Unknown, format!("{:?}", job.signal.wait(FOR_EVER)))
}

#[test]
fn exactly_as_many_run_at_once_as_asked() {
    let sandbox = backlog(12, "");
    let (together, running, most) = (Barrier::new(4), AtomicU64::new(0), AtomicU64::new(0));
    let work = |job: &Job<'_>| {
        most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
        together.wait();
        running.fetch_sub(1, SeqCst);
        Report::done(job.task.payload.to_uppercase())
    };
    let summary = worker(&sandbox, draining(4)).run(work);
    assert_eq!((summary.unwrap().tally.done, most.into_inner()), (12, 4));
    assert_eq!(sandbox.task("t7").result.unwrap(), "T7");
}

#[test]
fn a_panic_is_an_unknown_outcome_and_the_worker_goes_on() {
    let sandbox = backlog(2, "");
    let summary = worker(&sandbox, draining(1)).run(|job| {
        assert!(job.task.payload != "t0", "poison");
        Report::done("")
    });
    assert_eq!(summary.unwrap().tally.done, 1);
    let task = sandbox.task("t0");
    assert_eq!(task.reason, Some(Reason::UnknownOutcome));
    assert_eq!(task.error.unwrap(), "panicked: poison");
}

#[test]
fn heartbeats_keep_a_task_past_its_first_lease() {
    let sandbox = backlog(1, "--lease 2s");
    let summary = worker(&sandbox, draining(1)).run(|job| {
        wait_until("the first lease is over", || {
            sandbox.queue().now().unwrap() > job.task.lease_end
        });
        Report::done(format!("{:?}", job.signal.cause()))
    });
    assert_eq!(summary.unwrap().tally.done, 1);
    assert_eq!(sandbox.task("t0").result.unwrap(), "None");
}

#[test]
fn the_signal_says_why() {
    let sandbox = backlog(1, "");
    let cancelling = |job: &Job<'_>| {
        let _ = sandbox.queue().cancel("t0").unwrap();
        until_stopped(job)
    };
    assert_eq!(worker(&sandbox, draining(1)).run(cancelling).unwrap().tally.cancelled, 1);
    assert_eq!(sandbox.task("t0").error.unwrap(), "Some(Cancel)");

    for bound in ["--timeout 20s", "--deadline 20s"] {
        let sandbox = backlog(1, bound);
        let (worker, clock) = on_a_test_clock(&sandbox, draining(1));
        let late = |job: &Job<'_>| {
            clock.store(job.task.lease_end - 2000, SeqCst);
            until_stopped(job)
        };
        assert_eq!(worker.run(late).unwrap().tally.quarantined, 1);
        assert_eq!(sandbox.task("t0").error.unwrap(), "Some(Timeout)");
    }

    let sandbox = backlog(2, "");
    let worker = worker(&sandbox, Options::default());
    let handle = worker.stop_handle();
    let stopping = |job: &Job<'_>| {
        handle.stop();
        assert_eq!(job.signal.cause(), None);
        handle.stop();
        until_stopped(job)
    };
    assert_eq!(worker.run(stopping).unwrap().stopped, Stopped::Interrupted);
    assert_eq!(sandbox.task("t0").error.unwrap(), "Some(Shutdown)");
    assert_eq!(sandbox.task("t1").generation, 0);
}

#[test]
fn after_a_sleep_the_worker_goes_on_and_never_runs_a_task_twice_at_once() {
    let sandbox = backlog(6, "--idempotent");
    let (worker, clock) = on_a_test_clock(&sandbox, draining(12));
    let (all_running, returned) = (Barrier::new(6), Mutex::new(Vec::new()));
    let work = |job: &Job<'_>| {
        let id = &job.task.token.id;
        if job.task.attempt > 1 {
            assert!(returned.lock().unwrap().contains(id), "its last attempt is still running");
            return Report::done("");
        }
        if all_running.wait().is_leader() {
            clock.fetch_add(8 * 3_600_000, SeqCst);
        }
        assert_eq!(job.signal.wait(FOR_EVER), Some(Cause::LostLease));
        assert_eq!(job.signal.time_left(), Duration::ZERO);
        wait_until("a claim reaches the task", || sandbox.task(id).generation > 1);
        returned.lock().unwrap().push(id.clone());
        until_stopped(job)
    };
    let summary = worker.run_observed(work, |_| _ = clock.fetch_add(100, SeqCst)).unwrap();
    assert_eq!(summary.stopped, Stopped::Drained);
    assert_eq!((summary.tally.stale, summary.tally.done, summary.tally.retried), (6, 6, 0));
}

#[test]
fn a_step_back_of_the_clock_does_not_lengthen_a_wait() {
    let sandbox = backlog(1, "--delay 2s");
    let (worker, clock) = on_a_test_clock(&sandbox, draining(1));
    let mut looks = 0;
    let tick = |_: Event<'_>| {
        looks += 1;
        assert!(looks < 30, "time stands still");
        _ = if looks == 1 {
            clock.fetch_sub(3_600_000, SeqCst)
        } else {
            clock.fetch_add(500, SeqCst)
        };
    };
    assert_eq!(worker.run_observed(|_| Report::done(""), tick).unwrap().tally.done, 1);
}

#[test]
fn a_locked_database_stops_the_work_in_time_and_the_worker_outlasts_it() {
    let sandbox = backlog(1, "--lease 1s --idempotent");
    let troubles = AtomicU64::new(0);
    let work = |job: &Job<'_>| {
        if job.task.attempt == 1 {
            let lock = sandbox.sql();
            lock.execute_batch("BEGIN IMMEDIATE").unwrap();
            assert_eq!(job.signal.wait(FOR_EVER), Some(Cause::LostLease));
            assert_eq!(troubles.load(SeqCst), 0, "the signal waited for the database");
            wait_until("the worker gives up on the lock", || troubles.load(SeqCst) > 0);
        }
        Report::done("")
    };
    let summary = worker(&sandbox, draining(1)).run_observed(work, |event| {
        if matches!(event, Event::Trouble(error) if error.code == ErrorCode::Busy) {
            troubles.fetch_add(1, SeqCst);
        }
    });
    assert_eq!(summary.unwrap().tally.done, 1);
    assert_eq!((sandbox.task("t0").attempts, sandbox.task("t0").error), (2, None));
}

#[test]
fn an_idle_worker_needs_no_write_lock_and_takes_new_work() {
    let sandbox = backlog(0, "");
    let worker = worker(&sandbox, Options::default());
    let (handle, looks, lock) = (worker.stop_handle(), AtomicU64::new(0), sandbox.sql());
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    let work = |_: &Job<'_>| {
        handle.stop();
        Report::done("")
    };
    let look = |event: Event<'_>| {
        assert!(!matches!(event, Event::Trouble(_)));
        looks.fetch_add(1, SeqCst);
    };
    thread::scope(|scope| {
        scope.spawn(|| worker.run_observed(work, look).unwrap());
        wait_until("it has looked a few times", || looks.load(SeqCst) > 3);
        drop(lock);
        sandbox.run("admit --id new --tenant t --payload x").expect(0, "accepted");
    });
    assert_eq!(sandbox.task("new").state, State::Done);
}

#[test]
fn a_retry_after_pauses_every_claim() {
    let sandbox = backlog(2, "");
    let starts = Mutex::new(Vec::new());
    let summary = worker(&sandbox, draining(1)).run(|job| {
        starts.lock().unwrap().push(job.task.now);
        match (job.task.payload.as_str(), job.task.attempt) {
            ("t0", 1) => {
                Report::failed(ErrorClass::Transient, "429").retry_after(Duration::from_millis(300))
            }
            _ => Report::done(""),
        }
    });
    assert_eq!(summary.unwrap().tally.done, 2);
    let starts = starts.into_inner().unwrap();
    assert!(starts[1] >= starts[0] + 300, "{starts:?}");
}

#[test]
fn an_outage_of_ten_minutes_uses_few_attempts() {
    let sandbox = Sandbox::with("init");
    for number in 0..40 {
        let id = number.to_string();
        let _ = sandbox.queue().admit(&NewTask::new(&id, "t", "x")).unwrap();
    }
    let (worker, clock) = on_a_test_clock(&sandbox, draining(4));
    let end = clock.load(SeqCst) + 600_000;
    let work = |job: &Job<'_>| match job.task.now < end {
        true => Report::failed(ErrorClass::Transient, "no route"),
        false => Report::done(""),
    };
    let summary = worker.run_observed(work, |event| {
        if let Event::Progress { running: 0, .. } = event {
            clock.fetch_add(5000, SeqCst);
        }
    });
    let tally = summary.unwrap().tally;
    assert!(tally.retried + tally.quarantined <= 25 && tally.done >= 36, "{tally:?}");
}

#[test]
fn one_poison_task_does_not_stop_the_worker() {
    let sandbox = backlog(1, "--max-attempts 8");
    let terms = Terms { idempotent: Some(true), ..Terms::default() };
    let worker = worker(&sandbox, Options { terms, ..draining(1) });
    let summary = worker.run(|_| Report::failed(ErrorClass::Unknown, "crashed")).unwrap();
    assert_eq!(summary.stopped, Stopped::Drained);
    assert_eq!(sandbox.task("t0").reason, Some(Reason::AttemptsExhausted));
}

#[test]
fn a_closure_that_is_short_of_money_that_it_holds_itself_stops_the_worker() {
    let sandbox = backlog(1, "").funded(20);
    let cost = Cost::from([("usd".into(), 8)]);
    let summary = worker(&sandbox, Options { cost: cost.clone(), ..draining(1) }).run(|job| {
        assert_eq!(job.task.token.generation, 1, "tried again with no more money");
        let reserve = |name| job.reserve(NewCall { name, cost: &cost, service: None }).unwrap();
        ["a", "b"].into_iter().find_map(|name| Report::if_refused(reserve(name))).unwrap()
    });
    let shortfall = Shortfall { account: "usd".into(), asked: 24 };
    assert_eq!(summary.unwrap().stopped, Stopped::Insufficient(shortfall));
    assert_eq!((sandbox.task("t0").attempts, sandbox.account("usd").available), (0, 20));
}

#[test]
fn bad_options_are_errors() {
    let sandbox = backlog(1, "");
    assert!(Worker::new(sandbox.queue(), draining(0)).is_err());
    assert!(Worker::new(Queue::in_memory(), draining(1)).is_err());
    let terms = Terms { lease: Some(0), ..Terms::default() };
    let refused = worker(&sandbox, Options { terms, ..draining(1) }).run(|_| Report::done(""));
    assert_eq!(refused.unwrap_err().code, ErrorCode::InvalidInput);
    assert_eq!(sandbox.task("t0").generation, 0);
}

#[test]
fn a_running_worker_follows_new_settings_and_purges_if_asked() {
    let sandbox = backlog(3, "");
    let worker = worker(&sandbox, Options { purge: true, ..Options::default() });
    let stop = worker.stop_handle();
    let running = thread::spawn(|| worker.run(|job| Report::done(job.max_result.to_string())));
    wait_until("the backlog is done", || sandbox.snapshot().effects == 3);
    sandbox.run("configure --max-payload 77").expect(0, "configured");
    sandbox.run("admit --id late --tenant t --payload x").expect(0, "accepted");
    wait_until("the late task is done", || sandbox.snapshot().effects == 4);
    assert_eq!(sandbox.task("late").result.unwrap(), "77");
    sandbox.run("configure --replay-window 1ms").expect(0, "configured");
    wait_until("all are purged", || sandbox.snapshot().intents == 0);
    stop.stop();
    let tally = running.join().unwrap().unwrap().tally;
    assert_eq!((tally.done, tally.purged), (4, 4));
}

#[test]
fn a_worker_that_purges_waits_after_the_clock_has_jumped() {
    let sandbox = backlog(2, "");
    let (worker, clock) = on_a_test_clock(&sandbox, Options { purge: true, ..draining(1) });
    let handle = worker.stop_handle();
    let mut looks_after_jump = 0;
    sandbox.run("admit --id far --tenant t --payload x --delay 99d").expect(0, "accepted");
    let observe = |event: Event<'_>| match event {
        Event::Ended(ended) if ended.token.id == "t1" => {
            _ = clock.fetch_add(30 * 86_400_000, SeqCst)
        }
        Event::Progress { tally, .. } if tally.done == 2 => {
            looks_after_jump += 1;
            // The worker looks 40 times a second at most, and would purge once a second.
            (looks_after_jump == 60).then(|| handle.stop());
        }
        _ => {}
    };
    assert_eq!(worker.run_observed(|_| Report::done("paid"), observe).unwrap().tally.purged, 0);
}

#[test]
fn an_observer_that_stalls_delays_no_heartbeat() {
    let sandbox = backlog(1, "--lease 2s");
    let is_resolved = || sandbox.task("t0").state == State::Done;
    let work = |job: &Job<'_>| {
        wait_until("the first lease is over", || {
            sandbox.queue().now().unwrap() > job.task.lease_end
        });
        Report::done("")
    };
    let stall = |_: Event<'_>| wait_until("the task is done", is_resolved);
    assert_eq!(worker(&sandbox, draining(1)).run_observed(work, stall).unwrap().tally.done, 1);
}

#[test]
fn a_result_that_is_too_long_is_never_done() {
    let sandbox = backlog(1, "--max-payload 200");
    let summary = worker(&sandbox, draining(1)).run(|_| Report::done("x".repeat(201))).unwrap();
    assert_eq!(
        (summary.tally.done, sandbox.task("t0").reason),
        (0, Some(Reason::UnstorableResult))
    );
}

#[test]
fn a_deferral_holds_back_only_its_own_task() {
    let sandbox = backlog(3, "");
    let worker = worker(&sandbox, Options::default());
    let handle = worker.stop_handle();
    let summary = worker.run(|job| match job.task.payload.as_str() {
        "t0" => Report::deferred(Duration::from_secs(3600)),
        "t1" => Report::done(""),
        _ => {
            handle.stop();
            Report::done("")
        }
    });
    assert_eq!(summary.unwrap().tally.done, 2);
}

#[test]
fn a_task_that_is_deferred_for_ever_keeps_a_bounded_history_and_ledger() {
    let sandbox = backlog(1, "").funded(1);
    let cost = Cost::from([("usd".into(), 1)]);
    let summary =
        worker(&sandbox, Options { cost, ..draining(1) }).run(|job| match job.task.attempt {
            30 => Report::done(""),
            _ => Report::deferred(Duration::ZERO).free(),
        });
    assert_eq!(summary.unwrap().tally.deferred, 29);
    let task = sandbox.details("t0");
    assert_eq!((task.history.len(), task.calls.len()), (21, 21));
}
