//! The overload lab: theory, every stated conclusion over several seeds, the agreement of charts,
//! totals and film at many settings, and its limits.

use spillgate::lab::load::{
    EXPERIMENTS, Experiment, Film, LoadReport, Pile, Snapshot, Steady, Subject, Trial, decimal,
    refusal_probability,
};
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const SEEDS: [u64; 4] = [1, 2, 3, 4];
const SWEEP: &str = "Useful work at each load";

fn trial(name: &str, changes: &[(&str, u64)], seed: u64) -> Trial {
    let experiment = Experiment::named(name).unwrap();
    let mut values = experiment.defaults();
    for &(name, value) in changes {
        values[experiment.controls.iter().position(|c| c.name == name).unwrap()] = value;
    }
    Trial::new(experiment, &values, seed).unwrap()
}

/// The reports for all seeds, each of whose conclusions must start as given.
fn concluding(start: &str, name: &str, changes: &[(&str, u64)]) -> [LoadReport; 4] {
    SEEDS.map(|seed| {
        let report = trial(name, changes, seed).finish().unwrap();
        assert!(report.conclusion.starts_with(start), "seed {seed}: {}", report.conclusion);
        report
    })
}

fn total(report: &LoadReport, label: &str) -> [u64; 2] {
    let total = report.totals.iter().find(|total| total.label.starts_with(label)).unwrap();
    [0, 1].map(|side| total.values[side].unwrap())
}

fn series(report: &LoadReport, title: &str, side: usize, name: &str) -> Vec<u64> {
    let chart = report.charts.iter().find(|chart| chart.title == title).unwrap();
    let series = chart.sides[side].iter().find(|series| series.name.starts_with(name)).unwrap();
    series.values.iter().map(|value| value.unwrap()).collect()
}

fn right_answer(name: &str) -> &'static str {
    let right: Vec<_> =
        Experiment::named(name).unwrap().choices.iter().filter(|c| c.right).collect();
    assert_eq!(right.len(), 1);
    right[0].text
}

/// The textbook's closed form: the chance of each number of tasks in the system.
fn occupancy(offered: f64, workers: u64, slots: u64) -> Vec<f64> {
    let weight = |n| (1..=n).map(|k: u64| offered / k.min(workers) as f64).product::<f64>();
    let sum: f64 = (0..=slots).map(weight).sum();
    (0..=slots).map(|n| weight(n) / sum).collect()
}

#[test]
fn refusals_and_latency_match_the_mmck_queue() {
    // The tolerances are about four standard deviations of a run of 8,000 tasks.
    for (seed, (arrival_rate, service_mean, workers, slots)) in
        (1..).zip([(0.9, 1.0, 1, 3), (0.05, 100.0, 4, 8), (12.0, 0.25, 3, 3)])
    {
        let steady = Steady { arrival_rate, service_mean, workers, slots, tasks: 8_000, seed };
        let run = steady.run(|_| ()).unwrap();
        assert_eq!((run.offered, run.completed), (8_000, run.accepted));
        let chances = occupancy(arrival_rate * service_mean, workers, slots);
        let full = chances[slots as usize];
        let drawn = refusal_probability(arrival_rate * service_mean, workers, slots);
        assert!((drawn - full).abs() < 1e-12);
        assert!((run.refused as f64 / 8_000.0 - full).abs() < 0.035, "{run:?}, not {full}");
        let inside: f64 = chances.iter().enumerate().map(|(n, chance)| n as f64 * chance).sum();
        let by_little = inside / (arrival_rate * (1.0 - full));
        assert!((run.mean_latency / by_little - 1.0).abs() < 0.08, "{run:?}, not {by_little}");
    }
}

#[test]
fn past_capacity_only_the_bounded_queue_stays_useful() {
    assert_eq!(right_answer("bounded"), "The bounded queue, by far");
    for report in concluding("Backpressure got more", "bounded", &[]) {
        let ([without, with], offered) = (total(&report, "Finished in"), total(&report, "Arrived"));
        assert!(with > 3 * without && offered[0] == offered[1]);
    }
}

