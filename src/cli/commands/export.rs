//! `spillgate export DB TO`: a copy of a live queue.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::database::Database;
use crate::cli::terminal::output;
use crate::cli::terminal::units::size;
use crate::command::Verdict;

#[derive(Args)]
pub struct Export {
    /// The queue's file
    db: PathBuf,
    /// The file to create
    to: PathBuf,
    /// Print the reply as one line of JSON, errors too
    #[arg(long)]
    json: bool,
}

impl Export {
    pub fn run(self) -> Verdict {
        let Self { db, to, json } = self;
        let export = || Database::new(db, None).with_queue(false, |queue| queue.export(&to));
        match output::patiently("export", export) {
            Ok(bytes) if json => {
                let reply = json!({ "status": "exported", "bytes": bytes });
                output::print_value(&reply, Verdict::Success)
            }
            Ok(bytes) => {
                let line = format!("exported: {} in {}", size(bytes), to.display());
                output::print_lines([line], Verdict::Success)
            }
            Err(error) => output::print_failure(error, json),
        }
    }
}
