//! Changing the limits and defaults of a queue that is in use.

use rusqlite::named_params;
use serde::{Deserialize, Serialize};

use super::store::crash_point::Operation;
use super::store::executor::{Query, sql};
use super::store::transaction::Commit;
use super::{Error, Limits, Queue, Result, Settings};

sql! {
    CHANGE = "change_settings", "Store the new settings.", "UPDATE settings SET document = :document";
    NOTE_LOWERING = "note_lowering", "What was admitted so far may stay, even above the new limit.",
"UPDATE settings
SET lowered_at = ifnull((SELECT max(seq) FROM intents), 0)";
    ANNOUNCE = "announce_settings", "Every handle sees this when it next reads the clock.",
"UPDATE clock SET settings_revision = settings_revision + 1";
}

/// The outcome of `configure`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(tag = "status", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Configure {
    /// The changes are stored.
    Configured {
        /// All the settings, after the change.
        settings: Settings,
    },
}

impl Queue {
    /// Changes settings: `queue.configure(|settings| settings.limits.tenant_slots = 50)`. Every
    /// handle follows them from its next operation. Lowering a limit evicts nothing: new work is
    /// refused until there is room.
    ///
    /// It is an error to change `clock`, `durability`, `order` or `seed`, or to call this inside
    /// [`Queue::together`].
    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) -> Result<Configure> {
        // A shared commit may still roll back, and the handle must not cache such settings.
        let shares_a_commit = !matches!(self.commit, Commit::Own);
        self.write(Operation::Configure, |tx| {
            if shares_a_commit {
                return Err(Error::invalid("configure cannot share a commit"));
            }
            let (old, mut settings) = (tx.settings, tx.settings.clone());
            change(&mut settings);
            settings.check()?;
            let fixed = |of: &Settings| (of.clock, of.durability, of.order, of.seed);
            if fixed(&settings) != fixed(old) {
                return Err(Error::invalid("clock, durability, order and seed are fixed by init"));
            }
            if settings != *old {
                let document = settings.to_json().to_string();
                tx.execute(CHANGE, named_params! { ":document": document })?;
                tx.execute(ANNOUNCE, &[])?;
            }
            if each(settings.limits).iter().zip(each(old.limits)).any(|(&new, old)| new < old) {
                tx.execute(NOTE_LOWERING, &[])?;
            }
            Ok(Configure::Configured { settings })
        })
    }
}

fn each(limits: Limits) -> [u64; 5] {
    let Limits { global_slots, global_bytes, tenant_slots, tenant_bytes, max_payload } = limits;
    [global_slots, global_bytes, tenant_slots, tenant_bytes, max_payload]
}
