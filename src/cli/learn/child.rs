//! Runs commands in child processes, so that crashes and races are real and not simulated.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::process::{self, ChildStdout, Stdio};

use crate::Queue;
use crate::command::{Command, Reply, Request, Verdict};
use crate::lab::host::Crash;

/// A running `spillgate pipe DB`. Dropping it closes its input and waits for it to end.
pub struct Child {
    process: process::Child,
    replies: BufReader<ChildStdout>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "nearly every answer is a reply")]
pub enum Answer {
    Reply(Reply),
    /// The process ended without a reply. It has no exit code if a signal ended it.
    Died {
        exit_code: Option<i32>,
    },
}

impl Answer {
    /// Returns the reply, or an error if the process died instead.
    pub fn reply(self) -> io::Result<Reply> {
        match self {
            Self::Reply(reply) => Ok(reply),
            Self::Died { exit_code } => {
                let how = exit_code.map_or("a signal".into(), |code| format!("exit code {code}"));
                Err(io::Error::other(format!("a child process ended with {how} before its reply")))
            }
        }
    }
}

impl Child {
    /// Starts the process. `program` is the path of `spillgate`.
    pub fn spawn(program: &Path, db: &Path, crash: Option<Crash>) -> io::Result<Self> {
        let mut process = process::Command::new(program)
            .arg("pipe")
            .args(crash.map(|crash| match crash {
                Crash::At(point) => format!("--crash-at={point}"),
                statement => format!("--crash-after={statement}"),
            }))
            .arg("--")
            .arg(db)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // Its closing summary only repeats what the replies say.
            .stderr(Stdio::null())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().expect("its output is piped"));
        Ok(Self { process, replies })
    }

    /// Sends one command and waits for the answer. Fails if the pipes fail, or if the child writes
    /// something that is not a reply to `request`.
    pub fn ask(&mut self, request: &Request) -> io::Result<Answer> {
        self.send(request)?;
        self.receive(request)
    }

    fn send(&mut self, request: &Request) -> io::Result<()> {
        let line = serde_json::to_string(request)? + "\n";
        match self.process.stdin.as_mut().map(|input| input.write_all(line.as_bytes())) {
            Some(Err(error)) if error.kind() != ErrorKind::BrokenPipe => Err(error),
            // If the child is dead, `receive` tells how it died.
            _ => Ok(()),
        }
    }

    fn receive(&mut self, request: &Request) -> io::Result<Answer> {
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        if !line.ends_with('\n') {
            return Ok(Answer::Died { exit_code: self.process.wait()?.code() });
        }
        Ok(Answer::Reply(Reply::from_json(&request.command, &serde_json::from_str(&line)?)?))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // `wait` closes the child's input first, which is its signal to end.
        let _ = self.process.wait();
    }
}

/// Runs each request in its own process, all at once, and returns the replies in request order.
///
/// Starting a process takes far longer than a command, so without a barrier the racers would take
/// turns. There are two barriers: each racer answers a read before any gets its command, and this
/// process holds the write lock until all have theirs. If there is no queue yet, as in a race to
/// create it, only the first barrier applies.
pub fn race(program: &Path, db: &Path, requests: &[Request]) -> io::Result<Vec<Reply>> {
    let mut racers: Vec<_> =
        requests.iter().map(|_| Child::spawn(program, db, None)).collect::<io::Result<_>>()?;
    let mut queue_exists = false;
    for racer in &mut racers {
        let first_read = racer.ask(&Command::Snapshot {}.into())?.reply()?;
        queue_exists |= first_read.verdict() == Verdict::Success;
    }
    let mut hand_out =
        || racers.iter_mut().zip(requests).try_for_each(|(racer, request)| racer.send(request));
    if queue_exists {
        let under_lock = Queue::open(db).and_then(|mut gate| gate.together(|_| Ok(hand_out())));
        under_lock.map_err(io::Error::other)??;
    } else {
        hand_out()?;
    }
    racers
        .iter_mut()
        .zip(requests)
        .map(|(racer, request)| racer.receive(request)?.reply())
        .collect()
}
