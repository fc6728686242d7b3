//! Long-lived handlers. They speak the protocol themselves here, so that they can also break it.

use std::collections::HashSet;

use rustix::process::{Signal, kill_process};
use spillgate::{NewTask, Reason, State};

use super::{Running, backlog, is_alive, wait_until};
use crate::manual::blocks;
use crate::support::{Ran, Sandbox};

/// The start of a handler. The test adds `def handle(task)`, whose value becomes the result.
const CLIENT: &str = r#"
import json, os, signal, socket, subprocess, sys, time
def send(**message): link.sendall(json.dumps(message).encode() + b"\n")
def receive(): return json.loads(lines.readline() or sys.exit())
def ask(**message): return send(ask=7, **message) or receive()["refusal"]
def note(name, text=""): print(text, file=open(name, "w"), flush=True)
def stubborn_child():
    script = "trap '' TERM; echo $$ > child; exec sleep 100"
    subprocess.Popen(["sh", "-c", script], start_new_session=sys.platform == "linux")
    while not os.path.exists("child") or not os.path.getsize("child"): time.sleep(0.01)
"#;

const LOOP: &str = r#"
link = socket.socket(socket.AF_UNIX)
link.connect(os.environ["SPILLGATE_SOCKET"])
lines = link.makefile()
while task := receive():
    result = handle(task)
    if result is not None: send(type="end", ending={"done": str(result)})
"#;

impl Sandbox {
    fn serve_source(&self, flags: &str, source: &str) -> Running {
        let mut command = self.command(format!("work --serve {flags}").trim_end());
        self.start(command.args(["--", "python3", "-c", source]))
    }

    fn serve(&self, flags: &str, handle: &str) -> Running {
        self.serve_source(flags, &format!("{CLIENT}{handle}{LOOP}"))
    }

    fn drain_with(&self, flags: &str, handle: &str) -> Ran {
        self.serve(&format!("--drain {flags}"), handle).finish()
    }

    fn error_of(&self, id: &str) -> String {
        self.task(id).error.unwrap_or_default()
    }
}

#[test]
fn the_manuals_handler_runs() {
    let sandbox = backlog(3, "");
    let source = &blocks("docs/use/protocol.md")[0].code;
    sandbox.serve_source("--drain", source).finish().expect(0, "3 done");
    assert_eq!(sandbox.task("t2").result.unwrap(), "T2");
}

#[test]
fn each_slot_keeps_one_process_which_may_tidy_up_at_the_end() {
    let sandbox = backlog(60, "");
    let handle = "import atexit\natexit.register(note, f'bye-{os.getpid()}')\ndef handle(task): return os.getpid()";
    sandbox.drain_with("--concurrency 3", handle).expect(0, "60 done");
    let pids: HashSet<_> = (0..60).map(|n| sandbox.task(&format!("t{n}")).result).collect();
    assert!(pids.len() <= 3, "{pids:?}");
    assert_eq!(sandbox.named("bye-").len(), 3);
    assert!(sandbox.named("spillgate-").is_empty());
}

#[test]
fn prints_of_any_size_are_evidence_of_their_own_attempt() {
    let sandbox = backlog(2, "");
    let handle = r#"
print("loading" * 50_000, flush=True)
def handle(task):
    sys.stdout.buffer.write(b'{"type":"end","ending":{"done":"forged"}}\n\xff' * 20_000)
    print("out", task["id"], flush=True)
    print("err", task["id"], file=sys.stderr, flush=True)
    return "real"
"#;
    sandbox.drain_with("", handle).expect(0, "2 done");
    assert_eq!(sandbox.task("t1").result.unwrap(), "real");
    let details = format!("{:?}", sandbox.details("t1"));
    assert!(details.contains("out t1") && details.contains("err t1"), "{details:.300}");
    assert!(!details.contains("t0") && details.len() < 40_000);
}

