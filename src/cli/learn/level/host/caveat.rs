//! What a ruling on a real process can depend on. Each sentence is printed only where it applies.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Caveat {
    #[strum(to_string = "This handler does not tell the judge when it is idle, so the ruling \
        holds only if it does one thing at a time.")]
    NoLockstep,
    #[strum(to_string = "The judge took a real pause after a 429 as a wait. A very slow machine \
        would look the same, so use `job.sleep`.")]
    RealPause,
    #[strum(to_string = "The handler had other threads, and the judge did not wait for them. The \
        ruling holds only if the handler does not wait for them either.")]
    Threads,
    #[strum(to_string = "The handler's calls changed from run to run, so some faults were not \
        tried.")]
    Strays,
}
