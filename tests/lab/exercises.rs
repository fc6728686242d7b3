//! Tests the judge's rulings on right and wrong answers to the exercises.

use spillgate::lab::content::{Exercise, Form, design_named};
use spillgate::lab::frames::Playback;
use spillgate::lab::host::Simulator;
use spillgate::lab::judge::Ruling::{self, Blocking, Right, Unsafe};
use spillgate::lab::judge::{Judge, Judgement};
use spillgate::lab::play::Player;
use spillgate::lab::script::Script;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn judge(exercise: &str, answer: &str) -> spillgate::Result<Judgement> {
    Ok(Judge::new(&Exercise::named(exercise)?, answer)?.advance(usize::MAX)?.clone())
}

/// Asserts that each answer gets `ruling`, and plays each finding as the page would.
#[track_caller]
fn rules(exercise: &str, ruling: Ruling, answers: &[&str]) {
    for answer in answers {
        let judgement = judge(exercise, answer).unwrap();
        assert_eq!(judgement.ruling, Some(ruling), "{exercise}: {answer}\n{judgement:#?}");
        assert!(ruling == Right || !judgement.findings.is_empty());
        for finding in &judgement.findings {
            let script: Script = finding.script.parse().unwrap();
            let steps = script.steps.len();
            let playback =
                Playback::new(script, design_named(&judgement.design).unwrap()).expect(answer);
            playback.frame(steps).expect(answer);
        }
    }
}

#[test]
fn each_reference_answer_is_right_and_no_draft_is() {
    for Exercise { name, answer, draft, script, form, .. } in Exercise::all().unwrap() {
        rules(&name, Right, &[&answer]);
        rules(&name, if name == "fair_share" { Blocking } else { Unsafe }, &[&draft]);
        crate::play(&script);
        if let Form::Guard(_) = form {
            let mut trivial = ["0", "1"].map(|guard| judge(&name, guard).unwrap().ruling.unwrap());
            trivial.sort();
            // Never refunding breaks an invariant, so a guard that refuses all is unsafe here.
            let strict = if name == "refund" { Unsafe } else { Blocking };
            assert_eq!(trivial, [strict, Unsafe], "{name}");
        }
    }
}

#[test]
fn the_capacity_checks_are_judged_by_what_they_do() {
    let right = [
        "slots >= :max_slots OR :bytes > :max_bytes - bytes",
        "NOT (slots < :max_slots AND bytes + :bytes <= :max_bytes)",
        "(SELECT count(*) FROM tasks WHERE due IS NOT NULL OR reason IS NOT NULL) >= :max_slots OR bytes + :bytes > :max_bytes",
        "AND (slots + 1 > :max_slots OR bytes + :bytes > :max_bytes)",
    ];
    rules("capacity", Right, &right);
    let too_lax = [
        "slots >= :max_slots",
        "(SELECT count(*) FROM tasks WHERE state = 'queued') >= :max_slots OR bytes + :bytes > :max_bytes",
        "slots = :max_slots OR bytes + :bytes > :max_bytes",
        "bytes + :bytes > :max_bytes",
        "slots >= :max_slots OR bytes >= :max_bytes",
        "slots >= :max_slots AND bytes + :bytes > :max_bytes",
        "slots >= 3 OR bytes + :bytes > :max_bytes",
    ];
    rules("capacity", Unsafe, &too_lax);
    let too_strict = [
        "slots + 1 >= :max_slots OR bytes + :bytes > :max_bytes",
        "slots >= :max_slots OR bytes + :bytes >= :max_bytes",
        "slots >= min(2, :max_slots) OR bytes + :bytes > :max_bytes",
    ];
    rules("capacity", Blocking, &too_strict);
    rules(
        "fair_share",
        Right,
        &["(slots >= :max_slots OR bytes + :bytes > :max_bytes) AND tenant = :tenant"],
    );
    rules(
        "fair_share",
        Unsafe,
        &[
            "tenant = :tenant AND slots >= :max_slots",
            "tenant = :tenant AND (slots = :max_slots OR bytes + :bytes > :max_bytes)",
            "tenant = :tenant AND bytes + :bytes > :max_bytes",
        ],
    );
    rules(
        "fair_share",
        Blocking,
        &["tenant = :tenant AND slots >= :max_slots OR bytes + :bytes > :max_bytes"],
    );
}

