//! Writes a plan as a `main.rs` that uses the typed Rust API.

use serde_json::{Map, Value};

use super::plan::{Ending, Part, PlannedCommand};
use super::source::{ONE_ORDER, SourceText};
use super::text::capitalised;
use crate::command::Command;
use crate::lab::script::POLICY;

/// The types that a program may use. It imports only those that it does use.
const TYPES: &str = "CallFilter CallOutcome Claim Clock Cost Durability ErrorClass Evidence \
    Finding NewCall NewTask Order Page Policy Preset Queue Reason Resolution Setback State TaskFilter \
    Terms Token";

/// The most bytes of type names in a one-line `use`.
const MOST_IMPORTED_ON_ONE_LINE: usize = 80;

const SHOW: &str = r#"
fn show(outcome: impl std::fmt::Debug) {
    println!("{outcome:?}");
}"#;

const TOKEN_OF: &str = r#"
/// Prints a claim, and returns the proof of it that a worker's later calls show.
fn token_of(claim: Claim) -> Token {
    show(&claim);
    let Claim::Claimed(task) = claim else { panic!("no task is due") };
    task.token
}"#;

pub fn write(plan: &[Part], title: Option<&str>) -> String {
    let mut main = SourceText::new("    ", "//");
    for part in plan {
        match part {
            Part::Aside(words) => main.heading(words),
            Part::FreshQueue(call) => {
                main.heading(&call.heading);
                let (setup, method) = method(call);
                main.code(&format!("{setup}let mut queue = Queue::in_memory();\nqueue.{method}?;"));
            }
            Part::PlannedCommand(call) => make(&mut main, call),
            Part::Race(calls) => {
                main.heading(ONE_ORDER);
                calls.iter().for_each(|call| make(&mut main, call));
            }
        }
    }
    let mut code =
        format!("fn main() -> spillgate::Result<()> {{\n{}\n    Ok(())\n}}\n", main.text);
    let calls = || plan.iter().flat_map(Part::calls);
    if calls().any(|call| call.status() != "crashed") {
        code.extend([SHOW, "\n"]);
    }
    if calls().any(|call| call.keeps.is_some()) {
        code.extend([TOKEN_OF, "\n"]);
    }
    let is_named =
        |name: &&str| ["::", " {"].iter().any(|next| code.contains(&format!("{name}{next}")));
    let types: Vec<_> = TYPES.split(' ').filter(is_named).collect();

    let mut source = SourceText::new("", "//");
    source.opening(
        title,
        "Save this as src/main.rs in a crate that depends on spillgate: `cargo run`.\n\
         The queue lives in memory; `Queue::create(path, &settings)` keeps it in a file.",
    );
    let types = types.join(", ");
    if types.len() <= MOST_IMPORTED_ON_ONE_LINE {
        source.code(&format!("\nuse spillgate::{{{types}}};"));
    } else {
        source.code("\nuse spillgate::{");
        source.wrap("   ", &(types + ","));
        source.code("};");
    }
    source.code(&format!("\n{code}"));
    source.text
}

fn make(source: &mut SourceText, call: &PlannedCommand) {
    if !source.introduce(call) {
        return;
    }
    let (setup, method) = method(call);
    let at = call.fields.get("tick").map(|tick| format!("at({tick}).")).unwrap_or_default();
    let asked = format!("queue.{at}{method}");
    source.code(&setup);
    source.code(&match (call.status(), &call.keeps) {
        ("crashed", _) => format!("let _ = {asked}?;"),
        ("error", _) => format!("show({asked});"),
        (_, Some(name)) => format!("let token_{name} = token_of({asked}?);"),
        _ => format!("show({asked}?);"),
    });
    match &call.ending {
        Ending::Replied { status: "error", facts } => source.outcome("Err", facts),
        Ending::Replied { status, facts } => source.outcome(&capitalised(status), facts),
        Ending::Crashed { .. } => {}
    }
}

