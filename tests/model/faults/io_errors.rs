//! Makes the disk fail at each access of each command in turn, and then lets it recover.

use serde_json::json;
use spillgate::lab::host::Disk;
use spillgate::lab::host::faults::{Access, DiskError, connection, intercept};

use super::{apply, checkpoint_often, recovered, rows, size, workload};

const TROUBLES: [(DiskError, Access, &str); 5] = [
    (DiskError::Full, Access::Write, "the disk is full"),
    (DiskError::ReadOnly, Access::Write, "the queue is read-only"),
    (DiskError::Io, Access::Write, "an I/O error while writing"),
    (DiskError::Io, Access::Sync, "an I/O error while syncing"),
    (DiskError::Io, Access::Read, "an I/O error while reading"),
];

/// Returns how many commands failed. A twin on a healthy disk says what should happen.
fn run(seed: u64, (trouble, refused, cause): (DiskError, Access, &str)) -> usize {
    let commands = workload(seed, 25);
    let (disk, healthy) = (Disk::default(), Disk::default());
    let (mut queue, mut twin) = (disk.queue().unwrap(), healthy.queue().unwrap());
    assert_eq!(apply(&mut queue, &commands[0]), apply(&mut twin, &commands[0]));
    checkpoint_often(&mut queue);
    let (mut failures, mut resurfaced) = (0, 0);
    for command in &commands[1..] {
        let (before, expected, after) =
            (rows(&mut twin), apply(&mut twin, command), rows(&mut twin));
        for allowed in 0.. {
            let context =
                format!("seed {seed}, {trouble:?} after {allowed} {refused:?}, {command}");
            // Otherwise every page would come from the cache.
            connection(&mut queue).execute_batch("PRAGMA shrink_memory").unwrap();
            let mut seen = 0;
            let refuse = move |access| {
                seen += usize::from(access == refused);
                (access == refused && seen > allowed).then_some(trouble)
            };
            let reply = intercept(refuse, || apply(&mut queue, command));
            if reply["code"] != "storage" {
                assert_eq!((&reply, &rows(&mut queue)), (&expected, &after), "{context}");
                assert_eq!(recovered(&disk.after_power_cut(), &context), after, "{context}");
                break;
            }
            failures += 1;
            assert!(reply["message"].as_str().unwrap().contains(cause), "{context}: {reply}");
            assert_eq!(rows(&mut queue), before, "{context}");
            // A commit that was written in full before the failure is found by a recovery.
            let after_a_crash = recovered(&disk.clone(), &context);
            assert!(after_a_crash == before || after_a_crash == after, "{context}");
            resurfaced += usize::from(after_a_crash != before);
        }
    }
    assert!(refused != Access::Sync || resurfaced > 0, "the message warns of nothing");
    failures
}

#[test]
fn a_refused_access_names_its_cause_and_the_same_handle_goes_on() {
    for trouble in TROUBLES {
        let failures: usize = (0..size("WORKLOADS", 1)).map(|seed| run(seed as u64, trouble)).sum();
        println!("{}: {failures} failed commands", trouble.2);
        assert!(failures > 0, "{trouble:?} never struck");
    }
}

#[test]
fn no_reply_rests_on_a_commit_whose_sync_failed() {
    let admit = |id| json!({ "op": "admit", "id": id, "tenant": "t", "payload": "x" });
    let disk = Disk::default();
    let mut queue = disk.queue().unwrap();
    assert_eq!(apply(&mut queue, &json!({ "op": "init" }))["status"], "created");
    let fail_sync = |access| (access == Access::Sync).then_some(DiskError::Io);
    assert_eq!(intercept(fail_sync, || apply(&mut queue, &admit("a")))["code"], "storage");

    let after_crash = disk.clone();
    let mut queue = after_crash.queue().unwrap();
    for (id, status) in [("a", "replay"), ("b", "accepted")] {
        assert_eq!(apply(&mut queue, &admit(id))["status"], status);
        assert_eq!(recovered(&after_crash.after_power_cut(), id), rows(&mut queue));
    }
}
