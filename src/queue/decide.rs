//! What follows an attempt that ended without a resolve: one pure function, with no SQL or clock.

use super::{Policy, Reason, clock};

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// The lease ran out, and nobody knows why.
    Lapsed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Attempt {
    pub ending: Ending,
    /// Counts from 1.
    pub number: u64,
    pub ended_at: u64,
    pub timed_out: bool,
    pub deadline: Option<u64>,
    pub policy: Policy,
    /// Decides the jitter.
    pub seed: u128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Next {
    Quarantine(Reason),
    Expire,
    Retry { at: u64 },
}

/// The first rule that fits decides.
pub(super) fn decide(attempt: &Attempt, now: u64) -> Next {
    let wait = match attempt.ending {
        Ending::Lapsed if attempt.timed_out => backoff(attempt),
        Ending::Lapsed => 0,
    };
    let at = clock::after(attempt.ended_at, wait);
    if attempt.deadline.is_some_and(|deadline| at.max(now) >= deadline) {
        return Next::Expire;
    }
    if attempt.policy.max_attempts.is_some_and(|max| attempt.number >= max) {
        return Next::Quarantine(Reason::AttemptsExhausted);
    }
    Next::Retry { at }
}

/// `min(cap, base * 2^(attempt - 1))`, or with jitter a uniform draw below that.
fn backoff(attempt: &Attempt) -> u64 {
    let Policy { backoff_base, backoff_cap, jitter, .. } = attempt.policy;
    let doublings = u32::try_from(attempt.number.saturating_sub(1)).unwrap_or(u32::MAX);
    let uncapped = backoff_base.unwrap_or(0).saturating_mul(2u64.saturating_pow(doublings));
    let backoff = uncapped.min(backoff_cap.unwrap_or(u64::MAX));
    if jitter == Some(true) && backoff > 0 {
        oorandom::Rand64::new(attempt.seed).rand_range(0..backoff)
    } else {
        backoff
    }
}
