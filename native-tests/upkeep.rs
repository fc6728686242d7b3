//! Keeping a queue in use: `purge`, `configure`, `stats`, `snapshot` and `export` on real files.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use serde_json::json;
use spillgate::Queue;
use spillgate::read::Audit;

use crate::support::{Sandbox, admit, request};

const QUICK: &str = "init --clock logical --durability process --replay-window 1";

/// Admits and cancels each task, under a tenant of its own.
fn history(sandbox: &Sandbox, ids: impl Iterator<Item = String>) {
    let life =
        |id: String| format!("{}\n{}\n", admit(&id, &id), json!({ "op": "cancel", "id": id }));
    sandbox.feed("pipe", ids.map(life).collect::<String>()).expect(0, "cancelled");
}

fn number(sandbox: &Sandbox, query: &str) -> u64 {
    sandbox.sql().query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn under_steady_load_the_file_stops_growing() {
    let sandbox = Sandbox::with(QUICK);
    let round = |tick: u64| {
        history(&sandbox, (0..300).map(|task| format!("{tick:02}-{task:03}")));
        sandbox.run(&format!("purge --tick {tick}")).expect(0, "purged: 300 finished tasks");
        number(&sandbox, "PRAGMA page_count")
    };
    let pages: Vec<_> = (1..=8).map(round).collect();
    assert_eq!(pages[7], pages[2], "{pages:?}");
    assert_eq!(number(&sandbox, "SELECT count(*) FROM usage"), 1);
    assert_eq!(sandbox.snapshot().intents, 0);
}

#[test]
fn an_open_handle_follows_another_process() {
    let sandbox = Sandbox::lesson();
    let mut queue = Queue::open(&sandbox.db).unwrap();
    assert_eq!(queue.apply(&request(admit("a", "t"))).status(), "accepted");
    sandbox.run("configure --tenant-slots 1").expect(0, "configured");
    assert_eq!(queue.apply(&request(admit("b", "t"))).status(), "tenant_full");
    sandbox.run("configure --lease 7").expect(0, "7 ticks");
    assert_eq!(queue.settings().unwrap().lease, 7);
}

#[test]
fn audit_still_catches_work_that_gets_past_a_lowered_limit() {
    let sandbox = Sandbox::lesson();
    sandbox.session(
        "
        admit --id a --tenant t --payload x => 0 accepted
        admit --id b --tenant t --payload x => 0 accepted
        configure --tenant-slots 1          => 0 configured
        admit --id c --tenant u --payload x => 0 accepted
        audit                               => 0 invariants hold",
    );
    sandbox.sql().execute_batch("UPDATE tasks SET tenant = 't'").unwrap();
    sandbox.run("audit").expect(1, "tenant t holds 3 tasks");
}

#[test]
fn stats_says_why_the_queue_is_full() {
    let sandbox = Sandbox::lesson();
    sandbox.session(
        "
        admit --id a --tenant loud --payload abc         => 0 accepted
        admit --id b --tenant loud --payload abc         => 0 accepted
        admit --id c --tenant calm --payload x --tick 1  => 0 accepted
        admit --id d --tenant late --payload x --delay 9 => 0 accepted
        claim                                            => 0 claimed
        resolve --id a --generation 1 --quarantine       => 0 quarantined
        claim                                            => 0 claimed
        stats                                            => 0 running: workers hold them
        stats --tick 6                                   => 0 quarantined (requested): redrive
        stats                                            => 0 loud    2 of 2  6 bytes of 128 bytes  100%",
    );
    let stats = sandbox.run("stats --json").replies().remove(0);
    let group = |holdup, reason: Option<&str>, bytes, oldest| json!({ "holdup": holdup, "reason": reason, "usage": [1, bytes], "oldest": oldest });
    let holding = [
        group("lapsed", None, 3, 0),
        group("quarantined", Some("requested"), 3, 0),
        group("unclaimed", None, 1, 1),
        group("waiting", None, 1, 1),
    ];
    assert_eq!(stats["holding"], json!(holding));
    assert_eq!(stats["tenants"], json!([["loud", [2, 6]], ["calm", [1, 1]], ["late", [1, 1]]]));
}

#[test]
fn a_snapshot_in_pages_is_the_whole_snapshot() {
    let sandbox = Sandbox::with(QUICK);
    let mut made = 0;
    for tasks in [0, 1_000, 1_001] {
        if tasks > made {
            history(&sandbox, (made..tasks).map(|task| format!("t{task}")));
        }
        made = tasks;
        let whole = sandbox.feed("pipe", r#"{"op": "snapshot"}"#).out;
        let in_one_piece =
            Queue::open(&sandbox.db).unwrap().apply(&request(json!({ "op": "snapshot" })));
        assert_eq!(whole, format!("{}\n", in_one_piece.to_json()));
        assert_eq!(sandbox.run("snapshot --json").out, whole);
        let lines = sandbox.run("snapshot").out.lines().count();
        assert_eq!(lines, if tasks == 0 { 1 } else { tasks + 2 });
    }
}

#[test]
fn a_snapshot_keeps_its_place_in_a_pipe() {
    let at = |tick| json!({ "op": "snapshot", "tick": tick });
    let init = json!({ "op": "init", "preset": "lesson" });
    let lines = [at(0), init, admit("a", "t"), at(3), at(2), admit("b", "t"), at(3)];
    let ran = Sandbox::empty().feed("pipe", lines.map(|line| format!("{line}\n")).concat());
    ran.expect(2, "2 of 7 commands failed, the first on line 1");
    assert_eq!(ran.statuses(), ["error", "created", "accepted", "ok", "error", "accepted", "ok"]);
    assert_eq!([3, 6].map(|at| ran.replies()[at]["intents"].clone()), [1, 2]);
}

#[test]
fn an_export_beside_a_writer_is_whole_and_stands_alone() {
    let (sandbox, stop) = (Sandbox::with(QUICK), AtomicBool::new(false));
    let mut writer = Queue::open(&sandbox.db).unwrap();
    // This task is only in the WAL so far, which a plain copy would miss.
    assert_eq!(writer.apply(&request(admit("first", "t"))).status(), "accepted");
    let exported = thread::scope(|scope| {
        scope.spawn(|| {
            for id in (0..).take_while(|_| !stop.load(SeqCst)) {
                let _ = writer.apply(&request(admit(&id.to_string(), "t")));
            }
        });
        let exported = sandbox.run("export copy.sqlite");
        stop.store(true, SeqCst);
        exported
    });
    exported.expect(0, "exported");
    let elsewhere = Sandbox::empty();
    fs::rename(sandbox.folder.path().join("copy.sqlite"), &elsewhere.db).unwrap();
    drop(writer);
    assert_eq!(sandbox.files(), 1);
    assert_eq!(Queue::open(&elsewhere.db).unwrap().audit(), Ok(Audit::Ok));
    elsewhere.run("claim").expect(0, "claimed: first");
    assert_eq!(number(&elsewhere, "SELECT journal_mode = 'wal' FROM pragma_journal_mode"), 1);
}

#[test]
fn export_overwrites_nothing() {
    let sandbox = Sandbox::lesson();
    let path = |name| sandbox.folder.path().join(name);
    fs::write(path("notes"), "mine").unwrap();
    fs::write(path("old-wal"), "").unwrap();
    sandbox.session(
        "
        export notes       => 2 notes exists
        export q.sqlite    => 2 q.sqlite exists
        export old         => 2 old-wal exists
        export absent/copy => 2 the folder of absent/copy does not exist",
    );
    assert_eq!((fs::read_to_string(path("notes")).unwrap().as_str(), sandbox.files()), ("mine", 3));
}
