//! Carries out a script on a host, one step at a time.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::outside::Receipt;
use super::script::{Action, Call, Deed, Script, Step};
use super::world::{Heard, Life, World};
use super::{Answer, Crash, Host, account};
use crate::command::{Command, Failure, Reply, Request, Setup};
use crate::{Claim, Error, Init, Result, Settings};

#[derive(Clone, Debug)]
pub enum Outcome {
    Replied {
        request: Request,
        reply: Reply,
        lost: bool,
    },
    Crashed {
        request: Request,
        at: Crash,
        exit_code: i32,
    },
    Sent(Receipt),
    /// The actor needed a claim, and has none.
    NoClaim,
    /// For steps that cannot go any other way.
    Happened,
}

/// A step, after it has happened.
#[derive(Clone, Debug)]
pub struct Event {
    pub outcome: Outcome,
    /// The task that it was about.
    pub subject: Option<String>,
    /// What happened, in a sentence.
    pub account: String,
    /// How the outcome differs from what the script expected.
    pub surprise: Option<String>,
}

/// A whole script, after it has happened.
#[derive(Clone, Debug)]
pub struct Run {
    /// As the queue reported them.
    pub settings: Settings,
    /// One for each step.
    pub events: Vec<Event>,
    /// What the script's `keep` lines gathered.
    pub kept: Value,
}

#[derive(Clone)]
pub struct Player<H> {
    pub(super) host: H,
    pub(super) world: World,
    pub(super) settings: Settings,
}

impl Outcome {
    /// What `->` compares with and `keep` picks from.
    pub fn facts(&self) -> Value {
        match self {
            Self::Replied { reply, .. } => reply.to_json(),
            Self::Crashed { at, exit_code, .. } => {
                json!({ "status": "crashed", "point": at.to_string(), "exit_code": exit_code })
            }
            Self::Sent(receipt) => json!(receipt),
            Self::NoClaim => json!({ "status": "no_claim" }),
            Self::Happened => json!({}),
        }
    }

    pub fn status(&self) -> Option<String> {
        self.facts()["status"].as_str().map(String::from)
    }
}

impl<H: Host> Player<H> {
    /// Creates the script's queue on `host`.
    pub fn new(script: &Script, mut host: H) -> Result<Self> {
        let settings = fresh_queue(&mut host, &script.setup)?;
        Ok(Self { host, world: World::new(script), settings })
    }

    /// Plays all of `script`. Its races really race, if the host can do that.
    pub fn run(script: &Script, host: H) -> Result<Run> {
        let mut player = Self::new(script, host)?;
        let mut run =
            Run { settings: player.settings.clone(), events: Vec::new(), kept: Value::Null };
        for steps in script.steps.chunk_by(Step::races) {
            let last = &steps[steps.len() - 1];
            let at_line =
                |error: Error| Error::new(error.code, format!("line {}: {error}", last.line));
            let events = match steps {
                [step] => player.play(step).map(|event| vec![event]),
                _ => player.race(steps),
            };
            let events = events.map_err(at_line)?;
            if !last.keep.is_empty() {
                let facts = player.facts(&events)?;
                last.keep
                    .iter()
                    .try_for_each(|keep| keep.apply(&facts, &mut run.kept))
                    .map_err(at_line)?;
            }
            run.events.extend(events);
        }
        Ok(run)
    }

    pub fn play(&mut self, step: &Step) -> Result<Event> {
        let before = self.world.clone();
        self.world.tick = step.tick;
        let outcome = match &step.action {
            Action::Act { actor, deed } => self.act(actor, deed)?,
            Action::Wait => Outcome::Happened,
            Action::FreshQueue(setup) => {
                self.settings = fresh_queue(&mut self.host, setup)?;
                self.world.start_over();
                Outcome::Happened
            }
            Action::PowerCut => {
                self.host.cut_power()?;
                self.world.actors.iter_mut().for_each(|actor| actor.die());
                Outcome::Happened
            }
        };
        Ok(event(step, outcome, &before))
    }

    fn act(&mut self, name: &str, deed: &Deed) -> Result<Outcome> {
        let actor = self.world.actor(name);
        actor.life = Life::Running;
        match deed {
            Deed::Wake => {}
            Deed::Pause => actor.life = Life::Paused,
            Deed::Die => actor.die(),
            Deed::Send(errand) => {
                let Some(task) = actor.claim.clone() else { return Ok(Outcome::NoClaim) };
                let receipt = errand.receipt(name, &task, &self.world.receipts);
                let status = receipt.refusal.clone().unwrap_or("ok".into());
                self.world.actor(name).heard =
                    Some(Heard { id: None, status: Some(status).filter(|_| !errand.lose_reply) });
                self.world.receipts.push(receipt.clone());
                return Ok(Outcome::Sent(receipt));
            }
            Deed::Call { call, crash, lose_reply } => {
                let Some(request) = self.request(name, call)? else { return Ok(Outcome::NoClaim) };
                let answer = self.host.send(&request, *crash)?;
                return self.receive(name, request, answer, *crash, *lose_reply);
            }
        }
        Ok(Outcome::Happened)
    }

