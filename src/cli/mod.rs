//! The `spillgate` program. Public for the program and its tests only.

mod action;
mod commands;
mod completions;
mod help;
pub mod learn;
mod terminal;
#[cfg(unix)]
mod work;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::Error;
use crate::command::{Reply, Verdict};
use action::Action;
use terminal::output;

/// A durable queue in one SQLite file, with bounded admission, leases and fencing
#[derive(Parser)]
#[command(name = "spillgate", version, max_term_width = 100)]
struct Program {
    #[command(subcommand)]
    action: Action,
}

pub fn main() -> ExitCode {
    // With a handler, a write past `ulimit -f` is an error and does not kill the program. Children
    // do not inherit a handler, as they would `SIG_IGN`.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    // A worker may have a thousand janitors, so each skips the full parser to save memory.
    #[cfg(unix)]
    if std::env::args_os().nth(1).is_some_and(|word| word == "janitor") {
        return work::janitor::Janitor::parse_from(std::env::args_os().skip(1)).run();
    }
    match parse() {
        Ok(Program { action }) => action.run(Program::command),
        Err(usage) => exit_code(explain_usage(&usage)),
    }
}

fn exit_code(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Success => 0,
        Verdict::Failure => 1,
        Verdict::BadInput => 2,
        Verdict::Refusal => 3,
    })
}

fn parse() -> Result<Program, clap::Error> {
    let mut program = help::explained(with_negative_values(Program::command()));
    let words: Vec<_> = std::env::args_os().collect();
    let matches = program.try_get_matches_from_mut(&words);
    Program::from_arg_matches(&matches.map_err(|usage| help::with_tip(usage, &program, &words))?)
}

/// Accepts negative values, so that `--lease -5` is a bad lease and not an unknown flag.
fn with_negative_values(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_negative_values).mut_args(|flag| {
        let takes_value = flag.get_action().takes_values();
        flag.allow_negative_numbers(takes_value)
    })
}

/// Prints a usage error. Clap also reports `--help` and `--version` as errors.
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
