//! The bookkeeping of one run. Each round records the attempts that have ended, renews the leases
//! of the others and fills the free slots, all in one commit, and acts only after it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::events::{Event, Message, Outbox};
use super::handover::Giver;
use super::job::Job;
use super::purger::Purger;
use super::signal::{POLL, Signal};
use super::{Worker, lock};
use crate::read::{Inspect, Outlook};
use crate::worker::rules::launch::launch;
use crate::worker::rules::pace::Pace;
use crate::worker::rules::record::{DEFERRAL_TICKS, Returned, record};
use crate::worker::rules::ticks;
use crate::worker::{Cause, Ended, Report, Stopped, Summary, Tally, TaskFate};
use crate::{
    Claim, ClaimedTask, ErrorCode, Heartbeat, Queue, Result, RetryDecision, Settings, State, Token,
};

/// Heartbeats also deliver cancels, so they are sent far more often than a lease needs.
const LONGEST_HEARTBEAT_GAP: Duration = Duration::from_millis(500);
/// Long enough for another process to get the write lock.
const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_millis(2);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(250);

pub(super) struct Dispatcher<'a, 'o> {
    worker: &'a Worker,
    to_pool: Giver<'o, Job<'a>>,
    outbox: Outbox<'o>,
    running: HashMap<Token, Signal>,
    /// The attempts that have returned, and whose reports are not yet committed.
    unrecorded: Vec<Returned>,
    /// In a drain, the tasks whose last attempt here lost its lease, so that their fate is unknown.
    fenced_out: HashSet<String>,
    pace: Pace,
    tally: Tally,
    next_heartbeat_at: u64,
    purger: Option<Purger>,
    /// How many stop requests the observer has been told of: 0, 1 or 2.
    stops_told: usize,
    settings: Settings,
    /// The shortest lease that a running task can have, even if the setting has since changed.
    lease: Duration,
}

/// What one commit did.
struct Round {
    pace: Pace,
    ended: Vec<Ended>,
    heartbeats: Vec<(Signal, Heartbeat)>,
    launched: Vec<ClaimedTask>,
    max_result: u64,
}

enum Next {
    GoOn,
    Wait(Duration),
    Stop(Stopped),
}

impl<'a, 'o> Dispatcher<'a, 'o> {
    pub fn new(worker: &'a Worker, to_pool: Giver<'o, Job<'a>>, outbox: Outbox<'o>) -> Self {
        Self {
            worker,
            to_pool,
            outbox,
            running: HashMap::new(),
            unrecorded: Vec::new(),
            fenced_out: HashSet::new(),
            pace: Pace::new(&worker.settings, &worker.options),
            tally: Tally::default(),
            next_heartbeat_at: 0,
            purger: worker.options.purge.then(Purger::default),
            stops_told: 0,
            settings: worker.settings.clone(),
            lease: lease_length(worker, &worker.settings),
        }
    }

    pub fn run(mut self, reports: &Receiver<(Token, Report)>) -> Result<Summary> {
        let mut last_success = Instant::now();
        loop {
            let next = match self.step() {
                Ok(next) => {
                    last_success = Instant::now();
                    next
                }
                Err(error) => {
                    let may_pass = match error.code {
                        ErrorCode::Busy => true,
                        ErrorCode::Storage => last_success.elapsed() < self.lease,
                        _ => false,
                    };
                    if !may_pass || self.worker.status.stops_work() {
                        self.hand_over_unrecorded(reports);
                        return Err(error);
                    }
                    if !self.outbox.is_full() {
                        self.outbox.send(Message::Trouble(error));
                    }
                    Next::Wait(PAUSE_AFTER_ERROR)
                }
            };
            let first = match next {
                Next::GoOn => None,
                Next::Wait(pause) => reports.recv_timeout(pause).ok(),
                Next::Stop(stopped) => return Ok(Summary { stopped, tally: self.tally.clone() }),
            };
            for (token, report) in first.into_iter().chain(reports.try_iter()) {
                let cause = self.running.remove(&token).and_then(|signal| signal.raised());
                let worker_was_stopping = self.worker.status.stops_claiming();
                self.unrecorded.push(Returned { token, report, cause, worker_was_stopping });
            }
        }
    }

