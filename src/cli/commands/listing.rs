//! `spillgate list` and `spillgate calls`: page after page, in bounded memory.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::database::Database;
use super::describe::{CALL_HEADING, TASK_HEADING, call_row, task_row};
use super::flags::any;
use super::spreadsheet::{Delimiter, Sheet};
use crate::cli::terminal::table::Table;
use crate::cli::terminal::{output, shell};
use crate::command::{Command, Request, Verdict};
use crate::lab::wording::count;
use crate::ledger::{CallFilter, CallRecord, Cost};
use crate::read::{MAX_PAGE, Page, TaskFilter};
use crate::{MAX_INTEGER, Queue, Reason, Result, State};

/// How many rows are printed without `--limit`, `--all`, `--jsonl` or `--csv`.
const USUAL_ROWS: u64 = 100;

#[derive(Args)]
pub struct List {
    /// Only tasks in this state
    #[arg(long, ignore_case = true, value_parser = any::<State>())]
    state: Option<State>,
    /// Only this tenant's tasks
    #[arg(long)]
    tenant: Option<String>,
    /// Only tasks that are quarantined for this reason
    #[arg(long, ignore_case = true, value_parser = any::<Reason>())]
    reason: Option<Reason>,
    #[command(flatten)]
    listing: Listing,
    /// Print CSV for a spreadsheet, with payloads; all rows, unless --limit is given
    #[arg(long, help_heading = "Output", conflicts_with_all = ["json", "jsonl"])]
    csv: bool,
    /// What separates the cells of --csv [default: comma]
    #[arg(long, help_heading = "Output", ignore_case = true, requires = "csv")]
    delimiter: Option<Delimiter>,
}

impl List {
    pub fn run(self) -> Verdict {
        let Self { state, tenant, reason, mut listing, csv, delimiter } = self;
        if listing.json {
            let Listing { after, limit, .. } = listing;
            return listing.print_reply(Command::List { state, tenant, reason, after, limit });
        }
        let filter = TaskFilter { state, tenant: tenant.as_deref(), reason };
        let with_payloads = |database: &mut Database, page| {
            database.with_queue(false, |queue| queue.list_with_payloads(filter, page))
        };
        if listing.jsonl {
            return listing.print_rows("task", with_payloads, write_json_lines);
        }
        if csv {
            listing.all = true;
            let mut database = Database::new(listing.db.clone(), None);
            let mut sheet = match database.with_queue(false, Queue::stats) {
                Ok(stats) => Sheet::new(stats.accounts, delimiter.unwrap_or(Delimiter::Comma)),
                Err(error) => return output::print_error(error),
            };
            return listing.print_rows("task", with_payloads, |out, tasks| sheet.write(out, tasks));
        }
        let fetch = |database: &mut Database, page| {
            let page = database.with_queue(false, |queue| queue.list(filter, page))?;
            Ok((page.tasks, page.next))
        };
        let mut table = Table::under(TASK_HEADING);
        listing.print_rows("task", fetch, |out, tasks| {
            output::write_lines(out, table.lines(tasks.iter().map(task_row)))
        })
    }
}

#[derive(Args)]
pub struct Calls {
    /// Only this task's calls
    #[arg(long)]
    id: Option<String>,
    /// Only those that were dispatched and wait to be settled
    #[arg(long)]
    unsettled: bool,
    /// Only those with a cost that was booked at its estimate
    #[arg(long)]
    estimated: bool,
    #[command(flatten)]
    listing: Listing,
}

#[derive(Serialize)]
struct CallLine {
    #[serde(flatten)]
    call: CallRecord,
    overrun: Cost,
}

impl Calls {
    pub fn run(self) -> Verdict {
        let Self { id, unsettled, estimated, listing } = self;
        if listing.json {
            let Listing { after, limit, .. } = listing;
            let (unsettled, estimated) = (Some(unsettled), Some(estimated));
            return listing.print_reply(Command::Calls { id, unsettled, estimated, after, limit });
        }
        let filter = CallFilter { id: id.as_deref(), unsettled, estimated };
        let fetch = |database: &mut Database, page| {
            let page = database.with_queue(false, |queue| queue.calls(filter, page))?;
            let lines =
                page.calls.into_iter().map(|call| CallLine { overrun: call.overrun(), call });
            Ok((lines.collect(), page.next))
        };
        if listing.jsonl {
            return listing.print_rows("call", fetch, write_json_lines);
        }
        let mut table = Table::under(CALL_HEADING);
        listing.print_rows("call", fetch, |out, calls: &[CallLine]| {
            let mut lines = table.lines(calls.iter().map(|line| call_row(&line.call)));
            if unsettled && !calls.is_empty() {
                lines.extend(HOW_TO_SETTLE.map(String::from));
                lines.extend(calls.iter().map(|line| listing.settle_command(&line.call)));
                lines.push(String::new());
                table = Table::under(CALL_HEADING);
            }
            output::write_lines(out, lines)
        })
    }
}

