//! What teaching needs, around the real queue.
//!
//! A [`Script`] says what each actor does. A [`Player`] carries it out on a [`Host`]: the
//! [`Simulator`] with its simulated disk, or real processes on a file. A [`Playback`] turns any
//! step into a [`Frame`] for the page, and a [`Lesson`] is a script with a question around it.
//! A [`Design`] makes the simulator subtly wrong, and [`search`] finds out how. [`load`] puts
//! the queue under thousands of arrivals, and [`course`] adds chapters, exercises and incidents.
//!
//! ```
//! use spillgate::lab::{Player, Script, Simulator};
//!
//! let script: Script = "
//!     shop: admit receipt Thanks! crash=after_admit_commit -> crashed
//!     shop: admit receipt Thanks!                          -> replay
//! ".parse()?;
//! let run = Player::run(&script, Simulator::default())?;
//! assert!(run.events.iter().all(|event| event.surprise.is_none()));
//! # Ok::<(), spillgate::Error>(())
//! ```

mod account;
mod allowance;
mod catalogue;
mod challenge;
mod console;
pub mod course;
mod crash;
mod design;
mod disk;
mod event;
pub mod frozen;
mod halfway;
mod host;
mod keep;
mod lesson;
pub mod load;
mod markdown;
mod offers;
mod outcome;
mod outside;
mod overview;
mod playback;
mod player;
mod probe;
mod recipe;
mod rows;
mod run;
mod script;
pub mod search;
mod simulator;
mod stored;
mod trace;
pub(crate) mod unprintable;
mod watch;
pub(crate) mod wording;
mod world;

pub use catalogue::Catalogue;
pub use challenge::Challenge;
pub use crash::{CRASH_EXIT_CODE, Countdown, Crash};
pub use design::Design;
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use disk::{Disk, faults};
pub use event::Event;
pub use halfway::Halfway;
pub use host::{Answer, Fault, Host};
pub use lesson::{Choice, Lesson, Panel, without_term_marks};
pub use outcome::Outcome;
pub use overview::Overview;
pub use playback::{Frame, Mishap, Playback};
pub use player::Player;
pub use recipe::{Language, recipe};
pub use run::Run;
pub use script::{Action, MAX_SCRIPT_BYTES, Script, Step};
pub use simulator::Simulator;
