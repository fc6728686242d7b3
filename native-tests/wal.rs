//! The write-ahead log (WAL) stays small, and is never replayed into the wrong database.

use std::path::PathBuf;
use std::{fs, thread};

use serde_json::json;
use spillgate::cli::learn::child::Child;
use spillgate::{Admission, Durability, ErrorCode, NewTask, Queue, Settings};

use crate::support::{Sandbox, admit, lines, request};

/// The size above which a queue at `process` durability makes its WAL start over.
const LIMIT_BYTES: u64 = 24 << 20;
const PAYLOAD_BYTES: u64 = 16 << 10;

fn file(sandbox: &Sandbox, name: &str) -> PathBuf {
    sandbox.folder.path().join(name)
}

fn wal_bytes(sandbox: &Sandbox) -> u64 {
    file(sandbox, "q.sqlite-wal").metadata().unwrap().len()
}

fn roomy_queue(sandbox: &Sandbox) -> Queue {
    let mut settings = Settings { durability: Durability::Process, ..Settings::default() };
    (settings.limits.tenant_bytes, settings.limits.tenant_slots) = (1 << 30, 1 << 20);
    Queue::create(&sandbox.db, &settings).unwrap()
}

/// Admits `bytes` of payloads, and returns the largest size that the WAL reached.
fn flood(sandbox: &Sandbox, queue: &mut Queue, name: &str, bytes: u64) -> u64 {
    let payload = "x".repeat(PAYLOAD_BYTES as usize);
    let size_after_admit = |number| {
        let admitted = queue.admit(&NewTask::new(&format!("{name}{number}"), "t", &payload));
        assert!(matches!(admitted, Ok(Admission::Accepted { .. })), "{admitted:?}");
        wal_bytes(sandbox)
    };
    (0..bytes / PAYLOAD_BYTES).map(size_after_admit).max().unwrap()
}

fn status(pipe: &mut Child, id: &str) -> String {
    let reply = pipe.ask(&request(admit(id, "t"))).unwrap().reply().unwrap();
    reply.status().into()
}

/// Commits a task in a process that then dies, and so leaves its WAL behind.
fn admit_and_die(sandbox: &Sandbox, id: &str) {
    let command = format!("admit --id {id} --tenant t --payload hi --crash-at after_admit_commit");
    sandbox.run(&command).expect(73, "");
    assert!(wal_bytes(sandbox) > 0);
}

#[test]
fn writers_that_overlap_keep_it_bounded() {
    let sandbox = Sandbox::empty();
    let _open = roomy_queue(&sandbox);
    let write = |name| flood(&sandbox, &mut Queue::open(&sandbox.db).unwrap(), name, LIMIT_BYTES);
    let largest = thread::scope(|scope| {
        ["a", "b", "c", "d"]
            .map(|name| scope.spawn(move || write(name)))
            .map(|it| it.join().unwrap())
    });
    assert!(largest.iter().all(|&bytes| bytes < 3 * LIMIT_BYTES), "{largest:?}");
}

#[test]
fn it_shrinks_again_after_a_reader_that_stalled() {
    let sandbox = Sandbox::empty();
    let (mut queue, reader) = (roomy_queue(&sandbox), sandbox.sql());
    reader.execute_batch("BEGIN; SELECT count(*) FROM tasks").unwrap();
    assert!(flood(&sandbox, &mut queue, "during", LIMIT_BYTES * 3 / 2) > LIMIT_BYTES * 3 / 2);
    reader.execute_batch("COMMIT").unwrap();
    flood(&sandbox, &mut queue, "after", 3 * PAYLOAD_BYTES);
    assert!(wal_bytes(&sandbox) <= LIMIT_BYTES, "{}", wal_bytes(&sandbox));
}

