//! The two truths that the database does not hold: what each actor believes, and what has
//! happened outside.

use serde::Serialize;

use super::script::{Role, Script};
use crate::command::Reply;
use crate::{Claim, ClaimedTask};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct World {
    pub tick: u64,
    pub actors: Vec<Actor>,
    /// What the outside service has done, in order.
    pub receipts: Vec<Receipt>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Actor {
    pub name: String,
    pub role: Role,
    pub life: Life,
    /// Its last claim. Nobody tells it when that stops being true.
    pub claim: Option<ClaimedTask>,
    /// Whether it believes that it still holds that claim.
    pub working: bool,
    pub heard: Option<Heard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum Life {
    Running,
    Paused,
    /// Its memory is gone. Its next step is that of a new process.
    Dead,
}

/// How an actor's last command ended, as far as it knows.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Heard {
    pub id: Option<String>,
    /// Absent if no reply came.
    pub status: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Receipt {
    pub id: String,
    pub payload: String,
    pub by: String,
    pub key: Option<String>,
}

impl World {
    pub fn new(script: &Script) -> Self {
        let actors = script.cast().into_iter().map(|(name, role)| Actor::new(name, role)).collect();
        Self { tick: 0, actors, receipts: Vec::new() }
    }

    pub fn start_over(&mut self) {
        self.receipts.clear();
        for actor in &mut self.actors {
            *actor = Actor::new(&actor.name, actor.role);
        }
    }

    pub fn actor(&mut self, name: &str) -> &mut Actor {
        self.actors
            .iter_mut()
            .find(|actor| actor.name == name)
            .expect("the cast comes from the script")
    }

    /// The outside service knows nothing of leases. It skips a request only if it has seen its key.
    /// Returns how often it has now done this task's work, or nothing if it skipped.
    pub fn deliver(&mut self, by: &str, task: &ClaimedTask, keyed: bool) -> Option<usize> {
        let key = keyed.then(|| task.operation_key.clone());
        if keyed && self.receipts.iter().any(|receipt| receipt.key == key) {
            return None;
        }
        let id = &task.token.id;
        self.receipts.push(Receipt {
            id: id.clone(),
            payload: task.payload.clone(),
            by: by.into(),
            key,
        });
        Some(self.receipts.iter().filter(|receipt| receipt.id == *id).count())
    }
}

impl Actor {
    fn new(name: &str, role: Role) -> Self {
        Self {
            name: name.into(),
            role,
            life: Life::Running,
            claim: None,
            working: false,
            heard: None,
        }
    }

    pub fn die(&mut self) {
        (self.life, self.claim, self.working) = (Life::Dead, None, false);
    }

    pub fn hear(&mut self, id: Option<&str>, reply: Option<&Reply>) {
        self.heard = Some(Heard { id: id.map(String::from), status: reply.map(Reply::status) });
        match reply {
            Some(Reply::Claim(Claim::Claimed(task))) => {
                (self.claim, self.working) = (Some(task.clone()), true)
            }
            Some(Reply::Resolve(_)) => self.working = false,
            _ => {}
        }
    }
}
