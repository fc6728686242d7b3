//! The only module that knows about JavaScript.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::Queue;
use crate::command::Reply;
use crate::lab::{Catalogue, Playback, Script, Simulator, frozen};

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

/// The page's side of the engine: one loaded run at a time.
#[wasm_bindgen]
#[derive(Default)]
pub struct Playground(Option<Playback>);

#[wasm_bindgen]
impl Playground {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(unchecked_return_type = "Catalogue")]
    pub fn catalogue(&self) -> Result<JsValue, JsError> {
        to_js(&Catalogue::new()?)
    }

    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn load(&mut self, script: &str, seed: u32) -> Result<JsValue, JsError> {
        let mut script: Script = script.parse()?;
        script.shuffle_races(seed.into());
        to_js(self.0.insert(Playback::new(script)?).overview())
    }

    #[wasm_bindgen(unchecked_return_type = "Frame")]
    pub fn frame(&self, step: usize) -> Result<JsValue, JsError> {
        to_js(&self.0.as_ref().ok_or_else(|| JsError::new("no run is loaded"))?.frame(step)?)
    }

    /// Runs the eleven and compares them with the frozen values.
    #[wasm_bindgen(js_name = runAll, unchecked_return_type = "Comparison")]
    pub fn run_all(&self, seed: u32) -> Result<JsValue, JsError> {
        let results = frozen::run(|| Ok(Simulator::default()), seed.into())?;
        to_js(&frozen::Comparison::of(&frozen::values(), &results))
    }
}
