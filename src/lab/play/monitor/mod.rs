//! Invariants about a whole run, which no single state of the rows can show.
//!
//! The monitor sees every reply, even a lost one, and keeps its own count. It shares no code with
//! the queue, and does not know which design it is watching.

mod promises;
mod seen;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};

use super::outside::{Outside, Receipt};
use crate::command::{Command, Reply, Report, Request, Verdict};
use crate::lab::host::Host;
use crate::ledger::{Balance, CallState, Reserve};
use crate::read::Violation;
use crate::{Admission, Claim, ErrorClass, Policy, Result, Settings};
pub use promises::{promise_of, promises, violation};
pub use seen::{Records, Seen};

#[derive(Clone, Debug, Default, Hash)]
pub struct Monitor {
    accepted: BTreeMap<String, Accepted>,
    /// The task id, generation and name of each dispatched call.
    dispatched: BTreeSet<(String, u64, String)>,
    unfinished_at: LastSeenUnfinished,
    purged: BTreeSet<String>,
}

/// The last tick at which each task was seen unfinished. Its replay window began no earlier.
#[derive(Clone, Debug, Default)]
struct LastSeenUnfinished(BTreeMap<String, u64>);

/// Hashes nothing. Only a purge reads these ticks, and the search never purges.
impl Hash for LastSeenUnfinished {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Debug, Hash)]
struct Accepted {
    work: (String, String, Policy),
    deadline: Option<u64>,
    max_attempts: Option<u64>,
    attempts: u64,
    cancelled: bool,
    denied: bool,
}

impl Monitor {
    pub fn knows(&self, id: &str) -> bool {
        self.accepted.contains_key(id)
    }

    pub fn tasks(&self) -> usize {
        self.accepted.len()
    }

    /// Checks a request that `outside` has just received.
    pub fn see_request(&self, request: &Receipt, outside: &Outside) -> Option<Violation> {
        let is_keyed_work = |receipt: &Receipt| receipt.did_work() && receipt.has_operation_key;
        let under_another_key = |done: &Receipt| {
            done.is_for_the_same_work(request) && done.id == request.id && done.key != request.key
        };
        // After a purge, an id can name two tasks, each with its own operation key.
        let twice = is_keyed_work(request)
            && !self.purged.contains(&request.id)
            && outside.receipts.iter().any(|done| is_keyed_work(done) && under_another_key(done));
        twice.then(|| {
            violation(
                "keyed_work_once",
                format!("the work of task {} was done twice, with two different keys", request.id),
            )
        })
    }

    /// Applies new settings. A lower `max_attempts` does not cancel a retry already granted.
    pub fn follow(&mut self, settings: &Settings) {
        for task in self.accepted.values_mut().filter(|task| task.work.2.max_attempts.is_none()) {
            task.max_attempts = settings.policy.max_attempts.map(|max| max.max(task.attempts + 1));
        }
    }

    /// Checks one command.
    pub fn see(
        &mut self,
        request: &Request,
        seen: Seen<'_>,
        settings: &Settings,
        host: &mut impl Host,
    ) -> Result<Option<Violation>> {
        let (command, now) = (&request.command, request.tick.unwrap_or_default());
        let took_effect = seen.took_effect(command);
        if took_effect {
            self.note(command);
        }
        if let Seen::Reply(reply) = seen
            && let Some(id) = seen_unfinished(command, reply)
        {
            self.unfinished_at.0.insert(id.into(), now);
        }
        let broken = match command {
            Command::Purge {} => self.forget_purged(now, settings, host).map(|()| None)?,
            Command::Admit { id, .. } => {
                seen.admission(id).and_then(|admission| self.admitted(request, admission, settings))
            }
            Command::Claim { .. } => seen.claimed().and_then(|id| self.claimed(id, now)),
            // A replay reserves nothing, so it cannot be what takes an account past its limit.
            Command::Reserve { cost, .. }
                if took_effect && !matches!(seen, Seen::Reply(Reply::Reserve(Reserve::Replay))) =>
            {
                overcommitted(cost.keys(), host)?
            }
            _ => None,
        };
        if broken.is_some() { Ok(broken) } else { self.refunded(command.id(), host) }
    }

    /// Forgets purged tasks, except those purged too early: a repeat of one must still be caught.
    fn forget_purged(&mut self, now: u64, settings: &Settings, host: &mut impl Host) -> Result<()> {
        let Reply::Snapshot(Report::Ok(left)) = host.look(Command::Snapshot {})? else {
            return Ok(());
        };
        let left: BTreeSet<_> = left.tasks.into_iter().map(|task| task.id).collect();
        let in_window = |id| {
            self.unfinished_at.0.get(id).is_some_and(|seen| now < seen + settings.replay_window)
        };
        let gone = self.accepted.keys().filter(|id| !left.contains(*id) && !in_window(*id));
        for id in gone.cloned().collect::<Vec<_>>() {
            self.accepted.remove(&id);
            self.dispatched.retain(|(task, ..)| *task != id);
            self.purged.insert(id);
        }
        Ok(())
    }

