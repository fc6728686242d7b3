//! Tests `admit --file`: how it reads files, what repeating it does, and that it is all or nothing.

use std::thread;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

const COLUMNS: &str = "--format csv --id-column id --payload-column prompt";

fn admit(sandbox: &Sandbox, flags: &str, file: impl AsRef<[u8]>) -> Ran {
    sandbox.feed(format!("admit --file - {flags}").trim(), file)
}

fn column(sandbox: &Sandbox, field: &str) -> Vec<String> {
    let tasks = sandbox.run("list --jsonl").replies();
    tasks.iter().map(|task| task[field].as_str().unwrap().into()).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn repeating_it_after_an_edit_adds_only_what_is_new() {
    let sandbox = Sandbox::with("init");
    admit(&sandbox, "", "one\ntwo\nthree\n").expect(0, "3 new tasks, from 3 rows");
    let ids = column(&sandbox, "id");
    // This is the start of `printf 'default\none' | sha256sum`. Existing queues rely on it.
    assert_eq!(ids[0], "row-bd08a47ce14330eb");
    sandbox.run("claim").expect(0, "claimed");
    sandbox.run(&format!("resolve --id {} --generation 1", ids[0])).expect(0, "done");

    let edited = "\u{feff}zero\r\n\r\n  three \r\none\r\nTWO\r\nzero";
    let reply = json!({
        "status": "admitted", "rows": 5, "accepted": 2, "replayed": { "queued": 1, "done": 1 },
        "duplicates": { "count": 1, "first": [{ "line": 6, "repeats": 1 }] },
        "not_in_file": { "count": 1, "first": [ids[1]] },
    });
    assert_eq!(admit(&sandbox, "--json", edited).replies(), [reply]);
    assert_eq!(column(&sandbox, "payload"), ["one", "two", "three", "zero", "TWO"]);
    admit(&sandbox, "", edited)
        .expect(0, "0 new tasks")
        .expect(0, "line 6 repeats line 1")
        .expect(0, &format!("spillgate cancel q.sqlite --id {}", ids[1]));
    admit(&sandbox, "--tenant other", "one").expect(0, "1 new task");
}

#[test]
fn a_changed_row_with_a_known_id_refuses_the_file() {
    let sandbox = Sandbox::with("init");
    admit(&sandbox, COLUMNS, "id,prompt\na,same\nb,same\n").expect(0, "2 new tasks");
    admit(&sandbox, COLUMNS, "id,prompt\nc,new\na,same\nb,changed\n")
        .expect(3, "line 4: the id `b` was accepted with another payload");
    admit(&sandbox, &format!("{COLUMNS} --idempotent"), "id,prompt\na,same\n")
        .expect(3, "another policy");
    assert_eq!(column(&sandbox, "id"), ["a", "b"]);
}

#[test]
fn csv_is_the_same_however_a_spreadsheet_saved_it() {
    let clean = "id,prompt\n007,\"Café, \"\"hot\"\"\"\nb,\"one; two\nthree\"\n";
    let semicolons = "id;prompt\n007;\"Café, \"\"hot\"\"\"\nb;\"one; two\nthree\"\n";
    let tabs = "Prompt\t ID \r\n\"Café, \"\"hot\"\"\"\t007\r\n\"one; two\r\nthree\"\tb";
    let files = [
        clean.into(),
        semicolons.into(),
        utf16(tabs),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}\u{feff}{clean}").into(),
        clean.replace('\n', "\r").into(),
        clean.replace("\nb,", "\n,\n\nb,").into(),
        format!("sep=;\n{semicolons}").into(),
        format!("Prompts for March;\n;\n{semicolons};\n").into(),
        "id,prompt,,\n007,\"Café, \"\"hot\"\"\",,\nb,\"one; two\nthree\"\n".into(),
    ];
    let by_columns = ["Café, \"hot\"", "one; two\nthree"];
    let whole =
        [r#"{"id":"007","prompt":"Café, \"hot\""}"#, r#"{"id":"b","prompt":"one; two\nthree"}"#];
    for (flags, payloads) in [(COLUMNS, by_columns), ("--format csv", whole)] {
        let sandbox = Sandbox::with("init");
        admit(&sandbox, flags, clean).expect(0, "2 new tasks");
        assert_eq!(column(&sandbox, "payload"), payloads);
        for file in &files {
            admit(&sandbox, flags, file).expect(0, "0 new tasks, from 2 rows");
        }
    }
}

#[test]
fn named_columns_find_their_header_and_one_column_has_no_delimiter() {
    let sandbox = Sandbox::with("init");
    admit(&sandbox, COLUMNS, "Report, March\nBy Ada\n\n;ID;Prompt\n0;a;one\n")
        .expect(0, "header on line 4");
    sandbox.write("one.CSV", b"Prompt\ncaf\xe9, hot; black\n\"a, b\"\n");
    sandbox
        .run("admit --file one.CSV --payload-column prompt --encoding windows-1252")
        .expect(0, "2 new tasks");
    admit(&sandbox, "--format csv --delimiter semicolon", "a,b;c\n1,2;3").expect(0, "1 new task");
    assert_eq!(
        column(&sandbox, "payload"),
        ["one", "café, hot; black", "a, b", r#"{"a,b":"1,2","c":"3"}"#]
    );
}

#[test]
fn json_lines_keep_their_numbers_and_ignore_their_spelling() {
    let sandbox = Sandbox::with("init");
    sandbox.write("a.jsonl", r#"{"text": "\u00e9", "n": 123456789012345678901234567890}"#);
    sandbox.write("b.ndjson", r#"{"n":123456789012345678901234567890,"text":"é"}"#);
    sandbox.session(
        "
        admit --file a.jsonl                                      => 0 1 new task
        admit --file b.ndjson                                     => 0 0 new tasks
        admit --file a.jsonl --id-column n --payload-column text  => 0 1 new task
        ",
    );
    assert_eq!(
        column(&sandbox, "payload"),
        [r#"{"n":123456789012345678901234567890,"text":"é"}"#, "é"]
    );
    assert_eq!(column(&sandbox, "id")[1], "123456789012345678901234567890");
}

#[test]
fn a_bad_file_names_its_line_and_admits_nothing() {
    let sandbox = Sandbox::with("init");
    let (csv, jsonl) = ("--format csv", "--format jsonl --id-column id");
    let (too_many, too_wide) = ("x\n".repeat(250_001), ",".repeat(1_000_001));
    for (flags, file, cause) in [
        ("", &b"good\ncaf\xe9\n"[..], "line 2: it is not UTF-8"),
        ("", b"PK\x03\x04\0\0", "Save a workbook as"),
        ("", too_many.as_bytes(), "line 250001: a file may have 250000 rows"),
        ("--id-column id", b"id\n", "add --format csv"),
        ("--delimiter tab", b"id\n", "add --format csv"),
        ("--encoding runes", b"", "expected an encoding"),
        ("--id a", b"x", "cannot be used with"),
        (COLUMNS, b"id,prompt\na,\"x\ny\"\n\n\nb,\n", "line 6: the payload is empty"),
        (COLUMNS, b"id,prompt\n,x\n", "line 2: the id is empty"),
        (COLUMNS, b"id,prompt\n\"a\nb\",x\n", "line 2: the id must not contain control"),
        (COLUMNS, b"id,prompt\na,x\na,y\n", "line 3: the id `a` is also on line 2"),
        (COLUMNS, b"id,prompt\na,\"open\nb,y\n", "line 2: a cell begins with a quotation"),
        (COLUMNS, b"id,prompt\na,\"Hi\" she said\n", "line 2: a cell begins with a quotation"),
        (COLUMNS, b"id,prompt\na,Hello, Ada\n", "line 2: `Ada` is in column 3"),
        (COLUMNS, b"id,prompt\na,x\nID,Prompt\n", "line 3: it repeats the header"),
        (COLUMNS, b"id,prompt,Prompt\n", "exactly one column named `prompt`"),
        (COLUMNS, b"id,question\na,x\n", "line 1: `id,question` is not a header with"),
        (csv, too_wide.as_bytes(), "line 1: it has over 1000000 commas"),
        (csv, b"", "needs a header"),
        (csv, b"a,A\n1,2\n", "exactly one column named `a`"),
        (csv, b",a,b\n0,1,2\n", "line 2: `0` is in column 1"),
        (csv, b"1,first\n2,second\n", "line 1: `1` is a number"),
        (csv, b"Title\nid,prompt\na,x\n", "line 1: `Title` is not a header"),
        (csv, b"Report, March;\nid;prompt\na;x\n", "may be line 1 (report, march;) or line 2"),
        (csv, b"a,b;c\n1,2;3\n", "add --delimiter"),
        (jsonl, b"{\"id\": 1}\n\n[1]\n", "line 3: it must be one whole JSON object"),
        (jsonl, b"{\"id\": null}\n", "line 1: the field `id` is missing or null"),
    ] {
        admit(&sandbox, flags, file).expect(2, cause);
    }
    sandbox.run("admit --file gone.txt --json").expect(2, r#""code":"invalid_input""#);
    sandbox.run("admit --id a --tenant t --payload x --format csv").expect(2, "cannot be used");
    assert_eq!(sandbox.snapshot().intents, 0);
}

#[test]
fn a_refusal_gives_the_command_that_makes_exactly_enough_room() {
    let limits =
        "--global-slots 3 --global-bytes 9 --tenant-slots 2 --tenant-bytes 8 --max-payload 4";
    let sandbox = Sandbox::with(&format!("init {limits}"));
    admit(&sandbox, "--tenant other", "abc").expect(0, "1 new task");
    admit(&sandbox, "", "ab").expect(0, "1 new task");
    let file = "ab\nabcdef\nabcd\n";
    let raise =
        "--global-slots 4 --global-bytes 15 --tenant-slots 3 --tenant-bytes 12 --max-payload 6";
    let remedy = format!("spillgate configure q.sqlite {raise}");
    admit(&sandbox, "", file).expect(3, "line 2 has 6 bytes").expect(3, &remedy);
    assert_eq!(admit(&sandbox, "--json", file).replies()[0]["remedy"], Value::from(remedy));
    assert_eq!(sandbox.snapshot().intents, 2);

    sandbox.run(&format!("configure {raise}")).expect(0, "configured");
    admit(&sandbox, "", file).expect(0, "2 new tasks");
    // A queue that is over its limits still recognises what it accepted.
    sandbox.run(&format!("configure {limits}")).expect(0, "configured");
    admit(&sandbox, "", file).expect(0, "Accepted before: 3 queued");
    assert_eq!(sandbox.snapshot().intents, 4);
}

#[test]
fn expired_tasks_make_room() {
    let sandbox = Sandbox::lesson();
    admit(&sandbox, "--deadline 5", "a\nb").expect(0, "2 new tasks");
    admit(&sandbox, "--tick 4", "c\nd").expect(3, "tenant_slots");
    admit(&sandbox, "--tick 5", "c\nd").expect(0, "2 new tasks");
    assert_eq!(column(&sandbox, "state"), ["expired", "expired", "queued", "queued"]);
}

#[test]
fn a_crash_leaves_all_rows_or_none() {
    let sandbox = Sandbox::with("init");
    for (point, tasks) in
        [("between_intent_task", 0), ("before_admit_commit", 0), ("after_admit_commit", 3)]
    {
        assert_eq!(admit(&sandbox, &format!("--crash-at {point}"), "a\nb\nc").code, Some(73));
        assert_eq!(sandbox.snapshot().intents, tasks);
    }
}

#[test]
fn of_files_that_race_for_the_same_room_one_gets_in_whole() {
    let sandbox = &Sandbox::with("init --tenant-slots 1500");
    let mut codes = thread::scope(|threads| {
        let racers = ["a", "b", "c"].map(|name| {
            let file: String = (0..1000).map(|row| format!("{name}{row}\n")).collect();
            threads.spawn(move || admit(sandbox, "", file).code.unwrap())
        });
        racers.map(|racer| racer.join().unwrap())
    });
    codes.sort_unstable();
    assert_eq!((codes, sandbox.snapshot().intents), ([0, 3, 3], 1000));
}
