//! Carries out a script's steps on a host, one at a time.

use super::event::{Event, Observed};
use super::monitor::{Records, Seen, violation};
use super::outcome::Outcome;
use super::world::{Actor, LastReply, Life, World};
use crate::command::{Changes, Command, Reply, Request};
use crate::lab::host::{Answer, Crash, Fault, Host, failure};
use crate::lab::script::{Action, ActorAction, CommandLine, Script, ServiceRequest, Step};
use crate::read::{Audit, Inspect, TaskDetails, Violation};
use crate::{Configure, Result, Settings, State};

#[derive(Clone)]
pub struct Player<H> {
    pub(crate) host: H,
    pub(crate) world: World,
    pub(crate) settings: Settings,
}

impl<H: Host> Player<H> {
    /// Creates the script's queue on `host`.
    pub fn new(script: &Script, mut host: H) -> Result<Self> {
        let settings = host.fresh_queue(&script.setup)?;
        Ok(Self { host, world: World::new(script), settings })
    }

    pub fn play(&mut self, step: &Step) -> Result<Event> {
        let before = self.world.clone();
        self.host.mark();
        let outcome = self.perform(&step.action, step.tick)?;
        let mut observed = Observed::default();
        match (&step.action, &outcome) {
            (_, Outcome::Replied { request, reply, .. }) => {
                observed.deviation = self.host.deviation(request, reply)?;
            }
            (Action::Wait, _) => observed.lapsed = self.lease_that_lapsed(before.tick)?,
            _ => {}
        }
        Ok(Event::new(step, outcome, &before, observed))
    }

    /// Finds a worker whose lease has ended since tick `since`, and returns its name and its task.
    fn lease_that_lapsed(&mut self, since: u64) -> Result<Option<(String, String)>> {
        for Actor { name, claim, working, .. } in self.world.actors.clone() {
            if let Some(own) = claim.filter(|_| working)
                && let Some(TaskDetails { record, .. }) = self.inspect(&own.token.id)?.as_deref()
                && (record.generation == own.token.generation && record.state.is_claimed())
                && (since + 1..=self.world.tick).contains(&record.lease_end)
            {
                return Ok(Some((name, own.token.id)));
            }
        }
        Ok(None)
    }

    /// The invariants that the run has broken, and those that the rows break now.
    pub fn violations(&mut self) -> Result<Vec<Violation>> {
        let mut violations = self.world.broken.clone();
        if let Reply::Audit(Audit::Violated { violations: in_rows }) =
            self.host.look(Command::Audit {})?
        {
            violations.extend(in_rows);
        }
        Ok(violations)
    }

    pub(crate) fn perform(&mut self, action: &Action, tick: u64) -> Result<Outcome> {
        self.world.tick = tick;
        match action {
            Action::Act { actor, does } => return self.act(actor, does),
            Action::Wait => {}
            Action::FreshQueue(setup) => {
                self.settings = self.host.fresh_queue(setup)?;
                self.world.start_over();
            }
            Action::PowerCut => self.cut_power()?,
            Action::Check { id, request } => return self.check_work(id, request),
        }
        Ok(Outcome::Happened)
    }

    fn check_work(&mut self, id: &str, request: &ServiceRequest) -> Result<Outcome> {
        let task = self.inspect(id)?;
        let is_done = task.as_ref().is_some_and(|task| task.record.state == State::Done);
        let payload = task.as_ref().map_or("", |task| &task.payload);
        let has_work = self.world.outside.has_done(request, id, payload);
        let service = self.world.outside.services[request.service].name.clone();
        let thing = request.thing.name(id, payload).to_owned();
        let detail = format!(
            "the task `{id}` is marked as done, but the service `{service}` never did the work for `{thing}`"
        );
        self.world.record((is_done && !has_work).then(|| violation("done_means_done", detail)));
        Ok(Outcome::Checked { id: id.into(), service, thing, is_done, has_work })
    }

    fn inspect(&mut self, id: &str) -> Result<Option<Box<TaskDetails>>> {
        Ok(match self.host.look(Command::Inspect { id: id.into() })? {
            Reply::Inspect(Inspect::Found(task)) => Some(task),
            _ => None,
        })
    }

    fn cut_power(&mut self) -> Result<()> {
        let look = |host: &mut H| {
            Ok::<_, crate::Error>([host.look(Command::Snapshot {})?, host.look(Command::Stats {})?])
        };
        let before = look(&mut self.host)?;
        self.host.cut_power()?;
        self.world.actors.iter_mut().for_each(|actor| actor.die());
        let undone = before != look(&mut self.host)?;
        self.world.record(
            undone.then(|| violation("commits_survive", "the power cut has undone commits".into())),
        );
        Ok(())
    }

