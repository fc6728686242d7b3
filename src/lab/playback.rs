//! A run that can be looked at from any step: what the page draws.

use serde::Serialize;

use super::overview::{Overview, StepSummary};
use super::player::{Event, Outcome, Player};
use super::probe::Beat;
use super::script::Script;
use super::stored::{Stored, Transition};
use super::world::World;
use super::{Simulator, account};
use crate::command::{Command, Reply};
use crate::{Error, Result, Settings, Violation};

/// A frame is replayed from the last saved player, so it costs the same anywhere in a long run.
const STEPS_BETWEEN_SAVES: usize = 16;

pub struct Playback {
    script: Script,
    saved: Vec<Player<Simulator>>,
    overview: Overview,
}

/// The three truths at one moment.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Scene {
    pub settings: Settings,
    pub world: World,
    pub stored: Stored,
    pub violations: Vec<Violation>,
}

/// One step in full. Frame 0 is the start, before any step.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Frame {
    pub before: Scene,
    pub beats: Vec<Beat>,
    pub after: Scene,
    pub account: Option<String>,
    pub transitions: Vec<Transition>,
    pub command: Option<Command>,
    pub reply: Option<Reply>,
}

impl Playback {
    pub fn new(script: Script) -> Result<Self> {
        let mut player = Player::new(&script, Simulator::default())?;
        let (mut saved, mut steps) = (vec![player.clone()], Vec::<StepSummary>::new());
        for step in &script.steps {
            let event = player.play(step)?;
            steps.push(StepSummary::new(step, event, &mut player, steps.last())?);
            if steps.len() % STEPS_BETWEEN_SAVES == 0 {
                saved.push(player.clone());
            }
        }
        let reveal = script.reveal.unwrap_or(steps.len());
        let has_race = script.steps.iter().any(|step| step.race.is_some());
        Ok(Self { script, saved, overview: Overview { steps, reveal, has_race } })
    }

    pub fn overview(&self) -> &Overview {
        &self.overview
    }

    /// A player that has played the first `steps` steps.
    fn player_after(&self, steps: usize) -> Result<Player<Simulator>> {
        let played = self.script.steps.get(..steps).ok_or_else(|| self.no_such_step())?;
        let mut player = self.saved[steps / STEPS_BETWEEN_SAVES].clone();
        for step in &played[steps - steps % STEPS_BETWEEN_SAVES..] {
            player.play(step)?;
        }
        Ok(player)
    }

    fn no_such_step(&self) -> Error {
        Error::invalid(format!("the run has only {} steps", self.script.steps.len()))
    }

    pub fn frame(&self, number: usize) -> Result<Frame> {
        let mut player = self.player_after(number.saturating_sub(1))?;
        let before = scene(&mut player)?;
        let mut frame = Frame {
            after: before.clone(),
            before,
            beats: Vec::new(),
            account: None,
            transitions: Vec::new(),
            command: None,
            reply: None,
        };
        if number > 0 {
            let step = self.script.steps.get(number - 1).ok_or_else(|| self.no_such_step())?;
            player.host.start_recording();
            let event = player.play(step)?;
            frame.beats = player.host.stop_recording();
            frame.after = scene(&mut player)?;
            frame.transitions = frame.after.stored.transitions_since(&frame.before.stored);
            frame.tell(event);
        }
        Ok(frame)
    }
}

impl Frame {
    /// Adds to the event's own account what only the rows can show.
    fn tell(&mut self, event: Event) {
        let mut sentences = vec![event.account];
        match event.outcome {
            Outcome::Crashed { request, .. } => {
                let written = self
                    .beats
                    .iter()
                    .flat_map(|beat| &beat.changes)
                    .filter(|row| row.table != "clock");
                sentences.push(account::of_recovery(
                    written.count(),
                    self.before.stored != self.after.stored,
                ));
                self.command = Some(request.command);
            }
            Outcome::Replied { request, reply, .. } => {
                let bystanders = self
                    .transitions
                    .iter()
                    .filter(|moved| Some(&moved.id) != event.subject.as_ref());
                sentences.extend(bystanders.take(2).map(account::of_bystander));
                (self.command, self.reply) = (Some(request.command), Some(reply));
            }
            _ => {}
        }
        self.account = Some(sentences.join(" "));
    }
}

fn scene(player: &mut Player<Simulator>) -> Result<Scene> {
    let (stored, violations) = (player.host.stored()?, player.host.violations()?);
    Ok(Scene { settings: player.settings.clone(), world: player.world.clone(), stored, violations })
}
