//! An agent that drafts and then reviews, against a flaky provider and under a budget. Each step
//! is reserved, settled and saved, so a retry pays only for the step that is missing.
//!
//! ```sh
//! python3 examples/provider.py 8741 --faults unavailable throttled lost &
//! cargo run --example agent_step -- agent.sqlite http://127.0.0.1:8741/v1 100000
//! ```
//!
//! With a budget of 10000 it stops halfway. Run it again with more, and it goes on.

use std::error::Error;
use std::time::Duration;

use serde_json::json;
use spillgate::ledger::{CallOutcome, Cost, Dispatch, NewCall};
use spillgate::worker::{Job, Options, Report, Summary, Worker};
use spillgate::{ErrorClass, NewTask, Policy, Queue, Settings};

const ACCOUNT: &str = "microusd";
const INPUT_PRICE: u64 = 3;
const OUTPUT_PRICE: u64 = 15;
const MAX_TOKENS: u64 = 100;
/// The most tokens that the provider adds to frame a message.
const FRAME_TOKENS: u64 = 50;

type Fallible<T> = Result<T, Box<dyn Error>>;

#[derive(serde::Deserialize)]
struct Answer {
    choices: [Choice; 1],
    usage: Usage,
}

#[derive(serde::Deserialize)]
struct Choice {
    message: Message,
}

#[derive(serde::Deserialize)]
struct Message {
    content: String,
}

#[derive(serde::Deserialize)]
struct Usage {
    prompt_tokens: u64,
    completion_tokens: u64,
}

fn main() -> Fallible<()> {
    let [_, db, url, budget] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: agent_step DB PROVIDER_URL BUDGET".into());
    };
    println!("{:#?}", run(db, url, budget.parse()?)?);
    Ok(())
}

pub fn run(db: &str, url: &str, budget: u64) -> Fallible<Summary> {
    // Asking a model twice does no harm but to the budget, which has its own guard.
    let mut settings = Settings::default();
    settings.policy = Policy { idempotent: Some(true), max_calls: Some(8), ..settings.policy };
    let mut queue = Queue::create(db, &settings)?;
    queue.fund(ACCOUNT, budget)?;
    for number in 1..=10 {
        let (id, topic) = (format!("note-{number}"), format!("release {number}"));
        let _ = queue.admit(&NewTask::new(&id, "docs", &topic))?;
    }
    let options = Options { concurrency: 3, drain: true, ..Options::default() };
    Ok(Worker::new(queue, options)?.run(|job| {
        write_note(job, url).unwrap_or_else(|e| Report::failed(ErrorClass::Unknown, e.to_string()))
    })?)
}

fn write_note(job: &Job<'_>, url: &str) -> Fallible<Report> {
    let mut text = job.task.payload.clone();
    for step in ["draft", "review"] {
        text = match job.task.checkpoints.get(step) {
            Some(saved) => saved.clone(),
            None => match ask(job, url, step, &format!("{step}: {text}"))? {
                Ok(answer) => job.checkpoint(step, &answer).map(|_| answer)?,
                Err(ending) => return Ok(ending),
            },
        };
    }
    Ok(Report::done(text))
}

/// The provider's answer, or how the attempt ends without one.
fn ask(job: &Job<'_>, url: &str, step: &str, prompt: &str) -> Fallible<Result<String, Report>> {
    // A token has at least one byte and the output is capped, so no call can cost more.
    let most = price(prompt.len() as u64 + FRAME_TOKENS, MAX_TOKENS);
    let reserved = job.reserve(NewCall { name: step, cost: &most, service: None })?;
    if let Some(ending) = Report::if_refused(reserved) {
        return Ok(Err(ending));
    }
    if job.dispatch(step)? != Dispatch::Dispatched {
        return Ok(Err(Report::deferred(Duration::ZERO).free()));
    }
    let messages = [json!({ "role": "user", "content": prompt })];
    let body = json!({ "model": "any", "messages": messages, "max_completion_tokens": MAX_TOKENS });
    let request = minreq::post(format!("{url}/chat/completions"))
        .with_header("Idempotency-Key", format!("{}-{step}", job.task.operation_key))
        .with_body(body.to_string())
        .with_timeout(job.signal.time_left().as_secs());
    let (cost, outcome, answer) = match request.send() {
        Ok(response) if response.status_code == 200 => {
            let Answer { choices: [choice], usage } = serde_json::from_slice(response.as_bytes())?;
            let cost = price(usage.prompt_tokens, usage.completion_tokens);
            (cost, CallOutcome::Succeeded, Ok(choice.message.content))
        }
        // This client makes up an empty 503 for a connection that closed without a reply.
        Ok(response) if !response.as_bytes().is_empty() => {
            (price(0, 0), CallOutcome::Failed, Err(turned_away(&response)))
        }
        // No reply, but perhaps a bill.
        _ => (most, CallOutcome::Unknown, Err(Report::failed(ErrorClass::Unknown, "no reply"))),
    };
    let _ = job.settle(step, &cost, outcome)?;
    Ok(answer)
}

fn turned_away(response: &minreq::Response) -> Report {
    let passing = matches!(response.status_code, 429 | 503);
    let class = if passing { ErrorClass::Transient } else { ErrorClass::Permanent };
    let seconds = response.header("retry-after").and_then(|seconds| seconds.parse().ok());
    let report = Report::failed(class, format!("HTTP {}", response.status_code));
    Report { retry_after: seconds.map(Duration::from_secs), ..report }
}

fn price(input_tokens: u64, output_tokens: u64) -> Cost {
    Cost::from([(ACCOUNT.into(), input_tokens * INPUT_PRICE + output_tokens * OUTPUT_PRICE)])
}
