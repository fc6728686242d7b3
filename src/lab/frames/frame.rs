//! One step of a run in full: its SQL, its narration, and the scenes before and after it.

use serde::Serialize;

use super::buttons::Button;
use super::check::Check;
use super::overview::StepSummary;
use super::scene::Scene;
use super::transitions::{Positions, Transition};
use crate::command::Reply;
use crate::lab::host::{RowChange, TracedStatement};
use crate::lab::play::{Event, Outcome, narration};

/// Frame 0 is the start of the run.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Frame {
    pub before: Scene,
    pub statements: Vec<TracedStatement>,
    /// How far the step had come after each of its statements.
    pub progress: Vec<StepProgress>,
    /// What a crash undid, if it came between a write and its commit.
    pub rollback: Option<Rollback>,
    pub after: Scene,
    pub narration: Option<String>,
    pub reply: Option<Reply>,
    /// The buttons to show after this step.
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct StepProgress {
    /// The check that this statement made.
    pub check: Option<Check>,
    /// The transitions that the step has written so far, committed or not.
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Rollback {
    /// The index of the first statement after the last commit.
    pub from_statement: usize,
    /// The table of each row that was put back as it had been.
    pub tables: Vec<String>,
    pub transitions: Vec<Transition>,
}

impl Frame {
    pub(super) fn at_rest(scene: Scene) -> Self {
        Self {
            after: scene.clone(),
            before: scene,
            statements: Vec::new(),
            progress: Vec::new(),
            rollback: None,
            narration: None,
            reply: None,
            buttons: Vec::new(),
        }
    }

    /// Fills in what the step did, once `statements` and `after` are known.
    pub(super) fn describe(&mut self, event: Event, summary: &StepSummary) {
        let (start, mut transitions) = (Positions::of(&self.before.stored), Vec::new());
        for traced in &self.statements {
            if let Some(stored) = &traced.stored {
                transitions = Positions::of(stored).since(&start, summary.verb);
            }
            let check = Check::made_by(&traced.name);
            self.progress.push(StepProgress { check, transitions: transitions.clone() });
        }
        let mut sentences = vec![event.narration];
        match event.outcome {
            Outcome::Crashed { .. } => {
                transitions.retain(|written| !summary.transitions.contains(written));
                sentences.push(self.recover(transitions));
            }
            Outcome::Replied { reply, .. } => {
                sentences.extend(of_bystanders(summary).filter(|_| event.deviation.is_none()));
                self.reply = Some(reply);
            }
            _ => {}
        }
        self.narration = Some(sentences.join(" "));
    }

    /// Notes what a crash undid, and returns the sentence that says so.
    fn recover(&mut self, transitions: Vec<Transition>) -> String {
        let last_commit = self.statements.iter().rposition(|traced| traced.name == "commit");
        let from_statement = last_commit.map_or(0, |at| at + 1);
        let (committed, open) = self.statements.split_at(from_statement);
        let tables: Vec<_> = changed_rows(open).iter().map(|row| row.table.clone()).collect();
        let sentence = narration::of_recovery(tables.len(), !changed_rows(committed).is_empty());
        self.rollback =
            (!tables.is_empty()).then_some(Rollback { from_statement, tables, transitions });
        sentence
    }
}

/// Describes the other tasks that a command has moved, which its reply does not mention.
fn of_bystanders(summary: &StepSummary) -> impl Iterator<Item = String> {
    let bystanders = summary.transitions.iter().filter(|moved| {
        Some(&moved.id) != summary.subject.as_ref()
            && !matches!(moved.edge.name, "purge" | "redrive")
    });
    bystanders.take(2).map(narration::of_bystander)
}

/// Lists each row that `statements` changed once, however often they wrote it. The clock's row
/// changes in every command, and is left out.
fn changed_rows(statements: &[TracedStatement]) -> Vec<&RowChange> {
    let mut rows: Vec<&RowChange> = Vec::new();
    for change in statements.iter().flat_map(|traced| &traced.changes) {
        let is_known =
            rows.iter().any(|row| (&row.table, &row.key) == (&change.table, &change.key));
        if change.table != "clock" && !is_known {
            rows.push(change);
        }
    }
    rows
}
