//! Serves a handler's requests to the services, and loses those that the plan says to lose.

use serde_json::Value;

use super::super::fault::HandlerFault;
use super::super::promises;
use super::super::protocol::{HttpRequest, ProcessEvent};
use super::super::report::Exchange;
use super::super::services::{Handled, is_name};
use super::super::setting::Setting;
use super::{Pending, Run, Warning};
use crate::Result;
use crate::lab::content::Hazard;

/// The stage shows this many characters of a request's body.
const SHOWN_CHARACTERS: usize = 48;

impl Run {
    pub(super) fn serve_request(
        &mut self,
        setting: &mut Setting,
        worker: usize,
        pending: Pending,
        request: &HttpRequest,
        fault: Option<HandlerFault>,
    ) -> Result<()> {
        let (ask, line, index) = (pending.ask.id, pending.ask.line, pending.attempt);
        self.attempts[index].requests += 1;
        if !setting.has_service(&request.service) {
            let message = format!("fetch failed: this level has no {} service", request.service);
            self.inbox.push_back((worker, ProcessEvent::Failed { ask, message }));
            return Ok(());
        }
        let too_soon = promises::before_a_request(self, setting, &pending, request);
        self.attempts[index].has_published |= request.service == "blog";
        let (deeds, id) = (self.services.deeds.len(), &self.attempts[index].token.id);
        let handled = (fault != Some(HandlerFault::LostRequest))
            .then(|| self.services.handle(request, fault, id, index));
        let is_lost = matches!(fault, Some(HandlerFault::LostRequest | HandlerFault::LostReply));
        self.act(setting, worker, words_of(request, handled.as_ref(), is_lost), line)?;
        self.note_exchange(Exchange::of(request, handled.as_ref(), is_lost));
        self.harm = match too_soon {
            None => {
                promises::after_a_request(self, setting, self.services.deeds.len() > deeds, line)?
            }
            harm => harm,
        };
        match handled.filter(|_| !is_lost) {
            Some(Handled { status, retry_after, body, .. }) => {
                let attempt = &mut self.attempts[index];
                attempt.last_status = Some((status, line));
                // An attempt that has already ended cannot pass a warning on.
                if matches!(status, 402 | 429) && attempt.ended_at.is_none() {
                    let until = retry_after.map(|seconds| self.now + 1_000 * seconds);
                    attempt.warnings.push(Warning {
                        service: request.service.clone(),
                        until,
                        after: self.asks,
                    });
                }
                self.inbox.push_back((
                    worker,
                    ProcessEvent::Response { ask, status, retry_after, body: body.to_string() },
                ));
            }
            None if setting.level.hazards.contains(&Hazard::Hangs) => {
                self.workers[worker].pending.push(Pending { due: Some(u64::MAX), ..pending });
            }
            None => self
                .inbox
                .push_back((worker, ProcessEvent::Failed { ask, message: "fetch failed".into() })),
        }
        Ok(())
    }
}

/// Writes a request as a `send` step. `handled` is its answer, if it has arrived.
fn words_of(request: &HttpRequest, handled: Option<&Handled>, is_lost: bool) -> String {
    let mut words = format!("send to={}", request.service);
    let Some(Handled { status, thing, bill, retry_after, .. }) = handled else {
        return words + " lose_request";
    };
    let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
    let shown = match (&body["amount"], body["text"].as_str().or(body["prompt"].as_str())) {
        (Value::Number(amount), _) => format!("${amount}"),
        (_, Some(text)) if text.chars().count() > SHOWN_CHARACTERS => {
            format!("{text:.SHOWN_CHARACTERS$}…")
        }
        (_, Some(text)) => text.into(),
        _ => format!("{:.10} {:.SHOWN_CHARACTERS$}", request.method, request.path),
    };
    let key = request.key.as_deref().filter(|key| is_name(key));
    for (name, value) in [("body", Some(&*shown)), ("for", thing.as_deref()), ("key", key)] {
        words.extend(value.map(|value| format!(" {name}={}", Value::from(value))));
    }
    match (status, thing) {
        (200, Some(_)) => {}
        (200, None) => words += " read_only",
        (status, _) => {
            let wait = retry_after.map(|seconds| format!(", wait {seconds} s")).unwrap_or_default();
            words += &format!(" refusal={}", Value::from(format!("{status}{wait}")));
        }
    }
    words.extend((*bill > 0).then(|| format!(" bill={bill}")));
    words + if is_lost { " lose_reply" } else { "" }
}
