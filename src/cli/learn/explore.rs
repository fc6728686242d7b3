//! `spillgate explore`: the search for a design's shortest failure.

use serde_json::Value;

use crate::cli::terminal::output;
use crate::command::Verdict;
use crate::lab::content;
use crate::lab::content::Challenge;
use crate::lab::host::Design;
use crate::lab::search::{ARENAS, Progress, Search};
use crate::{Error, Result};

const STATES_BETWEEN_REPORTS: usize = 1_000;

#[derive(clap::Args)]
pub struct Explore {
    /// A flawed design to search, instead of the real one
    #[arg(long, value_name = "NAME")]
    design: Option<String>,
    /// List the flawed designs
    #[arg(long, conflicts_with = "design")]
    list: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn design_named(name: Option<&str>) -> Result<Design> {
    name.map_or(Ok(Design::default()), content::design_named)
        .map_err(|error| Error::invalid(format!("{error}; `spillgate explore --list` names them")))
}

impl Explore {
    pub fn run(self) -> Verdict {
        let outcome = if self.list { self.list() } else { self.search() };
        outcome.unwrap_or_else(|error| output::print_failure(error, self.json))
    }

    fn list(&self) -> Result<Verdict> {
        let all = Challenge::all()?;
        let lines = if self.json {
            vec![Value::from_iter(all.into_iter().map(|challenge| challenge.name)).to_string()]
        } else {
            all.iter()
                .map(|challenge| format!("{:<24} {}", challenge.name, challenge.title))
                .collect()
        };
        Ok(output::print_lines(lines, Verdict::Success))
    }

    fn search(&self) -> Result<Verdict> {
        let design = design_named(self.design.as_deref())?;
        let mut search = Search::new(design.clone(), ARENAS)?;
        let progress = loop {
            let progress = search.advance(STATES_BETWEEN_REPORTS)?;
            if progress.finished {
                break progress;
            }
            output::show_progress(&format!("{} states so far", progress.states));
        };
        output::show_progress("");
        // Finding a flaw in a flawed design is the search doing its job.
        let verdict = if design.is_real() && progress.violation.is_some() {
            Verdict::Failure
        } else {
            Verdict::Success
        };
        if self.json {
            return Ok(output::print_value(&progress, verdict));
        }
        Ok(output::print_lines(self.report(&progress), verdict))
    }

    fn report(&self, progress: &Progress) -> Vec<String> {
        let effort = format!("{} states and {} transitions", progress.states, progress.transitions);
        if let Some(found) = &progress.violation {
            let design = self.design.as_deref().unwrap_or("real");
            let heading = [
                format!("# {} is broken: {}", found.invariant, found.detail),
                format!("# Found in {effort}. To replay it: spillgate run FILE --design {design}"),
            ];
            return heading.into_iter().chain(found.script.lines().map(String::from)).collect();
        }
        let mut lines = vec![format!("No violation in {effort}, within these bounds:")];
        for searched in &progress.arenas {
            let arena = searched.arena;
            let reached: Vec<_> = arena
                .sometimes
                .iter()
                .copied()
                .filter(|outcome| !searched.not_reached.contains(outcome))
                .collect();
            lines.push(format!(
                "  {:<10}{:>6} states: {}",
                arena.name, searched.states, arena.bounds
            ));
            lines.push(format!("{:26}reached {}", "", reached.join(", ")));
            lines.extend(
                searched
                    .not_reached
                    .iter()
                    .map(|outcome| format!("{:26}NEVER reached {outcome}", "")),
            );
        }
        lines
    }
}
