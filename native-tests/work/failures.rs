//! One mistake cannot fail a whole backlog, and the worker's shutdown costs a task no attempt.

use rustix::process::{Signal, kill_process};
use spillgate::{Reason, State, read::AttemptEnding};

use super::money::reporting;
use super::{backlog, wait_until};

#[test]
fn a_drain_stops_after_a_run_of_failures_and_a_redrive_brings_them_back() {
    let sandbox = backlog(50, "");
    let ran = sandbox.drain("", "echo no credit >&2; exit 65");
    ran.expect(1, "after 20 tasks in a row did not succeed; the last: no credit");
    ran.expect(1, "`redrive --failed`");
    assert_eq!((sandbox.count(State::Failed), sandbox.count(State::Queued)), (20, 30));
    sandbox.run("redrive --failed").expect(0, "20 tasks back in line");
    sandbox.drain("", "printf $SPILLGATE_ATTEMPT").expect(0, "50 done");
    assert_eq!(["t19", "t20"].map(|id| sandbox.task(id).result.unwrap()), ["2", "1"]);
}

#[test]
fn a_drain_stops_once_a_run_of_tasks_has_used_all_attempts() {
    let sandbox = backlog(50, "--max-attempts 2 --backoff-cap 1ms --breaker-threshold 99");
    sandbox.drain("--max-failures 3", "exit 75").expect(1, "after 3 tasks in a row");
    assert_eq!((sandbox.count(State::Quarantined), sandbox.count(State::Queued)), (3, 47));
}

#[test]
fn a_success_ends_the_run_of_failures() {
    let script = "case $(cat) in *0) ;; *) exit 65;; esac";
    backlog(50, "").drain("", script).expect(4, "5 done, 45 failed");
}

#[test]
fn any_other_worker_slows_to_single_probes_until_one_succeeds() {
    let sandbox = backlog(40, "--backoff-cap 1m");
    let script = "id=$(cat); [ -e go ] && exit; [ ${id#t} -lt 6 ] && exit 65
        echo $id >> probes; until [ -e go ]; do sleep 0.01; done";
    let worker = sandbox.start_work("--max-failures 6", script);
    worker.wait_for_log("trying one at a time");
    assert_eq!(sandbox.line("probes"), "t6");
    sandbox.touch("go");
    worker.wait_for_log("back to full concurrency");
    wait_until("the rest are done", || sandbox.count(State::Done) == 34);
    worker.signal(Signal::TERM);
    worker.finish().expect(0, "34 done, 6 failed");
}

#[test]
fn a_command_can_stop_the_worker() {
    for (exit, state, attempts) in [
        (75, State::Queued, 0),
        (65, State::Queued, 0),
        (1, State::Quarantined, 0),
        (0, State::Done, 1),
    ] {
        let sandbox = backlog(3, "");
        let worker =
            sandbox.start_work("", &reporting(r#"{"stop": "the quota is used up"}"#, exit));
        worker.finish().expect(1, "as the command asked: the quota is used up");
        let task = sandbox.task("t0");
        assert_eq!(
            (task.state, task.attempts, sandbox.task("t1").generation),
            (state, attempts, 0)
        );
    }
}

#[test]
fn a_second_signal_uses_no_attempt() {
    let sandbox = backlog(1, "--idempotent --max-attempts 1");
    let worker = sandbox.start_work("", "echo $$ > leader; exec sleep 100");
    sandbox.pid("leader");
    worker.signal(Signal::TERM);
    worker.wait_for_log("interrupt again");
    worker.signal(Signal::TERM);
    worker.finish().expect(0, "queue: 1 queued");
    assert_eq!(sandbox.details("t0").history[0].ending, Some(AttemptEnding::Interrupted));
    sandbox.drain("", "printf $SPILLGATE_ATTEMPT").expect(0, "1 done");
    assert_eq!(sandbox.task("t0").result.unwrap(), "2");
}

#[test]
fn a_signal_to_the_worker_and_its_command_together_uses_no_attempt() {
    for (policy, reason) in [(" --idempotent", None), ("", Some(Reason::UnknownOutcome))] {
        let sandbox = backlog(1, &format!("--max-attempts 1{policy}"));
        let worker = sandbox.start_work("", "echo $$ > leader; exec sleep 100");
        kill_process(sandbox.pid("leader"), Signal::TERM).unwrap();
        worker.signal(Signal::TERM);
        worker.finish().expect(0, "interrupted");
        assert_eq!((sandbox.task("t0").attempts, sandbox.task("t0").reason), (0, reason));
    }
}
