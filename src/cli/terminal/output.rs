//! Prints replies, errors and progress. Untrusted text is escaped, and a closed pipe is tolerated.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::Serialize;

use super::escape::{printable, write_printable_json};
use crate::Error;
use crate::command::{Reply, Verdict};

pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    write_printable_json(out, value)?;
    out.write_all(b"\n")
}

pub fn print_json(reply: &Reply) -> Verdict {
    print_value(reply, reply.verdict())
}

pub fn print_value(value: &impl Serialize, verdict: Verdict) -> Verdict {
    let mut out = BufWriter::new(io::stdout().lock());
    after_printing(write_json(&mut out, value).and_then(|()| out.flush()), verdict)
}

pub fn write_lines(
    out: &mut impl Write,
    lines: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    lines.into_iter().try_for_each(|line| writeln!(out, "{}", printable(&line)))
}

/// Prints to standard output, and returns `verdict` unless that fails.
pub fn print_lines(lines: impl IntoIterator<Item = String>, verdict: Verdict) -> Verdict {
    let mut out = BufWriter::new(io::stdout().lock());
    after_printing(write_lines(&mut out, lines).and_then(|()| out.flush()), verdict)
}

pub fn print_error(error: Error) -> Verdict {
    warn(&format!("error: {error}"));
    Reply::from(error).verdict()
}

pub fn print_failure(error: Error, json: bool) -> Verdict {
    if json { print_json(&error.into()) } else { print_error(error) }
}

/// Replaces the progress line, if standard error is a terminal. An empty `line` clears it.
pub fn show_progress(line: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "\r\x1b[K{line}");
    }
}

/// Runs `work`, and shows the elapsed seconds if it is slow and standard error is a terminal.
pub fn patiently<T>(what: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut seconds = 0;
            while ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                seconds += 1;
                show_progress(&format!("{what}: {seconds}s so far"));
            }
            if seconds > 0 {
                show_progress("");
            }
        });
        work()
    })
}

pub fn warn(line: &str) {
    // If standard error is closed too, only the exit code can report the problem.
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Turns a failed write into a failure, unless the reader closed the pipe early, as `head` does.
pub fn after_printing(written: io::Result<()>, verdict: Verdict) -> Verdict {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            warn(&format!("error: the command ran, but its reply could not be written: {error}"));
            Verdict::Failure
        }
        _ => verdict,
    }
}
