//! Describes the replies about the whole queue: init, configure, audit, purge and snapshot.

use super::Words;
use super::attempt::lease;
use crate::cli::terminal::table::{columns, fields, or_dash};
use crate::cli::terminal::units::{duration, size};
use crate::lab::wording::count;
use crate::read::{Audit, INVARIANTS, Snapshot, TaskSummary};
use crate::{Clock, Configure, Durability, Init, Order, Purge, Settings, Usage};

pub fn init(outcome: &Init, clock: Clock) -> Words {
    let (summary, settings) = match outcome {
        Init::Created { settings } => ("a new queue", settings),
        Init::Exists { settings } => ("the queue was there already, with these settings", settings),
    };
    Words(summary.into(), settings_table(settings, clock))
}

fn settings_table(settings: &Settings, clock: Clock) -> Vec<String> {
    let &Settings { limits, durability, lease, policy, breaker, .. } = settings;
    let room = |slots, bytes| format!("{}, {}", count(slots, "task"), size(bytes));
    let span = |ticks: Option<u64>| ticks.map(|ticks| duration(ticks, clock));
    let backoff = span(policy.backoff_base).zip(span(policy.backoff_cap)).map(|(base, cap)| {
        let jitter = if policy.jitter == Some(true) { "with" } else { "no" };
        format!("{base}, doubling to {cap}, {jitter} jitter")
    });
    let clock_name = match clock {
        Clock::Logical => "logical: moves only with --tick",
        Clock::Wall => "wall",
    };
    let durability = match durability {
        Durability::Full => "full: survives a power cut",
        Durability::Process => "process: survives a crash, but not a power cut",
    };
    let order = match settings.order {
        Order::Fifo => "fifo: the earliest admitted first",
        Order::RoundRobin => "round_robin: tenants take turns",
    };
    let cooldown = duration(breaker.cooldown.unwrap_or(lease), clock);
    let breaker =
        format!("opens for {cooldown} after {} in a row", count(breaker.threshold, "failure"));
    fields([
        ("whole queue", Some(room(limits.global_slots, limits.global_bytes))),
        ("each tenant", Some(room(limits.tenant_slots, limits.tenant_bytes))),
        ("max payload", Some(size(limits.max_payload))),
        ("clock", Some(clock_name.into())),
        ("durability", Some(durability.into())),
        ("order", Some(order.into())),
        ("lease", span(Some(lease))),
        ("replay window", span(Some(settings.replay_window))),
        ("attempts", Some(policy.max_attempts.map_or("unlimited".into(), |max| max.to_string()))),
        ("timeout", span(policy.timeout)),
        ("backoff", backoff),
        ("delay", span(policy.delay)),
        ("deadline", span(policy.deadline)),
        ("max calls", policy.max_calls.map(|max| max.to_string())),
        ("idempotent", policy.idempotent.map(|safe| safe.to_string())),
        ("breaker", Some(breaker)),
    ])
}

pub fn audit(outcome: &Audit) -> Words {
    match outcome {
        Audit::Ok => format!("all {} invariants hold", INVARIANTS.len()).into(),
        Audit::Violated { violations } => Words(
            "the rows break these invariants".into(),
            columns(violations.iter().map(|v| [v.invariant.clone(), v.detail.clone()])),
        ),
    }
}

pub fn configure(Configure::Configured { settings }: &Configure, clock: Clock) -> Words {
    Words("these settings now hold".into(), settings_table(settings, clock))
}

pub fn purge(Purge::Purged(purged): Purge) -> String {
    let gone = format!("{} past the replay window", count(purged.count, "finished task"));
    match purged.unsettled {
        0 => gone,
        kept => format!("{gone}; {kept} more must wait for a bill: see `calls --unsettled`"),
    }
}

pub const SNAPSHOT_HEADING: [&str; 4] = ["ID", "STATE", "GENERATION", "LEASE"];

pub fn snapshot_totals(snapshot: &Snapshot, now: u64, clock: Clock) -> String {
    format!(
        "{}; {} and {} on record",
        in_use(snapshot.usage, now, clock),
        count(snapshot.intents, "task"),
        count(snapshot.effects, "effect"),
    )
}

pub fn snapshot_row(task: &TaskSummary, now: u64, clock: Clock) -> [String; 4] {
    let lease = or_dash(lease(task.state, task.lease_end, now, clock));
    [task.id.clone(), task.state.to_string(), task.generation.to_string(), lease]
}

pub fn in_use(Usage { slots, bytes }: Usage, now: u64, clock: Clock) -> String {
    let time = if clock == Clock::Logical { format!(" at tick {now}") } else { String::new() };
    format!("{} and {} in use{time}", count(slots, "slot"), size(bytes))
}
