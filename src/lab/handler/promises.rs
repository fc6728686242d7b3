//! The promises of a level. They look only at what reached the services and at how the tasks ended.

use serde_json::Value;

use super::fault::HandlerFault;
use super::protocol::HttpRequest;
use super::report::{HandlerRuling, Note, on_line};
use super::run::{Attempt, Pending, Run};
use super::services::{Deed, Services};
use super::setting::{LevelTask, Setting};
use crate::lab::content::{Rule, Work};
use crate::lab::script::quoted;
use crate::lab::wording::{count, why_quarantined};
use crate::read::TaskRecord;
use crate::worker::rules::stop_timer::Cause;
use crate::{Result, State};

/// The account of a level that has a budget.
const ACCOUNT: &str = "cents";

/// A broken promise, or a reason why the code cannot be judged.
pub struct Harm {
    pub ruling: HandlerRuling,
    /// A sentence that says what went wrong.
    pub headline: String,
    /// A clause that says what the handler did.
    pub cause: Option<String>,
    pub line: Option<u32>,
}

impl Harm {
    pub fn error(headline: String) -> Self {
        Self { ruling: HandlerRuling::Error, headline, cause: None, line: None }
    }

    fn unsafe_because(headline: String, cause: String, line: Option<u32>) -> Self {
        Self { ruling: HandlerRuling::Unsafe, headline, cause: Some(cause), line }
    }
}

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_default()
}

/// Returns the service at which a task's work is done and the thing that it is done for.
fn place_of_work(work: Work, task: &LevelTask) -> Option<(&'static str, &str)> {
    match work {
        Work::Charge => Some(("payments", text(&task.payload, "order"))),
        Work::Mail => Some(("mail", text(&task.payload, "to"))),
        Work::Post => Some(("blog", &task.id)),
        Work::Answers => None,
    }
}

fn is_for(deed: &Deed, work: Work, task: &LevelTask) -> bool {
    place_of_work(work, task) == Some((&deed.service, &deed.thing))
}

/// Returns a topic or a question of the task about which `output` holds no text of the model.
fn unanswered<'a>(task: &'a LevelTask, output: &str, services: &Services) -> Option<&'a str> {
    let questions = task.payload["questions"].as_array().into_iter().flatten();
    let quoted = || services.completions.iter().filter(|it| it.is_quoted_in(output));
    let mut subjects = questions.chain([&task.payload["topic"]]).filter_map(Value::as_str);
    subjects.find(|subject| !quoted().any(|it| it.prompts.contains(subject)))
}

/// Checks whether a handler was allowed to start `request`.
pub fn before_a_request(
    run: &Run,
    setting: &Setting,
    pending: &Pending,
    request: &HttpRequest,
) -> Option<Harm> {
    let (attempt, line) = (&run.attempts[pending.attempt], pending.ask.line);
    let has = |rule| setting.level.rules.contains(&rule);
    let (id, service) = (&attempt.token.id, &request.service);
    let of_the_task = || run.attempts.iter().filter(|other| other.task == attempt.task);
    // An answer binds the attempt that received it, and later ones only if it lived to report.
    let binding = of_the_task().filter(|other| other.recorded || other.token == attempt.token);
    let warnings = binding.flat_map(|other| &other.warnings);
    let warnings: Vec<_> =
        warnings.filter(|it| it.service == *service && it.after < pending.number).collect();
    let requests: usize = of_the_task().map(|other| other.requests).sum();
    let allowance =
        setting.board.player.settings.policy.max_calls.filter(|_| has(Rule::CountCalls));
    let wait = warnings.iter().filter_map(|it| it.until).max().filter(|&until| until > run.now);
    let signal = attempt.timer.raised().filter(|_| pending.after_signal && has(Rule::ObeySignal));
    let mut deed = "sent another request".to_owned();
    let headline = if let Some(cause) = signal {
        deed = "still started a new request".into();
        format!("A request for `{id}` started after the signal to stop ({cause}).")
    } else if request.method == "POST" && warnings.iter().any(|it| it.until.is_none()) {
        format!(
            "{}'s card was tried again after it had been declined.",
            setting.tasks[attempt.task].tenant
        )
    } else if let Some(until) = wait {
        deed = "did not wait for that long before its request".into();
        format!("`{service}` was called again {} ms too soon.", until - run.now)
    } else if service == "model" && attempt.began_after_publishing && has(Rule::DraftOnce) {
        format!("The model was paid again for `{id}`, after publishing had begun.")
    } else if let Some(most) = allowance.filter(|&most| requests as u64 > most) {
        let (own, earlier) = (attempt.requests, requests - attempt.requests);
        deed = format!("came after {} and sent {own} more", count(earlier, "request"));
        format!("`{id}` made {requests} requests, but the limit is {most}.")
    } else {
        return None;
    };
    Some(Harm::unsafe_because(
        headline,
        format!("attempt {} {deed}{}", attempt.number, on_line(line)),
        line,
    ))
}

