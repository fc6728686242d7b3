//! Sends SIGKILL to real producers and workers at seeded random moments. `KILLS` sets how many.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use oorandom::Rand32;
use rustix::process::Signal;
use serde_json::{Value, json};
use spillgate::State;

use crate::support::{Sandbox, wait_until};

/// A command that logs each run to a file, and prints its generation as the result.
const COMMAND: &str =
    r#"echo "$SPILLGATE_ID $SPILLGATE_GENERATION" >> runs; printf %s "$SPILLGATE_GENERATION""#;

/// What a killed process's client was told.
#[derive(Default)]
struct Acknowledged {
    accepted: Vec<String>,
    /// The id and generation of each task that was reported done.
    done: Vec<(String, u64)>,
    /// Whether it was killed with a command unanswered.
    cut_off: bool,
}

fn kill_after(child: &mut Child, delay: Duration) {
    // This picks the moment of the kill. It waits for nothing.
    thread::sleep(delay);
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::KILL.as_raw()), "it ended by itself");
}

type Ask<'a> = &'a mut dyn FnMut(&[Value]) -> Option<Value>;

/// When to kill: a number of replies, so that a busy machine makes progress, and then a delay.
type Moment = (u32, Duration);

/// Has `client` talk to a `pipe` until that is killed. The client sends any number of commands,
/// and gets the next reply.
fn killed_pipe(sandbox: &Sandbox, (after, delay): Moment, client: impl FnOnce(Ask)) {
    let mut command = sandbox.command("pipe");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut replies = BufReader::new(output).lines();
    let (replied, each_reply) = mpsc::channel();
    let mut ask = move |commands: &[Value]| {
        let lines: String = commands.iter().map(|command| format!("{command}\n")).collect();
        // A dead process takes no input, but may have left replies.
        let _ = input.write_all(lines.as_bytes());
        let reply: Value = serde_json::from_str(&replies.next()?.unwrap()).ok()?;
        assert_ne!(reply["status"], "error", "{reply}");
        let _ = replied.send(());
        Some(reply)
    };
    thread::scope(move |scope| {
        scope.spawn(move || {
            each_reply.iter().take(after as usize).for_each(drop);
            kill_after(&mut child, delay);
        });
        client(&mut ask);
    });
}

/// Admits tasks three at a time, so that they share a commit.
fn produce(round: usize, heard: &mut Acknowledged, ask: Ask) -> Option<()> {
    for batch in 0.. {
        let ids = [0, 1, 2].map(|number| format!("t{round}-{batch}-{number}"));
        let admit = |id| json!({ "op": "admit", "id": id, "tenant": "t", "payload": id });
        let mut unsent = ids.iter().map(admit).collect::<Vec<_>>();
        for id in ids {
            if ask(&std::mem::take(&mut unsent))?["status"] == "accepted" {
                heard.accepted.push(id);
            }
        }
    }
    None
}

fn work(heard: &mut Acknowledged, ask: Ask) -> Option<()> {
    loop {
        heard.cut_off = false;
        let task = ask(&[json!({ "op": "claim" })])?;
        let (Some(id), Some(generation)) = (task["id"].as_str(), task["generation"].as_u64())
        else {
            continue;
        };
        heard.cut_off = true;
        let result = generation.to_string();
        let resolve =
            json!({ "op": "resolve", "id": id, "generation": generation, "result": result });
        if ask(&[resolve])?["status"] == "done" {
            heard.done.push((id.into(), generation));
        }
    }
}

/// A producer, a worker over `pipe` and a `spillgate work` run side by side, and each is killed.
fn round(sandbox: &Sandbox, number: usize) -> Acknowledged {
    let mut random = Rand32::new(number as u64);
    let mut moment = |replies, micros| {
        (random.rand_range(0..replies), Duration::from_micros(random.rand_range(0..micros).into()))
    };
    let (first, second, (_, third)) = (moment(24, 3_000), moment(12, 3_000), moment(1, 40_000));
    let (mut produced, mut worked) = (Acknowledged::default(), Acknowledged::default());
    let mut command = sandbox.command("work --concurrency 2 --max-unknown 0");
    command.args(["--", "sh", "-c", COMMAND]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut worker = command.spawn().unwrap();
    thread::scope(|scope| {
        let other = scope.spawn(|| killed_pipe(sandbox, second, |ask| _ = work(&mut worked, ask)));
        let producer = scope
            .spawn(|| killed_pipe(sandbox, first, |ask| _ = produce(number, &mut produced, ask)));
        // By the time that one of them is dead, this worker is under way too.
        let outcome = if number.is_multiple_of(2) { other } else { producer }.join();
        kill_after(&mut worker, third);
        outcome.unwrap();
    });
    Acknowledged { accepted: produced.accepted, ..worked }
}

fn assert_sound(sandbox: &Sandbox) {
    let check = sandbox.sql().query_row("PRAGMA integrity_check", [], |row| row.get(0));
    assert_eq!(check, Ok(String::from("ok")));
    sandbox.run("audit").expect(0, "");
}

#[test]
fn no_kill_loses_an_accepted_task_or_stores_a_second_effect() {
    let rounds = std::env::var("KILLS").map_or(45, |kills| kills.parse().unwrap());
    let rounds = usize::div_ceil(rounds, 3);
    let sandbox = Sandbox::with(
        "init --lease 1s --idempotent --max-attempts 1000 --backoff-cap 1ms --backoff-base 1ms",
    );
    let mut heard = Vec::new();
    for number in 0..rounds {
        heard.push(round(&sandbox, number));
        // Check only some rounds: the check closes the file cleanly, which skips a recovery.
        if number % 10 == 9 {
            assert_sound(&sandbox);
        }
    }
    let mut drain = sandbox.command("work --drain --concurrency 4 --lease 1m");
    assert!(drain.args(["--", "sh", "-c", COMMAND]).output().unwrap().status.success());
    assert_sound(&sandbox);
    wait_until("the killed workers' folders are gone", || sandbox.named("spillgate-").is_empty());

    let snapshot = sandbox.snapshot();
    assert!(snapshot.tasks.iter().all(|task| task.state == State::Done));
    assert_eq!(snapshot.effects, snapshot.intents);
    let sql = sandbox.sql();
    let mut effects = sql
        .prepare("SELECT id, generation FROM task_records WHERE result = '' || generation")
        .unwrap();
    let effects = effects.query_map([], |row| <(String, u64)>::try_from(row)).unwrap();
    let effects: BTreeMap<_, _> = effects.map(Result::unwrap).collect();
    assert_eq!(effects.len() as u64, snapshot.intents, "an effect is not its last owner's");
    let accepted: Vec<_> = heard.iter().flat_map(|heard| &heard.accepted).collect();
    assert!(!accepted.is_empty());
    accepted.iter().for_each(|id| assert!(effects.contains_key(*id), "{id} is lost"));
    for (id, generation) in heard.iter().flat_map(|heard| &heard.done) {
        assert_eq!(effects[id], *generation, "{id} was done again");
    }
    let runs = std::fs::read_to_string(sandbox.folder.path().join("runs")).unwrap_or_default();
    let tokens: BTreeSet<_> = runs.lines().collect();
    assert_eq!(tokens.len(), runs.lines().count(), "a token was handed out twice");
    println!(
        "{} kills, {} of them between a pipe's claim and its resolve's reply: {} tasks accepted, {} more stored unanswered, {} claimed again",
        rounds * 3,
        heard.iter().filter(|heard| heard.cut_off).count(),
        accepted.len(),
        effects.len() - accepted.len(),
        effects.values().filter(|&&generation| generation > 1).count(),
    );
}
