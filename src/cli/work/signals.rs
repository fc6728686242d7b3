//! The worker's signals: requests to stop, and job control.
//!
//! Commands are in other sessions, so no signal from the worker's terminal reaches them directly.
//! SIGQUIT needs no handler: it kills the worker, and then the janitors kill the commands.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

use rustix::process::getpgrp;
use rustix::termios::tcgetpgrp;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU};
use signal_hook::flag;
use signal_hook::iterator::Signals;

use super::disposition;
use super::watchdog::Watchdog;
use crate::worker::StopHandle;

pub fn forward_stop_requests(handle: StopHandle) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    if !disposition::is_ignored(SIGHUP) {
        signals.add_signal(SIGHUP)?;
    }
    let listen = move || {
        let mut stopping = false;
        for signal in &mut signals {
            // A closing terminal can send several SIGHUPs, which are only one request.
            if stopping && signal == SIGHUP {
                continue;
            }
            handle.stop();
            stopping = true;
        }
    };
    thread::Builder::new().spawn(listen).map(drop)
}

pub fn forward_job_control(watchdog: Arc<Watchdog>) -> io::Result<()> {
    let mut stops = vec![SIGTSTP, SIGTTIN, SIGTTOU];
    stops.retain(|&stop| !disposition::is_ignored(stop));
    let last_signal = Arc::new(AtomicUsize::new(0));
    for &signal in stops.iter().chain(&[SIGCONT]) {
        flag::register_usize(signal, Arc::clone(&last_signal), signal as usize)?;
    }
    let mut signals = Signals::new(stops)?;
    let listen = move || {
        for signal in &mut signals {
            // The terminal repeats SIGTTOU until the worker is suspended, so one can arrive after `fg`.
            if signal == SIGTSTP || !is_in_foreground() {
                watchdog.suspend_during(|| {
                    // Suspending the commands takes time, and SIGCONT may have come meanwhile.
                    if last_signal.load(Ordering::SeqCst) != SIGCONT as usize {
                        disposition::suspend_self();
                    }
                });
            }
        }
    };
    thread::Builder::new().spawn(listen).map(drop)
}

fn is_in_foreground() -> bool {
    File::open("/dev/tty").is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))
}