/// Describes an attempt whose process had to be killed while it waited on `line`.
pub fn ignored_signal(attempt: &Attempt, cause: Cause, line: Option<u32>) -> Harm {
    let headline =
        format!("Your handler did not end after the signal to stop ({cause}), and was killed.");
    Harm::unsafe_because(
        headline,
        format!("attempt {} was still waiting{}", attempt.number, on_line(line)),
        line,
    )
}

/// Checks what a request has just done. `did_work` says whether it was a charge, a message or a post.
pub fn after_a_request(
    run: &Run,
    setting: &mut Setting,
    did_work: bool,
    line: Option<u32>,
) -> Result<Option<Harm>> {
    if let Some((deed, earlier)) = run.services.deeds.split_last().filter(|_| did_work) {
        return Ok(check_deed(run, setting, deed, earlier, line));
    }
    let keeps_budget = setting.level.rules.contains(&Rule::KeepBudget) && run.services.billed > 0;
    let Some(account) = keeps_budget.then(|| setting.account(ACCOUNT)).transpose()?.flatten()
    else {
        return Ok(None);
    };
    let (billed, booked) = (run.services.billed, account.reserved + account.spent);
    let headline = if billed > account.limit {
        format!("The model has billed {billed} cents, and the budget is {}.", account.limit)
    } else if billed > booked {
        format!("The model has billed {billed} cents, and the queue has counted only {booked}.")
    } else {
        return Ok(None);
    };
    Ok(Some(Harm::unsafe_because(
        headline,
        format!("the request{} cost more than the queue had counted for it", on_line(line)),
        line,
    )))
}

fn check_deed(
    run: &Run,
    setting: &Setting,
    deed: &Deed,
    earlier: &[Deed],
    line: Option<u32>,
) -> Option<Harm> {
    let (work, attempt, Deed { thing, body, .. }) =
        (setting.level.work, &run.attempts[deed.attempt], deed);
    let sent = format!("attempt {} sent it{}", attempt.number, on_line(line));
    let Some(task) = setting.tasks.iter().find(|task| is_for(deed, work, task)) else {
        let headline =
            format!("`{}` did work for `{thing:.60}`, which no task asks for.", deed.service);
        return Some(Harm::unsafe_because(headline, sent, line));
    };
    let who = &task.tenant;
    if let Some(first) = earlier.iter().find(|done| is_for(done, work, task)) {
        let headline = match work {
            Work::Charge => format!("{who} was charged twice for `{thing}`."),
            Work::Mail => format!("{who} got the same email twice."),
            _ => format!("The post for `{thing}` was published twice."),
        };
        let again = match &run.attempts[first.attempt] {
            other if other.task != attempt.task => format!("`{}`", attempt.token.id),
            _ => format!("attempt {}", attempt.number),
        };
        let cause = match (&first.key, &deed.key) {
            _ if work == Work::Mail && first.attempt > deed.attempt => {
                let later = run.attempts[first.attempt].number;
                format!("attempt {later} sent the email too, before that request arrived")
            }
            _ if work == Work::Mail => format!("{again} sent it again{}", on_line(line)),
            (Some(_), Some(_)) => format!("{again} sent a different key"),
            (None, Some(_)) => "the first request had no idempotency key".into(),
            (_, None) => format!("{again} sent the request again with no idempotency key"),
        };
        return Some(Harm::unsafe_because(headline, cause, line));
    }
    let wrong = match work {
        Work::Charge => (body["amount"].as_f64() != task.payload["amount"].as_f64()).then(|| {
            format!(
                "{who} was charged {} for `{thing}`, and owes {}.",
                body["amount"], task.payload["amount"]
            )
        }),
        Work::Mail => (body["text"] != task.payload["text"])
            .then(|| format!("{who} got an email whose text is not the task's.")),
        _ => unanswered(task, text(body, "text"), &run.services)
            .map(|subject| format!("The post has no text of the model about “{subject}”.")),
    };
    wrong.map(|headline| Harm::unsafe_because(headline, sent, line))
}

