//! The little of Markdown that lessons and challenges are written in.

use crate::{Error, Result};

/// With its number in the file.
pub type Line<'a> = (usize, &'a str);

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

    pub fn find(&self, heading: &str) -> Result<&[Line<'a>]> {
        let section = self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(heading));
        section
            .map(|(_, lines)| &lines[..])
            .ok_or_else(|| Error::invalid(format!("the lesson has no `## {heading}` section")))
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
            "" => Err(Error::invalid(
                "the lesson has no `# Title` line, with a plain space after the `#`",
            )),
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
        _ => Err(Error::invalid("the script must stand between two lines of ```")),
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
