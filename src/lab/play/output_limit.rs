//! Limits on a run's output. A short script could otherwise ask for thousands of long replies.

use serde_json::Value;

use crate::{Error, Result};

/// A limit on the bytes of JSON that a run collects, and the number collected so far.
pub struct OutputLimit {
    what: &'static str,
    limit: usize,
    used: usize,
}

impl OutputLimit {
    pub fn for_replies() -> Self {
        Self { what: "the replies to a script", limit: 8 << 20, used: 0 }
    }

    pub fn for_kept_facts() -> Self {
        Self { what: "the facts that a script keeps", limit: 1 << 20, used: 0 }
    }

    /// Counts the size of `value`, and fails if the total passes the limit.
    pub fn spend(&mut self, value: &Value) -> Result<()> {
        self.used += value.to_string().len();
        if self.used > self.limit {
            let (what, mebibytes) = (self.what, self.limit >> 20);
            return Err(Error::invalid(format!(
                "{what} can add up to {mebibytes} MiB of JSON, and here they pass that"
            )));
        }
        Ok(())
    }
}