    fn act(&mut self, name: &str, does: &ActorAction) -> Result<Outcome> {
        let actor = self.world.actor(name);
        actor.life = Life::Running;
        match does {
            ActorAction::Wake => {}
            ActorAction::Pause => actor.life = Life::Paused,
            ActorAction::Die => actor.die(),
            ActorAction::Resume => {
                let Some((request, held)) = actor.held.take() else {
                    return Ok(Outcome::Happened);
                };
                let answer = self.host.resume(&request, &held)?;
                return self.receive(name, request, answer, None, false);
            }
            _ if actor.held.is_some() => return Ok(Outcome::Occupied),
            ActorAction::Send(request) => return Ok(self.send(name, request)),
            ActorAction::Command { call, fault, lose_reply } => {
                let Some(request) = self.request(name, call)? else { return Ok(Outcome::NoClaim) };
                let crash = match fault {
                    Some(Fault::Crash(at)) => Some((*at, Records::read(&request, &mut self.host)?)),
                    _ => None,
                };
                let answer = self.host.send(&request, *fault)?;
                return self.receive(name, request, answer, crash, *lose_reply);
            }
        }
        Ok(Outcome::Happened)
    }

    fn send(&mut self, name: &str, request: &ServiceRequest) -> Outcome {
        let Some(task) = self.world.actor(name).claim.clone() else { return Outcome::NoClaim };
        if request.lose_request {
            self.world.actor(name).heard = Some(LastReply { id: None, status: None });
            return Outcome::Lost {
                service: self.world.outside.services[request.service].name.clone(),
            };
        }
        let World { outside, monitor, tick, .. } = &mut self.world;
        let receipt = outside.receive(request, name, &task, *tick);
        let broken = monitor.see_request(&receipt, outside);
        self.world.record(broken);
        let status = receipt.refusal.clone().unwrap_or("ok".into());
        self.world.actor(name).heard =
            Some(LastReply { id: None, status: Some(status).filter(|_| !request.lose_reply) });
        Outcome::Sent(receipt)
    }

    /// Builds the request, or returns `None` if it needs a token and the actor has none.
    pub(super) fn request(&mut self, name: &str, call: &CommandLine) -> Result<Option<Request>> {
        let tick = self.world.tick;
        match self.world.actor(name).claim.as_ref().map(|task| &task.token) {
            None if call.uses_token() => Ok(None),
            token => call.request(token, tick).map(Some),
        }
    }

    /// Notes a command's answer. `crash` is its planned crash, with the records from before it ran.
    pub(super) fn receive(
        &mut self,
        name: &str,
        request: Request,
        answer: Answer,
        crash: Option<(Crash, Records)>,
        lost: bool,
    ) -> Result<Outcome> {
        let actor = self.world.actor(name);
        actor.life = Life::Running;
        let configures = matches!(request.command, Command::Configure(_));
        let outcome = match (answer, crash) {
            (Answer::Held(held), _) => {
                actor.held = Some((request.clone(), held));
                return Ok(Outcome::Held { request });
            }
            (Answer::Replied(reply), _) => {
                actor.hear(request.command.id(), Some(&reply).filter(|_| !lost));
                let broken = self.world.monitor.see(
                    &request,
                    Seen::Reply(&reply),
                    &self.settings,
                    &mut self.host,
                )?;
                self.world.record(broken);
                Outcome::Replied { request, reply, lost }
            }
            (Answer::Died { exit_code }, Some((at, before))) => {
                actor.hear(request.command.id(), None);
                actor.die();
                let seen = Seen::Crash(&before, &Records::read(&request, &mut self.host)?);
                let broken =
                    self.world.monitor.see(&request, seen, &self.settings, &mut self.host)?;
                self.world.record(broken);
                Outcome::Crashed { request, at, exit_code }
            }
            (Answer::Died { exit_code }, _) => {
                return Err(failure(format!("{name} died unasked, with exit code {exit_code}")));
            }
        };
        if configures {
            self.follow_settings()?;
        }
        Ok(outcome)
    }

    /// Reads the settings from the queue, since a crashed `configure` may have committed.
    fn follow_settings(&mut self) -> Result<()> {
        if let Reply::Configure(Configure::Configured { settings }) =
            self.host.look(Command::Configure(Changes::default()))?
        {
            self.world.monitor.follow(&settings);
            self.settings = settings;
        }
        Ok(())
    }
}
