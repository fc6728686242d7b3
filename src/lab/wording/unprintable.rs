//! The characters that must be escaped before a person reads someone else's text.

/// Whether `character` could command a terminal, end a line, reorder the text or hide in it.
///
/// The zero-width joiner and non-joiner and the variation selectors are printable, because emoji
/// and scripts such as Persian need them.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            // The line and paragraph separators.
            '\u{2028}' | '\u{2029}'
            // The marks, embeddings, overrides and isolates of bidirectional text.
            | '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
            // The soft hyphen, the zero-width spaces and the invisible operators.
            | '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{2060}'..='\u{2064}'
            // The Hangul fillers, which are letters without a shape.
            | '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}'
            // The controls for obsolete shaping, annotations, shorthand and music.
            | '\u{206a}'..='\u{206f}' | '\u{fff9}'..='\u{fffb}'
            | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
            // The tags, which are an invisible copy of ASCII.
            | '\u{e0000}'..='\u{e007f}'
        )
}
