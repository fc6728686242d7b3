//! `spillgate scenarios`: runs the eleven frozen scenarios with real child processes.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::processes::Processes;
use crate::cli::terminal::output;
use crate::command::Verdict;
use crate::lab::content::Lesson;
use crate::lab::scenarios;
use crate::lab::scenarios::Comparison;
use crate::{Error, ErrorCode, Result};

const RESULTS_FILE: &str = "results.json";

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Scenarios {
    /// Compare with the frozen values and with FILE (results.json, if there is one), and fail on
    /// any difference
    #[arg(long, value_name = "FILE")]
    check: Option<Option<PathBuf>>,
    /// Print the results document
    #[arg(long)]
    json: bool,
    /// Write the results document to results.json
    #[arg(long)]
    write: bool,
}

impl Scenarios {
    pub fn run(self) -> Verdict {
        self.try_run().unwrap_or_else(|error| output::print_failure(error, self.json))
    }

    fn try_run(&self) -> Result<Verdict> {
        let results = scenarios::run(Processes::of_this_program, 0)?;
        let document = format!("{results:#}\n");
        Ok(if let Some(file) = &self.check {
            let usual = Path::new(RESULTS_FILE);
            check(&results, file.as_deref().or(usual.exists().then_some(usual)))?
        } else if self.json {
            output::print_lines(document.lines().map(String::from), Verdict::Success)
        } else if self.write {
            fs::write(RESULTS_FILE, document).map_err(|error| {
                Error::new(ErrorCode::Storage, format!("{RESULTS_FILE}: {error}"))
            })?;
            output::print_lines([format!("Wrote {RESULTS_FILE}")], Verdict::Success)
        } else {
            table(&Comparison::of(&scenarios::values(), &results))?
        })
    }
}

fn table(comparison: &Comparison) -> Result<Verdict> {
    let mut lines =
        vec![format!("{:<33}{:<34}{:>6}  RESULT", "SCENARIO", "WHAT IT SHOWS", "VALUES")];
    for checked in &comparison.scenarios {
        let result = if checked.differences.is_empty() { "match" } else { "DIFFERS" };
        let title = Lesson::named(&checked.name)?.title;
        lines.push(format!("{:<33}{title:<34}{:>6}  {result}", checked.name, checked.values));
    }
    lines.push(String::new());
    lines.extend(report(comparison, "the frozen values"));
    Ok(output::print_lines(lines, verdict(comparison)))
}

fn check(results: &Value, file: Option<&Path>) -> Result<Verdict> {
    let mut references = vec![("the frozen values".to_owned(), scenarios::values())];
    if let Some(file) = file {
        let document = fs::read(file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        let name = file.display().to_string();
        let document = document.map_err(|error| Error::invalid(format!("{name}: {error}")))?;
        references.push((name, document));
    }
    let (mut lines, mut worst) = (Vec::new(), Verdict::Success);
    for (name, expected) in references {
        let comparison = Comparison::of(&expected, results);
        lines.extend(report(&comparison, &name));
        worst = worst.max(verdict(&comparison));
    }
    Ok(output::print_lines(lines, worst))
}

fn report(comparison: &Comparison, reference: &str) -> Vec<String> {
    let matching =
        comparison.scenarios.iter().filter(|checked| checked.differences.is_empty()).count();
    let limits = if comparison.limits.is_empty() { "" } else { ", but the limits differ" };
    let headline =
        format!("{matching} of {} match {reference}{limits}", comparison.scenarios.len());
    [headline]
        .into_iter()
        .chain(comparison.differences().map(|difference| format!("  {difference}")))
        .collect()
}

fn verdict(comparison: &Comparison) -> Verdict {
    if comparison.differences().next().is_none() { Verdict::Success } else { Verdict::Failure }
}
