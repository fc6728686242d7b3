//! The judge of handlers. It runs a learner's function on the real queue, under every placement of a
//! few faults, and rules only on what the function does.
//!
//! The judge does no I/O. Each [`Turn`] says which inputs to give to which processes of the handler,
//! and the host returns what those processes ask for.

mod fault;
mod process;
mod promises;
mod protocol;
mod report;
mod run;
mod services;
mod setting;

use std::collections::VecDeque;

pub use fault::{HandlerFault, Strike};
pub use protocol::{Ask, Delivery, HttpRequest, Input, JobFacts, ProcessEvent, Want};
pub use report::{HandlerRuling, HandlerVerdict};
use serde::Serialize;

use super::content::Level;
use crate::{Error, Result};
use fault::count_faults;
use promises::Harm;
use run::Run;
use setting::{Setting, WORKERS};

/// The most faults in one run.
pub const MOST_FAULTS: usize = WORKERS.len() - 1;
/// Up to this many runs are played side by side, so that one message to the host serves them all.
const RUNS_IN_A_WAVE: usize = 64;
/// A handler with more ways to be struck than this is not judged.
const MOST_RUNS: usize = 1_000_000;

#[derive(Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Turn {
    /// Whether all earlier processes are over, so that the host can drop them.
    pub is_new_wave: bool,
    pub deliveries: Vec<Delivery>,
    /// The runs that are over, those that are known to be left, and the faults in the present ones.
    pub runs: usize,
    pub runs_left: usize,
    pub faults: usize,
    pub verdict: Option<HandlerVerdict>,
}

pub struct HandlerJudge {
    setting: Setting,
    /// The plans that wait to be run, by their number of faults. It is empty if one plan was given.
    plans: Vec<VecDeque<Vec<Strike>>>,
    wave: Vec<Run>,
    largest_wave: usize,
    runs: usize,
    has_strayed: bool,
    faults: usize,
    first: Option<Run>,
    /// The first run that only blocked work. An unsafe one with as few faults takes its place.
    failure: Option<Run>,
}

impl HandlerJudge {
    /// Prepares to try every placement of up to `most_faults` faults.
    pub fn new(level: Level, most_faults: usize) -> Result<Self> {
        if most_faults > MOST_FAULTS {
            return Err(Error::invalid(format!(
                "a run can have up to {MOST_FAULTS} faults, not {most_faults}"
            )));
        }
        Ok(Self {
            plans: vec![VecDeque::new(); most_faults + 1],
            ..Self::of_one_run(level, Vec::new())?
        })
    }

    /// Prepares to play one run, with the faults of `plan`.
    pub fn of_one_run(level: Level, plan: Vec<Strike>) -> Result<Self> {
        let setting = Setting::new(level)?;
        let (faults, wave) = (count_faults(&plan), vec![Run::new(&setting, plan)]);
        Ok(Self {
            setting,
            plans: Vec::new(),
            wave,
            largest_wave: RUNS_IN_A_WAVE,
            runs: 0,
            has_strayed: false,
            faults,
            first: None,
            failure: None,
        })
    }

    /// Prepares for a host whose processes are real. Each input is then delivered by itself, in
    /// every run, and at most `side_by_side` runs have processes at one time.
    pub fn with_real_processes(mut self, side_by_side: usize) -> Self {
        self.setting.memory.is_off = true;
        Self { largest_wave: side_by_side.max(1), ..self }
    }

    /// Whether a process is still part of a run. It is not after its death, or the end of its run.
    pub fn is_alive(&self, process: u32) -> bool {
        self.wave.iter().filter(|run| !run.is_over).flat_map(Run::processes).any(|it| it == process)
    }

    /// Whether a planned fault has found no place to strike, because the handler's calls had changed.
    pub fn has_strayed(&self) -> bool {
        self.has_strayed
    }

    /// Takes the asks that follow each delivery of the last turn, and goes on.
    pub fn turn(&mut self, replies: Vec<Vec<Ask>>) -> Result<Turn> {
        let mut replies = replies.into_iter();
        let mut deliveries = Vec::new();
        for run in self.wave.iter_mut().filter(|run| !run.is_over) {
            deliveries.extend(run.advance(&mut self.setting, replies.next())?);
        }
        let is_new_wave = deliveries.is_empty();
        let verdict = if is_new_wave { self.start_the_next_wave() } else { None };
        let runs_left = self.plans.iter().map(VecDeque::len).sum::<usize>() + self.wave.len();
        Ok(Turn {
            is_new_wave,
            deliveries,
            runs: self.runs,
            runs_left,
            faults: self.faults,
            verdict,
        })
    }

    /// Ends the judging, because the host could not finish the delivery at `index` of the last turn.
    pub fn give_up(&mut self, index: usize, cause: &str) -> Result<HandlerVerdict> {
        let run = self.wave.iter_mut().filter(|run| !run.is_over).nth(index);
        let run = run.ok_or_else(|| Error::invalid("the last turn had no such delivery"))?;
        run.harm = Some(Harm::error(cause.into()));
        Ok(HandlerVerdict::of(run, &self.setting, self.runs + 1, None))
    }

    /// Takes in the runs of the finished wave. Returns the verdict if no more are needed.
    fn start_the_next_wave(&mut self) -> Option<HandlerVerdict> {
        for mut run in std::mem::take(&mut self.wave) {
            self.runs += 1;
            if self.runs + self.plans.iter().map(VecDeque::len).sum::<usize>() > MOST_RUNS {
                let sentence = format!(
                    "Your code has more than {MOST_RUNS} ways to meet a fault, which is the judge's limit."
                );
                run.harm.get_or_insert(Harm::error(sentence));
            }
            if let Some(harm) = &run.harm
                && harm.ruling != HandlerRuling::Blocking
            {
                return Some(HandlerVerdict::of(&run, &self.setting, self.runs, None));
            }
            self.has_strayed |= run.struck.len() < run.plan.len();
            self.setting.usual_estimate.get_or_insert(run.largest_estimate);
            for spared in &run.spared {
                let plan = [&run.plan[..], &[spared.strike]].concat();
                if let Some(plans) = self.plans.get_mut(count_faults(&plan)) {
                    plans.push_back(plan);
                }
            }
            let kept = if run.harm.is_some() { &mut self.failure } else { &mut self.first };
            kept.get_or_insert(run);
        }
        let next = self.plans.iter().position(|plans| !plans.is_empty());
        let Some(faults) = next.filter(|&faults| faults == self.faults || self.failure.is_none())
        else {
            let shown = self.failure.as_ref().or(self.first.as_ref())?;
            return Some(HandlerVerdict::of(
                shown,
                &self.setting,
                self.runs,
                self.plans.len().checked_sub(1),
            ));
        };
        // The first waves are small, because a wrong handler usually fails in one of its first runs.
        let size = self.plans[faults].len().min((self.runs / 2).max(4).min(self.largest_wave));
        self.wave =
            self.plans[faults].drain(..size).map(|plan| Run::new(&self.setting, plan)).collect();
        self.faults = faults;
        None
    }
}
