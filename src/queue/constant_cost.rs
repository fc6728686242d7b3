//! Admit, claim and resolve cost the same at any backlog. Cost is counted in steps of SQLite's
//! virtual machine, which no busy computer can blur.

use rusqlite::{Connection, StatementStatus};

use super::executor::{Args, Executor, OnRow, Statement};
use super::{Admission, Claim, NewTask, Policy, Preset, Queue, Resolution, Resolved, Result};
use super::{Limits, Settings, Terms, Token, file};

struct Counting {
    connection: Connection,
    steps: i32,
}

impl Executor for Counting {
    fn run(&mut self, statement: Statement<'_>, args: Args<'_>, on_row: OnRow<'_>) -> Result<u64> {
        let changed = self.connection.run(statement, args, on_row)?;
        if statement.name != "create_schema" {
            let prepared = self.connection.prepare_cached(statement.sql)?;
            self.steps += prepared.reset_status(StatementStatus::VmStep);
        }
        Ok(changed)
    }
}

#[derive(Clone, Copy, Debug)]
enum Backlog {
    Queued,
    Delayed,
    Inflight,
    Quarantined,
    Finished,
}

fn claim(queue: &mut Queue<Counting>) -> Token {
    match queue.claim(Terms::default()).unwrap() {
        Claim::Claimed(task) => task.token,
        empty => panic!("{empty:?}"),
    }
}

fn queue_with(backlog: Backlog, tasks: u64) -> Queue<Counting> {
    let connection = file::with_statement_cache(Connection::open_in_memory().unwrap());
    let mut queue = Queue::over(Counting { connection, steps: 0 });
    let limits = Limits { tenant_slots: 1, ..Settings::default().limits };
    queue.init(&Settings { limits, ..Preset::Lesson.settings() }).unwrap();
    let delay = matches!(backlog, Backlog::Delayed).then_some(50);
    let policy = Policy { delay, deadline: Some(100), ..Policy::default() };
    for name in (0..tasks).map(|number| format!("old{number:04}")) {
        let admitted = queue.admit(&NewTask::new(&name, &name, "x").with_policy(policy));
        assert_eq!(admitted, Ok(Admission::Accepted { bytes: 1 }));
        let resolution = match backlog {
            Backlog::Queued | Backlog::Delayed => continue,
            Backlog::Inflight => None,
            Backlog::Quarantined => Some(Resolution::Quarantine(None)),
            Backlog::Finished => Some(Resolution::Done(None)),
        };
        let token = claim(&mut queue);
        if let Some(resolution) = resolution {
            let _ = queue.resolve(&token, resolution).unwrap();
        }
    }
    queue
}

/// The steps of an admit, a refused admit, a claim, a resolve and one more claim.
fn costs(mut queue: Queue<Counting>) -> Vec<i32> {
    let mut totals = vec![queue.executor.steps];
    assert_eq!(queue.admit(&NewTask::new("a", "t", "x")), Ok(Admission::Accepted { bytes: 1 }));
    totals.push(queue.executor.steps);
    assert!(matches!(queue.admit(&NewTask::new("b", "t", "x")), Ok(Admission::TenantFull(_))));
    totals.push(queue.executor.steps);
    let token = claim(&mut queue);
    totals.push(queue.executor.steps);
    assert_eq!(queue.resolve(&token, Resolution::Done(None)), Ok(Resolved::Done));
    totals.push(queue.executor.steps);
    let _ = queue.claim(Terms::default()).unwrap();
    totals.push(queue.executor.steps);
    totals.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn no_kind_of_backlog_makes_an_operation_dearer() {
    use Backlog::{Delayed, Finished, Inflight, Quarantined, Queued};
    for backlog in [Queued, Delayed, Inflight, Quarantined, Finished] {
        let small = costs(queue_with(backlog, 5));
        assert!(small.iter().all(|&steps| steps > 0), "nothing was counted");
        assert_eq!(costs(queue_with(backlog, 500)), small, "{backlog:?}");
    }
}
