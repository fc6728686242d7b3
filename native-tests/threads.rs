//! Many threads on one `SharedQueue`.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::thread;

use rusqlite::Connection;
use spillgate::{
    Admission, Claim, Error, ErrorCode, NewTask, Queue, Resolution, Resolved, Result, SharedQueue,
    State, Terms,
};

use crate::support::Sandbox;

fn shared(init: &str) -> (Sandbox, SharedQueue) {
    let sandbox = Sandbox::with(init);
    let shared = SharedQueue::new(Queue::open(&sandbox.db).unwrap()).unwrap();
    (sandbox, shared)
}

fn admit(queue: &mut Queue, id: &str) -> Result<Admission> {
    queue.admit(&NewTask::new(id, "shop", "x"))
}

/// What another connection sees, and so what has been committed.
fn committed(sandbox: &Sandbox) -> BTreeSet<String> {
    let snapshot = Queue::open(&sandbox.db).unwrap().snapshot().unwrap();
    snapshot.tasks.into_iter().map(|task| task.id).collect()
}

#[test]
fn each_task_is_done_once_whatever_other_callers_do_wrong() {
    let (sandbox, shared) = shared("init");
    thread::scope(|threads| {
        for caller in 0..16 {
            let (shared, sandbox) = (shared.clone(), &sandbox);
            threads.spawn(move || {
                for turn in 0..10 {
                    let id = format!("{caller}-{turn}");
                    let admitted = id.clone();
                    let reply = shared.call(move |queue| admit(queue, &admitted));
                    assert_eq!(reply, Ok(Admission::Accepted { bytes: 1 }));
                    assert!(committed(sandbox).contains(&id));

                    let bad = shared.call(|queue| admit(queue, "undone").and(admit(queue, "")));
                    assert_eq!(bad.unwrap_err().code, ErrorCode::InvalidInput);

                    let Ok(Claim::Claimed(task)) =
                        shared.call(|queue| queue.claim(Terms::default()))
                    else {
                        panic!("every caller admits before it claims")
                    };
                    let done = Resolution::Done(None);
                    let reply = shared.call(move |queue| queue.resolve(&task.token, done));
                    assert_eq!(reply, Ok(Resolved::Done));
                }
            });
        }
    });
    assert_eq!(shared.call(Queue::stats).unwrap().states[&State::Done], 160);
    assert_eq!(committed(&sandbox).len(), 160);
}

/// Whether a second caller joins is up to the scheduler, so this tries until one has.
#[test]
fn a_panic_in_a_shared_commit_reaches_its_own_caller_alone() {
    let (sandbox, shared) = shared("init");
    let joined = (0..1000).any(|turn| {
        let (id, db) = (format!("kept-{turn}"), sandbox.db.clone());
        let (inside, entered) = mpsc::channel();
        let (report, shared_a_commit) = mpsc::channel();
        thread::scope(|threads| {
            let (shared, watched) = (&shared, id.clone());
            let panicking = threads.spawn(move || {
                entered.recv().unwrap();
                shared.call(move |queue| -> Result<()> {
                    let _ = admit(queue, "undone")?;
                    let outside = Queue::open(db)?.snapshot()?.tasks;
                    report.send(outside.iter().all(|task| task.id != watched)).unwrap();
                    std::panic::resume_unwind(Box::new("the caller's own bug"))
                })
            });
            let admitted = id.clone();
            let reply = shared.call(move |queue| {
                inside.send(()).unwrap();
                (0..50).try_for_each(|_| queue.stats().map(drop))?;
                admit(queue, &admitted)
            });
            assert_eq!(reply, Ok(Admission::Accepted { bytes: 1 }));
            let panic = panicking.join().unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&"the caller's own bug"));
        });
        let stored = committed(&sandbox);
        assert!(stored.contains(&id) && !stored.contains("undone"));
        shared_a_commit.recv().unwrap()
    });
    assert!(joined, "no two callers ever shared a commit");
}

#[test]
fn a_storage_failure_is_the_reply_even_if_the_caller_ignores_it() {
    let (sandbox, shared) = shared("init");
    let other = Connection::open(&sandbox.db).unwrap();
    let fault = "CREATE TRIGGER fault BEFORE INSERT ON tasks BEGIN SELECT raise(FAIL, 'no'); END";
    other.execute_batch(fault).unwrap();
    let reply = shared.call(|queue| Ok(admit(queue, "a").is_ok()));
    assert_eq!(reply.unwrap_err().code, ErrorCode::Storage);
    other.execute_batch("DROP TRIGGER fault").unwrap();
    assert_eq!(shared.call(|queue| admit(queue, "a")), Ok(Admission::Accepted { bytes: 1 }));
}

#[test]
fn a_tick_that_one_caller_leaves_unused_does_not_reach_the_next() {
    let (_sandbox, shared) = shared("init --preset lesson");
    let reply = shared.call(|queue| -> Result<()> {
        queue.at(9);
        Err(Error::invalid("changed my mind"))
    });
    assert_eq!(reply, Err(Error::invalid("changed my mind")));
    assert_eq!(shared.call(Queue::now), Ok(0));
}

#[test]
fn a_nested_call_is_refused_and_the_last_handle_closes_the_file() {
    let (sandbox, shared) = shared("init");
    let inner = shared.clone();
    assert!(shared.call(move |_| inner.call(Queue::now)).unwrap_err().message.contains("nested"));
    let log = sandbox.db.with_extension("sqlite-wal");
    assert!(log.exists());
    drop(shared);
    assert!(!log.exists());
}
