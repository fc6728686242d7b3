//! `keep` lines: how a script builds its result from what it observes.

use serde_json::Value;

use crate::lab::play::OutputLimit;
use crate::{Error, Result};

/// Deeper than any result, and shallow enough to print.
const MAX_DEPTH: usize = 8;

/// `held=usage` keeps the fact `usage` under `held`. In a path, `.` goes into an object, a number
/// picks a place in a list, and a closing `[]` appends to one.
#[derive(Clone, Debug)]
pub struct Keep {
    path: String,
    fact: String,
}

impl Keep {
    /// Without a path, `0.point` keeps the fact that it ends in.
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
        allowance: &mut OutputLimit,
    ) -> Result<()> {
        let fact = facts
            .get(&self.fact)
            .ok_or_else(|| Error::invalid(format!("there is no `{}` to keep here", self.fact)))?;
        allowance.spend(fact)?;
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

/// Creates the place if it is new. A list only grows by one at a time.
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