/// Returns the lines that prepare a command's arguments, and the method call itself.
fn method(call: &PlannedCommand) -> (String, String) {
    let fields = Fields { op: call.command.op(), fields: &call.fields };
    let token = match &call.token {
        Some(name) => format!("&token_{name}"),
        None => format!("&Token::new({})", fields.list(&["id", "generation"])),
    };
    let mut setup = String::new();
    let mut bind = |name: &str, value: String| setup += &format!("let {name} = {value};\n");
    let page = || fields.structure("Page", &["after", "limit"]);
    let arguments = match &call.command {
        Command::Init(_) => {
            let changes = fields.assignments("settings");
            let name = if changes.is_empty() { "settings" } else { "mut settings" };
            bind(name, format!("{}.settings()", fields.value("preset")));
            setup += &changes;
            "&settings".into()
        }
        Command::Configure(_) => {
            let mut body = SourceText::new("    ", "//");
            if let Some(Value::String(bound)) = fields.fields.get("unset") {
                body.code(&format!("settings.policy.{bound} = None;"));
            }
            body.code(&fields.assignments("settings"));
            if body.text.is_empty() {
                "|_| {}".into()
            } else {
                format!("|settings| {{\n{}}}", body.text)
            }
        }
        Command::Admit { .. } => {
            let task = format!("NewTask::new({})", fields.list(&["id", "tenant", "payload"]));
            match fields.inner("policy") {
                Some(policy) => {
                    bind("policy", policy.structure("Policy", POLICY));
                    bind("task", task + ".with_policy(policy)");
                    "&task".into()
                }
                None => format!("&{task}"),
            }
        }
        Command::Claim { .. } => fields.structure("Terms", &["lease", "timeout", "idempotent"]),
        Command::Resolve { quarantine, .. } => {
            let resolution = if *quarantine == Some(true) { "Quarantine" } else { "Done" };
            format!("{token}, Resolution::{resolution}({})", fields.optional("result"))
        }
        Command::Fail { retry_after, error, .. } => {
            let (class, wait) = (fields.value("class"), fields.optional("retry_after"));
            let setback = format!("Setback::new({})", fields.list(&["class", "error"]));
            bind(
                "setback",
                match (error, retry_after) {
                    (None, _) => {
                        format!("Setback {{ class: {class}, retry_after: {wait}, error: None }}")
                    }
                    (_, Some(ticks)) => format!("{setback}.retry_after({ticks})"),
                    (_, None) => setback,
                },
            );
            format!("{token}, &setback")
        }
        Command::Reserve { .. } => {
            bind("cost", fields.value("cost"));
            let (name, service) = (fields.value("call"), fields.optional("service"));
            bind("call", format!("NewCall {{ name: {name}, cost: &cost, service: {service} }}"));
            format!("{token}, call")
        }
        Command::Settle { .. } => {
            bind("cost", fields.value("cost"));
            format!("{token}, {}, &cost, {}", fields.value("call"), fields.value("outcome"))
        }
        Command::Reconcile { .. } => {
            bind("token", token[1..].into());
            format!("&token, {}, {}", fields.value("outcome"), fields.optional("result"))
        }
        Command::List { .. } => {
            bind("filter", fields.structure("TaskFilter", &["state", "tenant", "reason"]));
            format!("filter, {}", page())
        }
        Command::KeepEvidence { .. } => {
            bind("evidence", fields.structure("Evidence", &["output", "error", "is_answer"]));
            format!("{token}, evidence")
        }
        Command::CorrectEstimates { .. } => {
            format!("{}, {}", fields.list(&["account", "amount"]), fields.optional("outcome"))
        }
        Command::Calls { .. } => {
            bind("filter", fields.structure("CallFilter", &["id", "unsettled", "estimated"]));
            format!("filter, {}", page())
        }
        Command::Heartbeat { .. } | Command::Redrive { .. } => token,
        Command::Defer { .. } => format!("{token}, {}", fields.value("after")),
        Command::Checkpoint { .. } => format!("{token}, {}", fields.list(&["step", "value"])),
        Command::Dispatch { .. } | Command::Release { .. } => {
            format!("{token}, {}", fields.value("call"))
        }
        Command::Cancel { .. } | Command::CancelUnstarted { .. } | Command::Inspect { .. } => {
            fields.value("id")
        }
        Command::RedriveAll { .. } => fields.value("reason"),
        Command::Fund { .. } => fields.list(&["account", "limit"]),
        Command::Balance { .. } => fields.value("account"),
        Command::Stats {}
        | Command::Snapshot {}
        | Command::Audit {}
        | Command::Purge {}
        | Command::RedriveFailed {} => String::new(),
    };
    (setup, format!("{}({arguments})", fields.op))
}