#[test]
fn the_sweep_follows_theory_and_shows_the_collapse() {
    let report = trial("bounded", &[], 1).with_sweep().finish().unwrap();
    let sweep = |side, name| series(&report, SWEEP, side, name);
    assert_eq!(report.charts[3].x, [40, 80, 120, 150, 160, 200]);
    assert!(4 * sweep(0, "Finished in time")[5] < sweep(0, "Finished at all")[5]);
    for (measured, theory) in sweep(1, "Finished in time").iter().zip(sweep(1, "Finished at all")) {
        assert!(measured.abs_diff(theory) <= theory / 6, "{measured}, not {theory}");
    }
}

#[test]
fn each_point_of_the_sweep_is_the_total_of_a_run_at_that_load() {
    let bounded = Experiment::named("bounded").unwrap();
    for values in [[200, 16, 2_000, 6_000], [120, 16, 300, 3_000], [20, 4, 100, 3_000]] {
        let report = Trial::new(bounded, &values, 1).unwrap().with_sweep().finish().unwrap();
        let chart = report.charts.last().unwrap();
        assert!(chart.chosen == Some(values[0]) && chart.x.contains(&values[0]));
        assert!(chart.x.is_sorted_by(|one, next| one < next));
        for (point, &load) in chart.x.iter().enumerate() {
            let values = [load, values[1], values[2], values[3]];
            let alone = Trial::new(bounded, &values, 1).unwrap().finish().unwrap();
            let drawn = [0, 1].map(|side| series(&report, SWEEP, side, "Finished in time")[point]);
            assert_eq!(drawn, total(&alone, "Finished in time"), "{values:?}");
        }
    }
}

#[test]
fn below_capacity_a_bound_gains_nothing() {
    let short = ("duration", 3_000);
    for report in concluding("The bounded queue refused nothing", "bounded", &[("load", 30), short])
    {
        assert!(report.totals.iter().all(|total| total.values[0] == total.values[1]));
    }
    concluding("Backpressure did not help here", "bounded", &[("load", 60), ("slots", 4), short]);
}

#[test]
fn immediate_retries_keep_a_healthy_service_down() {
    assert_eq!(right_answer("storm"), "It stays down, though the service is healthy");
    for report in concluding("One side has recovered", "storm", &[]) {
        let finished = |side| series(&report, "Tasks that arrive and finish", side, "Finished");
        assert!(finished(0)[..10].iter().sum::<u64>() > 40, "it worked before the outage");
        assert_eq!(finished(0)[30..], [0; 30]);
        assert!(report.markers[0].to < report.charts[0].x[15]);
        let [immediate, guarded] = total(&report, "Calls for each");
        assert!(immediate > 300 && guarded < 120);
    }
}

#[test]
fn backoff_survives_a_light_load_but_not_a_heavy_one() {
    let with = |load| [("left", 1), ("right", 2), ("load", load)];
    concluding("Both sides have recovered", "storm", &with(20));
    concluding("Both sides are still down", "storm", &with(70));
}

#[test]
fn a_limit_lets_the_shop_in_and_fair_claiming_ends_its_wait() {
    assert_eq!(right_answer("neighbour"), "Its tasks wait longer, and some are refused");
    let limited = concluding("With “Tenant limit”", "neighbour", &[("left", 1)]);
    for (report, limited) in concluding("With “No tenant", "neighbour", &[]).iter().zip(limited) {
        let ([refused, fairly], [open, fair]) =
            (total(report, "Shop: refused, queue"), total(report, "Shop: ticks"));
        assert!(refused > 20 && fairly == 0);
        assert_eq!(total(&limited, "Shop: refused, queue"), [0, 0]);
        let between = total(&limited, "Shop: ticks")[0];
        assert!(open > between && between > 2 * fair, "{open} {between} {fair}");
        assert!(report.conclusion.ends_with(&format!("were 0 tasks and {fair} ticks.")));
    }
}

#[test]
fn quarantine_fills_a_queue_that_nobody_tends() {
    assert_eq!(right_answer("quarantine"), "In the end they are all refused");
    for report in concluding("With no operator, quarantine filled", "quarantine", &[]) {
        let last = |title, name| series(&report, title, 0, name)[55..].to_vec();
        assert_eq!(last("Refusals", "Queue full"), last("Tasks that arrive and finish", "Arrived"));
        assert!(total(&report, "Refused")[1] < 10);
    }
    concluding("With no operator, quarantine did not fill", "quarantine", &[("poison", 1)]);
}

