//! Tests the costs that commands report, and what the worker books in the ledger.

use rustix::process::Signal;
use spillgate::ledger::{CallOutcome, Cost, NewCall};
use spillgate::{Claim, State, Terms};

use super::{backlog, wait_until};

pub fn reporting(report: &str, exit: u8) -> String {
    format!(r#"printf '%s' '{report}' > "$SPILLGATE_REPORT"; exit {exit}"#)
}

#[test]
fn what_is_booked_for_an_estimate_of_ten() {
    for (report, exit, spent, reserved, said) in [
        (r#"{"cost": {"usd": 3}}"#, 0, 3, 0, "1 done"),
        ("\u{feff}{\"cost\": 3, \"retry_after\": null}\r\n", 0, 3, 0, "1 done"),
        (r#"{"cost": 25}"#, 0, 25, 0, "usd=15 spent above the estimate"),
        ("", 0, 10, 0, "usd=10 booked at the estimate"),
        (r#"{"cost": {}}"#, 0, 10, 0, "booked at the estimate"),
        ("", 65, 10, 0, "booked at the estimate"),
        ("", 75, 10, 0, "booked at the estimate"),
        (r#"{"cost": 0}"#, 75, 0, 0, "attempts_exhausted"),
        (r#"{"cost": {"usd": 3.0}}"#, 0, 3, 0, "1 done"),
        (r#"{"cost": 1.2e1}"#, 0, 12, 0, "1 done"),
        (r#"{"retry_after": "1ms"}"#, 75, 10, 0, "10 of it estimated"),
        (r#"{"retry_after": 0, "cost": 0}"#, 75, 0, 0, "attempts_exhausted"),
        (r#"{"retry_after": 30}"#, 75, 10, 0, r#"expected a unit: "30s" or "30ms""#),
        (r#"{"retry_after": 1.5}"#, 75, 10, 0, r#"expected a unit: "1.5s" or "1.5ms""#),
        (r#"{"retry_after": "1ms", "cost": 2}"#, 75, 2, 0, "attempts_exhausted"),
        ("", 1, 0, 10, "usd=10 still reserved"),
        (r#"{"cost": 4}"#, 1, 4, 0, "unknown_outcome"),
        (r#"{"cost": 0.03}"#, 0, 0, 10, "bad report: cost is 0.03"),
        (r#"{"cost": -1}"#, 75, 10, 0, "bad report: cost is -1"),
        (r#"{"costs": 3}"#, 0, 0, 10, "bad report: costs is 3"),
        (r#"{"cost": {"uds": 3}}"#, 0, 0, 10, "no account `uds`"),
        (r#"{"cost": 3, "retry_after": "soon"}"#, 75, 3, 0, "bad report: retry_after"),
        ("{\"cost\":", 0, 0, 10, "not a JSON object"),
    ] {
        let sandbox = backlog(1, "--max-attempts 1").funded(20);
        let worker_exit = if exit == 0 { 0 } else { 4 };
        sandbox.drain("--cost usd=10", &reporting(report, exit)).expect(worker_exit, said);
        let account = sandbox.account("usd");
        assert_eq!((account.spent, account.reserved), (spent, reserved), "{report} exit {exit}");
        assert_eq!(sandbox.task("t0").state == State::Done, exit == 0, "{report}");
    }
}

#[test]
fn a_wait_is_a_header_or_a_duration_with_a_unit() {
    let in_an_hour = std::time::SystemTime::now() + std::time::Duration::from_secs(3600);
    let date = format!("\"{}\"", httpdate::fmt_http_date(in_an_hour));
    for (value, waits) in [
        ("\"30\"", 30_000..=30_000),
        ("\"2m\"", 120_000..=120_000),
        ("\"45000.5ms\"", 45_001..=45_001),
        ("\"1m30s\"", 90_000..=90_000),
        ("\"30.000000000000004s\"", 30_000..=30_001),
        (&date, 3_500_000..=3_600_000),
    ] {
        let sandbox = backlog(2, "");
        let worker =
            sandbox.start_work("", &reporting(&format!("{{\"retry_after\":{value}}}"), 75));
        worker.wait_for_log("claiming nothing for");
        assert!(waits.contains(&sandbox.task("t0").waited), "{value}");
        worker.signal(Signal::TERM);
        assert!(!worker.finish().err.contains("warning"), "{value}");
        assert_eq!(sandbox.task("t1").generation, 0);
    }
}

#[test]
fn a_run_of_bad_reports_stops_the_worker_and_keeps_the_results() {
    let sandbox = backlog(9, "").funded(100);
    sandbox.drain("--cost usd=1", &reporting("oops", 0)).expect(1, "5 bad reports");
    assert_eq!((sandbox.count(State::Done), sandbox.count(State::Queued)), (5, 4));
}

#[test]
fn a_deferral_uses_no_attempt_and_is_free_only_if_it_says_so() {
    for (cost, spent) in [("0", 10), ("null", 30)] {
        let sandbox = backlog(1, "--max-attempts 1").funded(30);
        let defer =
            reporting(&format!(r#"{{"defer": true, "retry_after": "1ms", "cost": {cost}}}"#), 75);
        let script = format!("[ $SPILLGATE_ATTEMPT = 3 ] && exit; {defer}");
        sandbox.drain("--cost usd=10", &script).expect(0, "1 done, 2 deferred");
        assert_eq!(sandbox.account("usd").spent, spent);
    }
}

#[test]
fn an_empty_budget_stops_the_worker_until_more_is_granted() {
    let sandbox = backlog(5, "");
    sandbox.drain("--cost usd=10", "true").expect(3, "`usd` was never funded");
    sandbox.drain("--cost usd=0", "true").expect(3, "`usd` was never funded");
    let sandbox = sandbox.funded(35);
    sandbox.drain("--cost usd=10 --concurrency 2", "true").expect(3, "has 5 available");
    assert_eq!((sandbox.count(State::Queued), sandbox.task("t3").attempts), (2, 0));
    sandbox.funded(50).drain("--cost usd=10", "true").expect(0, "usd has 0 of 50 available");
}

#[test]
fn workers_wait_for_money_that_running_commands_hold() {
    let sandbox = backlog(20, "").funded(40);
    let start = || {
        sandbox.start_work("--drain --concurrency 4 --cost usd=20", &reporting(r#"{"cost": 1}"#, 0))
    };
    for worker in [start(), start(), start()] {
        worker.finish().expect(0, "drained");
    }
    assert_eq!((sandbox.count(State::Done), sandbox.account("usd").spent), (20, 20));
}

#[test]
fn money_is_waited_for_only_while_its_holder_lives() {
    for holder_lives in [true, false] {
        let sandbox = backlog(2, "").funded(10);
        let (mut queue, cost) = (sandbox.queue(), Cost::from([("usd".into(), 10)]));
        let Ok(Claim::Claimed(holder)) = queue.claim(Terms::default()) else { panic!() };
        let _ = queue.reserve(&holder.token, NewCall { name: "c", cost: &cost, service: None });
        let _ = queue.dispatch(&holder.token, "c").unwrap();
        let worker = sandbox.start_work("--cost usd=10", "true");
        wait_until("the task is handed back", || sandbox.task("t1").generation == 1);
        if holder_lives {
            let free = Cost::from([("usd".into(), 0)]);
            let _ = queue.settle(&holder.token, "c", &free, CallOutcome::Failed).unwrap();
            wait_until("the task is done", || sandbox.task("t1").state == State::Done);
        } else {
            sandbox.skip_eight_hours();
            worker.finish().expect(3, "insufficient budget");
        }
    }
}

#[test]
fn throttled_calls_with_no_cost_use_up_the_budget_until_they_are_corrected() {
    let sandbox = backlog(1, "--max-attempts 6").funded(20);
    let script = format!("echo >> calls; {}", reporting(r#"{"retry_after": "1ms"}"#, 75));
    sandbox.drain("--cost usd=10", &script).expect(3, "insufficient budget");
    sandbox.bash("wc -l < calls").expect(0, "2");
    sandbox.session(
        "
        calls --estimated                                                      => 0 usd=10 (estimate)
        list                                                                   => 0 usd=20 (estimate)
        settle --id t0 --generation 1 --call launch --outcome failed --cost usd=3 => 0 settled
        inspect --id t0                                                        => 0 usd=13 (usd=10 is an estimate)
        correct_estimates --account usd --amount 0 --outcome failed            => 0 1 call cost 0 in all
        balance --account usd                                                  => 0 17 of 20 available",
    );
}

#[test]
fn no_attempt_starts_once_an_account_that_attempts_bill_is_used_up() {
    for (flags, bill) in [("", 6_000), ("--cost usd=0", 5_000)] {
        let sandbox = backlog(20, "").funded(10_000);
        let script = reporting(&format!(r#"{{"cost": {{"usd": {bill}}}}}"#), 0);
        for _ in 0..2 {
            sandbox.drain(flags, &script).expect(3, "insufficient budget");
            assert_eq!(sandbox.count(State::Done), 2);
        }
        sandbox.funded(1_000_000).drain(flags, &script).expect(0, "18 done");
    }
}
