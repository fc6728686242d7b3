//! How the narration names an actor.

use std::fmt;

use crate::lab::play::Actor;
use crate::lab::script::Role;

/// An actor with its role, as in "worker A". `{who:#}` gives the form that starts a sentence.
#[derive(Clone, Copy)]
pub struct Who<'a>(pub &'a Actor);

impl fmt::Display for Who<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Actor { name, role, .. } = self.0;
        let (the, worker) = if out.alternate() { ("The", "Worker") } else { ("the", "worker") };
        match role {
            Role::Worker => write!(out, "{worker} {name}"),
            Role::Client => write!(out, "{the} client `{name}`"),
            Role::Operator => write!(out, "{the} operator `{name}`"),
        }
    }
}
