//! Reading untrusted JSON in memory that is proportional to its length.
//!
//! A [`Value`] takes tens of bytes for each `0,` of its text. This reader checks the syntax of all
//! of the text, but builds only the parts that a command could use.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::{Error, Result};

/// The fields that hold a caller's own text. Callers often put a whole document there by mistake.
pub const TEXT_FIELDS: [&str; 5] = ["payload", "result", "value", "error", "output"];

/// Both limits are far above what any command needs, so a small mistake gets a more exact error.
const MAX_FIELDS: usize = 1_000;
const MAX_KEY_BYTES: usize = 10_000;

/// Parses `json`, but empties every list, and every object in one of the [`TEXT_FIELDS`]. No
/// command accepts those values, whatever they hold.
pub fn read(json: &str) -> Result<Value> {
    let mut input = serde_json::Deserializer::from_str(json);
    let reader = Reader { fields_read: &Cell::new(0), keeps_contents: true };
    let value = reader.deserialize(&mut input).and_then(|value| input.end().map(|()| value));
    value.map_err(|error| {
        let problem = if error.is_data() { "the command is too large" } else { "not valid JSON" };
        Error::invalid(format!("{problem}: {error}"))
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    fields_read: &'a Cell<usize>,
    keeps_contents: bool,
}

impl Reader<'_> {
    /// A reader that discards values. Unlike serde's `IgnoredAny`, it still limits nesting.
    fn skipping(self) -> Self {
        Self { keeps_contents: false, ..self }
    }

    fn count_field<E: de::Error>(self, key: &str) -> Result<(), E> {
        self.fields_read.set(self.fields_read.get() + 1);
        if self.fields_read.get() > MAX_FIELDS {
            return Err(E::custom(format!("it passes {MAX_FIELDS} fields")));
        }
        if key.len() > MAX_KEY_BYTES {
            return Err(E::custom(format!("a field's name passes {MAX_KEY_BYTES} bytes")));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        while list.next_element_seed(self.skipping())?.is_some() {}
        Ok(Value::Array(Vec::new()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = object.next_key::<String>()? {
            let reader = if TEXT_FIELDS.contains(&key.as_str()) { self.skipping() } else { self };
            let value = object.next_value_seed(reader)?;
            if self.keeps_contents {
                self.count_field(&key)?;
                fields.insert(key, value);
            }
        }
        Ok(fields.into())
    }
}
