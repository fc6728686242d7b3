//! Records a move whose result on a learner's design differs from its result on the real design.

use crate::Result;
use crate::command::{Failure, Reply};
use crate::lab::play::Outcome;
use crate::lab::script::Script;

#[derive(Clone, Debug)]
pub struct Divergence {
    /// The run that ends with the move.
    pub script: Script,
    /// The move's status on each design. If `own` equals `real`, the rows differ instead.
    pub own: String,
    pub real: String,
}

impl Divergence {
    /// Fails if the design's own SQL could not run.
    pub fn new(script: Script, own: &Outcome, real: &Outcome) -> Result<Self> {
        if let Outcome::Replied { reply: Reply::Error(Failure::Error(error)), .. } = own
            && error.code.is_bad_input()
        {
            return Err(error.clone());
        }
        let [own, real] = [own, real].map(|outcome| outcome.status().unwrap_or_default());
        Ok(Self { script, own, real })
    }

    pub fn add_to(self, known: &mut Vec<Self>) {
        if known.iter().all(|other| (&other.own, &other.real) != (&self.own, &self.real)) {
            known.push(self);
        }
    }

    pub fn describe(&self) -> String {
        let Self { script, own, real } = self;
        let step = &script.steps[script.steps.len() - 1];
        let what = format!("At tick {}, `{}`", step.tick, step.text);
        if own == real {
            format!("{what} gets the right reply, but leaves some task or call in the wrong state")
        } else {
            format!("{what} gets `{own}`, and should get `{real}`")
        }
    }
}
