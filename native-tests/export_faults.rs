//! However an `export` ends, the target path holds a complete copy or nothing.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread;

use spillgate::{Admission, NewTask, Queue};

use crate::support::{Sandbox, wait_until};

const TASKS: u64 = 100;

fn admit(queue: &mut Queue, number: u64, bytes: usize) {
    let reply = queue.admit(&NewTask::new(&number.to_string(), "t", &"x".repeat(bytes)));
    assert!(matches!(reply, Ok(Admission::Accepted { .. })), "{reply:?}");
}

/// Creates a queue larger than SQLite's cache, so that the copy is written in parts.
fn twenty_megabytes() -> Sandbox {
    let sandbox = Sandbox::with("init --durability process --tenant-slots 100000");
    let mut queue = Queue::open(&sandbox.db).unwrap();
    (0..TASKS).for_each(|number| admit(&mut queue, number, 200_000));
    sandbox
}

/// Moves the copy to its own folder and counts its tasks, which must be the first ones admitted.
fn take_copy(sandbox: &Sandbox) -> Option<u64> {
    let elsewhere = Sandbox::empty();
    fs::rename(sandbox.folder.path().join("copy"), &elsewhere.db).ok()?;
    let check = elsewhere.sql().query_row("PRAGMA integrity_check", [], |row| row.get(0));
    assert_eq!(check, Ok(String::from("ok")));
    let tasks = elsewhere.snapshot().tasks;
    assert!(tasks.iter().enumerate().all(|(number, task)| task.id == number.to_string()));
    Some(tasks.len() as u64)
}

#[test]
fn a_kill_halfway_leaves_nothing_under_the_name() {
    let sandbox = twenty_megabytes();
    let written = || {
        let sizes = sandbox.named(".partial").into_iter().filter_map(|path| path.metadata().ok());
        sizes.map(|file| file.len()).max().unwrap_or(0)
    };
    for megabytes in [1, 8, 15] {
        // An export may finish before the kill, and its copy must then be complete.
        wait_until("a kill comes in time", || {
            let mut export = sandbox.command("export copy").stdout(Stdio::null()).spawn().unwrap();
            while written() < megabytes * 1_000_000 && export.try_wait().unwrap().is_none() {
                thread::yield_now();
            }
            export.kill().and_then(|()| export.wait()).unwrap();
            take_copy(&sandbox).inspect(|&tasks| assert_eq!(tasks, TASKS)).is_none()
        });
        assert!(written() >= megabytes * 1_000_000);
    }
    sandbox.run("export copy").expect(0, "exported");
    assert_eq!((take_copy(&sandbox), sandbox.snapshot().intents), (Some(TASKS), TASKS));
}

#[test]
fn a_copy_that_may_not_grow_is_an_error_and_leaves_nothing_behind() {
    let sandbox = twenty_megabytes();
    for blocks in [100, 15_000] {
        let ran = sandbox.with_file_size_limit(blocks, &["export", "q.sqlite", "copy"]);
        ran.expect(1, "cannot write copy").expect(1, "limit on file size");
        assert_eq!(sandbox.named(""), std::slice::from_ref(&sandbox.db));
    }
    sandbox.run("export copy").expect(0, "exported");
    assert_eq!(take_copy(&sandbox), Some(TASKS));
}

#[test]
fn a_copy_beside_a_writer_is_one_moment_with_all_that_was_answered_before() {
    let sandbox = twenty_megabytes();
    let answered = AtomicU64::new(TASKS);
    let mut writer = Queue::open(&sandbox.db).unwrap();
    thread::scope(|threads| {
        let exports = threads.spawn(|| {
            wait_until("the writer gets ahead of a copy", || {
                let before = answered.load(SeqCst);
                sandbox.run("export copy").expect(0, "exported");
                let after = answered.load(SeqCst);
                let copied = take_copy(&sandbox).unwrap();
                assert!(before <= copied, "{before} were answered, and {copied} copied");
                copied < after
            });
        });
        while !exports.is_finished() {
            admit(&mut writer, answered.load(SeqCst), 1);
            answered.fetch_add(1, SeqCst);
        }
    });
}
