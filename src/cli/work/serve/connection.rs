//! The worker's end of a handler's socket. It never blocks, so a handler that stops reading or
//! writing cannot hold up the thread that must stop it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

/// The longest line that a handler may send.
const MAX_LINE_BYTES: u64 = 256 << 20;

pub struct Connection {
    socket: BufReader<UnixStream>,
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    unsent: Vec<u8>,
}

impl Connection {
    pub fn new(socket: UnixStream) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { socket: BufReader::new(socket), line: Vec::new(), unsent: Vec::new() })
    }

    /// What to wait for: a message, and room for anything that is not sent yet.
    pub fn source(&self) -> PollFd<'_> {
        let room = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        PollFd::new(self.socket.get_ref(), PollFlags::IN | room)
    }

    /// Sends as much of the message as fits now. [`Self::receive`] sends the rest.
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.unsent, message)?;
        self.unsent.push(b'\n');
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            match self.socket.get_ref().write(&self.unsent) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                sent => drop(self.unsent.drain(..sent?)),
            }
        }
        Ok(())
    }

    /// Returns the next message, or `None` if a whole one has not arrived. An error of the kind
    /// `InvalidData` means that the handler broke the protocol, and any other that it hung up.
    pub fn receive<M: DeserializeOwned>(&mut self) -> io::Result<Option<M>> {
        let room = MAX_LINE_BYTES - self.line.len() as u64;
        match self.socket.by_ref().take(room).read_until(b'\n', &mut self.line) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                return self.flush().map(|()| None);
            }
            read => read?,
        };
        let line = std::mem::take(&mut self.line);
        if line.ends_with(b"\n") {
            let start = || format!("{:.80}", String::from_utf8_lossy(&line).trim_end());
            serde_json::from_slice(&line)
                .map_err(|error| nonsense(format!("it sent `{}`: {error}", start())))
        } else if line.len() as u64 == MAX_LINE_BYTES {
            Err(nonsense(format!("it sent a line of over {MAX_LINE_BYTES} bytes")))
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
        .map(Some)
    }

    /// Whether the socket is open and silent, as it must be between two tasks.
    pub fn is_quiet(&mut self) -> bool {
        matches!(self.receive::<IgnoredAny>(), Ok(None)) && self.line.is_empty()
    }
}

pub fn nonsense(cause: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}
