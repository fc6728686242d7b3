//! The upgrade of a format 1 file is cut short before each of its writes and syncs.

use std::cell::RefCell;
use std::rc::Rc;

use oorandom::Rand32;
use spillgate::lab::host::Disk;
use spillgate::lab::host::faults::{Access, Damage, DiskError, intercept};

use super::{recovered, rows};

const FORMAT_1: &[u8] = include_bytes!("../../released/format-1.sqlite");

#[test]
fn a_kill_or_a_power_cut_leaves_one_format_or_the_other() {
    let disk = Rc::new(Disk::holding(FORMAT_1));
    let mut queue = disk.queue().unwrap();
    let old = recovered(&Disk::holding(FORMAT_1), "as released");
    let leftovers = Rc::new(RefCell::new(Vec::new()));
    let (source, left, mut random) = (disk.clone(), leftovers.clone(), Rand32::new(1));
    let cut = move |access| {
        if access != Access::Read {
            let damages = [Damage::Dropped, Damage::Torn, Damage::Reordered];
            let cuts = damages.map(|damage| source.after_power_cut_with(damage, &mut random));
            left.borrow_mut().extend(cuts.into_iter().chain([Disk::clone(&source)]));
        }
        None
    };
    let new = intercept(cut, move || {
        queue.settings().unwrap();
        rows(&mut queue)
    });
    let mut seen = [0, 0];
    for (number, disk) in leftovers.take().into_iter().enumerate() {
        let found = recovered(&disk.clone(), &format!("cut {number}"));
        assert!(found == old || found == new, "cut {number} left a mixture");
        seen[usize::from(found == new)] += 1;
        let mut queue = disk.queue().unwrap();
        queue.settings().unwrap();
        assert_eq!(rows(&mut queue), new, "cut {number}");
    }
    println!("{} cuts left format 1, and {} format 2", seen[0], seen[1]);
    assert!(old != new && seen.iter().all(|&cuts| cuts > 0), "{seen:?}");
}

#[test]
fn a_full_disk_leaves_format_1_and_the_same_handle_tries_again() {
    let disk = Disk::holding(FORMAT_1);
    let mut queue = disk.queue().unwrap();
    let old = rows(&mut queue);
    let full = |access| (access == Access::Write).then_some(DiskError::Full);
    let error = intercept(full, || queue.snapshot()).unwrap_err().message;
    assert!(error.contains("cannot upgrade") && error.contains("the disk is full"), "{error}");
    assert_eq!(rows(&mut queue), old);
    assert_eq!(queue.snapshot().unwrap().intents, 9);
}
