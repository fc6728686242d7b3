//! The [`Playground`] method that turns a script into a program.

use wasm_bindgen::prelude::*;

use super::Playground;
use crate::lab::recipe::recipe;
use crate::lab::script::Script;

#[wasm_bindgen]
impl Playground {
    /// Translates `script` into a program in `language`. The loaded run does not change.
    pub fn recipe(
        &self,
        script: &str,
        seed: u32,
        #[wasm_bindgen(unchecked_param_type = r#""shell" | "rust" | "javascript""#)] language: &str,
        title: Option<String>,
    ) -> Result<String, JsError> {
        let mut script: Script = script.parse()?;
        script.shuffle_races(seed.into());
        Ok(recipe(&script, title.as_deref(), language.parse()?)?)
    }
}
