//! Helpers that turn text into string literals and identifiers for a generated program.

use crate::lab::wording::is_unprintable;

/// Quotes `text` as a string that is valid in both JSON and JavaScript.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    for letter in serde_json::Value::from(text).to_string().chars() {
        if is_unprintable(letter) {
            for unit in letter.encode_utf16(&mut [0; 2]) {
                quoted += &format!("\\u{unit:04x}");
            }
        } else {
            quoted.push(letter);
        }
    }
    quoted
}

/// Converts `tenant_full` to `TenantFull`.
pub fn capitalised(name: &str) -> String {
    let mut joined = String::new();
    for word in name.split('_') {
        let (first, rest) = word.split_at(word.len().min(1));
        joined += &(first.to_ascii_uppercase() + rest);
    }
    joined
}
