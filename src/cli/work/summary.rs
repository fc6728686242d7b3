//! The worker's closing summary on standard output: why it stopped, and what to do next.

use serde::Serialize;

use crate::cli::commands::describe::{amounts, standing};
use crate::cli::terminal::output;
use crate::command::Verdict;
use crate::lab::wording::count;
use crate::read::Stats;
use crate::worker::{Shortfall, Stopped, Summary, Tally};

/// Prints the summary, and returns `verdict` unless printing fails.
pub fn print(summary: &Summary, queue: &Stats, json: bool, verdict: Verdict) -> Verdict {
    if json {
        #[derive(Serialize)]
        struct Closing<'a> {
            #[serde(flatten)]
            summary: &'a Summary,
            queue: &'a Stats,
        }
        return output::print_value(&Closing { summary, queue }, verdict);
    }
    let Summary { stopped, tally } = summary;
    let states: Vec<_> = queue.states.iter().map(|(state, n)| format!("{n} {state}")).collect();
    let mut lines = vec![
        headline(stopped, queue),
        format!("this run: {}", attempts(tally)),
        format!("queue: {}", if states.is_empty() { "empty".into() } else { states.join(", ") }),
    ];
    lines.extend(queue.accounts.iter().map(standing));
    lines.extend(notes(tally).into_iter().flatten());
    output::print_lines(lines, verdict)
}

fn headline(stopped: &Stopped, queue: &Stats) -> String {
    match stopped {
        Stopped::Drained => "drained: nothing is left to wait for".into(),
        Stopped::Interrupted => "interrupted".into(),
        Stopped::Insufficient(Shortfall { account, asked }) => {
            let found = queue.accounts.iter().find(|found| found.account == *account);
            let state = found.map_or("was never funded".into(), |found| {
                format!("has {} available", found.available)
            });
            format!(
                "insufficient budget: an attempt needs at least {asked}, and `{account}` {state}; \
                 `fund` sets a higher limit"
            )
        }
        Stopped::UnknownOutcomes { last_error } => {
            format!("stopped by a run of unknown outcomes, the last: {}", last_line(last_error))
        }
        Stopped::Failures { tasks, last_error } => format!(
            "stopped to spare the backlog, after {} in a row did not succeed; the last: {}",
            count(*tasks, "task"),
            last_line(last_error)
        ),
        Stopped::Requested { reason } => format!("stopped, as the command asked: {reason}"),
        Stopped::Unrunnable { error } => format!("stopped: {error}"),
    }
}

fn notes(tally: &Tally) -> [Option<String>; 7] {
    let money = |cost, note| Some(format!("{} {note}", amounts(cost)?));
    let tasks = |number, note| (number > 0).then(|| format!("{} {note}", count(number, "task")));
    [
        money(
            &tally.money.assumed,
            "booked at the estimate, since no cost was reported: see `calls --estimated`",
        ),
        money(&tally.money.overrun, "spent above the estimate: --cost is too low for a hard limit"),
        money(
            &tally.money.unsettled,
            "still reserved, with no known cost: see `calls --unsettled`",
        ),
        (tally.faulty_reports > 0)
            .then(|| format!("{} could not be used", count(tally.faulty_reports, "bad report"))),
        tasks(
            tally.failed,
            "failed: see `list --state failed`, mend the cause, and `redrive --failed`",
        ),
        tasks(
            tally.quarantined,
            "went to quarantine: see `list --state quarantined`, then `redrive --reason REASON` or `reconcile`",
        ),
        tasks(tally.purged, "purged, results included"),
    ]
}

/// Formats the counts of attempts so far, by what became of their tasks.
pub fn attempts(tally: &Tally) -> String {
    let others = [
        (tally.retried, "retried"),
        (tally.deferred, "deferred"),
        (tally.failed, "failed"),
        (tally.quarantined, "quarantined"),
        (tally.expired, "expired"),
        (tally.cancelled, "cancelled"),
        (tally.stale, "stale"),
    ];
    let others = others.into_iter().filter(|&(number, _)| number > 0);
    others.fold(format!("{} done", tally.done), |line, (n, what)| format!("{line}, {n} {what}"))
}

pub fn last_line(text: &str) -> &str {
    text.lines().next_back().unwrap_or_default()
}
