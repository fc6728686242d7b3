//! A command's three pipes, served by one thread in bounded memory.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

use super::ending::Printed;

const CHUNK_BYTES: usize = 64 << 10;
/// Enough to empty the largest pipe. A writer that escaped could keep it full for ever.
const LAST_CHUNKS: usize = 16;

/// A pipe is `None` once it is closed.
pub struct Streams<'a> {
    stdin: Option<File>,
    stdout: Option<File>,
    stderr: Option<File>,
    unsent: &'a [u8],
    pub printed: Printed,
}

impl<'a> Streams<'a> {
    pub fn of(child: &mut Child, payload: &'a str, max_payload: u64) -> io::Result<Self> {
        Ok(Self {
            stdin: child.stdin.take().map(nonblocking).transpose()?,
            stdout: child.stdout.take().map(nonblocking).transpose()?,
            stderr: child.stderr.take().map(nonblocking).transpose()?,
            unsent: payload.as_bytes(),
            printed: Printed::new(max_payload),
        })
    }

    /// Waits at most `wait` for a pipe to be ready, and says whether one was.
    pub fn pump(&mut self, wait: Duration) -> io::Result<bool> {
        let pipes = [
            (&self.stdin, PollFlags::OUT),
            (&self.stdout, PollFlags::IN),
            (&self.stderr, PollFlags::IN),
        ];
        let mut open: Vec<_> = (pipes.into_iter())
            .filter_map(|(pipe, ready)| Some(PollFd::new(pipe.as_ref()?, ready)))
            .collect();
        match poll(&mut open, Some(&wait.try_into().map_err(io::Error::other)?)) {
            Ok(0) | Err(Errno::INTR) => return Ok(false),
            ready => ready?,
        };
        self.send();
        let mut chunk = [0; CHUNK_BYTES];
        self.printed.output.push(receive(&mut self.stdout, &mut chunk)?);
        self.printed.errors.push(receive(&mut self.stderr, &mut chunk)?);
        Ok(true)
    }

    /// Takes what is still in the pipes, without waiting for them to close.
    pub fn drain(&mut self) -> io::Result<()> {
        self.stdin = None;
        for _ in 0..LAST_CHUNKS {
            if !self.pump(Duration::ZERO)? {
                break;
            }
        }
        Ok(())
    }

    fn send(&mut self) {
        let Some(stdin) = &mut self.stdin else { return };
        match stdin.write(self.unsent) {
            Ok(sent) if sent < self.unsent.len() => self.unsent = &self.unsent[sent..],
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // All is sent, or the command has no use for the rest.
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
