//! Raises the limit on open files to fit the number of commands that run at once.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::{Error, Result};

/// The open files for each command: three pipes, and the socket to its janitor. A long-lived
/// handler has its own socket in place of the pipe for its input.
const PER_COMMAND: u64 = 4;
/// The open files for the database, the signal handlers, and the start of one command.
const RESERVE: u64 = 64;

/// Raises the soft limit if it is too low. Returns the old limit if it was raised.
pub fn make_room(concurrency: usize) -> Result<Option<u64>> {
    let needed = RESERVE + PER_COMMAND * concurrency as u64;
    let limits = getrlimit(Resource::Nofile);
    let [soft, hard] = [limits.current, limits.maximum].map(|limit| limit.unwrap_or(u64::MAX));
    if soft >= needed {
        return Ok(None);
    }
    let refuse = |obstacle: String| {
        Error::invalid(format!(
            "--concurrency {concurrency} needs {needed} open files, and {obstacle}; \
             lower --concurrency, or raise the limit (`ulimit -n`, or LimitNOFILE in systemd)"
        ))
    };
    if hard < needed {
        return Err(refuse(format!("the hard limit is {hard}")));
    }
    // Files that the worker inherited may use much of the old limit.
    set_soft_limit(hard.min(soft + needed))
        .map_err(|error| refuse(format!("the limit of {soft} cannot be raised: {error}")))?;
    Ok(Some(soft))
}

pub fn set_soft_limit(limit: u64) -> io::Result<()> {
    let limits = Rlimit { current: Some(limit), ..getrlimit(Resource::Nofile) };
    Ok(setrlimit(Resource::Nofile, limits)?)
}