#[test]
fn a_restored_copy_is_refused_while_the_old_wal_is_beside_it() {
    for (backup, restore) in [
        ("spillgate export q.sqlite backup", "mv backup q.sqlite"),
        ("spillgate export q.sqlite backup; spillgate audit backup", "cp backup q.sqlite"),
        ("cp q.sqlite backup", "cp backup q.sqlite"),
    ] {
        let sandbox = Sandbox::with("init");
        let fill = |name| lines((0..200).map(|number| admit(&format!("{name}{number}"), "t")));
        sandbox.feed("pipe", fill("early")).expect(0, "accepted");
        sandbox.bash(backup).expect(0, "");
        sandbox.feed("pipe", fill("late")).expect(0, "accepted");
        admit_and_die(&sandbox, "last");
        sandbox.bash(restore).expect(0, "");
        let restored = fs::read(&sandbox.db).unwrap();
        for command in ["audit", "claim", "init"] {
            println!("{backup}; {restore}; {command}");
            sandbox.run(command).expect(1, "move q.sqlite-wal and q.sqlite-shm away");
        }
        assert!(fs::read(&sandbox.db).unwrap() == restored, "{backup}: the copy changed");
        sandbox.bash("rm q.sqlite-wal q.sqlite-shm").expect(0, "");
        sandbox.run("admit --id new --tenant t --payload x").expect(0, "accepted");
        assert_eq!(sandbox.snapshot().intents, 201, "{backup}");
    }
}

#[test]
fn a_queue_that_is_moved_or_copied_with_its_wal_keeps_its_last_commit() {
    for program in ["mv", "cp"] {
        let (sandbox, elsewhere) = (Sandbox::with("init"), Sandbox::empty());
        admit_and_die(&sandbox, "last");
        let folder = elsewhere.folder.path().display();
        sandbox.bash(&format!("{program} q.sqlite-wal q.sqlite '{folder}'")).expect(0, "");
        assert_eq!(elsewhere.snapshot().intents, 1);
    }
}

#[test]
fn a_restored_copy_survives_a_crash_of_its_own() {
    let sandbox = Sandbox::with("init");
    sandbox.bash("spillgate export q.sqlite backup; mv backup q.sqlite").expect(0, "");
    admit_and_die(&sandbox, "a");
    assert_eq!(sandbox.snapshot().intents, 1);
}

#[test]
fn a_commit_that_a_crash_left_in_the_wal_is_in_the_database_before_any_reply() {
    let sandbox = Sandbox::with("init");
    admit_and_die(&sandbox, "a");
    let mut pipe = sandbox.child(None);
    assert_eq!(status(&mut pipe, "a"), "replay");
    let without_wal = Sandbox::empty();
    fs::copy(&sandbox.db, &without_wal.db).unwrap();
    assert_eq!(without_wal.snapshot().intents, 1);
}

#[test]
fn a_link_opens_the_queue_after_a_checkpoint_was_cut_short() {
    let sandbox = Sandbox::with("init");
    let large = json!({ "op": "admit", "id": "a", "tenant": "t", "payload": "x".repeat(9000) });
    sandbox.feed("pipe --crash-at after_admit_commit", lines([large])).expect(73, "");
    sandbox.bash("head -c 500 /dev/zero >> q.sqlite; ln -s q.sqlite link").expect(0, "");
    sandbox.spillgate(&["inspect", "link", "--id", "a"], "").expect(0, "a is queued");
}

#[test]
fn nothing_is_accepted_into_a_file_that_was_deleted_or_replaced() {
    for change in [
        "rm q.sqlite*; spillgate init q.sqlite",
        "mv q.sqlite old",
        "spillgate export q.sqlite backup; mv backup q.sqlite",
        "rm q.sqlite-wal",
        "rm q.sqlite-shm",
    ] {
        let sandbox = Sandbox::with("init");
        let mut queue = Queue::open(&sandbox.db).unwrap();
        let _ = queue.admit(&NewTask::new("before", "t", "x")).unwrap();
        sandbox.bash(change).expect(0, "");
        let task = NewTask::new("after", "t", "x");
        for error in [queue.admit(&task), queue.together(|queue| queue.admit(&task))] {
            let error = error.unwrap_err();
            assert_eq!(error.code, ErrorCode::NoQueue, "{change}");
            assert!(error.message.contains("deleted or replaced"), "{error}");
        }
    }
}

#[test]
fn a_running_pipe_moves_to_the_new_file() {
    let sandbox = Sandbox::with("init");
    let mut pipe = sandbox.child(None);
    assert_eq!(status(&mut pipe, "old"), "accepted");
    sandbox.bash("rm q.sqlite*; spillgate init q.sqlite").expect(0, "");
    assert_eq!(status(&mut pipe, "new"), "accepted");
    assert_eq!(sandbox.snapshot().tasks[0].id, "new");
    sandbox.bash("rm q.sqlite*").expect(0, "");
    assert_eq!(status(&mut pipe, "lost"), "error");
}
