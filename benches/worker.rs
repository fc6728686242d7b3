//! What the worker adds to a bare loop of claims and resolves, and how soon it starts new work.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use spillgate::worker::{Options, Report, Worker};
use spillgate::{Claim, Durability, NewTask, Queue, Resolution, Result, Settings, State, Terms};

const TASKS: u32 = 3000;
const PICK_UPS: u64 = 200;

fn main() -> Result<()> {
    for durability in [Durability::Full, Durability::Process] {
        println!("durability {durability:?}");
        let bare = tasks_a_second(durability, bare_loop)?;
        let show =
            |what: String, rate: f64| println!("  {what:14}{rate:8.0}/s {:6.2}x", rate / bare);
        show("bare loop".into(), bare);
        for n in [1, 8] {
            show(format!("closure x{n}"), tasks_a_second(durability, |db| closure(db, n))?);
            show(format!("`true` x{n}"), tasks_a_second(durability, |db| program(db, n))?);
        }
    }
    pick_up()
}

fn tasks_a_second(durability: Durability, drain: impl Fn(&Path) -> Result<()>) -> Result<f64> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let db = folder.path().join("q.sqlite");
    let mut queue = Queue::create(&db, &Settings { durability, ..Settings::default() })?;
    queue.together(|queue| (0..TASKS).try_for_each(|number| admit(queue, number.into())))?;
    let start = Instant::now();
    drain(&db)?;
    let elapsed = start.elapsed();
    assert_eq!(queue.stats()?.states[&State::Done], u64::from(TASKS));
    Ok(f64::from(TASKS) / elapsed.as_secs_f64())
}

fn admit(queue: &mut Queue, number: u64) -> Result<()> {
    queue.admit(&NewTask::new(&number.to_string(), "bench", "x")).map(drop)
}

fn bare_loop(db: &Path) -> Result<()> {
    let mut queue = Queue::open(db)?;
    while let Claim::Claimed(task) = queue.claim(Terms::default())? {
        let _ = queue.resolve(&task.token, Resolution::Done(Some("")))?;
    }
    Ok(())
}

fn closure(db: &Path, concurrency: usize) -> Result<()> {
    let options = Options { concurrency, drain: true, ..Options::default() };
    Worker::new(Queue::open(db)?, options)?.run(|_| Report::done("")).map(drop)
}

fn program(db: &Path, concurrency: usize) -> Result<()> {
    let mut work = Command::new(env!("CARGO_BIN_EXE_spillgate"));
    work.arg("work").arg(db).args(["--concurrency", &concurrency.to_string()]);
    work.args(["--drain", "--", "true"]).stdout(Stdio::null()).status().expect("the program runs");
    Ok(())
}

fn pick_up() -> Result<()> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let db = folder.path().join("q.sqlite");
    let mut queue = Queue::create(&db, &Settings::default())?;
    let worker = Worker::new(Queue::open(&db)?, Options::default())?;
    let (handle, (started, starts)) = (worker.stop_handle(), mpsc::channel());
    let running = thread::spawn(move || {
        worker.run(|_| {
            let _ = started.send(Instant::now());
            Report::done("")
        })
    });
    let mut waits = Vec::new();
    for number in 0..PICK_UPS {
        // Uneven gaps, so that tasks arrive at every phase of the worker's polling.
        thread::sleep(Duration::from_millis(25 + number % 25));
        admit(&mut queue, number)?;
        let admitted = Instant::now();
        waits.push(starts.recv().expect("the worker runs").saturating_duration_since(admitted));
    }
    waits.sort();
    let (median, longest) = (waits[waits.len() / 2], waits[waits.len() - 1]);
    println!("pick-up: median {median:.1?}, longest {longest:.1?}");
    handle.stop();
    running.join().expect("the worker does not panic").map(drop)
}
