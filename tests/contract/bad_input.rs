//! Bad input names its cause and changes nothing.

use crate::table::{apply_checked, lesson, to_json};
use crate::test;

/// Tries each command on a queue where a good one would have changed something.
fn assert_refused(cases: impl IntoIterator<Item = (String, &'static str)>) {
    let mut queue = lesson(
        "
        admit id=held tenant=t payload=x    => accepted
        claim                               => claimed
        admit id=waiting tenant=u payload=x => accepted
        ",
    );
    for (json, cause) in cases {
        let reply = apply_checked(&mut queue, &json);
        assert_eq!(reply["code"], "invalid_input", "{json:.200}\n{reply}");
        let message = reply["message"].as_str().unwrap();
        assert!(message.contains(cause) && message.len() < 600, "{json:.200}\n{message}");
    }
}

fn assert_rows_refused(rows: &'static str) {
    let cases = rows.lines().filter_map(|row| row.split_once("=>"));
    assert_refused(cases.map(|(command, cause)| (to_json(command).to_string(), cause.trim())));
}

#[test]
fn a_bad_line() {
    assert_refused([
        (String::new(), "not valid JSON"),
        (r#"{"op": "claim""#.into(), "not valid JSON"),
        (r#"{"op": "claim"} {"op": "claim"}"#.into(), "trailing characters"),
        (r#"{"op": "cancel_unstarted", "id": "\ud800"}"#.into(), "not valid JSON"),
        ("[".repeat(100_000), "recursion limit"),
        (r#"["claim"]"#.into(), "a command is a JSON object"),
        ("null".into(), "a command is a JSON object"),
        ("{}".into(), "missing field `op`"),
        (r#"{"op": 1}"#.into(), "op must be text"),
        (format!(r#"{{"op": "{}"}}"#, "x".repeat(9_000)), "unknown op"),
    ]);
}

#[test]
fn a_bad_field() {
    assert_rows_refused(
        r#"
        clam                                          => unknown op `clam`, expected one of init
        claim leas=3                                  => unknown field `leas`
        snapshot id=held                              => unknown field `id`
        init limit=3                                  => unknown field `limit`
        init limits.slots=3                           => unknown field `slots`
        admit id=a tenant=t payload=x policy.tries=3  => unknown field `tries`
        admit id=a payload=x                          => missing field `tenant`
        resolve id=held                               => missing field `generation`
        admit id=1 tenant=t payload=x                 => id: invalid type
        admit id=a tenant=null payload=x              => tenant: invalid type
        admit id=a tenant=t payload={"price":1.5}     => payload must be text
        admit id={"n":1} tenant=t payload=x           => id: invalid type
        admit id=a tenant=t payload=x policy=[1]      => policy must not be a list
        admit id=a tenant=t payload=x policy=3        => policy: invalid type
        admit id=a tenant=t payload=x policy.jitter=1 => jitter: invalid type
        resolve id=held generation=1 quarantine=yes   => quarantine: invalid type
        init preset=huge                              => preset: unknown value `huge`
        "#,
    );
}

#[test]
fn a_bad_name_or_text() {
    assert_rows_refused(
        r#"
        admit id="" tenant=t payload=x           => id must be 1 to 255 bytes long, not 0
        admit id=界*86 tenant=t payload=x         => id must be 1 to 255 bytes long, not 258
        admit id=a tenant="" payload=x           => tenant must be 1 to 255
        admit id=a tenant=x*256 payload=x        => tenant must be 1 to 255
        admit id="a\n" tenant=t payload=x        => id must not contain control characters
        admit id=a tenant="\u0085" payload=x     => tenant must not contain control characters
        admit id=a tenant=t payload=""           => payload must not be empty
        cancel_unstarted id="waiting\u0000"      => id must not contain control characters
        resolve id="" generation=1               => id must be 1 to 255
        redrive id=x*256 generation=1            => id must be 1 to 255
        resolve id=held generation=1 result=x*97 => result is 97 bytes long
        "#,
    );
}

#[test]
fn a_bad_number() {
    assert_rows_refused(
        r#"
        claim @-1                                           => tick must be a whole number
        claim @soon                                         => tick must be a whole number
        claim @9007199254740992                             => tick must be a whole number
        claim lease=0                                       => lease must be a whole number from 1
        claim lease=1.5                                     => lease must be a whole number
        claim lease=30s                                     => lease: invalid type
        claim timeout=0                                     => timeout must be a whole number from 1
        resolve id=held generation="1"                      => generation: invalid type
        resolve id=held generation=true                     => generation: invalid type
        resolve id=held generation=1e30                     => generation must be a whole number
        admit id=a tenant=t payload=x policy.delay=-1       => delay must be a whole number
        admit id=a tenant=t payload=x policy.deadline=0     => deadline must be a whole number from 1
        admit id=a tenant=t payload=x policy.max_attempts=0 => max_attempts must be a whole number
        init limits.tenant_bytes=0                          => tenant_bytes must be a whole number
        init limits.max_payload=16777217                    => max_payload must be from 1 to 16777216
        "#,
    );
}
