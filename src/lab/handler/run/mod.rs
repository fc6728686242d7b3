//! One run of a handler, under one plan of faults. The run plays the worker: it claims tasks, serves
//! what the handler asks for, and writes each of its moves down as a step of a script.

mod attempt;
mod clock;
mod job;
mod requests;

use std::collections::VecDeque;
use std::rc::Rc;

use super::fault::{HandlerFault, Strike};
use super::process::Process;
use super::promises::Harm;
use super::protocol::{Ask, Delivery, Input, ProcessEvent, Want};
use super::report::{Exchange, Note};
use super::services::Services;
use super::setting::{Setting, WORKERS};
use crate::Result;
use crate::command::Reply;
use crate::lab::host::failure;
use crate::lab::play::Outcome;
use crate::lab::script::Step;
use crate::lab::search::Position;
use crate::worker::rules::report::{Report, Shortfall};
pub use attempt::{Attempt, Warning};

/// The limits of one run. A handler for these levels needs a small part of each.
const MOST_REQUESTS: usize = 200;
const MOST_ASKS: usize = 5_000;
const MOST_STEPS: usize = 1_000;
const MOST_LOGS: usize = 1_000;

/// An ask that has not been answered.
pub struct Pending {
    pub ask: Rc<Ask>,
    /// The number of asks in the run, up to and including this one.
    pub number: usize,
    /// The index of the attempt during which it was made.
    pub attempt: usize,
    /// When a timer is due. For a request that hangs, it is never.
    due: Option<u64>,
    pub after_signal: bool,
}

#[derive(Default)]
struct Worker {
    process: Option<Process>,
    /// The index of its latest attempt.
    attempt: usize,
    busy: bool,
    frozen: bool,
    pending: Vec<Pending>,
    /// The `job.spend` calls of this process: each one's ask, and its report if it was refused.
    spends: Vec<(Rc<Ask>, usize, Option<Report>)>,
}

/// A fault that has struck, or could have.
pub struct Occasion {
    pub strike: Strike,
    pub worker: usize,
    pub attempt: usize,
    pub ask: Option<Rc<Ask>>,
}

pub struct Run {
    pub plan: Vec<Strike>,
    position: Position,
    pub now: u64,
    workers: [Worker; WORKERS.len()],
    pub attempts: Vec<Attempt>,
    pub services: Services,
    /// The events that wait to be given to a worker's process.
    inbox: VecDeque<(usize, ProcessEvent)>,
    /// The worker whose asks the host has been told to find.
    waiting_for: Option<usize>,
    /// The tick at which a frozen worker's lease ends, until another worker has claimed.
    takeover_at: Option<u64>,
    newest_first: Option<bool>,
    /// The money that the last attempt lacked.
    pub shortfall: Option<Shortfall>,
    pub largest_estimate: u64,
    pub stopped: bool,
    places: u32,
    boots: u32,
    asks: usize,
    logs: usize,
    pub struck: Vec<Occasion>,
    /// The faults that could have struck after the last one of the plan.
    pub spared: Vec<Occasion>,
    pub steps: Vec<(u64, Rc<Step>, Note)>,
    pub harm: Option<Harm>,
    pub is_over: bool,
}

impl Run {
    pub fn new(setting: &Setting, plan: Vec<Strike>) -> Self {
        Self {
            plan,
            position: setting.opening.clone(),
            now: 0,
            workers: Default::default(),
            attempts: Vec::new(),
            services: Services::default(),
            inbox: VecDeque::new(),
            waiting_for: None,
            takeover_at: None,
            newest_first: None,
            shortfall: None,
            largest_estimate: 0,
            stopped: false,
            places: 0,
            boots: 0,
            asks: 0,
            logs: 0,
            struck: Vec::new(),
            spared: Vec::new(),
            steps: Vec::new(),
            harm: None,
            is_over: false,
        }
    }

    /// Goes on until the run is over, or until the host must run the handler. `asks` answer the
    /// delivery that the last call returned.
    pub fn advance(
        &mut self,
        setting: &mut Setting,
        asks: Option<Vec<Ask>>,
    ) -> Result<Option<Delivery>> {
        if let Some((worker, asks)) = self.waiting_for.take().zip(asks) {
            let process = self.workers[worker].process.get_or_insert_default();
            let asks = process.remember(asks, &mut setting.memory);
            self.take_asks(worker, &asks);
        }
        setting.board.swap(&mut self.position);
        let delivery = self.play(setting);
        setting.board.swap(&mut self.position);
        match delivery {
            // The handler gave a name or a value that the queue or a script cannot hold.
            Err(error) if error.code.is_bad_input() => {
                self.harm = Some(Harm::error(format!(
                    "The queue cannot take what your code gave it: {error}."
                )));
                self.is_over = true;
                Ok(None)
            }
            other => other,
        }
    }

