//! The experiment's work: a small sales report. Each step needs only what earlier steps saved.

use std::collections::BTreeMap;

use crate::{Error, Result};

pub const STEPS: [&str; 4] = ["collect", "draft", "verify", "publish"];

/// The task's payload: one word for each item sold.
pub const ORDERS: &str = "tea cake tea coffee tea cake";

/// Counts the orders for each item, and returns the counts as JSON.
pub fn collect(orders: &str) -> String {
    let mut sold = BTreeMap::<_, u64>::new();
    for item in orders.split_whitespace() {
        *sold.entry(item).or_default() += 1;
    }
    serde_json::json!(sold).to_string()
}

pub fn draft(collected: &str) -> Result<String> {
    let sold: BTreeMap<String, u64> = serde_json::from_str(collected)
        .map_err(|error| Error::invalid(format!("the collect checkpoint is damaged: {error}")))?;
    let items: Vec<_> = sold.iter().map(|(item, times)| format!("{times} {item}")).collect();
    Ok(format!("Sold today: {}", items.join(", ")))
}

/// Checks the draft against the original orders, so that a wrong checkpoint is not published.
pub fn verify(orders: &str, document: &str) -> Result<String> {
    if document != draft(&collect(orders))? {
        return Err(Error::invalid("the draft does not match the orders, so it is not published"));
    }
    Ok(format!("the draft accounts for all {} orders", orders.split_whitespace().count()))
}

/// What the publish step saves, and the task's result.
pub fn published(receipt: u64) -> String {
    format!("receipt {receipt}")
}
