//! `spillgate pipe DB`: JSON Lines in, JSON Lines out.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::PathBuf;

use clap::Args;

use super::database::Database;
use super::lines::{Lines, line_limit};
use super::{crash, snapshot};
use crate::Result;
use crate::cli::terminal::output;
use crate::command::{Command, Failure, Reply, Request, Verdict};
use crate::lab::host::Crash;
use crate::lab::wording::count;
use crate::queue::store::crash_point::CrashPoint;

/// The most commands in one group commit. Other writers wait until it ends.
const BATCH: usize = 512;

const EXAMPLE: &str = r#"Example:
  echo '{"op": "init"}
  {"op": "admit", "id": "welcome-ada", "tenant": "shop", "payload": "Hello, Ada"}
  {"op": "claim", "lease": 60000}
  {"op": "resolve", "id": "welcome-ada", "generation": 1}' | spillgate pipe jobs.sqlite

In JSON a duration is a number of ticks, and on the wall clock a tick is a millisecond."#;

#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Pipe {
    /// The queue's file, which an `init` line may create
    db: PathBuf,
    /// Exit with code 73 at this point, with no clean-up; no commit is shared
    #[arg(long, value_name = "POINT", ignore_case = true, value_parser = crash::points(|_| true))]
    crash_at: Option<CrashPoint>,
    /// The same, after the SQL statement of this name, or after this many statements
    #[arg(long, value_name = "STATEMENT", conflicts_with = "crash_at")]
    crash_after: Option<Crash>,
}

impl Pipe {
    pub fn run(self) -> Verdict {
        let crash = self.crash_at.map(Crash::At).or(self.crash_after);
        let mut database = Database::new(self.db, crash);
        let mut tally = Tally::default();
        // A group commit takes what one read delivers, and by default a pipe holds only 64 KiB. If
        // the input is not a pipe, this fails and does no harm.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(io::stdin(), super::lines::BUFFER_BYTES);
        if io::stdin().is_terminal() {
            output::warn(r#"type a command on each line, such as {"op": "stats"}; Ctrl-D ends"#);
        }
        let outcome = serve(&mut database, io::stdin().lock(), io::stdout().lock(), &mut tally);
        tally.print();
        match outcome {
            Ok(()) => tally.worst.unwrap_or(Verdict::Success),
            Err(error) => {
                let done = count(tally.commands, "command");
                output::warn(&format!("error: the stream broke after {done}: {error}"));
                Verdict::Failure
            }
        }
    }
}

fn serve(
    database: &mut Database,
    input: impl Read,
    output: impl Write,
    tally: &mut Tally,
) -> io::Result<()> {
    let (mut lines, mut output) = (Lines::new(input), BufWriter::with_capacity(64 << 10, output));
    while lines.wait()? {
        let max_payload = database.settings().ok().map(|settings| settings.limits.max_payload);
        let (numbers, requests) = read_batch(&mut lines, max_payload)?;
        let mut answered = 0;
        while answered < requests.len() {
            // `--crash-after` counts the statements of the plain `snapshot`, so do not stream then.
            if let Ok(Request { command: Command::Snapshot {}, tick }) = requests[answered]
                && !database.may_crash()
            {
                stream_snapshot(database, tick, &mut output, tally, numbers[answered])?;
                answered += 1;
                continue;
            }
            let replies = database.apply_some(&requests[answered..]);
            replies.iter().zip(&numbers[answered..]).for_each(|(reply, &at)| tally.add(reply, at));
            replies.iter().try_for_each(|reply| output::write_json(&mut output, reply))?;
            output.flush()?;
            answered += replies.len();
        }
    }
    Ok(())
}

/// Writes a snapshot while it is read, since it is the only reply that grows with the queue.
fn stream_snapshot(
    database: &mut Database,
    tick: Option<u64>,
    output: &mut impl Write,
    tally: &mut Tally,
    line: u64,
) -> io::Result<()> {
    let progress = snapshot::write_line(database, tick, output);
    progress.written?;
    match progress.read {
        Ok(()) => tally.commands += 1,
        // An error reply now would be a second line for one command.
        Err(error) if progress.begun => return Err(io::Error::other(error)),
        Err(error) => {
            let reply = error.into();
            tally.add(&reply, line);
            output::write_json(output, &reply)?;
        }
    }
    output.flush()
}

/// Reads one line and any that have already arrived after it, with their line numbers. It never
/// waits for a second line, because the sender may be waiting for the reply to the first.
fn read_batch(
    lines: &mut Lines<impl Read>,
    max_payload: Option<u64>,
) -> io::Result<(Vec<u64>, Vec<Result<Request>>)> {
    // While there is no queue, any line may be the `init` that sets the limit for the next.
    let most = if max_payload.is_some() { BATCH } else { 1 };
    let (mut numbers, mut requests) = (Vec::new(), Vec::new());
    loop {
        if let Some(request) = lines.read(line_limit(max_payload.unwrap_or(0)))? {
            numbers.push(lines.number());
            requests.push(request);
        }
        let may_change_limit =
            matches!(requests.last(), Some(Ok(Request { command: Command::Configure(_), .. })));
        if requests.len() == most || may_change_limit || !lines.is_waiting() {
            return Ok((numbers, requests));
        }
    }
}

#[derive(Default)]
struct Tally {
    commands: u64,
    worst: Option<Verdict>,
    refusals: BTreeMap<&'static str, u64>,
    errors: u64,
    first_error: Option<String>,
}

impl Tally {
    fn add(&mut self, reply: &Reply, line: u64) {
        self.commands += 1;
        self.worst = self.worst.max(Some(reply.verdict()));
        match reply.verdict() {
            Verdict::Success => {}
            Verdict::Refusal => *self.refusals.entry(reply.status()).or_default() += 1,
            Verdict::BadInput | Verdict::Failure => {
                self.errors += 1;
                self.first_error.get_or_insert_with(|| match reply {
                    Reply::Error(Failure::Error(error)) => format!("line {line}: {error}"),
                    _ => format!("line {line}: {}", reply.status()),
                });
            }
        }
    }

    /// Prints the refusals and errors on standard error, or nothing if there were none.
    fn print(&self) {
        let commands = count(self.commands, "command");
        if !self.refusals.is_empty() {
            let refused: u64 = self.refusals.values().sum();
            let kinds: Vec<_> =
                self.refusals.iter().map(|(status, times)| format!("{times} {status}")).collect();
            output::warn(&format!("{refused} of {commands} refused: {}", kinds.join(", ")));
        }
        if let Some(first) = &self.first_error {
            output::warn(&format!("{} of {commands} failed, the first on {first}", self.errors));
        }
    }
}
