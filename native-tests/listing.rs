//! Tests that `list` and `calls` print every row once, and say when a list is incomplete.

use serde_json::json;

use crate::support::{Ran, Sandbox, admit, lines};

/// Creates more than a page of tasks, with ids from `0`. The odd ones belong to tenant `odd`.
fn many_tasks() -> Sandbox {
    let sandbox = Sandbox::with("init");
    let task = |id: usize| admit(&id.to_string(), ["even", "odd"][id % 2]);
    sandbox.feed("pipe", lines((0..1100).map(task))).expect(0, "accepted");
    sandbox
}

fn ids(ran: &Ran) -> Vec<usize> {
    ran.replies().iter().map(|task| task["id"].as_str().unwrap().parse().unwrap()).collect()
}

#[test]
fn a_whole_list_has_every_row_once_and_no_note() {
    let sandbox = many_tasks();
    let odd = sandbox.run("list --jsonl --tenant odd --state QUEUED");
    assert_eq!((ids(&odd), &*odd.err), ((1..1100).step_by(2).collect(), ""));
    for flag in ["--all", "--limit 1100", "--limit 5000"] {
        let table = sandbox.run(&format!("list {flag}"));
        assert_eq!((table.out.lines().count(), &*table.err), (1101, ""), "{flag}");
    }
    assert_eq!(sandbox.run("list --state done").expect(0, "no task matches").out, "");
}

#[test]
fn a_short_list_says_where_to_go_on() {
    let sandbox = many_tasks();
    let table = sandbox.run("list");
    assert_eq!(table.expect(0, "more follow these 100 tasks").out.lines().count(), 101);
    let first = sandbox.run("list --jsonl --limit 1099");
    assert_eq!(ids(first.expect(0, "--after 1099")), Vec::from_iter(0..1099));
    assert_eq!(ids(&sandbox.run("list --jsonl --after 1099")), [1099]);
    assert_eq!(sandbox.run("list --json --after 5 --limit 2").replies()[0]["next"], 7);
    sandbox.run("list --json --all").expect(2, "cannot be used with");
}

#[test]
fn a_list_that_breaks_off_is_a_failure() {
    let sandbox = many_tasks();
    let damage =
        "PRAGMA ignore_check_constraints = ON; UPDATE tasks SET state = 'odd' WHERE seq = 1050";
    sandbox.sql().execute_batch(damage).unwrap();
    sandbox.run("list --jsonl").expect(1, "the list broke off after");
}

#[test]
fn a_table_cuts_a_long_result_and_json_lines_keep_it() {
    let (sandbox, result) = (Sandbox::lesson(), format!("a\n\x1b[2J{}", "z".repeat(80)));
    let resolve = json!({ "op": "resolve", "id": "a", "generation": 1, "result": result });
    sandbox.feed("pipe", format!("{}\n{}\n{resolve}", admit("a", "t"), json!({ "op": "claim" })));
    sandbox.run("list").expect(0, r"a\n\u{1b}[2Jzz").expect(0, "z…\n");
    assert_eq!(sandbox.run("list --jsonl").replies()[0]["result"], result);
}

#[cfg(unix)]
#[test]
fn the_line_that_settles_a_call_works_in_a_shell_whatever_the_names() {
    let (sandbox, id, call) = (Sandbox::lesson(), "-it's $HOME `id`", "a \"b\"; c");
    let cost = json!({ "-a b=c": 4, "x": 0 });
    let commands = [
        json!({ "op": "fund", "account": "-a b=c", "limit": 10 }),
        json!({ "op": "fund", "account": "x", "limit": 10 }),
        admit(id, "t"),
        json!({ "op": "claim" }),
        json!({ "op": "reserve", "id": id, "generation": 1, "call": call, "cost": cost }),
        json!({ "op": "dispatch", "id": id, "generation": 1, "call": call }),
    ];
    sandbox.feed("pipe", lines(commands)).expect(0, "dispatched");

    let listed = sandbox.run("calls --unsettled").out;
    let line = listed.lines().find(|line| line.contains("spillgate settle")).unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", line]).current_dir(&sandbox.folder);
    shell.env("PATH", crate::support::program().parent().unwrap());
    Ran::from(shell.output().unwrap()).expect(0, "settled");
    sandbox.run("calls --unsettled").expect(0, "no call matches");
    assert_eq!(sandbox.run("calls --jsonl").replies()[0]["spent"], cost);
}

