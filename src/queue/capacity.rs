//! Capacity: who holds how much, and whether one more task fits.
//!
//! Usage is a running total, changed in the same transaction as the task that it counts, so a
//! check costs the same at any backlog.

use rusqlite::{Row, named_params};
use serde::{Deserialize, Serialize};

use super::Result;
use super::store::executor::{Query, Statement, counter, sql};
use super::store::transaction::Transaction;
use super::task::Task;

sql! {
    GLOBAL_FULL = "global_full", "Would one more task overflow the whole queue?",
"SELECT slots, bytes FROM usage
WHERE tenant = ''
  AND (slots + 1 > :max_slots
       OR bytes + :bytes > :max_bytes)";
    TENANT_FULL = "tenant_full", "Would it overflow this tenant's share?",
"SELECT slots, bytes FROM usage
WHERE tenant = :tenant
  AND (slots + 1 > :max_slots
       OR bytes + :bytes > :max_bytes)";
    TAKE = "take_capacity", "Count the task, for the queue and for its tenant.",
"INSERT INTO usage
VALUES ('', 1, :bytes), (:tenant, 1, :bytes)
ON CONFLICT DO UPDATE
SET slots = slots + 1, bytes = bytes + :bytes";
    FREE = "free_capacity", "Give its capacity back to the queue.",
"UPDATE usage
SET slots = slots - 1, bytes = bytes - :bytes
WHERE tenant = ''";
    FREE_SHARE = "free_tenant_share", "Give it back to its tenant too.",
"UPDATE usage
SET slots = slots - 1, bytes = bytes - :bytes
WHERE tenant = :tenant";
}

/// Slots and payload bytes that unfinished tasks hold. In JSON it is the pair `[slots, bytes]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(u64, u64)", into = "(u64, u64)")]
#[cfg_attr(feature = "web", derive(tsify::Tsify), tsify(type = "[number, number]"))]
pub struct Usage {
    /// The number of tasks.
    pub slots: u64,
    /// The bytes of their payloads.
    pub bytes: u64,
}

impl Usage {
    pub(crate) fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { slots: counter(row, "slots")?, bytes: counter(row, "bytes")? })
    }
}

impl From<(u64, u64)> for Usage {
    fn from((slots, bytes): (u64, u64)) -> Self {
        Self { slots, bytes }
    }
}

impl From<Usage> for (u64, u64) {
    fn from(usage: Usage) -> Self {
        (usage.slots, usage.bytes)
    }
}

/// A limit that can cause a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// The number of unfinished tasks in the queue.
    GlobalSlots,
    /// The payload bytes of those tasks.
    GlobalBytes,
    /// The number of one tenant's unfinished tasks.
    TenantSlots,
    /// The payload bytes of that tenant's unfinished tasks.
    TenantBytes,
    /// The bytes of one payload or checkpoint.
    MaxPayload,
    /// The number of one task's checkpoints.
    Checkpoints,
    /// The total bytes of one task's checkpoints.
    CheckpointBytes,
}

/// The numbers behind a refusal: `used + asked` is more than `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Shortage {
    /// The limit that was hit. It decides whether the numbers are counts or bytes.
    pub limit: Limit,
    /// The value of that limit.
    pub max: u64,
    /// The amount already in use.
    pub used: u64,
    /// The amount that the request needs.
    pub asked: u64,
}

/// Why a task does not fit.
pub(crate) enum Full {
    Oversize(Shortage),
    Global(Shortage),
    Tenant(Shortage),
}

impl Transaction<'_> {
    /// Checks that one more task fits. Before it refuses, it ends overdue tasks to free their
    /// capacity, because there may be no worker running to do that.
    pub fn make_room(&mut self, tenant: &str, bytes: u64) -> Result<Option<Full>> {
        if let Some(shortage) = self.oversize(bytes) {
            return Ok(Some(Full::Oversize(shortage)));
        }
        while let Some(shortage) = self.global_shortage(bytes)? {
            if !self.end_overdue(None)? {
                return Ok(Some(Full::Global(shortage)));
            }
        }
        while let Some(shortage) = self.tenant_shortage(tenant, bytes)? {
            if !self.end_overdue(Some(tenant))? {
                return Ok(Some(Full::Tenant(shortage)));
            }
        }
        Ok(None)
    }

    pub fn oversize(&self, bytes: u64) -> Option<Shortage> {
        let max = self.settings.limits.max_payload;
        (bytes > max).then_some(Shortage { limit: Limit::MaxPayload, max, used: 0, asked: bytes })
    }

    fn global_shortage(&mut self, bytes: u64) -> Result<Option<Shortage>> {
        let limits = self.settings.limits;
        let slots = (Limit::GlobalSlots, limits.global_slots);
        self.shortage(GLOBAL_FULL, "", bytes, slots, (Limit::GlobalBytes, limits.global_bytes))
    }

    fn tenant_shortage(&mut self, tenant: &str, bytes: u64) -> Result<Option<Shortage>> {
        let limits = self.settings.limits;
        let slots = (Limit::TenantSlots, limits.tenant_slots);
        self.shortage(TENANT_FULL, tenant, bytes, slots, (Limit::TenantBytes, limits.tenant_bytes))
    }

    fn shortage(
        &mut self,
        check: Statement<'_>,
        tenant: &str,
        bytes: u64,
        (slot_limit, max_slots): (Limit, u64),
        (byte_limit, max_bytes): (Limit, u64),
    ) -> Result<Option<Shortage>> {
        let args = named_params! {
            ":tenant": tenant, ":bytes": bytes, ":max_slots": max_slots, ":max_bytes": max_bytes,
        };
        let full = self.first(check, args, Usage::read)?;
        // A new tenant has no row to check, yet its first task alone may be too big.
        let full = full.or((bytes > max_bytes).then(Usage::default));
        Ok(full.map(|Usage { slots: used_slots, bytes: used_bytes }| {
            if used_slots >= max_slots {
                Shortage { limit: slot_limit, max: max_slots, used: used_slots, asked: 1 }
            } else {
                Shortage { limit: byte_limit, max: max_bytes, used: used_bytes, asked: bytes }
            }
        }))
    }

    pub fn take_capacity(&mut self, tenant: &str, bytes: u64) -> Result<()> {
        self.execute(TAKE, named_params! { ":tenant": tenant, ":bytes": bytes }).map(drop)
    }

    pub fn free_capacity(&mut self, task: &Task) -> Result<()> {
        // These statements do not use `:seq`. A flawed design that replaces them does.
        let args = named_params! { ":seq": task.seq, ":tenant": task.tenant, ":bytes": task.bytes };
        self.execute_guarded(FREE, args)?;
        self.execute_guarded(FREE_SHARE, args)
    }
}
