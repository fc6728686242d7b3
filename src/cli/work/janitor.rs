//! `spillgate janitor`: a small process that is the parent of one command at a time.
//!
//! - It kills the command if the worker dies. Otherwise the command would go on spending, with no
//!   lease, beside its own retry. The end of the worker's socket is the sign of that death.
//! - On Linux it is a subreaper: it adopts the command's orphans. So when it has no child left,
//!   nothing of the command is left.
//! - It leads a session with no controlling terminal, so the command has none either.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::Parser;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::channel::{Channel, Launch, Notice, Request};
use super::family::{Family, ProcessTable};
use super::watchdog::PATIENCE_AFTER_KILL;
use super::{disposition, open_files};

/// How often to check for leftover processes. Those that were not adopted send no SIGCHLD.
const LEFTOVER_POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
const PAUSE_BETWEEN_KILLS: Duration = Duration::from_millis(50);

/// What `work` starts to be the parent of a command
#[derive(Parser)]
pub struct Janitor {
    /// The soft limit on open files that commands get
    #[arg(long)]
    open_files: Option<u64>,
}

impl Janitor {
    pub fn run(self) -> ExitCode {
        let Ok(mut service) = self.prepare() else { return ExitCode::FAILURE };
        // Serving ends only with an error, which is normally the end of the worker's socket.
        let _ = service.serve();
        service.clean_up();
        ExitCode::SUCCESS
    }

    fn prepare(self) -> io::Result<Service> {
        // A service manager may signal the worker and all its processes together.
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            disposition::survive(signal)?;
        }
        let channel = Channel(io::stdin().as_fd().try_clone_to_owned()?.into());
        process::setsid()?;
        #[cfg(target_os = "linux")]
        {
            process::set_child_subreaper(Some(process::getpid()))?;
            // `top` would show `exe`, because the worker starts `/proc/self/exe`.
            rustix::thread::set_name(c"spillgate")?;
        }
        if let Some(limit) = self.open_files {
            open_files::set_soft_limit(limit)?;
        }
        let (child_signals, handler_end) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(SIGCHLD, handler_end)?;
        disposition::unblock(SIGCHLD);
        Ok(Service { channel, child_signals, folder: None, leader: None })
    }
}

struct Service {
    channel: Channel,
    /// The socket that receives a byte for each SIGCHLD.
    child_signals: UnixStream,
    folder: Option<OsString>,
    /// The command, until all its processes are gone.
    leader: Option<Pid>,
}

impl Service {
    fn serve(&mut self) -> io::Result<()> {
        self.notify(&Notice::Ready)?;
        loop {
            match self.channel.receive()? {
                (Request::Guard(folder), _) => self.folder = Some(folder),
                (Request::Start(launch), streams) => match spawn(&launch, streams) {
                    Ok(leader) => self.follow(leader)?,
                    Err(error) => self.notify(&Notice::NotStarted { error: error.to_string() })?,
                },
            }
        }
    }

    /// Reports a command's start and end to the worker, and waits until all its processes end.
    fn follow(&mut self, leader: Pid) -> io::Result<()> {
        self.leader = Some(leader);
        self.notify(&Notice::Started { pid: leader.as_raw_nonzero().get() })?;
        let mut reaped = Reaped::default();
        let wait_status = loop {
            self.wait_for_child(None)?;
            reaped.update(leader)?;
            if let Some(wait_status) = reaped.leader_status {
                break wait_status;
            }
        };
        self.notify(&Notice::Exited { wait_status, leftovers: !reaped.all })?;
        if !reaped.all {
            while !reaped.all {
                self.wait_for_child(Some(&LEFTOVER_POLL))?;
                reaped.update(leader)?;
            }
            self.notify(&Notice::LeftoversGone)?;
        }
        self.leader = None;
        Ok(())
    }

    /// Waits for SIGCHLD. The worker sends nothing now, so a readable channel means that it closed.
    fn wait_for_child(&mut self, timeout: Option<&Timespec>) -> io::Result<()> {
        let mut sources = [self.channel.as_fd(), self.child_signals.as_fd()]
            .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut sources, timeout))?;
        match sources.map(|source| !source.revents().is_empty()) {
            [true, _] => Err(io::ErrorKind::BrokenPipe.into()),
            [_, true] => self.child_signals.read(&mut [0; 64]).map(drop),
            _ => Ok(()),
        }
    }

    fn notify(&self, notice: &Notice) -> io::Result<()> {
        self.channel.send(notice, &[])
    }

    fn clean_up(self) {
        if let Some(leader) = self.leader {
            kill(Family { janitor: process::getpid(), leader });
        }
        if let Some(folder) = self.folder {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// Starts the command in its own process group, and closes the janitor's copies of its streams.
fn spawn(launch: &Launch, streams: Vec<OwnedFd>) -> io::Result<Pid> {
    let [stdin, stdout, stderr] = <[_; 3]>::try_from(streams).map_err(|_| Errno::MFILE)?;
    let spawn_words = |words: &[OsString]| {
        Command::new(&words[0])
            .args(&words[1..])
            .envs(launch.variables.iter().map(|(name, value)| (name, value)))
            .stdin(stdin.try_clone()?)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .process_group(0)
            .spawn()
    };
    let child = match spawn_words(&launch.command) {
        // As with `execvp`, a script with no `#!` line is a shell script.
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
            let shell = ["/bin/sh", "-c", r#"exec "$0" "$@""#].map(OsString::from);
            spawn_words(&[&shell[..], &launch.command].concat())
        }
        spawned => spawned,
    };
    Ok(Pid::from_child(&child?))
}

/// Kills a family, in rounds. The first round signals only the leader's group: that is nearly
/// always enough, and saves a thousand janitors from reading the process table at once.
fn kill(family: Family) {
    let (start, mut reaped) = (Instant::now(), Reaped::default());
    let mut table = ProcessTable::default();
    while start.elapsed() < PATIENCE_AFTER_KILL {
        family.signal(Signal::KILL, &table);
        thread::sleep(PAUSE_BETWEEN_KILLS);
        if reaped.update(family.leader).is_err() || reaped.all {
            return;
        }
        table = ProcessTable::read();
    }
}

/// How much of a family has ended.
#[derive(Default)]
struct Reaped {
    leader_status: Option<i32>,
    all: bool,
}

impl Reaped {
    /// Reaps every child that has ended, and waits for none.
    fn update(&mut self, leader: Pid) -> io::Result<()> {
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == leader => {
                    self.leader_status = Some(status.as_raw());
                }
                Ok(Some(_orphan)) => {}
                Ok(None) => return Ok(()),
                Err(Errno::CHILD) => {
                    self.all = process::test_kill_process_group(leader) == Err(Errno::SRCH);
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}
