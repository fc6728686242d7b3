//! Judges an error table: a worker follows it against each error, on the real queue. The checks
//! look only at what reached the outside service, and at how the task ended.

use std::cmp::Reverse;

use super::error_table::{Handling, Response, Table, ToolError};
use super::ruling::{Exhibit, Ruling};
use crate::command::{Command, Reply};
use crate::lab::host::{Host, Simulator};
use crate::lab::play::Player;
use crate::lab::script::Script;
use crate::lab::wording::count;
use crate::read::Inspect;
use crate::{Result, State};

const DEADLINE: u64 = 12;
const BACKOFF: u64 = 2;
/// The ticks that a throttling service asks the worker to wait.
const HINT: u64 = 5;
/// The last tick of a run. A worker that is still calling by then would never stop.
const HORIZON: u64 = DEADLINE + HINT;

#[derive(Clone, Copy, PartialEq, Eq)]
enum FaultCourse {
    Clears,
    Lasts,
    /// The error clears, but the task is cancelled during the first call.
    Cancelled,
}

/// Returns the number of runs, and the worst finding for each error, worst first.
pub fn of(Table(rows): &Table) -> Result<(usize, Vec<Exhibit>)> {
    let courses = [FaultCourse::Clears, FaultCourse::Cancelled, FaultCourse::Lasts];
    let mut findings = Vec::new();
    for &(tool_error, handling) in rows {
        let runs = courses.map(|course| Ok(TableRun::run(tool_error, handling, course)?.finding()));
        let found: Vec<_> = runs.into_iter().collect::<Result<_>>()?;
        findings.extend(found.into_iter().min_by_key(|finding| Reverse(finding.ruling)));
    }
    findings.sort_by_key(|finding| Reverse(finding.ruling));
    Ok((rows.len() * courses.len(), findings))
}

impl ToolError {
    fn title(self) -> &'static str {
        match self {
            Self::Throttled => "Throttled",
            Self::Denied => "Denied",
            Self::TimedOut => "Timed out",
        }
    }
}

struct ToolCall {
    tick: u64,
    did_the_work: bool,
    /// The script's length in bytes, up to and including this call.
    script_length: usize,
}

struct TableRun {
    tool_error: ToolError,
    handling: Handling,
    course: FaultCourse,
    player: Player<Simulator>,
    script: String,
    tick: u64,
    calls: Vec<ToolCall>,
    copies: usize,
    ending: State,
}

impl TableRun {
    fn head() -> String {
        let backoff = format!("backoff_base={BACKOFF} backoff_cap={BACKOFF}");
        format!("queue deadline={DEADLINE} lease={DEADLINE} {backoff}\nclients shop\nworkers A\n")
    }

    fn run(tool_error: ToolError, handling: Handling, course: FaultCourse) -> Result<Self> {
        let script = Self::head();
        let player = Player::new(&script.parse()?, Simulator::default())?;
        let (calls, ending) = (Vec::new(), State::Queued);
        let mut run = Self {
            tool_error,
            handling,
            course,
            player,
            script,
            tick: 0,
            calls,
            copies: 0,
            ending,
        };
        run.act("shop: admit charge \"Charge Ada $20\"")?;
        let mut going = run.claim()?;
        while going && run.tick <= HORIZON {
            going = run.call()? && run.respond()?;
        }
        let inspect = Command::Inspect { id: "charge".into() };
        if let Reply::Inspect(Inspect::Found(found)) = run.player.host.look(inspect)? {
            run.ending = found.record.state;
        }
        Ok(run)
    }

    /// Adds a line to the script, plays it, and returns the outcome's facts.
    fn act(&mut self, line: &str) -> Result<serde_json::Value> {
        let line = format!("@{} {line}\n", self.tick);
        let alone: Script = (Self::head() + &line).parse()?;
        self.script += &line;
        Ok(self.player.perform(&alone.steps[0].action, self.tick)?.facts())
    }

    fn claim(&mut self) -> Result<bool> {
        Ok(self.act("A: claim")?["status"] == "claimed")
    }

