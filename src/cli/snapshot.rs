//! `spillgate snapshot`: one moment of the queue, printed as it is read.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::database::Database;
use super::describe::{SNAPSHOT_HEADING, snapshot_row, snapshot_totals};
use super::output;
use super::table::Table;
use crate::command::{Report, Verdict};
use crate::{Clock, Result, Snapshot};

/// What closes the reply's last field, the list of tasks, and then the reply.
const JSON_END: &str = "]}";

pub fn print(
    database: &mut Database,
    tick: Option<u64>,
    clock: Clock,
    json: bool,
) -> Result<Verdict> {
    if let Some(tick) = tick {
        // Apart, so that a slow reader never sits on the write lock.
        database.with_queue(false, |queue| queue.at(tick).now())?;
    }
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let (mut table, mut shown, mut written) = (Table::under(SNAPSHOT_HEADING), 0, Ok(()));
    let rows_show_progress = io::stdout().is_terminal();
    let mut take = |page: &Snapshot, now| {
        written = if json {
            write_json(&mut out, page, shown)
        } else {
            let totals = (shown == 0).then(|| snapshot_totals(page, now, clock));
            let rows = table.lines(page.tasks.iter().map(|task| snapshot_row(task, now, clock)));
            output::write_lines(&mut out, totals.into_iter().chain(rows))
        };
        shown += page.tasks.len();
        if !rows_show_progress {
            output::show_progress(&format!("snapshot: {shown} of {} tasks", page.intents));
        }
        written.is_ok()
    };
    let read = database.with_queue(false, |queue| queue.snapshot_in_pages(&mut take));
    output::show_progress("");
    if json && (read.is_ok() || shown > 0) {
        // A reply that broke off is left open, so that no program takes it for the whole.
        let end = if read.is_ok() { JSON_END } else { "" };
        written = written.and_then(|()| writeln!(out, "{end}"));
    }
    read?;
    Ok(output::after_printing(written.and_then(|()| out.flush()), Verdict::Success))
}

fn write_json(out: &mut impl Write, page: &Snapshot, shown: usize) -> io::Result<()> {
    if shown == 0 {
        let start = serde_json::to_string(&Report::Ok(page))?;
        return out.write_all(&start.as_bytes()[..start.len() - JSON_END.len()]);
    }
    page.tasks.iter().try_for_each(|task| {
        out.write_all(b",")?;
        Ok(serde_json::to_writer(&mut *out, task)?)
    })
}
