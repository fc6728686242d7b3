//! The built-in flawed designs: one Markdown file each, with the task of breaking it.

use serde::Serialize;

use super::lesson::{Panel, panels};
use super::markdown::{CourseFolder, Sections, prose};
use crate::Result;
use crate::lab::host::{Contrast, Design};

const SHELF: CourseFolder =
    CourseFolder("design", include!(concat!(env!("OUT_DIR"), "/designs.rs")));

/// A flawed design, and the task of breaking it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "web", derive(tsify::Tsify))]
pub struct Challenge {
    pub name: String,
    pub title: String,
    pub chapter: String,
    /// The invariant that it cannot keep.
    pub breaks: String,
    pub show: Vec<Panel>,
    /// Why someone would write it this way.
    pub story: String,
    /// The script that the learner goes on from.
    pub start: String,
    /// From gentle to plain.
    pub hints: Vec<String>,
    /// Lines that win from `start`. Any others that break an invariant win too.
    pub solution: String,
    pub explanation: String,
    pub contrasts: Vec<Contrast>,
    #[serde(skip)]
    pub design: Design,
}

impl Challenge {
    pub fn all() -> Result<Vec<Self>> {
        SHELF.all(Self::parse)
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let sections = Sections::of(text);
        let design = Design::parse(&sections.code("sql")?)?;
        Ok(Self {
            name: name.into(),
            title: sections.title()?,
            chapter: sections.head("chapter:").into(),
            breaks: sections.head("breaks:").into(),
            show: panels(sections.head("show:"))?,
            story: prose(sections.find("story")?),
            start: sections.code("start")?,
            hints: sections.paragraphs("hints")?,
            solution: sections.code("solution")?,
            explanation: prose(sections.find("explanation")?),
            contrasts: design.contrasts(),
            design,
        })
    }
}

impl Design {
    /// `real`, or the name of a built-in flawed design.
    pub fn named(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case("real") {
            return Ok(Self::default());
        }
        Ok(SHELF.named(name, Challenge::parse)?.design)
    }
}
