//! A second process, which kills the running commands if the worker is killed. Otherwise they
//! would go on spending, with no lease, beside their own retries.
//!
//! The worker tells it of each command through a pipe, and the end of that pipe is the alarm.

use std::collections::HashMap;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal};

use super::family::send_to_all;
use crate::command::Verdict;

/// A command's process id, with its folder when it starts and without when it is gone.
type Notice = (i32, Option<PathBuf>);

pub(super) struct Janitor(Child);

pub(super) struct Watched<'a>(&'a Janitor, Pid);

impl Janitor {
    pub fn hire() -> io::Result<Self> {
        Command::new(std::env::current_exe()?)
            .arg("janitor")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }

    pub fn watch(&self, leader: Pid, folder: &Path) -> Watched<'_> {
        self.tell(leader, Some(folder.into()));
        Watched(self, leader)
    }

    fn tell(&self, leader: Pid, folder: Option<PathBuf>) {
        let notice: Notice = (leader.as_raw_nonzero().get(), folder);
        if let (Some(mut pipe), Ok(bytes)) = (self.0.stdin.as_ref(), serde_json::to_vec(&notice)) {
            // One short write is atomic. If the janitor has been killed, work goes on without it.
            let _ = pipe.write_all(&bytes);
        }
    }
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        self.0.tell(self.1, None);
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

pub fn run() -> Verdict {
    let mut running = HashMap::new();
    let notices = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter::<Notice>();
    for (leader, folder) in notices.map_while(Result::ok) {
        match folder {
            Some(folder) => running.insert(leader, folder),
            None => running.remove(&leader),
        };
    }
    for (leader, folder) in running {
        // To `kill`, group 1 means every process there is.
        if let Some(leader) = (leader > 1).then(|| Pid::from_raw(leader)).flatten() {
            send_to_all(leader, vec![leader], Signal::KILL);
            let _ = std::fs::remove_dir_all(folder);
        }
    }
    Verdict::Success
}
