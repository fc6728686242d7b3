//! Lays text out in columns. Widths are in terminal cells, where `界` and most emoji take two.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::escape::printable;

/// The width at which free text is cut, so that each row stays on one line.
const EXCERPT_WIDTH: usize = 60;
/// The most that a column is padded to. A wider cell shifts only the rest of its own row.
const WIDEST_COLUMN: usize = 255;

/// A table that can be printed in parts. Its columns can widen between parts, but never shrink.
pub struct Table<const N: usize> {
    heading: Option<[&'static str; N]>,
    widths: [usize; N],
}

impl<const N: usize> Table<N> {
    pub fn under(heading: [&'static str; N]) -> Self {
        Self { heading: Some(heading), widths: [0; N] }
    }

    /// Formats `rows` as indented lines. The heading is printed once, before the first row.
    pub fn lines(&mut self, rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
        let mut rows: Vec<_> = rows.into_iter().map(|row| row.map(|c| printable(&c))).collect();
        if let Some(heading) = self.heading.take_if(|_| !rows.is_empty()) {
            rows.insert(0, heading.map(String::from));
        }
        for row in &rows {
            for (width, cell) in self.widths.iter_mut().zip(row).take(N - 1) {
                *width = cell.width().clamp(*width, WIDEST_COLUMN);
            }
        }
        let pad = |(cell, width): (String, usize)| {
            format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())))
        };
        rows.into_iter().map(|row| row.into_iter().zip(self.widths).map(pad).collect()).collect()
    }
}

/// Formats a table without a heading.
pub fn columns<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    Table { heading: None, widths: [0; N] }.lines(rows)
}

/// Formats names and values in two columns, and skips each name that has no value.
pub fn fields<const N: usize>(fields: [(&str, Option<String>); N]) -> Vec<String> {
    columns(fields.into_iter().filter_map(|(name, value)| Some([name.into(), value?])))
}

/// Joins the tables that have rows, with a blank line before each.
pub fn set_apart<const N: usize>(tables: [Vec<String>; N]) -> impl Iterator<Item = String> {
    let with_rows = tables.into_iter().filter(|table| !table.is_empty());
    with_rows.flat_map(|table| std::iter::once(String::new()).chain(table))
}

pub fn excerpt(text: &str) -> String {
    let text = text.trim_end();
    let mut width = 0;
    let first_too_far = text.char_indices().find(|(_, character)| {
        // A character without a width counts as one, so that the excerpt's length is bounded too.
        width += character.width().unwrap_or(0).max(1);
        width > EXCERPT_WIDTH
    });
    match first_too_far {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.into(),
    }
}

pub fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".into())
}
