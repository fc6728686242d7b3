//! Hosts the judge of handlers with real processes. Every run gets new ones.

mod caveat;
mod conversation;
mod http;
mod messages;
mod process;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ffi::OsString;
use std::time::Duration;
use std::{io, thread};

use crate::cli::terminal::output;
use crate::cli::work::janitor_pool::JanitorPool;
use crate::cli::work::open_files;
use crate::lab::handler::{Ask, Delivery, HandlerJudge, HandlerVerdict, Turn, Want};
use crate::lab::wording::count;
use crate::{Error, ErrorCode, Result};
use caveat::Caveat;
use conversation::Conversation;
use process::Process;

/// Up to this many runs are played side by side, and as many processes load ahead of their runs.
const MOST_SIDE_BY_SIDE: usize = 16;
/// A run needs at most as many open files as this many commands of a worker.
const COMMANDS_PER_RUN: usize = 12;

pub struct Finding {
    pub verdict: HandlerVerdict,
    pub caveats: BTreeSet<Caveat>,
}

struct Host<'a> {
    command: &'a [OsString],
    patience: Duration,
    janitors: JanitorPool,
    /// The processes that were started early, so that they load while other runs go on.
    spares: VecDeque<Process>,
    /// The processes of the present runs, by the judge's numbers.
    in_use: HashMap<u32, Conversation>,
    caveats: BTreeSet<Caveat>,
}

pub fn drive(judge: HandlerJudge, command: &[OsString], patience: Duration) -> Result<Finding> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let side_by_side = (2 * cores).min(MOST_SIDE_BY_SIDE);
    let mut judge = judge.with_real_processes(side_by_side);
    // A limit that cannot be raised may still be enough. If it is not, a start fails and says so.
    let open_files = open_files::make_room(COMMANDS_PER_RUN * side_by_side).unwrap_or_default();
    let mut host = Host {
        command,
        patience,
        janitors: JanitorPool::new(open_files).map_err(cannot_host)?,
        spares: VecDeque::new(),
        in_use: HashMap::new(),
        caveats: BTreeSet::new(),
    };
    let mut replies = Vec::new();
    loop {
        let Turn { deliveries, runs, runs_left, faults, verdict, .. } = judge.turn(replies)?;
        host.kill_all_but(|number| judge.is_alive(number));
        if let Some(verdict) = verdict {
            return Ok(host.finish(verdict, judge.has_strayed()));
        }
        output::show_progress(&format!(
            "Trying {}: {} done, at least {runs_left} to go",
            count(faults, "fault"),
            count(runs, "run")
        ));
        // The first run shows whether the command works at all, before many copies of it start.
        let spares = if runs == 0 { 0 } else { side_by_side.min(runs_left) };
        replies = host.deliver(&deliveries, spares).map_err(cannot_host)?;
    }
}

impl Host<'_> {
    /// Returns the asks that follow each delivery, and keeps `spares` more processes loading.
    fn deliver(&mut self, deliveries: &[Delivery], spares: usize) -> io::Result<Vec<Vec<Ask>>> {
        let new = deliveries.iter().filter(|it| !self.in_use.contains_key(&it.process)).count();
        while self.spares.len() < new + spares {
            match Process::start(&self.janitors, self.command)? {
                Ok(process) => self.spares.push_back(process),
                Err(error) => {
                    let cause = format!("`{}` cannot start: {error}.", self.command[0].display());
                    return Ok(vec![broken(cause); deliveries.len()]);
                }
            }
        }
        let mut take = |Delivery { process, .. }: &Delivery| {
            self.in_use.remove(process).unwrap_or_else(|| {
                let spare = self.spares.pop_front().expect("one was started for each new number");
                Conversation::new(spare, self.patience)
            })
        };
        let mut busy: Vec<_> = deliveries.iter().map(|it| (it, take(it))).collect();
        let replies = thread::scope(|scope| {
            let turns = busy.iter_mut().map(|(delivery, conversation)| {
                thread::Builder::new().spawn_scoped(scope, || conversation.take(&delivery.inputs))
            });
            let turns = turns.collect::<io::Result<Vec<_>>>()?;
            let join = |turn: thread::ScopedJoinHandle<'_, Result<_, String>>| {
                turn.join().expect("a conversation does not panic").unwrap_or_else(broken)
            };
            Ok(turns.into_iter().map(join).collect())
        });
        self.in_use.extend(busy.into_iter().map(|(it, conversation)| (it.process, conversation)));
        replies
    }

    fn kill_all_but(&mut self, is_alive: impl Fn(u32) -> bool) {
        for (_, conversation) in self.in_use.extract_if(|&number, _| !is_alive(number)) {
            self.caveats.extend(conversation.caveats);
            conversation.process.kill(&self.janitors);
        }
    }

    fn finish(mut self, verdict: HandlerVerdict, has_strayed: bool) -> Finding {
        self.spares.into_iter().for_each(|spare| spare.kill(&self.janitors));
        self.caveats.extend(has_strayed.then_some(Caveat::Strays));
        Finding { verdict, caveats: self.caveats }
    }
}

/// The asks of a process that cannot be judged.
fn broken(cause: String) -> Vec<Ask> {
    vec![Ask { id: 0, line: None, want: Want::Broken(cause) }]
}

fn cannot_host(error: io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("cannot run the handler's processes: {error}"))
}
