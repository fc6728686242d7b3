//! The presets, and settings that stay as they were created.

use serde_json::json;

use crate::table::{after_init, apply_checked, table};
use crate::test;

#[test]
fn the_presets_are_as_documented() {
    let created = |init| apply_checked(&mut table(""), init)["settings"].take();
    assert_eq!(
        created(r#"{"op": "init", "preset": "lesson"}"#),
        json!({
            "limits": {
                "global_slots": 4, "global_bytes": 256,
                "tenant_slots": 2, "tenant_bytes": 128, "max_payload": 96,
            },
            "clock": "logical", "durability": "full", "order": "fifo", "lease": 5, "seed": 0,
            "breaker": { "threshold": 5, "cooldown": null },
            "policy": { "backoff_base": 1, "backoff_cap": 8, "jitter": false },
        })
    );
    assert_eq!(
        created(r#"{"op": "init", "seed": 7}"#),
        json!({
            "limits": {
                "global_slots": 100_000, "global_bytes": 256 << 20,
                "tenant_slots": 10_000, "tenant_bytes": 64 << 20, "max_payload": 256 << 10,
            },
            "clock": "wall", "durability": "full", "order": "fifo", "lease": 30_000, "seed": 7,
            "breaker": { "threshold": 5, "cooldown": null },
            "policy": {
                "max_attempts": 5, "timeout": 3_600_000,
                "backoff_base": 1_000, "backoff_cap": 60_000, "jitter": true,
            },
        })
    );
}

#[test]
fn nothing_works_before_a_good_init() {
    table(
        "
        claim                      => error code=no_queue
        snapshot                   => error code=no_queue
        init limits.global_slots=0 => error code=invalid_input
        init @3                    => error code=invalid_input
        audit                      => error code=no_queue
        init preset=lesson @3      => created
        claim                      => empty now=3
        ",
    );
}

#[test]
fn settings_are_fixed() {
    after_init(
        "lease=9",
        "
        admit id=a tenant=t payload=abc    => accepted
        init lease=9                       => exists settings.lease=9
        init                               => error code=settings_differ
        init lease=9 preset=lesson         => error code=settings_differ
        init lease=9 limits.tenant_slots=3 => error code=settings_differ
        init lease=9 policy.delay=1        => error code=settings_differ
        init lease=9 durability=process    => error code=settings_differ
        claim                              => claimed lease=9
        ",
    );
}
