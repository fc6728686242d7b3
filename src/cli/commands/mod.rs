//! The commands that use a queue file, from `init` to `export`, and `pipe`.

pub mod admit_file;
pub mod crash;
pub mod database;
pub mod describe;
pub mod export;
pub mod flags;
pub mod lines;
pub mod listing;
pub mod one_shot;
pub mod pipe;
pub mod snapshot;
pub mod spreadsheet;
