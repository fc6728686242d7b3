//! The schedule of a worker's purges.

use std::time::{Duration, Instant};

use crate::worker::rules::ticks;
use crate::{Purge, Purged, Queue, Result};

const GAP: Duration = Duration::from_secs(1);
/// Queue time has jumped if it gains this much on the monotonic clock between two looks.
const JUMP_TICKS: u64 = 60_000;
/// A clock that has jumped may be wrong, and a purge cannot be undone. This leaves time for the
/// clock to be corrected.
const PAUSE_AFTER_JUMP: Duration = Duration::from_secs(3600);

#[derive(Default)]
pub(super) struct Purger {
    last_look: Option<(u64, Instant)>,
    not_before: Option<Instant>,
}

impl Purger {
    /// Purges one batch if it is time, so that heartbeats and claims get their turns in between.
    pub fn step(&mut self, queue: &mut Queue) -> Result<Purged> {
        let (now, instant) = (queue.now()?, Instant::now());
        if let Some((then, earlier)) = self.last_look.replace((now, instant))
            && now > then + ticks(instant - earlier) + JUMP_TICKS
        {
            self.not_before = Some(instant + PAUSE_AFTER_JUMP);
        }
        if self.not_before.is_some_and(|time| instant < time) {
            return Ok(Purged::default());
        }
        let Purge::Purged(batch) =
            if queue.purge_is_due()? { queue.purge()? } else { Purge::Purged(Purged::default()) };
        self.not_before = (!batch.more).then(|| instant + GAP);
        Ok(batch)
    }
}
