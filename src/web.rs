//! The only module that knows about JavaScript.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::Queue;
use crate::command::Reply;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// A queue in memory.
#[wasm_bindgen]
pub struct MemoryQueue(Queue);

#[wasm_bindgen]
impl MemoryQueue {
    #[wasm_bindgen(constructor)]
    pub fn open() -> Self {
        Self(Queue::in_memory())
    }

    /// Takes JSON text, so that JavaScript meets the same parser and limits as `pipe` does.
    #[wasm_bindgen(unchecked_return_type = "Reply")]
    pub fn apply(&mut self, json: &str) -> Result<JsValue, JsError> {
        to_js(&json.parse().map_or_else(Reply::from, |request| self.0.apply(&request)))
    }
}
