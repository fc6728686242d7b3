//! Real files that fail for a while: each error names its cause, and then the queue goes on.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::Value;
use spillgate::cli::learn::child::Child;

use crate::support::{Ran, Sandbox, admit, program, request};

const ADMIT: [&str; 8] = ["admit", "q.sqlite", "--id", "a", "--tenant", "t", "--payload", "x"];
const NOBODY: u32 = 65_534;

fn ask(pipe: &mut Child, command: Value) -> Value {
    pipe.ask(&request(command)).unwrap().reply().unwrap().to_json()
}

#[track_caller]
fn assert_fails(pipe: &mut Child, code: &str, cause: &str) {
    let reply = ask(pipe, admit("a", "t"));
    assert!(reply["code"] == code && reply["message"].as_str().unwrap().contains(cause), "{reply}");
}

#[test]
fn a_file_that_may_not_grow() {
    let sandbox = Sandbox::with("init");
    let payload = "x".repeat(100_000);
    let limited = sandbox.with_file_size_limit(80, &[&ADMIT[..7], &[&payload]].concat());
    limited.expect(1, "q.sqlite: ").expect(1, "limit on file size");
    assert_eq!(sandbox.snapshot().intents, 0);
    sandbox.run(&format!("admit --id a --tenant t --payload {payload}")).expect(0, "accepted");
}

#[test]
fn a_read_only_file_or_folder() {
    for (file, folder) in [(0o444, 0o777), (0o666, 0o555)] {
        let sandbox = Sandbox::lesson();
        // File modes do not bind root, and another user may not reach the build's folder.
        let copy = sandbox.folder.path().join("spillgate");
        assert!(Command::new("cp").arg(program()).arg(&copy).status().unwrap().success());
        let admit_with = |file, folder| {
            for entry in sandbox.folder.path().read_dir().unwrap() {
                let path = entry.unwrap().path();
                let mode = if path == copy { 0o755 } else { file };
                fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
            }
            fs::set_permissions(&sandbox.folder, Permissions::from_mode(folder)).unwrap();
            let mut command = Command::new(&copy);
            if sandbox.db.metadata().unwrap().uid() == 0 {
                command.uid(NOBODY).gid(NOBODY);
            }
            Ran::from(command.args(ADMIT).current_dir(&sandbox.folder).output().unwrap())
        };
        admit_with(file, folder).expect(1, "q.sqlite: ").expect(1, "read-only");
        admit_with(0o666, 0o777).expect(0, "accepted");
    }
}

#[test]
fn a_truncated_or_foreign_file_that_is_then_restored() {
    let sandbox = Sandbox::lesson();
    sandbox.run("admit --id first --tenant t --payload x").expect(0, "accepted");
    let whole = fs::read(&sandbox.db).unwrap();
    let cut = [50, 100, 3000, whole.len() / 2, whole.len() - 1024, whole.len() - 1];
    let truncated = cut.map(|length| (&whole[..length], "storage", "truncated"));
    let foreign = (&b"id,tenant\n"[..], "foreign_file", "not a Spillgate queue");
    for (bytes, code, cause) in truncated.into_iter().chain([foreign]) {
        println!("{} of {} bytes", bytes.len(), whole.len());
        fs::write(&sandbox.db, bytes).unwrap();
        let mut pipe = sandbox.child(None);
        assert_fails(&mut pipe, code, cause);
        assert!(fs::read(&sandbox.db).unwrap() == bytes, "the file changed");
        fs::write(&sandbox.db, &whole).unwrap();
        assert_eq!(ask(&mut pipe, admit("a", "t"))["status"], "accepted");
        assert_eq!(sandbox.snapshot().intents, 2);
    }
}

#[test]
fn a_lock_that_is_held_too_long() {
    let sandbox = Sandbox::lesson();
    let (holder, mut pipe) = (sandbox.sql(), sandbox.child(None));
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_fails(&mut pipe, "busy", "has held the write lock for over 10 s");
    holder.execute_batch("COMMIT").unwrap();
    assert_eq!(ask(&mut pipe, admit("a", "t"))["status"], "accepted");
}