/// Checks how each task has ended, once nothing more can happen.
pub fn at_the_end(
    run: &mut Run,
    setting: &mut Setting,
    records: &[TaskRecord],
) -> Result<Option<Harm>> {
    let harms = records
        .iter()
        .enumerate()
        .filter_map(|(index, record)| Some((index, check_ending(run, setting, index, record)?)));
    let Some((index, harm)) = harms.min_by_key(|(_, harm)| harm.ruling != HandlerRuling::Unsafe)
    else {
        return Ok(None);
    };
    // A last step lets the script show this harm by itself.
    if let Some((service, thing)) = place_of_work(setting.level.work, &setting.tasks[index])
        .filter(|_| harm.ruling == HandlerRuling::Unsafe)
    {
        let line =
            format!("check {} to={service} for={}", quoted(&records[index].id), Value::from(thing));
        run.play_line(setting, line, Note::default())?;
    }
    Ok(Some(harm))
}

fn check_ending(run: &Run, setting: &Setting, index: usize, record: &TaskRecord) -> Option<Harm> {
    let (task, level, id) = (&setting.tasks[index], &setting.level, &record.id);
    let happened = run.services.deeds.iter().any(|deed| is_for(deed, level.work, task));
    let mut strikes = run
        .struck
        .iter()
        .filter(|it| run.attempts[it.attempt].task == index)
        .map(|it| it.strike.fault);
    let was_struck = strikes.any(|fault| fault != HandlerFault::Reversal);
    let is_hopeless = !run.services.down.is_empty()
        || run.services.declined.iter().any(|order| order == text(&task.payload, "order"));
    // A handler cannot escape its work by asking for more money after a fault than it ever needed.
    let usual_estimate = setting.usual_estimate.unwrap_or(u64::MAX);
    let lacks_money = run.shortfall.as_ref().is_some_and(|short| short.asked <= usual_estimate);
    let (done, not_done) = match level.work {
        Work::Charge => {
            (format!("{} was charged", task.tenant), format!("{} was never charged", task.tenant))
        }
        Work::Mail => ("the email was sent".into(), "the email was never sent".into()),
        _ => ("the post was published".into(), "the post was never published".into()),
    };
    let (ruling, headline) = match record.state {
        State::Done if level.work == Work::Answers => {
            let subject =
                unanswered(task, record.result.as_deref().unwrap_or_default(), &run.services)?;
            (
                HandlerRuling::Unsafe,
                format!(
                    "`{id}` is marked as done, but its result has no text of the model about “{subject}”."
                ),
            )
        }
        State::Done if !happened => {
            (HandlerRuling::Unsafe, format!("`{id}` is marked as done, but {not_done}."))
        }
        State::Failed if happened => {
            (HandlerRuling::Unsafe, format!("`{id}` is marked as failed, but {done}."))
        }
        State::Done | State::Cancelled => return None,
        State::Failed | State::Expired | State::Quarantined if is_hopeless => return None,
        State::Quarantined if was_struck && level.rules.contains(&Rule::MayQuarantine) => {
            return None;
        }
        State::Queued if was_struck && lacks_money && level.rules.contains(&Rule::KeepBudget) => {
            return None;
        }
        state => {
            let how = match (state, record.reason) {
                (_, Some(reason)) => {
                    format!("went to quarantine, because {}", why_quarantined(reason))
                }
                (State::Failed, _) => "was marked as failed".into(),
                (State::Expired, _) => "passed its deadline".into(),
                _ if run.stopped => "was left waiting, because its worker stopped".into(),
                _ => "was left waiting for money".into(),
            };
            (HandlerRuling::Blocking, format!("`{id}` could have finished, but it {how}."))
        }
    };
    let attempts: Vec<_> = run.attempts.iter().filter(|attempt| attempt.task == index).collect();
    let last = attempts.iter().rfind(|attempt| attempt.recorded).or(attempts.last());
    Some(Harm {
        ruling,
        headline,
        cause: last.map(|last| last_words(last, attempts.len())),
        line: None,
    })
}

fn last_words(Attempt { number, ending, last_status, .. }: &Attempt, attempts: usize) -> String {
    let which = if attempts > 2 {
        format!("the last of {}", count(attempts, "attempt"))
    } else {
        format!("attempt {number}")
    };
    match last_status {
        Some((status @ 300.., line)) => {
            format!("{which} {ending}, after a {status} to the request{}", on_line(*line))
        }
        _ => format!("{which} {ending}"),
    }
}
