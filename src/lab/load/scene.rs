//! Builds the page's [`Scene`] for one moment of a simulation, with only what the stage can show.

use super::simulation::Simulation;
use crate::lab::frames::Scene;
use crate::lab::host::{Stored, Window};
use crate::lab::play::{Actor, World};
use crate::lab::script::Role;
use crate::{Result, State};

const WORKERS: usize = 4;
/// An SQL condition for the first unfinished tasks and the last finished ones.
const IN_VIEW: &str = "seq IN (SELECT seq FROM tasks WHERE due IS NOT NULL OR reason IS NOT NULL
  ORDER BY seq LIMIT 24)
OR seq IN (SELECT seq FROM tasks WHERE due IS NULL AND reason IS NULL ORDER BY seq DESC LIMIT 6)";

impl Simulation {
    pub fn scene(&mut self, tick: u64) -> Result<Scene> {
        let mut world = World::of(Vec::new());
        world.tick = tick;
        let mut window = String::from(IN_VIEW);
        for (worker, attempt) in self.system.attempts.iter().take(WORKERS).enumerate() {
            let mut actor = Actor::new(&format!("w{}", worker + 1), Role::Worker);
            actor.claim = attempt.as_ref().map(|attempt| attempt.task.clone());
            actor.working = attempt.is_some();
            if let Some(claim) = &actor.claim {
                window +=
                    &format!(" OR seq = (SELECT seq FROM intents WHERE id = '{}')", claim.token.id);
            }
            world.actors.push(actor);
        }
        let stats = self.queue.stats()?;
        let mut stored =
            Stored::read(self.queue.executor::<rusqlite::Connection>(), &Window(window))?;
        // `unlisted` counts finished tasks only.
        let listed = stored.tasks.iter().filter(|task| !task.state.is_some_and(State::is_final));
        stored.unlisted -= stats.outlook.usage.slots as usize - listed.count();
        let settings = self.queue.settings()?.clone();
        Ok(Scene { settings, world, stored, violations: Vec::new(), states: Some(stats.states) })
    }
}