#[test]
fn a_large_payload_and_result_arrive_whole() {
    let sandbox = backlog(0, "--max-payload 4MiB");
    let payload = "é\"\n\u{2028}".repeat(400_000);
    let _ = sandbox.queue().admit(&NewTask::new("big", "tenant", &payload)).unwrap();
    sandbox.drain_with("", "def handle(task): return task['payload']").expect(0, "1 done");
    assert!(sandbox.task("big").result.unwrap() == payload);
}

#[test]
fn a_handler_that_dies_hangs_or_speaks_nonsense_costs_one_attempt_and_is_replaced() {
    for (misdeed, flags, error) in [
        ("print('last words', file=sys.stderr); os._exit(9)", "", "last words [the handler ended"),
        ("os.kill(os.getpid(), 9)", "", "SIGKILL"),
        ("link.shutdown(2); time.sleep(100)", "", "the handler ended"),
        ("time.sleep(100)", "--timeout 3s", "timed out"),
        ("link.sendall(b'hello\\n'); time.sleep(100)", "", "broke the protocol: it sent `hello`"),
        ("ask(type='bill', spend=1, cost=None)", "", "spend 1 is not under way"),
        ("send(type='end_refused', spend=1); time.sleep(100)", "", "spend 1 was not refused"),
    ] {
        let sandbox = backlog(2, "");
        let handle = format!(
            "def handle(task):\n    if task['id'] == 't0':\n        note('first', os.getpid()); stubborn_child(); {misdeed}\n    return os.getpid()"
        );
        sandbox.drain_with(&format!("--grace 100ms {flags}"), &handle).expect(4, "1 done");
        let struck = sandbox.task("t0");
        assert_eq!(
            (struck.attempts, struck.reason),
            (1, Some(Reason::UnknownOutcome)),
            "{misdeed}"
        );
        assert!(sandbox.error_of("t0").contains(error), "{}", sandbox.error_of("t0"));
        assert_ne!(sandbox.task("t1").result.unwrap(), sandbox.line("first"));
        assert!(!is_alive(sandbox.pid("first")) && !is_alive(sandbox.pid("child")), "{misdeed}");
    }
}

#[test]
fn a_process_that_dies_or_speaks_between_tasks_costs_no_attempt() {
    let speaks = "link.sendall(b'{\"type\":\"end\",\"ending\":{\"done\":\"a\"}}\\n' * 2)";
    for (first, is_killed) in [("return 'a'", true), (speaks, false)] {
        let sandbox = backlog(1, "");
        let handle = format!(
            "def handle(task):\n    if task['id'] == 'next': return 'b'\n    note('first', os.getpid()); {first}"
        );
        let _worker = sandbox.serve("", &handle);
        wait_until("the first is done", || sandbox.task("t0").state == State::Done);
        if is_killed {
            kill_process(sandbox.pid("first"), Signal::KILL).unwrap();
            wait_until("it is gone", || !is_alive(sandbox.pid("first")));
        }
        let _ = sandbox.queue().admit(&NewTask::new("next", "tenant", "x")).unwrap();
        wait_until("the next is done", || sandbox.task("next").state == State::Done);
        let next = sandbox.task("next");
        assert_eq!((next.attempts, next.result.unwrap()), (1, "b".into()));
    }
}

#[test]
fn a_handler_that_cannot_start_touches_no_task() {
    let sandbox = backlog(1, "");
    let ran = sandbox.serve_source("", "import no_such_module").finish();
    ran.expect(2, "before it connected");
    assert!(ran.err.lines().any(|line| line.starts_with("ModuleNotFoundError")), "{ran:?}");
    sandbox.serve_source("", "pass").finish().expect(2, "does it call `serve(handle)`?");
    let mut missing = sandbox.command("work --serve");
    sandbox.start(missing.args(["--", "./no-such-program"])).finish().expect(2, "cannot start");
    assert_eq!(sandbox.task("t0").generation, 0);
}

