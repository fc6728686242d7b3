//! Anyone's text, made fit to stand in a program.

use crate::lab::wording::is_unprintable;

/// A string of JSON and of JavaScript.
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

/// `tenant_full` as `TenantFull`.
pub fn capitalised(name: &str) -> String {
    let mut joined = String::new();
    for word in name.split('_') {
        let (first, rest) = word.split_at(word.len().min(1));
        joined += &(first.to_ascii_uppercase() + rest);
    }
    joined
}
