//! Tests the worker, both with closures and with programs.

mod cancellation;
mod closure;
mod command;
mod evidence;
mod examples;
mod failures;
mod limits;
mod money;
#[cfg(target_os = "linux")]
mod processes;
mod serve;
mod stopping;
#[cfg(target_os = "linux")]
mod terminal;

use std::fs::File;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use spillgate::ledger::{Account, Balance};
use spillgate::read::{Audit, Inspect, TaskDetails, TaskRecord};
use spillgate::{NewTask, Queue, State};

use crate::support::{Ran, Sandbox, wait_until};

/// Creates a queue with almost no backoff, and tasks `t0`, `t1`, … whose payload is their id.
fn backlog(tasks: usize, settings: &str) -> Sandbox {
    let sandbox = Sandbox::with(format!("init --backoff-base 1ms {settings}").trim_end());
    let mut queue = sandbox.queue();
    for id in (0..tasks).map(|number| format!("t{number}")) {
        let _ = queue.admit(&NewTask::new(&id, "tenant", &id)).unwrap();
    }
    sandbox
}

impl Sandbox {
    fn queue(&self) -> Queue {
        let mut queue = Queue::open(&self.db).unwrap();
        assert_eq!(queue.audit(), Ok(Audit::Ok));
        queue
    }

    fn task(&self, id: &str) -> TaskRecord {
        self.details(id).record
    }

    fn details(&self, id: &str) -> TaskDetails {
        match self.queue().inspect(id).unwrap() {
            Inspect::Found(details) => *details,
            Inspect::NotFound => panic!("no task {id}"),
        }
    }

    fn count(&self, state: State) -> u64 {
        self.queue().stats().unwrap().states.get(&state).copied().unwrap_or(0)
    }

    fn account(&self, name: &str) -> Account {
        match self.queue().balance(name).unwrap() {
            Balance::Found(account) => account,
            Balance::NotFound => panic!("no account {name}"),
        }
    }

    fn funded(self, limit: u64) -> Self {
        self.queue().fund("usd", limit).unwrap();
        self
    }

    /// Moves the queue's clock forward, as if the machine had slept for eight hours.
    fn skip_eight_hours(&self) {
        self.sql().execute("UPDATE clock SET tick = tick + 28800000", []).unwrap();
    }

    fn start(&self, command: &mut Command) -> Running {
        self.as_a_user(command);
        let logs = tempfile::tempdir().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        let child = command.stdout(log("out")).stderr(log("err")).spawn();
        Running { child: child.unwrap(), logs }
    }

    fn start_work(&self, flags: &str, script: &str) -> Running {
        let mut command = self.command(format!("work {flags}").trim_end());
        self.start(command.args(["--", "sh", "-c", script]))
    }

    fn drain(&self, flags: &str, script: &str) -> Ran {
        self.start_work(&format!("--drain {flags}"), script).finish()
    }

    fn touch(&self, name: &str) {
        File::create(self.folder.path().join(name)).unwrap();
    }

    /// Waits for a script to write a whole line to this file.
    fn line(&self, name: &str) -> String {
        let read = || std::fs::read_to_string(self.folder.path().join(name)).unwrap_or_default();
        wait_until(&format!("{name} is written"), || read().ends_with('\n'));
        read().trim_end().into()
    }

    fn pid(&self, name: &str) -> Pid {
        Pid::from_raw(self.line(name).parse().unwrap()).unwrap()
    }
}

/// Whether a process is running. A zombie counts as dead, however late it is reaped.
fn is_alive(pid: Pid) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
    test_kill_process(pid).is_ok() && !stat.is_ok_and(|stat| stat.contains(") Z "))
}

struct Running {
    child: Child,
    logs: tempfile::TempDir,
}

impl Running {
    fn log(&self, name: &str) -> String {
        std::fs::read_to_string(self.logs.path().join(name)).unwrap()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn wait_for_log(&self, text: &str) {
        wait_until(text, || self.log("err").contains(text));
    }

    fn finish(mut self) -> Ran {
        wait_until("it exits", || self.child.try_wait().unwrap().is_some());
        Ran { code: self.child.wait().unwrap().code(), out: self.log("out"), err: self.log("err") }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
