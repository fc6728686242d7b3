//! `keep` lines: how a script builds its result from what it observes.

use serde_json::Value;

use crate::lab::play::OutputLimit;
use crate::{Error, Result};

/// The most levels in a path. No result needs more, and the limit keeps printing safe.
const MAX_DEPTH: usize = 8;

/// One item of a `keep` line: `held=usage` stores the fact `usage` at the path `held`. In a path,
/// `.` enters an object, a number indexes a list, and a final `[]` appends to a list.
#[derive(Clone, Debug)]
pub struct Keep {
    path: String,
    fact: String,
}

impl Keep {
    /// Parses an item. A lone word is the path, and its last part is the fact, as in `0.point`.
    pub fn new(path: Option<&str>, word: &str) -> Result<Self> {
        let word = word.to_ascii_lowercase();
        let keep = match path {
            Some(path) => Self { path: path.into(), fact: word },
            None => Self { fact: word.rsplit('.').next().unwrap_or_default().into(), path: word },
        };
        if keep.path.split('.').count() > MAX_DEPTH {
            return Err(Error::invalid(format!("a path can be {MAX_DEPTH} levels deep")));
        }
        Ok(keep)
    }

    pub(crate) fn apply(
        &self,
        facts: &Value,
        result: &mut Value,
        limit: &mut OutputLimit,
    ) -> Result<()> {
        let fact = facts
            .get(&self.fact)
            .ok_or_else(|| Error::invalid(format!("there is no `{}` to keep here", self.fact)))?;
        limit.spend(fact)?;
        let misfit =
            || Error::invalid(format!("`{}` does not fit what was kept before", self.path));
        let (path, appends) =
            self.path.strip_suffix("[]").map_or((&*self.path, false), |path| (path, true));
        let mut place = path.split('.').try_fold(result, enter).ok_or_else(misfit)?;
        if appends {
            let end = place.as_array().map_or(0, Vec::len);
            place = enter(place, &end.to_string()).ok_or_else(misfit)?;
        }
        *place = fact.clone();
        Ok(())
    }
}

/// Returns the child at `key`, and creates it if it is new. A list can grow by only one item.
fn enter<'a>(parent: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    let index = key.parse::<usize>().ok();
    if parent.is_null() {
        *parent = if index.is_some() {
            Value::Array(Vec::new())
        } else {
            Value::Object(Default::default())
        };
    }
    match (parent, index) {
        (Value::Array(list), Some(index)) => {
            if index == list.len() {
                list.push(Value::Null);
            }
            list.get_mut(index)
        }
        (Value::Object(fields), None) => Some(fields.entry(key).or_insert(Value::Null)),
        _ => None,
    }
}
