//! The five overload experiments, and the types that describe one.

mod bill;
mod bounded;
mod neighbour;
mod quarantine;
mod storm;

use serde::Serialize;

use super::chart::{ChartKind, Plot};
use super::film::{Subject, Track, Trip, level, moving};
use super::model::Model;
use super::record::{Count, Measure, Record};
use crate::{Error, Result};

pub static EXPERIMENTS: [Experiment; 5] = [
    bounded::EXPERIMENT,
    storm::EXPERIMENT,
    neighbour::EXPERIMENT,
    quarantine::EXPERIMENT,
    bill::EXPERIMENT,
];

const THROUGHPUT: Plot = Plot {
    title: "Tasks that arrive and finish",
    unit: "tasks per interval",
    kind: ChartKind::Lines,
    series: &[
        ("Finished", Subject::Done, Measure::Rise(Count::InTime)),
        ("Arrived", Subject::Reference, Measure::Rise(Count::Offered)),
    ],
};

const PERCENTILES: &[(&str, Subject, Measure)] = &[
    ("Median (50% are faster)", Subject::Task, Measure::Percentile(50)),
    ("95th percentile (95% are faster)", Subject::Task, Measure::Percentile(95)),
];

const ARRIVALS: Track = moving("", Subject::Task, Trip::Arrive, Count::Offered);
const CLAIMS: Track = moving("", Subject::Task, Trip::Claim, Count::Claims);
const CALLS: Track = moving("", Subject::Task, Trip::Call, Count::Calls);
const READY: Track = level("waiting", Subject::Task, Count::Ready);
const RUNNING: Track = level("claimed", Subject::Running, Count::Running);
const REFUSALS: Track = moving("refused", Subject::Refused, Trip::Bounce, Count::QueueFull);

type Labels = [&'static str; 2];

#[derive(Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Experiment {
    pub name: &'static str,
    pub title: &'static str,
    pub question: &'static str,
    /// The question that the learner answers first. It assumes the default controls.
    pub prediction: &'static str,
    pub choices: &'static [Guess],
    /// Why the result comes out as it does. The report's conclusion gives only the numbers.
    pub explanation: &'static str,
    pub controls: &'static [Control],
    /// The labels of the two sides, or `None` if the first two controls pick them.
    #[serde(skip)]
    sides: Option<Labels>,
    /// Builds the model of one side from the controls' values.
    #[serde(skip)]
    pub(super) model: fn(&[u64], usize) -> Model,
    /// The charts over time. The first is the headline.
    #[serde(skip)]
    pub(super) plots: &'static [Plot],
    #[serde(skip)]
    pub(super) tracks: &'static [Track],
    /// The values of the first control, the offered load, at which a sweep runs both sides again.
    pub sweep: &'static [u64],
    #[serde(skip)]
    pub(super) totals: &'static [(&'static str, Measure)],
    #[serde(skip)]
    pub(super) conclude: fn(&Record, &Record, Labels) -> String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Guess {
    pub text: &'static str,
    pub right: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Control {
    pub name: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub min: u64,
    pub max: u64,
    pub step: u64,
    pub default: u64,
    /// The choices, if the control is a list. Its value is then an index into them.
    pub options: &'static [&'static str],
}

const fn right(text: &'static str) -> Guess {
    Guess { text, right: true }
}

const fn wrong(text: &'static str) -> Guess {
    Guess { text, right: false }
}

const fn number(
    name: &'static str,
    label: &'static str,
    unit: &'static str,
    [min, max, step]: [u64; 3],
    default: u64,
) -> Control {
    Control { name, label, unit, min, max, step, default, options: &[] }
}

const fn pick(
    name: &'static str,
    label: &'static str,
    options: &'static [&'static str],
    default: u64,
) -> Control {
    Control { options, ..number(name, label, "", [0, options.len() as u64 - 1, 1], default) }
}

impl Experiment {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = EXPERIMENTS.iter().find(|known| known.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::invalid(format!("there is no experiment `{name:.40}`")))
    }

    pub fn defaults(&self) -> Vec<u64> {
        self.controls.iter().map(|control| control.default).collect()
    }

    pub(super) fn check(&self, values: &[u64]) -> Result<()> {
        if values.len() != self.controls.len() {
            let (name, wanted, given) = (self.name, self.controls.len(), values.len());
            return Err(Error::invalid(format!("`{name}` takes {wanted} settings, not {given}")));
        }
        for (&Control { name, min, max, step, .. }, value) in self.controls.iter().zip(values) {
            if !(min..=max).contains(value) || (value - min) % step != 0 {
                let message = format!("{name} must be from {min} to {max}, in steps of {step}");
                return Err(Error::invalid(message));
            }
        }
        Ok(())
    }

    /// The loads of the sweep, except the one that `values` has chosen.
    pub(super) fn other_loads(&self, values: &[u64]) -> Vec<u64> {
        self.sweep.iter().copied().filter(|&load| load != values[0]).collect()
    }

    pub(super) fn side_labels(&self, values: &[u64]) -> Labels {
        let picked = |side: usize| self.controls[side].options[values[side] as usize];
        self.sides.unwrap_or_else(|| [picked(0), picked(1)])
    }
}
