//! Nothing that a command started outlives its attempt.

use rustix::process::{Pid, Signal};
use spillgate::{Reason, State};

use super::{backlog, is_alive, wait_until};
use crate::support::Sandbox;

/// Leaves a child that ignores SIGTERM, and on Linux an orphan in a session of its own.
pub const BROOD: &str = r#"
    sh -c 'trap "" TERM; echo $$ > stubborn; exec sleep 100' &
    [ "$(uname)" = Linux ] && away=setsid
    ($away sh -c 'trap "" TERM; echo $$ > escaped; exec sleep 100' &)
    until [ -s stubborn ] && [ -s escaped ]; do sleep 0.01; done
    trap 'echo yes > asked; exit 0' TERM
    echo $$ > leader
"#;
pub const UNTIL_GO: &str = "until [ -e go ]; do sleep 0.01; done";

pub fn brood(sandbox: &Sandbox) -> [Pid; 3] {
    ["leader", "stubborn", "escaped"].map(|name| sandbox.pid(name))
}

#[test]
fn what_a_finished_command_leaves_behind_is_stopped() {
    let sandbox = backlog(1, "");
    sandbox.drain("--grace 100ms", &format!("{BROOD} printf kept")).expect(0, "1 done");
    assert!(!brood(&sandbox).into_iter().any(is_alive));
    assert_eq!(sandbox.task("t0").result.unwrap(), "kept");
}

#[test]
fn the_end_of_one_command_leaves_the_orphans_of_another_alone() {
    let sandbox = backlog(2, "");
    let script = format!(
        "if [ $(cat) = t0 ]; then {BROOD} {UNTIL_GO}; else until [ -s leader ]; do sleep 0.01; done; fi"
    );
    let worker = sandbox.start_work("--drain --concurrency 2 --grace 0", &script);
    wait_until("the other is done", || sandbox.task("t1").state == State::Done);
    assert!(brood(&sandbox).into_iter().all(is_alive));
    sandbox.touch("go");
    worker.finish().expect(0, "2 done");
}

#[test]
fn a_cancel_asks_and_then_forces() {
    let sandbox = backlog(1, "");
    let worker = sandbox.start_work("--drain --grace 1s", &format!("{BROOD} wait"));
    let pids = brood(&sandbox);
    sandbox.run("cancel --id t0").expect(0, "cancel_requested");
    wait_until("it is cancelled", || sandbox.task("t0").state == State::Cancelled);
    assert!(!pids.into_iter().any(is_alive));
    assert_eq!(sandbox.line("asked"), "yes");
    assert!(!sandbox.task("t0").effect, "exit 0 after SIGTERM was believed");
    worker.finish().expect(0, "1 cancelled");
}

#[test]
fn a_timeout_clears_everything_away_within_the_lease_and_before_the_retry() {
    let sandbox = backlog(1, "--idempotent");
    let script = format!(
        "if [ $SPILLGATE_ATTEMPT = 1 ]; then {BROOD} wait; fi
        for pid in $(cat leader stubborn escaped); do kill -0 $pid && echo alive; done; true"
    );
    sandbox.drain("--concurrency 2 --timeout 4s", &script).expect(0, "1 done, 1 retried");
    let task = sandbox.task("t0");
    assert_eq!((task.result.unwrap(), task.error.unwrap()), ("".into(), "[timed out]".into()));
}

#[test]
fn a_sleep_kills_the_command_and_the_worker_goes_on() {
    let sandbox = backlog(2, "").funded(9);
    let script = format!("[ $(cat) = t1 ] && exit; {BROOD} wait");
    let worker = sandbox.start_work("--drain --grace 1h --cost usd=4", &script);
    let pids = brood(&sandbox);
    sandbox.skip_eight_hours();
    worker.finish().expect(4, "1 done, 1 quarantined, 1 stale");
    assert!(!pids.into_iter().any(is_alive));
    assert_eq!(sandbox.task("t0").reason, Some(Reason::UnknownOutcome));
    assert_eq!(sandbox.account("usd").reserved, 4);
}

#[test]
fn the_first_signal_lets_work_finish() {
    for signal in [Signal::INT, Signal::TERM] {
        let sandbox = backlog(2, "");
        let worker = sandbox.start_work("", &format!("echo $$ > leader; {UNTIL_GO}"));
        sandbox.pid("leader");
        worker.signal(signal);
        worker.wait_for_log("letting running commands finish");
        sandbox.touch("go");
        worker.finish().expect(0, "queue: 1 queued, 1 done");
    }
}

#[test]
fn the_second_signal_stops_it() {
    let sandbox = backlog(2, "");
    let worker = sandbox.start_work("--grace 100ms", &format!("{BROOD} wait"));
    let pids = brood(&sandbox);
    worker.signal(Signal::INT);
    worker.wait_for_log("interrupt again");
    worker.signal(Signal::INT);
    worker.finish().expect(0, "queue: 1 queued, 1 quarantined");
    assert!(!pids.into_iter().any(is_alive));
}

#[test]
fn a_killed_worker_takes_its_commands_along_and_their_outcome_is_unknown() {
    let sandbox = backlog(1, "--global-slots 1");
    let script = format!("read id; echo $SPILLGATE_CHECKPOINTS > file; {BROOD} wait");
    let worker = sandbox.start_work("", &script);
    let pids = brood(&sandbox);
    worker.signal(Signal::KILL);
    wait_until("they are gone", || !pids.into_iter().any(is_alive));
    wait_until("so are their files", || !std::fs::exists(sandbox.line("file")).unwrap());
    sandbox.skip_eight_hours();
    sandbox.drain("", "true").expect(0, "0 done");
    assert_eq!(sandbox.task("t0").reason, Some(Reason::UnknownOutcome));
    sandbox.session(
        "
        admit --id next --tenant t --payload x             => 3 global_full
        reconcile --id t0 --generation 1 --outcome failed  => 0 failed
        admit --id next --tenant t --payload x             => 0 accepted
        audit                                              => 0 invariants hold",
    );
}
