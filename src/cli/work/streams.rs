//! Feeds a command's input and reads its output and errors, on one thread and in bounded memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::ending::Printed;
use super::janitor_pool::Pipes;

const CHUNK_BYTES: usize = 64 << 10;
/// The most chunks that `drain` reads: a full pipe. A stray process could keep writing for ever.
const LAST_CHUNKS: usize = 16;

/// A command's three pipes. Each is `None` once it is closed.
pub struct Streams<'a> {
    stdin: Option<File>,
    stdout: Option<File>,
    stderr: Option<File>,
    unsent: &'a [u8],
    pub printed: Printed,
}

impl<'a> Streams<'a> {
    pub fn of(pipes: Pipes, payload: &'a str, max_payload: u64) -> io::Result<Self> {
        Ok(Self {
            stdin: Some(nonblocking(pipes.stdin)?),
            stdout: Some(nonblocking(pipes.stdout)?),
            stderr: Some(nonblocking(pipes.stderr)?),
            unsent: payload.as_bytes(),
            printed: Printed::new(max_payload),
        })
    }

    /// Serves the pipes until `other` can be read.
    pub fn pump_until_readable(&mut self, other: BorrowedFd<'_>) -> io::Result<()> {
        loop {
            let mut sources = self.open_pipes();
            sources.push(PollFd::from_borrowed_fd(other, PollFlags::IN));
            retry_on_intr(|| poll(&mut sources, None))?;
            if sources.last().is_some_and(|other| !other.revents().is_empty()) {
                return Ok(());
            }
            self.pump()?;
        }
    }

    fn open_pipes(&self) -> Vec<PollFd<'_>> {
        let pipes = [
            (&self.stdin, PollFlags::OUT),
            (&self.stdout, PollFlags::IN),
            (&self.stderr, PollFlags::IN),
        ];
        (pipes.into_iter())
            .filter_map(|(pipe, ready)| Some(PollFd::new(pipe.as_ref()?, ready)))
            .collect()
    }

    /// Moves one chunk through each pipe that is ready.
    fn pump(&mut self) -> io::Result<()> {
        self.send();
        let mut chunk = [0; CHUNK_BYTES];
        self.printed.output.push(receive(&mut self.stdout, &mut chunk)?);
        self.printed.errors.push(receive(&mut self.stderr, &mut chunk)?);
        Ok(())
    }

    /// Takes what is still in the pipes, without waiting for them to close.
    pub fn drain(&mut self) -> io::Result<()> {
        self.stdin = None;
        for _ in 0..LAST_CHUNKS {
            if retry_on_intr(|| poll(&mut self.open_pipes(), Some(&Timespec::default())))? == 0 {
                break;
            }
            self.pump()?;
        }
        Ok(())
    }

    fn send(&mut self) {
        let Some(stdin) = &mut self.stdin else { return };
        match stdin.write(self.unsent) {
            Ok(sent) if sent < self.unsent.len() => self.unsent = &self.unsent[sent..],
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // Everything is sent, or the command has closed its input.
            _ => self.stdin = None,
        }
    }
}

fn nonblocking(pipe: impl Into<OwnedFd>) -> io::Result<File> {
    let pipe = File::from(pipe.into());
    rustix::io::ioctl_fionbio(&pipe, true)?;
    Ok(pipe)
}

fn receive<'c>(pipe: &mut Option<File>, chunk: &'c mut [u8]) -> io::Result<&'c [u8]> {
    match pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(chunk)) {
        Ok(0) => *pipe = None,
        Err(error) if error.kind() == ErrorKind::WouldBlock => {}
        read => return Ok(&chunk[..read?]),
    }
    Ok(&[])
}
