//! Builds the text of a program. A script's own words cannot break out of its comments.

use super::plan::{Ending, PlannedCommand};
use crate::lab::wording::is_unprintable;

/// The column at which comments wrap.
const WIDTH: usize = 96;

pub const ONE_ORDER: &str =
    "A race. SQLite lets one writer in at a time, so it ends as some order, such as this:";

pub struct SourceText {
    pub text: String,
    indent: &'static str,
    comment_mark: &'static str,
}

impl SourceText {
    pub fn new(indent: &'static str, comment_mark: &'static str) -> Self {
        Self { text: String::new(), indent, comment_mark }
    }

    pub fn code(&mut self, lines: &str) {
        for line in lines.lines() {
            self.text.extend([if line.is_empty() { "" } else { self.indent }, line, "\n"]);
        }
    }

    pub fn comment(&mut self, words: &str) {
        self.wrap(self.comment_mark, words);
    }

    /// Wraps `words` into lines that each start with `mark`.
    pub fn wrap(&mut self, mark: &str, words: &str) {
        for paragraph in words.split('\n') {
            let mut line = String::from(mark);
            for word in paragraph.split(|letter| letter == ' ' || is_unprintable(letter)) {
                if line.len() + word.len() >= WIDTH && line != mark {
                    self.code(&std::mem::replace(&mut line, mark.into()));
                }
                line.extend([" ", word]);
            }
            self.code(line.trim_end());
        }
    }

    /// Starts a new block with a comment.
    pub fn heading(&mut self, words: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.comment(words);
    }

    pub fn opening(&mut self, title: Option<&str>, how_to_run: &str) {
        if let Some(title) = title {
            self.comment(&format!("{title}\n"));
        }
        self.comment(how_to_run);
        self.comment(
            "A step that never reaches the queue is only a comment. `->` marks an outcome.",
        );
    }

    pub fn outcome(&mut self, status: &str, facts: &str) {
        self.comment(&format!("-> {status}{facts}"));
    }

    /// Writes a command's heading for a language with no crashes. Returns whether to make the call.
    pub fn introduce(&mut self, call: &PlannedCommand) -> bool {
        self.heading(&call.heading);
        let Ending::Crashed { stored, .. } = call.ending else { return true };
        let op = call.command.op();
        self.comment(&if stored {
            format!("No process dies here. A crash after the commit leaves a whole `{op}`,\nwhose reply nobody reads.")
        } else {
            format!("No process dies here. This crash stores nothing, so its `{op}` is left out.")
        });
        stored
    }
}
