//! The tests that need real files and real processes.
#![cfg(not(target_family = "wasm"))]

mod admit_file;
mod commands;
mod crashes;
mod execution;
mod explore;
#[cfg(unix)]
mod export_faults;
mod files;
mod flow;
#[cfg(unix)]
mod help;
#[cfg(unix)]
mod kills;
mod listing;
mod load;
#[cfg(unix)]
mod manual;
#[cfg(target_os = "linux")]
mod memory;
mod pipe;
mod races;
#[cfg(unix)]
mod recipes;
mod scenarios;
#[cfg(unix)]
mod shared_faults;
#[cfg(unix)]
mod storage;
mod support;
mod tampering;
mod terminal;
mod threads;
mod upgrade;
mod upkeep;
#[cfg(unix)]
mod wal;
#[cfg(unix)]
mod work;