#[test]
fn a_huge_cell_widens_only_its_own_row() {
    let sandbox = Sandbox::lesson();
    let mut commands = vec![admit("dear", "t"), admit("free", "t"), json!({ "op": "claim" })];
    for call in 0..300 {
        let account = format!("{call:0255}");
        let step = |op| json!({ "op": op, "id": "dear", "generation": 1, "call": account });
        let [mut reserve, dispatch, mut settle] = ["reserve", "dispatch", "settle"].map(step);
        reserve["cost"] = json!({ &account: 1 });
        (settle["cost"], settle["outcome"]) = (json!({}), json!("succeeded"));
        let fund = json!({ "op": "fund", "account": account, "limit": 1 });
        commands.extend([fund, reserve, dispatch, settle]);
    }
    sandbox.feed("pipe", lines(commands)).expect(0, "settled");
    let listed = sandbox.run("list");
    assert!(listed.expect(0, "free").out.lines().next_back().unwrap().len() < 1000);
}

/// Admits each text as a payload, and finishes its task with the same text as the result.
fn echoed(texts: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with("init");
    let commands = texts.iter().enumerate().flat_map(|(number, text)| {
        let id = format!("task-{number}");
        [
            json!({ "op": "admit", "id": id, "tenant": "t", "payload": text }),
            json!({ "op": "claim" }),
            json!({ "op": "resolve", "id": id, "generation": 1, "result": text }),
        ]
    });
    sandbox.feed("pipe", lines(commands)).expect(0, "done");
    sandbox
}

fn cells(ran: &Ran) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(ran.out.as_bytes()).into_records().map(Result::unwrap).collect()
}

#[test]
fn text_stays_text_in_csv() {
    let formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", " \n=A1", "\0=A1", "\tx", "\rx", "＝A1"];
    let values = ["42", "007", "1e5", "$1,000", "5%", "(3)", "TRUE", "#N/A", "'tis"];
    let dates = ["1/2", "2027-01-04T10:00Z", "MARCH1", "Sept 2", "3 pm", "1月2日"];
    let plain = ["naïve 日本語", "a,\"b\"\r\nc", "line-1", "May", "# Title", "3 apples", "a=b"];
    let guarded = [&formulas[..], &values, &dates].concat();
    let sandbox = echoed(&[&guarded[..], &plain].concat());
    let expected = guarded.iter().map(|text| format!("'{text}")).chain(plain.map(String::from));
    let expected: Vec<_> = expected.collect();
    let rows = cells(&sandbox.run("list --csv"));
    for column in [1, 2] {
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[column])), expected);
    }
    let whole = sandbox.run("list --jsonl").replies();
    assert_eq!((&whole[0]["payload"], &whole[0]["result"]), (&json!("=1+1"), &json!("=1+1")));
}

#[test]
fn csv_has_a_byte_order_mark_a_header_and_a_column_for_each_account() {
    let sandbox = Sandbox::with("init");
    sandbox.session(
        "
        fund --account cents --limit 9                                              => 0 funded
        admit --id =a --tenant @t --payload hi                                      => 0 accepted
        claim                                                                       => 0 claimed
        reserve --id =a --generation 1 --call c --cost cents=5                      => 0 reserved
        dispatch --id =a --generation 1 --call c                                    => 0 dispatched
        settle --id =a --generation 1 --call c --cost cents=3 --outcome failed      => 0 settled
        fail --id =a --generation 1 --class permanent --error +no                   => 0 failed
        list --csv --jsonl                                                          => 2 cannot be used
        list --delimiter tab                                                        => 2 --csv
        ",
    );
    let header = r#""id";"payload";"result";"state";"reason";"error";"tenant";"generation";"attempts";"cost_cents""#;
    let row = r#""'=a";"hi";"";"failed";"";"'+no";"'@t";1;1;3"#;
    let list = |flags| sandbox.run(&format!("list --csv --delimiter ; {flags}")).out;
    assert_eq!(list("--all"), format!("\u{feff}{header}\r\n{row}\r\n"));
    assert_eq!(list("--state done"), format!("\u{feff}{header}\r\n"));
}

#[test]
fn long_lists_and_long_payloads_have_every_row_once() {
    let ids = cells(&many_tasks().run("list --csv")).into_iter().map(|row| row[0].to_owned());
    assert!(ids.eq((0..1100).map(|id| format!("'{id}"))));

    let sandbox = Sandbox::with("init");
    let payloads: Vec<_> = ('a'..='t').map(|letter| letter.to_string().repeat(250_000)).collect();
    sandbox.feed("admit --file -", payloads.join("\n")).expect(0, "20 new tasks");
    let listed = sandbox.run("list --jsonl").replies();
    assert!(listed.iter().map(|task| task["payload"].as_str().unwrap()).eq(&payloads));
    sandbox.run("list --csv --limit 1").expect(0, "which Excel cannot hold");
}