    /// Stops the running work, and sends the reports that the queue cannot store to the observer.
    fn hand_over_unrecorded(&mut self, reports: &Receiver<(Token, Report)>) {
        self.running.values().for_each(|signal| signal.raise(Cause::Shutdown));
        let returned = self.unrecorded.drain(..).map(|it| (it.token, it.report));
        for (token, report) in returned.chain(reports.iter().take(self.running.len())) {
            self.outbox.send(Message::Unrecorded(token, report.into()));
        }
    }

    /// Runs one round. It takes the write lock only if there is something to write.
    fn step(&mut self) -> Result<Next> {
        self.tell_of_stop_requests();
        let outlook = lock(&self.worker.queue).outlook()?;
        let (now, running) = (outlook.now, self.running.len());
        self.worker.status.set(now);
        if self.outbox.is_idle() {
            self.outbox.send(Message::Progress(self.tally.clone().into(), running, outlook));
        }

        self.follow_settings()?;
        self.look_for_money()?;
        let purges_on = self.purge()?;
        if running == 0
            && self.unrecorded.is_empty()
            && let Some(stopped) = self.reason_to_stop(&outlook)?
            && !(purges_on && stopped == Stopped::Drained)
        {
            self.tally_fenced_out()?;
            return Ok(Next::Stop(stopped));
        }
        let gap = ticks((self.lease / 5).min(LONGEST_HEARTBEAT_GAP));
        let heartbeat = running > 0 && now >= self.next_heartbeat_at;
        let work_waits = outlook.next_due.is_some_and(|due| due <= now);
        let claim = work_waits && self.has_room(&self.pace, 0, now);
        if !heartbeat && !claim && self.unrecorded.is_empty() {
            return Ok(Next::Wait(if purges_on { PAUSE_BETWEEN_BATCHES } else { POLL }));
        }
        let round = lock(&self.worker.queue).together(|queue| self.write(queue, heartbeat))?;
        if heartbeat || running == 0 {
            self.next_heartbeat_at = now + gap.max(1);
        }
        self.act_on(round, now);
        Ok(Next::GoOn)
    }

    fn follow_settings(&mut self) -> Result<()> {
        let mut queue = lock(&self.worker.queue);
        let settings = queue.settings()?;
        if *settings != self.settings {
            self.settings = settings.clone();
            self.pace.follow(settings);
            self.next_heartbeat_at = 0;
        }
        let lease = lease_length(self.worker, settings);
        self.lease = if self.running.is_empty() { lease } else { lease.min(self.lease) };
        Ok(())
    }

    fn tell_of_stop_requests(&mut self) {
        let status = &self.worker.status;
        let requests = usize::from(status.stops_claiming()) + usize::from(status.stops_work());
        if requests > std::mem::replace(&mut self.stops_told, requests) {
            self.outbox.tell(Event::Stopping { stops_work: requests > 1 });
        }
    }

    /// Purges one batch if it is time, and returns whether there is more.
    fn purge(&mut self) -> Result<bool> {
        let Some(purger) = &mut self.purger else { return Ok(false) };
        let batch = purger.step(&mut lock(&self.worker.queue))?;
        self.tally.purged += batch.count;
        if batch.count > 0 && !self.outbox.is_full() {
            self.outbox.tell(Event::Purged(batch.count));
        }
        Ok(batch.more)
    }

    /// Counts the tasks that lost their lease here, by the state that they are in now.
    fn tally_fenced_out(&mut self) -> Result<()> {
        let mut queue = lock(&self.worker.queue);
        let found = self.fenced_out.iter().map(|id| queue.inspect(id));
        for task in found.collect::<Result<Vec<_>>>()? {
            let Inspect::Found(task) = task else { continue };
            match task.record.state {
                State::Quarantined => self.tally.quarantined += 1,
                State::Failed => self.tally.failed += 1,
                State::Expired => self.tally.expired += 1,
                _ => {}
            }
        }
        Ok(())
    }

    fn look_for_money(&mut self) -> Result<()> {
        if let Some(shortfall) = &self.pace.shortfall
            && shortfall.is_covered_by(shortfall.available(&mut lock(&self.worker.queue))?)
        {
            self.pace.shortfall = None;
        }
        Ok(())
    }

