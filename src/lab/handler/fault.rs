//! The faults that can strike a handler, and the plan that says where they strike in one run.

use serde::{Deserialize, Serialize};

use super::protocol::{Ask, Want};
use super::report::on_line;
use crate::lab::content::Hazard;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum HandlerFault {
    LostReply,
    LostRequest,
    /// The process dies before its ask is served. That is also just after the ask before it.
    Death,
    /// The process freezes past its lease, and goes on after another worker's attempt.
    Freeze,
    Throttle,
    Error,
    /// The service declines this order from now on.
    Decline,
    /// The service answers 503 from now on.
    Outage,
    Cancel,
    /// Parallel requests are answered from the newest to the oldest. This does not count as a fault.
    Reversal,
}

/// A fault, and the number of the place in the run at which it strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Strike {
    pub place: u32,
    pub fault: HandlerFault,
}

impl HandlerFault {
    /// Lists the faults of `hazards` that can strike at an ask.
    pub fn at(want: &Want, hazards: &[Hazard]) -> Vec<Self> {
        let is_request = matches!(want, Want::Request(_));
        let is_charge = matches!(want, Want::Request(request) if request.service == "payments" && request.method == "POST");
        let is_point =
            is_request || matches!(want, Want::Save(..) | Want::End(_) | Want::EndRefused(_));
        let faults = hazards.iter().flat_map(|hazard| match hazard {
            Hazard::Losses | Hazard::Hangs if is_request => {
                &[Self::LostReply, Self::LostRequest][..]
            }
            Hazard::Deaths if is_point || matches!(want, Want::Bill(..)) => &[Self::Death],
            Hazard::Freezes if is_point => &[Self::Freeze],
            Hazard::Throttles if is_request => &[Self::Throttle],
            Hazard::Errors if is_request => &[Self::Error],
            Hazard::Declines if is_charge => &[Self::Decline],
            Hazard::Outages if is_request => &[Self::Outage],
            Hazard::Cancels if is_point => &[Self::Cancel],
            _ => &[],
        });
        faults.copied().collect()
    }

    /// Tells the fault as a clause in the past tense. Without an `ask`, the worker was waiting.
    pub fn tell(self, worker: &str, ask: Option<&Ask>) -> String {
        let line = on_line(ask.and_then(|ask| ask.line));
        let moment = match ask.map(|ask| &ask.want) {
            Some(Want::Request(_)) if self == Self::Death => {
                format!("just before your request{line} could leave")
            }
            Some(Want::Request(_)) => format!("while your request{line} was on its way"),
            Some(Want::Save(name, _)) => format!("before the step `{name:.40}`{line} was saved"),
            Some(Want::Bill(..)) => format!("before the bill{line} was recorded"),
            Some(_) => "before it could report how the attempt ended".into(),
            None => "while your code was waiting".into(),
        };
        match self {
            Self::LostReply => format!("the reply to your request{line} was lost"),
            Self::LostRequest => format!("your request{line} was lost on its way"),
            Self::Death => format!("worker {worker} died {moment}"),
            Self::Freeze => format!("worker {worker} froze for longer than its lease {moment}"),
            Self::Throttle => {
                format!("your request{line} got a 429 with a `Retry-After`")
            }
            Self::Error => format!("your request{line} got a 503"),
            Self::Decline => format!("the card was declined at your request{line}"),
            Self::Outage => {
                format!("the service went down, and stayed down, at your request{line}")
            }
            Self::Cancel => format!("a cancel arrived {moment}"),
            Self::Reversal => "your parallel requests were answered in reverse order".into(),
        }
    }
}

pub fn count_faults(plan: &[Strike]) -> usize {
    plan.iter().filter(|strike| strike.fault != HandlerFault::Reversal).count()
}
