//! honker as a peer of `benches/speed`, whose `contenders.rs` has the protocol.

use std::error::Error;
use std::time::Instant;

use honker::{Database, EnqueueOpts, QueueOpts};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, pragmas, bytes, backlog] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: honker-peer FILE PRAGMAS BYTES BACKLOG".into());
    };
    let database = Database::open(path)?;
    database.with_conn(|connection| connection.execute_batch(pragmas))?;
    let (queue, payload) =
        (database.queue("shop", QueueOpts::default()), "x".repeat(bytes.parse()?));
    for _ in 0..backlog.parse()? {
        queue.enqueue(&payload, EnqueueOpts::default())?;
    }
    for line in std::io::stdin().lines() {
        let start = Instant::now();
        for _ in 0..line?.parse()? {
            queue.enqueue(&payload, EnqueueOpts::default())?;
            assert!(queue.claim_one("worker")?.ok_or("nothing to claim")?.ack()?);
        }
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