#[test]
fn only_honest_reservations_hold_a_budget() {
    assert_eq!(right_answer("bill"), "It is passed by many calls");
    for report in concluding("Only reservations protected", "bill", &[]) {
        let [checked, reserved] = total(&report, "Spent");
        assert!(checked > 4_000 + 5 * 100 && reserved <= 4_000);
    }
    concluding("Calls cost more than they reserved", "bill", &[("estimate", 10)]);
    concluding("Neither agent went over", "bill", &[("branches", 1)]);
}

/// This test runs natively and in the browser.
#[test]
fn every_target_gives_the_same_numbers_in_slices_of_any_size() {
    let mut storm = trial("storm", &[], 1);
    let mut done = 0;
    let report = loop {
        let progress = storm.advance(97).unwrap();
        assert!((done..=progress.total).contains(&progress.done));
        done = progress.done;
        if let Some(report) = progress.result {
            break report;
        }
    };
    assert_eq!((total(&report, "Finished"), total(&report, "Calls")), ([73, 361], [1_582, 370]));
    assert_eq!(total(&trial("bill", &[], 1).finish().unwrap(), "Spent"), [5_965, 3_952]);
    assert_eq!(total(&trial("neighbour", &[], 1).finish().unwrap(), "Shop: ticks"), [1_163, 145]);
}

/// One finished trial, with everything that it shows.
struct Shown {
    report: LoadReport,
    film: Film,
}

impl Shown {
    fn of(mut trial: Trial) -> Self {
        Self { report: trial.finish().unwrap(), film: trial.film().unwrap() }
    }

    /// Reads a series as one number for each side: its sum, or else its last value.
    fn charted(&self, title: &str, name: &str) -> [u64; 2] {
        let chart = self.report.charts.iter().find(|chart| chart.title == title).unwrap();
        [0, 1].map(|side| {
            let values = series(&self.report, title, side, name);
            if chart.unit.ends_with("per interval") { values.iter().sum() } else { values[59] }
        })
    }

    fn tally(&self, snapshot: &Snapshot, label: &str) -> u64 {
        snapshot.counts[self.film.tracks.iter().position(|track| track.label == label).unwrap()]
    }

    /// Checks that a total equals a chart's series and the film's last tally, and returns it.
    fn agreed(&self, label: &str, [title, name]: [&str; 2], tally: Option<&str>) -> [u64; 2] {
        let total = total(&self.report, label);
        assert_eq!(total, self.charted(title, name), "{label}");
        if let Some(tally) = tally {
            let last = |side: usize| self.film.sides[side].snapshots.last().unwrap();
            assert_eq!(total, [0, 1].map(|side| self.tally(last(side), tally)), "{label}");
        }
        total
    }

    fn concludes(&self, words: &str) -> bool {
        self.report.conclusion.contains(words)
    }

    /// Checks that each snapshot draws what it counts, and what the chart of the backlog shows.
    fn check_piles(&self) {
        let size = |pile: &Pile| pile.0.iter().map(|batch| batch.1).sum::<u64>();
        let backlog = self.report.charts.iter().find(|chart| chart.title == "Backlog");
        for (index, side) in self.film.sides.iter().enumerate() {
            assert_eq!(side.snapshots.len() as u64 - 1, self.report.duration / self.film.interval);
            assert_eq!(side.snapshots.len(), 601);
            for (at, Snapshot { queue, workers, calls, counts, .. }) in
                side.snapshots.iter().enumerate()
            {
                assert!(side.slots.is_none_or(|slots| slots == size(queue)));
                let busy = size(workers) - workers.count(Subject::Free);
                if self.film.service {
                    // Each busy worker waits for one call, even if its task has expired meanwhile.
                    assert_eq!(calls.count(Subject::Task), busy);
                } else {
                    assert_eq!(queue.count(Subject::Running), busy);
                }
                assert!(queue.0.len() <= 125, "a snapshot has a bounded size");
                // Every dot in the queue is explained by a tally, so the tallies add up to them all.
                let levels = self.film.tracks.iter().zip(counts).filter(|(track, _)| {
                    track.trip.is_none()
                        && ![Subject::Spent, Subject::Reserved].contains(&track.subject)
                });
                let held = size(queue) - queue.count(Subject::Free);
                let counted: u64 = levels.map(|(_, count)| count).sum();
                assert_eq!(counted, held + calls.count(Subject::Wasted));
                if let Some(chart) = backlog.filter(|_| at > 0 && at % 10 == 0) {
                    let stacked = chart.sides[index].iter().filter(|series| !series.reference);
                    assert_eq!(
                        held,
                        stacked.map(|series| series.values[at / 10 - 1].unwrap()).sum::<u64>()
                    );
                }
            }
        }
    }
}

