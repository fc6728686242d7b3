//! One real process of a handler, with its socket and its port. A janitor is its parent, so neither
//! it nor anything that it starts can outlive the judge.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::Signal;
use serde::Serialize;

use super::http::Port;
use super::messages::{PORT_VARIABLE, ToJudge};
use crate::cli::work::channel::{Launch, Notice};
use crate::cli::work::family::{Family, ProcessTable};
use crate::cli::work::janitor_pool::{JanitorHandle, JanitorPool, unexpected};
use crate::cli::work::serve::connection::Connection;
use crate::cli::work::serve::listener::Listener;
use crate::cli::work::streams::Streams;

/// The most messages that one call of [`Process::receive`] takes, so that a flood cannot hold it.
const MESSAGES_AT_ONCE: usize = 10_000;

pub struct Process {
    janitor: JanitorHandle,
    family: Family,
    streams: Streams<'static>,
    /// It is closed once the process has connected.
    listener: Option<Listener>,
    /// The socket, from when the process connects until it hangs up.
    connection: Option<Connection>,
    pub port: Port,
    /// How the process ended, and whether it left other processes behind.
    exit: Option<(ExitStatus, bool)>,
}

impl Process {
    /// An inner error means that the command cannot start. An outer one is the judge's own.
    pub fn start(janitors: &JanitorPool, command: &[OsString]) -> io::Result<Result<Self, String>> {
        let (janitor, port) = (janitors.take()?, Port::open()?);
        let listener = Listener::open(&janitor)?;
        let variables = (port.variables().map(|(name, value)| (name, value.into())))
            .chain([(PORT_VARIABLE.into(), port.number.to_string().into())])
            .chain([listener.variable()]);
        let launch = Launch { command: command.into(), variables: variables.collect() };
        let streams = Streams::of(janitor.start(launch)?, "", 0)?;
        let started = janitor.started()?;
        Ok(started.map(|family| Self {
            janitor,
            family,
            streams,
            listener: Some(listener),
            connection: None,
            port,
            exit: None,
        }))
    }

    pub fn has_connected(&self) -> bool {
        self.listener.is_none()
    }

    pub fn status(&self) -> Option<ExitStatus> {
        self.exit.map(|(status, _)| status)
    }

    /// Sends a message, unless the process has hung up. Its exit will tell more than that error.
    pub fn send(&mut self, message: &impl Serialize) {
        if let Some(connection) = &mut self.connection {
            let _ = connection.send(message);
        }
    }

    /// Waits up to `patience` for anything to happen, and returns the messages that have arrived.
    pub fn receive(&mut self, patience: Duration) -> io::Result<Vec<ToJudge>> {
        let mut sources = vec![PollFd::from_borrowed_fd(self.janitor.as_fd(), PollFlags::IN)];
        sources.extend(self.listener.as_ref().map(|it| PollFd::new(&it.socket, PollFlags::IN)));
        sources.extend(self.connection.as_ref().map(Connection::source));
        sources.extend(self.port.sources().chain(self.streams.open_pipes()));
        let timeout = Timespec::try_from(patience).ok();
        retry_on_intr(|| poll(&mut sources, timeout.as_ref()))?;
        if !sources[0].revents().is_empty() {
            self.wait_for_exit()?;
        }
        self.streams.drain()?;
        // The port goes first. A message that was sent before a request is then always seen with it.
        self.port.receive()?;
        match self.listener.as_ref().map(|it| it.socket.accept()) {
            Some(Ok((socket, _))) => {
                (self.connection, self.listener) = (Some(Connection::new(socket)?), None);
            }
            Some(Err(error)) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => {}
        }
        let mut messages = Vec::new();
        while let Some(connection) = &mut self.connection
            && messages.len() < MESSAGES_AT_ONCE
        {
            match connection.receive() {
                Ok(Some(value)) => messages.push(ToJudge::of(&value)?),
                Ok(None) => break,
                Err(error) if error.kind() == ErrorKind::InvalidData => return Err(error),
                Err(_) => self.connection = None,
            }
        }
        Ok(messages)
    }

    /// The end of what the process has written to standard error.
    pub fn errors(&mut self) -> Option<String> {
        let _ = self.streams.drain();
        self.streams.printed.errors.end()
    }

    fn wait_for_exit(&mut self) -> io::Result<()> {
        if self.exit.is_none() {
            let notice = self.janitor.receive()?;
            let Notice::Exited { wait_status, leftovers } = notice else {
                return Err(unexpected(&notice));
            };
            self.exit = Some((ExitStatus::from_raw(wait_status), leftovers));
        }
        Ok(())
    }

    /// Sends SIGKILL, and returns when the process and all that it started have gone.
    pub fn kill(mut self, janitors: &JanitorPool) {
        if self.exit.is_none() {
            self.family.signal(Signal::KILL, &ProcessTable::default());
        }
        // A janitor that is dropped kills what is left.
        if self.wait_for_exit().is_ok() && matches!(self.exit, Some((_, false))) {
            janitors.put_back(self.janitor);
        }
    }
}
