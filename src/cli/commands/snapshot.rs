//! `spillgate snapshot`: one moment of the queue, printed as it is read.

use std::io::{self, BufWriter, IsTerminal, Write};

use super::database::Database;
use super::describe::{SNAPSHOT_HEADING, snapshot_row, snapshot_totals};
use crate::cli::terminal::escape::write_printable_json;
use crate::cli::terminal::output;
use crate::cli::terminal::table::Table;
use crate::command::{Report, Verdict};
use crate::read::Snapshot;
use crate::{Clock, Result};

/// The JSON that closes the list of tasks, which is the last field, and then the reply.
const JSON_END: &str = "]}";

/// How far a snapshot got.
pub struct Progress {
    pub read: Result<()>,
    pub written: io::Result<()>,
    /// Whether any of the snapshot has been written.
    pub begun: bool,
}

pub fn print(
    database: &mut Database,
    tick: Option<u64>,
    clock: Clock,
    json: bool,
) -> Result<Verdict> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let Progress { read, written, .. } = if json {
        write_line(database, tick, &mut out)
    } else {
        let mut table = Table::under(SNAPSHOT_HEADING);
        each_page(database, tick, |page, now, shown| {
            let totals = (shown == 0).then(|| snapshot_totals(page, now, clock));
            let rows = table.lines(page.tasks.iter().map(|task| snapshot_row(task, now, clock)));
            output::write_lines(&mut out, totals.into_iter().chain(rows))
        })
    };
    read?;
    Ok(output::after_printing(written.and_then(|()| out.flush()), Verdict::Success))
}

/// Writes the snapshot as one line of JSON.
pub fn write_line(database: &mut Database, tick: Option<u64>, out: &mut impl Write) -> Progress {
    let mut progress = each_page(database, tick, |page, _, shown| write_json(out, page, shown));
    if progress.begun {
        // After a failed read, leave the JSON unclosed, so that no program takes it as complete.
        let end = if progress.read.is_ok() { JSON_END } else { "" };
        progress.written = progress.written.and_then(|()| writeln!(out, "{end}"));
    }
    progress
}

/// Calls `write` with each page, the snapshot's time, and the number of tasks before the page.
fn each_page(
    database: &mut Database,
    tick: Option<u64>,
    mut write: impl FnMut(&Snapshot, u64, usize) -> io::Result<()>,
) -> Progress {
    let (mut shown, mut begun, mut written) = (0, false, Ok(()));
    let rows_show_progress = io::stdout().is_terminal();
    let read = database.with_queue(false, |queue| {
        if let Some(tick) = tick {
            // Move the clock in its own transaction, so slow output never holds the write lock.
            queue.at(tick).now()?;
        }
        queue.snapshot_in_pages(|page, now| {
            (begun, written) = (true, write(page, now, shown));
            shown += page.tasks.len();
            if !rows_show_progress {
                output::show_progress(&format!("snapshot: {shown} of {} tasks", page.intents));
            }
            written.is_ok()
        })
    });
    output::show_progress("");
    Progress { read, written, begun }
}

fn write_json(out: &mut impl Write, page: &Snapshot, shown: usize) -> io::Result<()> {
    if shown == 0 {
        let mut start = Vec::new();
        write_printable_json(&mut start, &Report::Ok(page))?;
        return out.write_all(&start[..start.len() - JSON_END.len()]);
    }
    page.tasks.iter().try_for_each(|task| {
        out.write_all(b",")?;
        write_printable_json(out, task)
    })
}
