//! Writes a plan as a POSIX shell script. Each command is a process, so it can crash and race.

use serde_json::{Map, Value};

use super::javascript::literal;
use super::plan::{Ending, Part, PlannedCommand};
use super::source::{ONE_ORDER, SourceText};
use crate::lab::host::Crash;
use crate::lab::wording::is_unprintable;

pub fn write(plan: &[Part], title: Option<&str>) -> String {
    let mut source = SourceText::new("", "#");
    source.code("#!/bin/sh");
    source.opening(
        title,
        "Save this as lesson.sh, with `spillgate` on the PATH: `sh lesson.sh`.\n\
         A refusal exits with 3, so there is no `set -e`.",
    );
    source.code("\ncd \"$(mktemp -d)\" || exit");
    let (mut queues, mut file) = (0, String::new());
    for (place, part) in plan.iter().enumerate() {
        match part {
            Part::Aside(words) => source.heading(words),
            Part::FreshQueue(call) => {
                queues += 1;
                file =
                    if queues == 1 { "jobs.sqlite".into() } else { format!("jobs{queues}.sqlite") };
                source.heading(&call.heading);
                source.code(&command(call, &file));
            }
            Part::PlannedCommand(call) => alone(&mut source, call, &file),
            // Later commands depend on the order that this race took, so it runs in sequence.
            Part::Race(calls) if has_calls(&plan[place + 1..]) => {
                source.heading(ONE_ORDER);
                calls.iter().for_each(|call| alone(&mut source, call, &file));
            }
            Part::Race(calls) => race(&mut source, calls, &file),
        }
    }
    source.code("\necho \"The files are in $PWD\"");
    source.text
}

/// Whether another command follows on the same queue.
fn has_calls(rest: &[Part]) -> bool {
    let next = rest.iter().find(|part| !matches!(part, Part::Aside(_)));
    matches!(next, Some(Part::PlannedCommand(_) | Part::Race(_)))
}

fn alone(source: &mut SourceText, call: &PlannedCommand, file: &str) {
    source.heading(&call.heading);
    let command = command(call, file);
    match &call.ending {
        Ending::Replied { status, facts } => {
            source.code(&command);
            source.outcome(status, facts);
        }
        Ending::Crashed { at, stored } => {
            let flag = if matches!(at, Crash::At(_)) { "at" } else { "after" };
            source.code(&format!(
                "{command} \\\n  --crash-{flag} {at} || echo \"crashed: exit code $?\""
            ));
            source.outcome(
                "crashed",
                if *stored { ", after its commit" } else { ", with nothing stored" },
            );
        }
    }
}

fn race(source: &mut SourceText, calls: &[PlannedCommand], file: &str) {
    source.heading("A real race: the order differs from run to run.");
    let mut tally = Vec::new();
    for (place, call) in calls.iter().enumerate() {
        source.code(&format!("{} &", command(call, file)));
        let same = |other: &&PlannedCommand| other.status() == call.status();
        if !calls[..place].iter().any(|other| same(&other)) {
            tally.push(format!("{} {}", calls.iter().filter(same).count(), call.status()));
        }
    }
    source.code("wait");
    source.outcome(&tally.join(", "), ", if they arrive as written");
}

fn command(call: &PlannedCommand, file: &str) -> String {
    if needs_pipe(call) {
        let json = word(&literal(&call.fields.clone().into(), true));
        return format!("printf '%s\\n' {json} |\n  spillgate pipe {file}");
    }
    let mut line = format!("spillgate {} {file}", call.command.op());
    add_flags(&mut line, "", &call.fields);
    line
}

/// Whether a command must go through `pipe`. Flags cannot escape text, crash after a statement or
/// stop a purge after one batch, and they refuse bad input with other errors.
fn needs_pipe(call: &PlannedCommand) -> bool {
    call.fields.values().filter_map(Value::as_str).any(|text| text.contains(is_unprintable))
        || matches!(
            call.ending,
            Ending::Crashed { at: Crash::After(_) | Crash::AfterStatement(..), .. }
        )
        || call.leaves_more
        || call.status() == "error"
}

/// The flags that take no value.
const SWITCHES: [&str; 4] = ["quarantine", "unsettled", "estimated", "is_answer"];

fn add_flags(line: &mut String, group: &str, fields: &Map<String, Value>) {
    for (field, value) in fields {
        let prefix = if group == "breaker" { "breaker-" } else { "" };
        let flag = format!(" --{prefix}{}", field.replace('_', "-"));
        match value {
            _ if group == "cost" => *line += &with_text(" --cost", &format!("{field}={value}")),
            _ if field == "op" => {}
            Value::Object(inner) => add_flags(line, field, inner),
            Value::String(text) => *line += &with_text(&flag, text),
            Value::Bool(true) => *line += &flag,
            Value::Bool(false) if SWITCHES.contains(&field.as_str()) => {}
            _ => *line += &format!("{flag} {value}"),
        }
    }
}

fn with_text(flag: &str, text: &str) -> String {
    format!("{flag}{}{}", if text.starts_with('-') { "=" } else { " " }, word(text))
}

fn word(text: &str) -> String {
    let plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.=".contains(letter);
    if text.starts_with(|letter: char| letter.is_ascii_alphanumeric()) && text.chars().all(plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
