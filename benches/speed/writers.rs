//! Twelve processes that write to one file as fast as they can.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use spillgate::{Durability, Queue};

use crate::Result;
use crate::tasks::{Producer, claim, resolve, roomy};
use crate::timing::print_row;

/// The argument that makes this program one of the writers.
pub const ROLE: &str = "--writer";
const SPELL: Duration = Duration::from_secs(3);

pub fn run(folder: &Path) -> Result<()> {
    for durability in [Durability::Process, Durability::Full] {
        let path = folder.join(format!("{durability:?}"));
        Queue::create(&path, &roomy(durability))?;
        let mut writer = Command::new(std::env::current_exe()?);
        writer.arg(ROLE).arg(&path).stdout(Stdio::piped());
        let writers = (0..12).map(|_| writer.spawn()).collect::<std::io::Result<Vec<_>>>()?;
        let (mut total, mut fewest, mut slowest) = (0.0, f64::MAX, 0.0);
        for writer in writers {
            let report = writer.wait_with_output()?.stdout;
            let (cycles, longest): (f64, f64) = serde_json::from_slice(&report)?;
            (total, fewest, slowest) = (total + cycles, fewest.min(cycles), longest.max(slowest));
        }
        println!("\nTwelve writing processes for {SPELL:?}, durability {durability:?}");
        let all = format!("of {total} in all");
        print_row("life cycles of the least lucky", &all, fewest, "");
        print_row("the slowest call", "", slowest * 1e3, " ms");
    }
    Ok(())
}

/// Prints how many life cycles it finished in time, and the seconds of its slowest call.
pub fn write(path: &Path) -> Result<()> {
    let (mut queue, mut producer) = (Queue::open(path)?, Producer::new(std::process::id(), 100));
    let (start, mut cycles, mut slowest) = (Instant::now(), 0, Duration::ZERO);
    let mut last = start;
    let mut lap = || {
        let before = std::mem::replace(&mut last, Instant::now());
        slowest = slowest.max(last - before);
    };
    while start.elapsed() < SPELL {
        producer.admit()(&mut queue)?;
        lap();
        let token = claim(&mut queue)?;
        lap();
        resolve(&mut queue, &token)?;
        lap();
        cycles += u32::from(start.elapsed() < SPELL);
    }
    println!("[{cycles}, {}]", slowest.as_secs_f64());
    Ok(())
}
