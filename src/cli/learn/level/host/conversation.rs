//! Gives the judge's inputs to one process, and collects its asks until it can go no further.
//!
//! A handler in lockstep says when that is. Any other is taken to do one thing at a time, so it has
//! gone as far as it can once it has asked for something.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use super::caveat::Caveat;
use super::http::Caller;
use super::messages::{Idle, Probe, ToJudge};
use super::process::Process;
use crate::Clock;
use crate::cli::terminal::units::duration;
use crate::cli::work::serve::connection::nonsense;
use crate::cli::work::serve::protocol::{FromHandler, SOCKET_VARIABLE, ToHandler};
use crate::lab::handler::{Ask, Input, JobFacts, ProcessEvent, Want};

/// Patience is used up in steps of at most this, so a judge that was suspended blames no handler.
const TICK: Duration = Duration::from_millis(250);
/// The most asks between two inputs. More can come only from a loop that never waits.
const MOST_ASKS: usize = 2_000;

const NEEDS_LOCKSTEP: &str = "A ruling would depend on timing, because this handler does not tell \
    the judge when it is idle. Python's `spillgate.serve` does, and the page can judge JavaScript.";

/// What the process waits for, under one ask of the judge's.
enum Awaited {
    /// The answer to the ask with this number of the handler's own.
    Answer(u32),
    Sleep(u32),
    Reply(Caller),
    /// Its earliest timer, which is due at this time.
    Timer(u64),
    /// The virtual time has to catch up with a real pause, after which the handler made these asks.
    Pause(Vec<Ask>),
}

pub struct Conversation {
    pub process: Process,
    pub caveats: BTreeSet<Caveat>,
    is_in_lockstep: bool,
    patience: Duration,
    has_task: bool,
    last_id: u32,
    awaited: BTreeMap<u32, Awaited>,
    /// The judge's ask for each spend, by the handler's number.
    spends: HashMap<u32, u32>,
    /// What the process has said since its last input.
    asks: Vec<Ask>,
    idle: Option<Idle>,
}

impl Conversation {
    pub fn new(process: Process, patience: Duration) -> Self {
        Self {
            process,
            is_in_lockstep: false,
            caveats: BTreeSet::new(),
            patience,
            has_task: false,
            last_id: 0,
            awaited: BTreeMap::new(),
            spends: HashMap::new(),
            asks: Vec::new(),
            idle: None,
        }
    }

    /// Returns the asks that follow `inputs`, or the reason why the handler cannot be judged.
    pub fn take(&mut self, inputs: &[Input]) -> Result<Vec<Ask>, String> {
        let Err(error) = inputs.iter().try_for_each(|input| self.take_one(input)) else {
            return Ok(std::mem::take(&mut self.asks));
        };
        let cause = match error.kind() {
            ErrorKind::InvalidData => format!("Your handler broke the protocol: {error}."),
            ErrorKind::Other => error.to_string(),
            _ => format!("The judge lost track of your handler: {error}."),
        };
        let errors =
            self.process.errors().map(|text| format!(" Its standard error ends with:\n{text}"));
        Err(cause + &errors.unwrap_or_default())
    }

    fn take_one(&mut self, Input { now, event }: &Input) -> io::Result<()> {
        let mut probe = Probe { now: *now, ..Probe::default() };
        if !matches!(event, ProcessEvent::Boot { .. }) {
            self.listen(Duration::ZERO)?;
            self.require_silence()?;
        }
        match event {
            ProcessEvent::Boot { .. } => {
                let goal = format!("connect to ${SOCKET_VARIABLE}, as `serve(handle)` does");
                return self.listen_until(&goal, |it| it.process.has_connected()).map(drop);
            }
            ProcessEvent::Start { job, .. } => self.start(job, *now),
            ProcessEvent::Signal { .. } if !self.has_task => return Ok(()),
            ProcessEvent::Signal { reason, timed_out } if self.is_in_lockstep => {
                self.process.send(&ToHandler::Stop { reason, timed_out: *timed_out });
            }
            ProcessEvent::Signal { reason, .. } => {
                return Err(io::Error::other(format!(
                    "The judge cannot see how your handler reacts to a stop ({reason}). {NEEDS_LOCKSTEP}"
                )));
            }
            ProcessEvent::Response { ask, .. }
            | ProcessEvent::Granted { ask }
            | ProcessEvent::Failed { ask, .. } => match self.awaited.remove(ask) {
                Some(Awaited::Answer(ask) | Awaited::Sleep(ask)) => {
                    let refusal = match event {
                        ProcessEvent::Failed { message, .. } => Some(&**message),
                        _ => None,
                    };
                    self.process.send(&ToHandler::Answer { ask, refusal });
                }
                Some(Awaited::Reply(caller)) => {
                    probe.answered = Some(caller.port);
                    // A lost request or reply is a connection that closes with nothing said.
                    if let ProcessEvent::Response { status, retry_after, body, .. } = event {
                        caller.reply(*status, *retry_after, body);
                    }
                }
                Some(Awaited::Timer(_)) => probe.wake = true,
                Some(Awaited::Pause(asks)) => {
                    self.asks = asks;
                    return Ok(());
                }
                None => return Ok(()),
            },
        }
        self.process.send(&probe);
        let silence =
            self.listen_until("reach its next request, `job` call or ending", Self::is_quiet)?;
        match self.idle.take() {
            Some(idle) => self.note_idle(&idle, *now),
            None => self.note_only_ask(event, silence)?,
        }
        Ok(())
    }

