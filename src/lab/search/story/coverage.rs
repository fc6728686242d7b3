//! Says in words what a search of a story tries, and what it does not.

use super::MOST_FAULTS;
use super::program::{MOST_RESTARTS, Program};
use crate::lab::script::Script;

/// The programs of further actors are not listed, and neither are a program's further steps.
const MOST_LISTED: usize = 12;

/// `parts` are the parts of one script, each on its own queue.
pub fn coverage(parts: &[Script]) -> Vec<String> {
    let mut programs: Vec<_> = parts.iter().flat_map(Program::all).collect();
    programs.retain(|program| program.copy_of.is_none() && !program.steps.is_empty());
    let more = |all: usize, what: &str| {
        (all > MOST_LISTED).then(|| format!("and {} more {what}", all - MOST_LISTED))
    };
    let describe = |program: &Program| {
        let verbs = program.steps.iter().take(MOST_LISTED).map(|step| step.verb().into());
        let verbs: Vec<_> = verbs.chain(more(program.steps.len(), "steps")).collect();
        format!("`{}` runs {}", program.actor, verbs.join(", "))
    };
    let listed = programs.iter().take(MOST_LISTED).map(describe);
    let listed: Vec<_> = listed.chain(more(programs.len(), "actors")).collect();
    let sends_work =
        programs.iter().any(|program| program.work(0..program.steps.len()).next().is_some());
    let checks = if sends_work {
        "Checks: the queue's invariants must hold. No work may happen twice. A worker may not mark a task done without the work that its program sends."
    } else {
        "Checks: the search checks only the queue's invariants, because no `send` in the script makes a service do any work."
    };
    let mut lines = vec![
        format!("Programs: {}.", listed.join("; ")),
        "Order: the search plays the script as written, then every other order of the programs' steps. The clock jumps only to the next tick at which a lease, a wait or an idempotency key runs out.".into(),
        format!("Faults: a run has up to {MOST_FAULTS} faults. A fault is a crash, a freeze that outlasts a lease, a lost reply or a power cut."),
        format!("Recovery: a worker starts again at `claim` after a fault, and after up to {MOST_RESTARTS} other refusals. A new worker runs the same steps in place of a frozen one. A client sends a command again if its reply was lost."),
        checks.into(),
    ];
    if parts.len() > 1 {
        lines.push(format!("Each of the script's {} queues is searched by itself.", parts.len()));
    }
    lines
}
