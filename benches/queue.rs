//! What a task's life cycle costs, as ratios from one run: `cargo bench`.

#[cfg(target_family = "wasm")]
fn main() {}

#[cfg(not(target_family = "wasm"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    native::main()
}

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::error::Error;
    use std::path::Path;
    use std::time::Instant;

    use oorandom::Rand64;
    use rusqlite::Connection;
    use spillgate::{
        Admission, Claim, Durability, NewTask, Queue, Resolution, Resolved, Settings, Terms,
    };

    type Work = Box<dyn FnMut() -> Result<(), Box<dyn Error>>>;

    const ROUNDS: usize = 15;
    const TIMES_EACH_ROUND: u32 = 500;

    fn admit(queue: &mut Queue, ids: &mut Rand64, payload: &str) -> spillgate::Result<()> {
        let admission =
            queue.admit(&NewTask::new(&format!("{:x}", ids.rand_u64()), "shop", payload))?;
        assert!(matches!(admission, Admission::Accepted { .. }));
        Ok(())
    }

    fn life_cycle(
        path: &Path,
        durability: Durability,
        backlog: usize,
        bytes: usize,
    ) -> spillgate::Result<Work> {
        let mut settings = Settings { durability, ..Settings::default() };
        let limits = &mut settings.limits;
        (limits.global_slots, limits.tenant_slots) = (1 << 30, 1 << 30);
        (limits.global_bytes, limits.tenant_bytes) = (1 << 40, 1 << 40);
        let (mut queue, mut ids, payload) =
            (Queue::create(path, &settings)?, Rand64::new(1), "x".repeat(bytes));
        queue.together(|queue| (0..backlog).try_for_each(|_| admit(queue, &mut ids, &payload)))?;
        Ok(Box::new(move || {
            admit(&mut queue, &mut ids, &payload)?;
            let Claim::Claimed(task) = queue.claim(Terms::default())? else {
                panic!("nothing to claim")
            };
            assert_eq!(queue.resolve(&task.token, Resolution::Done(None))?, Resolved::Done);
            Ok(())
        }))
    }

    /// The floor for a life cycle, which is three commits.
    fn three_inserts(path: &Path, synchronous: &str) -> rusqlite::Result<Work> {
        let connection = Connection::open(path)?;
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous}; CREATE TABLE rows (payload)"
        ))?;
        let payload = "x".repeat(100);
        Ok(Box::new(move || {
            for _ in 0..3 {
                connection.prepare_cached("INSERT INTO rows VALUES (?)")?.execute([&payload])?;
            }
            Ok(())
        }))
    }

    /// The cases take turns, so that a busy moment of the machine slows them all alike.
    fn compare(title: &str, mut cases: Vec<(&str, Work)>) -> Result<(), Box<dyn Error>> {
        let mut rounds = vec![Vec::new(); cases.len()];
        for _ in 0..ROUNDS {
            for ((_, work), rounds) in cases.iter_mut().zip(&mut rounds) {
                let start = Instant::now();
                (0..TIMES_EACH_ROUND).try_for_each(|_| work())?;
                rounds.push(start.elapsed() / TIMES_EACH_ROUND);
            }
        }
        rounds.iter_mut().for_each(|times| times.sort());
        println!("\n{title}");
        for ((name, _), times) in cases.iter().zip(&rounds) {
            let (median, first) = (times[ROUNDS / 2], rounds[0][ROUNDS / 2]);
            println!(
                "  {name:<40}{:>7} µs {:>6.2}x",
                median.as_micros(),
                median.div_duration_f64(first)
            );
        }
        Ok(())
    }

    pub fn main() -> Result<(), Box<dyn Error>> {
        for (durability, synchronous) in
            [(Durability::Process, "NORMAL"), (Durability::Full, "FULL")]
        {
            let folder = tempfile::tempdir()?;
            let file = |name| folder.path().join(name);
            compare(
                &format!("Admit, claim and resolve, synchronous = {synchronous}"),
                vec![
                    (
                        "100 bytes, 1,000 waiting",
                        life_cycle(&file("small"), durability, 1_000, 100)?,
                    ),
                    (
                        "100 bytes, 1,000,000 waiting",
                        life_cycle(&file("deep"), durability, 1_000_000, 100)?,
                    ),
                    (
                        "16 KiB, 1,000 waiting",
                        life_cycle(&file("wide"), durability, 1_000, 16 << 10)?,
                    ),
                    ("three bare inserts of 100 bytes", three_inserts(&file("bare"), synchronous)?),
                ],
            )?;
        }
        Ok(())
    }
}