/// Runs an experiment at each corner of its controls and at random settings, and checks each run.
fn at_many_settings(name: &str, check: impl Fn(&Shown)) {
    let experiment = Experiment::named(name).unwrap();
    let corners = 1 << experiment.controls.len();
    let mut random = oorandom::Rand64::new(1);
    for case in 0..corners + 8 {
        let mut values = Vec::new();
        for (place, control) in experiment.controls.iter().enumerate() {
            // A longer run only costs more time.
            let max = if control.name == "duration" { 9_000 } else { control.max };
            let steps = (max - control.min) / control.step;
            let step = if case < corners {
                steps * (case >> place & 1)
            } else {
                random.rand_range(0..steps + 1)
            };
            values.push(control.min + step * control.step);
        }
        println!("{name} at {values:?} with seed {case}");
        let shown = Shown::of(Trial::new(experiment, &values, case).unwrap());
        shown.check_piles();
        check(&shown);
    }
}

#[test]
fn bounded_agrees_with_itself_at_many_settings() {
    at_many_settings("bounded", |shown| {
        let outcome =
            |label, tally| shown.agreed(label, ["What happened to the tasks", label], Some(tally));
        let [without, with] = outcome("Finished in time", "finished in time");
        let (late, refused) =
            (outcome("Finished too late", "finished too late"), outcome("Refused", "refused"));
        let unfinished = shown.agreed("Unfinished", ["Backlog", "Unfinished"], None);
        let accounted = [0, 1]
            .map(|side| [without, with][side] + late[side] + refused[side] + unfinished[side]);
        assert_eq!(accounted, total(&shown.report, "Arrived"));
        assert_eq!(shown.concludes("got more useful work done"), with > without);
        assert_eq!(shown.concludes("changed nothing"), refused[1] == 0);
        assert!(
            shown.concludes(&format!("refused {} tasks and finished {with} in time", refused[1]))
        );
        assert!(shown.concludes(&format!("finished {without} in time, and {} after", late[0])));
    });
}

#[test]
fn the_storm_agrees_with_itself_at_many_settings() {
    at_many_settings("storm", |shown| {
        shown.agreed("Finished", ["Tasks that arrive and finish", "Finished"], Some("finished"));
        shown.agreed("Arrived", ["Tasks that arrive and finish", "Arrived"], None);
        shown.agreed("Calls", ["Calls to the service", "Sent"], None);
        let lately = |side, name| {
            series(&shown.report, "Tasks that arrive and finish", side, name)[45..]
                .iter()
                .sum::<u64>()
        };
        let (offered, finished) =
            (lately(0, "Arrived"), [0, 1].map(|side| lately(side, "Finished")));
        let down = finished.iter().filter(|&&finished| 2 * finished < offered).count();
        assert!(shown.concludes(
            ["Both sides have recovered", "One side has recovered", "Both sides are still down"]
                [down]
        ));
        assert!(shown.concludes(&format!("{offered} tasks arrived")));
        assert!(shown.concludes(&format!("finished {} tasks, while", finished[0])));
        assert!(shown.concludes(&format!("finished {}.", finished[1])));
    });
}

#[test]
fn the_neighbour_agrees_with_itself_at_many_settings() {
    at_many_settings("neighbour", |shown| {
        shown.agreed("Bulk sender: refused", ["Refusals", "Bulk sender"], Some("bulk: refused"));
        let queue = shown.agreed("Shop: refused, queue", ["Refusals", "Shop: queue"], None);
        let tenant = shown.agreed("Shop: refused, tenant", ["Refusals", "Shop: tenant"], None);
        let (refused, latency) =
            ([0, 1].map(|side| queue[side] + tenant[side]), total(&shown.report, "Shop: ticks"));
        for (side, refused) in shown.film.sides.iter().zip(refused) {
            assert_eq!(shown.tally(&side.snapshots[600], "shop: refused"), refused);
        }
        assert!(shown.concludes(&format!("had {} tasks refused", refused[0])));
        assert!(shown.concludes(&format!("at most {} ticks", latency[0])));
        assert!(shown.concludes(&format!("were {} tasks and {} ticks.", refused[1], latency[1])));
    });
}

