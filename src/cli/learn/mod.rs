//! The commands that teach: `run`, `explore`, `judge`, `load`, `scenarios` and `flow`.

pub mod child;
pub mod explore;
pub mod flow;
mod input;
pub mod judge;
#[cfg(unix)]
mod level;
pub mod load;
pub mod processes;
pub mod run;
pub mod scenarios;
