//! Plays a script once, and then builds the frame of any step that the page asks for.

use super::buttons::buttons;
use super::frame::Frame;
use super::overview::Overview;
use super::scene::Scene;
use super::transitions::Positions;
use crate::lab::host::{Design, QueryResult, Simulator, Window, console};
use crate::lab::play::Player;
use crate::lab::script::Script;
use crate::{Error, Result};

/// How often the player is saved. A frame replays from the last save, so long runs stay fast.
const STEPS_BETWEEN_SAVES: usize = 8;

pub struct Playback {
    pub(super) script: Script,
    design: Design,
    saved: Vec<Player<Simulator>>,
    overview: Overview,
}

impl Playback {
    pub fn new(script: Script, design: Design) -> Result<Self> {
        let mut player = Player::new(&script, Simulator::new(design.clone()))?;
        let (mut saved, mut overview) = (vec![player.clone()], Overview::of(&script));
        let mut positions = Positions::default();
        for (played, step) in (1..).zip(&script.steps) {
            let event = player.play(step).map_err(|error| error.at_line(step.line))?;
            overview
                .add(step, event, &mut player, &mut positions)
                .map_err(|error| error.at_line(step.line))?;
            if overview.broken.is_none() {
                // Auditing all rows at every step is slow, so the real design is audited per frame.
                let violations = if design.is_real() {
                    player.world.broken.clone()
                } else {
                    player.violations()?
                };
                overview.broken = violations.into_iter().next().map(|first| (played, first));
            }
            if played % STEPS_BETWEEN_SAVES == 0 {
                saved.push(player.clone());
                // Continue from a copy, so that a replay from the save writes the same bytes.
                player = player.clone();
            }
        }
        Ok(Self { script, design, saved, overview })
    }

    pub fn query(&self, steps: usize, sql: &str) -> Result<QueryResult> {
        console::query(self.player_after(steps)?.host.connection()?, sql)
    }

    /// Returns the database after `steps` steps, as the bytes of an SQLite file.
    pub fn database(&self, steps: usize) -> Result<Vec<u8>> {
        Ok(self.player_after(steps)?.host.connection()?.serialize(rusqlite::MAIN_DB)?.to_vec())
    }

    pub fn overview(&self) -> &Overview {
        &self.overview
    }

    fn player_after(&self, steps: usize) -> Result<Player<Simulator>> {
        let played = self.script.steps.get(..steps).ok_or_else(|| self.no_such_step())?;
        let mut player = self.saved[steps / STEPS_BETWEEN_SAVES].clone();
        for step in &played[steps - steps % STEPS_BETWEEN_SAVES..] {
            player.perform(&step.action, step.tick)?;
        }
        Ok(player)
    }

    fn no_such_step(&self) -> Error {
        Error::invalid(format!("the run has only {} steps", self.script.steps.len()))
    }

    pub fn frame(&self, number: usize) -> Result<Frame> {
        let mut player = self.player_after(number.saturating_sub(1))?;
        let steps = &self.overview.steps;
        let summary = steps.get(number.wrapping_sub(1));
        let subject = summary.and_then(|step| step.subject.as_deref());
        let window = Window::around(player.host.connection()?, subject)?;
        let mut frame =
            Frame::at_rest(Scene::of(&mut player, &window, &steps[..number.saturating_sub(1)])?);
        if number > 0 {
            let summary = summary.ok_or_else(|| self.no_such_step())?;
            player.host.start_recording(window.clone());
            let event = player.play(&self.script.steps[number - 1])?;
            frame.statements = player.host.stop_recording();
            frame.after = Scene::of(&mut player, &window, &steps[..number])?;
            frame.describe(event, summary);
        }
        frame.buttons =
            buttons(&player.world, &frame.after.stored, &self.script.steps[..number], &self.design);
        Ok(frame)
    }
}