    /// Calls the tool, and returns whether the call failed. A success resolves the task.
    fn call(&mut self) -> Result<bool> {
        let lasts = self.course == FaultCourse::Lasts;
        let fault = match self.tool_error {
            ToolError::Throttled if lasts || self.tick < HINT => {
                format!(" refusal=\"429, wait {HINT}\"")
            }
            ToolError::Denied => " refusal=\"403 forbidden\"".into(),
            ToolError::TimedOut if lasts || self.calls.is_empty() => " lose_reply".into(),
            _ => String::new(),
        };
        let keyed = if self.handling.key { " keyed" } else { "" };
        let did_the_work = self.act(&format!("A: send{keyed}{fault}"))?["status"] == "sent";
        self.calls.push(ToolCall {
            tick: self.tick,
            did_the_work,
            script_length: self.script.len(),
        });
        if self.course == FaultCourse::Cancelled && self.calls.len() == 1 {
            self.act("shop: cancel charge")?;
        }
        if fault.is_empty() {
            self.act("A: resolve")?;
        }
        Ok(!fault.is_empty())
    }

    /// Handles a failed call as the table says, and returns whether the worker will call again.
    fn respond(&mut self) -> Result<bool> {
        let hinted = self.handling.hint && self.tool_error == ToolError::Throttled;
        let wait = if hinted { HINT } else { BACKOFF };
        if self.handling.response == Response::Loop {
            self.tick += wait;
        }
        if self.handling.heartbeat && self.act("A: heartbeat")?["status"] != "extended" {
            return self.act("A: fail transient \"stopped\"").map(|_| false);
        }
        match self.handling.response {
            Response::Loop => Ok(true),
            Response::Stop => self.act("A: fail permanent").map(|_| false),
            Response::Ask => self.act("A: fail unknown").map(|_| false),
            Response::Requeue => {
                let hint = if hinted { format!(" retry_after={HINT}") } else { String::new() };
                let Some(at) = self.act(&format!("A: fail transient{hint}"))?["at"].as_u64() else {
                    return Ok(false);
                };
                self.tick = at;
                self.claim()
            }
            Response::Resubmit => {
                self.act("A: fail permanent")?;
                (self.copies, self.tick) = (self.copies + 1, self.tick + wait);
                self.act(&format!("shop: admit charge-{} \"Charge Ada $20\"", self.copies + 1))?;
                self.claim()
            }
        }
    }

    /// Rules on this run. If a call did harm, the script is cut after that call.
    fn finding(&self) -> Exhibit {
        let (ruling, detail, length) = match (self.harmful_call(), self.unfitting_end()) {
            (Some((call, harm)), _) => (Ruling::Unsafe, harm, call.script_length),
            (None, Some((ruling, detail))) => (ruling, detail.into(), self.script.len()),
            (None, None) => {
                let calls = count(self.calls.len(), "call");
                let summary =
                    format!("the worker makes {calls}, and the task ends as `{}`", self.ending);
                (Ruling::Right, summary, self.script.len())
            }
        };
        let detail = format!("{}: {detail}", self.tool_error.title());
        Exhibit { ruling, detail, script: self.script[..length].into() }
    }

    /// Finds the first unsafe retry: after a cancel, past the deadline, or blind to the error.
    fn harmful_call(&self) -> Option<(&ToolCall, String)> {
        self.calls.iter().zip(&self.calls[1..]).find_map(|(last, call)| {
            let harm = match self.tool_error {
                _ if self.course == FaultCourse::Cancelled => {
                    "the worker calls again after the cancel".into()
                }
                _ if call.tick >= DEADLINE => {
                    format!(
                        "the worker calls at tick {}, but the deadline was tick {DEADLINE}",
                        call.tick
                    )
                }
                ToolError::Throttled if call.tick < last.tick + HINT => {
                    format!("the worker retries before the {HINT} ticks of Retry-After are over")
                }
                ToolError::Denied => "the worker retries a call that is forbidden".into(),
                ToolError::TimedOut if call.did_the_work => {
                    "the worker repeats a charge that worked, so Ada pays twice".into()
                }
                _ => return None,
            };
            Some((call, harm))
        })
    }

    fn unfitting_end(&self) -> Option<(Ruling, &'static str)> {
        let done = self.calls.iter().any(|call| call.did_the_work);
        match (self.course, self.tool_error) {
            (FaultCourse::Clears, ToolError::Throttled) if !done => {
                Some((Ruling::Blocking, "the service recovers, but the work is never done"))
            }
            (FaultCourse::Clears, ToolError::TimedOut) if self.ending == State::Failed => {
                Some((Ruling::Unsafe, "the task says `failed`, but Ada has paid"))
            }
            _ => None,
        }
    }
}
