//! Queue time never goes back, on either clock.

use crate::table::{after_init, lesson};
use crate::test;

#[test]
fn a_refusal_or_a_read_moves_the_logical_clock() {
    lesson(
        "
        claim @3                            => empty now=3
        admit id=a tenant=t payload=x*97 @4 => oversize
        claim                               => empty now=4
        snapshot @6                         => ok
        init preset=lesson @7               => exists
        claim @7                            => empty now=7
        ",
    );
}

#[test]
fn a_backward_tick_is_an_error_and_an_error_moves_nothing() {
    lesson(
        "
        claim @3                         => empty
        admit id=a tenant=t payload=x @2 => error code=backward_tick
        snapshot @2                      => error code=backward_tick
        claim lease=0 @9                 => error code=invalid_input
        claim                            => empty now=3
        ",
    );
}

#[test]
fn times_stop_at_the_largest_integer() {
    lesson(
        "
        admit id=a tenant=t payload=abc => accepted
        claim lease=9007199254740991 @7 => claimed lease=9007199254740991
        claim @9007199254740990         => empty
        ",
    );
}

#[test]
fn the_wall_clock_counts_milliseconds_and_takes_no_tick() {
    after_init(
        "preset=default",
        "
        system_clock 1000
        admit id=a tenant=t payload=abc => accepted
        claim @5                        => error code=invalid_input
        claim                           => claimed lease=31000 timeout_at=3601000
        system_clock 30999
        resolve id=a generation=1       => done
        ",
    );
}

#[test]
fn after_a_step_back_time_goes_on_from_where_it_was() {
    after_init(
        "preset=default",
        "
        system_clock 7200000
        admit id=a tenant=t payload=x policy.deadline=40000 => accepted
        claim                                               => claimed lease=7230000
        system_clock 3600000
        claim                                               => empty now=7200000
        system_clock 3630000
        claim                                               => claimed now=7230000 lease=7240000
        system_clock 3640000
        claim                                               => empty next_due=null
        ",
    );
}

#[test]
fn after_a_step_back_time_goes_on_for_a_handle_that_only_reads() {
    after_init(
        "preset=default",
        "
        system_clock 7200000
        stats => ok now=7200000
        system_clock 3600000
        stats => ok now=7200000
        system_clock 3601000
        stats => ok now=7201000
        ",
    );
}

#[test]
fn a_step_back_revives_no_lease() {
    after_init(
        "preset=default",
        "
        system_clock 7200000
        admit id=a tenant=t payload=abc => accepted
        claim                           => claimed
        system_clock 7230000
        resolve id=a generation=1       => stale
        system_clock 3630000
        resolve id=a generation=1       => stale now=7230000
        ",
    );
}

#[test]
fn a_step_back_lengthens_no_deadline() {
    after_init(
        "preset=default",
        "
        system_clock 7200000
        admit id=a tenant=t payload=x policy.deadline=10000 => accepted
        system_clock 3600000
        admit id=b tenant=t payload=x                       => accepted
        system_clock 3610000
        claim                                               => claimed id=b
        inspect id=a                                        => found state=expired
        ",
    );
}

#[test]
fn a_step_back_does_not_undo_time_that_passed_without_a_write() {
    after_init(
        "preset=default",
        "
        system_clock 7200000
        admit id=a tenant=t payload=x policy.delay=30000 => accepted
        system_clock 7229000
        claim                                            => empty now=7229000
        system_clock 3629000
        claim                                            => empty now=7229000
        system_clock 3630000
        claim                                            => claimed
        ",
    );
}

#[test]
fn a_jump_forward_lapses_leases_by_the_usual_rules() {
    after_init(
        "preset=default",
        "
        admit id=a tenant=t payload=abc => accepted
        claim                           => claimed lease=30000
        system_clock 28800000
        resolve id=a generation=1       => stale
        claim                           => claimed generation=2 lease=28830000
        resolve id=a generation=2       => done
        ",
    );
}

/// Runs `rows` in which `at SECONDS DAYS` sets the system clock, relative to day 100.
fn with_wrong_clock(rows: &str) {
    let convert = |row: &str| match row.trim().split(' ').collect::<Vec<_>>()[..] {
        ["at", seconds, days] => {
            let [seconds, days]: [i64; 2] = [seconds, days].map(|number| number.parse().unwrap());
            format!("system_clock {}", ((100 + days) * 86_400 + seconds) * 1000)
        }
        _ => row.into(),
    };
    after_init("preset=default", &rows.lines().map(convert).collect::<Vec<_>>().join("\n"));
}

const THREE_TASKS: &str = "
    at 0 0
    admit id=done tenant=t payload=x                           => accepted
    claim                                                      => claimed
    resolve id=done generation=1 result=paid                   => done
    admit id=running tenant=t payload=x policy.deadline=60000  => accepted
    claim                                                      => claimed
    admit id=later tenant=t payload=x policy.delay=3600000     => accepted";

#[test]
fn a_step_back_and_its_correction_change_nothing() {
    for while_wrong in ["heartbeat id=running generation=1 => extended", "stats => ok"] {
        with_wrong_clock(&format!(
            "{THREE_TASKS}
            at 1 -30
            {while_wrong}
            at 2 0
            claim                                 => empty now=8640002000
            purge                                 => purged count=0
            resolve id=running generation=1       => done"
        ));
    }
}

#[test]
fn a_jump_forward_and_its_correction_delete_nothing_and_leave_shown_times_right() {
    with_wrong_clock(&format!(
        "{THREE_TASKS}
        at 1 30
        claim            => claimed id=later
        at 2 0
        purge            => purged count=0
        stats            => ok purgeable.tasks=0 now=11232001000 holding.0.oldest=11231999000
        inspect id=done  => found result=paid history.0.started_at=8640000000 system_now=8640002000
        admit id=new tenant=t payload=x policy.deadline=5000 => accepted
        at 3 0
        claim            => claimed id=new
        inspect id=new   => found history.0.started_at=8640003000
        at 4 -1
        stats            => ok
        heartbeat id=new generation=1 => extended
        at 5 0
        resolve id=new generation=1   => done"
    ));
}
