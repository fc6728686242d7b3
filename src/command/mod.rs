//! The command language: the typed API as JSON. The command line, JavaScript, the page and the
//! lessons all use it.
//!
//! ```
//! use spillgate::{Queue, command::Request};
//!
//! let mut queue = Queue::in_memory();
//! let init: Request = r#"{"op": "init", "preset": "lesson"}"#.parse()?;
//! assert_eq!(queue.apply(&init).to_json()["status"], "created");
//! # Ok::<(), spillgate::Error>(())
//! ```

mod apply;
mod bounded;
#[cfg(feature = "lab")]
pub(crate) mod op;
mod parse;
mod reply;
mod request;
mod setup;

pub use reply::{Failure, Reply, Report, Verdict};
#[cfg(feature = "lab")]
pub(crate) use request::Op;
pub use request::{Command, Request};
pub use setup::{Bound, BreakerChanges, Changes, LimitChanges, Setup};