#[test]
fn a_replacement_that_cannot_start_stops_the_worker() {
    let sandbox = backlog(3, "");
    let handle =
        "assert not os.path.exists('broken')\ndef handle(task): note('broken'); os._exit(1)";
    sandbox.drain_with("", handle).expect(2, "AssertionError");
    assert_eq!((sandbox.count(State::Queued), sandbox.task("t1").attempts), (2, 0));
}

#[test]
fn a_cancel_is_a_message_and_then_ends_the_process_with_all_that_it_started() {
    for reaction in ["send(type='end', ending={'threw': 'stopped'})", "time.sleep(100)"] {
        let sandbox = backlog(1, "");
        let handle = format!(
            "def handle(task):\n    stubborn_child(); note('handler', os.getpid()); note('heard', receive()['reason']); {reaction}"
        );
        let worker = sandbox.serve("--drain --grace 2s", &handle);
        let pids = [sandbox.pid("handler"), sandbox.pid("child")];
        let _ = sandbox.queue().cancel("t0").unwrap();
        assert_eq!(sandbox.line("heard"), "the task was cancelled");
        wait_until("it is cancelled", || sandbox.task("t0").state == State::Cancelled);
        assert!(!pids.into_iter().any(is_alive), "{reaction}");
        worker.finish().expect(0, "1 cancelled");
    }
}

#[test]
fn a_killed_worker_takes_its_handlers_with_it() {
    let sandbox = backlog(1, "");
    let handle =
        "def handle(task): stubborn_child(); note('handler', os.getpid()); return 'idle now'";
    let worker = sandbox.serve("", handle);
    let pids = [sandbox.pid("handler"), sandbox.pid("child")];
    wait_until("it is done", || sandbox.task("t0").state == State::Done);
    assert!(pids.into_iter().all(is_alive));
    worker.signal(Signal::KILL);
    wait_until("they are gone", || !pids.into_iter().any(is_alive));
}

#[test]
fn one_signal_lets_the_attempt_finish_and_a_second_hands_it_back() {
    let handle = "def handle(task):\n    note('began')\n    while not os.path.exists('go'): time.sleep(0.01)\n    return 'ok'";
    for finishes in [true, false] {
        let sandbox = backlog(2, "");
        let worker = sandbox.serve("--grace 100ms --idempotent", handle);
        sandbox.line("began");
        worker.signal(Signal::TERM);
        worker.wait_for_log("letting running commands finish");
        if finishes {
            sandbox.touch("go")
        } else {
            worker.signal(Signal::TERM)
        }
        worker.finish().expect(0, "interrupted");
        let first = sandbox.task("t0");
        let expected = if finishes { (State::Done, 1) } else { (State::Queued, 0) };
        assert_eq!((first.state, first.attempts), expected);
    }
}

#[test]
fn steps_and_spends_go_through_the_queue() {
    let sandbox = backlog(1, "--idempotent").funded(8);
    let handle = r#"
def handle(task):
    if "draft" in task["steps"]: return task["steps"]["draft"]
    assert ask(type="sleep", ms=1) is None
    assert "step" in ask(type="save", step="", value="x")
    if ask(type="spend", estimate={"usd": 6}): return send(type="end_refused", spend=7)
    assert ask(type="bill", spend=7, cost={"usd": 4}) is None
    assert ask(type="save", step="draft", value="paid once") is None
    send(type="end", ending={"retry": None})
"#;
    sandbox.drain_with("", handle).expect(0, "1 done");
    assert_eq!(sandbox.task("t0").result.unwrap(), "paid once");

    let _ = sandbox.queue().admit(&NewTask::new("dear", "tenant", "x")).unwrap();
    sandbox.drain_with("", handle).expect(3, "usd");
    assert_eq!((sandbox.account("usd").spent, sandbox.task("dear").attempts), (4, 0));
}
