//! What a queue is created with.

use clap::Args;

use super::policy::{DURATIONS, PolicyFlags};
use super::values::keyword;
use crate::cli::call::Flags;
use crate::cli::database::Database;
use crate::cli::units::{Span, parse_size, ticks};
use crate::command::{Command, LimitChanges, Setup};
use crate::{Breaker, Clock, Durability, Operation, Order, Preset, Result};

#[derive(Args)]
#[command(after_help = format!("A SIZE is in bytes, or has a unit (256KiB, 64MiB). {DURATIONS}"))]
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
    /// How long a claim lasts
    #[arg(long, value_name = "DURATION")]
    lease: Option<Span>,
    /// Makes jitter and operation keys repeatable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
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

impl Flags for Init {
    const WRITES: Option<Operation> = Some(Operation::Init);

    fn command(self, clock: Clock) -> Result<Command> {
        let Self { global_slots, global_bytes, tenant_slots, tenant_bytes, max_payload, .. } = self;
        let limits =
            LimitChanges { global_slots, global_bytes, tenant_slots, tenant_bytes, max_payload };
        Ok(Command::Init(Setup {
            breaker: Some(Breaker {
                threshold: self.breaker_threshold.unwrap_or(Breaker::default().threshold),
                cooldown: ticks("--breaker-cooldown", self.breaker_cooldown, clock)?,
            }),
            preset: self.preset,
            limits: Some(limits),
            clock: self.clock,
            durability: self.durability,
            order: self.order,
            lease: ticks("--lease", self.lease, clock)?,
            policy: Some(self.policy.policy(clock)?),
            seed: self.seed,
        }))
    }

    fn clock(&self, _: &mut Database) -> Result<Clock> {
        Ok(self.clock.unwrap_or(self.preset.unwrap_or_default().settings().clock))
    }
}
