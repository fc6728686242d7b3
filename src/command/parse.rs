//! From JSON to a [`Request`], with errors that name the field at fault.

use std::str::FromStr;

use serde::Deserialize;
use serde_json::{Map, Value};
use strum::VariantNames;

use super::bounded;
use super::bounded::TEXT_FIELDS;
use super::request::{Command, Request};
use crate::{Error, MAX_INTEGER, Result};

/// A command longer than this is first checked on a copy with shortened strings.
const LONG_COMMAND_BYTES: usize = 16 << 10;
/// The length of a shortened string, which is more than any error message quotes.
const ABRIDGED_CHARS: usize = 500;

impl FromStr for Request {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        let value = bounded::read(json)?;
        if json.len() > LONG_COMMAND_BYTES {
            // Serde's error would quote a misplaced string in full, up to six times its size.
            Self::from_json(abridged(&value))?;
        }
        Self::from_json(value)
    }
}

impl Request {
    /// Reads a request from a JSON object, which must have a known `op` and only that op's fields.
    pub fn from_json(json: Value) -> Result<Self> {
        let Value::Object(mut fields) = json else {
            return Err(Error::invalid(r#"a command is a JSON object, such as {"op": "claim"}"#));
        };
        check_op(&mut fields)?;
        check_values(&fields)?;
        let tick = match fields.remove("tick") {
            None | Some(Value::Null) => None,
            Some(tick) => Some(tick.as_u64().ok_or_else(|| not_an_integer("tick", &tick))?),
        };
        let json = Value::Object(fields);
        match Command::deserialize(&json) {
            Ok(command) => Ok(Self { command, tick }),
            Err(error) => Err(explain(&json, &error.to_string())),
        }
    }
}

/// Copies `value` with every string shortened. The copy has the same shape and type errors.
fn abridged(value: &Value) -> Value {
    match value {
        Value::String(text) => format!("{text:.ABRIDGED_CHARS$}").into(),
        Value::Object(fields) => Value::Object(
            fields.iter().map(|(key, value)| (key.clone(), abridged(value))).collect(),
        ),
        _ => value.clone(),
    }
}

fn check_op(fields: &mut Map<String, Value>) -> Result<()> {
    let problem = match fields.get_mut("op") {
        Some(Value::String(op)) => {
            op.make_ascii_lowercase();
            if Command::VARIANTS.contains(&op.as_str()) {
                return Ok(());
            }
            format!("unknown op `{op:.60}`")
        }
        Some(_) => "op must be text".into(),
        None => "missing field `op`".into(),
    };
    Err(Error::invalid(format!("{problem}, expected one of {}", Command::VARIANTS.join(", "))))
}

/// No command takes a fraction, a negative number or a list.
fn check_values(fields: &Map<String, Value>) -> Result<()> {
    fields.iter().try_for_each(|(field, value)| match value {
        Value::Number(number) if number.as_u64().is_none_or(|whole| whole > MAX_INTEGER) => {
            Err(not_an_integer(field, value))
        }
        Value::Array(_) | Value::Object(_) if TEXT_FIELDS.contains(&field.as_str()) => Err(
            Error::invalid(format!("{field} must be text: to send JSON, encode it as a string")),
        ),
        Value::Array(_) => Err(Error::invalid(format!("{field:.60} must not be a list"))),
        Value::Object(nested) => check_values(nested),
        _ => Ok(()),
    })
}

fn not_an_integer(field: &str, value: &Value) -> Error {
    let value = value.to_string();
    Error::invalid(format!(
        "{field:.60} must be a whole number from 0 to {MAX_INTEGER}, not {value:.60}"
    ))
}

/// Adds the field's name to a serde error, which for a tagged enum has none. The faulty field is
/// the one that gives the same error when it is parsed alone.
fn explain(json: &Value, complaint: &str) -> Error {
    let alone_fails = |path: &[&String], value: &Value| {
        let mut alone = Value::Object(Map::from_iter([("op".into(), json["op"].clone())]));
        *path.iter().fold(&mut alone, |parent, key| &mut parent[key]) = value.clone();
        Command::deserialize(&alone).is_err_and(|error| error.to_string() == complaint)
    };
    let mut path = Vec::new();
    let mut parent = json.as_object().filter(|_| !complaint.contains(" field `"));
    while let Some((key, value)) = parent
        .into_iter()
        .flatten()
        .find(|(key, value)| alone_fails(&[&path[..], &[*key]].concat(), value))
    {
        path.push(key);
        // Look inside only where an object belongs.
        parent = value.as_object().filter(|_| !alone_fails(&path, &Map::new().into()));
    }
    let place = path.last().map_or(json["op"].as_str().unwrap_or_default(), |key| key.as_str());
    let complaint = complaint
        .replace("expected u64", "expected a whole number")
        .replace("unknown variant", "unknown value");
    Error::invalid(format!("{place:.60}: {complaint:.400}"))
}
