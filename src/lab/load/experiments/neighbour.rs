//! The experiment "The noisy neighbour": how tenant limits and fair claiming contain a flood.

use super::{ARRIVALS, CLAIMS, Experiment, Labels, RUNNING, number, pick, right, wrong};
use crate::Order;
use crate::lab::load::ChartKind::{Lines, Stacked};
use crate::lab::load::chart::Plot;
use crate::lab::load::film::{Subject, Trip, level, moving};
use crate::lab::load::model::{Model, Stream};
use crate::lab::load::record::Measure::*;
use crate::lab::load::record::{Count, READINGS, Record};

const POLICIES: &[&str] = &["No tenant limit", "Tenant limit", "Tenant limit and fair claiming"];

pub const EXPERIMENT: Experiment = Experiment {
    name: "neighbour",
    title: "The noisy neighbour",
    question: "A quiet shop and a bulk sender are two [tenants|tenant] of one queue. They share \
        four workers and 120 [slots|slot]. For a while, the bulk sender floods the queue with \
        tasks.",
    prediction: "There is no limit for each tenant. What does the flood do to the shop?",
    choices: &[
        wrong("Nothing: it sends no more than before"),
        wrong("Its tasks wait longer, but all get in"),
        right("Its tasks wait longer, and some are refused"),
    ],
    explanation: "The flood takes the free slots, and then the workers' time. A limit for each \
        [tenant] keeps slots free for the shop, but its tasks still wait behind the flood. Fair \
        claiming serves the tenants in turn, which shortens that wait.",
    controls: &[
        pick("left", "First policy", POLICIES, 0),
        pick("right", "Second policy", POLICIES, 2),
        number("flood", "Flood", "% of what workers can do", [20, 600, 20], 300),
        number("limit", "Tenant limit", "tasks", [10, 120, 10], 60),
    ],
    sides: None,
    model,
    plots: &[
        Plot {
            title: "The shop's time from arrival to finish",
            unit: "ticks",
            kind: Lines,
            series: super::PERCENTILES,
        },
        Plot {
            title: "Backlog",
            unit: "tasks",
            kind: Stacked,
            series: &[
                ("Shop", Subject::Task, Level(Count::Backlog)),
                ("Bulk sender", Subject::Flood, Level(Count::FloodBacklog)),
                ("Slots", Subject::Reference, Slots),
            ],
        },
        Plot {
            title: "Refusals",
            unit: "tasks per interval",
            kind: Stacked,
            series: &[
                ("Shop: queue full", Subject::Task, Rise(Count::QueueFull)),
                ("Bulk sender", Subject::Flood, Rise(Count::FloodRefused)),
                ("Shop: tenant full", Subject::Task, Rise(Count::TenantFull)),
            ],
        },
    ],
    tracks: &[
        ARRIVALS,
        CLAIMS,
        moving("", Subject::Flood, Trip::Arrive, Count::FloodOffered),
        moving("", Subject::Flood, Trip::Claim, Count::FloodClaims),
        level("shop: waiting", Subject::Task, Count::Ready),
        moving("shop: refused", Subject::Task, Trip::Bounce, Count::Refused),
        moving("shop: finished", Subject::Task, Trip::Finish, Count::InTime),
        RUNNING,
        level("bulk: waiting", Subject::Flood, Count::FloodReady),
        moving("bulk: refused", Subject::Flood, Trip::Bounce, Count::FloodRefused),
        moving("bulk: finished", Subject::Flood, Trip::Finish, Count::FloodDone),
    ],
    sweep: &[],
    totals: &[
        ("Shop: arrived", Level(Count::Offered)),
        ("Shop: refused, queue full", Level(Count::QueueFull)),
        ("Shop: refused, tenant full", Level(Count::TenantFull)),
        ("Shop: ticks within which 95% finished", Percentile(95)),
        ("Bulk sender: refused", Level(Count::FloodRefused)),
        ("Bulk sender: finished", Level(Count::FloodDone)),
    ],
    conclude,
};

fn model(values: &[u64], side: usize) -> Model {
    let (policy, flood, limit) = (values[side], values[2], values[3]);
    let mut model = Model::new(4, 40.0, 30, 9_000);
    model.flood = Some(Stream { from: 1_500, until: 4_500, ..Stream::at(flood, 10.0) });
    model.settings.limits.global_slots = 120;
    if policy >= 1 {
        model.settings.limits.tenant_slots = limit;
    }
    if policy >= 2 {
        model.settings.order = Order::RoundRobin;
    }
    model
}

fn conclude(left: &Record, right: &Record, [first, second]: Labels) -> String {
    let refused = |side: &Record| side.total(Count::Refused);
    let latency = |side: &Record| side.measure(Percentile(95), 0, READINGS).unwrap_or(0);
    format!(
        "With “{first}”, the shop had {} tasks refused, and 95% of its finished tasks took at \
        most {} ticks. With “{second}”, those numbers were {} tasks and {} ticks.",
        refused(left),
        latency(left),
        refused(right),
        latency(right),
    )
}
