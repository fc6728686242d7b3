//! Charts useful throughput against offered load, from a short run for each load and from theory.

use super::chart::{Chart, ChartKind, Series};
use super::model::{ENDLESS, Model, Stream, nearest};
use super::record::{Count, READINGS, Record};
use super::theory::refusal_probability;

const LONGEST_RUN: u64 = 12_000;
/// How many quarters of a run are measured. The first, in which the queue fills, is left out.
const QUARTERS: usize = 3;

pub fn at_load(model: &Model, load: u64) -> Model {
    let duration = (model.duration * 2 / 5).min(LONGEST_RUN);
    Model { stream: Stream::at(load, 1.0 / model.capacity(1)), duration, ..model.clone() }
}

/// Builds the chart. `records` has both sides for each of the `loads`.
pub fn chart(loads: &[u64], records: &[Record]) -> Chart {
    let side = |side: usize| {
        let (mut measured, mut expected) = (Vec::new(), Vec::new());
        for (point, &load) in loads.iter().enumerate() {
            let record = &records[2 * point + side];
            let ticks = record.interval() * (QUARTERS * READINGS / 4) as u64;
            let useful = record.lately(Count::InTime, QUARTERS) as f64;
            measured.push(Some(nearest(100.0 * useful / record.model.capacity(ticks))));
            expected.push(Some(throughput_in_theory(&record.model, load)));
        }
        vec![
            Series { name: "Finished in time", reference: false, values: measured },
            Series {
                name: "Finished at all, in M/M/c/K theory",
                reference: true,
                values: expected,
            },
        ]
    };
    Chart {
        title: "Useful throughput against offered load",
        unit: "% of capacity",
        scale: 1,
        kind: ChartKind::Lines,
        x_label: "Offered load, % of capacity",
        over_time: false,
        x: loads.to_vec(),
        sides: vec![side(0), side(1)],
    }
}

fn throughput_in_theory(model: &Model, load: u64) -> u64 {
    let offered = (load * model.workers) as f64 / 100.0;
    match model.settings.limits.global_slots {
        ENDLESS => load.min(100),
        slots => nearest(load as f64 * (1.0 - refusal_probability(offered, model.workers, slots))),
    }
}
