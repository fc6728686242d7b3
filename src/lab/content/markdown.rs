//! A parser for the small subset of Markdown that the course uses.

use crate::{Error, Result};

/// A line of text, with its number in the file.
pub type Line<'a> = (usize, &'a str);

/// A folder of the course: a noun for its files, and each file's name and text in course order.
pub struct CourseFolder(pub &'static str, pub &'static [(&'static str, &'static str)]);

impl CourseFolder {
    pub fn all<T>(&self, parse: fn(&str, &str) -> Result<T>) -> Result<Vec<T>> {
        self.1.iter().map(|(name, _)| self.named(name, parse)).collect()
    }

    pub fn named<T>(&self, name: &str, parse: fn(&str, &str) -> Result<T>) -> Result<T> {
        let found = self.1.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let missing = || Error::invalid(format!("there is no {} called `{name:.60}`", self.0));
        let (name, text) = found.ok_or_else(missing)?;
        parse(name, text)
            .map_err(|error| Error::invalid(format!("the {} `{name}`: {error}", self.0)))
    }
}

/// The lines under each `##` heading. Those before the first have the heading "".
pub struct Sections<'a>(Vec<(&'a str, Vec<Line<'a>>)>);

impl<'a> Sections<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut sections = vec![("", Vec::new())];
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            match (line.trim_start().strip_prefix("## "), sections.last_mut()) {
                (None, Some((_, lines))) => lines.push((number, line.trim_end())),
                (heading, _) => sections.push((heading.unwrap_or_default().trim(), Vec::new())),
            }
        }
        Self(sections)
    }

    pub fn each(&self, heading: &str) -> impl Iterator<Item = &[Line<'a>]> {
        let sections = self.0.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(heading));
        sections.map(|(_, lines)| &lines[..])
    }

    pub fn find(&self, heading: &str) -> Result<&[Line<'a>]> {
        let missing = || Error::invalid(format!("there is no `## {heading}` section"));
        self.each(heading).next().ok_or_else(missing)
    }

    /// Returns the text between the code fences under `heading`.
    pub fn code(&self, heading: &str) -> Result<String> {
        Ok(fenced(self.find(heading)?)?.1)
    }

    pub fn paragraphs(&self, heading: &str) -> Result<Vec<String>> {
        Ok(prose(self.find(heading)?).lines().map(String::from).collect())
    }

    /// The rest of the line that starts with `prefix`, before the first section.
    pub fn head(&self, prefix: &str) -> &'a str {
        let rest = |(_, line): &Line<'a>| {
            let (start, rest) = line.trim_start().split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some(rest.trim())
        };
        self.0[0].1.iter().find_map(rest).unwrap_or_default()
    }

    pub fn title(&self) -> Result<String> {
        match self.head("# ") {
            "" => {
                Err(Error::invalid("there is no `# Title` line, with a plain space after the `#`"))
            }
            title => Ok(title.into()),
        }
    }
}

/// The text between two code fences, and the number of its first line.
pub fn fenced(lines: &[Line<'_>]) -> Result<(usize, String)> {
    match lines.split(|(_, line)| line.trim_start().starts_with("```")).collect::<Vec<_>>()[..] {
        [_, inside @ [(first, _), ..], _] => {
            Ok((*first, inside.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n")))
        }
        _ => Err(Error::invalid("a script or SQL must stand between two lines of ```")),
    }
}

/// Joins wrapped lines. One line break is left between paragraphs.
pub fn prose(lines: &[Line<'_>]) -> String {
    let paragraphs = lines.split(|(_, line)| line.is_empty()).filter(|lines| !lines.is_empty());
    let join = |lines: &[Line<'_>]| {
        lines.iter().map(|(_, line)| line.trim_start()).collect::<Vec<_>>().join(" ")
    };
    paragraphs.map(join).collect::<Vec<_>>().join("\n")
}
