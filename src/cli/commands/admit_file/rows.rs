//! Collects a file's rows, gives each an id, and finds those that repeat another.

use std::collections::HashMap;
use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::outcome::{Duplicate, Sample};
use super::{MAX_BYTES, MAX_ROWS, bad_line};
use crate::Result;
use crate::cli::terminal::units::size;
use crate::queue::input;

pub struct Row {
    pub line: usize,
    pub id: Rc<str>,
    pub payload: Box<str>,
}

pub struct Rows<'a> {
    tenant: &'a str,
    /// The first row with each id, in the order of the file.
    pub distinct: Vec<Row>,
    pub duplicates: Sample<Duplicate>,
    index_of_id: HashMap<Rc<str>, usize>,
    payload_bytes: u64,
}

impl<'a> Rows<'a> {
    pub fn new(tenant: &'a str) -> Self {
        let (distinct, duplicates, index_of_id) = Default::default();
        Self { tenant, distinct, duplicates, index_of_id, payload_bytes: 0 }
    }

    pub fn count(&self) -> usize {
        self.distinct.len() + self.duplicates.count
    }

    pub fn has(&self, id: &str) -> bool {
        self.index_of_id.contains_key(id)
    }

    pub fn add(&mut self, line: usize, id: Option<&str>, payload: &str) -> Result<()> {
        self.payload_bytes += payload.len() as u64;
        if self.count() == MAX_ROWS || self.payload_bytes > MAX_BYTES {
            let bytes = size(MAX_BYTES);
            let cause =
                format!("a file may have {MAX_ROWS} rows and {bytes} of payloads: split it");
            return Err(bad_line(line, cause));
        }
        if payload.is_empty() || id == Some("") {
            let part = if payload.is_empty() { "payload" } else { "id" };
            return Err(bad_line(
                line,
                format!("the {part} is empty: fill it in, or remove the row"),
            ));
        }
        let id: Rc<str> = id.map_or_else(|| content_id(self.tenant, payload).into(), Rc::from);
        input::name("the id", &id).map_err(|error| error.at_line(line))?;
        match self.index_of_id.get(&id).map(|&index| &self.distinct[index]) {
            Some(first) if *first.payload == *payload => {
                self.duplicates.add(Duplicate { line, repeats: first.line });
            }
            Some(first) => {
                let cause =
                    format!("the id `{id}` is also on line {}, with another payload", first.line);
                return Err(bad_line(line, cause));
            }
            None => {
                self.index_of_id.insert(Rc::clone(&id), self.distinct.len());
                self.distinct.push(Row { line, id, payload: payload.into() });
            }
        }
        Ok(())
    }
}

/// Queues hold these ids, so a change here would make every file new again. The tenant is a part,
/// because an id is unique in the whole queue.
fn content_id(tenant: &str, payload: &str) -> String {
    let digest =
        Sha256::new().chain_update(tenant).chain_update("\n").chain_update(payload).finalize();
    let start = digest.first_chunk().expect("the digest has 32 bytes");
    format!("row-{:016x}", u64::from_be_bytes(*start))
}
