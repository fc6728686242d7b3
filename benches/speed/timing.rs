//! Timing cases in turns, and printing the figures.

use std::time::{Duration, Instant};

use crate::Result;

const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_millis(200);
/// The most threads that a case has. Each does an equal share of a round.
pub const THREADS: u32 = 16;

/// Does its job so many times, and says how long that took.
pub type Work = Box<dyn FnMut(u32) -> Result<Duration>>;

pub fn timed(mut job: impl FnMut() -> Result<()> + 'static) -> Work {
    Box::new(move |times| {
        let start = Instant::now();
        (0..times).try_for_each(|_| job())?;
        Ok(start.elapsed())
    })
}

/// Each case's jobs a second in its median round, after one round of warming up. The cases take
/// turns, so that a busy spell of the machine slows them all alike. A round has as many jobs as
/// fit into `ROUND`, up to `most`, so that a slow disk does not stretch the run.
pub fn rates(mut cases: Vec<Work>, most: u32) -> Result<Vec<f64>> {
    let mut rounds = vec![Vec::<Duration>::new(); cases.len()];
    for _ in 0..=ROUNDS {
        for (work, rounds) in cases.iter_mut().zip(&mut rounds) {
            let fit = rounds.last().map_or(0, |&each| ROUND.div_duration_f64(each) as u32);
            let times = fit.clamp(64, most).next_multiple_of(THREADS);
            rounds.push(work(times)? / times);
        }
    }
    Ok(rounds.iter_mut().map(|rounds| 1.0 / median(&mut rounds[1..]).as_secs_f64()).collect())
}

pub fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn print_row(name: &str, detail: &str, figure: f64, unit: &str) {
    println!("  {name:<40}{detail:>22}{figure:>9.2}{unit}");
}