    fn start(&mut self, job: &JobFacts, now: u64) {
        // The judge stops serving the timers of an old attempt, so this one asks for its timer anew.
        self.withdraw(|awaited| matches!(awaited, Awaited::Timer(_)));
        self.has_task = true;
        self.process.send(&ToHandler::Task {
            id: &job.id,
            tenant: &job.tenant,
            payload: &job.payload,
            attempt: job.attempt,
            key: &job.key,
            steps: &job.steps.iter().cloned().collect(),
            ms_left: job.limit.map(|limit| limit.saturating_sub(now)),
        });
    }

    /// Fails if a handler that should be waiting has acted by itself.
    fn require_silence(&self) -> io::Result<()> {
        let has_spoken = !self.asks.is_empty() || self.idle.is_some();
        match self.is_in_lockstep {
            true if has_spoken => Err(nonsense("it sent a message before its probe".into())),
            false if has_spoken || self.process.port.waiting().next().is_some() => {
                Err(several_things())
            }
            _ => Ok(()),
        }
    }

    fn is_quiet(&self) -> bool {
        let waiting = || self.process.port.waiting();
        let has_arrived = |port| self.is_awaiting(port) || waiting().any(|it| it == port);
        match &self.idle {
            Some(idle) => idle.requests.iter().all(|request| has_arrived(request.port)),
            None => !self.is_in_lockstep && (!self.asks.is_empty() || waiting().next().is_some()),
        }
    }

    fn is_awaiting(&self, port: u16) -> bool {
        self.awaited.values().any(|it| matches!(it, Awaited::Reply(caller) if caller.port == port))
    }

    /// Listens until `is_reached`, and returns how long that took. `goal` says it as a verb.
    fn listen_until(&mut self, goal: &str, is_reached: fn(&Self) -> bool) -> io::Result<Duration> {
        let (start, mut used) = (Instant::now(), Duration::ZERO);
        while !is_reached(self) {
            if let Some(cause) = self.obstacle(goal, used) {
                return Err(io::Error::other(cause));
            }
            let since = Instant::now();
            self.listen(TICK)?;
            used += since.elapsed().min(TICK);
        }
        Ok(start.elapsed())
    }

    /// Says why the process will not reach `goal`, if it is clear by now that it will not.
    fn obstacle(&self, goal: &str, used: Duration) -> Option<String> {
        let has_request = self.process.port.waiting().next().is_some();
        Some(match self.process.status() {
            Some(status) => format!("Your handler's process ended ({status}), and did not {goal}."),
            None if has_request && !self.process.has_connected() => {
                "Your handler sent a request while it was loading, before it had a task.".into()
            }
            None if used < self.patience => return None,
            None if has_request => "Your handler sent a request, and did not tell the judge that \
                it waits for it. In Python, the HTTP client must use the `socket` module."
                .into(),
            None => format!(
                "Your handler had {} to {goal}, and did not. It may have a loop that never ends. \
                 If it is only slow, raise --patience.",
                duration(self.patience.as_millis() as u64, Clock::Wall)
            ),
        })
    }

    fn listen(&mut self, patience: Duration) -> io::Result<()> {
        for message in self.process.receive(patience)? {
            match message {
                ToJudge::Lockstep => self.is_in_lockstep = true,
                ToJudge::Idle(idle) => self.idle = Some(idle),
                ToJudge::CannotJudge { reason } => {
                    return Err(io::Error::other(format!("{reason:.400}")));
                }
                ToJudge::Ordinary { message, line } => self.note_message(message, line)?,
            }
        }
        if self.asks.len() > MOST_ASKS {
            return Err(nonsense(format!("it made over {MOST_ASKS} calls without waiting")));
        }
        Ok(())
    }

