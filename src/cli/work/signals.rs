//! Ctrl-C and its like, as requests to stop.

use std::{io, mem, ptr, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::worker::StopHandle;

pub fn forward(handle: StopHandle) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    if !hangup_is_ignored() {
        signals.add_signal(SIGHUP)?;
    }
    let listen = move || {
        let mut stopping = false;
        for signal in &mut signals {
            // A terminal that closes can send several.
            if stopping && signal == SIGHUP {
                continue;
            }
            handle.stop();
            stopping = true;
        }
    };
    thread::Builder::new().spawn(listen).map(drop)
}

/// As it is under `nohup`, which a handler would undo.
fn hangup_is_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(SIGHUP, ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
