//! Tests what the worker gives a command, and how it interprets the command's exit.

use spillgate::{NewTask, Reason, State};

use super::backlog;
use crate::support::Sandbox;

#[test]
fn the_exit_code_decides_the_outcome() {
    let sandbox = backlog(5, "--max-attempts 2");
    let script = "echo out; echo why >&2
        case $(cat) in t0) exit 0;; t1) exit 75;; t2) exit 65;; t3) exit 1;; t4) kill -9 $$;; esac";
    sandbox.drain("", script).expect(4, "1 done, 1 retried, 1 failed, 3 quarantined");
    assert_eq!(sandbox.task("t0").result.unwrap(), "out\n");
    assert_eq!(sandbox.task("t1").reason, Some(Reason::AttemptsExhausted));
    assert_eq!(sandbox.task("t2").state, State::Failed);
    assert_eq!(sandbox.task("t2").error.unwrap(), "why [exit status: 65]");
    assert_eq!(sandbox.task("t3").reason, Some(Reason::UnknownOutcome));
    assert!(sandbox.task("t4").error.unwrap().contains("SIGKILL"));
    assert_eq!(sandbox.run("calls --unsettled --jsonl").out, "");
}

#[test]
fn a_command_reserves_settles_and_resumes_with_its_token() {
    let sandbox = backlog(1, "--max-calls 1").funded(10);
    let script = r#"set -e; cd /
        if [ "$SPILLGATE_ATTEMPT" = 1 ]; then
            spillgate reserve "$SPILLGATE_DB" --call ask --cost usd=5
            spillgate dispatch "$SPILLGATE_DB" --call ask
            spillgate settle "$SPILLGATE_DB" --call ask --cost usd=3 --outcome succeeded
            spillgate checkpoint "$SPILLGATE_DB" --step key --value "$SPILLGATE_OPERATION_KEY"
            exit 75
        fi
        [ "$(cat "$SPILLGATE_CHECKPOINTS")" = "{\"key\":\"$SPILLGATE_OPERATION_KEY\"}" ]
        printf '%s ' "$SPILLGATE_ID" "$SPILLGATE_GENERATION" "$SPILLGATE_TENANT""#;
    sandbox.drain("", script).expect(0, "usd has 7 of 10 available");
    assert_eq!(sandbox.task("t0").result.unwrap(), "t0 2 tenant ");
}

#[test]
fn the_largest_payload_passes_through_or_may_go_unread() {
    let payload = "é".repeat(128 << 10);
    for (script, result) in [("cat", payload.as_str()), ("true", "")] {
        let sandbox = backlog(0, "");
        let _ = sandbox.queue().admit(&NewTask::new("big", "t", &payload)).unwrap();
        sandbox.drain("", script).expect(0, "1 done");
        assert!(sandbox.task("big").result.unwrap() == result, "{script}");
    }
}

#[test]
fn a_commands_text_cannot_command_the_terminal() {
    let ran = backlog(1, "").drain("", r"printf '\033[2J' >&2; exit 65");
    assert!(!ran.expect(4, r"\u{1b}[2J").err.contains('\x1b'));
}

#[test]
fn a_command_that_cannot_start_costs_no_attempt_and_no_money() {
    let sandbox = backlog(9, "").funded(100);
    sandbox.run("work --concurrency 3 --cost usd=5 -- ./typo").expect(2, "cannot start `./typo`");
    assert_eq!((sandbox.count(State::Queued), sandbox.task("t0").attempts), (9, 0));
    assert_eq!(sandbox.account("usd").available, 100);
}

#[test]
fn exit_codes_are_heard_under_a_parent_that_ignores_its_children() {
    let script = "trap '' CHLD; exec spillgate work q.sqlite --drain -- cat";
    backlog(1, "").bash(script).expect(0, "this run: 1 done");
}

#[test]
fn a_run_of_unknown_outcomes_stops_the_worker() {
    let sandbox = backlog(20, "");
    sandbox.start_work("", "./typo").finish().expect(1, "a run of unknown outcomes");
    assert_eq!((sandbox.count(State::Quarantined), sandbox.count(State::Queued)), (5, 15));
    sandbox.drain("--max-unknown 0", "./typo").expect(4, "15 quarantined");
}

#[test]
fn a_success_ends_the_run() {
    backlog(20, "").drain("", "case $(cat) in *0|*5) ;; *) exit 1;; esac").expect(4, "4 done");
}

#[test]
fn the_summary_can_be_json() {
    let ran = backlog(2, "").funded(9).drain("--json --cost usd=4", "true");
    let [summary] = &ran.replies()[..] else { panic!("{ran:?}") };
    assert_eq!(summary["status"], "drained");
    assert_eq!(summary["tally"]["assumed"]["usd"], 8);
    assert_eq!(summary["queue"]["states"]["done"], 2);
}

#[test]
fn bad_usage_is_named() {
    let sandbox = backlog(0, "");
    sandbox.run("work --drain").expect(2, "CMD");
    sandbox.drain("--concurrency 0", "true").expect(2, "concurrency must be");
    sandbox.drain("--timeout 5", "true").expect(2, "needs a unit");
    sandbox.drain("--timeout 0", "true").expect(2, "more than 0");
    sandbox.drain("--cost usd=0.5", "true").expect(2, "whole number");
    Sandbox::lesson().drain("", "true").expect(2, "wall clock");
    Sandbox::empty().drain("", "true").expect(2, "does not exist");
}
