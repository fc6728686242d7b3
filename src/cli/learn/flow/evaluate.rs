//! `spillgate flow evaluate`: checks the experiment, using only what the two databases hold.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::publisher::Receipt;
use super::steps::{ORDERS, STEPS};
use super::{Experiment, SCOPE, steps};
use crate::cli::terminal::output;
use crate::cli::terminal::table::{columns, excerpt};
use crate::command::Verdict;
use crate::lab::wording::count;
use crate::read::{Audit, TaskDetails};
use crate::{Result, State};

#[derive(Serialize)]
struct Item {
    ok: bool,
    check: String,
    found: String,
}

impl Item {
    fn new(ok: bool, check: &str, found: String) -> Self {
        Self { ok, check: check.into(), found }
    }

    /// Checks that two values are equal. A missing value always fails.
    fn equal(check: &str, found: Option<&String>, expected: Option<&String>) -> Self {
        let ok = found.is_some() && found == expected;
        Self::new(ok, check, found.map_or("nothing".into(), |found| excerpt(found)))
    }
}

pub fn evaluate(db: &Path, json: bool) -> Result<Verdict> {
    let Experiment { mut queue, task, publisher } = Experiment::open(db)?;
    let document = steps::draft(&steps::collect(ORDERS))?;
    let mut items = vec![audit(queue.audit()?)];
    items.extend(in_the_queue(&task, &document)?);
    items.extend(at_the_publisher(&task, &document, &publisher.receipts()?));

    let wrong = items.iter().filter(|item| !item.ok).count();
    let (status, verdict, summary) = match wrong {
        0 => ("passed", Verdict::Success, format!("all {} checks hold", items.len())),
        _ => ("failed", Verdict::Failure, format!("{wrong} of {} checks went wrong", items.len())),
    };
    if json {
        let reply = json!({ "status": status, "checks": items, "scope": SCOPE });
        return Ok(output::print_value(&reply, verdict));
    }
    let row = |Item { ok, check, found }| [if ok { "ok" } else { "WRONG" }.into(), check, found];
    let mut lines = columns(items.into_iter().map(row));
    lines.extend([format!("{status}: {summary}"), SCOPE.into()]);
    Ok(output::print_lines(lines, verdict))
}

fn audit(audit: Audit) -> Item {
    let breach = match audit {
        Audit::Ok => None,
        Audit::Violated { violations } => violations.into_iter().next().map(|first| first.detail),
    };
    Item::new(breach.is_none(), "the queue passes its audit", breach.unwrap_or("no breach".into()))
}

fn in_the_queue(task: &TaskDetails, document: &String) -> Result<[Item; 6]> {
    let (state, generation) = (task.record.state, task.record.generation);
    let step = |step, expected: &String| {
        Item::equal(
            &format!("{step} saved the right value"),
            task.checkpoints.get(step),
            Some(expected),
        )
    };
    let savers: Vec<_> = STEPS.iter().filter_map(|&step| task.saved_by.get(step)).collect();
    let in_order = [&[&1], &savers[..], &[&generation]].concat().is_sorted();
    let all_and_only = savers.len() == STEPS.len() && task.saved_by.len() == STEPS.len();
    Ok([
        Item::new(
            state == State::Done,
            "the task is done",
            format!("{state} at generation {generation}"),
        ),
        Item::equal("its payload is the submitted one", Some(&task.payload), Some(&ORDERS.into())),
        step("collect", &steps::collect(ORDERS)),
        step("draft", document),
        step("verify", &steps::verify(ORDERS, document)?),
        Item::new(
            in_order && all_and_only,
            "each step was committed once, in order",
            format!("{}, by generations {savers:?}", count(task.saved_by.len(), "checkpoint")),
        ),
    ])
}

fn at_the_publisher(task: &TaskDetails, document: &String, receipts: &[Receipt]) -> [Item; 5] {
    let last = receipts.last();
    let published = last.map(|receipt| steps::published(receipt.number));
    [
        Item::new(
            receipts.len() == 1,
            "the publisher holds exactly one receipt",
            count(receipts.len(), "receipt"),
        ),
        Item::equal(
            "the receipt bears the operation key",
            last.and_then(|receipt| receipt.operation_key.as_ref()),
            Some(&task.operation_key),
        ),
        Item::equal(
            "the receipt is for the draft",
            last.map(|receipt| &receipt.document),
            Some(document),
        ),
        Item::equal(
            "publish saved that receipt",
            task.checkpoints.get("publish"),
            published.as_ref(),
        ),
        Item::equal(
            "the result names that receipt",
            task.record.result.as_ref(),
            published.as_ref(),
        ),
    ]
}
