//! Runs the eleven frozen scenarios, and compares their results with the expected values.
//!
//! `frozen.json` holds the values that the Python teaching model reports. Never write it from a
//! run: a difference means a bug.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::content::Lesson;
use super::host::Host;
use super::play::Player;
use crate::Result;

/// The frozen `limits` and `scenarios`.
pub fn values() -> Value {
    serde_json::from_str(include_str!("frozen.json")).expect("frozen.json is valid")
}

pub fn names(results: &Value) -> impl Iterator<Item = &str> {
    results["scenarios"]
        .as_object()
        .into_iter()
        .flat_map(|scenarios| scenarios.keys().map(String::as_str))
}

/// Runs the lesson of each scenario on a new host, and returns a document shaped like [`values`].
/// `seed` orders the races of a host that has no processes.
pub fn run<H: Host>(mut new_host: impl FnMut() -> Result<H>, seed: u64) -> Result<Value> {
    let mut results = json!({ "limits": null, "scenarios": {} });
    for name in names(&values()) {
        let mut script = Lesson::named(name)?.script()?;
        script.shuffle_races(seed);
        let run = Player::run(&script, new_host()?)?;
        results["limits"] = json!(run.settings.limits);
        results["scenarios"][name] = run.kept;
    }
    Ok(results)
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Comparison {
    /// Differences in the limits, which all scenarios share.
    pub limits: Vec<Difference>,
    pub scenarios: Vec<Checked>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Checked {
    pub name: String,
    /// How many single values were compared.
    pub values: usize,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Difference {
    /// The path to the value, such as `utf8_budget.usage[1]`.
    pub path: String,
    pub expected: String,
    pub found: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: expected {}, found {}", self.path, self.expected, self.found)
    }
}

impl Comparison {
    pub fn of(expected: &Value, found: &Value) -> Self {
        let extra = names(found).filter(|name| expected["scenarios"].get(name).is_none());
        let check = |name: &str| {
            Checked::of(name, expected["scenarios"].get(name), found["scenarios"].get(name))
        };
        Self {
            limits: Checked::of("limits", expected.get("limits"), found.get("limits")).differences,
            scenarios: names(expected).chain(extra).map(check).collect(),
        }
    }

    pub fn differences(&self) -> impl Iterator<Item = &Difference> {
        self.limits.iter().chain(self.scenarios.iter().flat_map(|checked| &checked.differences))
    }
}

impl Checked {
    fn of(name: &str, expected: Option<&Value>, found: Option<&Value>) -> Self {
        let mut checked = Self { name: name.into(), values: 0, differences: Vec::new() };
        checked.compare(name, expected, found);
        checked
    }

    fn compare(&mut self, path: &str, expected: Option<&Value>, found: Option<&Value>) {
        match (expected, found) {
            (Some(Value::Object(left)), Some(Value::Object(right))) => {
                for key in left.keys().chain(right.keys().filter(|key| !left.contains_key(*key))) {
                    self.compare(&format!("{path}.{key}"), left.get(key), right.get(key));
                }
            }
            (Some(Value::Array(left)), Some(Value::Array(right))) => {
                for index in 0..left.len().max(right.len()) {
                    self.compare(&format!("{path}[{index}]"), left.get(index), right.get(index));
                }
            }
            _ => {
                self.values += 1;
                if expected != found {
                    let show =
                        |value: Option<&Value>| value.map_or("nothing".into(), Value::to_string);
                    self.differences.push(Difference {
                        path: path.into(),
                        expected: show(expected),
                        found: show(found),
                    });
                }
            }
        }
    }
}
