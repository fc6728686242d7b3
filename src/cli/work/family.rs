//! Signals a command's family: the command and every process that descends from it.
//!
//! Each command leads a process group. On Linux its janitor adopts its orphans, so the family is
//! exactly the janitor's descendants, even those that have left the group.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use rustix::process::{self, Pid, Signal};

#[derive(Clone, Copy)]
pub struct Family {
    pub janitor: Pid,
    /// The command itself.
    pub leader: Pid,
}

impl Family {
    /// Signals each process group of the family once. A signal to a group also reaches the
    /// processes that have started since the table was read.
    pub fn signal(self, signal: Signal, table: &ProcessTable) {
        let mut groups = HashSet::from([self.leader]);
        // The leader is listed too, because it has another parent if the janitor was killed.
        let mut parents = vec![self.janitor, self.leader];
        let mut seen = HashSet::new();
        while let Some(parent) = parents.pop() {
            for child in table.children.get(&parent).into_iter().flatten() {
                groups.insert(child.group);
                parents.extend(seen.insert(child.pid).then_some(child.pid));
            }
        }
        // `kill` would take group 1 to mean every process.
        for group in groups.into_iter().filter(|group| !group.is_init()) {
            // The group may have ended meanwhile.
            let _ = process::kill_process_group(group, signal);
        }
    }
}

/// The system's processes, by parent. With an empty table, a signal reaches only the leader's group.
#[derive(Default)]
pub struct ProcessTable {
    children: HashMap<Pid, Vec<Process>>,
}

struct Process {
    pid: Pid,
    parent: Pid,
    group: Pid,
}

impl ProcessTable {
    /// Reads the table from `/proc`, or returns an empty one where there is no Linux `/proc`. It
    /// reads a file for every process, so one table should serve as many families as it can.
    pub fn read() -> Self {
        let mut table = Self::default();
        // A `/proc` from another PID namespace has other ids for the same processes.
        let own_id = std::process::id().to_string();
        if !fs::read_link("/proc/self").is_ok_and(|id| id == Path::new(&own_id)) {
            return table;
        }
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            if let Some(process) = entry.file_name().to_str().and_then(Process::read) {
                table.children.entry(process.parent).or_default().push(process);
            }
        }
        table
    }
}

impl Process {
    fn read(id: &str) -> Option<Self> {
        let parse = |id: &str| Pid::from_raw(id.parse::<i32>().ok()?.max(0));
        let pid = parse(id)?;
        // The file begins `PID (NAME) STATE PARENT GROUP`, and NAME may hold any bytes.
        let mut start = [0; 256];
        let length = File::open(format!("/proc/{id}/stat")).ok()?.read(&mut start).ok()?;
        let after_name = start[..length].rsplit(|&byte| byte == b')').next()?;
        let mut ids = str::from_utf8(after_name).ok()?.split_whitespace().skip(1).map(parse);
        Some(Self { pid, parent: ids.next()??, group: ids.next()?? })
    }
}
