//! Reads the file in which a command reports its cost, how long to wait, and whether to stop.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value};

use crate::ledger::Cost;
use crate::worker::{Outcome, Report};
use crate::{ErrorClass, MAX_INTEGER};

const MAX_BYTES: u64 = 64 << 10;

/// A description of what a bad field should have held.
type Expected = Cow<'static, str>;

/// Adds the file's fields to `report`. Valid fields are used even if others are not valid.
pub fn read(path: &Path, mut report: Report, estimate: &Cost) -> Report {
    let mut faults = Vec::new();
    let fields = fields(path).unwrap_or_else(|error| {
        faults.push(error.to_string());
        Map::new()
    });
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let expected = match name.as_str() {
            "cost" => cost(value, estimate).map(|cost| report.cost = cost),
            "retry_after" => wait(value).map(|wait| report.retry_after = Some(wait)),
            "defer" => defer(value, &mut report.outcome),
            "stop" => stop(value).map(|reason| report.stop = reason),
            _ => Err("no field but cost, retry_after, defer and stop".into()),
        };
        faults.extend(expected.err().map(|expected| {
            format!("{name:.40} is {:.80}; expected {expected}", value.to_string())
        }));
    }
    report.fault = faults.first().map(|fault| format!("bad report: {fault}"));
    report
}

fn fields(path: &Path) -> io::Result<Map<String, Value>> {
    let mut text = String::new();
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Ok(found) if !found.is_file() || found.len() > MAX_BYTES => {
            return Err(io::Error::other("expected a plain file of at most 64 KiB"));
        }
        _ => drop(File::open(path)?.take(MAX_BYTES).read_to_string(&mut text)?),
    }
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Map::new()),
        json => serde_json::from_str(json)
            .map_err(|error| io::Error::other(format!("not a JSON object: {error}"))),
    }
}

fn cost(value: &Value, estimate: &Cost) -> Result<Cost, Expected> {
    let cost = match (amount(value), value.as_object()) {
        (Some(amount), _) if amount == 0 || estimate.len() == 1 => {
            Some(estimate.keys().map(|account| (account.clone(), amount)).collect())
        }
        (_, Some(amounts)) => {
            amounts.iter().map(|(account, value)| Some((account.clone(), amount(value)?))).collect()
        }
        _ => None,
    };
    cost.ok_or("whole amounts by account, such as {\"usd\": 120}".into())
}

/// Reads a whole number, even if it is written `1200.0`.
fn amount(value: &Value) -> Option<u64> {
    let is_whole =
        |number: &f64| number.fract() == 0.0 && (0.0..=MAX_INTEGER as f64).contains(number);
    value.as_f64().filter(is_whole).map(|number| number as u64)
}

/// Reads the text of a `Retry-After` header, or a duration with its unit. A JSON number other than
/// 0 is refused, since it could mean seconds or milliseconds.
fn wait(value: &Value) -> Result<Duration, Expected> {
    let wait = match (value.as_f64(), value.as_str().map(str::trim)) {
        (Some(0.0), _) => Some(Duration::ZERO),
        (Some(0.0..), _) => return Err(format!("a unit: \"{value}s\" or \"{value}ms\"").into()),
        (_, Some(text)) => header(text).or_else(|| with_unit(&text.to_lowercase())),
        _ => None,
    };
    // The queue counts whole milliseconds, and the wait must not be shorter than was asked.
    let millis = wait.and_then(|wait| wait.as_nanos().div_ceil(1_000_000).try_into().ok());
    millis
        .map(Duration::from_millis)
        .ok_or("text such as \"30s\", or a Retry-After header as it came".into())
}

/// Parses a decimal number with a unit, or a sum such as `1m30s`.
fn with_unit(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    match number.trim().parse::<f64>() {
        Ok(number) => {
            let unit = humantime::parse_duration(&format!("1{unit}")).ok()?;
            Duration::try_from_secs_f64(number * unit.as_secs_f64()).ok()
        }
        Err(_) => humantime::parse_duration(text).ok(),
    }
}

fn header(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(text).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

fn defer(value: &Value, outcome: &mut Outcome) -> Result<(), Expected> {
    match (value.as_bool().ok_or("true or false")?, &outcome) {
        (true, Outcome::Failed(ErrorClass::Transient, _)) => *outcome = Outcome::Deferred,
        (true, Outcome::Done(_)) => return Err("it only with exit 75".into()),
        _ => {}
    }
    Ok(())
}

fn stop(value: &Value) -> Result<Option<String>, Expected> {
    match value {
        Value::String(reason) => Ok(Some(reason.clone())),
        Value::Bool(stop) => Ok(stop.then(|| "it gave no reason".into())),
        _ => Err("the reason, as text".into()),
    }
}