/// A request's fields, or those of one of its objects, as Rust expressions.
struct Fields<'a> {
    op: &'a str,
    fields: &'a Map<String, Value>,
}

impl Fields<'_> {
    fn inner(&self, field: &str) -> Option<Fields<'_>> {
        Some(Fields { op: self.op, fields: self.fields.get(field)?.as_object()? })
    }

    /// Returns the field as an expression, or an empty string if there is no such field.
    fn value(&self, field: &str) -> String {
        match (self.fields.get(field), self.enum_of(field)) {
            (Some(Value::String(word)), Some(name)) => format!("{name}::{}", capitalised(word)),
            (Some(Value::String(text)), None) => format!("{text:?}"),
            (Some(Value::Object(cost)), _) if cost.is_empty() => "Cost::new()".into(),
            (Some(Value::Object(cost)), _) => {
                let charges: Vec<_> = cost
                    .iter()
                    .map(|(account, amount)| format!("({account:?}.into(), {amount})"))
                    .collect();
                format!("Cost::from([{}])", charges.join(", "))
            }
            (value, _) => value.map(Value::to_string).unwrap_or_default(),
        }
    }

    fn enum_of(&self, field: &str) -> Option<String> {
        Some(match field {
            "preset" | "clock" | "durability" | "order" | "reason" | "state" => capitalised(field),
            "class" => "ErrorClass".into(),
            "outcome" if self.op == "reconcile" => "Finding".into(),
            "outcome" => "CallOutcome".into(),
            _ => return None,
        })
    }

    fn optional(&self, field: &str) -> String {
        if self.fields.contains_key(field) {
            format!("Some({})", self.value(field))
        } else {
            "None".into()
        }
    }

    fn list(&self, fields: &[&str]) -> String {
        fields.iter().map(|field| self.value(field)).collect::<Vec<_>>().join(", ")
    }

    /// Writes a struct literal. Any of `fields` that the request lacks takes its default.
    fn structure(&self, name: &str, fields: &[&str]) -> String {
        let given = fields.iter().filter(|field| self.fields.contains_key(**field));
        let entry = |field: &&str| match *field {
            "unsettled" | "estimated" | "is_answer" => format!("{field}: {}", self.value(field)),
            _ => format!("{field}: {}", self.optional(field)),
        };
        let mut entries: Vec<_> = given.map(entry).collect();
        match entries.len() {
            0 => return format!("{name}::default()"),
            some if some < fields.len() => entries.push(format!("..{name}::default()")),
            _ => {}
        }
        format!("{name} {{ {} }}", entries.join(", "))
    }

    /// Writes an assignment for each setting that is changed under `path`.
    fn assignments(&self, path: &str) -> String {
        let mut lines = String::new();
        for field in self.fields.keys() {
            let place = format!("{path}.{field}");
            lines += &match (field.as_str(), self.inner(field)) {
                ("op" | "tick" | "preset" | "unset", _) => continue,
                (_, Some(inner)) => inner.assignments(&place),
                _ if path.ends_with("policy") || field == "cooldown" || field == "seed" => {
                    format!("{place} = {};\n", self.optional(field))
                }
                _ => format!("{place} = {};\n", self.value(field)),
            };
        }
        lines
    }
}
