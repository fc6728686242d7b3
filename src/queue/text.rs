//! Shortening text that is too long to store, with a mark where it was cut.

use std::borrow::Cow;

const MARK: &str = "[cut]";

/// The end of `text`, in at most `limit` bytes.
pub(crate) fn keep_end(text: &str, limit: usize) -> Cow<'_, str> {
    cut(text, limit, |_| 0)
}

/// The start and the end of `text`, in at most `limit` bytes.
#[cfg(any(feature = "lab", not(target_family = "wasm")))]
pub(crate) fn keep_both_ends(text: &str, limit: usize) -> Cow<'_, str> {
    cut(text, limit, |room| room / 2)
}

/// `start_bytes` says how much of the room goes to the start of the text.
fn cut(text: &str, limit: usize, start_bytes: fn(usize) -> usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let mark = &MARK[..MARK.len().min(limit)];
    let room = limit - mark.len();
    let start = (0..=start_bytes(room)).rev().find_map(|end| text.get(..end)).unwrap_or_default();
    let end = (text.len() - (room - start.len())..).find_map(|from| text.get(from..));
    [start, mark, end.unwrap_or_default()].concat().into()
}
