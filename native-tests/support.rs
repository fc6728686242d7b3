//! Test helpers: a queue file in its own folder, and ways to run the program on it.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::{Value, json};
use spillgate::Queue;
use spillgate::cli::learn::child::Child;
use spillgate::command::Request;
use spillgate::lab::host::{Crash, CrashPoint};
use spillgate::read::{Audit, Snapshot};
use tempfile::TempDir;

pub fn program() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_spillgate"))
}

pub fn request(json: Value) -> Request {
    Request::from_json(json).unwrap()
}

pub fn admit(id: &str, tenant: &str) -> Value {
    json!({ "op": "admit", "id": id, "tenant": tenant, "payload": "hi" })
}

pub fn lines(commands: impl IntoIterator<Item = Value>) -> String {
    commands.into_iter().map(|command| format!("{command}\n")).collect()
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Runs `command` with `input` in a file, so that all of it can be read from the start.
fn fed(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    command.stdin(file).output().unwrap().into()
}

pub struct Sandbox {
    pub folder: TempDir,
    pub db: PathBuf,
}

impl Sandbox {
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        Self { db: folder.path().join("q.sqlite"), folder }
    }

    pub fn with(init: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.run(init).expect(0, "created");
        sandbox
    }

    pub fn lesson() -> Self {
        Self::with("init --preset lesson")
    }

    /// Builds a command from `words`, a command line without the program and the queue's file.
    pub fn command(&self, words: &str) -> Command {
        let mut words = words.split(' ');
        let mut command = Command::new(program());
        command.current_dir(&self.folder).args(words.next()).arg("q.sqlite").args(words);
        command.env("TMPDIR", self.folder.path());
        command.env_remove("SPILLGATE_ID").env_remove("SPILLGATE_GENERATION");
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        self.feed(words, "")
    }

    /// Each row is a command, `=>`, its exit code and a part of what it prints.
    #[track_caller]
    pub fn session(&self, rows: &str) {
        for row in rows.trim().lines() {
            let (command, expected) = row.split_once("=>").unwrap();
            let (code, text) = expected.trim().split_once(' ').unwrap();
            self.run(command.trim()).expect(code.parse().unwrap(), text);
        }
    }

    pub fn feed(&self, words: &str, input: impl AsRef<[u8]>) -> Ran {
        fed(&mut self.command(words), input)
    }

    /// Runs the program without adding the queue's file to `arguments`.
    pub fn spillgate(&self, arguments: &[&str], input: &str) -> Ran {
        fed(Command::new(program()).current_dir(&self.folder).args(arguments), input)
    }

    /// Makes `command` run in this folder, with `spillgate` on the path.
    #[cfg(unix)]
    pub fn as_a_user<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let path = std::env::var("PATH").unwrap();
        command.env("PATH", format!("{}:{path}", program().parent().unwrap().display()));
        command.env("TMPDIR", self.folder.path()).current_dir(&self.folder)
    }

    /// Runs a bash script, which stops at the first command that fails.
    #[cfg(unix)]
    pub fn bash(&self, script: &str) -> Ran {
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", script]).env("HOME", self.folder.path());
        fed(self.as_a_user(&mut bash), "")
    }

    /// Runs the program with a limit of `blocks` on file size, which acts like a full disk.
    #[cfg(unix)]
    pub fn with_file_size_limit(&self, blocks: u32, arguments: &[&str]) -> Ran {
        let script = format!(r#"ulimit -f {blocks}; exec "$@""#);
        let mut shell = Command::new("sh");
        fed(
            shell
                .args(["-c", &script, "sh"])
                .arg(program())
                .args(arguments)
                .current_dir(&self.folder),
            "",
        )
    }

    pub fn child(&self, crash_at: Option<CrashPoint>) -> Child {
        Child::spawn(program(), &self.db, crash_at.map(Crash::At)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(name), contents).unwrap();
    }

    pub fn sql(&self) -> Connection {
        Connection::open(&self.db).unwrap()
    }

    /// Opens the queue again, checks that it passes its audit, and takes a snapshot.
    pub fn snapshot(&self) -> Snapshot {
        let mut queue = Queue::open(&self.db).unwrap();
        assert_eq!(queue.audit(), Ok(Audit::Ok));
        queue.snapshot().unwrap()
    }

    /// Lists the files and folders whose names contain `part`.
    pub fn named(&self, part: &str) -> Vec<PathBuf> {
        let entries = self.folder.path().read_dir().unwrap().map(Result::unwrap);
        let found = entries.filter(|entry| entry.file_name().to_string_lossy().contains(part));
        found.map(|entry| entry.path()).collect()
    }

    pub fn files(&self) -> usize {
        self.folder.path().read_dir().unwrap().count()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn expect(&self, code: i32, text: &str) -> &Self {
        let said = self.out.contains(text) || self.err.contains(text);
        assert!(self.code == Some(code) && said, "expected exit {code} and {text:?}: {self:#?}");
        self
    }

    pub fn replies(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn statuses(&self) -> Vec<String> {
        self.replies().iter().map(|reply| reply["status"].as_str().unwrap().into()).collect()
    }
}
