//! The janitors, and what a command inherits through them.

use std::fs;

use rustix::process::{Signal, kill_process};
use spillgate::State;

use super::stopping::{BROOD, UNTIL_GO, brood};
use super::{backlog, is_alive, wait_until};

#[test]
fn a_background_process_is_asked_to_end_and_the_task_is_done() {
    let sandbox = backlog(1, "");
    sandbox.drain("--grace 1h --lease 1h", "sleep 100 & echo ok").expect(0, "1 done");
    assert_eq!(sandbox.task("t0").result.unwrap(), "ok\n");
}

#[test]
fn an_escaped_process_is_found_whatever_its_name() {
    let sandbox = backlog(1, "");
    let script = r#"setsid sh -c 'printf "\377) S 1 1" > /proc/$$/comm; echo $$ > escaped; sleep 100; :' &
        until [ -s escaped ]; do sleep 0.01; done"#;
    sandbox.drain("", script).expect(0, "1 done");
    assert!(!is_alive(sandbox.pid("escaped")));
}

#[test]
fn the_leftovers_of_one_command_do_not_hold_up_another() {
    let sandbox = backlog(2, "");
    let script = format!("if [ $(cat) = t0 ]; then {BROOD} else {UNTIL_GO}; fi");
    let worker = sandbox.start_work("--drain --concurrency 2 --grace 1h --lease 1h", &script);
    let [leader, stubborn, escaped] = brood(&sandbox);
    wait_until("the first command has exited", || !is_alive(leader));
    sandbox.touch("go");
    wait_until("the other is done", || sandbox.task("t1").state == State::Done);
    assert!(is_alive(stubborn) && is_alive(escaped));

    worker.signal(Signal::KILL);
    wait_until("the leftovers die with the worker", || !is_alive(stubborn) && !is_alive(escaped));
}

#[test]
fn a_janitor_outlasts_signals_to_every_process_and_goes_on_guarding() {
    let sandbox = backlog(1, "");
    let script = format!("echo $PPID > janitor; {BROOD} trap '' TERM; echo > ready; sleep 100");
    let worker = sandbox.start_work("", &script);
    let (pids, janitor) = (brood(&sandbox), sandbox.pid("janitor"));
    sandbox.line("ready");
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        kill_process(janitor, signal).unwrap();
    }
    pids.into_iter().for_each(|pid| kill_process(pid, Signal::TERM).unwrap());
    worker.signal(Signal::TERM);
    worker.wait_for_log("letting running commands finish");
    assert!(is_alive(janitor) && pids.into_iter().all(is_alive));

    worker.signal(Signal::KILL);
    wait_until("they are gone", || !pids.into_iter().chain([janitor]).any(is_alive));
    assert!(sandbox.named("spillgate-").is_empty());
}

#[test]
fn a_killed_janitor_costs_its_own_attempt_at_most() {
    let sandbox = backlog(2, "");
    // Input ends only after the worker has heard that the command started.
    let script =
        "id=$(cat); echo $PPID > janitor-$id; echo $$ > $id; [ $id != t0 ] || exec sleep 100";
    let _worker = sandbox.start_work("", script);
    kill_process(sandbox.pid("janitor-t0"), Signal::KILL).unwrap();
    wait_until("the next task is done", || sandbox.task("t1").state == State::Done);
    assert!(sandbox.task("t0").error.unwrap().contains("lost track of the command"));
    wait_until("the command is gone", || !is_alive(sandbox.pid("t0")));

    let idle = sandbox.pid("janitor-t1");
    kill_process(idle, Signal::KILL).unwrap();
    wait_until("the idle janitor is gone", || !is_alive(idle));
    sandbox.run("admit --id t2 --tenant t --payload t2").expect(0, "accepted");
    wait_until("a new janitor has served", || sandbox.task("t2").state == State::Done);
}

#[test]
fn a_command_that_ended_while_the_worker_was_frozen_was_not_stopped() {
    let sandbox = backlog(1, "");
    let worker = sandbox.start_work("", &format!("cat; echo $$ > leader; {UNTIL_GO}"));
    let leader = format!("/proc/{}", sandbox.pid("leader").as_raw_nonzero());
    worker.signal(Signal::TERM);
    worker.wait_for_log("interrupt again");
    worker.signal(Signal::STOP);
    sandbox.touch("go");
    wait_until("the command is reaped", || !fs::exists(&leader).unwrap());
    worker.signal(Signal::TERM);
    worker.signal(Signal::CONT);
    worker.finish().expect(0, "1 done");
}

#[test]
fn one_janitor_serves_one_command_after_another_and_ends_with_the_worker() {
    let sandbox = backlog(3, "");
    sandbox.drain("", "echo $PPID | tee janitor").expect(0, "3 done");
    assert_eq!(sandbox.task("t0").result, sandbox.task("t2").result);
    assert!(!is_alive(sandbox.pid("janitor")));
}

#[test]
fn a_command_inherits_no_file_from_the_worker_or_the_janitor() {
    let sandbox = backlog(1, "");
    let script = "ls /proc/self/fd > direct; spillgate work q.sqlite --drain -- ls /proc/self/fd";
    sandbox.bash(script).expect(0, "1 done");
    assert_eq!(sandbox.task("t0").result.unwrap().trim_end(), sandbox.line("direct"));
}

#[test]
fn a_command_inherits_an_ignored_hangup_and_no_other_protection() {
    let sandbox = backlog(2, "");
    let script = r#"trap '' HUP; spillgate work q.sqlite --drain -- \
        sh -c 'case $(cat) in t0) kill -HUP $$;; t1) kill -TERM $$;; esac'"#;
    sandbox.bash(script).expect(4, "1 done, 1 quarantined");
    assert!(sandbox.task("t1").error.unwrap().contains("SIGTERM"));
}

#[test]
fn an_exit_is_heard_under_a_parent_that_blocks_sigchld() {
    let mut env = std::process::Command::new("env");
    env.args("--block-signal=CHLD spillgate work q.sqlite --drain -- cat".split(' '));
    let sandbox = backlog(1, "");
    sandbox.start(&mut env).finish().expect(0, "1 done");
}

#[test]
fn a_script_with_no_interpreter_line_runs_in_the_shell() {
    let sandbox = backlog(1, "");
    let script = r#"echo 'echo "$1"' > plain; chmod +x plain
        spillgate work q.sqlite --drain -- ./plain 'two words'"#;
    sandbox.bash(script).expect(0, "1 done");
    assert_eq!(sandbox.task("t0").result.unwrap(), "two words\n");
}

#[test]
fn janitors_can_start_after_the_programs_file_is_gone() {
    let script = r#"cp "$(command -v spillgate)" copy
        ./copy work q.sqlite --drain -- sh -c '[ $(cat) = t1 ] || { rm copy; kill -9 $PPID; }'"#;
    backlog(2, "").bash(script).expect(4, "1 done, 1 quarantined");
}
