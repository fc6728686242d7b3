//! Phrases that the lessons' narration and the CLI's replies share.

mod unprintable;

use crate::{Reason, Stale, State};
pub use unprintable::is_unprintable;

pub const UNKNOWN_ID: &str = "no task has this id";

/// Formats a number with its noun: "1 slot", "2 slots".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Describes a state in the words that follow "the task is".
pub fn in_words(state: State) -> String {
    match state {
        State::Inflight => "in flight".into(),
        State::CancelRequested => "being cancelled".into(),
        State::Quarantined => "in quarantine".into(),
        _ => state.to_string(),
    }
}

/// Explains why a token is stale. `task` is what to call the task, `needed` is the state that the
/// command requires, and `when` formats a tick.
pub fn why_stale(task: &str, stale: Stale, needed: State, when: impl Fn(u64) -> String) -> String {
    let Stale { held, current: Some(current), state: Some(state), lease_end: Some(lease), .. } =
        stale
    else {
        return UNKNOWN_ID.into();
    };
    let (is, needs) = (in_words(state), in_words(needed));
    if held != current {
        format!(
            "the fencing token is generation {held}, but {task} is {is} at generation {current}"
        )
    } else if state != needed && !(state.is_claimed() && needed.is_claimed()) {
        format!("{task} is {is} at generation {current}, not {needs}")
    } else {
        format!("the lease of generation {held} ran out {}", when(lease))
    }
}

pub fn why_quarantined(reason: Reason) -> &'static str {
    match reason {
        Reason::Requested => "its worker asked for that",
        Reason::UnknownOutcome => "another attempt might do the work twice",
        Reason::AttemptsExhausted => "its attempts are used up",
        Reason::WaitTooLong => "the wait is over a day",
        Reason::UnstorableResult => "its result could not be stored whole",
    }
}
