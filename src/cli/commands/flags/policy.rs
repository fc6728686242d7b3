//! The flags of a policy, for one task or as the queue's default.

use clap::Args;

use crate::cli::terminal::units::{Span, ticks};
use crate::{Clock, Policy, Result};

pub const DURATIONS: &str = "A DURATION has a unit on the wall clock (500ms, 30s, 2m, 1h), and is a \
                             plain number of ticks on the logical clock.";

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyFlags {
    /// Wait this long before the first attempt
    #[arg(long, value_name = "DURATION")]
    delay: Option<Span>,
    /// Give up this long after admission, waiting and all attempts included
    #[arg(long, value_name = "DURATION")]
    deadline: Option<Span>,
    /// The longest that one attempt may run
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Span>,
    /// Quarantine the task after this many attempts
    #[arg(long, value_name = "N")]
    max_attempts: Option<u64>,
    /// The most outside calls, over all attempts
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// The wait after the first failure; it doubles with each further one
    #[arg(long, value_name = "DURATION")]
    backoff_base: Option<Span>,
    /// The longest wait between attempts
    #[arg(long, value_name = "DURATION")]
    backoff_cap: Option<Span>,
    /// Wait a random time below the backoff
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    jitter: Option<bool>,
    /// Doing the work twice is as good as doing it once
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    idempotent: Option<bool>,
}

impl PolicyFlags {
    pub fn policy(&self, clock: Clock) -> Result<Policy> {
        Ok(Policy {
            delay: ticks("--delay", self.delay, clock)?,
            deadline: ticks("--deadline", self.deadline, clock)?,
            timeout: ticks("--timeout", self.timeout, clock)?,
            max_attempts: self.max_attempts,
            max_calls: self.max_calls,
            backoff_base: ticks("--backoff-base", self.backoff_base, clock)?,
            backoff_cap: ticks("--backoff-cap", self.backoff_cap, clock)?,
            jitter: self.jitter,
            idempotent: self.idempotent,
        })
    }
}
