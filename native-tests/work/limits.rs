//! The worker under `ulimit`.

use spillgate::State;

use super::backlog;

#[test]
fn a_low_soft_limit_on_open_files_is_raised_for_the_worker_alone() {
    let sandbox = backlog(40, "");
    let script = r#"ulimit -Sn 64; mkdir started
        spillgate work q.sqlite --drain --concurrency 40 --timeout 60s -- sh -c '
            touch started/$SPILLGATE_ID
            until set -- started/*; [ $# = 40 ]; do sleep 0.1; done
            ulimit -Sn'"#;
    sandbox.bash(script).expect(0, "this run: 40 done");
    assert_eq!(sandbox.task("t39").result.unwrap(), "64\n");
}

#[test]
fn a_low_hard_limit_is_refused_before_any_claim_and_the_number_it_names_is_enough() {
    let sandbox = backlog(80, "");
    let work = "spillgate work q.sqlite --drain --concurrency 40 -- sleep 1";
    let refused = sandbox.bash(&format!("ulimit -n 223; {work}"));
    refused.expect(2, "--concurrency 40 needs 224 open files, and the hard limit is 223");
    assert_eq!(sandbox.count(State::Queued), 80);
    sandbox.bash(&format!("ulimit -n 224; {work}")).expect(0, "this run: 80 done");
}

#[test]
fn a_limit_on_file_size_is_a_storage_error_and_the_result_goes_to_the_log() {
    let script = "ulimit -f 100
        spillgate work q.sqlite --drain --lease 2s -- sh -c 'printf %200000s paid' 2>&1 | cat";
    let ran = backlog(1, "").bash(script);
    ran.expect(1, "error: storage failed").expect(1, "limit on file size");
    ran.expect(1, &format!(r#"t0: its result could not be stored: "{}paid""#, " ".repeat(199_996)));
}

#[test]
fn a_command_that_passes_the_limit_on_file_size_gets_the_signal() {
    let sandbox = backlog(1, "");
    sandbox.drain("", "ulimit -c 0; ulimit -f 1; exec head -c 9999 /dev/zero > big");
    assert!(sandbox.task("t0").error.unwrap().contains("SIGXFSZ"));
}
