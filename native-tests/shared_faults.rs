//! Threads that share commits, while the storage fails or their process is killed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::{env, thread};

use oorandom::Rand32;
use spillgate::lab::host::faults::connection;
use spillgate::{Admission, ErrorCode, NewTask, Queue, Result, SharedQueue};

use crate::support::{Sandbox, wait_until};

const THREADS: usize = 8;

/// Admits two tasks in one call, so that a partly applied call can be seen.
fn admit_pair(queue: &mut Queue, id: &str) -> Result<()> {
    for id in [id, &format!("{id}+")] {
        assert_eq!(queue.admit(&NewTask::new(id, "shop", "x"))?, Admission::Accepted { bytes: 1 });
    }
    Ok(())
}

fn stored_pairs(sandbox: &Sandbox) -> BTreeSet<String> {
    let ids = sandbox.snapshot().tasks.into_iter().map(|task| task.id);
    let (seconds, firsts): (BTreeSet<_>, BTreeSet<_>) = ids.partition(|id| id.ends_with('+'));
    assert_eq!(seconds, firsts.iter().map(|id| format!("{id}+")).collect(), "half a call");
    firsts
}

#[test]
#[ignore = "the process that the next test kills"]
fn victim() {
    let Some(db) = env::var_os("VICTIM_DB") else { return };
    let shared = &SharedQueue::new(Queue::open(db).unwrap()).unwrap();
    thread::scope(|threads| {
        for caller in 0..THREADS {
            threads.spawn(move || {
                for turn in 0.. {
                    let id = format!("{caller}-{turn}");
                    let line = format!("\nreplied {id};");
                    shared.call(move |queue| admit_pair(queue, &id)).unwrap();
                    println!("{line}");
                }
            });
        }
    });
}

#[test]
fn every_reply_that_a_killed_process_gave_is_in_the_file() {
    let kills = env::var("KILLS").map_or(20, |kills| kills.parse::<u64>().unwrap() / 5);
    let mut replies = 0;
    for round in 0..kills {
        let sandbox = Sandbox::with("init --tenant-slots 100000");
        let mut victim = Command::new(env::current_exe().unwrap())
            .args(["shared_faults::victim", "--exact", "--ignored", "--nocapture"])
            .env("VICTIM_DB", &sandbox.db)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(victim.stdout.take().unwrap()).lines().map(|it| it.unwrap());
        let mut ids = lines
            .filter_map(|line| Some(line.strip_prefix("replied ")?.strip_suffix(';')?.to_owned()));
        let before_the_kill = Rand32::new(round).rand_range(1..100) as usize;
        let mut seen: BTreeSet<_> = ids.by_ref().take(before_the_kill).collect();
        victim.kill().unwrap();
        assert_eq!(victim.wait().unwrap().code(), None, "it ended by itself");
        seen.extend(ids);
        let stored = stored_pairs(&sandbox);
        assert!(seen.is_subset(&stored), "round {round} lost {:?}", &seen - &stored);
        let check = sandbox.sql().query_row("PRAGMA integrity_check", [], |row| row.get(0));
        assert_eq!(check, Ok(String::from("ok")));
        replies += seen.len();
    }
    println!("{kills} kills of {THREADS} threads on one handle: {replies} replies, none lost");
}

/// Counts the transactions that end. Callers that saw the same count shared a transaction.
fn count_transactions(queue: &mut Queue, refuse_every: Option<u64>) -> Arc<AtomicU64> {
    let ended = Arc::new(AtomicU64::new(0));
    let (commits, rollbacks) = (ended.clone(), ended.clone());
    let refuses = move || {
        let number = commits.fetch_add(1, SeqCst);
        refuse_every.is_some_and(|period| number.is_multiple_of(period))
    };
    connection(queue).commit_hook(Some(refuses)).unwrap();
    connection(queue).rollback_hook(Some(move || _ = rollbacks.fetch_add(1, SeqCst))).unwrap();
    ended
}

/// Repeats until several callers fail together, since the scheduler decides who shares a commit.
fn callers_fail_together(refuse_every: Option<u64>, trouble: fn(&mut Queue) -> Result<()>) {
    let sandbox = Sandbox::with("init --tenant-slots 100000");
    let mut queue = Queue::open(&sandbox.db).unwrap();
    let ended = count_transactions(&mut queue, refuse_every);
    let shared = SharedQueue::new(queue).unwrap();
    let call = |id: String, troubled: bool| {
        let ((tell, transaction), ended, own) = (mpsc::channel(), ended.clone(), id.clone());
        let reply = shared.call(move |queue| {
            tell.send(ended.load(SeqCst)).unwrap();
            admit_pair(queue, &own)?;
            if troubled { trouble(queue) } else { Ok(()) }
        });
        (transaction.recv().unwrap(), id, reply)
    };
    let (mut rounds, mut granted) = (0.., BTreeSet::new());
    wait_until("several callers fail together", || {
        let round = rounds.next().unwrap();
        let mut commits = BTreeMap::<_, Vec<_>>::new();
        thread::scope(|threads| {
            let start = |at| threads.spawn(move || call(format!("{round}-{at}"), at == 3));
            for caller in (0..THREADS).map(start).collect::<Vec<_>>() {
                let (transaction, id, reply) = caller.join().unwrap();
                granted.extend(reply.is_ok().then_some(id));
                commits.entry(transaction).or_default().push(reply.map_err(|error| error.code));
            }
        });
        assert!(
            commits.values().flatten().all(|it| matches!(it, Ok(()) | Err(ErrorCode::Storage)))
        );
        assert!(commits.values().all(|all| all.iter().all(|it| *it == all[0])), "{commits:?}");
        commits.values().any(|replies| replies.len() > 1 && replies[0].is_err())
    });
    let later = (0..2).map(|turn| call(format!("later-{turn}"), false)).find(|it| it.2.is_ok());
    granted.insert(later.expect("the handle goes on").1);
    assert_eq!(stored_pairs(&sandbox), granted);
}

#[test]
fn a_commit_that_fails_is_the_reply_of_all_its_callers() {
    callers_fail_together(Some(3), |_| Ok(()));
}

#[test]
fn a_file_that_fills_up_under_one_caller_fails_those_before_it_too() {
    callers_fail_together(None, |queue| {
        // SQLite takes this for "no more pages than now".
        connection(queue).pragma_update(None, "max_page_count", 1).unwrap();
        let outcome = queue.admit(&NewTask::new("large", "shop", &"x".repeat(200_000)));
        connection(queue).pragma_update(None, "max_page_count", u32::MAX - 1).unwrap();
        assert!(outcome.as_ref().is_err_and(|error| error.message.contains("full")), "{outcome:?}");
        outcome.map(drop)
    });
}