    /// Lists the host's numbers for the processes that are alive.
    pub fn processes(&self) -> impl Iterator<Item = u32> {
        self.workers.iter().filter_map(|worker| worker.process.as_ref()?.number)
    }

    fn play(&mut self, setting: &mut Setting) -> Result<Option<Delivery>> {
        while self.harm.is_none() && !self.is_over {
            let Some((worker, event)) = self.inbox.pop_front() else {
                self.take_a_turn(setting)?;
                continue;
            };
            let process = self.workers[worker].process.get_or_insert_default();
            match process.feed(Input { now: self.now, event }, &setting.memory) {
                Some(asks) => self.take_asks(worker, &asks),
                None => {
                    self.waiting_for = Some(worker);
                    return Ok(Some(process.delivery(&mut setting.memory)));
                }
            }
        }
        self.is_over = true;
        Ok(None)
    }

    fn take_asks(&mut self, worker: usize, asks: &[Rc<Ask>]) {
        let Worker { attempt, pending, .. } = &mut self.workers[worker];
        for ask in asks {
            self.asks += 1;
            let due = match &ask.want {
                Want::Timer(wait) | Want::Timeout(wait) => Some(self.now.saturating_add(*wait)),
                Want::Withdraw(id) => {
                    pending.retain(|waiting| waiting.ask.id != *id);
                    continue;
                }
                Want::Log(text) => {
                    self.logs += 1;
                    self.steps
                        .iter_mut()
                        .next_back()
                        .into_iter()
                        .for_each(|(.., note)| note.output.push(text.clone()));
                    continue;
                }
                Want::Broken(cause) => {
                    let line = ask.line.map(|line| format!("Line {line}: ")).unwrap_or_default();
                    self.harm =
                        Some(Harm { line: ask.line, ..Harm::error(format!("{line}{cause}")) });
                    return;
                }
                _ => None,
            };
            let after_signal = self.attempts[*attempt].signalled;
            pending.push(Pending {
                ask: ask.clone(),
                number: self.asks,
                attempt: *attempt,
                due,
                after_signal,
            });
        }
        let requests: usize = self.attempts.iter().map(|attempt| attempt.requests).sum();
        let limits = [
            (requests, MOST_REQUESTS, "requests"),
            (self.logs, MOST_LOGS, "lines of output"),
            (self.steps.len(), MOST_STEPS, "steps"),
            (self.asks, MOST_ASKS, "timers and calls"),
        ];
        if let Some((_, most, what)) = limits.into_iter().find(|(used, most, _)| used > most) {
            let line = asks.last().and_then(|ask| ask.line);
            let place =
                line.map(|line| format!(", most recently on line {line}")).unwrap_or_default();
            let sentence = format!(
                "Your code passed the limit of {most} {what} in one run{place}. Does a loop never end?"
            );
            self.harm = Some(Harm { line, ..Harm::error(sentence) });
        }
    }

    /// Does the next thing: it serves an ask, lets time pass, wakes a worker or claims a task.
    fn take_a_turn(&mut self, setting: &mut Setting) -> Result<()> {
        let awake = |workers: &[Worker], is_wanted: fn(&Worker) -> bool| {
            workers.iter().position(|one| !one.frozen && is_wanted(one))
        };
        if let Some(worker) =
            awake(&self.workers, |one| one.pending.iter().any(|ask| ask.due.is_none()))
        {
            return self.serve(setting, worker);
        }
        if let Some(worker) = awake(&self.workers, |one| one.busy) {
            return self.wait_for(setting, worker);
        }
        if let Some(tick) = self.takeover_at.take() {
            self.pass_time(setting, tick)?;
            return self.claim(setting);
        }
        if let Some(worker) = self.workers.iter().position(|one| one.frozen) {
            self.workers[worker].frozen = false;
            return self.act(setting, worker, "wake".into(), None).map(drop);
        }
        self.idle(setting)
    }

