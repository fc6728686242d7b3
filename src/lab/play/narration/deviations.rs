//! Narration of a command that a flawed design has run in its own way. The usual sentences give the
//! real design's reasons, so these say only what the reply and the rows show.

use super::Who;
use crate::command::{Command, Failure, Reply};
use crate::lab::host::{Cell, Datum, Deviation, Difference};

/// Further differences are not told, to keep the narration short.
const MOST_TOLD: usize = 2;

pub(super) fn of_reply(
    who: Who<'_>,
    command: &Command,
    reply: &Reply,
    deviation: &Deviation,
) -> String {
    if let Reply::Error(Failure::Error(error)) = reply {
        return format!("The command from {who} is an error: {error}.");
    }
    let subject = command.id().map(|id| format!(" of `{id}`")).unwrap_or_default();
    let commits = match deviation.commits {
        0 | 1 => String::new(),
        commits => format!(", after {commits} commits"),
    };
    let opening = format!("The `{}`{subject} from {who}", command.op());
    if deviation.disagreement.is_some() {
        return of_wrong_guard(&opening, reply.status(), deviation);
    }
    let changes = tell(&deviation.changes, |Difference { fact, from, to }| {
        format!("{fact} goes from {from} to {to}")
    });
    format!("{opening} gets the reply `{}`{commits}.{changes}", reply.status())
}

/// Says what a learner's guard did, on which values, and what should have happened. `opening` names
/// the command, and `status` is its reply.
pub fn of_wrong_guard(opening: &str, status: &str, deviation: &Deviation) -> String {
    let result = if status == deviation.real_status {
        let rows = tell(&deviation.against_real, |Difference { fact, from, to }| {
            format!("{fact} is {to}, and should be {from}")
        });
        format!(
            "{opening} gets the right reply, but changes the rows differently from the real guard.{rows}"
        )
    } else {
        format!("{opening} gets `{status}`, and should get `{}`.", deviation.real_status)
    };
    let Some([held, values @ ..]) = deviation.disagreement.as_deref() else { return result };
    let (was, should) =
        if held.value == Some(Datum::Integer(1)) { ("true", "false") } else { ("false", "true") };
    let values: Vec<_> = values.iter().map(assignment).collect();
    format!("{result} The guard is {was}, and should be {should}, for {}.", values.join(", "))
}

fn assignment(Cell { column, value }: &Cell) -> String {
    match value {
        Some(Datum::Integer(number)) => format!("`{column} = {number}`"),
        Some(Datum::Text(text)) => format!("`{column} = '{text}'`"),
        None => format!("`{column} = NULL`"),
    }
}

/// Returns a sentence with a space before it, or nothing if there is no difference.
fn tell(differences: &[Difference], clause: fn(&Difference) -> String) -> String {
    let clauses: Vec<_> = differences.iter().take(MOST_TOLD).map(clause).collect();
    clauses.join("; ").strip_prefix("the").map(|rest| format!(" The{rest}.")).unwrap_or_default()
}
