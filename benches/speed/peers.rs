//! Spillgate against other queues and a bare insert, at equal durability.

use std::path::Path;

use spillgate::Durability;

use crate::Result;
use crate::contenders::Field;
use crate::timing::{Work, print_row, rates};

pub fn run(folder: &Path) -> Result<()> {
    for bytes in [100, 16 << 10] {
        let process = Field { folder, durability: Durability::Process, bytes };
        let title = format!("Life cycles, `process` durability, {bytes} bytes");
        compare(&title, one_caller(process)?)?;

        let full = Field { durability: Durability::Full, ..process };
        let mut cases = one_caller(full)?;
        cases.push(("Spillgate, 16 threads on one handle", full.threads()?));
        cases.push(("Spillgate, streamed through `pipe`", full.pipe()?));
        compare(&format!("Life cycles, `full` durability, {bytes} bytes"), cases)?;

        let cases = vec![
            ("a bare insert", full.bare_inserts()?),
            ("Spillgate, one caller", full.admits()?),
        ];
        compare(&format!("Admits, `full` durability, {bytes} bytes"), cases)?;
    }
    Ok(())
}

type Case = (&'static str, Work);

fn one_caller(field: Field<'_>) -> Result<Vec<Case>> {
    Ok(vec![
        ("plainjob", field.plainjob("")?),
        ("plainjob with our pragmas", field.plainjob(&field.our_pragmas())?),
        ("honker", field.honker()?),
        ("Spillgate, one caller, three commits", field.three_commits()?),
        ("Spillgate, one caller, two commits", field.two_commits()?),
    ])
}

/// Ratios are to the first case.
fn compare(title: &str, cases: Vec<Case>) -> Result<()> {
    println!("\n{title}");
    let (rows, work): (Vec<_>, _) = cases.into_iter().unzip();
    let rates = rates(work, 4096)?;
    for (name, rate) in rows.into_iter().zip(&rates) {
        print_row(name, &format!("{rate:.0}/s"), rate / rates[0], "x");
    }
    Ok(())
}
