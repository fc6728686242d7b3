//! The experiment "The runaway bill": checking a budget, compared with reserving from it.

use super::{ARRIVALS, CALLS, CLAIMS, Experiment, Labels, READY, RUNNING, number, right, wrong};
use crate::lab::load::ChartKind::{Lines, Stacked};
use crate::lab::load::chart::{Plot, decimal};
use crate::lab::load::film::{Subject, Trip, level, moving};
use crate::lab::load::model::{Model, Prices};
use crate::lab::load::record::Measure::*;
use crate::lab::load::record::{Count, Record};

pub const EXPERIMENT: Experiment = Experiment {
    name: "bill",
    title: "The runaway bill",
    question: "An agent makes many paid calls in parallel. The bill for a call arrives only when \
        that call ends. One agent checks its [budget] before each call. The other agent \
        [reserves|reserve] the money first.",
    prediction: "Before each call, the first agent checks that some budget is left. Does its \
        spending stay within the budget, or pass it?",
    choices: &[
        wrong("Yes, to the cent"),
        wrong("It is passed by one call at most"),
        right("It is passed by many calls"),
    ],
    explanation: "A check sees only the bills that have arrived, so all the calls in flight count \
        on the same money. A [reservation|reserve] sets the money aside before the call starts. \
        That protects the budget if no call costs more than it reserved.",
    controls: &[
        number("branches", "Parallel branches", "", [1, 64, 1], 32),
        number("budget", "Budget", "dollars", [10, 300, 10], 40),
        number("price", "Highest price of a call", "cents", [20, 300, 20], 100),
        number("estimate", "Reserved for a call", "% of the highest price", [10, 100, 10], 100),
    ],
    sides: Some(["Check, then spend", "Reserve first"]),
    model,
    plots: &[
        Plot {
            title: "Money",
            unit: "dollars",
            kind: Stacked,
            series: &[
                ("Spent", Subject::Spent, Level(Count::Spent)),
                ("Reserved", Subject::Reserved, Level(Count::Reserved)),
                ("Budget", Subject::Reference, Budget),
            ],
        },
        Plot {
            title: "Paid calls",
            unit: "calls so far",
            kind: Lines,
            series: &[
                ("Sent", Subject::Task, Level(Count::Calls)),
                ("Billed", Subject::Done, Level(Count::InTime)),
            ],
        },
        Plot {
            title: "Refusals",
            unit: "calls per interval",
            kind: Stacked,
            series: &[("Not enough money", Subject::Refused, Rise(Count::Insufficient))],
        },
    ],
    tracks: &[
        ARRIVALS,
        CLAIMS,
        CALLS,
        READY,
        RUNNING,
        moving("calls refused", Subject::Refused, Trip::Barred, Count::Insufficient),
        level("reserved", Subject::Reserved, Count::Reserved),
        level("spent", Subject::Spent, Count::Spent),
    ],
    sweep: &[],
    totals: &[
        ("Budget, dollars", Budget),
        ("Spent, dollars", Level(Count::Spent)),
        ("Calls", Level(Count::Calls)),
        ("Calls refused", Level(Count::Insufficient)),
    ],
    conclude,
};

fn model(values: &[u64], side: usize) -> Model {
    let (branches, budget, dearest, share) = (values[0], 100 * values[1], values[2], values[3]);
    let estimate = if side == 1 { dearest * share / 100 } else { 0 };
    let mut model = Model::new(branches, 400.0, 100, 3_000);
    (model.stream.mean_gap, model.stream.burst) = (200.0, branches);
    model.prices = Some(Prices { budget, dearest, estimate });
    model
}

fn conclude(checked: &Record, reserved: &Record, _: Labels) -> String {
    let budget = checked.model.prices.map_or(0, |prices| prices.budget);
    let (loose, tight) = (checked.total(Count::Spent), reserved.total(Count::Spent));
    let verdict = match (loose > budget, tight > budget) {
        (_, true) => "Calls cost more than they reserved, so even reservations did not protect",
        (true, false) => "Only reservations protected",
        (false, false) => "Neither agent went over",
    };
    format!(
        "{verdict} the budget of ${}. The agent that checked spent ${}, and the agent that \
        reserved spent ${}.",
        decimal(budget, 100),
        decimal(loose, 100),
        decimal(tight, 100),
    )
}
