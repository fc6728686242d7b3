//! The experiment "Quarantine fills the queue": poison tasks with and without an operator.

use super::{ARRIVALS, CLAIMS, Experiment, Labels, READY, REFUSALS, RUNNING, number, right, wrong};
use crate::lab::load::ChartKind::Stacked;
use crate::lab::load::chart::Plot;
use crate::lab::load::film::{Subject, Trip, level, moving};
use crate::lab::load::model::Model;
use crate::lab::load::record::Measure::*;
use crate::lab::load::record::{Count, Record};

pub const EXPERIMENT: Experiment = Experiment {
    name: "quarantine",
    title: "Quarantine fills the queue",
    question: "A poison task fails on every attempt. After three attempts it goes into \
        [quarantine], where it keeps its [slot] until an [operator] clears it. The workers have \
        time to spare.",
    prediction: "One task in ten is poison, and no operator comes. What happens to the good \
        tasks?",
    choices: &[
        wrong("They go on as before"),
        wrong("They get in, but wait longer"),
        right("In the end they are all refused"),
    ],
    explanation: "A good task frees its [slot] when it finishes, but a quarantined task keeps its \
        slot. So even a few poison tasks fill the queue in the end. Someone has to check the \
        [dead-letter queue] regularly.",
    controls: &[
        number("poison", "Poison tasks", "% of tasks", [0, 30, 1], 10),
        number("slots", "Slots", "tasks", [8, 120, 4], 32),
        number("visits", "The operator comes every", "ticks", [250, 15_000, 250], 1_000),
    ],
    sides: Some(["No operator", "With an operator"]),
    model,
    plots: &[
        Plot {
            title: "Backlog",
            unit: "tasks",
            kind: Stacked,
            series: &[
                ("Quarantined", Subject::Quarantined, Level(Count::Quarantined)),
                ("Queued or running", Subject::Task, Level(Count::Backlog)),
                ("Slots", Subject::Reference, Slots),
            ],
        },
        super::THROUGHPUT,
        Plot {
            title: "Refusals",
            unit: "tasks per interval",
            kind: Stacked,
            series: &[("Queue full", Subject::Refused, Rise(Count::QueueFull))],
        },
    ],
    tracks: &[
        ARRIVALS,
        CLAIMS,
        moving("", Subject::Backoff, Trip::Return, Count::Retries),
        moving("", Subject::Quarantined, Trip::Return, Count::Poisoned),
        READY,
        RUNNING,
        level("in backoff", Subject::Backoff, Count::Backoff),
        level("in quarantine", Subject::Quarantined, Count::Quarantined),
        moving("cleared", Subject::Quarantined, Trip::Leave, Count::Cleared),
        REFUSALS,
        moving("finished", Subject::Done, Trip::Finish, Count::InTime),
    ],
    sweep: &[],
    totals: &[
        ("Arrived", Level(Count::Offered)),
        ("Refused", Level(Count::QueueFull)),
        ("Finished", Level(Count::InTime)),
        ("In quarantine at the end", Level(Count::Quarantined)),
    ],
    conclude,
};

fn model(values: &[u64], side: usize) -> Model {
    let (poison_percent, slots, visits) = (values[0], values[1], values[2]);
    let operator = (side == 1).then_some(visits);
    let mut model = Model { poison_percent, operator, ..Model::new(4, 40.0, 50, 15_000) };
    model.settings.limits.global_slots = slots;
    model.settings.policy.max_attempts = Some(3);
    model
}

fn conclude(alone: &Record, tended: &Record, _: Labels) -> String {
    let (held, slots) = (alone.total(Count::Quarantined), alone.model.settings.limits.global_slots);
    let verdict = if held == slots { "filled" } else { "did not fill" };
    format!(
        "With no operator, quarantine {verdict} the queue. It held {held} of {slots} slots at the \
        end. The queue refused {} tasks, compared with {} when an operator came.",
        alone.total(Count::QueueFull),
        tended.total(Count::QueueFull),
    )
}
