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

#[test]
fn a_bad_report_or_request_from_a_worker() {
    assert_rows_refused(
        r#"
        fail id=held generation=1                              => missing field `class`
        fail id=held generation=1 class=fatal                  => class: unknown value `fatal`
        fail id=held generation=1 class=unknown retry_after=-1 => retry_after must be a whole number
        fail id=held generation=1 class=unknown error=x*97     => error is 97 bytes long
        defer id=held generation=1 after=0.5                   => after must be a whole number
        heartbeat id=held generation=1 lease=9                 => unknown field `lease`
        checkpoint id=held generation=1 step="" value=v        => step must be 1 to 255
        checkpoint id=held generation=1 step=s value.n=1       => value must be text
        reserve id=held generation=1 call="" cost={}           => call must be 1 to 255
        reserve id=held generation=1 call=c cost={} service="" => service must be 1 to 255
        reserve id=held generation=1 call=c cost=3             => cost: invalid type
        reserve id=held generation=1 call=c cost.usd=0.02      => usd must be a whole number
        reserve id=held generation=1 call=c cost={"":1}        => an account in cost must be 1 to 255
        dispatch id=held generation=1 call="\t"                => call must not contain control
        release id="" generation=1 call=c                      => id must be 1 to 255
        settle id=held generation=1 call=c cost={} outcome=ok  => outcome: unknown value `ok`
        "#,
    );
    let accounts: String = (0..65).map(|number| format!(" cost.n{number}=1")).collect();
    let reserve = to_json(&format!("reserve id=held generation=1 call=c{accounts}"));
    assert_refused([(reserve.to_string(), "cost can name 64 accounts, not 65")]);
}

#[test]
fn a_bad_request_from_an_operator() {
    assert_rows_refused(
        r#"
        fund account="" limit=1                                 => account must be 1 to 255
        fund account=usd limit=9007199254740992                 => limit must be a whole number
        balance account=x*256                                   => account must be 1 to 255
        cancel id=""                                            => id must be 1 to 255
        inspect id=""                                           => id must be 1 to 255
        reconcile id=held generation=1 outcome=unknown          => outcome: unknown value
        reconcile id=held generation=1 outcome=done result=x*97 => result is 97 bytes long
        redrive_all reason=any                                  => reason: unknown value `any`
        list state=running                                      => state: unknown value `running`
        list limit=0                                            => limit must be from 1 to 1000
        calls limit=1001                                        => limit must be from 1 to 1000
        init breaker.threshold=0                                => threshold must be a whole number from 1
        init breaker.failures=3                                 => unknown field `failures`
        "#,
    );
}