    fn note_message(&mut self, message: FromHandler, line: Option<u32>) -> io::Result<()> {
        if !self.has_task {
            return Err(nonsense("it sent a message while it had no task".into()));
        }
        let mut take_spend = |number: u32| {
            let unknown = || nonsense(format!("spend {number} is not under way"));
            self.spends.remove(&number).ok_or_else(unknown)
        };
        let (want, awaited) = match message {
            FromHandler::Save { ask, step, value } => {
                (Want::Save(step, value), Some(Awaited::Answer(ask)))
            }
            FromHandler::Spend { ask, estimate } => {
                self.spends.insert(ask, self.last_id + 1);
                (Want::Spend(estimate), Some(Awaited::Answer(ask)))
            }
            FromHandler::Bill { ask, spend, cost } => {
                (Want::Bill(take_spend(spend)?, cost), Some(Awaited::Answer(ask)))
            }
            FromHandler::Sleep { ask, ms } => (Want::Timer(ms), Some(Awaited::Sleep(ask))),
            FromHandler::End { ending, .. } => (Want::End(ending), None),
            FromHandler::EndRefused { spend } => (Want::EndRefused(take_spend(spend)?), None),
        };
        if awaited.is_none() {
            self.has_task = false;
            self.spends.clear();
            self.withdraw(|awaited| matches!(awaited, Awaited::Sleep(_)));
        }
        self.ask(want, line, awaited);
        Ok(())
    }

    /// Brings the judge's list of requests and timers into line with the handler's.
    fn note_idle(&mut self, Idle { timer, requests, threads }: &Idle, now: u64) {
        self.caveats.extend(threads.then_some(Caveat::Threads));
        self.withdraw(|awaited| match awaited {
            Awaited::Reply(caller) => requests.iter().all(|request| request.port != caller.port),
            Awaited::Timer(due) => Some(*due) != *timer,
            _ => false,
        });
        for request in requests {
            self.note_request(request.port, request.line);
        }
        let has_timer = self.awaited.values().any(|it| matches!(it, Awaited::Timer(_)));
        if let Some(due) = timer.filter(|_| !has_timer) {
            self.ask(Want::Timer(due.saturating_sub(now)), None, Some(Awaited::Timer(due)));
        }
    }

    /// Takes the ask of a handler that is not in lockstep, which came `silence` after `event`.
    fn note_only_ask(&mut self, event: &ProcessEvent, silence: Duration) -> io::Result<()> {
        self.caveats.insert(Caveat::NoLockstep);
        for port in self.process.port.waiting().collect::<Vec<_>>() {
            self.note_request(port, None);
        }
        if self.asks.len() > 1 {
            return Err(several_things());
        }
        // A real sleep changes a ruling only where a service has asked for one. Timers can be early
        // by a millisecond or two, so the pause is rounded.
        if let ProcessEvent::Response { retry_after: Some(seconds), .. } = *event
            && silence.as_secs_f64().round() >= seconds as f64
        {
            self.caveats.insert(Caveat::RealPause);
            let later = std::mem::take(&mut self.asks);
            self.ask(Want::Timer(1_000 * seconds), None, Some(Awaited::Pause(later)));
        }
        Ok(())
    }

    fn note_request(&mut self, port: u16, line: Option<u32>) {
        if let Some((caller, request)) = self.process.port.take(port) {
            self.ask(Want::Request(request), line, Some(Awaited::Reply(caller)));
        }
    }

    fn ask(&mut self, want: Want, line: Option<u32>, awaited: Option<Awaited>) {
        self.last_id += 1;
        self.asks.push(Ask { id: self.last_id, line, want });
        self.awaited.extend(awaited.map(|awaited| (self.last_id, awaited)));
    }

    fn withdraw(&mut self, is_over: impl Fn(&Awaited) -> bool) {
        let over: Vec<_> =
            self.awaited.iter().filter(|(_, it)| is_over(it)).map(|(&id, _)| id).collect();
        for id in over {
            self.awaited.remove(&id);
            self.ask(Want::Withdraw(id), None, None);
        }
    }
}

fn several_things() -> io::Error {
    io::Error::other(format!("Your handler does several things at once. {NEEDS_LOCKSTEP}"))
}
