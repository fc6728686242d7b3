//! The messages between the worker and a janitor, and the Unix socket that carries them.
//!
//! A message is its length and then its JSON. File descriptors travel with the length.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Room for a command's standard input, output and error.
const DESCRIPTOR_BYTES: usize = rustix::cmsg_space!(ScmRights(3));

/// A message from the worker to a janitor.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The worker is about to create this folder. The janitor removes it if the worker dies.
    Guard(OsString),
    /// Starts a command. Its standard input, output and error are sent with this message.
    Start(Launch),
}

#[derive(Serialize, Deserialize)]
pub struct Launch {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// The variables to add to the worker's environment.
    pub variables: Vec<(String, OsString)>,
}

/// A message from a janitor to the worker.
#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    /// The janitor has left the worker's session, and is safe from the worker's signals.
    Ready,
    Started {
        pid: i32,
    },
    NotStarted {
        error: String,
    },
    /// The command itself has ended. If it left processes behind, `LeftoversGone` follows.
    Exited {
        wait_status: i32,
        leftovers: bool,
    },
    LeftoversGone,
}

pub struct Channel(pub UnixStream);

impl Channel {
    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
        let json = serde_json::to_vec(message)?;
        let frame = [&json.len().to_ne_bytes()[..], &json].concat();
        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_BYTES];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(descriptors));
        }
        let parts = [IoSlice::new(&frame)];
        let sent = retry_on_intr(|| sendmsg(self, &parts, &mut control, SendFlags::empty()))?;
        (&self.0).write_all(&frame[sent..])
    }

    /// Waits for a message. It is an error if the other process has gone.
    pub fn receive<M: DeserializeOwned>(&self) -> io::Result<(M, Vec<OwnedFd>)> {
        let mut length = [0; size_of::<usize>()];
        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_BYTES];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut parts = [IoSliceMut::new(&mut length)];
        let received =
            retry_on_intr(|| recvmsg(self, &mut parts, &mut control, RecvFlags::empty()))?;
        (&self.0).read_exact(&mut length[received.bytes..])?;
        let mut json = vec![0; usize::from_ne_bytes(length)];
        (&self.0).read_exact(&mut json)?;

        let mut descriptors = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(received) = message {
                descriptors.extend(received);
            }
        }
        // macOS cannot set this flag as it receives.
        descriptors.iter().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
        Ok((serde_json::from_slice(&json)?, descriptors))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
