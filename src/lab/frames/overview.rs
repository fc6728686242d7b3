//! A summary of each step of a run, for the page's list of steps and its timeline.

use rusqlite::named_params;
use serde::Serialize;

use crate::Result;
use crate::command::Verdict;
use crate::lab::host::Simulator;
use crate::lab::play::{Event, Outcome, Player, narration};
use crate::lab::script::Step;
use crate::ledger::Account;
use crate::queue::store::executor::{Query, sql};
use crate::read::Violation;

sql! {
    unlisted:
    LEASE_OF = "lease_of", "Does the database agree with a worker?",
"SELECT 1 FROM task_rows
WHERE id = :id AND generation = :generation AND lease > :now
  AND state IN ('inflight', 'cancel_requested')";
    WAITING = "waiting", "Is any task in backoff?", "SELECT min(due) FROM tasks WHERE due > :now AND state = 'queued'";
    DEADLINE = "next_deadline", "Is any task running out of time?", "SELECT min(deadline) FROM tasks WHERE ends_at IS NOT NULL AND due IS NOT NULL";
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Overview {
    pub steps: Vec<StepSummary>,
    /// The number of steps after which the prediction is answered.
    pub reveal: usize,
    pub has_race: bool,
    /// The first step after which an invariant is broken, and how.
    pub broken: Option<(usize, Violation)>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct StepSummary {
    pub line: usize,
    pub tick: u64,
    pub actor: Option<String>,
    pub label: String,
    /// The command's op, or the kind of step if it is not a command.
    pub verb: &'static str,
    pub subject: Option<String>,
    pub status: Option<String>,
    pub verdict: Option<Verdict>,
    pub crash: bool,
    /// The leases that a worker believes it holds after this step, or that are still live.
    pub leases: Vec<LeaseSpan>,
    /// The earliest tick at which a backoff or delay ends.
    pub waits_until: Option<u64>,
    /// The earliest deadline of an unfinished task.
    pub deadline: Option<u64>,
    pub accounts: Vec<Account>,
    pub surprise: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct LeaseSpan {
    pub actor: String,
    pub id: String,
    pub generation: u64,
    pub since: u64,
    pub until: u64,
    /// Whether the database agrees that this lease is still held.
    pub live: bool,
}

/// Lists the leases after a step. A live lease in `earlier` is kept even if its worker has died.
fn leases(player: &mut Player<Simulator>, earlier: &[LeaseSpan]) -> Result<Vec<LeaseSpan>> {
    let believed = player.world.actors.iter().filter(|actor| actor.working).filter_map(|actor| {
        let task = actor.claim.as_ref()?;
        let (id, generation) = (task.token.id.clone(), task.token.generation);
        Some(LeaseSpan {
            actor: actor.name.clone(),
            id,
            generation,
            since: task.now,
            until: task.lease_end,
            live: false,
        })
    });
    let mut spans: Vec<_> = believed.collect();
    let believed = spans.len();
    for span in earlier.iter().filter(|span| span.live) {
        if !spans.iter().any(|known| (&known.id, known.generation) == (&span.id, span.generation)) {
            spans.push(span.clone());
        }
    }
    for span in &mut spans {
        let args = named_params! { ":id": span.id, ":generation": span.generation, ":now": player.world.tick };
        span.live = player.host.connection()?.first(LEASE_OF, args, |_| Ok(()))?.is_some();
    }
    let orphans = spans.split_off(believed);
    spans.extend(orphans.into_iter().filter(|span| span.live));
    Ok(spans)
}

impl StepSummary {
    /// Summarises `step`, which `player` has just played.
    pub(crate) fn new(
        step: &Step,
        event: Event,
        player: &mut Player<Simulator>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let leases = leases(player, earlier.map_or(&[], |summary| &summary.leases))?;
        let connection = player.host.connection()?;
        let verb = step.verb();
        Ok(Self {
            line: step.line,
            tick: step.tick,
            actor: step.actor().map(String::from),
            label: narration::label(step),
            verb,
            status: event.outcome.status(),
            verdict: match &event.outcome {
                Outcome::Replied { reply, .. } => Some(reply.verdict()),
                Outcome::Sent(receipt) if receipt.refusal.is_some() => Some(Verdict::Refusal),
                Outcome::NoClaim | Outcome::Occupied => Some(Verdict::Refusal),
                _ => None,
            },
            crash: matches!(event.outcome, Outcome::Crashed { .. })
                || matches!(verb, "die" | "power_cut"),
            subject: event.subject,
            leases,
            waits_until: connection
                .one(WAITING, named_params! { ":now": step.tick }, |row| row.get(0))?,
            deadline: connection.one(DEADLINE, &[], |row| row.get(0))?,
            accounts: Account::all(connection)?,
            surprise: event.surprise,
        })
    }
}
