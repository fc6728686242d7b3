//! `spillgate purge`: repeats the purge command until no batch is left.

use std::time::Duration;

use clap::Args;

use crate::cli::commands::database::Database;
use crate::cli::commands::one_shot;
use crate::cli::commands::one_shot::Flags;
use crate::cli::terminal::output;
use crate::command::{Command, Reply, Request, Verdict};
use crate::queue::store::crash_point::Operation;
use crate::{Clock, Purged, Result};

/// The pause between batches, long enough for a waiting writer to get the lock.
const PAUSE: Duration = Duration::from_millis(2);

#[derive(Args)]
pub struct Purge;

impl Flags for Purge {
    const WRITES: Option<Operation> = Some(Operation::Purge);

    fn command(self, _: Clock) -> Result<Command> {
        Ok(Command::Purge {})
    }

    fn answer(
        request: &Request,
        database: &mut Database,
        clock: Clock,
        json: bool,
    ) -> Result<Verdict> {
        let mut total = Purged::default();
        let mut reply = database.try_apply(request);
        while let Ok(Reply::Purge(crate::Purge::Purged(batch))) = reply {
            total.count += batch.count;
            total.unsettled += batch.unsettled;
            if !batch.more {
                break;
            }
            output::show_progress(&format!("purge: {} tasks so far", total.count));
            std::thread::sleep(PAUSE);
            reply = database.try_apply(&Command::Purge {}.into());
        }
        output::show_progress("");
        if reply.is_err() && total.count > 0 {
            output::warn(&format!("the purge broke off after {} tasks", total.count));
        }
        reply.map(|_| one_shot::print(&Reply::Purge(crate::Purge::Purged(total)), clock, json))
    }
}
