//! The worker as a job of an interactive shell, on a real pseudo-terminal.

use std::fs::{self, File};
use std::io::{self, Write};
use std::process::{Child, Command};
use std::thread;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
use spillgate::State;

use super::stopping::{BROOD, brood};
use super::{backlog, is_alive, wait_until};
use crate::support::Sandbox;

const CTRL_C: &str = "\x03";
const CTRL_Z: &str = "\x1a";
const CTRL_BACKSLASH: &str = "\x1c";

struct Terminal {
    keyboard: File,
    session_leader: Child,
}

impl Terminal {
    fn run(sandbox: &Sandbox, words: &str) -> Self {
        let master =
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        unlockpt(&master).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let open = || rustix::fs::open(&name, flags, Mode::empty()).unwrap();
        // A test run in the background of a script starts with SIGINT and SIGQUIT ignored.
        let mut command = Command::new("env");
        command.args(["--default-signal", "setsid", "--ctty"]).args(words.split(' '));
        command.env("HISTFILE", "").stdin(open()).stdout(open()).stderr(open());
        let session_leader = sandbox.as_a_user(&mut command).spawn().unwrap();
        let mut screen = File::from(master.try_clone().unwrap());
        thread::spawn(move || io::copy(&mut screen, &mut io::sink()));
        Self { keyboard: master.into(), session_leader }
    }

    /// A shell in which `sh work` becomes a worker that runs `script`.
    fn shell(sandbox: &Sandbox, flags: &str, script: &str) -> Self {
        let work = format!(
            "ulimit -c 0; echo $$ > worker; exec spillgate work q.sqlite {flags} -- sh script"
        );
        fs::write(sandbox.folder.path().join("work"), work).unwrap();
        fs::write(sandbox.folder.path().join("script"), script).unwrap();
        Self::run(sandbox, "bash --norc --noediting -i")
    }

    fn press(&self, keys: &str) {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.session_leader.kill().and_then(|()| self.session_leader.wait());
    }
}

/// Starts a worker in the foreground. Returns the ids of its command's processes, then its own.
fn working(sandbox: &Sandbox, flags: &str) -> (Terminal, [Pid; 4]) {
    let script = format!("trap 'echo > resumed' CONT; {BROOD} while :; do wait; done");
    let terminal = Terminal::shell(sandbox, &format!("--drain --grace 100ms {flags}"), &script);
    terminal.press("sh work\n");
    let [leader, stubborn, escaped] = brood(sandbox);
    (terminal, [leader, stubborn, escaped, sandbox.pid("worker")])
}

fn is_suspended(pid: Pid) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
    stat.unwrap().contains(") T ")
}

fn wait_until_suspended(pids: [Pid; 4]) {
    wait_until("all are suspended", || pids.into_iter().all(is_suspended));
}

fn wait_until_resumed(pids: [Pid; 4]) {
    wait_until("all are resumed", || !pids.into_iter().any(is_suspended));
}

fn wait_until_gone(pids: [Pid; 4]) {
    wait_until("all are gone", || !pids.into_iter().any(is_alive));
}

#[test]
fn a_command_that_reads_the_terminal_fails_at_once() {
    let sandbox = backlog(1, "");
    let terminal = Terminal::shell(&sandbox, "--drain", "cat /dev/tty || exit 65");
    terminal.press("sh work\n");
    wait_until("it has failed", || sandbox.task("t0").state == State::Failed);
    assert!(sandbox.task("t0").error.unwrap().contains("/dev/tty"));
}

#[test]
fn ctrl_z_suspends_the_commands_and_fg_or_bg_resumes_them() {
    let sandbox = backlog(1, "");
    let (terminal, pids) = working(&sandbox, "");
    for resume in ["fg\n", "fg\n", "bg\n"] {
        terminal.press(CTRL_Z);
        wait_until_suspended(pids);
        terminal.press(resume);
        wait_until_resumed(pids);
    }
    sandbox.run("cancel --id t0").expect(0, "cancel_requested");
    wait_until_gone(pids);
    assert_eq!(sandbox.line("asked"), "yes");
}

#[test]
fn output_from_the_background_suspends_the_commands_under_tostop() {
    let sandbox = backlog(1, "");
    let (terminal, pids @ [.., worker]) = working(&sandbox, "");
    terminal.press(CTRL_Z);
    wait_until_suspended(pids);
    terminal.press("bg; stty tostop; echo > set; wait %1; echo > noticed\n");
    sandbox.line("set");
    // The worker prints a line when it gets this signal.
    kill_process(worker, Signal::TERM).unwrap();
    wait_until_suspended(pids);
    // The shell's `fg` resumes only a job that it knows to be suspended.
    sandbox.line("noticed");
    terminal.press("fg\n");
    wait_until_resumed(pids);
    terminal.press(CTRL_C);
    wait_until_gone(pids);
}

#[test]
fn a_worker_that_is_killed_while_suspended_leaves_nothing() {
    let sandbox = backlog(1, "");
    let (terminal, pids) = working(&sandbox, "");
    terminal.press(CTRL_Z);
    wait_until_suspended(pids);
    terminal.press("kill -9 %1\n");
    wait_until_gone(pids);
}

#[test]
fn a_command_whose_lease_lapsed_while_it_was_suspended_never_runs_again() {
    let sandbox = backlog(1, "");
    let (terminal, pids) = working(&sandbox, "--lease 3s");
    terminal.press(CTRL_Z);
    wait_until_suspended(pids);
    wait_until("another claim finds the lease lapsed", || {
        sandbox.run("claim");
        sandbox.task("t0").state == State::Quarantined
    });
    terminal.press("fg\n");
    wait_until_gone(pids);
    assert!(sandbox.named("resumed").is_empty() && sandbox.named("asked").is_empty());
}

#[test]
fn ctrl_backslash_kills_the_worker_and_its_commands() {
    let sandbox = backlog(1, "");
    let (terminal, pids) = working(&sandbox, "");
    terminal.press(CTRL_BACKSLASH);
    wait_until_gone(pids);
}

/// The worker leads its own session, as under `ssh -t` or `docker run -it`.
#[test]
fn ctrl_z_suspends_nothing_where_no_shell_could_resume_it() {
    let sandbox = backlog(1, "");
    let script = "trap 'exit 0' CONT; cat; echo > started; sleep 100 & wait";
    fs::write(sandbox.folder.path().join("script"), script).unwrap();
    let terminal = Terminal::run(&sandbox, "spillgate work q.sqlite --drain -- sh script");
    sandbox.line("started");
    terminal.press(CTRL_Z);
    wait_until("it is done", || sandbox.task("t0").state == State::Done);
}
