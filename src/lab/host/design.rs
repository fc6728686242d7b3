//! Flawed designs: the real queue with a few statements swapped, or one commit split in two.

use std::sync::Arc;

use serde::Serialize;

use crate::queue::store::executor::Statement;
use crate::{Error, Result};

/// How a design differs from the real one, which is the default and has no patches.
#[derive(Clone, Debug, Default)]
pub struct Design(Arc<[Patch]>);

#[derive(Clone, Debug)]
pub struct Patch {
    pub place: Place,
    /// The real statement that the patch replaces, or splits the transaction at.
    pub statement: Statement<'static>,
    /// The replacement statements, or for a split the `COMMIT` and the `BEGIN`.
    pub sql: Vec<String>,
    /// Whether a learner wrote the SQL. A learner's SQL runs under a step limit.
    pub by_learner: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Instead,
    SplitBefore { op: String },
    SplitAfter { op: String },
}

impl Design {
    pub(crate) fn with_learners(statement: Statement<'static>, sql: String) -> Self {
        Self([Patch { place: Place::Instead, statement, sql: vec![sql], by_learner: true }].into())
    }

    /// The real statement of that name.
    pub(crate) fn statement(name: &str) -> Result<Statement<'static>> {
        crate::queue::statement(name)
            .ok_or_else(|| Error::invalid(format!("the queue has no statement `{name}`")))
    }

    pub(crate) fn contrasts(&self) -> Vec<Contrast> {
        self.0.iter().map(Patch::contrast).collect()
    }

    /// Parses a design. Each patch opens with `--! replace NAME`, `--! split OP before NAME` or the
    /// same with `after`. Its statements follow, each ending in a semicolon.
    pub(crate) fn parse(sql: &str) -> Result<Self> {
        sql.split("--!").skip(1).map(Patch::parse).collect::<Result<_>>().map(Self)
    }

    pub fn is_real(&self) -> bool {
        self.0.is_empty()
    }

    pub fn patches(&self) -> &[Patch] {
        &self.0
    }

    /// Whether `op` can be held between two commits.
    pub fn splits(&self, wanted: &str) -> bool {
        self.0.iter().any(|patch| match &patch.place {
            Place::SplitBefore { op } | Place::SplitAfter { op } => op == wanted,
            Place::Instead => false,
        })
    }
}

impl Patch {
    fn parse(text: &str) -> Result<Self> {
        let (directive, sql) = text.split_once('\n').unwrap_or((text, ""));
        let sql: Vec<_> =
            sql.trim().split_terminator(';').map(|sql| sql.trim().to_owned()).collect();
        let (place, name) = match (&directive.split_whitespace().collect::<Vec<_>>()[..], sql.len())
        {
            (&["replace", name], 1..) => (Place::Instead, name),
            (&["split", op, "before", name], 2) => (Place::SplitBefore { op: op.into() }, name),
            (&["split", op, "after", name], 2) => (Place::SplitAfter { op: op.into() }, name),
            _ => {
                return Err(Error::invalid(format!(
                    "`--!{directive}` is neither a replacement nor a split"
                )));
            }
        };
        Ok(Self { place, statement: Design::statement(name)?, sql, by_learner: false })
    }

    fn contrast(&self) -> Contrast {
        let real = self.statement.sql;
        let own = self.sql.join(";\n");
        let flawed = match self.place {
            Place::Instead => own,
            Place::SplitBefore { .. } => format!("{own};\n{real}"),
            Place::SplitAfter { .. } => format!("{real};\n{own}"),
        };
        Contrast { real, flawed }
    }
}

/// The real SQL and the flawed SQL of one patch, for showing side by side.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Contrast {
    pub real: &'static str,
    pub flawed: String,
}
