//! Simulates the M/M/c/K queue: Poisson arrivals, exponential work and no faults.

use serde::Serialize;

use super::model::{ENDLESS, Model};
use super::record::Count;
use super::simulation::Simulation;
use crate::{Error, Result};

const MAX_TASKS: u64 = 1_000_000;
const MAX_WORKERS: u64 = 10_000;
/// The allowed range of the arrival rate, the service mean and their product.
const RANGE: std::ops::RangeInclusive<f64> = 1e-6..=1e6;
/// How many of the queue's ticks the longer of the mean gap and the mean work lasts. The queue
/// counts whole ticks, and on a coarser clock rounding would bias a short mean.
const FINE_TICKS: f64 = 1e9;
const EVENTS_BETWEEN_REPORTS: usize = 20_000;

#[derive(Clone, Copy, Debug)]
pub struct Steady {
    /// The mean number of arrivals per tick.
    pub arrival_rate: f64,
    /// The mean work of a task, in ticks.
    pub service_mean: f64,
    pub workers: u64,
    /// The most unfinished tasks, those being worked on included.
    pub slots: u64,
    pub tasks: u64,
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub offered: u64,
    pub accepted: u64,
    pub refused: u64,
    pub completed: u64,
    /// The mean time from admission to done, in ticks.
    pub mean_latency: f64,
}

impl Steady {
    /// Offers all the tasks and lets the queue drain. `progress` gets the number offered so far.
    /// Fails before it starts if a setting is out of range.
    pub fn run(&self, mut progress: impl FnMut(u64)) -> Result<Summary> {
        self.check()?;
        let fineness = FINE_TICKS / self.service_mean.max(1.0 / self.arrival_rate);
        let mut model = Model::new(self.workers, self.service_mean * fineness, 100, ENDLESS);
        model.stream.mean_gap = fineness / self.arrival_rate;
        model.settings.limits.global_slots = self.slots;
        model.tasks = self.tasks;
        let mut simulation = Simulation::new(model, self.seed)?;
        while !simulation.advance(EVENTS_BETWEEN_REPORTS, ENDLESS)? {
            progress(simulation.system.counts[Count::Offered]);
        }
        let (counts, latencies) = (simulation.system.counts, simulation.system.record.latencies);
        let (offered, refused) = (counts[Count::Offered], counts[Count::QueueFull]);
        let completed = counts[Count::InTime];
        let waited: f64 = latencies.iter().map(|&latency| latency as f64).sum();
        let mean_latency = waited / completed as f64 / fineness;
        Ok(Summary { offered, accepted: offered - refused, refused, completed, mean_latency })
    }

    fn check(&self) -> Result<()> {
        for (name, value) in [
            ("the arrival rate", self.arrival_rate),
            ("the service mean", self.service_mean),
            ("the arrival rate times the service mean", self.arrival_rate * self.service_mean),
        ] {
            if !RANGE.contains(&value) {
                let (least, most) = RANGE.into_inner();
                let message = format!("{name} must be from {least} to {most}, not {value:?}");
                return Err(Error::invalid(message));
            }
        }
        for (name, value, most) in [
            ("workers", self.workers, MAX_WORKERS),
            ("slots", self.slots, MAX_TASKS),
            ("tasks", self.tasks, MAX_TASKS),
        ] {
            if !(1..=most).contains(&value) {
                return Err(Error::invalid(format!(
                    "{name} must be from 1 to {most}, not {value}"
                )));
            }
        }
        Ok(())
    }
}
