//! Quotes the words of a command that is printed for a person to paste into a POSIX shell.

use std::path::Path;

pub fn path(path: &Path) -> String {
    let path = path.to_string_lossy();
    quoted(&if path.starts_with('-') { format!("./{path}") } else { path.into() })
}

/// Returns a flag and its value, with a space in front.
pub fn flag(name: &str, value: &str) -> String {
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    format!(" --{name}{joint}{}", quoted(value))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).expect("names and paths hold no NUL").into()
}
