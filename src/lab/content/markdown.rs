//! A parser for the small subset of Markdown that the course uses.

use crate::lab::script::Script;
use crate::{Error, Result};

/// A line of text, with its number in the file.
pub type Line<'a> = (usize, &'a str);

/// A folder of the course: a noun for its files, and each file's name and text in course order.
pub struct CourseFolder(pub &'static str, pub &'static [(&'static str, &'static str)]);

impl CourseFolder {
    pub fn all<T>(&self, parse: fn(&str, &str) -> Result<T>) -> Result<Vec<T>> {
        self.1.iter().map(|(name, _)| self.named(name, parse)).collect()
    }

    /// Returns a file's name as the folder spells it, and its text.
    pub fn find(&self, name: &str) -> Result<(&'static str, &'static str)> {
        let found = self.1.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found
            .copied()
            .ok_or_else(|| Error::invalid(format!("there is no {} called `{name:.60}`", self.0)))
    }

    pub fn named<T>(&self, name: &str, parse: fn(&str, &str) -> Result<T>) -> Result<T> {
        let (name, text) = self.find(name)?;
        parse(name, text)
            .map_err(|error| Error::invalid(format!("the {} `{name}`: {error}", self.0)))
    }
}

/// The headings that some kind of course file has.
const HEADINGS: [&str; 18] = [
    "Question",
    "Script",
    "Prediction",
    "Explanation",
    "Not promised",
    "Story",
    "SQL",
    "Start",
    "Hints",
    "Solution",
    "Task",
    "Names",
    "Draft",
    "Answer",
    "Moves",
    "Report",
    "Summary",
    "Mistake",
];

/// A `##` heading, and the lines under it.
pub struct Section<'a> {
    heading: &'a str,
    /// The number of the heading's line.
    pub line: usize,
    pub lines: Vec<Line<'a>>,
}

/// The text between two code fences.
#[derive(Clone, Debug)]
pub struct Code {
    pub first_line: usize,
    pub text: String,
}

/// The sections of a file. The lines before the first heading are a section without one.
pub struct Sections<'a>(Vec<Section<'a>>);

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

fn is_known(heading: &str) -> bool {
    HEADINGS.iter().any(|known| known.eq_ignore_ascii_case(heading))
}

impl<'a> Sections<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut sections = vec![Section { heading: "", line: 1, lines: Vec::new() }];
        let mut in_code = false;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let heading =
                line.trim_start().strip_prefix("##").filter(|rest| !rest.starts_with('#'));
            let heading = heading.map(|rest| rest.trim().trim_end_matches(['#', ':']).trim_end());
            // In code, `##` opens a comment. A known heading there shows that a fence was not closed.
            match (heading.filter(|heading| !in_code || is_known(heading)), sections.last_mut()) {
                (None, Some(section)) => {
                    in_code ^= is_fence(line);
                    section.lines.push((number, line.trim_end()));
                }
                (heading, _) => {
                    in_code = false;
                    sections.push(Section {
                        heading: heading.unwrap_or_default(),
                        line: number,
                        lines: Vec::new(),
                    });
                }
            }
        }
        Self(sections)
    }

    pub fn each(&self, heading: &str) -> impl Iterator<Item = &Section<'a>> {
        self.0.iter().filter(move |section| section.heading.eq_ignore_ascii_case(heading))
    }

    pub fn has(&self, heading: &str) -> bool {
        self.each(heading).next().is_some()
    }

    pub fn find(&self, heading: &str) -> Result<&Section<'a>> {
        self.each(heading).next().ok_or_else(|| {
            let last = &self.0[self.0.len() - 1];
            let (line, cause) = match self.0[1..].iter().find(|section| !is_known(section.heading))
            {
                Some(unknown) => (
                    unknown.line,
                    format!(
                        "`## {:.40}` is not a known heading, and the file has",
                        unknown.heading
                    ),
                ),
                None => (
                    last.lines.last().map_or(last.line, |line| line.0),
                    "the file ends with".into(),
                ),
            };
            Error::invalid(format!("{cause} no `## {heading}` section")).at_line(line)
        })
    }

    pub fn prose(&self, heading: &str) -> Result<String> {
        Ok(prose(&self.find(heading)?.lines))
    }

    pub fn code(&self, heading: &str) -> Result<Code> {
        self.find(heading)?.code()
    }

    pub fn paragraphs(&self, heading: &str) -> Result<Vec<String>> {
        Ok(self.prose(heading)?.lines().map(String::from).collect())
    }

    /// The rest of the line that starts with `prefix`, before the first section. If there is no such
    /// line, it is empty and has the number 1.
    pub fn head(&self, prefix: &str) -> Line<'a> {
        let rest = |(number, line): &Line<'a>| {
            let (start, rest) = line.trim_start().split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some((*number, rest.trim()))
        };
        self.0[0].lines.iter().find_map(rest).unwrap_or((1, ""))
    }

    pub fn title(&self) -> Result<String> {
        match self.head("#") {
            (line, "") => {
                Err(Error::invalid("the file must open with a `# Title` line").at_line(line))
            }
            (_, title) => Ok(title.into()),
        }
    }
}

impl Section<'_> {
    pub fn code(&self) -> Result<Code> {
        let Self { heading, line, lines } = self;
        match lines.split(|(_, line)| is_fence(line)).collect::<Vec<_>>()[..] {
            [_, inside @ [(first_line, _), ..], _] => {
                let text = inside.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
                Ok(Code { first_line: *first_line, text })
            }
            _ => Err(Error::invalid(format!(
                "`## {heading}` needs one block of code, between two lines of three backticks"
            ))
            .at_line(*line)),
        }
    }
}

impl Code {
    pub fn script(&self) -> Result<Script> {
        Script::parse_from(&self.text, self.first_line)
    }

    /// Parses this code as the lines that follow `start`, which stands earlier in the file.
    pub fn script_after(&self, start: &Self) -> Result<Script> {
        let gap = self.first_line.saturating_sub(start.first_line + start.text.lines().count());
        Script::parse_from(
            &format!("{}\n{}{}", start.text, "\n".repeat(gap), self.text),
            start.first_line,
        )
    }
}

/// Joins wrapped lines. One line break is left between paragraphs, and before each item of a list.
pub fn prose(lines: &[Line<'_>]) -> String {
    let paragraphs = lines
        .split(|(_, line)| line.is_empty())
        .flat_map(|block| block.chunk_by(|_, (_, next)| item(next).is_none()));
    let join = |lines: &[Line<'_>]| {
        let text = lines.iter().map(|(_, line)| line.trim_start()).collect::<Vec<_>>().join(" ");
        item(&text).map(|rest| format!("- {rest}")).unwrap_or(text)
    };
    paragraphs.map(join).collect::<Vec<_>>().join("\n")
}

/// Returns the text of a list's item, whichever bullet it has.
fn item(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(['-', '*', '+'])?.strip_prefix([' ', '\t']).map(str::trim_start)
}
