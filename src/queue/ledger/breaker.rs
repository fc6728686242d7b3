//! Circuit breakers, one for each service. They are rows, so all workers share them and a restart
//! does not reset them.

use rusqlite::named_params;

use super::CallRecord;
use crate::Result;
use crate::queue::store::clock;
use crate::queue::store::executor::{Query, columns, sql};
use crate::queue::store::transaction::Transaction;

sql! {
    OPEN = "breaker_open", "Is this service's breaker open?",
"SELECT retry_at, probe FROM breakers
WHERE service = :service AND retry_at IS NOT NULL";
    PROBE_OUT = "probe_out", "Is its probe still under way?",
"SELECT lease
FROM calls JOIN tasks USING (seq, generation)
WHERE number = :probe AND lease > :now
  AND calls.state IN ('reserved', 'dispatched')
  AND tasks.state IN ('inflight', 'cancel_requested')";
    START_PROBE = "start_probe", "Let this one call through, and no other.",
"UPDATE breakers SET probe = :number
WHERE service = :service";
    CLOSE = "close_breaker", "The service works. While the breaker is open, only the probe can say so.",
"DELETE FROM breakers
WHERE service = :service
  AND (retry_at IS NULL OR probe = :number)";
    COUNT_FAILURE = "count_failure", "One more failure in a row.",
"INSERT INTO breakers (service, failures)
VALUES (:service, 1)
ON CONFLICT DO UPDATE SET failures = failures + 1
WHERE retry_at IS NULL OR probe = :number";
    TRIP = "trip_breaker", "With that many, or after a failed probe, leave the service alone for a while.",
"UPDATE breakers
SET retry_at = :retry_at, probe = NULL
WHERE service = :service
  AND (failures >= :threshold OR probe = :number)";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BreakerVerdict {
    Free,
    AsProbe,
    Barred { retry_at: u64 },
}

impl Transaction<'_> {
    pub(super) fn breaker_verdict(&mut self, service: Option<&str>) -> Result<BreakerVerdict> {
        let (Some(service), now) = (service, self.now) else { return Ok(BreakerVerdict::Free) };
        let args = named_params! { ":service": service };
        let open = self.first(OPEN, args, |row| Ok(columns!(row => retry_at, probe)))?;
        let Some((retry_at, probe)): Option<(u64, Option<i64>)> = open else {
            return Ok(BreakerVerdict::Free);
        };
        if retry_at > now {
            return Ok(BreakerVerdict::Barred { retry_at });
        }
        // An unsettled probe ends with its lease, so a dead worker cannot keep the breaker open.
        let probe_ends =
            self.first(PROBE_OUT, named_params! { ":probe": probe, ":now": now }, |row| {
                row.get(0)
            })?;
        Ok(probe_ends
            .map_or(BreakerVerdict::AsProbe, |retry_at| BreakerVerdict::Barred { retry_at }))
    }

    pub(super) fn start_probe(&mut self, service: Option<&str>, number: i64) -> Result<()> {
        self.execute(START_PROBE, named_params! { ":service": service, ":number": number })
            .map(drop)
    }

    /// Updates the breaker after a call. An unknown outcome is a failure, since a dead service
    /// times out.
    pub(super) fn tell_breaker(&mut self, call: &CallRecord, succeeded: bool) -> Result<()> {
        let Some(service) = &call.service else { return Ok(()) };
        let settings = self.settings;
        let retry_at = clock::after(self.now, settings.breaker.cooldown.unwrap_or(settings.lease));
        let args = named_params! {
            ":service": service, ":number": call.number,
            ":threshold": settings.breaker.threshold, ":retry_at": retry_at,
        };
        if succeeded {
            self.execute(CLOSE, args)?;
        } else if self.execute(COUNT_FAILURE, args)? > 0 {
            self.execute(TRIP, args)?;
        }
        Ok(())
    }
}
