//! The experiment "The retry storm": four retry policies after a service's short outage.

use super::{
    ARRIVALS, CALLS, CLAIMS, Experiment, Labels, READY, RUNNING, number, pick, right, wrong,
};
use crate::lab::load::ChartKind::Lines;
use crate::lab::load::chart::Plot;
use crate::lab::load::film::{Subject, Trip, level, moving};
use crate::lab::load::model::{Model, Service, Stream};
use crate::lab::load::record::Measure::*;
use crate::lab::load::record::{Count, Record};
use crate::{Breaker, Policy};

const POLICIES: &[&str] =
    &["Immediate retries", "Backoff", "Backoff with jitter", "Circuit breaker and call limit"];
const WORK: f64 = 10.0;
const TIMEOUT: u64 = 150;
const STALLS_AT: u64 = 1_500;

pub const EXPERIMENT: Experiment = Experiment {
    name: "storm",
    title: "The retry storm",
    question: "Workers call a service, and retry each call that times out. The service has a \
        short outage. Afterwards it still handles each old call, even if the caller has stopped \
        waiting.\nThe first policy retries immediately.\nThe second uses backoff with **[jitter]**, \
        which makes each wait random so that retries do not arrive together. It also has a \
        **[circuit breaker]**, which stops all calls for a while after several failures in a row. \
        Its call limit allows each task 2 calls.",
    prediction: "The workers retry immediately. What happens to their work after the outage ends?",
    choices: &[
        wrong("Everything recovers at once"),
        wrong("It catches up after a while"),
        right("It stays down, though the service is healthy"),
    ],
    explanation: "The service is busy with old calls that nobody waits for. So new calls time out \
        too, which causes even more retries. A task keeps retrying until its \
        [deadline].\nBackoff and jitter are enough at a light load, \
        but not at a heavy one. The circuit breaker holds calls back until the service has caught \
        up.",
    controls: &[
        pick("left", "First policy", POLICIES, 0),
        pick("right", "Second policy", POLICIES, 3),
        number("load", "Load", "% of what the service can do", [10, 70, 5], 45),
        number("outage", "Length of the outage", "ticks", [50, 1_500, 50], 600),
    ],
    sides: None,
    model,
    plots: &[
        super::THROUGHPUT,
        Plot {
            title: "Calls to the service",
            unit: "calls per interval",
            kind: Lines,
            series: &[
                ("Sent", Subject::Task, Rise(Count::Calls)),
                ("Stopped by the breaker", Subject::Refused, Rise(Count::BreakerOpen)),
                ("What the service can do", Subject::Reference, Capacity),
            ],
        },
        Plot {
            title: "Calls for each task",
            unit: "calls",
            kind: Lines,
            series: &[("Average so far", Subject::Task, CallsPerTask)],
        },
        Plot {
            title: "Backlog",
            unit: "tasks",
            kind: Lines,
            series: &[("Unfinished", Subject::Task, Level(Count::Backlog))],
        },
    ],
    tracks: &[
        ARRIVALS,
        CLAIMS,
        CALLS,
        moving("", Subject::Backoff, Trip::Return, Count::Retries),
        moving("", Subject::Wasted, Trip::Discard, Count::Discarded),
        READY,
        RUNNING,
        level("in backoff", Subject::Backoff, Count::Backoff),
        moving("expired or failed", Subject::Expired, Trip::Leave, Count::Dropped),
        level("calls nobody waits for", Subject::Wasted, Count::Abandoned),
        moving("stopped by the breaker", Subject::Refused, Trip::Barred, Count::BreakerOpen),
        moving("finished", Subject::Done, Trip::Finish, Count::InTime),
    ],
    sweep: &[],
    totals: &[
        ("Arrived", Level(Count::Offered)),
        ("Finished", Level(Count::InTime)),
        ("Calls", Level(Count::Calls)),
        ("Calls that timed out", Level(Count::FailedCalls)),
        ("Calls for each task", CallsPerTask),
    ],
    conclude,
};

/// Builds one side. Each policy in `POLICIES` adds to the one before it.
fn model(values: &[u64], side: usize) -> Model {
    let (policy, load, outage) = (values[side], values[2], values[3]);
    let (backs_off, jitter, guarded) = (policy >= 1, policy >= 2, policy >= 3);
    let mut model = Model::new(32, WORK, load, 9_000);
    model.stream = Stream::at(load, WORK);
    let resumes_at = STALLS_AT + outage;
    model.service = Some(Service { stalls_at: STALLS_AT, resumes_at, timeout: TIMEOUT, guarded });
    model.settings.lease = TIMEOUT + 1;
    model.settings.breaker = Breaker { threshold: 5, cooldown: Some(300) };
    model.settings.policy = Policy {
        deadline: Some(1_500),
        // Jitter draws below the backoff, so it takes twice the base to wait as long on average.
        backoff_base: backs_off.then_some(if jitter { 1_000 } else { 500 }),
        jitter: Some(jitter),
        max_calls: guarded.then_some(2),
        idempotent: Some(true),
        ..Policy::default()
    };
    model
}

fn conclude(left: &Record, right: &Record, [first, second]: Labels) -> String {
    let offered = left.lately(Count::Offered, 1);
    let (one, other) = (left.lately(Count::InTime, 1), right.lately(Count::InTime, 1));
    let verdict = match (2 * one < offered, 2 * other < offered) {
        (true, true) => "Both sides are still down long after the outage",
        (false, false) => "Both sides have recovered from the outage",
        _ => "One side has recovered, but the other is still down long after the outage",
    };
    format!(
        "{verdict}. In the last quarter of the run, {offered} tasks arrived. “{first}” finished \
        {one} tasks, while “{second}” finished {other}."
    )
}