    /// Records what a command has changed, once it has taken effect.
    fn note(&mut self, command: &Command) {
        let task = command.id().and_then(|id| self.accepted.get_mut(id));
        match (command, task) {
            (Command::Redrive { .. }, Some(task)) => (task.attempts, task.denied) = (0, false),
            (Command::Defer { .. }, Some(task)) => task.attempts = task.attempts.saturating_sub(1),
            (Command::Cancel { .. } | Command::CancelUnstarted { .. }, Some(task)) => {
                task.cancelled = true
            }
            (Command::Fail { class: ErrorClass::Permanent, .. }, Some(task)) => task.denied = true,
            (Command::Dispatch { id, generation, call }, Some(_)) => {
                self.dispatched.insert((id.clone(), *generation, call.clone()));
            }
            (Command::RedriveAll { .. }, _) => {
                self.accepted.values_mut().for_each(|task| task.attempts = 0)
            }
            (Command::RedriveFailed {}, _) => {
                self.accepted
                    .values_mut()
                    .for_each(|task| (task.attempts, task.denied) = (0, false));
            }
            _ => {}
        }
    }

    fn admitted(
        &mut self,
        request: &Request,
        admission: &Admission,
        settings: &Settings,
    ) -> Option<Violation> {
        let Command::Admit { id, tenant, payload, policy } = &request.command else { return None };
        let work = (tenant.clone(), payload.clone(), policy.unwrap_or_default());
        match (self.accepted.get(id), admission) {
            (Some(known), Admission::Accepted { .. }) if known.work == work => {
                Some(violation("replay_recognised", format!("the queue accepted task {id} twice")))
            }
            (Some(_), Admission::Replay { .. }) => None,
            (Some(known), _) if known.work == work => Some(violation(
                "replay_recognised",
                format!("the queue accepted task {id} earlier, but now refuses it"),
            )),
            (_, Admission::Accepted { .. }) => {
                let Policy { deadline, max_attempts, .. } = work.2.or(settings.policy);
                let deadline = deadline.zip(request.tick).map(|(allowed, now)| now + allowed);
                self.accepted.insert(
                    id.clone(),
                    Accepted {
                        work,
                        deadline,
                        max_attempts,
                        attempts: 0,
                        cancelled: false,
                        denied: false,
                    },
                );
                None
            }
            _ => None,
        }
    }

    fn claimed(&mut self, id: &str, now: u64) -> Option<Violation> {
        let task = self.accepted.get_mut(id)?;
        // Without a limit, counting attempts would only make equal search states differ.
        task.attempts += u64::from(task.max_attempts.is_some());
        if task.cancelled || task.denied {
            return Some(violation(
                "no_means_no",
                format!("task {id} is claimed after a cancel or a permanent error"),
            ));
        }
        if let Some(deadline) = task.deadline.filter(|&deadline| now >= deadline) {
            return Some(violation(
                "deadline_holds",
                format!("task {id} starts at tick {now}, but its deadline was tick {deadline}"),
            ));
        }
        let max = task.max_attempts.filter(|&max| task.attempts > max)?;
        Some(violation(
            "attempts_bounded",
            format!("task {id} is on attempt {}, but its limit is {max}", task.attempts),
        ))
    }

    fn refunded(&self, id: Option<&str>, host: &mut impl Host) -> Result<Option<Violation>> {
        let Some(id) = id.filter(|id| self.dispatched.iter().any(|(known, ..)| known == id)) else {
            return Ok(None);
        };
        let calls = seen::calls_of(id, host)?;
        let mut released = calls.into_iter().filter(|call| call.state == CallState::Released);
        let refunded = released.find(|call| {
            self.dispatched.contains(&(call.id.clone(), call.generation, call.call.clone()))
        });
        Ok(refunded.map(|call| {
            violation(
                "sent_money_held",
                format!(
                    "task {id} has dispatched the call \"{}\", but its money was released",
                    call.call
                ),
            )
        }))
    }
}

/// Returns the id of the task that this reply shows was unfinished before the command.
fn seen_unfinished<'a>(command: &'a Command, reply: &'a Reply) -> Option<&'a str> {
    match reply {
        Reply::Claim(Claim::Claimed(task)) => Some(&task.token.id),
        Reply::Admit(Admission::Accepted { .. })
        | Reply::Resolve(_)
        | Reply::Fail(_)
        | Reply::Cancel(_)
        | Reply::CancelUnstarted(_)
        | Reply::Reconcile(_) => command.id().filter(|_| reply.verdict() == Verdict::Success),
        _ => None,
    }
}

fn overcommitted<'a>(
    accounts: impl Iterator<Item = &'a String>,
    host: &mut impl Host,
) -> Result<Option<Violation>> {
    for account in accounts {
        if let Reply::Balance(Balance::Found(found)) =
            host.look(Command::Balance { account: account.clone() })?
            && found.reserved + found.spent > found.limit
        {
            let detail = format!(
                "{} {account} are reserved or spent, but the budget is {}",
                found.reserved + found.spent,
                found.limit
            );
            return Ok(Some(violation("budget_holds", detail)));
        }
    }
    Ok(None)
}
