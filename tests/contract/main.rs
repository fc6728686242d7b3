//! What the queue promises, on the in-memory database. The same suite runs natively and, under
//! `wasm-pack test`, in a browser.

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

/// The `test` attribute for this target. Each module imports it in place of the built-in one.
#[cfg(not(target_family = "wasm"))]
use core::prelude::v1::test;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

mod admission;
mod bad_input;
mod batches;
mod breakers;
mod budgets;
mod cancellation;
mod checkpoints;
mod clocks;
mod estimates;
mod extremes;
mod history;
mod leases;
mod policy;
mod reading;
mod redrives;
mod retention;
mod retries;
mod settings;
mod table;
mod together;
mod turns;
