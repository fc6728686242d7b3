//! The flags of `init` and `configure`: a queue's settings, and those that can change later.

use clap::Args;

use super::policy::{DURATIONS, PolicyFlags};
use super::values::keyword;
use crate::cli::commands::database::Database;
use crate::cli::commands::one_shot::Flags;
use crate::cli::terminal::units::{Span, parse_size, ticks};
use crate::command::{Bound, BreakerChanges, Changes, Command, LimitChanges, Setup};
use crate::queue::store::crash_point::Operation;
use crate::{Breaker, Clock, Durability, Order, Preset, Result};

#[derive(Args)]
#[command(after_help = units_help())]
pub struct Init {
    /// The settings to start from
    #[arg(long, ignore_case = true, value_parser = keyword::<Preset>([
        ("default", "Sized for real work, on the wall clock"),
        ("lesson", "Four slots, on the logical clock"),
    ]))]
    preset: Option<Preset>,
    /// Where time comes from
    #[arg(long, ignore_case = true, value_parser = keyword::<Clock>([
        ("wall", "The system clock"),
        ("logical", "Moves only with --tick"),
    ]))]
    clock: Option<Clock>,
    /// What a reply survives
    #[arg(long, ignore_case = true, value_parser = keyword::<Durability>([
        ("full", "A power cut"),
        ("process", "A crash of the program only; faster"),
    ]))]
    durability: Option<Durability>,
    /// Which task a claim takes
    #[arg(long, ignore_case = true, value_parser = keyword::<Order>([
        ("fifo", "The earliest admitted"),
        ("round_robin", "Tenants take turns"),
    ]))]
    order: Option<Order>,
    /// Makes jitter and operation keys repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    changeable: Changeable,
}

#[derive(Args)]
#[command(after_help = units_help())]
pub struct Configure {
    /// Do without this default
    #[arg(long, value_name = "FIELD", ignore_case = true, value_parser = keyword::<Bound>([
        ("deadline", "Tasks may take any time"),
        ("timeout", "So may attempts"),
        ("max_attempts", "Retry without end"),
        ("max_calls", "Allow any number of calls"),
    ]))]
    unset: Option<Bound>,
    #[command(flatten)]
    changeable: Changeable,
}

fn units_help() -> String {
    format!("A SIZE is in bytes, or has a unit (256KiB, 64MiB). {DURATIONS}")
}

#[derive(Args)]
struct Changeable {
    /// How long a claim lasts
    #[arg(long, value_name = "DURATION")]
    lease: Option<Span>,
    /// How long a finished task and its result are kept, and a repeat of it is a replay
    #[arg(long, value_name = "DURATION")]
    replay_window: Option<Span>,
    /// The most unfinished tasks in the queue
    #[arg(long, value_name = "N", help_heading = "Limits")]
    global_slots: Option<u64>,
    /// The most payload that they may hold
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    global_bytes: Option<u64>,
    /// The most unfinished tasks of one tenant
    #[arg(long, value_name = "N", help_heading = "Limits")]
    tenant_slots: Option<u64>,
    /// The most payload that one tenant's tasks may hold
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    tenant_bytes: Option<u64>,
    /// The largest payload or result
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_payload: Option<u64>,
    /// Stop calls to a service after this many failures in a row [default: 5]
    #[arg(long, value_name = "N", help_heading = "Circuit breakers")]
    breaker_threshold: Option<u64>,
    /// Then let one probe through after this long [default: one lease]
    #[arg(long, value_name = "DURATION", help_heading = "Circuit breakers")]
    breaker_cooldown: Option<Span>,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Changeable {
    fn changes(self, clock: Clock) -> Result<Changes> {
        let Self { global_slots, global_bytes, tenant_slots, tenant_bytes, max_payload, .. } = self;
        let limits =
            LimitChanges { global_slots, global_bytes, tenant_slots, tenant_bytes, max_payload };
        Ok(Changes {
            breaker: Some(BreakerChanges {
                threshold: self.breaker_threshold,
                cooldown: ticks("--breaker-cooldown", self.breaker_cooldown, clock)?,
            }),
            limits: Some(limits),
            lease: ticks("--lease", self.lease, clock)?,
            replay_window: ticks("--replay-window", self.replay_window, clock)?,
            policy: Some(self.policy.policy(clock)?),
            unset: None,
        })
    }
}

impl Flags for Configure {
    const WRITES: Option<Operation> = Some(Operation::Configure);

    fn command(self, clock: Clock) -> Result<Command> {
        Ok(Command::Configure(Changes { unset: self.unset, ..self.changeable.changes(clock)? }))
    }
}

impl Flags for Init {
    const WRITES: Option<Operation> = Some(Operation::Init);

    fn command(self, clock: Clock) -> Result<Command> {
        let Changes { limits, lease, replay_window, policy, breaker, .. } =
            self.changeable.changes(clock)?;
        let BreakerChanges { threshold, cooldown } = breaker.unwrap_or_default();
        let threshold = threshold.unwrap_or(Breaker::default().threshold);
        Ok(Command::Init(Setup {
            breaker: Some(Breaker { threshold, cooldown }),
            preset: self.preset,
            limits,
            clock: self.clock,
            durability: self.durability,
            order: self.order,
            lease,
            replay_window,
            policy,
            seed: self.seed,
        }))
    }

    fn clock(&self, _: &mut Database) -> Result<Clock> {
        Ok(self.clock.unwrap_or(self.preset.unwrap_or_default().settings().clock))
    }
}
