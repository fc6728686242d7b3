//! The bookkeeping of one run. Each round records the attempts that have ended, renews the leases
//! of the others and fills the free slots, all in one commit, and acts only after it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use super::pace::Pace;
use super::record::{DEFERRAL_TICKS, record};
use super::signal::POLL;
use super::{
    Cause, Ended, Event, Job, Outcome, Report, Signal, Stopped, Summary, Tally, Worker, lock, ticks,
};
use crate::{
    Claim, ClaimedTask, ErrorCode, Heartbeat, Outlook, Purge, Queue, Result, Settings, Token,
};

/// A heartbeat is also how a cancel is heard, so it comes far more often than a lease needs.
const LONGEST_BEAT: Duration = Duration::from_millis(500);
const PAUSE_AFTER_TROUBLE: Duration = Duration::from_millis(250);
const PURGE_GAP_TICKS: u64 = 1_000;

pub(super) struct Shift<'a, 'o> {
    worker: &'a Worker,
    to_pool: Sender<Job<'a>>,
    observe: &'o mut dyn FnMut(Event<'_>),
    running: HashMap<Token, Signal>,
    /// Kept until their commit succeeds.
    unrecorded: Vec<(Token, Report, Option<Cause>)>,
    pace: Pace,
    tally: Tally,
    beat_at: u64,
    purge_at: u64,
    settings: Settings,
    /// No running task has a shorter lease, even if the setting has changed since its claim.
    lease: Duration,
}

/// What one commit did.
struct Round {
    pace: Pace,
    ended: Vec<Ended>,
    beats: Vec<(Signal, Heartbeat)>,
    launched: Vec<ClaimedTask>,
    max_result: u64,
}

enum Next {
    GoOn,
    Wait(Duration),
    Stop(Stopped),
}

