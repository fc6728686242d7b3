//! What a large queue costs in time and memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::Connection;
use spillgate::read::Audit;
use spillgate::{Durability, Order, Queue, Settings};

use crate::Result;
use crate::tasks::{PROGRAM, Producer, claim, roomy};
use crate::timing::{Work, median, print_row, rates, timed};

/// Moving a million tasks one by one would take minutes, so SQL moves them all. `audit` checks the
/// result on the small file.
const BACKLOGS: [(&str, &str); 4] = [
    ("waiting", ""),
    ("in backoff", "UPDATE tasks SET generation = 1, attempts = 1, due = 4e12 + seq"),
    (
        "quarantined",
        "UPDATE tasks SET generation = 1, attempts = 1, due = NULL,
           state = 'quarantined', reason = 'requested'",
    ),
    (
        "finished",
        "UPDATE tasks SET generation = 1, attempts = 1, due = NULL, state = 'done',
           kept_since = unixepoch() * 1000;
         INSERT INTO effects (seq, generation) SELECT seq, 1 FROM tasks;
         UPDATE usage SET slots = 0, bytes = 0",
    ),
];

pub fn run(folder: &Path) -> Result<()> {
    let (small, large) = (folder.join("thousand"), folder.join("million"));
    let settings = roomy(Durability::Process);
    Producer::new(0, 100).fill(&small, &settings, 1000)?;
    Producer::new(0, 100).fill(&large, &settings, 1_000_000)?;

    println!("\nAdmit and claim, `process` durability, 100 bytes: against a thousand");
    for (name, sql) in BACKLOGS {
        let (mut few, many) = (altered(&small, sql)?, altered(&large, sql)?);
        assert_eq!(few.audit()?, Audit::Ok);
        let cases = [few, many].map(|queue| admit_and_claim(queue, Producer::new(1, 100)));
        compare(&format!("a million tasks {name}"), cases.into())?;
    }
    for order in [Order::Fifo, Order::RoundRobin] {
        let case = |tenants: u32| {
            let mut producer = Producer::new(0, 100).for_tenants(tenants.into());
            let path = folder.join(format!("{order:?}-{tenants}"));
            let queue = producer.fill(&path, &Settings { order, ..settings.clone() }, tenants)?;
            Result::Ok(admit_and_claim(queue, producer))
        };
        compare(&format!("10,000 tenants, {order:?}"), vec![case(1000)?, case(10_000)?])?;
    }
    one_shot_calls(&large)?;
    peak_memory(&large)
}

fn altered(original: &Path, sql: &str) -> Result<Queue> {
    let copy = original.with_extension("altered");
    fs::copy(original, &copy)?;
    Connection::open(&copy)?.execute_batch(sql)?;
    // Or the first checkpoint would pay for the copy.
    fs::File::open(&copy)?.sync_all()?;
    Ok(Queue::open(copy)?)
}

fn admit_and_claim(mut queue: Queue, mut producer: Producer) -> Work {
    timed(move || {
        producer.admit()(&mut queue)?;
        Ok(claim(&mut queue).map(drop)?)
    })
}

fn compare(name: &str, cases: Vec<Work>) -> Result<()> {
    let rates = rates(cases, 1024)?;
    let times = format!("{:.0} to {:.0} µs", 1e6 / rates[0], 1e6 / rates[1]);
    print_row(name, &times, rates[0] / rates[1], "x");
    Ok(())
}

fn program(path: &Path, words: &str) -> Command {
    let (mut command, mut words) = (Command::new(PROGRAM), words.split(' '));
    command.current_dir(path.parent().expect("it is in a folder")).stdout(Stdio::null());
    command.args(words.next()).arg(path).args(words);
    command
}

fn one_shot_calls(path: &Path) -> Result<()> {
    println!("\nOne call of the program on a million tasks, median of 15");
    for call in
        ["admit --id once-# --tenant shop --payload x", "claim", "inspect --id once-#", "stats"]
    {
        let mut times = Vec::new();
        for turn in 0..15 {
            let start = Instant::now();
            assert!(program(path, &call.replace('#', &turn.to_string())).status()?.success());
            times.push(start.elapsed());
        }
        let name = call.split(' ').next().unwrap_or(call);
        print_row(name, "", median(&mut times).as_secs_f64() * 1e3, " ms");
    }
    Ok(())
}

fn peak_memory(path: &Path) -> Result<()> {
    println!("\nPeak memory of the program on a million tasks");
    let admits = (0..50_000).map(|id| {
        format!(r#"{{"op": "admit", "id": "{id}", "tenant": "shop", "payload": "x"}}"#) + "\n"
    });
    let piped = ["snapshot", "list", "stats", "audit"]
        .map(|op| (format!("pipe: {op}"), "pipe", format!(r#"{{"op": "{op}"}}"#)));
    let alone = ["stats", "audit", "snapshot --json", "export copy"]
        .map(|call| (call.to_string(), call, String::new()));
    let input = path.with_extension("jsonl");
    let admitting = ("pipe: admit".into(), "pipe", admits.collect());
    for (name, call, lines) in [admitting].into_iter().chain(piped).chain(alone) {
        fs::write(&input, lines)?;
        let mut child = program(path, call).stdin(fs::File::open(&input)?).spawn()?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            peak = high_water_mark(child.id()).or(peak);
            thread::sleep(Duration::from_millis(1));
        }
        match peak {
            _ if !child.wait()?.success() => return Err(format!("`{name}` failed").into()),
            Some(bytes) => print_row(&name, "", bytes / 1e6, " MB"),
            None => println!("  {name}: not measured: it was too brief, or there is no /proc"),
        }
    }
    Ok(())
}

fn high_water_mark(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0)
}
