//! Nothing that a command produced is thrown away, and nothing is deleted unless someone asks.

use std::io::Read;
use std::process::Stdio;

use rustix::process::Signal;
use spillgate::{Reason, State};

use super::{backlog, is_alive, wait_until};

#[test]
fn a_result_that_cannot_be_stored_whole_is_never_done() {
    let sandbox = backlog(4, "--max-payload 200");
    let script = r"case $(cat) in
        t0) seq 100000;;
        t1) printf 'caf\351';;
        t2) yes € | tr -d '\n' | head -c 201;;
        t3) yes | head -c 200;; esac";
    sandbox.drain("", script).expect(4, "1 done, 3 quarantined");
    for (id, cause, start, end) in [
        ("t0", "588895 bytes, and max_payload is 200: raise that", "1\n2\n", "99999\n100000\n"),
        ("t1", "not UTF-8 text from byte 4 on: have the command", "caf", r"\xe9"),
        ("t2", "201 bytes", "€", "€"),
    ] {
        let task = sandbox.details(id);
        assert_eq!(
            (task.record.reason, task.record.effect),
            (Some(Reason::UnstorableResult), false)
        );
        assert!(task.record.error.as_ref().unwrap().contains(cause), "{task:?}");
        let kept = task.history[0].output.as_ref().unwrap();
        assert!(kept.starts_with(start) && kept.ends_with(end) && kept.len() <= 200, "{kept}");
        assert_eq!(kept.contains("[cut]"), id != "t1");
    }
    sandbox.session("configure --max-payload 1MiB => 0 configured\nredrive --reason unstorable_result => 0 3 tasks");
    sandbox.drain("", "seq 100000").expect(0, "3 done");
    assert_eq!(sandbox.task("t0").result.unwrap().len(), 588_895);
}

#[test]
fn only_the_end_of_a_long_error_is_kept() {
    let sandbox = backlog(1, "");
    sandbox.drain("", "yes | head -c 3000000 >&2; echo the end >&2; exit 65").expect(4, "1 failed");
    let error = sandbox.task("t0").error.unwrap();
    assert!(error.starts_with("[cut]") && error.ends_with("the end [exit status: 65]"), "{error}");
    assert!(error.len() < 5000);
}

#[test]
fn inspect_shows_each_attempt_with_its_times_and_what_it_printed() {
    let sandbox = backlog(1, "--idempotent");
    let script = "echo receipt $SPILLGATE_ATTEMPT; echo note $SPILLGATE_ATTEMPT >&2
        [ $SPILLGATE_ATTEMPT = 1 ] && exit 1; until [ -e go ]; do sleep 0.01; done";
    let worker = sandbox.start_work("--drain", script);
    wait_until("the second attempt runs", || sandbox.details("t0").history.len() == 2);
    sandbox.run("inspect --id t0").expect(0, "running since  20").expect(0, "attempt 2: running");
    sandbox.touch("go");
    let log = worker.finish().err;
    assert!(log.starts_with("20") && log.contains(":") && log.contains("  t0: due again"), "{log}");
    let shown = sandbox.run("inspect --id t0");
    for part in [
        "attempt 1: failed, with an unknown outcome",
        "began   20",
        ", after ",
        "error   note 1 [exit status: 1]",
        "output  receipt 1",
        "attempt 2: done",
        "log    note 2",
    ] {
        shown.expect(0, part);
    }
}

#[test]
fn the_answer_of_a_frozen_worker_is_kept_and_can_be_adopted() {
    let sandbox = backlog(1, "");
    let script = "echo $$ > leader; until [ -e go ]; do sleep 0.01; done; printf 'a paid answer'";
    let worker = sandbox.start_work("--drain", script);
    let command = sandbox.pid("leader");
    // With the write lock held here, the worker cannot be frozen while it holds that lock.
    let lock = sandbox.sql();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    worker.signal(Signal::STOP);
    sandbox.touch("go");
    wait_until("the command has ended", || !is_alive(command));
    drop(lock);
    sandbox.skip_eight_hours();
    worker.signal(Signal::CONT);
    worker.finish().expect(4, "`inspect` shows the late answer");
    assert_eq!((sandbox.task("t0").state, sandbox.task("t0").effect), (State::Quarantined, false));
    sandbox.session(
        "
        inspect --id t0                                 => 0 late answer  a paid answer
        reconcile --id t0 --generation 1 --outcome done => 0 done",
    );
    assert_eq!(sandbox.task("t0").result.unwrap(), "a paid answer");
}

#[test]
fn a_worker_purges_only_when_asked_and_says_how_many() {
    let sandbox = backlog(6, "");
    sandbox.drain("", "cat").expect(0, "6 done");
    sandbox.sql().execute("UPDATE tasks SET kept_since = kept_since - 8 * 86400000", []).unwrap();
    sandbox.run("admit --id new --tenant t --payload x").expect(0, "accepted");
    sandbox.drain("", "cat").expect(0, "queue: 7 done");
    sandbox
        .run("stats")
        .expect(0, "a purge would remove 6 tasks that finished over 7d ago, with 24 bytes");
    sandbox.drain("--purge", "cat").expect(0, "6 tasks purged");
    assert_eq!(sandbox.snapshot().intents, 1);
}

#[test]
fn a_log_that_nobody_reads_harms_no_running_task() {
    let sandbox = backlog(40, "--lease 2s");
    let script = "[ $(cat) = t0 ] || { printf %4000s x >&2; exit 65; }
        until [ -e go ]; do sleep 0.01; done";
    let mut command = sandbox.command("work --drain --concurrency 2 --max-failures 0 -- sh -c");
    let mut worker =
        command.arg(script).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // Their errors are more than a pipe holds.
    wait_until("the others have failed", || sandbox.count(State::Failed) == 39);
    let lease = sandbox.task("t0").lease_end;
    wait_until("that lease is over", || sandbox.queue().now().unwrap() > lease);
    sandbox.touch("go");
    wait_until("the task is done", || sandbox.task("t0").state == State::Done);
    let mut log = String::new();
    worker.stderr.take().unwrap().read_to_string(&mut log).unwrap();
    assert_eq!((worker.wait().unwrap().code(), log.lines().count()), (Some(4), 39));
}

#[test]
fn a_worker_whose_file_is_deleted_says_so() {
    let sandbox = backlog(1, "");
    let worker = sandbox.start_work("", "true");
    wait_until("it has run a task", || sandbox.task("t0").state == State::Done);
    sandbox.bash("rm q.sqlite*; spillgate init q.sqlite").expect(0, "created");
    worker.finish().expect(2, "q.sqlite was deleted or replaced");
}
