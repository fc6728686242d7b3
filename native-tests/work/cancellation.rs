//! The cancellation examples end as their page says.

#[path = "../../examples/cancellation.rs"]
#[expect(dead_code, reason = "its `main`")]
mod example;

use std::process::Command;

use super::examples::python;
use crate::manual::blocks;
use crate::support::Sandbox;

/// What the page shows for Rust, and for Python.
fn printed() -> [String; 2] {
    let blocks = blocks("docs/learn/cancellation.md").into_iter();
    let outputs = blocks.filter(|block| block.fence.starts_with("text")).map(|block| block.code);
    outputs.collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn in_rust() {
    assert_eq!(example::run().unwrap(), printed()[0]);
}

#[test]
fn in_asyncio() {
    let sandbox = Sandbox::empty();
    let ran = sandbox.start(&mut python("cancellation.py")).finish();
    assert_eq!(ran.expect(0, "").out, printed()[1]);
}

#[test]
fn the_python_client_reads_a_reply_of_any_length() {
    const PROGRAM: &str = r#"
import asyncio, cancellation

async def main() -> None:
    queue = await cancellation.Queue.open("q.sqlite")
    await queue("admit", id="a", tenant="t", payload="\x01" * 200_000)
    print(len((await queue("claim"))["payload"]))
    await queue.close()

asyncio.run(main())
"#;
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/examples"));
    let sandbox = Sandbox::with("init");
    sandbox.start(python.args(["-B", "-c", PROGRAM])).finish().expect(0, "200000\n");
}
