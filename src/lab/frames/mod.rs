//! What the page draws: a [`Frame`] for each step, the timeline, and each actor's buttons.

mod buttons;
mod check;
mod fork;
mod frame;
mod harm;
mod overview;
mod playback;
mod scene;
mod transitions;

pub use check::Check;
pub use fork::InjectedFault;
pub use frame::Frame;
pub use overview::{Overview, StepSummary};
pub use playback::Playback;
pub use transitions::{EDGES, Edge, Transition};
