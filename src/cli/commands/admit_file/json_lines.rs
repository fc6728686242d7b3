//! Reads JSON Lines. Numbers and nested values are passed on as written, so no digit is lost.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use super::rows::Rows;
use super::text::filled_lines;
use super::{FileFlags, bad_line};
use crate::Result;

/// The fields are sorted and text is decoded, so that a payload does not depend on which program
/// wrote the file.
type Object<'a> = BTreeMap<String, Field<'a>>;

#[derive(Serialize)]
#[serde(untagged)]
enum Field<'a> {
    Text(String),
    Other(&'a RawValue),
}

pub fn read(text: &str, flags: &FileFlags, rows: &mut Rows<'_>) -> Result<()> {
    for (line, json) in filled_lines(text) {
        let object = parse(json).map_err(|error| {
            // The parser sees one line at a time, so its own line number would mislead.
            let error = error.to_string();
            let cause = error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause);
            bad_line(line, format!("it must be one whole JSON object: {cause}"))
        })?;
        let field = |name: &str| match object.get(name) {
            Some(Field::Text(text)) => Ok(text.as_str()),
            Some(Field::Other(value)) if value.get() != "null" => Ok(value.get()),
            _ => Err(bad_line(line, format!("the field `{name}` is missing or null"))),
        };
        let id = flags.id_column.as_deref().map(field).transpose()?;
        match &flags.payload_column {
            Some(name) => rows.add(line, id, field(name)?)?,
            None => rows.add(line, id, &serde_json::to_string(&object).expect("it was JSON"))?,
        }
    }
    Ok(())
}

fn parse(json: &str) -> serde_json::Result<Object<'_>> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
    let decoded = fields.into_iter().map(|(name, value)| match value.get() {
        quoted if quoted.starts_with('"') => Ok((name, Field::Text(serde_json::from_str(quoted)?))),
        _ => Ok((name, Field::Other(value))),
    });
    decoded.collect()
}
