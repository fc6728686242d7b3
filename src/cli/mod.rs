//! The `spillgate` program. Public for the program and its tests only.

mod action;
mod call;
pub mod child;
mod crash;
mod database;
mod describe;
mod explore;
mod export;
mod flags;
mod flow;
mod lines;
mod listing;
mod load;
mod output;
mod pipe;
pub mod processes;
mod run;
mod scenarios;
mod snapshot;
mod table;
mod units;
#[cfg(unix)]
mod work;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

pub use crate::lab::CRASH_EXIT_CODE;

use crate::Error;
use crate::command::{Reply, Verdict};
use action::{Action, GROUPS};

const GETTING_STARTED: &str = "\
Getting started:
  spillgate init jobs.sqlite
  spillgate admit jobs.sqlite --id welcome-ada --tenant shop --payload 'Hello, Ada'
  spillgate claim jobs.sqlite
  spillgate resolve jobs.sqlite --id welcome-ada --generation 1

Exit codes:
  0 success, 1 failure, 2 bad usage or input, 3 refusal, 73 and 75 a crash that you asked for";

/// A durable queue in one SQLite file, with bounded admission, leases and fencing
#[derive(Parser)]
#[command(name = "spillgate", version, max_term_width = 100, after_help = GETTING_STARTED)]
struct Program {
    #[command(subcommand)]
    action: Action,
}

pub fn main() -> ExitCode {
    let verdict = match parse() {
        Ok(Program { action }) => action.run(),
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
    let program = with_negative_values(Program::command());
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\n{{options}}{{after-help}}",
        grouped_actions(&program)
    );
    Program::from_arg_matches(&program.help_template(template).try_get_matches()?)
}

/// `--lease -5` is a bad lease, not an unknown flag.
fn with_negative_values(command: clap::Command) -> clap::Command {
    command.mut_subcommands(with_negative_values).mut_args(|flag| {
        let takes_value = flag.get_action().takes_values();
        flag.allow_negative_numbers(takes_value)
    })
}

/// Clap would put all subcommands under one heading.
fn grouped_actions(program: &clap::Command) -> String {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut text = String::new();
    for action in program.get_subcommands().filter(|action| !action.is_hide_set()) {
        let (name, about) = (action.get_name(), action.get_about().cloned().unwrap_or_default());
        if let Some((heading, _)) = GROUPS.iter().find(|(_, first)| *first == name) {
            text += &format!("\n{header}{heading}:{header:#}\n");
        }
        text += &format!("  {literal}{name:16}{literal:#}  {about}\n");
    }
    text + &format!("\n{header}Options:{header:#}")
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
