//! The in-memory queue that the npm package exports.

use std::io::{self, Write};

use wasm_bindgen::prelude::*;

use super::footprint;
use super::footprint::Footprint;
use crate::command::{Reply, Request};
use crate::{Error, ErrorCode, Queue, Result};

/// The longest reply: half of the longest string that V8 can hold.
const MAX_REPLY_BYTES: usize = 256 << 20;

#[wasm_bindgen]
pub struct MemoryQueue {
    queue: Queue,
    footprint: Footprint,
}

#[wasm_bindgen]
impl MemoryQueue {
    #[wasm_bindgen(constructor)]
    pub fn open() -> Result<Self, JsError> {
        Ok(Self { footprint: Footprint::of_new_queue()?, queue: Queue::in_memory() })
    }

    /// Applies one command. It takes and returns JSON text, so that JavaScript gets the same parser
    /// and limits as `pipe`, and an account called `__proto__` stays a plain key.
    pub fn apply(&mut self, json: &str) -> Result<String, JsError> {
        let reply = json.parse().and_then(|request| self.apply_within_memory(&request, json.len()));
        self.footprint.update(&mut self.queue, json.len())?;
        let json = to_json(&reply.unwrap_or_else(Reply::from));
        Ok(json.or_else(|error| to_json(&error.into()))?)
    }
}

impl MemoryQueue {
    fn apply_within_memory(&mut self, request: &Request, bytes: usize) -> Result<Reply> {
        let Self { queue, footprint } = self;
        let near = footprint::ceiling(&request.command).filter(|ceiling| ceiling.is_near(bytes));
        let Some(ceiling) = near else { return Ok(queue.apply(request)) };
        // The command runs and is rolled back if it took too much. So a command that stores
        // nothing, such as a replay, still gets its usual reply.
        queue.together(|queue| {
            let before = footprint::bytes_in_use(queue)?;
            let reply = queue.apply(request);
            let after = footprint::bytes_in_use(queue)?;
            if after > before {
                ceiling.check(footprint.of_the_rest() + after)?;
            }
            Ok(reply)
        })
    }
}

fn to_json(reply: &Reply) -> Result<String> {
    let mut json = ReplyBuffer(Vec::new());
    serde_json::to_writer(&mut json, reply).map_err(|_| {
        let limit = MAX_REPLY_BYTES >> 20;
        let message = format!("the command ran, but its reply is over the limit of {limit} MiB");
        Error::new(ErrorCode::Storage, message)
    })?;
    Ok(String::from_utf8(json.0).expect("JSON is UTF-8"))
}

/// A buffer that refuses to grow past [`MAX_REPLY_BYTES`].
struct ReplyBuffer(Vec<u8>);

impl Write for ReplyBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_REPLY_BYTES {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
