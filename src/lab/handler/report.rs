//! The judge's ruling on a handler, with the run that shows it.

use serde::{Deserialize, Serialize};

use super::fault::{HandlerFault, Strike};
use super::protocol::HttpRequest;
use super::run::{Occasion, Run};
use super::services::Handled;
use super::setting::{Setting, WORKERS};
use crate::lab::script::Step;
use crate::lab::wording::count;

/// The page shows this many characters of a body.
const SHOWN_CHARACTERS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum HandlerRuling {
    Right,
    /// Work that could have finished did not.
    Blocking,
    Unsafe,
    /// The code does not load, never ends, or passes a limit.
    Error,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct HandlerVerdict {
    pub ruling: HandlerRuling,
    /// What went wrong and why, or for a right handler what was tried. It begins with `headline`.
    pub detail: String,
    pub headline: String,
    /// The number of runs that were played.
    pub runs: usize,
    /// The failing run as a script, or for a right handler the first run.
    pub script: String,
    /// What the handler did at each step of the script.
    pub notes: Vec<Note>,
    /// The line of the handler that is most to blame, if one is.
    pub line: Option<u32>,
    /// The faults that struck in that run, and those that could be added to it.
    pub struck: Vec<FaultChoice>,
    pub spared: Vec<FaultChoice>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct FaultChoice {
    pub strike: Strike,
    /// The attempt in which the fault strikes.
    pub attempt: String,
    pub label: String,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Note {
    /// The line of the handler at which the step's worker stands.
    pub line: Option<u32>,
    pub exchange: Option<Exchange>,
    /// What the handler printed after the step.
    pub output: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Exchange {
    /// The method, the service and the path.
    pub request: String,
    pub key: Option<String>,
    pub body: String,
    /// The status and the body, unless the request never arrived.
    pub reply: Option<String>,
    pub lost: bool,
}

impl Exchange {
    pub(super) fn of(request: &HttpRequest, handled: Option<&Handled>, lost: bool) -> Self {
        let HttpRequest { method, service, path, query, key, body } = request;
        let query: Vec<_> = query.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let query = if query.is_empty() { String::new() } else { format!("?{}", query.join("&")) };
        let shown = |text: &str| format!("{text:.SHOWN_CHARACTERS$}");
        Self {
            request: shown(&format!("{method} {service}{path}{query}")),
            key: key.as_deref().map(shown),
            body: shown(body),
            reply: handled.map(|handled| shown(&format!("{} {}", handled.status, handled.body))),
            lost,
        }
    }
}

pub(super) fn on_line(line: Option<u32>) -> String {
    line.map(|line| format!(" on line {line}")).unwrap_or_default()
}

fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at_checked(1).unwrap_or_default();
    format!("{}{rest}.", first.to_ascii_uppercase())
}

impl HandlerVerdict {
    /// Describes `run`, which is one of `runs`. `most_faults` is the bound of a whole search.
    pub(super) fn of(
        run: &Run,
        setting: &Setting,
        runs: usize,
        most_faults: Option<usize>,
    ) -> Self {
        let tell = |it: &Occasion| it.strike.fault.tell(WORKERS[it.worker], it.ask.as_deref());
        let choice = |it: &Occasion| {
            let attempt = &run.attempts[it.attempt];
            FaultChoice {
                strike: it.strike,
                attempt: format!("{}, attempt {}", attempt.token.id, attempt.number),
                label: sentence(&tell(it)),
            }
        };
        let mut faults: Vec<_> = run.struck.iter().map(tell).collect();
        for at in (1..faults.len()).rev() {
            if faults[at] == faults[at - 1] {
                faults[at] = "that happened again".into();
            }
        }
        let (ruling, headline, rest) = match (&run.harm, most_faults) {
            (Some(harm), _) => {
                let is_faultless =
                    run.struck.iter().all(|it| it.strike.fault == HandlerFault::Reversal);
                let story = match (faults.join(", then "), &harm.cause) {
                    (faults, Some(cause)) if faults.is_empty() => {
                        format!("with no fault at all, {cause}")
                    }
                    (faults, Some(cause)) => format!("{faults}, and {cause}"),
                    (_, None) if is_faultless => String::new(),
                    (faults, None) => format!("this happened after {faults}"),
                };
                (
                    harm.ruling,
                    harm.headline.clone(),
                    if story.is_empty() { story } else { sentence(&story) },
                )
            }
            (None, Some(most)) => {
                let tried = format!(
                    "The judge tried all {runs} ways in which up to {} can happen.",
                    count(most, "fault")
                );
                (HandlerRuling::Right, "Your handler kept every promise.".into(), tried)
            }
            (None, None) => (
                HandlerRuling::Right,
                "This one run kept every promise.".into(),
                "Other runs were not tried.".into(),
            ),
        };
        // A mistake in the code is often the real cause, even if a later attempt does the harm.
        let is_slip = |ending: &str| {
            ["Type", "Reference", "Syntax", "Range"]
                .iter()
                .any(|kind| ending.starts_with(&format!("threw `{kind}Error")))
                && !ending.contains("fetch failed`")
        };
        let slip = run
            .attempts
            .iter()
            .find(|attempt| is_slip(&attempt.ending))
            .filter(|attempt| run.harm.is_some() && !rest.contains(&attempt.ending));
        let slip = slip
            .map(|attempt| format!(" Before that, attempt {} {}.", attempt.number, attempt.ending));
        let rest = rest + &slip.unwrap_or_default();
        let mut script = setting.start.clone();
        let mut notes = vec![Note::default(); script.steps.len()];
        for (tick, step, note) in &run.steps {
            script.steps.push(Step { tick: *tick, ..Step::clone(step) });
            notes.push(note.clone());
        }
        script.dismiss_idle_actors();
        script.promises_once = true;
        Self {
            ruling,
            detail: format!("{headline} {rest}").trim_end().into(),
            headline,
            runs,
            script: script.to_string(),
            notes,
            line: run.harm.as_ref().and_then(|harm| harm.line),
            struck: run.struck.iter().map(choice).collect(),
            spared: run.spared.iter().map(choice).collect(),
        }
    }
}
