//! Writes a plan as an ES module that uses the npm package.

use serde_json::Value;

use super::plan::{Ending, Part, PlannedCommand};
use super::source::{ONE_ORDER, SourceText};
use super::text::{capitalised, quoted};

/// A longer request gets a line for each field.
const WIDTH: usize = 100;

const TOKEN_OF: &str = r#"
/** Prints a claim, and returns the proof of it that a worker's later calls show. */
function tokenOf(claim) {
  console.log(claim);
  if (claim.status !== "claimed") throw new Error("no task is due");
  return { id: claim.id, generation: claim.generation };
}"#;

pub fn write(plan: &[Part], title: Option<&str>) -> String {
    let mut source = SourceText::new("", "//");
    source.opening(
        title,
        "Save this as lesson.mjs where the spillgate package is installed: `node lesson.mjs`.\n\
         The queue lives in memory.",
    );
    source.code("\nimport { open } from \"spillgate\";");
    let restarts = plan[1..].iter().any(|part| matches!(part, Part::FreshQueue(_)));
    let mut opening = if restarts { "let queue" } else { "const queue" };
    for part in plan {
        match part {
            Part::Aside(words) => source.heading(words),
            Part::FreshQueue(call) => {
                source.heading(&call.heading);
                source.code(&format!("{opening} = await open();"));
                source.code(&statement(call, "", ""));
                opening = "queue.close();\nqueue";
            }
            Part::PlannedCommand(call) => make(&mut source, call),
            Part::Race(calls) => {
                source.heading(ONE_ORDER);
                calls.iter().for_each(|call| make(&mut source, call));
            }
        }
    }
    source.code("\nqueue.close();");
    if plan.iter().flat_map(Part::calls).any(|call| call.keeps.is_some()) {
        source.code(TOKEN_OF);
    }
    source.text
}

fn make(source: &mut SourceText, call: &PlannedCommand) {
    if !source.introduce(call) {
        return;
    }
    let Ending::Replied { status, facts } = &call.ending else {
        return source.code(&statement(call, "", ""));
    };
    let taker = match &call.keeps {
        Some(name) => format!("const token{} = tokenOf(", capitalised(name)),
        None => "console.log(".into(),
    };
    source.code(&statement(call, &taker, ")"));
    source.outcome(status, facts);
}

fn statement(call: &PlannedCommand, before: &str, after: &str) -> String {
    let mut entries = Vec::new();
    for (field, value) in &call.fields {
        match (field.as_str(), &call.token) {
            ("id", Some(name)) => entries.push(format!("...token{}", capitalised(name))),
            ("generation", Some(_)) => {}
            _ => entries.push(entry(field, value, false)),
        }
    }
    let line = format!("{before}queue.apply({{ {} }}){after};", entries.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    format!("{before}queue.apply({{\n  {},\n}}){after};", entries.join(",\n  "))
}

/// Writes `value` as a JavaScript literal. With `as_json`, every key is quoted.
pub fn literal(value: &Value, as_json: bool) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Object(fields) if !fields.is_empty() => {
            let entries: Vec<_> =
                fields.iter().map(|(key, value)| entry(key, value, as_json)).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        _ => value.to_string(),
    }
}

fn entry(key: &str, value: &Value, as_json: bool) -> String {
    let plain =
        !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_');
    let key = match key {
        _ if as_json || !plain => quoted(key),
        // Written any other way, an account of this name would set the object's prototype.
        "__proto__" => format!("[{}]", quoted(key)),
        _ => key.into(),
    };
    format!("{key}: {}", literal(value, as_json))
}