    /// Serves one of a worker's asks, unless a fault strikes the worker first. The queue answers at
    /// once, so its commands go before any request.
    fn serve(&mut self, setting: &mut Setting, worker: usize) -> Result<()> {
        let pending = &self.workers[worker].pending;
        let ready = || (0..pending.len()).filter(|&at| pending[at].due.is_none());
        let command = ready().find(|&at| !matches!(pending[at].ask.want, Want::Request(_)));
        let (oldest, newest) =
            (ready().next().unwrap_or_default(), ready().next_back().unwrap_or_default());
        if command.is_none() && oldest != newest && self.newest_first.is_none() {
            self.newest_first =
                Some(self.choose(worker, None, vec![HandlerFault::Reversal]).is_some());
        }
        let at = command.unwrap_or(if self.newest_first == Some(true) { newest } else { oldest });
        let ask = self.workers[worker].pending[at].ask.clone();
        match self.choose(worker, Some(&ask), HandlerFault::at(&ask.want, &setting.level.hazards)) {
            Some(HandlerFault::Death) => {
                self.act(setting, worker, "die".into(), ask.line)?;
                self.end_process(worker, "ended with its worker's death".into());
                Ok(())
            }
            Some(HandlerFault::Freeze) => self.freeze(setting, worker, ask.line),
            Some(HandlerFault::Cancel) => self.cancel(setting, worker),
            fault => {
                let pending = self.workers[worker].pending.remove(at);
                match &ask.want {
                    Want::Request(request) => {
                        self.serve_request(setting, worker, pending, request, fault)
                    }
                    _ => self.serve_job_call(setting, worker, &pending),
                }
            }
        }
    }

    /// Passes one place at which `faults` could strike, and returns the one that the plan has there.
    fn choose(
        &mut self,
        worker: usize,
        ask: Option<&Rc<Ask>>,
        mut faults: Vec<HandlerFault>,
    ) -> Option<HandlerFault> {
        let Worker { attempt, busy, .. } = self.workers[worker];
        let holds_the_task =
            busy && !self.attempts[attempt].froze && !self.attempts[attempt].signalled;
        let has_stand_in = self.workers.iter().filter(|one| !one.frozen).count() > 1;
        faults.retain(|fault| match fault {
            HandlerFault::Freeze => holds_the_task && has_stand_in,
            HandlerFault::Cancel => holds_the_task,
            _ => true,
        });
        self.places += 1;
        let place = self.places;
        let occasion = |fault| Occasion {
            strike: Strike { place, fault },
            worker,
            attempt,
            ask: ask.cloned(),
        };
        let planned =
            self.plan.iter().find(|strike| strike.place == place && faults.contains(&strike.fault));
        if let Some(strike) = planned {
            self.struck.push(occasion(strike.fault));
        } else if self.plan.last().is_none_or(|last| last.place < place) {
            self.spared.extend(faults.iter().copied().map(occasion));
        }
        planned.map(|strike| strike.fault)
    }

    /// Plays one line of the script.
    pub fn play_line(
        &mut self,
        setting: &mut Setting,
        line: String,
        note: Note,
    ) -> Result<Outcome> {
        let step = setting.step(line)?;
        let outcome = setting.board.make(&step.action, self.now)?;
        self.steps.push((self.now, step, note));
        Ok(outcome)
    }

    /// Plays a worker's step. `line` is the line of the handler at which that worker stands.
    fn act(
        &mut self,
        setting: &mut Setting,
        worker: usize,
        words: String,
        line: Option<u32>,
    ) -> Result<Outcome> {
        self.play_line(
            setting,
            format!("{}: {words}", WORKERS[worker]),
            Note { line, ..Note::default() },
        )
    }

    fn command(
        &mut self,
        setting: &mut Setting,
        worker: usize,
        words: String,
        line: Option<u32>,
    ) -> Result<Reply> {
        match self.act(setting, worker, words, line)? {
            Outcome::Replied {
                reply: Reply::Error(crate::command::Failure::Error(error)), ..
            } => Err(error),
            Outcome::Replied { reply, .. } => Ok(reply),
            _ => Err(failure("a worker's command got no reply".into())),
        }
    }

    fn note_exchange(&mut self, exchange: Exchange) {
        if let Some((.., note)) = self.steps.last_mut() {
            note.exchange = Some(exchange);
        }
    }
}
