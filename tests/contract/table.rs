//! Tests as tables: a command on the left, what its reply must contain on the right.
//!
//! ```text
//! admit id=a tenant=t payload=x*96 policy.delay=2 @5  => accepted bytes=96
//! system_clock 1000
//! ```
//!
//! `@5` is the tick, `x*96` repeats text, a dot reaches inside an object or a list, and a value
//! that is not JSON is text. After every row the queue must pass its audit, and an error must
//! have changed nothing.

use serde_json::{Value, json};
use spillgate::Queue;
use spillgate::command::{Reply, Request};
use spillgate::read::Audit;

pub fn lesson(rows: &str) -> Queue {
    after_init("preset=lesson", rows)
}

pub fn after_init(settings: &str, rows: &str) -> Queue {
    table(&format!("init {settings} => created\n{rows}"))
}

pub fn table(rows: &str) -> Queue {
    let mut queue = Queue::in_memory();
    queue.set_system_clock(|| 0);
    run(&mut queue, rows);
    queue
}

pub fn run(queue: &mut Queue, rows: &str) {
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        if let Some(millis) = row.strip_prefix("system_clock ") {
            let millis = millis.parse().unwrap();
            queue.set_system_clock(move || millis);
            continue;
        }
        let (command, expected) = row.split_once("=>").expect(row);
        let reply = apply_checked(queue, &to_json(command).to_string());
        let mut expected = expected.split_whitespace();
        assert_eq!(reply["status"], expected.next().unwrap(), "{row}\n{reply}");
        for (pointer, value) in expected.map(field) {
            assert_eq!(reply.pointer(&pointer), Some(&value), "{row}\n{reply}");
        }
    }
}

pub fn apply_checked(queue: &mut Queue, json: &str) -> Value {
    let observe = |queue: &mut Queue| (queue.snapshot(), queue.now());
    let before = observe(queue);
    let reply = match json.parse::<Request>() {
        Ok(request) => {
            let reply = queue.apply(&request);
            let read_back = Reply::from_json(&request.command, &reply.to_json());
            assert_eq!(read_back.unwrap(), reply, "{json}");
            reply
        }
        Err(error) => error.into(),
    };
    assert_eq!(reply.to_json()["status"], reply.status(), "{json}");
    match reply {
        Reply::Error(_) => assert_eq!(observe(queue), before, "{json} changed something"),
        _ => assert_eq!(queue.audit(), Ok(Audit::Ok), "after {json}"),
    }
    reply.to_json()
}

pub fn to_json(command: &str) -> Value {
    let mut words = command.split_whitespace();
    let mut json = json!({ "op": words.next() });
    for word in words {
        let word = word.strip_prefix('@').map_or(word.into(), |tick| format!("tick={tick}"));
        let (pointer, value) = field(&word);
        *pointer.split('/').skip(1).fold(&mut json, |parent, key| &mut parent[key]) = value;
    }
    json
}

fn field(word: &str) -> (String, Value) {
    let (path, value) = word.split_once('=').expect(word);
    let value = match value.split_once('*') {
        Some((text, times)) => text.repeat(times.parse().unwrap()).into(),
        None => serde_json::from_str(value).unwrap_or_else(|_| value.into()),
    };
    (format!("/{}", path.replace('.', "/")), value)
}

/// Rows that leave task `a` held at generation 1 until tick 5, and 10 in the account `usd`.
const HELD: &str = "
    fund account=usd limit=10     => funded
    admit id=a tenant=t payload=x => accepted
    claim                         => claimed
";

/// Runs `rows` after [`HELD`], on a lesson queue with these further settings.
pub fn holding(settings: &str, rows: &str) -> Queue {
    after_init(&format!("preset=lesson {settings}"), &format!("{HELD}{rows}"))
}

/// Applies a command without the audit, for tests with thousands of them.
pub fn apply(queue: &mut Queue, command: &str) -> Value {
    queue.apply(&Request::from_json(to_json(command)).unwrap()).to_json()
}