#[test]
fn the_fence_needs_each_of_its_parts() {
    let parts = [
        "id = :id",
        "generation = :generation",
        "lease > :now",
        "state IN ('inflight', 'cancel_requested')",
    ];
    let with = |place: usize, part: &str| {
        let mut parts = parts;
        parts[place] = part;
        parts.join(" AND ")
    };
    for (place, part, ruling) in [
        (0, "1", Unsafe),
        (1, "1", Unsafe),
        (2, "1", Unsafe),
        (3, "1", Unsafe),
        (1, "generation >= :generation", Unsafe),
        (1, "generation <= :generation", Unsafe),
        (2, "lease >= :now", Unsafe),
        (3, "state != 'done'", Unsafe),
        (3, "state NOT IN ('done', 'queued', 'cancelled')", Unsafe),
        (3, "state NOT IN ('done', 'queued', 'cancelled', 'quarantined')", Unsafe),
        (2, "lease > :now + 1", Blocking),
        (3, "state = 'inflight'", Blocking),
        (2, ":now <= lease - 1", Right),
        (3, "due IS NOT NULL AND state <> 'queued'", Right),
    ] {
        rules("fence", ruling, &[&with(place, part)]);
    }
}

#[test]
fn the_other_guards_are_judged_at_their_edges() {
    rules("lost_work", Right, &["due <> 0 AND due <= :now", "due > 0 AND :now >= due"]);
    rules(
        "lost_work",
        Unsafe,
        &["due <= :now + 1", "state = 'inflight'", "lease <= :now AND due IS NOT NULL"],
    );
    rules(
        "lost_work",
        Blocking,
        &["due <= :now", "due < :now", "due = :now", "state = 'inflight' AND lease <= :now"],
    );
    let but = |state: &str| format!("state IN ('reserved', '{state}')");
    for state in ["dispatched", "released", "succeeded", "failed", "unknown"] {
        rules("refund", Unsafe, &[&but(state)]);
    }
    rules("refund", Right, &["state LIKE 'res%'"]);
    rules("reservation", Right, &[":amount <= budget - spent - reserved"]);
    rules(
        "reservation",
        Unsafe,
        &[
            "reserved + :amount <= budget",
            "spent + reserved < budget",
            "spent + reserved + :amount <= 10",
        ],
    );
    rules(
        "reservation",
        Blocking,
        &[
            "spent + reserved + :amount < budget",
            "spent + reserved + :amount <= budget AND spent != 3",
            "reserved = 0 AND spent + :amount <= budget",
        ],
    );
}

#[test]
fn a_guard_that_fits_only_the_exercises_own_moves_is_not_right() {
    rules("lost_work", Blocking, &["lease <= :now AND due BETWEEN 1 AND :now"]);
    let fence =
        "generation = :generation AND lease > :now AND state IN ('inflight', 'cancel_requested')";
    let taken_over_and_cancelled = "id = :id AND lease > :now AND (state = 'cancel_requested' OR state = 'inflight' AND generation = :generation)";
    rules(
        "fence",
        Unsafe,
        &[
            taken_over_and_cancelled,
            &format!("id LIKE :id AND {fence}"),
            &format!("lower(id) = lower(:id) AND {fence}"),
        ],
    );
    rules("capacity", Unsafe, &["slots >= :max_slots OR bytes + :bytes > 9"]);
    rules(
        "fair_share",
        Blocking,
        &["tenant LIKE :tenant AND (slots >= :max_slots OR bytes + :bytes > :max_bytes)"],
    );
}

#[test]
fn a_ruling_names_the_task_or_the_money_that_is_wrong() {
    let detail = |exercise, guard| judge(exercise, guard).unwrap().findings.remove(0).detail;
    let late = detail("lost_work", "due <= :now");
    assert!(late.contains("state of `") && late.contains("`due = 0`"), "{late}");
    let twice = detail("refund", "state != 'dispatched'");
    assert!(
        twice.contains("call `model` of `report`") && twice.contains("should be false"),
        "{twice}"
    );
}

#[test]
fn harm_is_told_with_the_promise_that_it_breaks() {
    let detail = &judge("capacity", "0").unwrap().findings[0].detail;
    assert!(detail.contains("never exceeds a limit”: the queue holds 3 tasks"), "{detail}");
}

#[test]
fn a_guard_may_be_typed_as_people_type() {
    let typed = [
        "\u{feff}WHERE STATE = 'reserved';\r\n",
        "state\u{a0}== ‘reserved’",
        "-- not sent yet\r\nstate = 'reserved' -- so it is free",
    ];
    rules("refund", Right, &typed);
}

