//! The `spillgate` program. Public for the program and its tests only.

mod call;
pub mod child;
mod crash;
mod database;
mod describe;
mod flags;
mod lines;
mod output;
mod pipe;
pub mod processes;
mod run;
mod scenarios;
mod units;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use crate::lab::CRASH_EXIT_CODE;

use crate::Error;
use crate::command::{Reply, Verdict};
use call::Call;

const GETTING_STARTED: &str = "\
Getting started:
  spillgate init jobs.sqlite
  spillgate admit jobs.sqlite --id welcome-ada --tenant shop --payload 'Hello, Ada'
  spillgate claim jobs.sqlite
  spillgate resolve jobs.sqlite --id welcome-ada --generation 1

Exit codes:
  0 success, 1 failure, 2 bad usage or input, 3 refusal, 73 crash asked for with --crash-at";

/// A durable queue in one SQLite file, with bounded admission, leases and fencing
#[derive(Parser)]
#[command(name = "spillgate", version, max_term_width = 100, after_help = GETTING_STARTED)]
struct Program {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Create a queue
    ///
    /// Start from a preset and change what you need; the settings are fixed from then on. Repeating
    /// it with the same settings is harmless. No other command creates a file.
    Init(Call<flags::Init>),
    /// Add a task, if it is new and fits the limits
    ///
    /// You choose the id, so asking again after a lost reply is safe: the same work is a `replay`,
    /// and other work under that id is a `conflict`. A refusal stores nothing.
    Admit(Call<flags::Admit>),
    /// Borrow the oldest task that is due
    ///
    /// The id and generation that it prints are your token for `resolve`. When the lease lapses,
    /// the token stops working and the task goes to the next claim. Exits with 3 if nothing is due.
    Claim(Call<flags::Claim>),
    /// Finish a claimed task, or set it aside
    ///
    /// The result is stored and the task's capacity freed in one commit. A token whose lease has
    /// lapsed, or whose task has a newer owner, is refused as `stale`.
    Resolve(Call<flags::Resolve>),
    /// Cancel a task that has never been claimed
    #[command(name = "cancel_unstarted", alias = "cancel-unstarted")]
    CancelUnstarted(Call<flags::CancelUnstarted>),
    /// Put a quarantined task back in line
    ///
    /// It returns to its old place with fresh attempts. `snapshot` shows its generation.
    Redrive(Call<flags::Redrive>),
    /// Show usage and every task
    Snapshot(Call<flags::Snapshot>),
    /// Check the queue's invariants against its rows
    ///
    /// Exits with 1 if any is broken.
    Audit(Call<flags::Audit>),
    /// Answer a stream of JSON commands, one on each line
    ///
    /// Each command on standard input gets one reply line, in order, after its commit. Commands
    /// that are already waiting share a commit, so this is the fast way to run many. A bad line
    /// gets an error reply and the stream goes on. Refusals and errors are tallied on standard
    /// error, and the worst reply decides the exit code.
    Pipe(pipe::Pipe),
    /// Play a lesson or a script with real processes
    ///
    /// Each command runs in a process of its own, on a queue in a temporary folder. Exits with 1
    /// if a step does not end as the script expects.
    Run(run::Run),
    /// Run the eleven frozen scenarios with real crashes and races
    Scenarios(scenarios::Scenarios),
}

pub fn main() -> ExitCode {
    let verdict = match parse() {
        Ok(Program { action }) => match action {
            Action::Init(call) => call.run(),
            Action::Admit(call) => call.run(),
            Action::Claim(call) => call.run(),
            Action::Resolve(call) => call.run(),
            Action::CancelUnstarted(call) => call.run(),
            Action::Redrive(call) => call.run(),
            Action::Snapshot(call) => call.run(),
            Action::Audit(call) => call.run(),
            Action::Pipe(pipe) => pipe.run(),
            Action::Run(run) => run.run(),
            Action::Scenarios(scenarios) => scenarios.run(),
        },
        Err(usage) => explain_usage(&usage),
    };
    ExitCode::from(match verdict {
        Verdict::Success => 0,
        Verdict::Failure => 1,
        Verdict::BadInput => 2,
        Verdict::Refusal => 3,
    })
}

fn parse() -> Result<Program, clap::Error> {
    // `--lease -5` is a bad lease, not an unknown flag.
    let program = Program::command().mut_subcommands(|action| {
        action.mut_args(|flag| {
            let takes_value = flag.get_action().takes_values();
            flag.allow_negative_numbers(takes_value)
        })
    });
    Program::from_arg_matches(&program.try_get_matches()?)
}

/// Clap hands over `--help` and `--version` as errors too.
fn explain_usage(usage: &clap::Error) -> Verdict {
    if usage.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let text = usage.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let cause: Vec<_> = cause.lines().map(str::trim).collect();
        return output::print_json(&Reply::from(Error::invalid(cause.join(" "))));
    }
    let verdict = if usage.use_stderr() { Verdict::BadInput } else { Verdict::Success };
    output::after_printing(usage.print(), verdict)
}
