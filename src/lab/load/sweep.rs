//! Charts the tasks that finish in time against the offered load, from runs and from theory.
//!
//! Each point is the total of a whole run. At the chosen load, that run is the trial's own.

use super::chart::{Chart, ChartKind, Series};
use super::film::Subject;
use super::model::{ENDLESS, Model, nearest};
use super::record::{Count, Record};
use super::theory::refusal_probability;

/// Builds the chart. `swept` has both sides for each of `loads`, and `own` both sides at `chosen`.
pub fn chart(loads: &[u64], swept: &[Record], chosen: u64, own: &[Record]) -> Chart {
    let own_point = loads.iter().filter(|&&load| load < chosen).count();
    let x = [&loads[..own_point], &[chosen], &loads[own_point..]].concat();
    let side = |side: usize| {
        let (mut measured, mut expected) = (Vec::new(), Vec::new());
        for (point, &load) in x.iter().enumerate() {
            let earlier = point - usize::from(point > own_point);
            let record = if point == own_point { &own[side] } else { &swept[2 * earlier + side] };
            measured.push(Some(record.total(Count::InTime)));
            expected.push(Some(finished_in_theory(&record.model, load)));
        }
        vec![
            Series::new("Finished in time", Subject::Done, measured),
            Series::new("Finished at all, by queueing theory", Subject::Reference, expected),
        ]
    };
    Chart {
        title: "Useful work at each load",
        unit: "tasks in a whole run",
        scale: 1,
        kind: ChartKind::Lines,
        x_label: "Load, % of what workers can do",
        over_time: false,
        chosen: Some(chosen),
        sides: vec![side(0), side(1)],
        x,
    }
}

fn finished_in_theory(model: &Model, load: u64) -> u64 {
    let load = load as f64 / 100.0;
    let share = match model.settings.limits.global_slots {
        ENDLESS => load.min(1.0),
        slots => {
            load * (1.0 - refusal_probability(load * model.workers as f64, model.workers, slots))
        }
    };
    nearest(share * model.capacity(model.duration))
}
