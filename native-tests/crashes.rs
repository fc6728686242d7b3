//! A process dies at every crash point, and the next one finds all of its command or none.

use serde_json::json;
use spillgate::cli::child::Answer;
use spillgate::{CrashPoint, ErrorCode, Operation, Queue};

use crate::support::{Sandbox, admit, request};

/// One task's life, in which each writing operation has its turn: the command, its status, and
/// the status of a repeat.
const LIFE: [(Operation, &str, &str, &str); 9] = [
    (Operation::Init, "init --preset lesson", "created", "exists"),
    (Operation::Admit, "admit --id a --tenant t --payload abc", "accepted", "replay"),
    (Operation::Cancel, "cancel_unstarted --id a", "cancelled", "not_cancelled"),
    (Operation::Admit, "admit --id b --tenant t --payload abc", "accepted", "replay"),
    (Operation::Claim, "claim --tick 1", "claimed", "empty"),
    (Operation::Resolve, "resolve --id b --generation 1 --quarantine", "quarantined", "stale"),
    (Operation::Redrive, "redrive --id b --generation 1", "redriven", "stale"),
    (Operation::Claim, "claim --tick 2", "claimed", "empty"),
    (Operation::Resolve, "resolve --id b --generation 3 --tick 3", "done", "stale"),
];

fn lived(steps: usize) -> Sandbox {
    let sandbox = Sandbox::empty();
    for (_, command, status, _) in &LIFE[..steps] {
        sandbox.run(command).expect(0, status);
    }
    sandbox
}

#[test]
fn every_crash_point_leaves_all_or_nothing_and_a_retry_is_safe() {
    for point in CrashPoint::all() {
        let step = LIFE.iter().rposition(|step| step.0 == point.operation()).expect("a step");
        let (_, command, first_status, repeat_status) = LIFE[step];
        let committed = matches!(point, CrashPoint::AfterCommit(_));

        let sandbox = lived(step);
        let crashed = sandbox.run(&format!("{command} --crash-at {point}"));
        assert_eq!((crashed.code, &*crashed.out, &*crashed.err), (Some(73), "", ""), "{point}");
        assert!(sandbox.db.with_extension("sqlite-wal").exists(), "{point} cleaned up");

        match step + usize::from(committed) {
            0 => assert_eq!(Queue::open(&sandbox.db).err().unwrap().code, ErrorCode::NoQueue),
            steps => assert_eq!(sandbox.snapshot(), lived(steps).snapshot(), "{point}"),
        }
        let retry = sandbox.run(&format!("{command} --json")).statuses();
        assert_eq!(retry, [if committed { repeat_status } else { first_status }], "{point}");
    }
}

#[test]
fn a_child_answers_until_it_reaches_its_point() {
    let sandbox = Sandbox::lesson();
    let mut child = sandbox.child(Some(CrashPoint::AfterCommit(Operation::Claim)));
    let reply = child.ask(&request(admit("a", "t"))).unwrap().reply().unwrap();
    assert_eq!(reply.status(), "accepted");
    for _ in 0..2 {
        let answer = child.ask(&request(json!({ "op": "claim" }))).unwrap();
        assert_eq!(answer, Answer::Died { exit_code: Some(73) });
    }
    assert_eq!(sandbox.snapshot().tasks[0].generation, 1);
}

#[test]
fn a_crashing_pipe_has_committed_and_answered_all_that_came_before() {
    let sandbox = Sandbox::lesson();
    let input = format!("{}\n{}\n{}\n", admit("a", "t"), json!({ "op": "claim" }), admit("b", "t"));
    let crashed = sandbox.feed("pipe --crash-at before_claim_commit", input);
    assert_eq!(crashed.expect(73, "accepted").statuses(), ["accepted"]);
    assert_eq!(sandbox.snapshot().intents, 1);
}