const HOW_TO_SETTLE: [&str; 3] = [
    "",
    "Once a call's worker is gone, its line below books the estimate. Where you know better, add",
    "--cost ACCOUNT=N, and put `succeeded` or `failed`. You can also do that later.",
];

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct Listing {
    /// The queue's file
    #[arg(help_heading = None)]
    db: PathBuf,
    /// Print each row whole, as one line of JSON; all rows, unless --limit is given
    #[arg(long, conflicts_with = "json")]
    jsonl: bool,
    /// Print all rows, not just the first 100
    #[arg(long, conflicts_with_all = ["json", "limit"])]
    all: bool,
    /// Print at most this many rows
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_INTEGER))]
    limit: Option<u64>,
    /// Go on where an earlier list said that it stopped
    #[arg(long, value_name = "N")]
    after: Option<u64>,
    /// Print the reply for one page as one line of JSON; its `next` is the next page's --after
    #[arg(long)]
    json: bool,
    /// Move the logical clock to this tick first
    #[arg(long, help_heading = "General")]
    tick: Option<u64>,
}

/// The rows of a page, and the `after` of the next.
type Rows<R> = (Vec<R>, Option<u64>);

type Out = BufWriter<StdoutLock<'static>>;

fn write_json_lines<R: Serialize>(out: &mut Out, rows: &[R]) -> io::Result<()> {
    rows.iter().try_for_each(|row| output::write_json(out, row))
}

impl Listing {
    fn print_reply(&self, command: Command) -> Verdict {
        let request = Request { command, tick: self.tick };
        output::print_json(&Database::new(self.db.clone(), None).apply(&request))
    }

    fn print_rows<R>(
        &self,
        noun: &str,
        fetch: impl Fn(&mut Database, Page) -> Result<Rows<R>>,
        mut write: impl FnMut(&mut Out, &[R]) -> io::Result<()>,
    ) -> Verdict {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        let (mut shown, mut written) = (0, Ok(()));
        let next = self.each_page(fetch, |rows| {
            shown += rows.len() as u64;
            written = write(&mut out, rows).and_then(|()| out.flush());
            written.is_ok()
        });
        // These go to standard error, so that they are seen even when the rows go to a program.
        let rows = count(shown, noun);
        match next {
            _ if written.is_err() => {}
            Ok(Some(next)) => output::warn(&format!(
                "more follow these {rows}: go on with --after {next}, or see all with --all"
            )),
            Ok(None) if shown == 0 => output::warn(&format!("no {noun} matches")),
            Ok(None) => {}
            Err(error) => {
                if shown > 0 {
                    output::warn(&format!("the list broke off after {rows}"));
                }
                return output::print_error(error);
            }
        }
        output::after_printing(written, Verdict::Success)
    }

    /// Passes pages to `take` while it returns true. Returns the next `--after`, if rows are left.
    fn each_page<R>(
        &self,
        fetch: impl Fn(&mut Database, Page) -> Result<Rows<R>>,
        mut take: impl FnMut(&[R]) -> bool,
    ) -> Result<Option<u64>> {
        let mut database = Database::new(self.db.clone(), None);
        if let Some(tick) = self.tick {
            database.with_queue(false, |queue| queue.at(tick).now())?;
        }
        let usual = if self.all || self.jsonl { u64::MAX } else { USUAL_ROWS };
        let (mut after, mut left) = (self.after, self.limit.unwrap_or(usual));
        loop {
            let page = Page { after, limit: Some(left.min(MAX_PAGE)) };
            let (rows, next) = fetch(&mut database, page)?;
            (after, left) = (next, left - rows.len() as u64);
            if !take(&rows) || after.is_none() || left == 0 {
                return Ok(after);
            }
        }
    }

    /// Builds the `settle` command for `call`, ready to paste into a POSIX shell.
    fn settle_command(&self, call: &CallRecord) -> String {
        format!(
            "  spillgate settle {}{} --generation {}{} --outcome unknown",
            shell::path(&self.db),
            shell::flag("id", &call.id),
            call.generation,
            shell::flag("call", &call.call),
        )
    }
}
