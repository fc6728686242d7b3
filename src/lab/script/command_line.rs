//! From a line's words to a command of the command language.

use serde_json::{Map, Value};

use super::Role;
use super::words::Word;
use crate::command::{Command, Request, Setup};
use crate::{Clock, Error, Preset, Result, Token};

/// What a script knows about an op beyond its fields.
struct Shorthand {
    op: &'static str,
    /// The fields that can be given without their names, in order.
    unnamed: &'static [&'static str],
    /// A worker's commands take `id` and `generation` from its last claim.
    role: Role,
}

const SHORTHANDS: &[Shorthand] = &[
    Shorthand { op: "admit", unnamed: &["id", "payload"], role: Role::Client },
    Shorthand { op: "cancel_unstarted", unnamed: &["id"], role: Role::Client },
    Shorthand { op: "claim", unnamed: &[], role: Role::Worker },
    Shorthand { op: "resolve", unnamed: &["result"], role: Role::Worker },
    Shorthand { op: "redrive", unnamed: &["id", "generation"], role: Role::Operator },
    Shorthand { op: "cancel", unnamed: &["id"], role: Role::Client },
    Shorthand { op: "heartbeat", unnamed: &[], role: Role::Worker },
    Shorthand { op: "fail", unnamed: &["class", "error"], role: Role::Worker },
    Shorthand { op: "defer", unnamed: &["after"], role: Role::Worker },
    Shorthand { op: "checkpoint", unnamed: &["step", "value"], role: Role::Worker },
    Shorthand { op: "reserve", unnamed: &["call"], role: Role::Worker },
    Shorthand { op: "dispatch", unnamed: &["call"], role: Role::Worker },
    Shorthand { op: "release", unnamed: &["call"], role: Role::Worker },
    Shorthand { op: "settle", unnamed: &["call", "outcome"], role: Role::Worker },
    Shorthand { op: "redrive_all", unnamed: &["reason"], role: Role::Operator },
    Shorthand {
        op: "reconcile",
        unnamed: &["id", "generation", "outcome", "result"],
        role: Role::Operator,
    },
    Shorthand { op: "redrive_failed", unnamed: &[], role: Role::Operator },
    Shorthand { op: "keep_evidence", unnamed: &["output"], role: Role::Worker },
    Shorthand {
        op: "correct_estimates",
        unnamed: &["account", "amount", "outcome"],
        role: Role::Operator,
    },
    Shorthand { op: "fund", unnamed: &["account", "limit"], role: Role::Operator },
    Shorthand { op: "balance", unnamed: &["account"], role: Role::Operator },
    Shorthand { op: "inspect", unnamed: &["id"], role: Role::Operator },
    Shorthand { op: "list", unnamed: &[], role: Role::Operator },
    Shorthand { op: "calls", unnamed: &[], role: Role::Operator },
    Shorthand { op: "stats", unnamed: &[], role: Role::Operator },
    Shorthand { op: "snapshot", unnamed: &[], role: Role::Operator },
    Shorthand { op: "purge", unnamed: &[], role: Role::Operator },
    Shorthand { op: "configure", unnamed: &[], role: Role::Operator },
    Shorthand { op: "audit", unnamed: &[], role: Role::Operator },
];
const FRESH_QUEUE: Shorthand = Shorthand { op: "init", unnamed: &[], role: Role::Operator };

/// Text even when it looks like a number.
const TEXT_FIELDS: &[&str] = &[
    "id", "tenant", "payload", "result", "error", "output", "step", "value", "call", "service",
    "account",
];
/// True by their name alone.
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
        let shorthand = SHORTHANDS.iter().find(|known| known.op == op).ok_or_else(|| {
            let ops: Vec<_> = SHORTHANDS.iter().map(|known| known.op).collect();
            Error::invalid(format!(
                "unknown step `{op:.40}`, expected one of {}, send, resume, pause, wake, die",
                ops.join(", ")
            ))
        })?;
        let mut call = Self::from_words(shorthand, words)?;
        if op == "admit" {
            call.fields.entry("tenant").or_insert(actor.into());
        } else if op == "reserve" || op == "settle" {
            call.fields.entry("cost").or_insert(Map::new().into());
        }
        // A wrong field is reported now, not when the run gets there.
        call.request(Some(&Token::new("any", 0)), 0)?;
        Ok(call)
    }

    /// The words after `queue`: changes to the lesson preset.
    pub(crate) fn parse_setup(words: &[Word]) -> Result<Setup> {
        let Command::Init(setup) = Self::from_words(&FRESH_QUEUE, words)?.request(None, 0)?.command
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

    fn from_words(shorthand: &Shorthand, words: &[Word]) -> Result<Self> {
        let mut call = Self { op: shorthand.op, role: shorthand.role, fields: Map::new() };
        let mut unnamed = shorthand.unnamed.iter();
        for word in words {
            match (&word.key, FLAGS.iter().find(|flag| word.is(flag))) {
                (Some(key), _) => call.set(key, &word.value)?,
                (None, Some(flag)) => call.set(flag, "true")?,
                (None, None) => {
                    let too_many = || {
                        Error::invalid(format!(
                            "`{:.40}` is one value too many: put text with spaces in quotes, and write other fields as name=value",
                            word.value
                        ))
                    };
                    call.set(unnamed.next().ok_or_else(too_many)?, &word.value)?;
                }
            }
        }
        Ok(call)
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

    /// Anyone may settle a call by naming its task, so that alone makes nobody a worker.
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

    /// The command as JSON. What the line itself says goes before what `token` does.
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
