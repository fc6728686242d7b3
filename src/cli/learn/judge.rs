//! `spillgate judge`: the course's exercises and levels, without the page.

use std::ffi::OsString;

use super::input;
#[cfg(unix)]
use super::level::{self, LevelFlags};
use crate::cli::terminal::output;
use crate::command::Verdict;
use crate::lab::content::{CourseFile, Exercise, Form, Level, without_term_marks};
use crate::lab::judge;
use crate::lab::judge::{Judgement, Ruling};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Judge {
    /// An exercise's name or file, or a level's name. Without one, they are listed
    #[arg(value_name = "NAME")]
    exercise: Option<String>,
    /// The answer to an exercise. Without one, the task is printed
    #[arg(allow_hyphen_values = true, group = "judged")]
    answer: Option<String>,
    /// Print the ruling as JSON
    #[arg(long, requires = "judged")]
    json: bool,
    #[cfg(unix)]
    #[command(flatten)]
    level: LevelFlags,
    /// A level's handler, as `work --serve` takes it. Without one, the story is printed
    #[arg(last = true, value_name = "CMD", group = "judged")]
    command: Vec<OsString>,
}

impl Judge {
    pub fn run(self) -> Verdict {
        self.respond().unwrap_or_else(|error| output::print_failure(error, self.json))
    }

    fn respond(&self) -> Result<Verdict> {
        let Some(name) = &self.exercise else {
            return Ok(output::print_lines(list()?, Verdict::Success));
        };
        #[cfg(unix)]
        match (Level::named(name), &self.answer) {
            (Ok(level), None) => return self.level.respond(level, &self.command, self.json),
            (Ok(_), Some(_)) => return Err(level::needs_a_command(name)),
            (Err(_), _) => self.level.refuse_for(name)?,
        }
        let exercise = match Exercise::named(name) {
            Ok(exercise) => exercise,
            Err(_) if input::is_file(name) => match input::course_file(name)? {
                CourseFile::Exercise(exercise) => exercise,
                _ => return Err(Error::invalid(format!("{name}: this file is not an exercise"))),
            },
            Err(error) => {
                return Err(Error::invalid(format!("{error}; `spillgate judge` names them")));
            }
        };
        let answer = match (&self.answer, &self.command[..]) {
            (Some(answer), _) => answer.into(),
            (None, [answer]) => answer.to_string_lossy(),
            (None, []) => return Ok(output::print_lines(task(&exercise), Verdict::Success)),
            _ => {
                return Err(Error::invalid(format!("{name} is an exercise, and takes one answer")));
            }
        };
        let judgement = judge::Judge::new(&exercise, &answer)?.advance(usize::MAX)?.clone();
        let right = judgement.ruling == Some(Ruling::Right);
        let verdict = if right { Verdict::Success } else { Verdict::Refusal };
        if self.json {
            return Ok(output::print_value(&judgement, verdict));
        }
        Ok(output::print_lines(report(&judgement), verdict))
    }
}

fn list() -> Result<Vec<String>> {
    let exercises = Exercise::all()?.into_iter().map(|it| format!("{:<16} {}", it.name, it.title));
    let levels =
        Level::all()?.into_iter().map(|it| format!("{:<16} Handler: {}", it.name, it.title));
    Ok(exercises.chain(levels).collect())
}

fn task(exercise: &Exercise) -> Vec<String> {
    let form = match &exercise.form {
        Form::Guard(blank) => format!("{}YOUR GUARD{}", blank.before, blank.after),
        Form::Table => format!("A row for each fault, as in:\n{}", exercise.draft),
    };
    let names = exercise.names.iter().map(|(name, meaning)| format!("  {name:<12} {meaning}\n"));
    let task = without_term_marks(&exercise.task).replace('\n', "\n\n");
    let text = format!("{}\n\n{task}\n\n{form}\n\n{}", exercise.title, names.collect::<String>());
    text.lines().map(String::from).collect()
}

/// Formats a judgement as a script for `run`: the worst run, with everything else in comments.
fn report(Judgement { ruling, effort, findings, .. }: &Judgement) -> Vec<String> {
    let ruling = match ruling {
        Some(Ruling::Right) => "Right",
        Some(Ruling::Blocking) => "Safe, but it blocks valid work",
        _ => "Unsafe",
    };
    let worst = findings.first().filter(|worst| worst.ruling != Ruling::Right);
    let script = worst.into_iter().flat_map(|worst| worst.script.lines().map(String::from));
    let details = findings.iter().map(|finding| format!("# {}", finding.detail));
    [format!("# {ruling} ({effort})")].into_iter().chain(details).chain(script).collect()
}