    fn race(&mut self, steps: &[Step]) -> Result<Vec<Event>> {
        let before = self.world.clone();
        let mut racers = Vec::new();
        for step in steps {
            if let Action::Act { actor, deed: Deed::Call { call, lose_reply, .. } } = &step.action {
                racers.push((step, actor, self.request(actor, call)?, *lose_reply));
            }
        }
        let requests: Vec<_> =
            racers.iter().filter_map(|(_, _, request, _)| request.clone()).collect();
        let mut answers = self.host.race(&requests)?.into_iter();
        let mut events = Vec::new();
        for (step, actor, request, lose_reply) in racers {
            let outcome = match request.and_then(|request| Some((request, answers.next()?))) {
                Some((request, answer)) => {
                    self.receive(actor, request, answer, None, lose_reply)?
                }
                None => Outcome::NoClaim,
            };
            events.push(event(step, outcome, &before));
        }
        Ok(events)
    }

    /// Nothing, if the call needs a token and the actor has none.
    fn request(&mut self, name: &str, call: &Call) -> Result<Option<Request>> {
        let tick = self.world.tick;
        match self.world.actor(name).claim.as_ref().map(|task| &task.token) {
            None if call.uses_token() => Ok(None),
            token => call.request(token, tick).map(Some),
        }
    }

    fn receive(
        &mut self,
        name: &str,
        request: Request,
        answer: Answer,
        crash: Option<Crash>,
        lost: bool,
    ) -> Result<Outcome> {
        let actor = self.world.actor(name);
        actor.life = Life::Running;
        match (answer, crash) {
            (Answer::Replied(reply), _) => {
                actor.hear(request.command.id(), Some(&reply).filter(|_| !lost));
                Ok(Outcome::Replied { request, reply, lost })
            }
            (Answer::Died { exit_code }, Some(at)) => {
                actor.hear(request.command.id(), None);
                actor.die();
                Ok(Outcome::Crashed { request, at, exit_code })
            }
            (Answer::Died { exit_code }, None) => {
                Err(host_failure(format!("{name} died unasked, with exit code {exit_code}")))
            }
        }
    }

    /// The last outcome's fields, a snapshot and its fields, and a tally of a race.
    fn facts(&mut self, events: &[Event]) -> Result<Value> {
        let mut snapshot = ask(&mut self.host, Command::Snapshot {})?
            .to_json()
            .as_object()
            .cloned()
            .unwrap_or_default();
        snapshot.shift_remove("status");
        let mut status_counts = BTreeMap::<String, usize>::new();
        for status in events.iter().filter_map(|event| event.outcome.status()) {
            *status_counts.entry(status).or_default() += 1;
        }
        let mut facts = events[events.len() - 1].outcome.facts();
        facts["processes"] = events.len().into();
        facts["status_counts"] = json!(status_counts);
        facts["snapshot"] = snapshot.clone().into();
        snapshot.into_iter().for_each(|(field, value)| facts[field] = value);
        Ok(facts)
    }
}

fn host_failure(message: String) -> Error {
    Error::new(crate::ErrorCode::Storage, message)
}

/// For the player's own commands, which must not fail.
fn ask(host: &mut impl Host, command: Command) -> Result<Reply> {
    match host.send(&command.into(), None)? {
        Answer::Replied(Reply::Error(Failure::Error(error))) => Err(error),
        Answer::Replied(reply) => Ok(reply),
        Answer::Died { exit_code } => {
            Err(host_failure(format!("a process died with exit code {exit_code}")))
        }
    }
}

fn fresh_queue(host: &mut impl Host, setup: &Setup) -> Result<Settings> {
    host.reset()?;
    match ask(host, Command::Init(setup.clone()))? {
        Reply::Init(Init::Created { settings }) => Ok(settings),
        other => Err(host_failure(format!("init on a fresh host replied {}", other.status()))),
    }
}

fn event(step: &Step, outcome: Outcome, before: &World) -> Event {
    let own_claim = before
        .actors
        .iter()
        .find(|actor| Some(&*actor.name) == step.actor())
        .and_then(|actor| actor.claim.as_ref());
    let subject = match &outcome {
        Outcome::Replied { reply: Reply::Claim(Claim::Claimed(task)), .. } => Some(&*task.token.id),
        Outcome::Replied { request, .. } | Outcome::Crashed { request, .. } => request.command.id(),
        _ => own_claim.map(|task| &*task.token.id),
    };
    let (subject, account) = (subject.map(String::from), account::of_step(step, &outcome, before));
    Event { surprise: surprise(step, &outcome), subject, account, outcome }
}

fn surprise(step: &Step, outcome: &Outcome) -> Option<String> {
    let facts = outcome.facts();
    step.expected.iter().find_map(|(field, expected)| {
        let found = facts.pointer(&format!("/{}", field.replace('.', "/"))).unwrap_or(&Value::Null);
        let found = found.as_str().map_or_else(|| found.to_string(), String::from);
        (found != *expected)
            .then(|| format!("line {}: expected {field} {expected}, got {found}", step.line))
    })
}
