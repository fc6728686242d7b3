//! The names of the invariants, and what each promises.

use crate::read::{INVARIANTS, Violation};

/// The invariants of a whole run.
const PROMISES: [(&str, &str); 9] = [
    (
        "replay_recognised",
        "A task that is sent again within the replay window is recognised as a replay",
    ),
    ("attempts_bounded", "A task is claimed at most max_attempts times between redrives"),
    ("deadline_holds", "No attempt starts at or after the deadline set at admission"),
    ("no_means_no", "No attempt starts after a cancel, or after a permanent error until a redrive"),
    ("budget_holds", "No reservation takes an account past its limit"),
    ("sent_money_held", "A dispatched call holds its money until it is settled"),
    (
        "keyed_work_once",
        "Work with an idempotency key happens once, while the service remembers the key",
    ),
    ("commits_survive", "A power cut undoes nothing that was committed"),
    ("done_means_done", "A task that the script checks is done only if its work happened"),
];

/// The names and promises of all invariants: those about the rows, then those about a whole run.
pub fn promises() -> impl Iterator<Item = (&'static str, &'static str)> {
    INVARIANTS.iter().map(|invariant| (invariant.name, invariant.promise)).chain(PROMISES)
}

/// Returns an invariant's promise, or nothing if no invariant has that name.
pub fn promise_of(invariant: &str) -> &'static str {
    promises().find(|(name, _)| *name == invariant).map_or("", |(_, promise)| promise)
}

pub fn violation(invariant: &str, detail: String) -> Violation {
    debug_assert!(PROMISES.iter().any(|(name, _)| *name == invariant));
    Violation { invariant: invariant.into(), detail }
}
