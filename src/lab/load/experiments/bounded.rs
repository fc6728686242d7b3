//! The experiment "When work arrives too fast": an overloaded queue with and without a slot limit.

use super::{ARRIVALS, CLAIMS, Experiment, Labels, READY, REFUSALS, RUNNING, number, right, wrong};
use crate::lab::load::ChartKind::{Lines, Stacked};
use crate::lab::load::chart::Plot;
use crate::lab::load::film::{Subject, Trip, level, moving};
use crate::lab::load::model::Model;
use crate::lab::load::record::Measure::*;
use crate::lab::load::record::{Count, Record};

pub const EXPERIMENT: Experiment = Experiment {
    name: "bounded",
    title: "When work arrives too fast",
    question: "Tasks arrive faster than four workers can finish them, and each caller waits only \
        a limited time. The unbounded queue accepts every task. The bounded queue uses \
        **[backpressure]**, which means that it refuses new tasks while it is full.",
    prediction: "The load is 150%: three tasks arrive for every two that the workers can finish. \
        Which queue finishes more tasks before their callers stop waiting?",
    choices: &[
        wrong("The unbounded queue: it turns nobody away"),
        wrong("Neither: they have the same workers"),
        right("The bounded queue, by far"),
    ],
    explanation: "The workers are busy on both sides. In the unbounded queue, the wait keeps \
        growing. Soon every task finishes after its caller has left, so the work is wasted. The \
        bounded queue holds only a few tasks, so the wait stays short. A refused caller finds out \
        at once, and can try again later.",
    controls: &[
        number("load", "Load", "% of what workers can do", [20, 200, 10], 150),
        number("slots", "Queue limit", "tasks", [4, 200, 4], 16),
        number("patience", "A caller waits for", "ticks", [100, 2_000, 50], 300),
        number("duration", "Length of the run", "ticks", [3_000, 150_000, 3_000], 6_000),
    ],
    sides: Some(["Unbounded", "Bounded"]),
    model,
    plots: &[
        Plot {
            title: "What happened to the tasks",
            unit: "tasks per interval",
            kind: Stacked,
            series: &[
                ("Finished in time", Subject::Done, Rise(Count::InTime)),
                ("Finished too late", Subject::Wasted, Rise(Count::Late)),
                ("Refused: queue full", Subject::Refused, Rise(Count::QueueFull)),
                ("What the workers can do", Subject::Reference, Capacity),
            ],
        },
        Plot {
            title: "Backlog",
            unit: "tasks",
            kind: Lines,
            series: &[
                ("Unfinished", Subject::Task, Level(Count::Backlog)),
                ("Queue limit", Subject::Reference, Slots),
            ],
        },
        Plot {
            title: "Time from arrival to finish (latency)",
            unit: "ticks",
            kind: Lines,
            series: super::PERCENTILES,
        },
    ],
    tracks: &[
        ARRIVALS,
        CLAIMS,
        moving("", Subject::Wasted, Trip::Claim, Count::LateClaims),
        READY,
        level("waiting, caller has left", Subject::Wasted, Count::Abandoned),
        RUNNING,
        REFUSALS,
        moving("finished in time", Subject::Done, Trip::Finish, Count::InTime),
        moving("finished too late", Subject::Wasted, Trip::Finish, Count::Late),
    ],
    sweep: &[40, 80, 120, 160, 200],
    totals: &[
        ("Arrived", Level(Count::Offered)),
        ("Refused", Level(Count::QueueFull)),
        ("Finished in time", Level(Count::InTime)),
        ("Finished too late", Level(Count::Late)),
        ("Unfinished", Level(Count::Backlog)),
        ("Ticks within which 95% finished", Percentile(95)),
    ],
    conclude,
};

fn model(values: &[u64], side: usize) -> Model {
    let (load, slots, patience, duration) = (values[0], values[1], values[2], values[3]);
    let mut model = Model { patience, ..Model::new(4, 40.0, load, duration) };
    if side == 1 {
        model.settings.limits.global_slots = slots;
    }
    model
}

fn conclude(unbounded: &Record, bounded: &Record, _: Labels) -> String {
    let (without, with) = (unbounded.total(Count::InTime), bounded.total(Count::InTime));
    let (refused, late) = (bounded.total(Count::QueueFull), unbounded.total(Count::Late));
    let verdict = if refused == 0 {
        "The bounded queue refused nothing, so its limit changed nothing"
    } else if with > without {
        "Backpressure got more useful work done"
    } else {
        "Backpressure did not help here"
    };
    format!(
        "{verdict}. Over the whole run, the bounded queue refused {refused} tasks and finished \
        {with} in time. The unbounded queue finished {without} in time, and {late} after their callers had left."
    )
}
