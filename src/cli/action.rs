//! Every subcommand, with its help.

use std::process::ExitCode;

use clap::Subcommand;

use super::commands::one_shot::OneShot;
use super::commands::{export, flags, listing, pipe};
use super::learn::{explore, flow, judge, load, run, scenarios};
use super::{completions, exit_code};

#[derive(Subcommand)]
pub enum Action {
    /// Create a queue
    ///
    /// Start from a preset and change what you need; `configure` can change most of it later.
    /// Repeating it with the same settings is harmless. No other command creates a queue.
    Init(OneShot<flags::Init>),
    /// Add a task, or a file of tasks, if they are new and fit the limits
    ///
    /// You choose the id, so asking again after a lost reply is safe: the same work is a `replay`,
    /// and other work under that id is a `conflict`. A refusal stores nothing.
    ///
    /// With --file, each row is a task, and either all new rows are admitted or none is. Repeat it
    /// after you edit the file, and it adds only what is new. Rows that are the same are one task.
    Admit(OneShot<flags::Admit>),
    /// Call a task off, in any state that is not final
    ///
    /// A task that a worker holds is asked to stop, and can start no new call. Money for calls that
    /// were dispatched stays reserved until they are settled.
    Cancel(OneShot<flags::Cancel>),
    /// Cancel a task that has never been claimed
    #[command(name = "cancel_unstarted", alias = "cancel-unstarted")]
    CancelUnstarted(OneShot<flags::CancelUnstarted>),
    /// Run a program for each task
    ///
    /// The worker claims, heartbeats, retries and keeps the accounts. A cancel, a timeout or a lost
    /// lease stops the program and everything that it started.
    #[cfg(unix)]
    Work(super::work::Work),
    /// Borrow the oldest task that is due
    ///
    /// The id and generation that it prints are your token for the rest. When the lease lapses,
    /// the token stops working and the task goes to the next claim. Exits with 3 if nothing is due.
    Claim(OneShot<flags::Claim>),
    /// Renew a lease, and hear whether to stop
    ///
    /// Exits with 3 if the task is being cancelled or the token is stale.
    Heartbeat(OneShot<flags::Heartbeat>),
    /// Save a finished step, for later attempts to skip
    ///
    /// A step is saved once. `inspect` and `claim` give it back, in full with --json.
    Checkpoint(OneShot<flags::Checkpoint>),
    /// Finish a claimed task, or set it aside
    ///
    /// The result is stored and the task's capacity freed in one commit. A token whose lease has
    /// lapsed, or whose task has a newer owner, is refused as `stale`.
    Resolve(OneShot<flags::Resolve>),
    /// Report a failed attempt; the queue decides what follows
    ///
    /// The task is retried after a backoff, unless it was cancelled, the error is permanent, a repeat
    /// might repeat an effect, or its deadline or attempts have run out. Exits with 0 whichever it is.
    Fail(OneShot<flags::Fail>),
    /// Hand a task back for a while, without using up an attempt
    ///
    /// For an open breaker or an empty budget, which are no fault of the task.
    Defer(OneShot<flags::Defer>),
    /// Keep what an attempt produced, even with a stale token
    ///
    /// `inspect` shows it with that attempt. It is never an effect, and changes no state. `work`
    /// does this by itself.
    #[command(name = "keep_evidence", alias = "keep-evidence")]
    KeepEvidence(OneShot<flags::KeepEvidence>),
    /// Set an account's limit
    ///
    /// It sets the limit and does not add to it, so repeating it is harmless. Amounts are whole numbers
    /// in a unit of your choice.
    Fund(OneShot<flags::Fund>),
    /// Show what an account has reserved, spent and left
    Balance(OneShot<flags::Balance>),
    /// Set money aside for one call to the outside
    ///
    /// All accounts or none. It also checks for a cancel, the task's allowance of calls and the
    /// service's breaker. Then `dispatch` and `settle` the call, or `release` it.
    Reserve(OneShot<flags::Reserve>),
    /// Record that a reserved call is about to leave
    ///
    /// Send the request only if this exits with 0. From here on the money stays reserved through any
    /// cancel, timeout or crash, until the call is settled.
    Dispatch(OneShot<flags::Dispatch>),
    /// Give back the money of a call that never left
    Release(OneShot<flags::Release>),
    /// Book what a dispatched call cost
    ///
    /// It needs no live lease. A cost above the estimate is booked in full, as an overrun.
    /// `calls --unsettled` shows what waits to be settled. Settle a call again to replace a cost
    /// that was booked at its estimate.
    Settle(OneShot<flags::Settle>),
    /// Replace an account's estimates with what the calls really cost
    ///
    /// A cost that nobody reported is booked at its estimate. `calls --estimated` lists those calls.
    #[command(name = "correct_estimates", alias = "correct-estimates")]
    CorrectEstimates(OneShot<flags::CorrectEstimates>),
    /// Show how full the queue is, why and with whose tasks, and every account
    Stats(OneShot<flags::Stats>),
    /// List tasks with their results, errors and costs
    ///
    /// In admission order. A list that stops short of the end says so on standard error.
    List(listing::List),
    /// Show one task, with each attempt and what it produced
    Inspect(OneShot<flags::Inspect>),
    /// List calls with their estimates, costs and overruns
    ///
    /// Oldest first. With --unsettled, it also prints the command that settles each. A list that stops
    /// short of the end says so on standard error.
    Calls(listing::Calls),
    /// Show usage and every task
    Snapshot(OneShot<flags::Snapshot>),
    /// Check the queue's invariants against its rows
    ///
    /// Exits with 1 if any is broken.
    Audit(OneShot<flags::Audit>),
    /// Put a quarantined or failed task back in line, or many at once
    ///
    /// It returns to its old place with fresh attempts and calls, and the same deadline. `list --state
    /// quarantined` shows generations and reasons. A task with an `unknown_outcome` may have had its
    /// effect already, and will run again. A failed task takes capacity again, so it must fit the
    /// limits. Exits with 3 if one does not.
    Redrive(OneShot<flags::Redrive>),
    /// The same as `redrive --reason`
    #[command(name = "redrive_all", alias = "redrive-all", hide = true)]
    RedriveAll(OneShot<flags::RedriveAll>),
    /// The same as `redrive --failed`
    #[command(name = "redrive_failed", alias = "redrive-failed", hide = true)]
    RedriveFailed(OneShot<flags::RedriveFailed>),
    /// Finish a quarantined task with what you found out
    ///
    /// It does not run again. If a worker finished it after losing its lease, `inspect` shows that
    /// late answer, and `--outcome done` with no --result adopts it. Its calls keep their money until
    /// you `settle` them.
    Reconcile(OneShot<flags::Reconcile>),
    /// Change limits and defaults, or show them
    ///
    /// Running workers follow at once. Lowering a limit evicts nothing: new work is refused until
    /// there is room. The clock, durability, order and seed are fixed by `init`.
    Configure(OneShot<flags::Configure>),
    /// Remove the finished tasks whose replay window is over
    ///
    /// Their results go, their ids are new again, and their costs stay spent. A task with an
    /// unsettled call stays. It works in short transactions, so it is safe on a busy queue. `stats`
    /// shows what it would remove. A worker does this only with --purge.
    Purge(OneShot<flags::Purge>),
    /// Copy a live queue, as it is at one moment, to a new file
    ///
    /// It holds up no writer and never overwrites a file. The copy opens like any queue.
    Export(export::Export),
    /// Answer a stream of JSON commands, one on each line
    ///
    /// Each command on standard input gets one reply line, in order, after its commit. Commands
    /// that are already waiting share a commit, so this is the fast way to run many. A bad line
    /// gets an error reply and the stream goes on. Refusals and errors are tallied on standard
    /// error, and the worst reply decides the exit code.
    Pipe(pipe::Pipe),
    /// Print the script that completes commands and flags in a shell
    Completions(completions::Completions),
    /// Play a lesson or a script with real processes
    ///
    /// Each command runs in a process of its own, on a queue in a temporary folder. Exits with 1
    /// if a step does not end as the script expects, or an invariant breaks.
    Run(run::Run),
    /// Run the eleven frozen scenarios with real crashes and races
    Scenarios(scenarios::Scenarios),
    /// Search your script, or a design, for its shortest failure
    ///
    /// Runs each actor's steps in every order and with up to two faults, on the real SQL. A failure
    /// is printed as a script for `run`, and exits with 1. A search that reaches its limit exits
    /// with 3. Without a file, built-in arenas are searched, and only the real design's failure
    /// exits with 1.
    Explore(explore::Explore),
    /// Do one of the course's exercises, or have your handler judged
    ///
    /// Rules on your answer or your handler as the page does. Exits with 3 if it is wrong, and with
    /// 2 if it cannot be judged.
    Judge(judge::Judge),
    /// Simulate overload on the real queue
    ///
    /// An experiment runs two policies on the same seeded arrivals. With --arrival-rate instead, it
    /// runs the M/M/c/K queue of the textbooks.
    Load(load::Load),
    /// Crash a four-step task and watch it resume from its checkpoints
    ///
    /// The task collects, drafts, verifies and publishes. The publisher is a second, independent
    /// database that stores one receipt for each operation key.
    Flow(flow::Flow),
}

