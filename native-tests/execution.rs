//! Retries, cancellation, checkpoints and budgets on the command line.

use crate::support::{Ran, Sandbox};

/// Task `a` is held at generation 1, and the accounts `x` and `y` have 10 each.
fn held(policy: &str) -> Sandbox {
    let sandbox = Sandbox::with("init --preset lesson --breaker-threshold 1 --breaker-cooldown 2");
    sandbox.session(&format!(
        "
        fund --account x --limit 10                  => 0 funded: x has 10 of 10 available
        fund --account y --limit 10                  => 0 funded
        admit --id a --tenant t --payload p {policy} => 0 accepted
        claim                                        => 0 claimed
        "
    ));
    sandbox
}

#[test]
fn an_attempt_says_what_became_of_its_task() {
    held("--max-attempts 2").session(
        "
        heartbeat --id a --generation 1 --tick 2                      => 0 the lease ends at tick 7
        checkpoint --id a --generation 1 --step s --value v           => 0 saved
        checkpoint --id a --generation 1 --step s --value w           => 3 another value, which stands
        defer --id a --generation 1 --after 3                         => 0 due again at tick 5
        claim --tick 5                                                => 0 checkpoints    s
        fail --id a --generation 2 --class TRANSIENT --retry-after 4  => 0 due again at tick 9
        inspect --id a                                                => 0 due            at tick 9
        claim --tick 9                                                => 0 attempt        3
        fail --id a --generation 3 --class transient --error busy     => 0 (attempts_exhausted)
        list --reason attempts_exhausted                              => 0 error: busy
        redrive --reason unknown_outcome                              => 0 no task is quarantined for this
        redrive --reason attempts_exhausted --id a                    => 2 or --reason alone
        redrive --reason attempts_exhausted                           => 0 1 task back in line
        reconcile --id a --generation 4 --outcome done                => 3 queued at generation 4, not in quarantine
        claim                                                         => 0 at generation 5
        cancel --id a                                                 => 0 cancel_requested
        heartbeat --id a --generation 5                               => 3 start nothing new
        resolve --id a --generation 5 --tick 20                       => 3 ran out at tick 14
        cancel --id a                                                 => 0 cancelled
        cancel --id a                                                 => 3 the task is cancelled already
        inspect --id b                                                => 3 no task has this id
        stats                                                         => 0 cancelled  1
        ",
    );
}

#[test]
fn a_call_gives_the_numbers_behind_each_answer() {
    held("--max-calls 2").session(
        &"
        reserve A1 --call c --cost x                      => 2 expected ACCOUNT=N
        reserve A1 --call c --cost x=0.5                  => 2 a whole number
        reserve A1 --call c --cost x=1 --cost x=2         => 2 names the account `x` twice
        reserve A1 --call c --cost x=4 --cost y=11        => 3 y has 10 of 10 available, and the call needs 11
        reserve A1 --call c --cost x=4 --service s        => 0 reserved
        settle A1 --call c --cost x=4 --outcome failed    => 3 the call never left
        dispatch A1 --call c                              => 0 dispatched
        dispatch A1 --call c                              => 3 do not send it again
        release A1 --call c                               => 3 its state is dispatched
        settle A1 --call c --cost x=12 --outcome failed   => 0 an overrun of x=8
        settle A1 --call c --cost x=4 --outcome failed    => 3 as failed with x=12, which stands
        calls --id a                                      => 0 failed  x=4       x=12   x=8
        calls --jsonl                                     => 0 \"overrun\":{\"x\":8}
        balance --account x                               => 0 x has -2 of 10 available
        balance --account z                               => 3 never funded
        reserve A1 --call d --service s                   => 3 ask again at tick 2
        reserve A1 --call d --service s --tick 2          => 0 the probe of an open breaker
        reserve A1 --call e                               => 3 used 2 of 2 calls
        "
        .replace("A1", "--id a --generation 1"),
    );
}

#[test]
fn a_forgotten_cost_books_nothing_as_free() {
    held("--idempotent").session(
        &"
        reserve A1 --call c --cost x=4 --cost y=1                    => 0 reserved
        dispatch A1 --call c                                         => 0 dispatched
        settle A1 --call c --outcome unknown --cost x=3              => 0 y=1
        balance --account y                                          => 0 0 reserved and 1 spent
        settle A1 --call c --outcome succeeded --cost y=0            => 0 x=3
        balance --account x                                          => 0 0 reserved and 3 spent
        reserve A1 --call free                                       => 0 reserved
        dispatch A1 --call free                                      => 0 dispatched
        settle A1 --call free --outcome succeeded                    => 0 settled
        "
        .replace("A1", "--id a --generation 1"),
    );
}

#[test]
fn the_token_comes_from_the_environment_but_never_for_an_explicit_id() {
    let sandbox = held("--idempotent");
    sandbox.run("admit --id b --tenant t --payload p").expect(0, "accepted");
    sandbox.run("claim").expect(0, "b at generation 1");
    sandbox.run("heartbeat").expect(2, "give --id, or set SPILLGATE_ID");
    let as_worker = |generation, words| {
        let token = [("SPILLGATE_ID", "a"), ("SPILLGATE_GENERATION", generation)];
        Ran::from(sandbox.command(words).envs(token).output().unwrap())
    };
    as_worker("1", "resolve --id b").expect(2, "--id needs --generation");
    as_worker("1", "cancel").expect(2, "--id");
    as_worker("one", "heartbeat").expect(2, "SPILLGATE_GENERATION must be a whole number");
    as_worker("1", "heartbeat --generation 2").expect(3, "the fencing token is generation 2");
    as_worker("1", "reserve --call c --cost x=1").expect(0, "reserved");
    as_worker("1", "resolve").expect(0, "done");
    as_worker("1", "inspect").expect(0, "a is done");
    as_worker("1", "inspect --id b").expect(0, "b is inflight");
}
