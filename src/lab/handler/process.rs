//! One process of the handler, and the memory of what each process has asked for.
//!
//! Where time and chance are virtual, a process that gets the same inputs asks for the same things.
//! The host then runs only what no earlier run has shown.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::protocol::{Ask, Delivery, Input};

/// The remembered asks are dropped when there are this many, to bound the memory in use.
const MOST_REMEMBERED: usize = 50_000;

/// What a process asked for, by the hash of all of its inputs until then.
#[derive(Default)]
pub struct Memory {
    asks: HashMap<u64, Rc<[Rc<Ask>]>>,
    processes: u32,
    /// Whether nothing is remembered, because a real process need not repeat itself.
    pub is_off: bool,
}

#[derive(Default)]
pub struct Process {
    /// The host's number for the process, once the host has had to run it.
    pub number: Option<u32>,
    history: u64,
    /// The inputs that the host has not been given.
    undelivered: Vec<Input>,
}

impl Process {
    /// Adds an input, and returns the asks that follow it if they are known.
    pub fn feed(&mut self, input: Input, memory: &Memory) -> Option<Rc<[Rc<Ask>]>> {
        let mut hasher = DefaultHasher::new();
        (self.history, &input).hash(&mut hasher);
        self.history = hasher.finish();
        self.undelivered.push(input);
        memory.asks.get(&self.history).cloned()
    }

    /// Returns what the host must run to find the asks that follow the last input.
    pub fn delivery(&mut self, memory: &mut Memory) -> Delivery {
        let process = *self.number.get_or_insert_with(|| {
            memory.processes += 1;
            memory.processes
        });
        Delivery { process, inputs: std::mem::take(&mut self.undelivered) }
    }

    pub fn remember(&self, asks: Vec<Ask>, memory: &mut Memory) -> Rc<[Rc<Ask>]> {
        if memory.asks.len() == MOST_REMEMBERED {
            memory.asks.clear();
        }
        let asks: Rc<[_]> = asks.into_iter().map(Rc::new).collect();
        if !memory.is_off {
            memory.asks.insert(self.history, asks.clone());
        }
        asks
    }
}
