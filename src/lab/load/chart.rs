//! Charts as plain data, so that the page can draw one without knowing what it means.

use serde::Serialize;

use super::record::{Count, Measure, READINGS, Record};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Chart {
    pub title: &'static str,
    pub unit: &'static str,
    /// The divisor, 1 or 100, that converts a value to `unit`.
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
    /// Whether this is a line to compare with, such as theory or a limit. It is never stacked.
    pub reference: bool,
    pub values: Vec<Option<u64>>,
}

/// The definition of a chart over time: which measures it shows.
pub(super) struct Plot {
    pub title: &'static str,
    pub unit: &'static str,
    pub kind: ChartKind,
    pub series: &'static [(&'static str, Measure)],
}

impl Measure {
    pub(super) fn scale(self) -> u64 {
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
    pub fn chart(&self, records: &[Record]) -> Chart {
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

/// Formats `value / scale`, where `scale` is 1 or 100.
pub fn decimal(value: u64, scale: u64) -> String {
    if scale == 1 { format!("{value}") } else { format!("{}.{:02}", value / 100, value % 100) }
}
