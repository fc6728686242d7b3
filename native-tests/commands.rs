//! Tests `spillgate OP DB …` as a person or a shell script uses it.

use std::{fs, io, process};

use serde_json::json;
use spillgate::command::Command;
use strum::VariantNames;

use crate::support::{Ran, Sandbox, program};

#[test]
fn every_command_of_the_language_is_a_subcommand() {
    for op in Command::VARIANTS {
        Sandbox::empty().run(&format!("{op} --help")).expect(0, &format!("spillgate {op} "));
    }
}

#[test]
fn help_puts_every_visible_command_under_a_heading() {
    let help = Ran::from(process::Command::new(program()).arg("--help").output().unwrap());
    help.expect(0, "<COMMAND>\n\nSend work:\n  init ").expect(0, "Budgets:\n  fund ");
    for op in Command::VARIANTS.iter().filter(|op| !op.starts_with("redrive_")) {
        help.expect(0, &format!("\n  {op} "));
    }
}

#[test]
fn replies_give_their_numbers_and_an_exit_code() {
    Sandbox::with("init --preset LESSON --tenant-bytes 6 --max-payload 5").session(
        "
        claim                                      => 3 empty: no task is waiting
        admit --id a --tenant t --payload abcd     => 0 accepted: the task is queued, with 4 bytes
        admit --id a --tenant t --payload abcd     => 0 replay: this task was accepted before
        admit --id a --tenant u --payload abcd     => 3 conflict: this id was accepted with another tenant
        admit --id b --tenant t --payload abcdef   => 3 the payload is 6 bytes, and max_payload is 5
        admit --id b --tenant t --payload abc      => 3 holds 4 of 6 bytes (tenant_bytes), and the task needs 3
        claim --lease 2 --tick 1                   => 0 claimed: a at generation 1
        claim                                      => 3 ends at tick 3
        resolve --id a --generation 1 --tick 3     => 3 the lease of generation 1 ran out at tick 3
        snapshot                                   => 0 a   inflight  1           lapsed at tick 3
        claim --tick 2                             => 2 tick 2 is in the past
        claim                                      => 0 at generation 2
        resolve --id a --generation 1              => 3 is generation 1, but the task is in flight at generation 2
        redrive --id a --generation 2              => 3 in flight at generation 2, not in quarantine
        cancel-unstarted --id a                    => 3 not_cancelled: the task is inflight
        cancel_unstarted --id b                    => 3 no task has this id
        resolve --id a --generation 2 --result ok  => 0 done
        claim --crash-at between_intent_task       => 2 possible values: before_claim_commit
        claim --lease 30s                          => 2 --lease takes a plain number of ticks
        ",
    );
}

#[test]
fn the_wall_clock_wants_units_and_shows_times_from_now() {
    Sandbox::with("init").session(
        "
        claim --lease 30                               => 2 --lease needs a unit on the wall clock
        claim --lease 1500us                           => 2 whole milliseconds
        claim --lease -5                               => 2 expected a duration
        claim --lease 999999years                      => 2 lease must be a whole number
        claim --tick 1                                 => 2 tick needs the logical clock
        init --max-payload 1.5                         => 2 expected a whole number of bytes
        init --lease 1m                                => 2 q.sqlite: the queue exists with other settings: its lease is 30s, not 1m;
        init --deadline 1500ms                         => 2 its deadline is unset, not 1s 500ms;
        init --tenant-slots 7                          => 2 its tenant_slots is 10000, not 7;
        configure --replay-window 2161h                => 0 replay window  90d 1h
        admit --id a --tenant t --payload x --delay 0  => 0 accepted
        claim --lease 2M                               => 0 lease ends     in 2m
        snapshot                                       => 0 ends in
        ",
    );
}

#[test]
fn every_flag_of_init_reaches_its_setting() {
    let ran = Sandbox::empty().run(
        "init --json --preset lesson --clock wall --durability process --lease 1.5s --seed 9 \
         --global-slots 7 --global-bytes 64MiB --tenant-slots 3 --tenant-bytes 2kb \
         --max-payload 1kib --delay 5ms --deadline 1d --timeout 1h30m --max-attempts 4 \
         --max-calls 6 --backoff-base 2s --backoff-cap 2m --jitter --idempotent false \
         --breaker-threshold 8 --breaker-cooldown 3s --order round_robin --replay-window 2h",
    );
    assert_eq!(
        ran.expect(0, "created").replies()[0]["settings"],
        json!({
            "limits": {
                "global_slots": 7, "global_bytes": 64 << 20,
                "tenant_slots": 3, "tenant_bytes": 2000, "max_payload": 1024,
            },
            "clock": "wall", "durability": "process", "lease": 1500, "seed": 9,
            "order": "round_robin", "replay_window": 7_200_000,
            "breaker": { "threshold": 8, "cooldown": 3000 },
            "policy": {
                "delay": 5, "deadline": 86_400_000, "timeout": 5_400_000, "max_attempts": 4,
                "max_calls": 6, "backoff_base": 2000, "backoff_cap": 120_000, "jitter": true,
                "idempotent": false,
            },
        })
    );
}

#[test]
fn a_payload_from_a_file_or_standard_input_is_kept_byte_for_byte() {
    let (sandbox, text) = (Sandbox::lesson(), "\u{feff}界\r\n\x1b[2J\n");
    fs::write(sandbox.folder.path().join("work.txt"), text).unwrap();
    let admit = "admit --id a --tenant t --payload-file";
    sandbox.run(&format!("{admit} gone.txt")).expect(2, "cannot read the payload from `gone.txt`");
    sandbox.feed(&format!("{admit} -"), b"\xff").expect(2, "not UTF-8");
    sandbox.feed(&format!("{admit} -"), "x".repeat(1000)).expect(3, "1000 bytes");
    sandbox.feed(&format!("{admit} -"), "x".repeat(17 << 20)).expect(2, "over 16 MiB");
    sandbox.run(&format!("{admit} work.txt")).expect(0, "accepted");
    sandbox.feed(&format!("{admit} -"), text).expect(0, "replay");

    assert_eq!(sandbox.run("claim --json").replies()[0]["payload"], text);
    sandbox.run("claim --tick 5").expect(0, r"界\r\n\u{1b}[2J\n");

    sandbox.feed("resolve --id a --generation 2 --result-file -", text).expect(0, "done");
    let stored = sandbox.sql().query_one("SELECT result FROM effects", [], |row| row.get(0));
    assert_eq!(stored, Ok(text.to_string()));
}

#[test]
fn json_errors_are_replies_and_readable_ones_go_to_standard_error() {
    let sandbox = Sandbox::lesson();
    for (command, cause) in [("claim --lease 0", "lease must be"), ("claim --leas 1", "--leas")] {
        let json = sandbox.run(&format!("{command} --json"));
        assert_eq!(json.expect(2, cause).replies()[0]["code"], "invalid_input");
        assert_eq!(json.err, "");
        assert_eq!(sandbox.run(command).expect(2, cause).out, "");
    }
}

#[test]
fn a_closed_output_is_no_panic() {
    let sandbox = Sandbox::lesson();
    for (command, code) in [("snapshot", 0), ("claim --json", 3), ("claim --help", 0)] {
        let (_, unread) = io::pipe().unwrap();
        let ran = Ran::from(sandbox.command(command).stdout(unread).output().unwrap());
        assert_eq!((ran.code, &*ran.err), (Some(code), ""), "{command}");
    }
}
