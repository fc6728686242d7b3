//! Escapes untrusted text, so that it cannot control a terminal or mislead its reader.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::lab::wording::is_unprintable;

/// The flags of England, Scotland and Wales. No other standard emoji is spelled with tags.
const TAG_FLAGS: [&str; 3] = [
    "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Replaces unprintable characters with Rust's escapes, such as `\n` and `\u{202e}`.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut end_of_flag = 0;
    for (at, character) in text.char_indices() {
        if let Some(flag) = TAG_FLAGS.iter().find(|flag| text[at..].starts_with(*flag)) {
            end_of_flag = at + flag.len();
        }
        if at >= end_of_flag && is_unprintable(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Writes compact JSON with `\u` escapes for unprintable characters. It parses to the same value.
pub fn write_printable_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, PrintableJson))?)
}

struct PrintableJson;

impl Formatter for PrintableJson {
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        // Serde has already escaped the ASCII controls that a terminal obeys.
        if fragment.is_ascii() {
            return out.write_all(fragment.as_bytes());
        }
        let mut written = 0;
        for (at, character) in fragment.match_indices(is_unprintable) {
            out.write_all(&fragment.as_bytes()[written..at])?;
            character.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            written = at + character.len();
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}
