//! `spillgate flow`: the crash and resume experiment.

mod evaluate;
mod publisher;
mod run;
mod steps;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::terminal::output;
use crate::cli::terminal::table::{Table, excerpt, or_dash};
use crate::cli::terminal::units::moment;
use crate::command::Verdict;
use crate::lab::wording::count;
use crate::read::{Inspect, TaskDetails};
use crate::{Admission, Clock, Error, NewTask, Policy, Queue, Result, Settings, State};
use publisher::Publisher;
use steps::{ORDERS, STEPS};

const TASK_ID: &str = "report";

const SCOPE: &str =
    "This proves a local protocol, not exactly-once delivery by any remote service.";

const EXAMPLE: &str = "\
Example:
  spillgate flow submit --db crash.sqlite
  spillgate flow run --db crash.sqlite --lease-seconds 2 --fault after_collect
  spillgate flow inspect --db crash.sqlite
  spillgate flow run --db crash.sqlite
  spillgate flow evaluate --db crash.sqlite";

#[derive(Args)]
#[command(after_help = format!("{EXAMPLE}\n\n{SCOPE}"))]
pub struct Flow {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Create the queue and admit the experiment's one task
    Submit(Files),
    /// Wait out any earlier lease, then do the steps that are not saved
    Run(run::Run),
    /// Show the task, its checkpoints and the publisher's receipts
    Inspect(Look),
    /// Check the evidence item by item; exits with 1 if any is wrong
    Evaluate(Look),
}

#[derive(Args)]
struct Files {
    /// The queue's file; the publisher's has the same name plus `.publisher`
    #[arg(long)]
    db: PathBuf,
}

#[derive(Args)]
struct Look {
    #[command(flatten)]
    files: Files,
    /// Print one line of JSON, errors too
    #[arg(long)]
    json: bool,
}

impl Flow {
    pub fn run(self) -> Verdict {
        let (outcome, json) = match self.action {
            Action::Submit(Files { db }) => (submit(&db), false),
            Action::Run(run) => (run.run(), false),
            Action::Inspect(Look { files, json }) => (inspect(&files.db, json), json),
            Action::Evaluate(Look { files, json }) => (evaluate::evaluate(&files.db, json), json),
        };
        outcome.unwrap_or_else(|error| output::print_failure(error, json))
    }
}

fn submit(db: &Path) -> Result<Verdict> {
    let mut queue = Queue::create(db, &Settings::default())?;
    require_no_other_work(&mut queue, db)?;
    let policy = Policy { idempotent: Some(true), ..Policy::default() };
    let line = match queue.admit(&NewTask::new(TASK_ID, "flow", ORDERS).with_policy(policy))? {
        Admission::Accepted { .. } => {
            format!("accepted: {TASK_ID} is queued, with the steps {}", STEPS.join(", "))
        }
        Admission::Replay { .. } => {
            format!("replay: {TASK_ID} was submitted before; to start over, use a new file")
        }
        _ => return Err(other_work(db)),
    };
    Ok(output::print_lines([line], Verdict::Success))
}

/// Refuses a queue with other tasks, since the experiment's claim could take one of them.
fn require_no_other_work(queue: &mut Queue, db: &Path) -> Result<()> {
    let own = matches!(queue.inspect(TASK_ID)?, Inspect::Found(task) if task.payload == ORDERS);
    let tasks: u64 = queue.stats()?.states.values().sum();
    if tasks == u64::from(own) { Ok(()) } else { Err(other_work(db)) }
}

fn other_work(db: &Path) -> Error {
    let db = db.display();
    Error::invalid(format!("{db} holds other work: give the experiment a file of its own"))
}

/// An open experiment: its queue, the current state of its task, and its publisher.
struct Experiment {
    queue: Queue,
    task: TaskDetails,
    publisher: Publisher,
}

impl Experiment {
    fn open(db: &Path) -> Result<Self> {
        let unsubmitted =
            || Error::invalid(format!("{} has no experiment: run `flow submit`", db.display()));
        if !db.exists() {
            return Err(unsubmitted());
        }
        let mut queue = Queue::open(db)?;
        let Inspect::Found(task) = queue.inspect(TASK_ID)? else { return Err(unsubmitted()) };
        let publisher = Publisher::beside(db, queue.settings()?.seed);
        Ok(Self { queue, task: *task, publisher })
    }
}

fn inspect(db: &Path, json: bool) -> Result<Verdict> {
    let Experiment { task, publisher, .. } = Experiment::open(db)?;
    let receipts = publisher.receipts()?;
    if json {
        let reply = json!({ "status": "found", "task": task, "receipts": receipts });
        return Ok(output::print_value(&reply, Verdict::Success));
    }
    let mut lines = vec![standing(&task)];
    lines.extend(Table::under(["STEP", "CHECKPOINT", "VALUE"]).lines(STEPS.map(|step| {
        let saved = task.saved_by.get(step).map(|by| format!("saved by generation {by}"));
        let value = task.checkpoints.get(step).map(|value| excerpt(value));
        [step.into(), or_dash(saved), or_dash(value)]
    })));
    lines.push(format!("the publisher holds {}", count(receipts.len(), "receipt")));
    lines.extend(Table::under(["RECEIPT", "OPERATION KEY", "DOCUMENT"]).lines(
        receipts.into_iter().map(|receipt| {
            [receipt.number.to_string(), or_dash(receipt.operation_key), excerpt(&receipt.document)]
        }),
    ));
    Ok(output::print_lines(lines, Verdict::Success))
}

fn standing(TaskDetails { record: task, now, .. }: &TaskDetails) -> String {
    let lease = moment(task.lease_end, *now, Clock::Wall);
    let more = match task.state {
        State::Inflight if task.lease_end > *now => {
            format!(": still running as far as the queue knows, and its lease ends {lease}")
        }
        State::Inflight => format!(": its lease lapsed {lease}, so the next run takes over"),
        _ => task.reason.map(|reason| format!(" ({reason})")).unwrap_or_default(),
    };
    format!("{TASK_ID} is {} at generation {}{more}", task.state, task.generation)
}
