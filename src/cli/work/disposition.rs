//! Changes how this process handles signals, in the cases that `signal_hook` has no safe call for.

use std::ffi::c_int;
use std::sync::Arc;
use std::{io, mem, ptr};

/// Whether `signal` is ignored, as under `nohup`. Installing a handler would undo that.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes a signal harmless to this process alone. A child inherits `SIG_IGN`, but not a handler.
pub fn survive(signal: c_int) -> io::Result<()> {
    if !is_ignored(signal) {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    Ok(())
}

/// Unblocks `signal`, which this process may have inherited as blocked from its parent.
pub fn unblock(signal: c_int) {
    // SAFETY: `sigemptyset` initialises the set before the other calls read it.
    unsafe {
        let mut set: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&raw mut set);
        libc::sigaddset(&raw mut set, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &raw const set, ptr::null_mut());
    }
}

/// Suspends this process, and returns when it is resumed. The kernel discards SIGTSTP where no
/// shell could resume the process. It would not discard SIGSTOP, which `signal_hook` uses.
pub fn suspend_self() {
    // SAFETY: all zeros is the default action, and the handler is put back exactly as it was.
    unsafe {
        let (default, mut handler): (libc::sigaction, libc::sigaction) = mem::zeroed();
        libc::sigaction(libc::SIGTSTP, &raw const default, &raw mut handler);
        libc::raise(libc::SIGTSTP);
        libc::sigaction(libc::SIGTSTP, &raw const handler, ptr::null_mut());
    }
}
