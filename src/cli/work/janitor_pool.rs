//! The worker's pool of janitors. They are started on demand and reused, so there are only as many
//! as the most commands that have run at once.

use std::fs::DirBuilder;
use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use rustix::process::Pid;

use super::channel::{Channel, Launch, Notice, Request};
use super::family::Family;
use super::lock;

/// How often to retry a start. A signal for the worker can kill a janitor that is not yet ready.
const SPAWN_RETRIES: usize = 2;

pub struct JanitorPool {
    idle: Mutex<Vec<JanitorHandle>>,
    /// The commands' soft limit on open files, if it is not the worker's.
    open_files: Option<u64>,
}

impl JanitorPool {
    /// Starts the first janitor now, so that a worker that cannot start one fails before it claims.
    pub fn new(open_files: Option<u64>) -> io::Result<Self> {
        let pool = Self { idle: Mutex::default(), open_files };
        pool.put_back(pool.take()?);
        Ok(pool)
    }

    pub fn take(&self) -> io::Result<JanitorHandle> {
        let next_idle = || lock(&self.idle).pop();
        while let Some(mut janitor) = next_idle() {
            if matches!(janitor.process.try_wait(), Ok(None)) {
                return Ok(janitor);
            }
        }
        let spawn = || JanitorHandle::spawn(self.open_files);
        (0..SPAWN_RETRIES).fold(spawn(), |spawned, _| spawned.or_else(|_| spawn()))
    }

    /// Returns a janitor to the pool. All the processes of its command must have ended.
    pub fn put_back(&self, janitor: JanitorHandle) {
        lock(&self.idle).push(janitor);
    }
}

/// A running janitor. Dropping this ends it, after it has killed what is left of its command.
pub struct JanitorHandle {
    process: Child,
    channel: Channel,
}

/// The worker's ends of a command's standard streams.
pub struct Pipes {
    pub stdin: PipeWriter,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// A private temporary folder. Dropping it removes it.
pub struct Folder(pub PathBuf);

impl JanitorHandle {
    fn spawn(open_files: Option<u64>) -> io::Result<Self> {
        // On Linux this is the running program, even after an upgrade has replaced its file.
        let program =
            if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe()? };
        let (worker_end, janitor_end) = UnixStream::pair()?;
        let process = Command::new(program)
            .arg0("spillgate")
            .arg("janitor")
            .args(open_files.map(|limit| format!("--open-files={limit}")))
            .stdin(OwnedFd::from(janitor_end))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let janitor = Self { process, channel: Channel(worker_end) };
        match janitor.receive()? {
            Notice::Ready => Ok(janitor),
            other => Err(unexpected(&other)),
        }
    }

    /// Creates an attempt's folder. The janitor is told first, in case the worker dies in between.
    pub fn create_folder(&self) -> io::Result<Folder> {
        let create = |path: &Path| {
            self.channel.send(&Request::Guard(path.into()), &[])?;
            DirBuilder::new().mode(0o700).create(path)
        };
        let mut names = tempfile::Builder::new();
        let created =
            names.prefix("spillgate-").rand_bytes(16).disable_cleanup(true).make(create)?;
        Ok(Folder(created.path().into()))
    }

    /// Asks for a command to be started. [`Self::started`] has the answer.
    pub fn start(&self, launch: Launch) -> io::Result<Pipes> {
        let (input, stdin) = io::pipe()?;
        let (stdout, output) = io::pipe()?;
        let (stderr, errors) = io::pipe()?;
        let command_ends = [input.as_fd(), output.as_fd(), errors.as_fd()];
        self.channel.send(&Request::Start(launch), &command_ends)?;
        Ok(Pipes { stdin, stdout, stderr })
    }

    /// Waits for the start. An inner error means that nothing ran; an outer one leaves it unknown.
    pub fn started(&self) -> io::Result<Result<Family, String>> {
        match self.receive()? {
            Notice::Started { pid } => {
                let leader = Pid::from_raw(pid).ok_or(ErrorKind::InvalidData)?;
                Ok(Ok(Family { janitor: Pid::from_child(&self.process), leader }))
            }
            Notice::NotStarted { error } => Ok(Err(error)),
            other => Err(unexpected(&other)),
        }
    }

    pub fn receive(&self) -> io::Result<Notice> {
        let received = self.channel.receive().map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => io::Error::other("the janitor process has died"),
            _ => error,
        });
        Ok(received?.0)
    }
}

pub fn unexpected(notice: &Notice) -> io::Error {
    io::Error::other(format!("unexpected notice from the janitor process: {notice:?}"))
}

/// The descriptor is readable when the janitor has sent a notice.
impl AsFd for JanitorHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.channel.as_fd()
    }
}

impl Drop for JanitorHandle {
    fn drop(&mut self) {
        let _ = self.channel.0.shutdown(Shutdown::Both);
        let _ = self.process.wait();
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
