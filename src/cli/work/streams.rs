//! Feeds a command's input and reads its output and errors, on one thread and in bounded memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::time::Duration;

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
            stdin: Some(nonblocking(pipes.stdin)?).filter(|_| !payload.is_empty()),
            stdout: Some(nonblocking(pipes.stdout)?),
            stderr: Some(nonblocking(pipes.stderr)?),
            unsent: payload.as_bytes(),
            printed: Printed::new(max_payload),
        })
    }

    /// Serves the pipes until `other` can be read.
    pub fn pump_until_readable(&mut self, other: BorrowedFd<'_>) -> io::Result<()> {
        while self.pump_once([PollFd::from_borrowed_fd(other, PollFlags::IN)], None)? == [false] {}
        Ok(())
    }

    /// Waits until a pipe or one of `others` is ready, serves the pipes, and says which of `others`
    /// are ready.
    pub fn pump_once<const N: usize>(
        &mut self,
        others: [PollFd<'_>; N],
        patience: Option<Duration>,
    ) -> io::Result<[bool; N]> {
        let timeout = patience.and_then(|patience| Timespec::try_from(patience).ok());
        let mut sources = Vec::from(others);
        sources.extend(self.open_pipes());
        retry_on_intr(|| poll(&mut sources, timeout.as_ref()))?;
        let is_ready = |source: &PollFd<'_>| !source.revents().is_empty();
        let ready = std::array::from_fn(|index| is_ready(&sources[index]));
        if sources[N..].iter().any(is_ready) {
            self.pump()?;
        }
        Ok(ready)
    }

    /// Returns what has been printed since the last call.
    pub fn take_printed(&mut self) -> Printed {
        Printed { output: self.printed.output.take(), errors: self.printed.errors.take() }
    }

    pub fn open_pipes(&self) -> Vec<PollFd<'_>> {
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
