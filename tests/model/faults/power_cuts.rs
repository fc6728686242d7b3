//! The power fails before every write and sync of a workload, and after every reply.

use std::cell::RefCell;
use std::rc::Rc;

use oorandom::Rand32;
use serde_json::Value;
use spillgate::Queue;
use spillgate::lab::host::Disk;
use spillgate::lab::host::faults::{Access, Damage, intercept};

use super::{Rows, apply, checkpoint_often, recovered, rows, size, workload};

const COMMANDS: usize = 40;
const DAMAGES: [Damage; 3] = [Damage::Dropped, Damage::Torn, Damage::Reordered];

#[derive(Debug, Default)]
struct Tally {
    cuts: usize,
    /// Cuts that undid a command which had been answered.
    losses: usize,
    /// Cuts that kept the command which was under way.
    kept_unanswered: usize,
    /// Commits that were followed by a WAL checkpoint. They can be detected only at `full`.
    checkpoints: usize,
    /// Workloads whose purge removed something.
    purges: usize,
}

struct Workload<'a> {
    seed: u64,
    disk: Rc<Disk>,
    queue: Queue,
    /// The rows after each reply so far.
    history: Vec<Rows>,
    tally: &'a mut Tally,
}

impl Workload<'_> {
    fn run(seed: u64, durability: &str, tally: &mut Tally) {
        let mut commands = workload(seed, COMMANDS);
        commands[0]["durability"] = durability.into();
        commands[0]["order"] = ["fifo", "round_robin"][seed as usize % 2].into();
        let disk = Rc::new(Disk::default());
        let queue = disk.queue().unwrap();
        let mut this = Workload { seed, disk, queue, history: vec![Rows::new()], tally };
        this.under_cuts(|queue, _| assert_eq!(apply(queue, &commands[0])["status"], "created"));
        let (mut random, mut rest) = (Rand32::new(seed), &commands[1..]);
        while !rest.is_empty() {
            checkpoint_often(&mut this.queue);
            let length = if random.rand_range(0..8) == 0 { rest.len().min(4) } else { 1 };
            let batch = rest.split_off(..length).unwrap();
            this.under_cuts(|queue, _| commit(queue, batch));
            if random.rand_range(0..20) == 0 {
                this.under_cuts(reopen);
            }
        }
        this.under_cuts(reopen);
        let intents =
            |rows: &Rows| rows.iter().find(|(name, _)| name == "intents").map(|it| it.1.len());
        let most = this.history.iter().map(intents).max().unwrap();
        this.tally.purges += usize::from(intents(this.history.last().unwrap()) < most);
    }

    fn under_cuts(&mut self, work: impl FnOnce(&mut Queue, &Disk)) {
        let step = self.history.len();
        let mut random = Rand32::new_inc(self.seed, step as u64);
        let (disk, cuts) = (self.disk.clone(), Rc::new(RefCell::new(Vec::new())));
        let taken = cuts.clone();
        let cut = move |access| {
            if access != Access::Read {
                let left = DAMAGES.map(|damage| disk.after_power_cut_with(damage, &mut random));
                taken.borrow_mut().push((access, left));
            }
            None
        };
        intercept(cut, || work(&mut self.queue, &self.disk));
        self.history.push(rows(&mut self.queue));

        let cuts = cuts.take();
        let syncs = cuts.iter().filter(|(access, _)| *access == Access::Sync).count();
        let changed = step > 1 && self.history[step] != self.history[step - 1];
        // A commit alone syncs at most twice: the WAL's header and the WAL.
        self.tally.checkpoints += usize::from(changed && syncs > 2);
        for (number, (access, left)) in cuts.into_iter().enumerate() {
            for (damage, disk) in DAMAGES.iter().zip(left) {
                self.judge(&disk, step - 1, &format!("{damage:?} before {access:?} {number}"));
            }
        }
        for damage in DAMAGES {
            let disk = self.disk.after_power_cut_with(damage, &mut random);
            self.judge(&disk, step, &format!("{damage:?} after the reply"));
        }
    }

    /// Checks that `disk` holds the queue exactly as it was after some commit, at any durability.
    fn judge(&mut self, disk: &Disk, answered: usize, cut: &str) {
        let context = format!("seed {}, step {}, {cut}", self.seed, self.history.len() - 1);
        let found = recovered(disk, &context);
        assert!(self.history.contains(&found), "{context}: no commit left {found:?}");
        self.tally.cuts += 1;
        if !self.history[answered..].contains(&found) {
            self.tally.losses += 1;
        } else if found != self.history[answered] {
            self.tally.kept_unanswered += 1;
        }
    }
}

fn commit(queue: &mut Queue, batch: &[Value]) {
    let send = |queue: &mut Queue| {
        batch.iter().for_each(|command| assert_ne!(apply(queue, command)["code"], "storage"));
        Ok(())
    };
    if batch.len() == 1 { send(queue) } else { queue.together(send) }.unwrap();
}

/// Closes and reopens the queue. Closing checkpoints the WAL and deletes it.
fn reopen(queue: &mut Queue, disk: &Disk) {
    *queue = Queue::in_memory();
    *queue = disk.queue().unwrap();
    queue.settings().unwrap();
}

fn cut_power(durability: &str, cuts: usize) -> Tally {
    let (mut tally, mut seeds) = (Tally::default(), 0..);
    while tally.cuts < cuts {
        Workload::run(seeds.next().unwrap(), durability, &mut tally);
    }
    println!("{durability} durability, {} workloads: {tally:?}", seeds.start);
    tally
}

#[test]
fn at_full_durability_no_power_cut_undoes_a_reply() {
    let tally = cut_power("full", size("CUTS", 2_000));
    assert_eq!(tally.losses, 0);
    assert!(tally.checkpoints > 0 && tally.purges > 0 && tally.kept_unanswered > 0, "{tally:?}");
}

#[test]
fn at_process_durability_some_do_and_the_file_stays_sound() {
    assert!(cut_power("process", size("CUTS", 1)).losses > 0);
}
