//! Parses the words of a script line into a command.

use serde_json::{Map, Value};
use strum::VariantArray;

use super::Role;
use super::words::Word;
use crate::command::op::Description;
use crate::command::{Command, Op, Request, Setup};
use crate::{Clock, Error, Preset, Result, Token};

/// The fields that are text even when they look like a number.
const TEXT_FIELDS: &[&str] = &[
    "id", "tenant", "payload", "result", "error", "output", "step", "value", "call", "service",
    "account",
];
/// The fields that are set to true by writing only their name.
const FLAGS: &[&str] =
    &["quarantine", "idempotent", "jitter", "unsettled", "estimated", "is_answer"];
const BREAKER: &[&str] = &["threshold", "cooldown"];
const LIMITS: &[&str] =
    &["global_slots", "global_bytes", "tenant_slots", "tenant_bytes", "max_payload"];
pub const POLICY: &[&str] = &[
    "deadline",
    "timeout",
    "max_attempts",
    "max_calls",
    "backoff_base",
    "backoff_cap",
    "jitter",
    "delay",
    "idempotent",
];

/// A command that may still lack its actor's token.
#[derive(Clone, Debug)]
pub struct CommandLine {
    pub op: &'static str,
    role: Role,
    fields: Map<String, Value>,
}

impl CommandLine {
    pub(crate) fn parse(actor: &str, op: &str, words: &[Word]) -> Result<Self> {
        // A script has no `init` step: its `queue` line creates the queue.
        let ops = Op::VARIANTS.iter().copied().filter(|&known| known != Op::Init);
        let known = ops.clone().find(|&known| <&str>::from(known) == op).ok_or_else(|| {
            let ops: Vec<_> = ops.map(<&str>::from).collect();
            Error::invalid(format!(
                "unknown step `{op:.40}`, expected one of {}, send, resume, pause, wake, die",
                ops.join(", ")
            ))
        })?;
        let mut line = Self::from_words(known, words)?;
        if op == "admit" {
            line.fields.entry("tenant").or_insert(actor.into());
        } else if op == "reserve" || op == "settle" {
            line.fields.entry("cost").or_insert(Map::new().into());
        }
        // A wrong field is reported now, not when the run gets there.
        line.request(Some(&Token::new("any", 0)), 0)?;
        Ok(line)
    }

    /// Parses the words after `queue`, which are changes to the lesson preset.
    pub(crate) fn parse_setup(words: &[Word]) -> Result<Setup> {
        let Command::Init(setup) = Self::from_words(Op::Init, words)?.request(None, 0)?.command
        else {
            unreachable!("the op is init");
        };
        let setup = Setup {
            preset: setup.preset.or(Some(Preset::Lesson)),
            seed: setup.seed.or(Some(0)),
            ..setup
        };
        if setup.clock == Some(Clock::Wall) {
            return Err(Error::invalid("a script runs on the logical clock"));
        }
        setup.settings().check()?;
        Ok(Setup { clock: Some(Clock::Logical), ..setup })
    }

    fn from_words(op: Op, words: &[Word]) -> Result<Self> {
        let Description { role, positional, .. } = op.describe();
        let mut line = Self { op: op.into(), role, fields: Map::new() };
        let mut unnamed = positional.iter();
        for word in words {
            match (&word.key, FLAGS.iter().find(|flag| word.is(flag))) {
                (Some(key), _) => line.set(key, &word.value)?,
                (None, Some(flag)) => line.set(flag, "true")?,
                (None, None) => {
                    let too_many = || {
                        Error::invalid(format!(
                            "`{:.40}` is one value too many: put text with spaces in quotes, and write other fields as name=value",
                            word.value
                        ))
                    };
                    line.set(unnamed.next().ok_or_else(too_many)?, &word.value)?;
                }
            }
        }
        Ok(line)
    }

    fn set(&mut self, field: &str, text: &str) -> Result<()> {
        let value = if TEXT_FIELDS.contains(&field) {
            text.into()
        } else {
            let keyword = text.to_ascii_lowercase();
            keyword
                .parse()
                .ok()
                .filter(|value: &Value| value.is_number() || value.is_boolean())
                .unwrap_or(keyword.into())
        };
        let account = field.strip_prefix("cost.");
        let group = match self.op {
            _ if field == "cost" => {
                return Err(Error::invalid("a cost names its account, as in cost.cents=5"));
            }
            _ if account.is_some() => Some("cost"),
            _ if ["op", "tick", "policy", "limits", "breaker"].contains(&field) => {
                return Err(Error::invalid(format!("a script has no field `{field}`")));
            }
            "init" | "configure" if LIMITS.contains(&field) => Some("limits"),
            "init" | "configure" if BREAKER.contains(&field) => Some("breaker"),
            "init" | "configure" | "admit" if POLICY.contains(&field) => Some("policy"),
            _ => None,
        };
        let fields = match group {
            Some(group) => self.fields.entry(group).or_insert(Map::new().into()).as_object_mut(),
            None => Some(&mut self.fields),
        };
        match fields.and_then(|fields| fields.insert(account.unwrap_or(field).into(), value)) {
            Some(_) => Err(Error::invalid(format!("{field} is given twice"))),
            None => Ok(()),
        }
    }

    /// The role of the line's actor. A `settle` that names its own token comes from an operator.
    pub fn role(&self) -> Role {
        if self.op == "settle" && !self.uses_token() { Role::Operator } else { self.role }
    }

    /// The task that the line itself names.
    pub fn id(&self) -> Option<&str> {
        self.text("id")
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    pub fn uses_token(&self) -> bool {
        self.role == Role::Worker
            && self.op != "claim"
            && !(self.id().is_some() && self.fields.contains_key("generation"))
    }

    /// The command as JSON. The line's own `id` and `generation` override those of `token`.
    pub fn fields(&self, token: Option<&Token>) -> Map<String, Value> {
        let mut fields = Map::new();
        fields.insert("op".into(), self.op.into());
        if let Some(token) = token.filter(|_| self.uses_token()) {
            fields.insert("id".into(), token.id.as_str().into());
            fields.insert("generation".into(), token.generation.into());
        }
        fields.extend(self.fields.clone());
        fields
    }

    pub fn request(&self, token: Option<&Token>, tick: u64) -> Result<Request> {
        Ok(Request { tick: Some(tick), ..Request::from_json(self.fields(token).into())? })
    }
}