#[test]
fn quarantine_agrees_with_itself_at_many_settings() {
    at_many_settings("quarantine", |shown| {
        shown.agreed("Finished", ["Tasks that arrive and finish", "Finished"], Some("finished"));
        let [alone, tended] = shown.agreed("Refused", ["Refusals", "Queue full"], Some("refused"));
        let [held, _] =
            shown.agreed("In quarantine", ["Backlog", "Quarantined"], Some("in quarantine"));
        let [slots, _] = shown.charted("Backlog", "Slots");
        assert_eq!(shown.concludes("quarantine filled"), held == slots);
        assert!(shown.concludes(&format!("{held} of {slots} slots")));
        assert!(shown.concludes(&format!("refused {alone} tasks, compared with {tended} ")));
    });
}

#[test]
fn the_bill_agrees_with_itself_at_many_settings() {
    at_many_settings("bill", |shown| {
        shown.agreed("Calls refused", ["Refusals", "Not enough"], Some("calls refused"));
        let [checked, reserved] = shown.agreed("Spent", ["Money", "Spent"], Some("spent"));
        let [budget, _] = shown.agreed("Budget", ["Money", "Budget"], None);
        assert_eq!(shown.film.budget, Some(budget));
        assert_eq!(shown.concludes("even reservations did not protect"), reserved > budget);
        assert_eq!(shown.concludes("Neither agent"), checked.max(reserved) <= budget);
        assert!(shown.concludes(&format!("that checked spent ${},", decimal(checked, 100))));
        assert!(shown.concludes(&format!("that reserved spent ${}.", decimal(reserved, 100))));
    });
}

#[test]
fn the_film_of_the_storm_shows_the_abandoned_calls_and_the_open_breaker() {
    let Shown { report, film } = Shown::of(trial("storm", &[], 1));
    let [immediate, guarded] = [0, 1].map(|side| &film.sides[side].snapshots);
    let at = |tick: u64| (tick / film.interval) as usize;
    let (stalls, resumes) = (at(report.markers[0].from), at(report.markers[0].to));
    assert!(immediate[..stalls].iter().all(|before| before.calls.count(Subject::Wasted) == 0));
    assert!(matches!(
        immediate[600].calls.0[..],
        [(Subject::Wasted, 300..), (Subject::Task, ..=32)]
    ));
    assert!(immediate.iter().chain(&guarded[..stalls]).all(|snapshot| !snapshot.breaker_open));
    assert!(guarded[resumes].breaker_open && guarded[resumes].queue.count(Subject::Backoff) > 10);
    assert!(!guarded[600].breaker_open && guarded[600].calls.count(Subject::Wasted) == 0);
}

#[test]
fn each_tenant_is_one_subject_in_every_chart_and_in_the_film() {
    let Shown { report, film } = Shown::of(trial("neighbour", &[], 1));
    let series = report.charts.iter().flat_map(|chart| chart.sides.iter().flatten());
    let charted = series.filter(|series| !series.reference).map(|each| (each.name, each.subject));
    let tracks = film.tracks.iter().filter(|track| track.label.contains(':'));
    for (name, subject) in charted.chain(tracks.map(|track| (track.label, track.subject))) {
        let bulk = name.to_lowercase().starts_with("bulk");
        assert_eq!(subject, if bulk { Subject::Flood } else { Subject::Task }, "{name}");
    }
}

#[test]
fn settings_past_the_limits_are_refused() {
    for experiment in &EXPERIMENTS {
        assert!(experiment.controls.len() <= 4 && Trial::new(experiment, &[], 1).is_err());
        for (place, control) in experiment.controls.iter().enumerate() {
            let mut values = experiment.defaults();
            values[place] = control.max;
            assert!(Trial::new(experiment, &values, 1).is_ok());
            values[place] += 1;
            let error = Trial::new(experiment, &values, 1).err().unwrap();
            assert!(error.message.starts_with(control.name));
        }
    }
}
