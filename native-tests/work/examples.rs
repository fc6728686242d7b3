//! The examples and the overnight guide, against the stand-in provider.

#[path = "../../examples/agent_step.rs"]
#[expect(dead_code, reason = "its `main`")]
mod agent_step;

use std::fs;
use std::process::Command;

use rustix::process::Signal;
use serde_json::Value;
use spillgate::ledger::CallFilter;
use spillgate::read::Page;
use spillgate::worker::Stopped;
use spillgate::{Claim, ErrorClass, NewTask, Policy, Setback, State, Terms, Token};

use super::{Running, wait_until};
use crate::manual::blocks;
use crate::support::Sandbox;

pub fn python(example: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(format!("{}/examples/{example}", env!("CARGO_MANIFEST_DIR"))).env("no_proxy", "*");
    command
}

struct Provider {
    url: String,
    _process: Running,
}

impl Provider {
    fn start(sandbox: &Sandbox) -> Self {
        let process = sandbox.start(&mut python("provider.py"));
        wait_until("the provider listens", || process.log("out").ends_with('\n'));
        Self { url: process.log("out").trim().into(), _process: process }
    }

    fn books(&self, entry: &str) -> u64 {
        let response = minreq::get(&self.url).send().unwrap();
        serde_json::from_slice::<Value>(response.as_bytes()).unwrap()[entry].as_u64().unwrap()
    }

    /// Checks that the ledger is at least the real bill, and over it only by the doubtful calls.
    fn check_bill(&self, sandbox: &Sandbox, doubtful_calls: u64, estimate: u64) {
        for fault in ["throttled", "unavailable", "lost"] {
            assert!(self.books(fault) > 0, "nothing was {fault}");
        }
        let (account, billed) = (sandbox.account("microusd"), self.books("billed"));
        let (booked, doubt) =
            (account.spent + account.reserved, doubtful_calls + self.books("lost"));
        assert!((billed..=billed + doubt * estimate).contains(&booked), "{billed} {account:?}");
        assert!(booked <= account.limit);
    }
}

#[test]
fn the_agent_stops_at_its_budget_and_pays_for_no_saved_step_again() {
    let sandbox = Sandbox::empty();
    let provider = Provider::start(&sandbox);
    let run =
        |budget| agent_step::run(sandbox.db.to_str().unwrap(), &provider.url, budget).unwrap();
    assert!(matches!(run(10_000).stopped, Stopped::Insufficient(_)));
    assert!((1..=10_000).contains(&provider.books("billed")));
    assert_eq!(run(100_000).stopped, Stopped::Drained);
    assert_eq!((sandbox.count(State::Done), provider.books("answered")), (10, 20));
    assert_eq!(sandbox.task("note-3").result.unwrap(), "REVIEW: DRAFT: RELEASE 3");
    provider.check_bill(&sandbox, 0, 1600);
}

#[test]
fn the_python_example_answers_every_question() {
    let sandbox = Sandbox::empty();
    let provider = Provider::start(&sandbox);
    let mut example = python("over_pipe.py");
    sandbox.start(example.args(["q.sqlite", &provider.url])).finish().expect(0, "found");
    assert_eq!(sandbox.count(State::Done), 20);
    assert_eq!(sandbox.task("q7").result.unwrap(), "WHAT IS 7 SQUARED?");
    provider.check_bill(&sandbox, 0, 1600);
}

/// Creates a task that has run out of attempts, for the guide's repair commands to work on.
fn exhausted(sandbox: &Sandbox, id: &str) -> Token {
    let (mut queue, policy) =
        (sandbox.queue(), Policy { max_attempts: Some(1), ..Policy::default() });
    let _ = queue.admit(&NewTask::new(id, "me", id).with_policy(policy)).unwrap();
    let Ok(Claim::Claimed(task)) = queue.claim(Terms::default()) else { panic!("not claimed") };
    let _ = queue.fail(&task.token, &Setback::new(ErrorClass::Transient, "503")).unwrap();
    task.token
}

#[test]
fn the_overnight_guide_survives_a_kill() {
    const PROMPTS: u64 = 30;
    let blocks = blocks("docs/use/overnight.md");
    let code: Vec<_> = blocks.iter().map(|block| block.code.as_str()).collect();
    let [ask, fill, work, morning, settle, reconcile, redrive] = code[..] else {
        panic!("the guide has a block that this test does not run")
    };
    let mut sandbox = Sandbox::empty();
    let folder = sandbox.folder.path().to_owned();
    sandbox.db = folder.join("night.sqlite");
    fs::write(folder.join("ask.py"), ask).unwrap();
    let prompts: String = (1..=PROMPTS).map(|number| format!("prompt {number} é\r\n")).collect();
    fs::write(folder.join("prompts.txt"), format!("\u{feff}{prompts}\r\n")).unwrap();
    let provider = Provider::start(&sandbox);
    let shell = |script: &str, token: Option<&Token>| {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).env("PROVIDER_URL", &provider.url).env("no_proxy", "*");
        if let Some(Token { id, generation }) = token {
            shell.env("ID", id).env("GENERATION", generation.to_string());
        }
        sandbox.start(&mut shell)
    };

    shell(fill, None).finish().expect(0, "funded");
    let worker = shell(&format!("exec {work}"), None);
    // Frozen first, so that the kill is sure to cut a call off.
    wait_until("some are done and some are running", || {
        worker.signal(Signal::STOP);
        let midway = sandbox.count(State::Done) >= 5 && sandbox.count(State::Inflight) >= 2;
        worker.signal(if midway { Signal::KILL } else { Signal::CONT });
        midway
    });
    assert_eq!(worker.finish().code, None);
    sandbox.skip_eight_hours();
    shell(fill, None).finish().expect(0, "exists");
    shell(work, None).finish().expect(0, "drained");

    let (by_hand, _) = (exhausted(&sandbox, "by-hand"), exhausted(&sandbox, "again"));
    shell(morning, None).finish().expect(0, "attempts_exhausted").expect(0, "launch");
    let answers = fs::read_to_string(folder.join("answers.jsonl")).unwrap();
    let result = |line| serde_json::from_str::<Value>(line).unwrap()["result"].clone();
    let expected: Vec<_> = (1..=PROMPTS).map(|number| format!("PROMPT {number} É")).collect();
    assert_eq!(answers.lines().map(result).collect::<Vec<_>>(), expected);

    let unsettled = CallFilter { unsettled: true, ..CallFilter::default() };
    let cut_off = sandbox.queue().calls(unsettled, Page::default()).unwrap().calls;
    assert!((1..=8).contains(&cut_off.len()), "{cut_off:?}");
    provider.check_bill(&sandbox, cut_off.len() as u64, 6000);
    for call in &cut_off {
        shell(settle, Some(&Token::new(&call.id, call.generation))).finish().expect(0, "settled");
    }
    shell(reconcile, Some(&by_hand)).finish().expect(0, "done");
    shell(redrive, None).finish().expect(0, "redriven");
    assert_eq!((sandbox.account("microusd").reserved, sandbox.count(State::Queued)), (0, 1));
    assert_eq!(sandbox.count(State::Done), PROMPTS + 1);
}
