//! A worker's token: from its flags, or from the environment that `spillgate work` gave it.

use std::env;

use clap::Args;

use crate::{Error, Result, Token};

const ID: &str = "SPILLGATE_ID";
const GENERATION: &str = "SPILLGATE_GENERATION";

#[derive(Args)]
pub struct TaskId {
    /// The task's id [default: $SPILLGATE_ID]
    #[arg(long)]
    id: Option<String>,
}

impl TaskId {
    pub fn id(self) -> Result<String> {
        self.id.map_or_else(|| variable(ID, "--id"), Ok)
    }
}

#[derive(Args)]
pub struct TokenFlags {
    #[command(flatten)]
    task: TaskId,
    /// The generation that `claim` gave you [default without --id: $SPILLGATE_GENERATION]
    #[arg(long, value_name = "N")]
    generation: Option<u64>,
}

impl TokenFlags {
    pub fn token(self) -> Result<Token> {
        // Most tasks are at generation 1, so the environment's would often match another task.
        if self.task.id.is_some() && self.generation.is_none() {
            return Err(Error::invalid(format!(
                "--id needs --generation; leave out both to use {ID} and {GENERATION}"
            )));
        }
        let id = self.task.id()?;
        let generation = match self.generation {
            Some(given) => given,
            None => variable(GENERATION, "--generation")?
                .parse()
                .map_err(|_| Error::invalid(format!("{GENERATION} must be a whole number")))?,
        };
        Ok(Token { id, generation })
    }
}

fn variable(name: &str, flag: &str) -> Result<String> {
    env::var(name).map_err(|_| Error::invalid(format!("give {flag}, or set {name}")))
}
