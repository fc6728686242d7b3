//! The result of a trial, as charts and a table that a view can draw without knowing their meaning.

use std::fmt::Write;

use serde::Serialize;

use super::record::{Count, Measure, READINGS, Record};
use super::{Experiment, sweep};

/// Whatever is given for each side is in the order of `sides`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct LoadReport {
    pub sides: [&'static str; 2],
    /// The last tick.
    pub duration: u64,
    pub charts: Vec<Chart>,
    /// For every chart over time.
    pub markers: Vec<Marker>,
    pub totals: Vec<Total>,
    pub conclusion: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Chart {
    pub title: &'static str,
    pub unit: &'static str,
    /// Divide a value by this, 1 or 100, to get it in `unit`.
    pub scale: u64,
    pub kind: ChartKind,
    pub x_label: &'static str,
    /// Whether `x` is ticks. Each point then covers the interval that ends there.
    pub over_time: bool,
    pub x: Vec<u64>,
    pub sides: Vec<Vec<Series>>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Lines,
    Stacked,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Series {
    pub name: &'static str,
    /// A line to compare with, such as theory or a limit. It is never stacked.
    pub reference: bool,
    pub values: Vec<Option<u64>>,
}

/// The ticks of a fault.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Marker {
    pub label: &'static str,
    pub from: u64,
    pub to: u64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Total {
    pub label: &'static str,
    pub scale: u64,
    pub values: Vec<Option<u64>>,
}

/// A chart over time, before it has values.
pub(super) struct Plot {
    pub title: &'static str,
    pub unit: &'static str,
    pub kind: ChartKind,
    pub series: &'static [(&'static str, Measure)],
}

impl Measure {
    fn scale(self) -> u64 {
        match self {
            Self::CallsPerTask | Self::Budget | Self::Level(Count::Spent | Count::Reserved) => 100,
            _ => 1,
        }
    }

    fn is_reference(self) -> bool {
        matches!(self, Self::Capacity | Self::Slots | Self::Budget | Self::Rise(Count::Offered))
    }
}

impl Plot {
    fn chart(&self, records: &[Record]) -> Chart {
        let mut sides = Vec::new();
        for record in records {
            let mut series = Vec::new();
            for &(name, measure) in self.series {
                let values = (0..READINGS).map(|at| record.measure(measure, at, at + 1)).collect();
                series.push(Series { name, reference: measure.is_reference(), values });
            }
            sides.push(series);
        }
        let Self { title, unit, kind, series } = *self;
        let x = (0..READINGS).map(|at| (at as u64 + 1) * records[0].interval()).collect();
        let scale = series[0].1.scale();
        Chart { title, unit, scale, kind, x_label: "Tick", over_time: true, x, sides }
    }
}

impl LoadReport {
    pub(super) fn new(experiment: &Experiment, values: &[u64], records: &[Record]) -> Self {
        let (records, swept) = records.split_at(2);
        let (mut charts, mut markers, mut totals) = (Vec::new(), Vec::new(), Vec::new());
        for plot in experiment.plots {
            charts.push(plot.chart(records));
        }
        if !swept.is_empty() {
            charts.push(sweep::chart(experiment.sweep, swept));
        }
        let model = &records[0].model;
        let outage = model.service.map(|service| ("Outage", service.stalls_at, service.resumes_at));
        if let Some((label, from, to)) = outage.or(model.flood.map(|f| ("Flood", f.from, f.until)))
        {
            markers.push(Marker { label, from, to });
        }
        for &(label, measure) in experiment.totals {
            let total = |side: usize| records[side].measure(measure, 0, READINGS);
            totals.push(Total { label, scale: measure.scale(), values: vec![total(0), total(1)] });
        }
        let sides = experiment.side_labels(values);
        let conclusion = (experiment.conclude)(&records[0], &records[1], sides);
        Self { sides, duration: model.duration, charts, markers, totals, conclusion }
    }

    /// One row for each point. The labels are our own, and none has a quotation mark.
    pub fn csv(&self) -> String {
        let mut csv = String::from("chart,unit,side,series,x_label,x,value\n");
        for Chart { title, unit, scale, x_label, x, sides, .. } in &self.charts {
            for (side, series) in self.sides.iter().zip(sides) {
                for Series { name, values, .. } in series {
                    for (x, value) in x.iter().zip(values) {
                        let value = value.map(|value| decimal(value, *scale)).unwrap_or_default();
                        let _ = writeln!(
                            csv,
                            r#""{title}","{unit}","{side}","{name}","{x_label}",{x},{value}"#
                        );
                    }
                }
            }
        }
        csv
    }
}

/// A value with its scale of 1 or 100 applied.
pub fn decimal(value: u64, scale: u64) -> String {
    if scale == 1 { format!("{value}") } else { format!("{}.{:02}", value / 100, value % 100) }
}
