//! Describes the reply to `stats`: how full the queue is, why, and with whose tasks.

use super::money::accounts_table;
use super::queue::in_use;
use crate::cli::terminal::table::{Table, set_apart};
use crate::cli::terminal::units::{duration, moment, size};
use crate::lab::wording::count;
use crate::read::{Stats, WaitCause, WaitGroup};
use crate::{Clock, Purgeable, Usage};

pub fn lines(stats: &Stats, clock: Clock) -> Vec<String> {
    let Stats { outlook, states, accounts, limits, holding, tenants, replay_window, purgeable } =
        stats;
    let next = outlook.next_due.map_or("no task is waiting".into(), |due| {
        format!("the next task is due {}", moment(due, outlook.now, clock))
    });
    let mut lines = vec![
        format!("{}; {next}", in_use(outlook.usage, outlook.now, clock)),
        retention(*purgeable, &duration(*replay_window, clock)),
    ];
    let whole = share(
        "(all)",
        outlook.usage,
        Usage { slots: limits.global_slots, bytes: limits.global_bytes },
    );
    let each = Usage { slots: limits.tenant_slots, bytes: limits.tenant_bytes };
    let tenants = tenants.iter().map(|(tenant, usage)| share(tenant, *usage, each));
    let holding = holding.iter().map(|group| {
        let Usage { slots, bytes } = group.usage;
        [slots.to_string(), size(bytes), moment(group.oldest, outlook.now, clock), why(group)]
    });
    let states = states.iter().map(|(state, tasks)| [state.to_string(), tasks.to_string()]);
    lines.extend(set_apart([
        Table::under(["TENANT", "SLOTS", "BYTES", "FULL"])
            .lines([whole].into_iter().chain(tenants)),
        Table::under(["SLOTS", "BYTES", "FIRST ADMITTED", "HELD BECAUSE"]).lines(holding),
        Table::under(["STATE", "TASKS"]).lines(states),
        accounts_table(accounts),
    ]));
    lines
}

fn retention(Purgeable { tasks, bytes, more }: Purgeable, window: &str) -> String {
    let at_least = if more { "at least " } else { "" };
    match tasks {
        0 => format!(
            "a purge would remove nothing; it takes only tasks that finished over {window} ago"
        ),
        _ => format!(
            "a purge would remove {at_least}{} that finished over {window} ago, with {} of \
             payloads and results",
            count(tasks, "task"),
            size(bytes),
        ),
    }
}

fn share(
    name: &str,
    Usage { slots, bytes }: Usage,
    Usage { slots: max_slots, bytes: max_bytes }: Usage,
) -> [String; 4] {
    let percent = (100 * slots / max_slots).max(100 * bytes / max_bytes);
    [
        name.into(),
        format!("{slots} of {max_slots}"),
        format!("{} of {}", size(bytes), size(max_bytes)),
        format!("{percent}%"),
    ]
}

fn why(group: &WaitGroup) -> String {
    let remedy = match group.holdup {
        WaitCause::Unclaimed => "due, and no worker has taken them",
        WaitCause::Waiting => "in a delay or a backoff",
        WaitCause::Running => "workers hold them",
        WaitCause::Lapsed => "their workers are gone, and no claim has come since",
        WaitCause::Quarantined => "redrive, reconcile or cancel them",
    };
    let reason = group.reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    format!("{}{reason}: {remedy}", <&str>::from(group.holdup))
}