impl<'a, 'o> Shift<'a, 'o> {
    pub fn new(
        worker: &'a Worker,
        to_pool: Sender<Job<'a>>,
        observe: &'o mut dyn FnMut(Event<'_>),
    ) -> Self {
        Self {
            worker,
            to_pool,
            observe,
            running: HashMap::new(),
            unrecorded: Vec::new(),
            pace: Pace::new(&worker.settings, worker.options.max_unknown),
            tally: Tally::default(),
            beat_at: 0,
            purge_at: 0,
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
                    if !may_pass || self.worker.watch.stops_work() {
                        return Err(error);
                    }
                    (self.observe)(Event::Trouble(&error));
                    Next::Wait(PAUSE_AFTER_TROUBLE)
                }
            };
            let first = match next {
                Next::GoOn => None,
                Next::Wait(pause) => reports.recv_timeout(pause).ok(),
                Next::Stop(stopped) => return Ok(Summary { stopped, tally: self.tally.clone() }),
            };
            for (token, report) in first.into_iter().chain(reports.try_iter()) {
                let cause = self.running.remove(&token).and_then(|signal| signal.raised());
                self.unrecorded.push((token, report, cause));
            }
        }
    }

    /// Only reads, unless there is something to write.
    fn step(&mut self) -> Result<Next> {
        let outlook = lock(&self.worker.queue).outlook()?;
        let now = outlook.now;
        self.worker.watch.set(now);
        let (tally, running) = (&self.tally, self.running.len());
        (self.observe)(Event::Progress { tally, running, outlook: &outlook });

        self.follow_settings()?;
        self.look_for_money()?;
        if running == 0
            && self.unrecorded.is_empty()
            && let Some(stopped) = self.reason_to_stop(&outlook)?
        {
            return Ok(Next::Stop(stopped));
        }
        let gap = ticks((self.lease / 5).min(LONGEST_BEAT));
        let beat = running > 0 && now >= self.beat_at;
        let work_waits = outlook.next_due.is_some_and(|due| due <= now);
        let claim = work_waits && self.has_room(&self.pace, 0, now);
        if !beat && !claim && self.unrecorded.is_empty() {
            self.purge(now)?;
            return Ok(Next::Wait(POLL));
        }
        let round = lock(&self.worker.queue).together(|queue| self.write(queue, beat))?;
        if beat || running == 0 {
            self.beat_at = now + gap.max(1);
        }
        self.act_on(round, now);
        self.purge(now)?;
        Ok(Next::GoOn)
    }

    fn follow_settings(&mut self) -> Result<()> {
        let mut queue = lock(&self.worker.queue);
        let settings = queue.settings()?;
        if *settings != self.settings {
            self.settings = settings.clone();
            self.pace.follow(settings);
            self.beat_at = 0;
        }
        let lease = lease_length(self.worker, settings);
        self.lease = if self.running.is_empty() { lease } else { lease.min(self.lease) };
        Ok(())
    }

    /// One batch at a time, so that heartbeats and claims get their turns in between.
    fn purge(&mut self, now: u64) -> Result<()> {
        if now < self.purge_at {
            return Ok(());
        }
        self.purge_at = now + PURGE_GAP_TICKS;
        let mut queue = lock(&self.worker.queue);
        if queue.purge_is_due()? && matches!(queue.purge()?, Purge::Purged(batch) if batch.more) {
            self.purge_at = now;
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
        if self.worker.watch.stops_claiming() {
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
            && !self.worker.watch.stops_claiming()
    }

    /// Changes nothing in `self`, so a commit that fails is simply tried again.
    fn write(&self, queue: &mut Queue, beat: bool) -> Result<Round> {
        let (options, now) = (&self.worker.options, queue.now()?);
        let (pace, max_result) =
            (self.pace.clone(), queue.settings_last_seen()?.limits.max_payload);
        let mut round = Round { pace, ended: vec![], beats: vec![], launched: vec![], max_result };
        for (token, report, cause) in &self.unrecorded {
            let ended = record(queue, token, report.clone(), &options.cost)?;
            round.pace.ended(&ended, *cause, now);
            round.ended.push(ended);
        }
        for (token, signal) in self.running.iter().filter(|_| beat) {
            round.beats.push((signal.clone(), queue.heartbeat(token)?));
        }
        while self.has_room(&round.pace, round.launched.len(), now) {
            let Claim::Claimed(task) = queue.claim(options.terms)? else { break };
            // After a sleep, a task can come back before its last attempt here has stopped.
            if self.running.keys().any(|token| token.id == task.token.id) {
                let _ = queue.defer(&task.token, DEFERRAL_TICKS)?;
                continue;
            }
            let Some(refusal) = Report::if_refused(queue.launch(&task.token, &options.cost)?)
            else {
                round.pace.launched(now);
                round.launched.push(task);
                continue;
            };
            let _ = queue.defer(&task.token, 0)?;
            if let Outcome::Unfunded(shortfall) = refusal.outcome {
                round.pace.shortfall = Some(shortfall);
            }
            break;
        }
        Ok(round)
    }

    fn act_on(&mut self, round: Round, now: u64) {
        let Worker { queue, options, watch, .. } = self.worker;
        for (signal, beat) in round.beats {
            let (lease, cause) = match beat {
                Heartbeat::Extended { lease, .. } => (lease, None),
                Heartbeat::CancelRequested { lease, .. } => (lease, Some(Cause::Cancel)),
                Heartbeat::Stale(_) => (0, Some(signal.cause().unwrap_or(Cause::LostLease))),
            };
            cause.into_iter().for_each(|cause| signal.raise(cause));
            signal.renew(lease);
        }
        for task in round.launched {
            let signal = Signal::new(Arc::clone(watch), &task, options.grace);
            self.running.insert(task.token.clone(), signal.clone());
            let job = Job { task, signal, max_result: round.max_result, queue };
            self.to_pool.send(job).expect("the pool outlives the shift");
        }
        self.unrecorded.clear();
        for ended in &round.ended {
            self.tally.add(ended);
            (self.observe)(Event::Ended(ended));
        }
        let until = round.pace.paused_until();
        if until > self.pace.paused_until().max(now) {
            (self.observe)(Event::Paused(Duration::from_millis(until - now)));
        }
        self.pace = round.pace;
    }
}

fn lease_length(worker: &Worker, settings: &Settings) -> Duration {
    Duration::from_millis(worker.options.terms.lease.unwrap_or(settings.lease))
}

/// After an error or a panic, nobody renews the leases any more.
impl Drop for Shift<'_, '_> {
    fn drop(&mut self) {
        self.running.values().for_each(|signal| signal.raise(Cause::Shutdown));
    }
}