#[test]
fn a_guard_that_cannot_run_names_the_cause() {
    let endless =
        "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n)";
    for (guard, cause) in [
        (" ;", "empty"),
        ("account = cents", "single quotes"),
        ("budgte > 0", "no such column: budgte"),
        (":now > 0", "no value `:now` here, only `:amount`"),
        ("amount > 0", "written `:amount`"),
        ("? > 0", "no value `?`"),
        ("spent > > 0", "syntax error"),
        ("1); DELETE FROM accounts WHERE (1", "one condition"),
        ("random() > 0", "random"),
        (endless, "20000 steps"),
        ("length(zeroblob(1e9)) > 0", "small values"),
        (&"1 OR ".repeat(500), "2000 bytes"),
    ] {
        let error = judge("reservation", guard).unwrap_err();
        assert!(error.code.is_bad_input() && error.to_string().contains(cause), "{guard}: {error}");
    }
}

#[test]
fn the_table_passes_any_safe_handling_and_names_what_is_wrong_with_the_rest() {
    let with = |row: &str| {
        let rows = ["throttled: requeue hint", "denied: stop", "timed_out: ask"];
        rows.map(|usual| if usual[..3] == row[..3] { row } else { usual }).join("\n")
    };
    for row in [
        "throttled: loop hint heartbeat",
        "denied: ask",
        "timed_out: requeue key",
        "timed_out: loop key heartbeat",
    ] {
        rules("error_table", Right, &[&with(row)]);
    }
    rules(
        "error_table",
        Right,
        &["\u{feff}Denied: STOP\r\n\r\nTIMED_OUT: ask; throttled: Requeue, hint"],
    );
    for (row, ruling, detail) in [
        ("throttled: requeue", Unsafe, "retries before the 5 ticks"),
        ("throttled: loop hint", Unsafe, "after the cancel"),
        ("throttled: resubmit hint heartbeat", Unsafe, "the deadline was tick 12"),
        ("throttled: stop", Blocking, "never done"),
        ("denied: requeue", Unsafe, "forbidden"),
        ("timed_out: requeue", Unsafe, "pays twice"),
        ("timed_out: loop key", Unsafe, "after the cancel"),
        ("timed_out: stop", Unsafe, "Ada has paid"),
    ] {
        rules("error_table", ruling, &[&with(row)]);
        let findings = judge("error_table", &with(row)).unwrap().findings;
        assert!(findings[0].detail.contains(detail), "{row}: {findings:#?}");
        assert_eq!([findings[1].ruling, findings[2].ruling], [Right; 2], "{row}");
    }
    for (table, cause) in
        [("denied: stop", "one row for `throttled`"), (&with("denied: wait"), "not `wait`")]
    {
        assert!(judge("error_table", table).unwrap_err().to_string().contains(cause));
    }
}

/// The real statements check row counts, and the schema has constraints. A wrong guard must still
/// show its harm, and not end in one of their errors.
#[test]
fn a_guard_that_always_holds_lets_stale_workers_and_double_refunds_through() {
    let play = |exercise: &str, script: &str| {
        let design = design_named(&format!("{exercise}:1")).unwrap();
        let script: Script = script.parse().unwrap();
        let run = Player::run(&script, Simulator::new(design.clone())).unwrap();
        run.events.iter().for_each(|event| assert_eq!(event.surprise, None));
        let playback = Playback::new(script, design).unwrap();
        let frames: Vec<_> = (1..=run.events.len()).map(|at| playback.frame(at).unwrap()).collect();
        assert!(frames.iter().any(|frame| !frame.after.violations.is_empty()), "{exercise}");
    };
    play(
        "fence",
        "shop: admit email Hi
         A: claim
         A: defer 0        -> retry
         A: defer 0        -> retry
         A: fail permanent -> failed
         A: heartbeat      -> extended
         A: fail permanent -> failed
         boss: stats       -> ok
         boss: list        -> ok",
    );
    play(
        "refund",
        "boss: fund cents 9
         shop: admit email Hi
         A: claim
         A: reserve first cost.cents=4
         A: reserve second cost.cents=1
         A: release first   -> released
         shop: cancel email -> cancel_requested
         A: heartbeat       -> cancel_requested
         boss: balance cents -> found",
    );
}
