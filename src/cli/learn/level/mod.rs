//! `spillgate judge LEVEL`: a level's story, its starters, and the ruling on a real handler.

mod host;
mod ruling;
mod starters;

use std::ffi::OsString;
use std::time::Duration;

use crate::cli::terminal::output;
use crate::cli::terminal::units::{Span, ticks};
use crate::command::Verdict;
use crate::lab::content::{Level, without_term_marks};
use crate::lab::handler::HandlerJudge;
use crate::{Clock, Error, Result};
use starters::Language;

const USUAL_FAULTS: usize = 2;
const USUAL_PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct LevelFlags {
    /// Print the level's starter, a handler with one bug
    #[arg(long, value_name = "LANGUAGE", requires = "exercise", conflicts_with = "judged")]
    starter: Option<Language>,
    /// The most faults in one run of a handler, from 0 to 3 [default: 2]
    #[arg(long, value_name = "N", requires = "command")]
    faults: Option<usize>,
    /// The longest that a handler may take to load, or to reach its next wait [default: 60s]
    #[arg(long, value_name = "DURATION", requires = "command")]
    patience: Option<Span>,
}

impl LevelFlags {
    pub fn respond(&self, level: Level, command: &[OsString], json: bool) -> Result<Verdict> {
        if command.is_empty() {
            let text = match self.starter {
                Some(language) => starters::of(&level, language)?,
                None => story(&level),
            };
            return Ok(output::print_lines(text.lines().map(String::from), Verdict::Success));
        }
        let patience = match ticks("--patience", self.patience, Clock::Wall)? {
            Some(0) => return Err(Error::invalid("--patience must be more than 0")),
            given => given.map_or(USUAL_PATIENCE, Duration::from_millis),
        };
        let panels = level.show.clone();
        let judge = HandlerJudge::new(level, self.faults.unwrap_or(USUAL_FAULTS))?;
        let finding = host::drive(judge, command, patience);
        output::show_progress("");
        Ok(ruling::print(&finding?, &panels, json))
    }

    /// Fails if one of these flags was given for `name`, which is not a level.
    pub fn refuse_for(&self, name: &str) -> Result<()> {
        if self.starter.is_some() || self.faults.is_some() || self.patience.is_some() {
            return Err(Error::invalid(format!(
                "there is no level `{name}`; `spillgate judge` names them"
            )));
        }
        Ok(())
    }
}

pub fn needs_a_command(name: &str) -> Error {
    Error::invalid(format!(
        "put your handler's command after `--`, as in `spillgate judge {name} -- python3 handler.py`"
    ))
}

fn story(Level { name, title, story, promises, conditions, .. }: &Level) -> String {
    let paragraphs = |prose: &str| without_term_marks(prose).replace('\n', "\n\n");
    let promises = without_term_marks(&promises.join("\n  - "));
    format!(
        "{title}\n\n{}\n\nYour handler must keep these promises:\n  - {promises}\n\n{}\n\n\
         To begin:\n  spillgate judge {name} --starter python > handler.py\n  \
         spillgate judge {name} -- python3 handler.py",
        paragraphs(story),
        paragraphs(conditions)
    )
}