    fn reason_to_stop(&self, outlook: &Outlook) -> Result<Option<Stopped>> {
        if let Some(halted) = &self.pace.halted {
            return Ok(Some(halted.clone()));
        }
        if self.worker.status.stops_claiming() {
            return Ok(Some(Stopped::Interrupted));
        }
        if outlook.next_due.is_none() {
            return Ok(self.worker.options.drain.then_some(Stopped::Drained));
        }
        let Some(shortfall) = &self.pace.shortfall else { return Ok(None) };
        let at_best = lock(&self.worker.queue).available_at_best(&shortfall.account)?;
        Ok((!shortfall.is_covered_by(at_best)).then(|| Stopped::Insufficient(shortfall.clone())))
    }

    fn has_room(&self, pace: &Pace, launched: usize, now: u64) -> bool {
        self.running.len() + launched < self.worker.options.concurrency
            && pace.may_claim(now)
            && !self.worker.status.stops_claiming()
            && !self.outbox.is_full()
    }

    /// Makes one round's writes. It leaves `self` unchanged, so a failed commit can be retried.
    fn write(&self, queue: &mut Queue, heartbeat: bool) -> Result<Round> {
        let (options, now) = (&self.worker.options, queue.now()?);
        let (pace, max_result) =
            (self.pace.clone(), queue.settings_last_seen()?.limits.max_payload);
        let mut round =
            Round { pace, ended: vec![], heartbeats: vec![], launched: vec![], max_result };
        for returned in &self.unrecorded {
            let ended = record(queue, returned, &options.cost)?;
            round.pace.ended(&ended, returned.cause, now);
            round.ended.push(ended);
        }
        for (token, signal) in self.running.iter().filter(|_| heartbeat) {
            round.heartbeats.push((signal.clone(), queue.heartbeat(token)?));
        }
        while self.has_room(&round.pace, round.launched.len(), now) {
            let Claim::Claimed(task) = queue.claim(options.terms)? else { break };
            // After a system suspend, a task can be claimed while its last attempt still runs here.
            if self.running.keys().any(|token| token.id == task.token.id) {
                let _ = queue.defer(&task.token, DEFERRAL_TICKS)?;
                continue;
            }
            if !launch(queue, &task.token, &options.cost, &mut round.pace, now)? {
                break;
            }
            round.launched.push(task);
        }
        Ok(round)
    }

    fn act_on(&mut self, round: Round, now: u64) {
        let Worker { queue, options, status, .. } = self.worker;
        for (signal, heartbeat) in round.heartbeats {
            signal.hear(heartbeat);
        }
        let mut jobs = Vec::new();
        for task in round.launched {
            let signal = Signal::new(Arc::clone(status), &task, options.grace);
            self.running.insert(task.token.clone(), signal.clone());
            jobs.push(Job { task, signal, max_result: round.max_result, queue });
        }
        self.to_pool.give(jobs);
        self.unrecorded.clear();
        for ended in &round.ended {
            self.tally.add(ended);
            if options.drain && matches!(ended.fate, TaskFate::NotDone(RetryDecision::Stale(_))) {
                self.fenced_out.insert(ended.token.id.clone());
            } else {
                self.fenced_out.remove(&ended.token.id);
            }
        }
        if !round.ended.is_empty() {
            self.outbox.send(Message::Ended(round.ended));
        }
        match (self.pace.is_probing(), round.pace.is_probing()) {
            (false, true) => self.outbox.tell(Event::Probing),
            (true, false) if round.pace.halted.is_none() => self.outbox.tell(Event::Recovered),
            _ => {}
        }
        let until = round.pace.paused_until();
        if until > self.pace.paused_until().max(now) {
            self.outbox.tell(Event::Paused(Duration::from_millis(until - now)));
        }
        self.pace = round.pace;
    }
}

fn lease_length(worker: &Worker, settings: &Settings) -> Duration {
    Duration::from_millis(worker.options.terms.lease.unwrap_or(settings.lease))
}

/// Stops the running work, because after a panic nobody renews its leases.
impl Drop for Dispatcher<'_, '_> {
    fn drop(&mut self) {
        self.running.values().for_each(|signal| signal.raise(Cause::Shutdown));
    }
}
