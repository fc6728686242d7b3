//! Admits many tasks of one tenant in one transaction: all that are new, or none.

use std::collections::BTreeMap;

use rusqlite::named_params;

use super::admit::{recognise, store};
use super::error::DAMAGED;
use super::store::crash_point::Operation;
use super::store::executor::{Query, sql};
use super::store::transaction::Transaction;
use super::{
    Admission, Error, Limit, NewTask, Part, Policy, Queue, Result, Shortage, State, Usage,
};

sql! {
    unlisted:
    HELD = "held_capacity", "How much does the queue or a tenant hold?",
"SELECT slots, bytes FROM usage WHERE tenant = :tenant";
}

pub(crate) enum BatchAdmission {
    Admitted {
        accepted: u64,
        /// How many of the tasks that were accepted before are in each state.
        replayed: BTreeMap<State, u64>,
    },
    /// Nothing was stored.
    Refused {
        /// The index of each task whose id belongs to different work, and the part that differs.
        conflicts: Vec<(usize, Part)>,
        /// The index of each new task that is over `max_payload`.
        oversize: Vec<usize>,
        /// Every limit that the new tasks would pass.
        shortages: Vec<Shortage>,
    },
}

impl Queue {
    /// Admits each `(id, payload)` that is new, unless any is refused. The ids must all differ.
    pub(crate) fn admit_batch<'a>(
        &mut self,
        tenant: &str,
        policy: Policy,
        work: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<BatchAdmission> {
        self.write(Operation::Admit, |tx| {
            let (mut new, mut replayed) = (Vec::new(), BTreeMap::new());
            let (mut conflicts, mut oversize) = (Vec::new(), Vec::new());
            let task = |id, payload| NewTask { id, tenant, payload, policy };
            for (index, (id, payload)) in work.enumerate() {
                task(id, payload).check()?;
                match recognise(tx, &task(id, payload))? {
                    Some(Admission::Conflict { differs }) => conflicts.push((index, differs)),
                    Some(Admission::Replay { state: Some(state) }) => {
                        *replayed.entry(state).or_default() += 1;
                    }
                    Some(_) => return Err(Error::storage(DAMAGED)),
                    None => {
                        oversize.extend(tx.oversize(payload.len() as u64).map(|_| index));
                        new.push((id, payload));
                    }
                }
            }
            let sizes = new.iter().map(|(_, payload)| payload.len() as u64);
            let asked = Usage { slots: new.len() as u64, bytes: sizes.clone().sum() };
            let mut shortages = make_room(tx, tenant, asked)?;
            shortages.extend(sizes.max().and_then(|largest| tx.oversize(largest)));
            if !(conflicts.is_empty() && shortages.is_empty()) {
                return Ok(BatchAdmission::Refused { conflicts, oversize, shortages });
            }
            for (id, payload) in new {
                store(tx, &task(id, payload), payload.len() as u64)?;
            }
            Ok(BatchAdmission::Admitted { accepted: asked.slots, replayed })
        })
    }
}

/// Returns the limits that `asked` would pass, after it has ended overdue tasks to free capacity.
fn make_room(tx: &mut Transaction<'_>, tenant: &str, asked: Usage) -> Result<Vec<Shortage>> {
    let limits = tx.settings.limits;
    loop {
        let mut held_by = |tenant: &str| {
            let usage = tx.first(HELD, named_params! { ":tenant": tenant }, Usage::read);
            usage.map(Option::unwrap_or_default)
        };
        let (all, own) = (held_by("")?, held_by(tenant)?);
        let shortages: Vec<_> = [
            (Limit::GlobalSlots, limits.global_slots, all.slots, asked.slots),
            (Limit::GlobalBytes, limits.global_bytes, all.bytes, asked.bytes),
            (Limit::TenantSlots, limits.tenant_slots, own.slots, asked.slots),
            (Limit::TenantBytes, limits.tenant_bytes, own.bytes, asked.bytes),
        ]
        .into_iter()
        .filter(|&(_, max, used, asked)| asked > 0 && used + asked > max)
        .map(|(limit, max, used, asked)| Shortage { limit, max, used, asked })
        .collect();
        if shortages.is_empty() || !tx.end_overdue(None)? {
            return Ok(shortages);
        }
    }
}
