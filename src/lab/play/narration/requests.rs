//! Narration of a request to an outside service.

use super::Who;
use crate::lab::play::{Outcome, Outside, Receipt, ServiceOutcome};
use crate::lab::script::Service;

/// Describes `receipt`. `before` is the outside as it was until the request came.
pub fn of_request(who: Who<'_>, receipt: &Receipt, before: &Outside) -> String {
    let Receipt { thing, bill, .. } = receipt;
    let service = called(&receipt.service);
    let answer = match receipt.status {
        ServiceOutcome::Sent if receipt.times == 1 => "does the work".into(),
        ServiceOutcome::Sent => "does the work again".into(),
        ServiceOutcome::Deduplicated => match before.remembered(receipt) {
            Some(first) if first.thing != *thing => {
                format!(
                    "has seen the same idempotency key for `{}`, so it does nothing",
                    first.thing
                )
            }
            _ => "has seen this idempotency key before, so it does not repeat the work".into(),
        },
        ServiceOutcome::Answered => "answers".into(),
        ServiceOutcome::Refused => {
            format!("refuses with \"{}\"", receipt.refusal.as_deref().unwrap_or_default())
        }
    };
    let bill = if *bill > 0 { format!(" It adds {bill} to the bill.") } else { String::new() };
    let loss = if receipt.reply_lost {
        format!(" The reply is lost, so {who} does not know this.")
    } else {
        String::new()
    };
    format!("{who:#} sends a request for `{thing}` to {service}. The service {answer}.{bill}{loss}")
}

pub fn of_loss(who: Who<'_>, service: &str) -> String {
    format!(
        "{who:#} sends a request to {}, but it never arrives. To the worker, this looks the same as a lost reply.",
        called(service)
    )
}

pub fn of_check(outcome: &Outcome) -> String {
    let Outcome::Checked { id, service, thing, is_done, has_work } = outcome else {
        return String::new();
    };
    let state = if *is_done { "done" } else { "not done" };
    let link = if is_done == has_work { "and" } else { "but" };
    let work = if *has_work { "has done" } else { "has not done" };
    format!("The task `{id}` is {state}, {link} `{service}` {work} the work for `{thing}`.")
}

fn called(service: &str) -> String {
    if service == Service::UNNAMED { "an outside service".into() } else { format!("`{service}`") }
}
