//! A script as a program to take home.

use wasm_bindgen::prelude::*;

use super::Playground;
use crate::lab::recipe;
use crate::lab::script::Script;

#[wasm_bindgen]
impl Playground {
    /// It leaves the loaded run as it was.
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