impl Action {
    pub fn run(self, program: fn() -> clap::Command) -> ExitCode {
        exit_code(match self {
            Self::Init(call) => call.run(),
            Self::Admit(call) => call.run(),
            Self::Cancel(call) => call.run(),
            Self::CancelUnstarted(call) => call.run(),
            #[cfg(unix)]
            Self::Work(work) => return work.run(),
            Self::Claim(call) => call.run(),
            Self::Heartbeat(call) => call.run(),
            Self::Checkpoint(call) => call.run(),
            Self::Resolve(call) => call.run(),
            Self::Fail(call) => call.run(),
            Self::Defer(call) => call.run(),
            Self::KeepEvidence(call) => call.run(),
            Self::Fund(call) => call.run(),
            Self::Balance(call) => call.run(),
            Self::Reserve(call) => call.run(),
            Self::Dispatch(call) => call.run(),
            Self::Release(call) => call.run(),
            Self::Settle(call) => call.run(),
            Self::CorrectEstimates(call) => call.run(),
            Self::Stats(call) => call.run(),
            Self::List(list) => list.run(),
            Self::Inspect(call) => call.run(),
            Self::Calls(calls) => calls.run(),
            Self::Snapshot(call) => call.run(),
            Self::Audit(call) => call.run(),
            Self::Redrive(call) => call.run(),
            Self::RedriveAll(call) => call.run(),
            Self::RedriveFailed(call) => call.run(),
            Self::Reconcile(call) => call.run(),
            Self::Configure(call) => call.run(),
            Self::Purge(call) => call.run(),
            Self::Export(export) => export.run(),
            Self::Pipe(pipe) => pipe.run(),
            Self::Completions(completions) => completions.run(&program()),
            Self::Run(run) => run.run(),
            Self::Scenarios(scenarios) => scenarios.run(),
            Self::Explore(explore) => explore.run(),
            Self::Judge(judge) => judge.run(),
            Self::Load(load) => load.run(),
            Self::Flow(flow) => flow.run(),
        })
    }
}
